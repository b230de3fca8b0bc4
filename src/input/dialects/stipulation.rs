//! What a problem asks for, in words or in signs: "Mate in two", `#2`, `s#2`.

use crate::chess::Color;
use crate::input::options::ReadOptions;
use crate::notation::{Diagnostic, Word};

const NUMBERS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stipulation {
    /// In words; negative when they name the side that waits.
    Mate(i32),
    /// `#2`, which may also be the number of a problem.
    Sign(i32),
    /// A helpmate, a selfmate or the like.
    OtherKind,
}

/// The stipulation in `text`, for a position with `turn` to move. One in signs must be all of the text.
pub fn find(text: &str, turn: Color) -> Option<Stipulation> {
    in_signs(text.trim()).or_else(|| in_words(text, turn))
}

/// The mate that `text` claims in words. Another kind of problem is an error, unless no claim matters.
pub fn mate(text: Word, turn: Color, options: &ReadOptions) -> Result<Option<i32>, Diagnostic> {
    match find(&text, turn) {
        Some(Stipulation::Mate(moves)) => Ok(Some(moves)),
        Some(Stipulation::OtherKind) if options.reads_claims() => Err(refusal(text)),
        _ => Ok(None),
    }
}

pub fn refusal(text: Word) -> Diagnostic {
    text.fault("stipulation", format!("the stipulation {text} is not supported: only direct mates are"))
}

fn in_signs(text: &str) -> Option<Stipulation> {
    let (kind, length) = Some(text).filter(|text| text.len() <= 12)?.split_once(['#', '='])?;
    let (kind, length) = (kind.to_ascii_lowercase(), length.trim_start().trim_end_matches(['*', '?']));
    match kind.trim_start_matches("ser-") {
        "" if text.starts_with('#') => length.parse::<i8>().ok().map(|moves| Stipulation::Sign(moves.into())),
        "" | "h" | "s" | "r" | "hs" if text.contains('#') || kind.starts_with('h') => {
            length.trim_end_matches(".5").parse::<u8>().ok().map(|_| Stipulation::OtherKind)
        }
        _ => None,
    }
}

/// "Mate in Two", "mateIn2" or "White mates in 2".
fn in_words(text: &str, turn: Color) -> Option<Stipulation> {
    let is_gap = |c: char| matches!(c, ' ' | '_' | '-');
    let number = |word: Word| {
        let spelt = NUMBERS.iter().position(|name| name.eq_ignore_ascii_case(&word)).map(|index| index as u8 + 1);
        spelt.or_else(|| word.parse::<u8>().ok())
    };
    memchr::memchr2_iter(b'm', b'M', text.as_bytes()).find_map(|start| {
        let (before, rest) = Word::whole(text).cut(start);
        let rest = rest.after("mate")?;
        let rest = rest.after("s").unwrap_or(rest).skip(is_gap).after("in")?.skip(is_gap);
        let (moves, rest) = rest.until(|c| !c.is_alphanumeric());
        let moves = i32::from(number(moves)?);
        // "Mate in 2 or 3" names a collection.
        let other = ["or", "and", "to", "-", "/", "&"].into_iter().find_map(|word| rest.skip_spaces().after(word));
        let is_range = other.and_then(|rest| number(rest.skip_spaces().until(|c| !c.is_alphanumeric()).0)).is_some();
        let lead = before[before.floor_char_boundary(start.saturating_sub(20))..].to_lowercase();
        let lead = lead.trim_end_matches(is_gap).trim_end_matches("check").trim_end_matches(is_gap);
        let follows = |words: &[&str]| {
            words.iter().any(|word| lead.strip_suffix(word).is_some_and(|rest| !rest.ends_with(char::is_alphabetic)))
        };
        if follows(&["help", "self", "reflex"]) {
            return Some(Stipulation::OtherKind);
        }
        let waiting = if turn == Color::White { "black" } else { "white" };
        let sign = if lead.trim_end_matches(" to").ends_with(waiting) { -1 } else { 1 };
        (!is_range && !follows(&["stale", "no", "avoid"])).then_some(Stipulation::Mate(sign * moves))
    })
}
