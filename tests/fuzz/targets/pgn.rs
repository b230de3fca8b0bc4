//! Games, with each choice of their positions.

#![no_main]

use plyforge::internals::input::{PgnPositions, Purpose, ReadOptions};

libfuzzer_sys::fuzz_target!(|games: &[u8]| {
    let pgn_positions = [None, None, Some(PgnPositions::First), Some(PgnPositions::All)][games.len() % 4];
    let purpose = [Purpose::Counting, Purpose::Solving, Purpose::Describing][games.len() % 3];
    let options = ReadOptions { pgn_positions, purpose, ..ReadOptions::default() };
    plyforge_fuzz::file_with(&[b"[Round \"1\"]\n", games].concat(), options);
});
