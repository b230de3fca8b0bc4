//! A record from named values: the cells of a table's row, or the members of a JSON object.

mod counts;
mod play;
mod shape;
mod unread;

use std::borrow::Cow;
use std::ops::Range;

pub use shape::Shape;

use super::column::Column;
use super::stipulation;
use crate::chess::Color;
use crate::input::ClaimKind;
use crate::input::cell::Cell;
use crate::input::draft::Draft;
use crate::input::game::GameResult;
use crate::input::options::{Purpose, ReadOptions};
use crate::notation::epd::count_claim;
use crate::notation::{Diagnostic, Word};

/// A value, and where it stands in the text of its record.
#[derive(Clone, Debug)]
pub struct Value<'a> {
    pub text: Cow<'a, str>,
    pub span: Range<usize>,
}

impl<'a> Value<'a> {
    pub fn of(word: Word<'a>) -> Value<'a> {
        Value { text: word.text.into(), span: word.span() }
    }

    /// Offsets in a value that had escapes are a little short, which only moves a caret.
    pub fn word(&self) -> Word<'_> {
        Word { text: &self.text, start: self.span.start }.trimmed()
    }
}

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub name: &'a str,
    pub column: Column,
    pub value: Word<'a>,
}

impl Field<'_> {
    /// The warning for a field that looks like a claim, and is not made one.
    pub fn unchecked(&self, kind: ClaimKind, reason: impl std::fmt::Display) -> Diagnostic {
        self.value.fault(kind.unread(), format!("{} is not checked: {reason}", Word::whole(self.name)))
    }

    pub fn name_in(&self, error: Diagnostic) -> Diagnostic {
        Diagnostic { message: format!("in {}, {error}", Word::whole(self.name)), ..error }
    }

    /// Takes note of the field for `lint` or `--keep`, once `draft` has been read.
    pub fn see(&self, draft: &mut Draft, cell: impl FnOnce() -> Cell, options: &ReadOptions) {
        let (is_kept, is_listed) = (options.keep.wants(self.name), options.purpose == Purpose::Linting);
        if is_kept || is_listed {
            let is_used = is_listed && self.is_used(draft);
            draft.see(self.name, if is_kept { cell() } else { Cell::Null }, is_used);
        }
    }

    fn is_used(&self, draft: &Draft) -> bool {
        let is_puzzle = draft.solution.is_some() || draft.claims.is_puzzle;
        let is_unchecked =
            |warning: &Diagnostic| warning.span == Some(self.value.span()) && warning.kind.starts_with("unchecked-");
        let states_mate = || stipulation::find(&self.value, Color::White).is_some() && draft.claims.counts.is_empty();
        match self.column {
            _ if self.value.is_empty() || draft.warnings.iter().any(is_unchecked) => false,
            Column::SearchDepth | Column::Ignored | Column::Unnamed => false,
            Column::Rating => is_puzzle,
            Column::Themes => is_puzzle || states_mate(),
            Column::Other if self.game_result().is_some() => is_puzzle || draft.game.is_some(),
            Column::Other => self.is_labelled_count() || draft.game.is_none() && states_mate(),
            _ => true,
        }
    }

    fn game_result(&self) -> Option<GameResult> {
        self.name.eq_ignore_ascii_case("result").then(|| GameResult::read(&self.value))?
    }

    fn is_labelled_count(&self) -> bool {
        let may_be = !matches!(self.column, Column::Id | Column::Fen | Column::Ignored) && !self.column.holds_moves();
        may_be && count_claim(self.value).is_some_and(|(claim, _)| claim.nodes.starts_with_digit())
    }
}

/// The fields that are not empty.
pub struct Fields<'a> {
    all: Vec<Field<'a>>,
    shape: Shape,
}

impl<'a> Fields<'a> {
    pub fn new(fields: impl Iterator<Item = Field<'a>>, shape: Shape) -> Fields<'a> {
        Fields { all: fields.filter(|field| !field.value.is_empty()).collect(), shape }
    }

    pub fn get(&self, wanted: Column) -> Option<Field<'a>> {
        self.all.iter().copied().find(|field| field.column == wanted)
    }

    pub fn has_counts(&self) -> bool {
        self.all.iter().any(|field| field.column.is_count())
    }
}
