//! A piece of text that remembers where it stands.

use std::fmt;
use std::ops::{Deref, Range};

use super::Diagnostic;

/// How many characters of a word a message repeats.
const SHOWN: usize = 40;

/// A slice of the parsed text, with its offset there. It displays in quotes, cut short if long.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Word<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl<'a> Word<'a> {
    #[inline]
    pub fn whole(text: &'a str) -> Word<'a> {
        Word { text, start: 0 }
    }

    #[inline]
    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.len()
    }

    /// The word for `part`, which must be a slice of this one's text.
    #[inline]
    pub fn part(self, part: &'a str) -> Word<'a> {
        Word { text: part, start: self.start + (part.as_ptr().addr() - self.as_ptr().addr()) }
    }

    #[inline]
    pub fn cut(self, length: usize) -> (Word<'a>, Word<'a>) {
        let (head, tail) = self.text.split_at(length);
        (self.part(head), self.part(tail))
    }

    /// What comes before the first character that `ends` accepts, and the rest.
    pub fn until(self, ends: impl Fn(char) -> bool) -> (Word<'a>, Word<'a>) {
        self.cut(self.find(ends).unwrap_or(self.len()))
    }

    /// What comes before `rest`, a later part of this word.
    pub fn before(self, rest: Word<'a>) -> Word<'a> {
        self.cut(rest.start - self.start).0
    }

    pub fn skip(self, skips: impl Fn(char) -> bool) -> Word<'a> {
        self.part(self.text.trim_start_matches(skips))
    }

    #[inline]
    pub fn skip_spaces(self) -> Word<'a> {
        self.part(self.text.trim_start())
    }

    pub fn trimmed(self) -> Word<'a> {
        self.part(self.text.trim())
    }

    /// Without the spaces and quotes around it.
    pub fn unquoted(self) -> Word<'a> {
        self.part(self.text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '“' | '”')))
    }

    /// What follows `prefix`, which may be in either case.
    #[inline]
    pub fn after(self, prefix: &str) -> Option<Word<'a>> {
        self.get(..prefix.len()).filter(|head| head.eq_ignore_ascii_case(prefix)).map(|_| self.cut(prefix.len()).1)
    }

    /// What follows `keyword`, if that is the first word.
    pub fn after_keyword(self, keyword: &str) -> Option<Word<'a>> {
        let is_gap = |c: char| c.is_whitespace() || c == ':';
        self.after(keyword).filter(|rest| rest.is_empty() || rest.starts_with(is_gap)).map(|rest| rest.skip(is_gap))
    }

    pub fn starts_with_digit(self) -> bool {
        self.as_bytes().first().is_some_and(u8::is_ascii_digit)
    }

    #[inline]
    pub fn is_digits(self) -> bool {
        !self.is_empty() && self.bytes().all(|byte| byte.is_ascii_digit())
    }

    /// A diagnostic that points at this word.
    pub fn fault(self, kind: &'static str, message: impl ToString) -> Diagnostic {
        Diagnostic { span: Some(self.span()), ..Diagnostic::new(kind, message) }
    }
}

impl Deref for Word<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.text
    }
}

impl fmt::Display for Word<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.char_indices().nth(SHOWN) {
            Some((end, _)) => write!(f, "'{}...'", &self.text[..end]),
            None => write!(f, "'{}'", self.text),
        }
    }
}
