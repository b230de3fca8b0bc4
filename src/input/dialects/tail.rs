//! A line cut into its FEN and the parts that follow, before any of those is understood.

use crate::chess::{CastlingMode, Position};
use crate::input::draft::Draft;
use crate::notation::epd::{self, Operation};
use crate::notation::{Diagnostic, Word, number};

/// The text after a FEN, cut into its parts.
pub struct Tail<'a> {
    /// The counts without labels that come first; a gap among them is empty.
    pub numbers: Vec<Word<'a>>,
    pub separator: char,
    pub operations: Vec<Operation<'a>>,
}

impl<'a> Tail<'a> {
    pub fn of(text: Word<'a>) -> Tail<'a> {
        let lead = text.skip(|c| c == ' ');
        let first = lead.skip(|c| c.is_whitespace() || c == ',');
        let separator = match lead.chars().next() {
            Some(c @ (',' | '\t')) if !epd::starts_operation(first) && !first.starts_with(';') => c,
            _ => ';',
        };
        let cells = if separator == ';' { first } else { lead }.after(separator.encode_utf8(&mut [0]));
        let mut operations: Vec<Operation> = epd::operations(cells.unwrap_or(text), separator).collect();
        let as_number = |operation: &Operation<'a>| match *operation {
            Operation::Text(word) if cells.is_some() && (word.is_empty() || number::is_count(word)) => Some(word),
            _ => None,
        };
        let mut numbers: Vec<Word> = operations.iter().map_while(as_number).collect();
        operations.drain(..numbers.len());
        while numbers.pop_if(|word| word.is_empty()).is_some() {}
        Tail { numbers, separator, operations }
    }

    /// The first free text that is no comment.
    pub fn remark(&self) -> Option<Word<'a>> {
        self.operations.iter().find_map(|operation| match *operation {
            Operation::Text(text) if !text.is_empty() && !epd::is_comment(text) => Some(text),
            _ => None,
        })
    }
}

/// The position that starts `text`, and the rest without the quotes that may enclose either.
#[inline]
pub fn split<'a>(draft: &mut Draft, text: Word<'a>, mode: CastlingMode) -> Result<(Position, Word<'a>), Diagnostic> {
    let text = text.skip_spaces();
    let Some(quote) = ["\"", "'"].into_iter().find(|quote| text.starts_with(quote)) else {
        return draft.read_fen(text, mode);
    };
    let (position, rest) = draft.read_fen(text.cut(1).1, mode)?;
    let inside = rest.text.trim_end_matches([',', ';', ' ', '\t']).strip_suffix(quote).map(|inside| rest.part(inside));
    Ok((position, rest.skip_spaces().after(quote).or(inside).unwrap_or(rest)))
}
