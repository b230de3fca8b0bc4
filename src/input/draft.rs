//! A record while it is being read. Every dialect makes its claims through these methods.

use std::sync::Arc;

use super::bytes::clean;
use super::cell::Cell;
use super::game::{Game, Ply};
use super::kept::NamedCell;
use super::options::ScoresFrom;
use super::reading::Form;
use super::record::{ClaimKind, Claims, Entry, ExpectedCount, ExpectedStat, Note, Quantity, Record, Source};
use crate::chess::{CastlingMode, Move, Position};
use crate::notation::{Diagnostic, Word, epd, fen, moves, number, san};

/// A record keeps no more warnings than this, so that one line cannot fill the memory.
pub const MAX_WARNINGS: usize = 32;
/// No position has as many moves as this.
pub const MOVE_BOUND: u128 = 300;

pub type Outcome = Result<(), Diagnostic>;

#[derive(Default)]
pub struct Draft {
    pub line: Option<u64>,
    pub id: Option<String>,
    pub position: Option<Position>,
    pub claims: Claims,
    pub warnings: Vec<Diagnostic>,
    /// A game that starts at `position`. The options decide which of its positions become records.
    pub game: Option<Box<Game>>,
    /// The first thing that could not be read.
    pub error: Option<Diagnostic>,
    pub form: Form,
    /// The line of a puzzle, which starts at `position`. The file decides whose move is its first.
    pub solution: Option<Box<Game>>,
    /// Set where the file decides whom a positive mate favours, to what the names of its columns suggest.
    pub scores: Option<Option<ScoresFrom>>,
    /// Whether it is one line of an engine's analysis.
    pub is_analysis: bool,
    pub ply: Option<Ply>,
    /// Only if the options want them.
    pub fields: Vec<NamedCell>,
}

/// `bm` and `am`, the two lists of alternative moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveOpcode {
    Best,
    Avoid,
}

impl Draft {
    pub fn at(line: u64) -> Draft {
        Draft { line: Some(line), ..Draft::default() }
    }

    pub fn failed(line: Option<u64>, error: Diagnostic) -> Draft {
        Draft { line, error: Some(error), ..Draft::default() }
    }

    /// A record of which nothing is known but a fault in `text`, which starts on line `number`.
    pub fn failed_in(text: &str, number: u64, error: Diagnostic) -> Draft {
        let mut draft = Draft::default();
        draft.take_outcome(Err(error), text, number);
        draft
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// Whether it is a record as it stands, whatever the options and the rest of its file.
    #[inline]
    pub fn is_plain(&self) -> bool {
        let has_lines = self.game.is_some() || self.solution.is_some() || !self.claims.avoid_moves.is_empty();
        !has_lines && self.scores.is_none() && !self.is_analysis && self.fields.is_empty()
    }

    /// Gives back its spare memory, and tells about how much it still takes.
    pub fn shrink(&mut self) -> usize {
        let games: usize = self.game.iter_mut().chain(&mut self.solution).map(|game| game.shrink()).sum();
        let fields = self.fields.iter().map(|field| size_of::<NamedCell>() + field.name.len() + field.cell.bytes());
        let notes = self.claims.notes.iter().map(|note| size_of::<Note>() + note.text.len());
        let texts = self.id.as_ref().map_or(0, String::len) + fields.chain(notes).sum::<usize>();
        size_of::<Draft>() + games + texts + size_of_val(&*self.claims.line) + 512 * self.warnings.len()
    }

    /// Takes note of a field, for `lint` or `--keep`.
    pub fn see(&mut self, name: &str, cell: Cell, is_used: bool) {
        self.fields.push(NamedCell { name: name.to_owned(), cell, declared: None, is_used });
    }

    /// Takes the `outcome` of reading `text`, which starts on line `number`, and points into that text.
    pub fn take_outcome(&mut self, outcome: Outcome, text: &str, number: u64) {
        self.warnings.truncate(MAX_WARNINGS);
        self.warnings.iter_mut().for_each(|warning| warning.locate(text, number));
        if let (Err(mut error), None) = (outcome, &self.error) {
            error.locate(text, number);
            self.line = Some(error.excerpt.as_ref().map_or(number, |excerpt| excerpt.line));
            self.error = Some(error);
        }
    }

    /// Leaves the draft spent. It is too large to be moved whole for every FEN.
    #[inline(always)]
    pub fn take_entry(&mut self, file: Arc<str>, strict: bool) -> Entry {
        if strict && self.error.is_none() && !self.warnings.is_empty() {
            let mut warning = self.warnings.remove(0);
            warning.message.push_str(" (an error under --strict)");
            self.error = Some(warning);
        }
        if let Some(clock) = self.warnings.iter_mut().find(|warning| warning.kind == "odd-clock")
            && self.claims.counts.is_empty()
        {
            // `FEN 4 197281` may be a depth and its count, after a FEN of four fields.
            clock.kind = ClaimKind::Count.unread();
            clock.message.push_str("; if it is a count, add --pattern '{fen} {depth} {nodes}'");
        }
        let (id, warnings) = (self.id.take(), std::mem::take(&mut self.warnings));
        let (line, position, ply) = (self.line, self.position, self.ply);
        let source = Source { file, line, id, position, warnings, ply, kept: None, reading: None };
        let (None, Some(position)) = (&self.error, self.position) else {
            let no_position = || Diagnostic::new("no-position", "the record has no position");
            return Entry { source, content: Err(self.error.take().unwrap_or_else(no_position)) };
        };
        Entry { source, content: Ok(Record { position, claims: std::mem::take(&mut self.claims) }) }
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        let is_repeat =
            warning.kind.starts_with("unchecked-") && self.warnings.iter().any(|it| it.message == warning.message);
        if is_repeat {
            return;
        }
        // A claim that goes unread decides the exit status, so other warnings make room for it.
        if warning.kind.starts_with("unchecked-") {
            self.warnings.truncate(MAX_WARNINGS - 1);
        }
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(warning);
        }
    }

