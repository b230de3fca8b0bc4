//! An error or a warning about input.

use std::ops::Range;

/// How many bytes an excerpt keeps on each side of the start of its span.
const CONTEXT: usize = 160;

/// What is wrong or odd in a piece of input, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    /// Names the cause, so that repeated warnings can be grouped.
    pub kind: &'static str,
    pub message: String,
    /// The bytes of the parsed text that it points at.
    pub span: Option<Range<usize>>,
    /// What it points at, when that is in a file.
    pub excerpt: Option<Box<Excerpt>>,
}

/// A line of a file, or the part of a long one around a fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub line: u64,
    pub text: String,
    /// The fault, in bytes of `text`.
    pub span: Range<usize>,
    /// Whether the line starts before `text` does.
    pub is_cut: bool,
}

impl Diagnostic {
    pub fn new(kind: &'static str, message: impl ToString) -> Diagnostic {
        Diagnostic { kind, message: message.to_string(), span: None, excerpt: None }
    }

    /// Takes its excerpt from the parsed `text`, which starts on line `first_line` of a file.
    pub fn locate(&mut self, text: &str, first_line: u64) {
        let Some(span) = self.span.as_ref().filter(|_| self.excerpt.is_none()) else { return };
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let from = text.floor_char_boundary(start.saturating_sub(CONTEXT)).max(line_start);
        let limit = text.floor_char_boundary(start + CONTEXT);
        let to = text[start..limit].find(['\r', '\n']).map_or(limit, |length| start + length);
        self.excerpt = Some(Box::new(Excerpt {
            line: first_line + text[..line_start].matches('\n').count() as u64,
            text: text[from..to].to_owned(),
            span: start - from..text.floor_char_boundary(span.end).clamp(start, to) - from,
            is_cut: from > line_start,
        }));
    }
}
