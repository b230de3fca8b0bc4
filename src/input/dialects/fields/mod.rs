//! A record from named values: the cells of a table's row, or the members of a JSON object.

mod counts;
mod play;

use std::borrow::Cow;
use std::ops::Range;

use super::column::Column;
use crate::input::ClaimKind;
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

    fn is_labelled_count(&self) -> bool {
        let may_be = !matches!(self.column, Column::Id | Column::Fen) && !self.column.holds_moves();
        may_be && count_claim(self.value).is_some_and(|(claim, _)| claim.nodes.starts_with_digit())
    }
}

/// The fields that are not empty.
pub struct Fields<'a>(Vec<Field<'a>>);

impl<'a> Fields<'a> {
    pub fn new(fields: impl Iterator<Item = Field<'a>>) -> Fields<'a> {
        Fields(fields.filter(|field| !field.value.is_empty()).collect())
    }

    fn get(&self, wanted: Column) -> Option<Field<'a>> {
        self.0.iter().copied().find(|field| field.column == wanted)
    }

    pub fn has_counts(&self) -> bool {
        self.0.iter().any(|field| field.column.is_count())
    }
}
