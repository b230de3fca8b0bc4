//! An engine's output as lines, in bounded memory.

use std::collections::VecDeque;

const LINES_KEPT: usize = 8;
/// A crash says what went wrong first, and then prints its stack.
const FIRST_LINES_KEPT: usize = 4;
const CHARACTERS_KEPT: usize = 200;

/// Cuts bytes into lines, however they arrive.
#[derive(Debug, Default)]
pub struct LineBuffer {
    bytes: Vec<u8>,
    taken: usize,
}

impl LineBuffer {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.drain(..std::mem::take(&mut self.taken));
        self.bytes.extend_from_slice(bytes);
    }

    /// The next whole line, trimmed.
    pub fn next_line(&mut self) -> Option<String> {
        let length = memchr::memchr(b'\n', &self.bytes[self.taken..])?;
        Some(self.take(length + 1))
    }

    /// What follows the last line break, if anything does.
    pub fn rest(&mut self) -> Option<String> {
        (self.waiting() > 0).then(|| self.take(self.waiting()))
    }

    /// The bytes that have not been taken yet.
    pub fn waiting(&self) -> usize {
        self.bytes.len() - self.taken
    }

    fn take(&mut self, length: usize) -> String {
        self.taken += length;
        String::from_utf8_lossy(&self.bytes[self.taken - length..self.taken]).trim().to_owned()
    }
}

/// The beginnings of the last few lines, and of the first few since a mark.
#[derive(Debug, Default)]
pub(super) struct Tail {
    last: VecDeque<String>,
    first: Vec<String>,
    /// None before the first mark.
    since_mark: Option<usize>,
}

impl Tail {
    pub fn push(&mut self, line: &str) {
        if line.is_empty() {
            return;
        }
        if self.last.len() == LINES_KEPT {
            let oldest = self.last.pop_front();
            let is_first = |since| (LINES_KEPT..LINES_KEPT + FIRST_LINES_KEPT).contains(&since);
            self.first.extend(oldest.filter(|_| self.since_mark.is_some_and(is_first)));
        }
        let cut = line.char_indices().nth(CHARACTERS_KEPT).map(|(index, _)| index);
        self.last.push_back(cut.map_or_else(|| line.to_owned(), |index| format!("{}...", &line[..index])));
        self.since_mark = self.since_mark.map(|since| since + 1);
    }

    pub fn mark(&mut self) {
        (self.first, self.since_mark) = (Vec::new(), Some(0));
    }

    pub fn lines(&self) -> Vec<String> {
        let gap = (self.since_mark > Some(LINES_KEPT + FIRST_LINES_KEPT)).then(|| "...".to_owned());
        self.first.iter().cloned().chain(gap).chain(self.last.iter().cloned()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_survive_any_chunking() {
        for size in 1..8 {
            let (mut buffer, mut lines) = (LineBuffer::default(), Vec::new());
            for chunk in b"uciok\r\n\n\xc3\xa9\xff\nrest".chunks(size) {
                buffer.push(chunk);
                lines.extend(std::iter::from_fn(|| buffer.next_line()));
            }
            lines.extend(buffer.rest());
            assert_eq!(lines, ["uciok", "", "\u{e9}\u{fffd}", "rest"]);
        }
    }

    #[test]
    fn the_tail_is_bounded() {
        let mut tail = Tail::default();
        (0..100).for_each(|number| tail.push(&format!("{number}{}", "\u{e9}".repeat(1000))));
        let lines = tail.lines();
        assert_eq!(lines.len(), LINES_KEPT);
        assert!(lines[0].starts_with("92") && lines[0].chars().count() == CHARACTERS_KEPT + 3);
        tail.mark();
        (0..100).for_each(|number| tail.push(&number.to_string()));
        assert_eq!(tail.lines()[..6], ["0", "1", "2", "3", "...", "92"]);
    }
}
