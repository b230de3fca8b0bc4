//! Encodings, line ends, compression and limits.

use std::io::Write;

use flate2::write::GzEncoder;

use super::*;
use crate::input::bytes::MAX_LINE;

const CLEAN: [&str; 2] = ["@S ;D1 20 ;id \"Malmö\"", "@K ;D1 5"];

fn suite() -> String {
    expand(&format!("{}\n{}\n", CLEAN[0], CLEAN[1]))
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ::zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).and_then(|()| encoder.write_all(bytes)).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_encoding_gives_the_same_records_on_the_same_lines() {
    let text = suite();
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let marked = format!("\u{feff}{text}");
    let (head, tail) = text.as_bytes().split_at(70);
    let skippable = [0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 7];
    let variants = [
        marked.clone().into(),
        text.replace('\n', "\n\u{feff}").into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(&text, u16::to_le_bytes),
        encoding_rs::WINDOWS_1252.encode(&text.replace(' ', "\u{a0}")).0.into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', "\0\n").into(),
        format!("{text}\x1a").into(),
        text.trim_end().into(),
        text.replace(' ', "\t").into(),
        text.replace(' ', "  ").into(),
        text.replace(' ', "\u{a0}").into(),
        gzip(text.as_bytes()),
        gzip(&utf16(&marked, u16::to_le_bytes)),
        [gzip(head), gzip(tail)].concat(),
        zstd(text.as_bytes()),
        [skippable.into(), zstd(head), zstd(tail)].concat(),
    ];
    for (index, bytes) in variants.into_iter().enumerate() {
        let entries = read_bytes(bytes);
        assert_eq!(outline(&entries), CLEAN, "variant {index}");
        assert_eq!(entries[1].source.line, Some(2), "variant {index}");
    }
}

#[test]
fn a_compressed_file_that_is_cut_short_or_damaged_is_an_error() {
    for whole in [gzip(suite().as_bytes()), zstd(suite().as_bytes())] {
        let mut flipped = whole.clone();
        flipped[whole.len() - 20] ^= 1;
        for bytes in (4..whole.len()).map(|length| whole[..length].to_vec()).chain([flipped]) {
            let entries = read_bytes(bytes);
            assert_eq!(entries.last().unwrap().content.as_ref().unwrap_err().kind, "file");
        }
    }
}

#[test]
fn a_binary_file_is_one_error() {
    let mut rng = crate::chess::random::Rng::new(5);
    for _ in 0..50 {
        let entries = (0..300).flat_map(|_| [rng.next_u64(), rng.next_u64() & 0xff00_ff0f]);
        assert_eq!(outline(&read_bytes(entries.flat_map(u64::to_le_bytes).collect())), ["error binary at 0"]);
    }
    assert_reads("\x01\x02\x03\n@K", &["@K [title]"]);
}

#[test]
fn lines_keep_their_numbers_after_many_blank_ones() {
    for end in ["\n", "\r\n", "\r", " \t\r\n"] {
        let entries = read(&format!("@S{}\t@K", end.repeat(100_001)));
        assert_eq!(entries[1].source.line, Some(100_002), "{end:?}");
    }
}

#[test]
fn a_line_beyond_the_limit_fails_alone() {
    let text = expand(&format!("@S\n@K c0 {}\n@S", "x".repeat(MAX_LINE)));
    assert_eq!(outline(&read_bytes(gzip(text.as_bytes()))), ["@S", "error limit at 2", "@S"]);
}

#[test]
fn endless_input_is_refused_without_being_read() {
    use std::io::Read;
    for (start, filler, cause) in [("", b'x', "longer than the limit"), ("[\n", b' ', "larger than the limit")] {
        let endless = start.as_bytes().chain(std::io::repeat(filler));
        let mut file =
            file::File::open("endless", Ok(crate::input::bytes::Content::Text(Box::new(endless))), &Default::default());
        assert!(file.next().unwrap().content.unwrap_err().message.contains(cause));
        assert!(file.next().is_none());
    }
}

#[test]
fn a_file_with_no_record_is_an_error() {
    for text in ["", "\n\n", "# nothing\n", "fen,depth,nodes\n"] {
        assert_reads(text, &["error no-record at 0"]);
    }
}
