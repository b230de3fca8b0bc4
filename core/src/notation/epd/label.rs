//! Perft counts that name their depth: `D1 20`, `perft1 20`, `perft 5 4865609`, `perft(5) = 4865609`.

use crate::notation::Word;

/// What is written as a depth and its count. Neither need be readable.
#[derive(Clone, Copy, Debug)]
pub struct CountClaim<'a> {
    pub depth: Word<'a>,
    pub nodes: Word<'a>,
}

/// The depth that a label at the start of `text` gives, and the text after the label.
pub fn depth_label(text: Word) -> Option<(Word, Word)> {
    let rest = ["perft", "depth", "d"].into_iter().find_map(|name| text.after(name))?;
    let rest = rest.skip(|c| c.is_whitespace() || matches!(c, '(' | '_' | '=' | ':'));
    let digits = rest.after("-").unwrap_or(rest);
    let (depth, after) = rest.until(|c| c.is_whitespace() || matches!(c, ';' | ',' | ':' | '=' | ')' | '"'));
    digits.starts_with_digit().then(|| (depth, after.after(")").unwrap_or(after)))
}

/// The claim at the start of `text`, and what follows it.
pub fn count_claim(text: Word) -> Option<(CountClaim, Word)> {
    let (depth, rest) = depth_label(text)?;
    let is_gap = |c: char| c.is_whitespace() || matches!(c, ':' | '=' | '"');
    let rest = rest.skip(is_gap);
    let (nodes, rest) = number(rest.after("nodes").map_or(rest, |rest| rest.skip(is_gap)));
    // Without a count, `d4` is a move, `D45` an opening and `depth 20` that of a search.
    let is_opening = text.starts_with('D') && depth.start == text.start + 1 && depth.len() == 2;
    let has_other_meaning = text.starts_with('d') || is_opening;
    let has_count = nodes.skip(|c| c == '-').starts_with_digit();
    (has_count || !has_other_meaning).then(|| (CountClaim { depth, nodes }, rest.after("\"").unwrap_or(rest)))
}

/// One word, and any more that start with a digit: they may be its thousands.
fn number(text: Word) -> (Word, Word) {
    let is_gap = |c: char| c.is_whitespace() || c == ',';
    let word_end = |c: char| is_gap(c) || matches!(c, ';' | '"');
    let mut rest = text.until(word_end).1;
    while rest.skip(is_gap).starts_with_digit() {
        rest = rest.skip(is_gap).until(word_end).1;
    }
    (text.before(rest), rest)
}
