//! The tag pairs of a PGN game.

use crate::chess::{CastlingMode, Color};
use crate::input::dialects::puzzle::stated_mate;
use crate::notation::{Diagnostic, Word, epd};

/// The tags that are kept. The others are passed over.
const NAMES: [&str; 13] = [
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
];
const FEN: usize = 9;
const VARIANT: usize = 10;
const RATING: usize = 11;
const THEMES: usize = 12;

#[derive(Clone, Copy)]
pub struct Tag<'a> {
    name: Word<'a>,
    value: Word<'a>,
    /// From bracket to bracket.
    pub text: Word<'a>,
}

impl<'a> Tag<'a> {
    /// The tag pair that starts `text`. Writers often leave quotes and backslashes in a value unescaped.
    pub fn read(text: Word<'a>) -> Option<Tag<'a>> {
        let inside = text.after("[")?.skip_spaces();
        let (name, rest) = inside.cut(inside.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_')?);
        let value = rest.skip_spaces().after("\"").filter(|_| !name.is_empty())?;
        let mut ends = memchr::memchr_iter(b'"', value.as_bytes())
            .filter_map(|quote| Some((value.cut(quote).0, value.cut(quote + 1).1.skip_spaces().after("]")?)));
        let first = ends.next()?;
        let is_escaped = first.0.ends_with('\\') && !first.1.skip_spaces().starts_with('[');
        let (value, rest) = if is_escaped { ends.next().unwrap_or(first) } else { first };
        Some(Tag { name, value, text: text.before(rest) })
    }

    fn index(&self) -> Option<usize> {
        let own = self.name.after("Puzzle").unwrap_or(self.name);
        NAMES.iter().position(|name| name.eq_ignore_ascii_case(&own))
    }
}

/// One reader's tags serve game after game, so that their text needs no new memory.
#[derive(Default)]
pub struct Tags {
    values: [String; NAMES.len()],
    /// The line of each that this game has.
    lines: [Option<u64>; NAMES.len()],
    pub has_any: bool,
}

impl Tags {
    pub fn clear(&mut self) {
        (self.lines, self.has_any) = Default::default();
    }

    /// Keeps `tag`, unless it shows that the next game has begun, after one with no moves and no result.
    pub fn add(&mut self, tag: Tag, line: u64, after_blank: bool) -> bool {
        self.has_any = true;
        let Some(index) = tag.index() else { return true };
        if self.lines[index].is_some() && (after_blank || matches!(NAMES[index], "Event" | "FEN")) {
            return false;
        }
        self.lines[index] = Some(line);
        tag.value.text.trim().clone_into(&mut self.values[index]);
        true
    }

    /// A value and its line, unless it stands for "unknown".
    fn get(&self, index: usize) -> Option<(&str, u64)> {
        let (line, value) = (self.lines[index]?, self.values[index].as_str());
        (!value.bytes().all(|byte| matches!(byte, b'?' | b'.' | b'-' | b'*'))).then_some((value, line))
    }

    pub fn fen(&self) -> Option<(&str, u64)> {
        self.get(FEN)
    }

    pub fn rating(&self) -> Option<u16> {
        self.get(RATING)?.0.parse().ok()
    }

    pub fn themes(&self) -> &str {
        self.get(THEMES).map_or("", |(themes, _)| themes)
    }

    /// How this game's castling rights are read. The error comes with the tag's value and line.
    pub fn castling(&self, mode: CastlingMode) -> Result<CastlingMode, (Diagnostic, &str, u64)> {
        let Some((variant, line)) = self.get(VARIANT) else { return Ok(mode) };
        match variant.to_lowercase().replace([' ', '-', '_'], "").as_str() {
            "standard" | "chess" | "normal" | "classical" | "fromposition" => Ok(mode),
            "chess960" | "960" | "fischerandom" | "fischerrandom" | "fischerrandomchess" | "frc" | "dfrc"
            | "freestyle" | "wild/fr" => Ok(if mode == CastlingMode::Auto { CastlingMode::Chess960 } else { mode }),
            _ => {
                let name = Word::whole(variant);
                Err((name.fault("variant", format!("the variant {name} is not supported")), variant, line))
            }
        }
    }

    /// Collections of problems put "Mate in two" where a game has its players or its event.
    pub fn stated_mate(&self, turn: Color) -> Option<i32> {
        (0..3).find_map(|index| stated_mate(self.get(index)?.0, turn))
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
