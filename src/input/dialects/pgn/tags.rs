//! The tag pairs of a PGN game.

use super::starts_with_legal_move;
use crate::chess::{CastlingMode, Color};
use crate::input::ClaimKind;
use crate::input::cell::Cell;
use crate::input::dialects::stipulation::{self, Stipulation};
use crate::input::dialects::variant;
use crate::input::draft::Draft;
use crate::input::game::GameResult;
use crate::input::options::{Purpose, ReadOptions};
use crate::notation::{Diagnostic, Word, epd};

/// The most text of one game's tags that is held.
const MAX_TEXT: usize = 1 << 20;

/// The tags that have a meaning.
const NAMES: [&str; 14] = [
    "White",
    "Black",
    "Event",
    "Site",
    "Date",
    "Round",
    "ECO",
    "Opening",
    "Variation",
    "FEN",
    "Variant",
    "Rating",
    "Themes",
    "Result",
];
const FEN: usize = 9;
const VARIANT: usize = 10;
const RATING: usize = 11;
const THEMES: usize = 12;
const RESULT: usize = 13;

#[derive(Clone, Copy)]
pub struct Tag<'a> {
    name: Word<'a>,
    value: Word<'a>,
    /// From bracket to bracket.
    pub text: Word<'a>,
}

impl<'a> Tag<'a> {
    /// The tag pair that starts `text`. One that has a meaning may lack its quotes.
    pub fn read(text: Word<'a>) -> Option<Tag<'a>> {
        Tag::read_quoted(text).or_else(|| Tag::read_loosely(text).filter(|tag| tag.index().is_some()))
    }

    /// Whether `text` is `[Event`, whose value is on the next line.
    pub fn is_name_alone(text: Word) -> bool {
        let is_name =
            |name: &str| name.starts_with(char::is_uppercase) && name.bytes().all(|it| it.is_ascii_alphabetic());
        text.text.strip_prefix('[').is_some_and(is_name)
    }

    fn name_and_rest(text: Word<'a>) -> Option<(Word<'a>, Word<'a>)> {
        let inside = text.after("[")?.skip_spaces();
        let length = inside.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_')?;
        (length > 0).then(|| inside.cut(length))
    }

    /// `[Event x]`, or a value with one quote.
    pub fn read_loosely(text: Word<'a>) -> Option<Tag<'a>> {
        let (name, rest) = Tag::name_and_rest(text).filter(|(_, rest)| rest.starts_with(' '))?;
        let (value, end) = rest.until(|c| c == ']');
        Some(Tag { name, value: value.unquoted(), text: text.before(end.after("]")?) })
    }

    /// Writers often leave quotes and backslashes in a value unescaped.
    fn read_quoted(text: Word<'a>) -> Option<Tag<'a>> {
        let (name, rest) = Tag::name_and_rest(text)?;
        let value = rest.skip_spaces().after("\"")?;
        let mut ends = memchr::memchr_iter(b'"', value.as_bytes())
            .filter_map(|quote| Some((value.cut(quote).0, value.cut(quote + 1).1.skip_spaces().after("]")?)));
        let first = ends.next()?;
        let is_escaped = first.0.ends_with('\\') && !first.1.skip_spaces().starts_with('[');
        let (value, rest) = if is_escaped { ends.next().unwrap_or(first) } else { first };
        Some(Tag { name, value, text: text.before(rest) })
    }

    fn index(&self) -> Option<usize> {
        index_of(self.name)
    }
}

fn index_of(name: Word) -> Option<usize> {
    let own = name.after("Puzzle").unwrap_or(name);
    NAMES.iter().position(|name| name.eq_ignore_ascii_case(&own))
}

fn is_unknown(value: &str) -> bool {
    value.bytes().all(|byte| matches!(byte, b'?' | b'.' | b'-' | b'*'))
}

/// One reader's tags serve game after game, so that their text needs no new memory.
#[derive(Default)]
pub struct Tags {
    /// Each name and then its value.
    text: String,
    /// Where in the text each tag starts, where its value does, and where that ends; and its line.
    all: Vec<([usize; 3], u64)>,
    /// The place among those of each that has a meaning.
    places: [Option<usize>; NAMES.len()],
    pub has_any: bool,
}

impl Tags {
    pub fn clear(&mut self) {
        (self.places, self.has_any) = Default::default();
        self.text.clear();
        self.all.clear();
    }

    /// Keeps `tag`, unless it shows that the next game has begun, after one with no moves and no result.
    pub fn add(&mut self, tag: Tag, line: u64, after_blank: bool) -> bool {
        self.has_any = true;
        match tag.index() {
            Some(index) if self.places[index].is_some() && (after_blank || matches!(NAMES[index], "Event" | "FEN")) => {
                return false;
            }
            Some(index) if self.places[index].is_none() || self.text.len() < MAX_TEXT => {
                self.places[index] = Some(self.all.len());
            }
            _ if self.text.len() >= MAX_TEXT => return true,
            _ => {}
        }
        let start = self.text.len();
        self.text.extend([tag.name.text, tag.value.text.trim()]);
        self.all.push(([start, start + tag.name.len(), self.text.len()], line));
        true
    }

    fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.all.iter().map(|&([name, value, end], _)| (&self.text[name..value], &self.text[value..end]))
    }

    /// A value and its line, unless it stands for "unknown".
    fn get(&self, index: usize) -> Option<(&str, u64)> {
        let ([_, start, end], line) = self.all[self.places[index]?];
        Some((&self.text[start..end], line)).filter(|(value, _)| !is_unknown(value))
    }

    pub fn fen(&self) -> Option<(&str, u64)> {
        self.get(FEN)
    }

    pub fn result(&self) -> Option<GameResult> {
        GameResult::read(self.get(RESULT)?.0)
    }

    /// How this game's castling rights are read. The error comes with the tag's value and line.
    pub fn castling(&self, mode: CastlingMode) -> Result<CastlingMode, (Diagnostic, &str, u64)> {
        let Some((name, line)) = self.get(VARIANT) else { return Ok(mode) };
        variant::castling(Word::whole(name), mode).map_err(|error| (error, name, line))
    }

    /// Collections of problems put "Mate in two" in any tag, and `#2` in the place of the second player.
    pub fn stated_mate(&self, turn: Color, options: &ReadOptions) -> Result<Option<i32>, Diagnostic> {
        let mut stated = None;
        for (name, value) in self.pairs() {
            let signed = match stipulation::find(value, turn) {
                Some(Stipulation::Sign(moves)) if matches!(name, "Black" | "Stipulation" | "Termination") => {
                    Some(moves)
                }
                _ => None,
            };
            stated = stated.or(stipulation::mate(Word::whole(value), turn, options)?).or(signed);
        }
        Ok(stated)
    }

    /// Gives the finished `draft` what the tags say of a puzzle, and the tags themselves if they are wanted.
    pub fn describe(&self, draft: &mut Draft, options: &ReadOptions) {
        let is_puzzle = self.fen().is_some() && matches!(options.purpose, Purpose::Solving | Purpose::Linting);
        if is_puzzle {
            self.describe_puzzle(draft, options);
        }
        if !options.wants_fields() {
            return;
        }
        for (name, value) in self.pairs() {
            let (index, is_kept) = (index_of(Word::whole(name)), options.keep.wants(name));
            if !is_kept && options.purpose != Purpose::Linting {
                continue;
            }
            let cell = match index {
                _ if !is_kept || is_unknown(value) => Cell::Null,
                None | Some(RATING) => Cell::untyped(&epd::unescape(value)),
                Some(_) => Cell::Text(epd::unescape(value)),
            };
            let states_mate = || is_puzzle && stipulation::find(value, Color::White).is_some();
            let names_opening = matches!(name, "ECO" | "Opening" | "Variation");
            let is_used = index.is_some() && !(names_opening && (0..6).any(|index| self.get(index).is_some()));
            draft.see(name, cell, is_used || states_mate());
        }
    }

    fn describe_puzzle(&self, draft: &mut Draft, options: &ReadOptions) {
        let Some(start) = draft.position.filter(|_| draft.game.as_ref().is_some_and(|game| game.is_set_up())) else {
            return;
        };
        match (self.stated_mate(start.turn(), options), &mut draft.game) {
            (Ok(stated), Some(game)) => game.stated_mate = stated,
            (Err(error), _) => draft.error = Some(Diagnostic { span: None, ..error }),
            _ => {}
        }
        draft.rating(Word::whole(self.get(RATING).map_or("", |(rating, _)| rating)));
        draft.themes(self.get(THEMES).map_or("", |(themes, _)| themes));
        let is_unread = |&(name, value): &(&str, &str)| {
            index_of(Word::whole(name)).is_none() && starts_with_legal_move(&start, Word::whole(value))
        };
        for (name, _) in self.pairs().filter(is_unread) {
            let message = format!("the tag {} is not checked: a solution belongs in the moves", Word::whole(name));
            draft.warn(Diagnostic::new(ClaimKind::Play.unread(), message));
        }
    }

    /// `White - Black, Event, Site, Date, round 3`, or else the opening; without what is unknown.
    pub fn id(&self) -> Option<String> {
        let mut id = String::new();
        for (index, &name) in NAMES[..FEN].iter().enumerate() {
            if name == "ECO" && !id.is_empty() {
                break;
            }
            let Some((value, _)) = self.get(index) else { continue };
            if id.is_empty() {
                id.reserve(128);
            } else {
                id.push_str(if name == "Black" { " - " } else { ", " });
            }
            match name {
                "Date" => id.push_str(value.trim_end_matches(['?', '.'])),
                "Round" => id.extend(["round ", value]),
                _ if value.contains('\\') => id.push_str(&epd::unescape(value)),
                _ => id.push_str(value),
            }
        }
        (!id.is_empty()).then_some(id)
    }
}
