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
    /// All of the text, if it may be a score and the result of a game, as in training data.
    pub score_and_result: Option<Word<'a>>,
}

impl<'a> Tail<'a> {
    pub fn of(text: Word<'a>) -> Tail<'a> {
        let lead = text.skip(|c| c == ' ');
        let first = lead.skip(|c| c.is_whitespace() || c == ',');
        let separator = match lead.chars().next() {
            Some(c @ (',' | '\t')) if !epd::starts_operation(first) && !first.starts_with(';') => c,
            Some('|') if lead.bytes().all(|byte| b"0123456789| ".contains(&byte)) && is_row(lead) => '|',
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
        Tail { numbers, separator, operations, score_and_result: score_and_result(lead) }
    }

    /// The first free text that is no comment.
    pub fn remark(&self) -> Option<Word<'a>> {
        self.operations.iter().find_map(|operation| match *operation {
            Operation::Text(text) if !text.is_empty() && !epd::is_comment(text) => Some(text),
            _ => None,
        })
    }
}

fn is_row(text: Word) -> bool {
    text.split('|').filter(|cell| !cell.trim().is_empty()).count() >= 2
}

fn score_and_result(text: Word) -> Option<Word> {
    let separator = text.chars().next().filter(|c| matches!(c, ',' | ';' | '\t' | '|'))?;
    let cells = text.part(text.text[1..].trim_end_matches([separator, ' ']).trim_start());
    let (score, result) = cells.until(|c| c == separator);
    let score = score.unquoted().skip(|c| matches!(c, '+' | '-' | '#'));
    let is_score =
        score.starts_with_digit() && score.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
    (is_score && is_result(&result.skip(|c| c == separator).unquoted())).then_some(cells)
}

fn is_result(text: &str) -> bool {
    matches!(text, "1-0" | "0-1" | "1/2-1/2" | "1/2" | "0,5")
        || text.len() <= 4 && text.parse::<f32>().is_ok_and(|result| [-1.0, 0.0, 0.5, 1.0, 2.0].contains(&result))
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
