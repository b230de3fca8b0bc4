//! What a count cannot see: the FEN and the key that an engine shows.

use super::fault::Trouble;
use super::generator::{Generator, Shown};
use super::question::{Question, StatedPosition};
use crate::backend::{Stop, Watch};
use crate::chess::{CastlingMode, Color, Position, Setup};

const FIELDS: [&str; 6] = [
    "the board",
    "the side to move",
    "a castling right",
    "the en passant square",
    "the halfmove clock",
    "the move number",
];

/// How an engine's state is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// The field with this index in a FEN, once the position is set.
    Field(usize),
    /// It has another key when it is given as a FEN.
    TwoKeys,
    /// It has the key of a position that differs in the field with this index.
    KeyLacks(usize),
    /// A count has changed the field with this index, or else the key.
    NotRestored(Option<usize>),
}

impl Flaw {
    pub fn part(self) -> &'static str {
        match self {
            Flaw::Field(index) | Flaw::KeyLacks(index) | Flaw::NotRestored(Some(index)) => FIELDS[index],
            Flaw::TwoKeys | Flaw::NotRestored(None) => "the key",
        }
    }
}

#[derive(Clone, Debug)]
pub struct WrongState {
    pub flaw: Flaw,
    /// What the engine showed, and what it should have.
    pub evidence: String,
}

/// For an engine that has just counted `question`.
pub fn examine(generator: &mut dyn Generator, question: &Question, watch: &Watch) -> Result<Option<WrongState>, Stop> {
    Ok(Trouble::sort(first_flaw(generator, question, watch))?.unwrap_or_else(|fault| {
        Some(WrongState { flaw: Flaw::Field(0), evidence: format!("{fault} when it was asked for its FEN") })
    }))
}

fn first_flaw(
    generator: &mut dyn Generator,
    question: &Question,
    watch: &Watch,
) -> Result<Option<WrongState>, Trouble> {
    let wrong = |flaw, evidence| Ok(Some(WrongState { flaw, evidence }));
    let after_count = generator.show(None, watch)?;
    let (Some(shown), end) = (generator.show(Some(question), watch)?, question.end()) else { return Ok(None) };
    if let Some(index) = wrong_field(&shown, &end) {
        return wrong(Flaw::Field(index), format!("the engine shows {shown}"));
    }
    if let Some(after) = after_count.filter(|after| *after != shown) {
        let index = wrong_field(&after, &end);
        if index.is_some() || after.key != shown.key {
            return wrong(Flaw::NotRestored(index), format!("{shown} before the count, and {after} after it"));
        }
    }
    let Some(key) = shown.key else { return Ok(None) };
    // A key says nothing of a position that was misread.
    let mut key_of = |start| {
        let shown = generator.show(Some(&Question::of(start, 1)), watch)?;
        Ok::<_, Trouble>(shown.filter(|shown| wrong_field(shown, &start).is_none()).and_then(|shown| shown.key))
    };
    // An en passant square that no pawn may use can be in the key or not, so the engine's own choice is followed.
    let passed = end.passed.filter(|_| shown.fields[3].as_deref() != Some("-"));
    let is_open = shown.fields[3].is_none() && end.passed != end.position.en_passant();
    if question.moves.is_empty() {
        for (index, other) in neighbours(&end.position).into_iter().filter_map(|(index, other)| Some((index, other?))) {
            if key_of(other.into())?.as_ref() == Some(&key) {
                return wrong(
                    Flaw::KeyLacks(index),
                    format!("{} has the same key, {key}", StatedPosition::from(other).fen()),
                );
            }
        }
    } else if !is_open && let Some(other) = key_of(StatedPosition { passed, ..end })?.filter(|other| *other != key) {
        return wrong(Flaw::TwoKeys, format!("the key is {key} after these moves, and {other} from the FEN"));
    }
    Ok(None)
}

fn wrong_field(shown: &Shown, right: &StatedPosition) -> Option<usize> {
    let fen = right.fen();
    let is_right = |index, (text, ours): (&str, &str)| match index {
        2 => wings(text, &right.position) == wings(ours, &right.position),
        3 => text == ours || text == "-" && right.position.en_passant().is_none(),
        _ => text == ours,
    };
    let pairs = shown.fields.iter().zip(fen.split(' ')).map(|(text, ours)| Some((text.as_deref()?, ours)));
    pairs.enumerate().position(|(index, pair)| pair.is_some_and(|pair| !is_right(index, pair)))
}

/// Castling rights as `KQkq` would have them, however they are written.
fn wings(rights: &str, position: &Position) -> Vec<char> {
    let wing = |letter: char| {
        let color = if letter.is_ascii_uppercase() { Color::White } else { Color::Black };
        let wing = match letter.to_ascii_lowercase() {
            file @ 'a'..='h' if file > position.king(color).file_letter() => 'k',
            'a'..='h' => 'q',
            other => other,
        };
        if color == Color::White { wing.to_ascii_uppercase() } else { wing }
    };
    let mut wings = Vec::from_iter(rights.chars().map(wing));
    wings.sort_unstable();
    wings
}

/// The positions that differ from `position` in one field, with its index.
fn neighbours(position: &Position) -> [(usize, Option<Position>); 3] {
    let changed = |change: fn(&mut Setup)| {
        let mut setup = Setup::from(position);
        change(&mut setup);
        let (other, oddities) = setup.validate(CastlingMode::Chess960).ok()?;
        (other != *position && oddities.is_empty() && other.is_chess960() == position.is_chess960()).then_some(other)
    };
    // A key may be of the board as the mover sees it.
    let squares = |color| position.board().by_color(color).0;
    let is_symmetric = squares(Color::White) == squares(Color::Black).swap_bytes();
    [
        (1, changed(|setup| setup.turn = !setup.turn).filter(|_| position.en_passant().is_none() && !is_symmetric)),
        (2, changed(|setup| _ = setup.castling.pop())),
        (3, changed(|setup| setup.en_passant = None)),
    ]
}
