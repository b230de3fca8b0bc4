//! A position, a newline and moves. Each move that is read is legal, and round-trips through SAN.

#![no_main]

use plyforge::internals::chess::CastlingMode;
use plyforge::internals::notation::{fen, moves, san};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (start, line) = text.split_once('\n').unwrap_or(("kiwipete", text));
    let Ok((mut position, _)) = fen::parse(start, CastlingMode::Auto) else { return };
    for played in moves::parse_line(&position, line).unwrap_or_default() {
        assert!(position.legal_moves().contains(&played));
        assert_eq!(moves::parse(&position, &san::write(&position, played)), Ok(played));
        position = position.after(played);
    }
});
