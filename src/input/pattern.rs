//! The shape of a line, as `--pattern` gives it: `{fen} {depth} {nodes}`.

use std::str::FromStr;

use crate::notation::{Word, fen};

/// A line that needs more tries than this does not match.
const MAX_TRIES: u32 = 20_000;
const MAX_FIELDS: usize = 128;
/// A suggested pattern has no more fields than this, and no more characters between two of them.
const SUGGESTED: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    Text(String),
    Spaces,
    Field(Shape),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    Fen,
    Any,
}

#[derive(Clone, Debug)]
pub struct Pattern {
    parts: Vec<Part>,
    /// Those of its fields, in order. `_` is text that is passed over.
    pub names: Vec<String>,
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Pattern, String> {
        let (mut parts, mut names, mut rest) = (Vec::new(), Vec::new(), text.trim());
        while let Some(first) = rest.chars().next() {
            let is_doubled = rest.starts_with("{{") || rest.starts_with("}}");
            rest = &rest[first.len_utf8() + usize::from(is_doubled)..];
            match (first, parts.last_mut()) {
                ('{', Some(Part::Field(_))) if !is_doubled => return Err("two fields need text between them".into()),
                ('{', _) if !is_doubled => {
                    let (name, after) =
                        rest.split_once('}').ok_or("a '{' is never closed; the brace itself is '{{'")?;
                    let name = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("_");
                    parts.push(Part::Field(if name.eq_ignore_ascii_case("fen") { Shape::Fen } else { Shape::Any }));
                    names.push(name.to_owned());
                    rest = after;
                }
                (_, Some(Part::Spaces)) if first.is_whitespace() => {}
                _ if first.is_whitespace() => parts.push(Part::Spaces),
                (_, Some(Part::Text(text))) => text.push(first),
                _ => parts.push(Part::Text(first.to_string())),
            }
        }
        if parts.is_empty() || parts.len() > 4 * MAX_FIELDS {
            return Err(format!("expected text with up to {MAX_FIELDS} fields, such as '{{fen}} {{depth}} {{nodes}}'"));
        }
        Ok(Pattern { parts, names })
    }
}

struct Search<'a> {
    values: Vec<Word<'a>>,
    tries: u32,
    needs_clocks: bool,
}

impl Pattern {
    /// The value of each field, if all of `line` fits. Each takes as little as it can, but a FEN takes its clocks.
    ///
    /// Once a FEN has had clocks, `has_clocks` is set, and later ones cannot give theirs up to other fields:
    /// `FEN 0 1` has lost its depth and its count.
    pub fn values<'a>(&self, line: Word<'a>, has_clocks: &mut bool) -> Option<Vec<Word<'a>>> {
        let mut search = Search { values: Vec::new(), tries: 0, needs_clocks: *has_clocks };
        search.fits(&self.parts, line.trimmed()).then_some(())?;
        let fen = self.names.iter().position(|name| name.eq_ignore_ascii_case("fen"));
        *has_clocks |= fen.is_some_and(|fen| search.values[fen].split_whitespace().count() == 6);
        Some(search.values)
    }
}

impl<'a> Search<'a> {
    fn fits(&mut self, parts: &[Part], text: Word<'a>) -> bool {
        let Some((part, later)) = parts.split_first() else { return text.is_empty() };
        match part {
            Part::Text(expected) => text.starts_with(expected) && self.fits(later, text.cut(expected.len()).1),
            Part::Spaces => text.starts_with(char::is_whitespace) && self.fits(later, text.skip_spaces()),
            Part::Field(Shape::Fen) => {
                let [with_clocks, without] = fen_lengths(text);
                let without = without.filter(|_| !self.needs_clocks || with_clocks.is_none());
                [with_clocks, without].into_iter().flatten().any(|length| self.takes(length, later, text))
            }
            Part::Field(Shape::Any) => {
                let ends = text.char_indices().map(|(end, _)| end).chain([text.len()]);
                let may_end = |&end: &usize| match later.first() {
                    Some(Part::Text(next)) => text[end..].starts_with(next),
                    Some(_) => end > 0 && text[end..].starts_with(char::is_whitespace),
                    None => end == text.len(),
                };
                for end in ends {
                    self.tries += 1;
                    if self.tries > MAX_TRIES.saturating_add(text.len() as u32) {
                        break;
                    }
                    if may_end(&end) && self.takes(end, later, text) {
                        return true;
                    }
                }
                false
            }
        }
    }

