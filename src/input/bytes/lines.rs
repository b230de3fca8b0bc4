//! Lines of bounded length, ended by LF, CRLF or CR, with a bounded look ahead.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader};

use super::content::Stream;
use crate::notation::{Diagnostic, Word};

pub const MAX_LINE: usize = 1 << 20;
/// A line that is too long is passed over, unless it goes on for longer than this.
const MAX_SKIPPED: usize = 16 << 20;
const MAX_LINES_AHEAD: usize = 20_000;
const MAX_BYTES_AHEAD: usize = 4 << 20;

pub struct Line {
    pub number: u64,
    /// Without the spaces around it, but with its tabs, which may separate empty cells.
    pub text: String,
    /// Why the line could not be read; its text is then empty.
    pub fault: Option<Box<Diagnostic>>,
}

impl Line {
    pub fn word(&self) -> Word<'_> {
        Word::whole(&self.text)
    }
}

pub struct Lines {
    source: BufReader<Stream>,
    ahead: VecDeque<Line>,
    bytes: Vec<u8>,
    /// The memory of a line that is done with.
    spare: String,
    number: u64,
    after_return: bool,
    has_ended: bool,
}

impl Lines {
    pub fn new(stream: Stream) -> Lines {
        let source = BufReader::with_capacity(1 << 16, stream);
        Lines {
            source,
            ahead: VecDeque::new(),
            bytes: Vec::new(),
            spare: String::new(),
            number: 0,
            after_return: false,
            has_ended: false,
        }
    }

    pub fn put_back(&mut self, line: Line) {
        self.ahead.push_front(line);
    }

    /// Takes a line that is done with, so that the next needs no new memory.
    pub fn recycle(&mut self, line: Line) {
        self.spare = line.text;
    }

    /// Whether more text can be had without waiting for it.
    pub fn has_text_in_hand(&self) -> bool {
        !self.ahead.is_empty() || !self.source.buffer().trim_ascii().is_empty()
    }

    /// The line that `index` others come before.
    pub fn peek(&mut self, index: usize) -> Option<&Line> {
        while self.ahead.len() <= index {
            let line = self.read()?;
            self.ahead.push_back(line);
        }
        self.ahead.get(index)
    }

    /// The lines that come next: the rest of the file, unless that is large.
    pub fn look_ahead(&mut self) -> impl Iterator<Item = &Line> {
        let mut size = 0;
        while self.ahead.len() < MAX_LINES_AHEAD
            && size < MAX_BYTES_AHEAD
            && let Some(line) = self.read()
        {
            size += line.text.len();
            self.ahead.push_back(line);
        }
        self.ahead.iter()
    }

    fn read(&mut self) -> Option<Line> {
        if self.has_ended {
            return None;
        }
        self.number += 1;
        let fault = match self.fill() {
            Ok(0) if self.has_ended => return None,
            Ok(..=MAX_LINE) => {
                let mut line = Line { number: self.number, text: std::mem::take(&mut self.spare), fault: None };
                set_text(&mut line.text, &self.bytes);
                if line.text.trim_ascii_start().is_empty() {
                    self.skip_blank_lines();
                }
                return Some(line);
            }
            Ok(length) => {
                let sequel = if length > MAX_SKIPPED { "; the rest of the file is not read" } else { "" };
                Diagnostic::new("limit", format!("the line is longer than the limit of {} MiB{sequel}", MAX_LINE >> 20))
            }
            // What was read of the line may end in the middle of a count, so none of it is used.
            Err(error) => {
                self.has_ended = true;
                Diagnostic::new("file", format!("cannot read the rest of the file: {error}"))
            }
        };
        Some(Line { number: self.number, text: String::new(), fault: Some(Box::new(fault)) })
    }

    /// Makes one blank line stand for all that follow it in the buffer, since a small archive can hold billions.
    fn skip_blank_lines(&mut self) {
        let buffer = self.source.buffer();
        let blank = &buffer[..buffer.len() - buffer.trim_ascii_start().len()];
        let Some(last) = memchr::memrchr2(b'\n', b'\r', blank) else { return };
        let blank = &blank[..=last];
        let count = |wanted| memchr::memchr_iter(wanted, blank).count();
        let (feeds, returns) = (count(b'\n'), count(b'\r'));
        let pairs = if returns == 0 { 0 } else { blank.windows(2).filter(|pair| pair == b"\r\n").count() };
        self.number += (feeds + returns - pairs - usize::from(self.after_return && blank[0] == b'\n')) as u64;
        self.after_return = blank[last] == b'\r';
        self.source.consume(last + 1);
    }

    /// Reads a line into `bytes`, if it fits, and gives its length.
    fn fill(&mut self) -> io::Result<usize> {
        self.bytes.clear();
        let mut length = 0;
        loop {
            let chunk = match self.source.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                chunk => chunk?,
            };
            if chunk.is_empty() || length > MAX_SKIPPED {
                self.has_ended = true;
                return Ok(length);
            }
            if std::mem::take(&mut self.after_return) && chunk[0] == b'\n' {
                self.source.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', chunk);
            let part = &chunk[..end.unwrap_or(chunk.len())];
            length += part.len();
            if length <= MAX_LINE {
                self.bytes.extend_from_slice(part);
            }
            self.after_return = end.is_some_and(|end| chunk[end] == b'\r');
            let used = part.len() + usize::from(end.is_some());
            self.source.consume(used);
            if end.is_some() {
                return Ok(length);
            }
        }
    }
}

impl Iterator for Lines {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        self.ahead.pop_front().or_else(|| self.read())
    }
}

fn set_text(text: &mut String, bytes: &[u8]) {
    let is_padding = |c| matches!(c, ' ' | '\0' | '\x1a' | '\x0c');
    match std::str::from_utf8(bytes) {
        Ok(plain) if plain.is_ascii() => plain.trim_matches(is_padding).clone_into(text),
        _ => clean(&super::decode::text(bytes)).trim_matches(is_padding).clone_into(text),
    }
}

/// `text` on one line, with plain spaces for all other kinds and without invisible marks.
pub fn clean(text: &str) -> String {
    if text.bytes().fold(true, |is_plain, byte| is_plain & (b' '..=b'~').contains(&byte)) {
        return text.to_owned();
    }
    let visible = text.chars().filter(|c| !matches!(c, '\u{feff}' | '\u{200b}'));
    visible.map(|c| if c.is_whitespace() && c != '\t' { ' ' } else { c }).collect()
}
