//! Stepping through JSON in place. Nothing is built for a value, so a list of any length needs no memory.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Deserializer;
use serde_json::value::RawValue;

use crate::input::bytes;
use crate::input::dialects::column::{self, Column};
use crate::input::options::ReadOptions;
use crate::notation::{Diagnostic, Word, fen};

/// How deep lists and objects may nest. Each level reads its text again.
pub const MAX_NESTING: usize = 32;

/// An element of a list, or a member of an object. Both parts are as they are written.
#[derive(Clone, Copy)]
pub struct Child<'a> {
    pub key: Option<Word<'a>>,
    pub value: Word<'a>,
}

impl<'a> Child<'a> {
    /// The key, where that is the position and the value only speaks of it.
    pub fn fen_key(self) -> Option<Word<'a>> {
        self.key.filter(|&key| is_fen(key) && !holds_fen(self.value))
    }
}

/// Checks that `text` is nothing but JSON values. All else here takes that for granted.
pub fn validate(text: Word) -> Result<(), Diagnostic> {
    let Some(error) = Deserializer::from_str(&text).into_iter::<IgnoredAny>().find_map(Result::err) else {
        return Ok(());
    };
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let place = text.cut(text.floor_char_boundary(line_start + error.column().saturating_sub(1))).1;
    // The library's own line and column count from the start of `text`, not of the file.
    let message = error.to_string();
    let cause = match message.rsplit_once(" at line ") {
        _ if ["//", "/*", "#"].iter().any(|mark| place.starts_with(mark)) => "JSON cannot have comments",
        Some((cause, _)) => cause,
        None => &message,
    };
    Err(place.cut(0).0.fault("json", format!("bad JSON: {cause}")))
}

pub fn too_deep(value: Word) -> Diagnostic {
    value.fault("limit", format!("the JSON nests deeper than the limit of {MAX_NESTING} levels"))
}

/// Takes the first child from `rest`, the inside of a list or an object.
pub fn next_child<'a>(rest: &mut Word<'a>) -> Option<Child<'a>> {
    let first = next_value(rest)?;
    let Some(after_key) = rest.skip_spaces().after(":") else { return Some(Child { key: None, value: first }) };
    *rest = after_key;
    Some(Child { key: Some(first), value: next_value(rest)? })
}

fn next_value<'a>(rest: &mut Word<'a>) -> Option<Word<'a>> {
    let text = Some(rest.skip(|c| c.is_ascii_whitespace() || c == ',')).filter(|text| !text.is_empty())?;
    let value;
    (value, *rest) = text.cut(<&RawValue>::deserialize(&mut Deserializer::from_str(text.text)).ok()?.get().len());
    Some(value)
}

pub fn is_container(value: Word) -> bool {
    value.starts_with(['[', '{'])
}

/// A list, an object or a string without its first and last character.
pub fn inside(value: Word) -> Word {
    value.part(&value.text[1..value.len() - 1])
}

pub fn children(container: Word) -> impl Iterator<Item = Child> {
    let mut rest = inside(container);
    std::iter::from_fn(move || next_child(&mut rest))
}

pub fn string(value: Word) -> Option<String> {
    let text = value.starts_with('"').then(|| serde_json::from_str::<String>(&value).ok());
    text.flatten().map(|text| bytes::clean(&text))
}

/// Whether `value` is a string that starts with a FEN, or with what damage has left of one.
pub fn is_fen(value: Word) -> bool {
    let Some(text) = value.after("\"") else { return false };
    let (board, rest) = text.skip_spaces().until(|c| matches!(c, ' ' | '"'));
    let is_board = || board.chars().all(|c| c == '\\' || fen::is_board_character(c)) && board.len() >= 15;
    let has_turn = rest.starts_with(" w ") || rest.starts_with(" b ");
    board.text == "startpos" || board.matches('/').count() >= 3 && (has_turn || is_board())
}

/// Whether there is a FEN anywhere in `value`, or a member that should be one.
pub fn holds_fen(value: Word) -> bool {
    strings(value).any(|(text, value)| match value {
        Some(_) if Column::named(&text) == Column::Fen => true,
        // The word may as well be a tag or a name.
        _ => is_fen(text) && text.contains('/'),
    })
}

/// The same, but `startpos` or the moves of a game will do.
pub fn holds_record(value: Word, options: &ReadOptions) -> bool {
    strings(value).any(|(text, value)| match value.map(|value| (Column::of(&inside(text), options), value)) {
        Some((Column::Fen, _)) => true,
        Some((Column::Moves, value)) => value.starts_with(['"', '[']),
        _ => is_fen(text),
    })
}

/// Whether a member anywhere in `value` has the name of a claim.
pub fn holds_claim(value: Word) -> bool {
    strings(value).any(|(text, value)| value.is_some() && names_claim(&text))
}

/// A suite's `count` is how many records it has.
pub fn names_claim(name: &str) -> bool {
    Column::named(name).is_claim() && column::plain(name) != "count"
}

/// Every string at any depth and, if it is a key, the text from its value on.
fn strings(mut rest: Word) -> impl Iterator<Item = (Word, Option<Word>)> {
    std::iter::from_fn(move || {
        rest = rest.cut(memchr::memchr(b'"', rest.as_bytes())?).1;
        next_value(&mut rest).map(|text| (text, rest.skip_spaces().after(":").map(Word::skip_spaces)))
    })
}
