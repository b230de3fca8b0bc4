//! The records of one file.

use std::io::{self, Cursor, Read};
use std::sync::Arc;

use super::Entry;
use super::bytes::{self, Lines, MAX_LINE, Stream};
use super::dialects::{Document, LineReader};
use super::draft::Draft;
use crate::chess::CastlingMode;
use crate::notation::Diagnostic;

type Drafts = Box<dyn Iterator<Item = Draft> + Send>;

/// How files are read.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    pub castling: CastlingMode,
    /// Turns a record's warnings into an error.
    pub strict: bool,
}

pub struct File {
    name: Arc<str>,
    drafts: Drafts,
    strict: bool,
    has_entries: bool,
}

impl File {
    pub fn open(name: &str, stream: io::Result<Stream>, options: ReadOptions) -> File {
        let drafts = stream.and_then(|stream| drafts(stream, options)).unwrap_or_else(|error| {
            let error = Diagnostic::new("file", format!("cannot read the file: {error}"));
            Box::new(std::iter::once(Draft::failed(None, error)))
        });
        File { name: name.into(), drafts, strict: options.strict, has_entries: false }
    }

    #[inline]
    pub fn next(&mut self) -> Option<Entry> {
        let is_first = !std::mem::replace(&mut self.has_entries, true);
        let no_record = || Draft::failed(None, Diagnostic::new("no-record", "the file has no record"));
        let draft = self.drafts.next().or_else(|| is_first.then(no_record))?;
        Some(draft.into_entry(self.name.clone(), self.strict))
    }
}

fn drafts(stream: Stream, options: ReadOptions) -> io::Result<Drafts> {
    let mut stream = bytes::decode(stream)?;
    let head = head(&mut stream)?;
    let is_document = Document::starts(&head);
    let stream = Box::new(Cursor::new(head).chain(stream));
    Ok(match is_document {
        true => Box::new(Document::read(stream, options.castling)?),
        false => Box::new(LineReader::new(Lines::new(stream), options.castling)),
    })
}

/// Reads at least the first line that is not blank, and waits for no more than that.
fn head(stream: &mut Stream) -> io::Result<Vec<u8>> {
    let (mut head, mut chunk) = (Vec::new(), [0; 4096]);
    let mut has_begun = false;
    while head.len() <= MAX_LINE {
        let length = match stream.read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            length => length?,
        };
        head.extend_from_slice(&chunk[..length]);
        let fresh = if has_begun { &chunk[..length] } else { chunk[..length].trim_ascii_start() };
        has_begun |= !fresh.is_empty();
        if length == 0 || memchr::memchr2(b'\n', b'\r', fresh).is_some() {
            break;
        }
    }
    Ok(head)
}