    /// Reads the FEN that starts `text`. Gives the position and the rest of the text.
    #[inline]
    pub fn read_fen<'a>(&mut self, text: Word<'a>, mode: CastlingMode) -> Result<(Position, Word<'a>), Diagnostic> {
        let fen::Parsed { position, uncapturable_en_passant, rest } = fen::read(text, mode, &mut self.warnings)?;
        (self.position, self.claims.stated_en_passant) = (Some(position), uncapturable_en_passant);
        Ok((position, rest))
    }

    /// Makes the record one about a later position, of which nothing has been claimed yet.
    pub fn restart_at(&mut self, position: Position) {
        (self.position, self.claims) = (Some(position), Claims::default());
    }

    /// Makes the record one about the position at `ply` of `game`, which starts where the record stands.
    pub fn go_to(&mut self, game: &Game, ply: usize) {
        if ply > 0 {
            (self.position, self.claims.stated_en_passant) = (Some(*game.at(ply)), None);
        }
        (self.claims.occurrences, self.ply) = (Some(game.occurrences(ply)), Some(game.ply(ply)));
    }

    /// One of the records of a game whose every position is wanted.
    pub fn of_ply(&self, game: &Game, ply: usize) -> Draft {
        let name = self.id.as_deref().unwrap_or_default();
        let mut id = String::with_capacity(name.len() + ", ply 20000".len());
        id.extend([name, if name.is_empty() { "ply " } else { ", ply " }, itoa::Buffer::new().format(ply)]);
        let mut draft = Draft { line: self.line, id: Some(id), position: self.position, ..Draft::default() };
        draft.go_to(game, ply);
        draft
    }

    /// Counts are about the end of a game, whichever positions are wanted of other games.
    pub fn play_on_to_counts(&mut self) {
        if let Some(game) = self.game.take_if(|_| !self.claims.counts.is_empty()) {
            self.go_to(&game, game.plies());
        }
    }

    /// A move cannot be both the one to play and one to avoid.
    pub fn refuse_contradiction(&self) -> Outcome {
        let Claims { best_moves, avoid_moves, points, .. } = &self.claims;
        let most = points.iter().map(|&(_, points)| points).max().filter(|&most| most > 0);
        let is_wanted =
            |&&it: &&Move| best_moves.contains(&it) || most.is_some_and(|most| points.contains(&(it, most)));
        let Some((position, &played)) = self.position.zip(avoid_moves.iter().find(is_wanted)) else { return Ok(()) };
        let message =
            format!("the record has {} both as the best move and as one to avoid", san::write(&position, played));
        Err(Diagnostic::new("contradiction", message))
    }

    /// A puzzle's, which a data frame or a spreadsheet may have written as `1200.0` or `1,200`.
    pub fn rating(&mut self, word: Word) {
        let rounded =
            || word.replace(',', ".").parse::<f32>().ok().filter(|it| *it >= 0.0).map(|it| it.round() as u128);
        match number::count(word).ok().or_else(rounded).and_then(|rating| u16::try_from(rating).ok()) {
            Some(rating) => self.claims.rating = Some(rating),
            None if word.contains(char::is_numeric) => {
                self.warn(Diagnostic::new("ignored-text", format!("{word} is not a rating, and is ignored")));
            }
            None => {}
        }
    }

    /// Takes the words of `list`, however it separates them.
    pub fn themes(&mut self, list: &str) {
        let words = list.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-'));
        self.claims.themes = words.filter(|word| !word.is_empty()).map(str::to_owned).collect();
    }

    /// The first name that a record is given stands.
    pub fn name(&mut self, id: &str) {
        if self.id.is_none() {
            self.id = Some(clean(id).trim_matches([' ', '\t', '\0']).to_owned()).filter(|id| !id.is_empty());
        }
    }

    pub fn note(&mut self, opcode: &'static str, text: &str) {
        self.claims.notes.push(Note { opcode, text: clean(text).trim().to_owned() });
    }

    /// Whether the record is a test of play, in which stray numbers are not taken for counts.
    pub fn is_tactical(&self) -> bool {
        let Claims { best_moves, avoid_moves, line, mate, .. } = &self.claims;
        !(best_moves.is_empty() && avoid_moves.is_empty() && line.is_empty() && mate.is_none())
    }

    pub fn has_count(&self, depth: u8) -> bool {
        self.claims.counts.iter().any(|count| count.depth == depth)
    }

    pub fn count(&mut self, depth: u8, word: Word) -> Outcome {
        let (nodes, counts) = (number::count(word)?, &mut self.claims.counts);
        if word.contains(' ') && nodes > MOVE_BOUND.saturating_pow(depth.into()) {
            let message = format!("{word} is more than one number, or too many nodes for depth {depth}");
            return Err(word.fault("count", message));
        }
        match counts.binary_search_by_key(&depth, |count| count.depth) {
            Err(place) => counts.insert(place, ExpectedCount { depth, nodes }),
            Ok(place) if counts[place].nodes == nodes => {}
            Ok(place) => {
                let message = format!("depth {depth} has two counts, {} and {nodes}", counts[place].nodes);
                return Err(word.fault("count", message));
            }
        }
        Ok(())
    }

    /// A further column, for the count at `depth`.
    pub fn stat(&mut self, depth: u8, stat: Quantity, word: Word) -> Outcome {
        let (count, stats) = (number::count(word)?, &mut self.claims.stats);
        match stats.binary_search_by_key(&(depth, stat), |known| (known.depth, known.stat)) {
            Err(place) => stats.insert(place, ExpectedStat { depth, stat, count }),
            Ok(place) if stats[place].count == count => {}
            Ok(place) => {
                let message = format!("depth {depth} has both {} and {count} {}", stats[place].count, stat.name());
                return Err(word.fault("count", message));
            }
        }
        Ok(())
    }

    /// `3`, `-3`, `#3`, `#-3`, `+M3` or `-M3`. There may be spaces before the digits, but none among them.
    pub fn mate(&mut self, word: Word) -> Outcome {
        let (sign, digits) = word.trimmed().until(|c| c.is_ascii_digit());
        let distance = (sign.replacen(['#', 'M', 'm'], "", 1).replace(' ', "") + digits.text).parse::<i16>();
        let cause = if digits.contains(char::is_whitespace) { "is not one number" } else { "is not a number" };
        let moves = distance.map_err(|_| word.fault("mate", format!("{word} {cause} of moves to mate")))?;
        self.claim_mate(moves.into(), word)
    }

    /// `word` is where the claim is made.
    pub fn claim_mate(&mut self, moves: i32, word: Word) -> Outcome {
        match self.claims.mate.replace(moves) {
            Some(other) if other != moves => {
                Err(word.fault("mate", format!("the record claims both mate in {other} and mate in {moves}")))
            }
            _ => Ok(()),
        }
    }

    /// The operand of `bm` or `am`.
    pub fn move_list(&mut self, opcode: MoveOpcode, position: &Position, list: Word) -> Outcome {
        let mut has_moves = false;
        for word in moves::split(list) {
            // In `bm e4 # a comment`, the sign was taken for a mark of mate.
            let is_comment =
                list.before(word).trim_end().ends_with(" #") && !moves::is_move(word) || epd::is_comment(word);
            if opcode == MoveOpcode::Best && is_mate_score(word) {
                self.mate(word)?;
            } else if has_moves && is_comment {
                break;
            } else if has_moves && is_remark(word) {
                let remark = list.cut(word.start - list.start).1;
                self.warn(remark.fault("ignored-text", format!("{remark} after the moves is ignored")));
                break;
            } else if !word.eq_ignore_ascii_case("bm") {
                self.add_move(opcode, moves::read(position, word)?);
            }
            has_moves = true;
        }
        Ok(())
    }

    pub fn add_move(&mut self, opcode: MoveOpcode, played: Move) {
        if !self.list(opcode).contains(&played) {
            self.list(opcode).push(played);
        }
    }

    pub fn list(&mut self, opcode: MoveOpcode) -> &mut Vec<Move> {
        match opcode {
            MoveOpcode::Best => &mut self.claims.best_moves,
            MoveOpcode::Avoid => &mut self.claims.avoid_moves,
        }
    }

    /// The operand of `pv`. It only illustrates the other claims, so a bad move ends it with a warning.
    pub fn variation(&mut self, position: &Position, list: Word) {
        self.claims.line.clear();
        for played in moves::read_line(*position, list) {
            match played {
                Ok(played) => self.claims.line.push(played),
                Err(error) => {
                    let message = format!("the pv is cut short: {error}");
                    return self.warn(Diagnostic { kind: "pv-cut-short", message, ..error });
                }
            }
        }
    }
}

pub fn is_mate_score(word: Word) -> bool {
    let signless = word.skip(|c| matches!(c, '+' | '-'));
    signless.starts_with(['#', 'M']) && signless.cut(1).1.skip(|c| matches!(c, '+' | '-')).starts_with_digit()
}

/// Words that cannot be a mistyped move.
fn is_remark(word: Word) -> bool {
    let is_prose = word.len() > 3 && !word.contains(|c: char| c.is_ascii_digit());
    (is_prose || word.starts_with(['(', '{', '['])) && !moves::is_move(word)
}
