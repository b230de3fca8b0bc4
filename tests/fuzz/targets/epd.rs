//! Whatever may follow a good FEN.

#![no_main]

libfuzzer_sys::fuzz_target!(|operations: &[u8]| {
    plyforge_fuzz::file(&[b"r3k2r/1P6/8/3pP3/8/2N3N1/8/R3K2R w KQkq d6 ", operations].concat());
});
