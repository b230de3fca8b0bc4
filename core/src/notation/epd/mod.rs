//! The operations that follow a FEN, cut apart even where semicolons or quotes are missing.

mod label;
mod strings;

pub use label::{CountClaim, count_claim, depth_label};
pub use strings::{quote, unescape};

use super::{Word, moves};

/// Opcodes that are told from free text wherever they stand.
const MEANINGFUL: [&str; 9] = ["bm", "am", "pv", "id", "dm", "ce", "hmvc", "fmvn", "c0"];
/// Opcodes that are only known at the start of an operation.
#[rustfmt::skip]
const OTHERS: [&str; 44] = [
    "acd", "acn", "acs", "c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8", "c9", "draw_accept", "draw_claim",
    "draw_offer", "draw_reject", "eco", "fmvc", "nic", "noop", "note", "pm", "puzzle", "rating", "rc", "refcom",
    "refreq", "resign", "sm", "sv", "tcgs", "tcri", "tcsi", "themes", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7",
    "v8", "v9",
];

#[derive(Clone, Copy, Debug)]
pub enum Operation<'a> {
    Count(CountClaim<'a>),
    /// The opcode is in lower case, and the operand is without its quotes.
    Named {
        opcode: &'static str,
        operand: Word<'a>,
        is_quoted: bool,
    },
    /// Anything else, such as a count with no label. It is empty between two separators.
    Text(Word<'a>),
}

/// The operations of `text`. They end at `;`, and also at `separator`.
pub fn operations(text: Word, separator: char) -> impl Iterator<Item = Operation> {
    let mut scanner = Scanner { rest: text, separator };
    std::iter::from_fn(move || scanner.next())
}

/// Whether `text` starts with a known opcode or the label of a count.
pub fn starts_operation(text: Word) -> bool {
    count_claim(text).is_some() || opcode(text).is_some()
}

fn opcode(text: Word) -> Option<(&'static str, Word)> {
    let (word, rest) = text.until(|c| !c.is_ascii_alphanumeric() && c != '_');
    let opcode = MEANINGFUL.iter().chain(&OTHERS).find(|known| known.eq_ignore_ascii_case(&word))?;
    let operand = rest.after(":").unwrap_or(rest).skip_spaces();
    // With no operand, `c4` is a move.
    let is_move = moves::is_move(word) && (operand.is_empty() || operand.starts_with([';', ',']));
    let is_whole = rest.is_empty() || rest.starts_with(|c: char| c.is_whitespace() || ";:\"#".contains(c));
    // "PV length: 4" is a remark.
    let first = operand.until(|c| !c.is_ascii_alphanumeric()).0;
    let is_remark = *opcode == "pv" && first.len() > 3 && first.bytes().all(|byte| byte.is_ascii_alphabetic());
    (is_whole && !is_move && !is_remark).then_some((*opcode, operand))
}

struct Scanner<'a> {
    rest: Word<'a>,
    separator: char,
}

impl<'a> Scanner<'a> {
    fn next(&mut self) -> Option<Operation<'a>> {
        let start = self.rest.skip(|c| self.is_filler(c));
        if start.is_empty() {
            return None;
        }
        let (operation, rest) = self.operation(start);
        let rest = rest.skip(|c| self.is_filler(c));
        self.rest = if rest.starts_with(|c| self.is_separator(c)) { rest.cut(1).1 } else { rest };
        Some(operation)
    }

    fn is_separator(&self, c: char) -> bool {
        c == ';' || c == self.separator
    }

    fn is_filler(&self, c: char) -> bool {
        (c.is_whitespace() || c == ',') && c != self.separator
    }

    fn operation(&self, start: Word<'a>) -> (Operation<'a>, Word<'a>) {
        if let Some((claim, rest)) = count_claim(start) {
            return (Operation::Count(claim), rest);
        }
        if let Some((opcode, operand)) = opcode(start) {
            let quoted = strings::quoted(operand);
            let is_prose = !matches!(opcode, "bm" | "am" | "pv" | "dm" | "ce" | "hmvc" | "fmvn" | "fmvc");
            let (operand, rest) = quoted.unwrap_or_else(|| self.bare(operand, is_prose));
            return (Operation::Named { opcode, operand, is_quoted: quoted.is_some() }, rest);
        }
        let (text, rest) = match strings::quoted(start) {
            Some((inside, rest)) => (inside.trimmed(), rest),
            None if is_comment(start) => start.until(|c| self.is_separator(c)),
            None => self.bare(start, false),
        };
        (Operation::Text(text), rest)
    }

    /// Words up to a separator, or up to an operation whose semicolon is missing.
    fn bare(&self, start: Word<'a>, is_prose: bool) -> (Word<'a>, Word<'a>) {
        let mut rest = start;
        while !rest.is_empty() && !rest.starts_with(|c| self.is_separator(c)) {
            let is_first = rest.start == start.start;
            if !(is_first && is_prose) && interrupts(rest, is_prose) {
                break;
            }
            let quoted = strings::quoted(rest).filter(|_| !is_first).map(|(_, after)| after);
            rest = quoted.unwrap_or_else(|| rest.until(|c| self.is_filler(c) || self.is_separator(c)).1);
            rest = rest.skip(|c| self.is_filler(c));
        }
        let words = start.before(rest);
        (words.part(words.text.trim_end_matches(|c| self.is_filler(c))).unquoted(), rest)
    }
}

/// Whether `text` is a remark that starts with `#` or `//`.
pub fn is_comment(text: Word) -> bool {
    let is_mate = |rest: Word| rest.skip(|c| matches!(c, '-' | '+')).starts_with_digit();
    text.starts_with("//") || text.after("#").is_some_and(|rest| !is_mate(rest) && !is_lost_number(text))
}

/// Whether `text` starts with what spreadsheets and data frames put in place of a number.
pub fn is_lost_number(text: Word) -> bool {
    let word = text.until(|c| c.is_whitespace() || matches!(c, ',' | ';')).0;
    let is_code = word.starts_with('#') && word.ends_with(['!', '?']) && !word.contains(char::is_lowercase);
    is_code
        || word.starts_with("####")
        || ["#N/A", "N/A", "NA", "NaN", "null"].iter().any(|lost| lost.eq_ignore_ascii_case(&word))
}

/// Whether a new operation starts at `text`, in the middle of another.
fn interrupts(text: Word, in_prose: bool) -> bool {
    if let Some((claim, _)) = count_claim(text) {
        return claim.nodes.starts_with_digit() && !moves::is_move(text.until(char::is_whitespace).0)
            || claim.nodes.is_digits();
    }
    let Some((opcode, operand)) = opcode(text).filter(|(opcode, _)| text.starts_with(opcode)) else { return false };
    let first = operand.until(|c| c.is_whitespace() || matches!(c, ';' | ',')).0;
    let is_number = first.skip(|c| "+-#M".contains(c)).is_digits();
    // "am" and "id" are also words, so they count only before an operand of their kind.
    match opcode {
        _ if operand.starts_with('"') => true,
        "bm" | "am" | "pv" => moves::is_move(first) || first.starts_with('#') && is_number,
        "dm" | "ce" | "hmvc" | "fmvn" | "acd" | "acn" | "acs" => is_number,
        "id" | "c0" => !in_prose,
        _ => false,
    }
}
