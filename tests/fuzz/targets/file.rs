//! Whole files, in any dialect and encoding.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| plyforge_fuzz::file(bytes));
