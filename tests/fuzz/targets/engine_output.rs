//! What an engine may print, and what a GUI may send to `plyforge uci`.

#![no_main]

use plyforge::internals::chess::Position;
use plyforge::internals::engine::player::Listener;
use plyforge::internals::engine::process::LineBuffer;
use plyforge::internals::engine::{perft, server};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut lines = LineBuffer::default();
    let mut listener = Listener::new(&Position::start());
    for chunk in bytes.chunks(7) {
        lines.push(chunk);
        while let Some(line) = lines.next_line() {
            assert!(!line.contains('\n'));
            listener.read(&line, 1.0);
        }
    }
    lines.rest();
    perft::stated_total(&String::from_utf8_lossy(bytes).lines().map(str::to_owned).collect::<Vec<_>>());
    assert!(server::serve(bytes, Vec::new(), |positions, _| Ok(vec![1; positions.len()])).is_ok());
});
