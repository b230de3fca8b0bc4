//! The points that STS and MEA suites give to moves, in their comments.

use super::draft::Draft;
use crate::chess::Position;
use crate::notation::{Diagnostic, Word, moves};

type ScoredMove<'a> = (Word<'a>, u32);

/// The comments that may hold points: `c0 "f5=10, Bf2=3"`, or `c8 "10 3"` with the moves in `c9` or `c7`.
#[derive(Default)]
pub struct PointComments<'a> {
    pairs: Option<Word<'a>>,
    san: Option<Word<'a>>,
    values: Option<Word<'a>>,
    uci: Option<Word<'a>>,
}

impl<'a> PointComments<'a> {
    pub fn offer(&mut self, opcode: &str, operand: Word<'a>) {
        match opcode {
            "c0" if !pairs(operand).is_empty() => self.pairs = Some(operand),
            "c7" => self.san = Some(operand),
            "c8" => self.values = Some(operand),
            "c9" => self.uci = Some(operand),
            _ => {}
        }
    }

    /// Turns the comments that hold points from notes into claims. A bad move costs only its own points.
    pub fn claim_points(&self, position: &Position, draft: &mut Draft) {
        let columns = self.columns(draft);
        if columns.is_none() && self.pairs.is_none() {
            return;
        }
        draft.claims.notes.retain(|note| match note.opcode {
            "c0" => pairs(Word::whole(&note.text)).is_empty(),
            opcode => !matches!(opcode, "c7" | "c8" | "c9"),
        });
        for (word, points) in columns.or(self.pairs.map(pairs)).unwrap_or_default() {
            match moves::read(position, word) {
                Ok(played) => match draft.claims.points.iter().find(|(known, _)| *known == played) {
                    None => draft.claims.points.push((played, points)),
                    Some(&(_, first)) if first == points => {}
                    Some(&(_, first)) => {
                        let message = format!("{word} is given {first} points and then {points}; the first stands");
                        draft.warn(word.fault("points-dropped", message));
                    }
                },
                Err(error) => {
                    let message = format!("the points for a move are dropped: {error}");
                    draft.warn(Diagnostic { kind: "points-dropped", message, ..error });
                }
            }
        }
    }

    fn columns(&self, draft: &mut Draft) -> Option<Vec<ScoredMove<'a>>> {
        let (values, names) = (self.values?, self.uci.or(self.san)?);
        let numbers = values.split([' ', '\t', ',']).filter(|number| !number.is_empty());
        let points: Vec<u32> = numbers.map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let words: Vec<Word> = moves::split(names).collect();
        if points.is_empty() || !words.iter().any(|&word| moves::is_move(word)) {
            return None;
        }
        if words.len() != points.len() {
            let message = format!("c8 is ignored: it has {} numbers for {} moves", points.len(), words.len());
            draft.warn(values.fault("points-dropped", message));
            return None;
        }
        Some(words.into_iter().zip(points).collect())
    }
}

/// Every `move=points` in a comment; the move may have a `=` of its own.
fn pairs(comment: Word) -> Vec<ScoredMove> {
    let mut scored = Vec::new();
    let mut rest = comment;
    while let (before, sign) = rest.until(|c| c == '=')
        && let Some(after) = sign.after("=")
    {
        let (digits, after_digits) = after.skip_spaces().until(|c| !c.is_ascii_digit());
        rest = after_digits;
        // No move is longer than this, however its marks are spaced.
        let end = before.span().end - comment.start;
        let recent = &comment.text[comment.ceil_char_boundary(end.saturating_sub(24))..end];
        let item = comment.part(recent.rsplit([',', ':', ';']).next().unwrap_or(recent));
        let name = moves::split(item).last().filter(|&name| moves::is_move(name));
        scored.extend(name.zip(digits.parse().ok()));
    }
    scored
}
