//! From UTF-16 and Windows-1252 to UTF-8.

use std::borrow::Cow;
use std::io;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::content::{Stream, peek};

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

/// UTF-8, or else Windows-1252.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    std::str::from_utf8(bytes).map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::Borrowed)
}
