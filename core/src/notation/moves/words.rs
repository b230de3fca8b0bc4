//! Cutting a list of moves into moves.

use super::pattern::is_mark;
use crate::notation::Word;

const RESULTS: [&str; 4] = ["1-0", "0-1", "1/2-1/2", "*"];

/// The moves of `text`, each with the marks that trail it (`a8 = Q +`), without move numbers or a result.
pub fn split(text: Word) -> impl Iterator<Item = Word> {
    let words = text.text.split(|c: char| c.is_whitespace() || matches!(c, ',' | '"'));
    let words = words.map(move |word| without_number(text.part(word)));
    let mut words = words.filter(|word| !word.is_empty() && !RESULTS.contains(&word.text)).peekable();
    std::iter::from_fn(move || {
        let first = words.next()?;
        let mut end = first.span().end;
        while let Some(mark) = words.next_if(|word| is_detached_mark(word)) {
            end = mark.span().end;
        }
        Some(text.part(&text.text[first.start - text.start..end - text.start]))
    })
}

/// Drops `12.`, `12...` or `...` from the front.
#[inline]
pub fn without_number(word: Word) -> Word {
    let rest = word.skip(|c| c.is_ascii_digit());
    if rest.starts_with(['.', '…']) { rest.skip(|c| matches!(c, '.' | '…')) } else { word }
}

fn is_detached_mark(word: &str) -> bool {
    matches!(word.trim_matches(is_mark), "" | "Q" | "R" | "B" | "N" | "q" | "r" | "b" | "n" | "ep" | "e.p")
}
