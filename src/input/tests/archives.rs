//! zip, xz and bzip2.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::*;

/// `startpos ;D1 20` and a line end.
const XZ: &[u8] = b"\
    \xfd\x37zXZ\x00\x00\x04\xe6\xd6\xb4F\x02\x00\x21\x01\x0c\x00\x00\x00\x8f\x98A\x9c\x01\
    \x00\x0fstartpos\x20\x3bD\x31\x20\x32\x30\x0a\x00\x82\xd6\x5c\xb0\x94\xa4\
    \x7c\x87\x00\x01\x28\x10\xe5\x0bl\x60\x1f\xb6\xf3\x7d\x01\x00\x00\x00\x00\x04YZ";
const MEMBERS: [(&str, &str); 4] = [
    ("a.epd", "startpos ;D1 20"),
    ("__MACOSX/._a.epd", "\0\x05\x16\x07"),
    ("empty", ""),
    ("in/b.pgn", "\n[Round \"?\"] *"),
];

/// The options are made anew for each use: rustc 1.95 lets a callee change a copy that a closure is given twice.
fn fill<W: Write + std::io::Seek>(mut writer: ZipWriter<W>, method: CompressionMethod, is_large: bool) -> W {
    let options = || SimpleFileOptions::default().compression_method(method).large_file(is_large);
    for (name, text) in MEMBERS {
        writer.start_file(name, options()).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.add_directory("in", options()).unwrap();
    writer.finish().unwrap()
}

/// As they are written to a file, and to a pipe.
fn archives() -> [Vec<u8>; 4] {
    let to_file = |method| fill(ZipWriter::new(Cursor::new(Vec::new())), method, false).into_inner();
    let to_pipe =
        |is_large| fill(ZipWriter::new_stream(Vec::new()), CompressionMethod::Deflated, is_large).into_inner();
    [to_file(CompressionMethod::Deflated), to_file(CompressionMethod::Stored), to_pipe(false), to_pipe(true)]
}

fn bzip2(text: &str) -> Vec<u8> {
    let mut encoder = ::bzip2::write::BzEncoder::new(Vec::new(), ::bzip2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn each_member_of_a_zip_is_a_file() {
    for archive in archives() {
        let entries = read_bytes(archive);
        assert_eq!(outline(&entries), ["@S ;D1 20", "error no-record at 0", "@S"]);
        let labels: Vec<String> = entries.iter().map(|entry| entry.source.label()).collect();
        assert_eq!(labels, ["suite/a.epd:1", "suite/empty", "suite/in/b.pgn:2"]);
    }
    let empty = ZipWriter::new(Cursor::new(Vec::new())).finish().unwrap().into_inner();
    assert_eq!(outline(&read_bytes(empty)), ["error no-record at 0"]);
}

#[test]
fn a_zip_that_is_cut_short_or_damaged_is_an_error() {
    let is_unreadable =
        |bytes| read_bytes(bytes).into_iter().any(|entry| entry.content.is_err_and(|it| it.kind == "file"));
    for mut archive in archives() {
        let directory = memchr::memmem::find(&archive, b"PK\x01\x02").unwrap();
        assert!((4..directory).step_by(7).all(|length| is_unreadable(archive[..length].to_vec())));
        let data = 30 + "a.epd".len() + usize::from(archive[28]);
        archive[data + 5] ^= 1;
        assert!(is_unreadable(archive));
    }
}

#[test]
fn xz_and_bzip2_may_have_several_streams_and_must_be_whole() {
    for whole in [XZ.to_vec(), bzip2("startpos ;D1 20\n")] {
        assert_eq!(outline(&read_bytes(whole.repeat(2))), ["@S ;D1 20"; 2]);
        for length in 4..whole.len() {
            let entries = read_bytes(whole[..length].to_vec());
            assert_eq!(entries.last().unwrap().content.as_ref().unwrap_err().kind, "file");
        }
    }
}
