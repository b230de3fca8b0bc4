//! Games, with each choice of their positions.

#![no_main]

use plyforge::internals::input::{PgnPositions, ReadOptions};

libfuzzer_sys::fuzz_target!(|games: &[u8]| {
    let pgn_positions = [None, None, Some(PgnPositions::First), Some(PgnPositions::All)][games.len() % 4];
    let options = ReadOptions { pgn_positions, puzzles: games.len() % 8 < 4, ..ReadOptions::default() };
    plyforge_fuzz::file_with(&[b"[Round \"1\"]\n", games].concat(), options);
});