    fn takes(&mut self, length: usize, later: &[Part], text: Word<'a>) -> bool {
        let (value, rest) = text.cut(length);
        self.values.push(value.trimmed());
        let fits = self.fits(later, rest);
        if !fits {
            self.values.pop();
        }
        fits
    }
}

/// Where a FEN at the start of `text` ends with its clocks, and without them.
fn fen_lengths(text: Word) -> [Option<usize>; 2] {
    if text.after("startpos").is_some() {
        return [None, Some("startpos".len())];
    }
    let mut rest = text.skip(fen::is_board_character);
    if !text.before(rest).contains('/') {
        return [None; 2];
    }
    let mut field = |is_part: fn(char) -> bool| {
        let start = Some(rest.skip(|c| c == ' ')).filter(|start| start.start > rest.start)?;
        rest = Some(start.skip(is_part)).filter(|end| end.start > start.start)?;
        Some(rest.start - text.start)
    };
    let without = (0..3).try_fold(0, |_, _| field(|c| c.is_ascii_alphanumeric() || c == '-'));
    [without.and_then(|_| (0..2).try_fold(0, |_, _| field(|c| c.is_ascii_digit()))), without]
}

/// The flags that would read `lines`, as advice at the end of a message. Numbers are taken for counts.
pub fn advice(lines: &[Word]) -> String {
    let flags: Vec<String> =
        lines.iter().map(|&line| format!("--pattern '{}'", like(line).replace('\'', r"'\''"))).collect();
    format!("a flag such as {} reads other shapes", flags.join(" "))
}

fn like(line: Word) -> String {
    let line = line.trimmed();
    let startpos = line.find("startpos").map(|start| line.cut(start).1);
    let board = fen::find_board(line).map(|board| {
        // The search gives the whole word, with any label and quote before the ranks.
        let ranks = &board[..board.find('/').unwrap_or(0)];
        line.cut(board.start - line.start + ranks.trim_end_matches(|c| "12345678pnbrqkPNBRQK".contains(c)).len()).1
    });
    let Some((fen, [with_clocks, without])) = board.or(startpos).map(|fen| (fen, fen_lengths(fen))) else {
        return with_numbers(line);
    };
    let lead = line.before(fen);
    let glue = &lead[lead.trim_end_matches(|c: char| !c.is_alphanumeric()).len()..];
    let lead = if lead.after_keyword("position").is_some() || glue.len() == lead.len() {
        escaped(&lead)
    } else {
        format!("{{_}}{}", escaped(glue))
    };
    format!("{lead}{{fen}}{}", with_numbers(fen.cut(with_clocks.or(without).unwrap_or(fen.len())).1))
}

/// `text` with fields for a depth and its count, or for a count at each depth, and `{_}` for what follows them.
fn with_numbers(text: Word) -> String {
    let (mut rest, mut found) = (text, Vec::new());
    while let (glue, number) = rest.until(|c| c.is_ascii_digit())
        && !number.is_empty()
        && glue.len() <= SUGGESTED
    {
        let digits;
        (digits, rest) = number.until(|c| !c.is_ascii_digit());
        found.push((glue, digits));
    }
    let is_pair = found.len() >= 2 && (found[0].1.len() == 1 || found[0].0.contains(char::is_alphabetic));
    found.truncate(if is_pair { 2 } else { SUGGESTED });
    let mut pattern = String::new();
    for (index, (glue, _)) in found.iter().enumerate() {
        let name = if is_pair { ["depth", "nodes"][index].to_owned() } else { format!("D{}", index + 1) };
        pattern += &format!("{}{{{name}}}", escaped(glue));
    }
    let rest = found.last().map_or(text, |(_, last)| text.cut(last.span().end - text.start).1);
    let glue = rest.until(char::is_alphanumeric).0;
    pattern + &escaped(&glue) + if glue.len() < rest.len() { "{_}" } else { "" }
}

fn escaped(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}").replace('\t', " ")
}
