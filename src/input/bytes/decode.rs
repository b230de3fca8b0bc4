//! Undoing compression and UTF-16, both told by a stream's first bytes.

use std::borrow::Cow;
use std::io::{self, BufReader, Cursor, Read};

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::zstd::Frames;

pub type Stream = Box<dyn Read + Send>;

/// The text that `raw` holds, in UTF-8 or a one-byte encoding.
pub fn decode(raw: Stream) -> io::Result<Stream> {
    let (head, stream) = peek(decompress(raw)?)?;
    let unmarked = match head[..] {
        [1..=127, 0, 1..=127, 0] => Some(UTF_16LE),
        [0, 1..=127, 0, 1..=127] => Some(UTF_16BE),
        _ => None,
    };
    let mut builder = DecodeReaderBytesBuilder::new();
    Ok(Box::new(builder.encoding(unmarked).utf8_passthru(true).strip_bom(true).build(stream)))
}

fn decompress(raw: Stream) -> io::Result<Stream> {
    let (head, stream) = peek(raw)?;
    let refuse = |format| Err(io::Error::other(format!("{format} is not supported; unpack it, or use gzip or zstd")));
    match head[..] {
        [0x1f, 0x8b, ..] => Ok(Box::new(MultiGzDecoder::new(stream))),
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Ok(Box::new(Frames::new(BufReader::new(stream)))),
        [b'P', b'K', 3, 4] => refuse("zip"),
        [0xfd, b'7', b'z', b'X'] => refuse("xz"),
        [b'B', b'Z', b'h', b'1'..=b'9'] => refuse("bzip2"),
        _ => Ok(stream),
    }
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
