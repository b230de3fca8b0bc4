//! Whatever may follow the first bytes of a zip, an xz or a bzip2 file.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if [b"PK\x03\x04", b"\xfd7zX", b"BZh1"].iter().any(|magic| bytes.starts_with(*magic)) {
        plyforge_fuzz::file(bytes);
    }
});
