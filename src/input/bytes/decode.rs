//! Undoing compression and UTF-16, both told by a stream's first bytes.

use std::borrow::Cow;
use std::io::{self, BufReader, Cursor, Read};

use bzip2::read::MultiBzDecoder;
use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use lzma_rust2::XzReader;

use super::zstd::Frames;

pub type Stream = Box<dyn Read + Send>;

/// The most memory for an xz dictionary of 128 MiB, which is also the largest zstd window.
const MAX_XZ_KIB: u32 = 129 << 10;

/// The text that `stream` holds, in UTF-8 or a one-byte encoding.
pub fn decode(stream: Stream) -> io::Result<Stream> {
    let (head, stream) = peek(stream)?;
    let unmarked = match head[..] {
        [1..=127, 0, 1..=127, 0] => Some(UTF_16LE),
        [0, 1..=127, 0, 1..=127] => Some(UTF_16BE),
        _ => None,
    };
    let mut builder = DecodeReaderBytesBuilder::new();
    Ok(Box::new(builder.encoding(unmarked).utf8_passthru(true).strip_bom(true).build(stream)))
}

/// The bytes that `raw` holds, and whether those are a zip archive.
pub fn decompress(raw: Stream) -> io::Result<(Stream, bool)> {
    let (head, stream) = peek(raw)?;
    let (head, stream) = peek(match head[..] {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(stream)),
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Box::new(Frames::new(BufReader::new(stream))),
        [0xfd, b'7', b'z', b'X'] => Box::new(XzReader::new_mem_limit(BufReader::new(stream), true, MAX_XZ_KIB)),
        [b'B', b'Z', b'h', b'1'..=b'9'] => Box::new(MultiBzDecoder::new(stream)),
        _ => stream,
    })?;
    Ok((stream, matches!(head[..], [b'P', b'K', 3, 4] | [b'P', b'K', 5, 6])))
}

/// The first four bytes, and the whole stream.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut head = Vec::new();
    stream.by_ref().take(4).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// UTF-8, or else Windows-1252.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    std::str::from_utf8(bytes).map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::Borrowed)
}
