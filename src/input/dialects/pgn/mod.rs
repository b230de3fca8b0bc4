//! A file of PGN games, and where each ends: at its result, at the next tags, or where the numbers start again.

mod movetext;
mod tags;

pub use movetext::read_cell;

use crate::chess::CastlingMode;
use crate::input::bytes::{Line, Lines};
use crate::input::draft::Draft;
use crate::notation::{Word, moves};
use movetext::GameText;
use tags::Tag;

pub struct Games {
    game: GameText,
    /// The line on which the last game ended, and where the next begins.
    unfinished: Option<(Line, usize)>,
}

/// Whether a file is PGN, if `line` comes before any record.
pub fn starts(line: Word) -> bool {
    let (movetext, annotation) = line.trimmed().until(|c| matches!(c, '{' | '(' | '$' | ';'));
    // A mistyped move must not turn a game into a title, but "1. e4 openings" is one.
    let is_moves = moves::split(movetext).take(2).all(moves::is_move) && moves::split(movetext).next().is_some();
    Tag::read(line.trimmed()).is_some() || is_moves || movetext.is_empty() && annotation.starts_with('{')
}

impl Games {
    pub fn new(castling: CastlingMode) -> Games {
        Games { game: GameText::new(castling), unfinished: None }
    }

    pub fn next(&mut self, lines: &mut Lines) -> Option<Draft> {
        loop {
            let Some((line, offset)) = self.unfinished.take().or_else(|| Some((lines.next()?, 0))) else {
                return self.game.finish();
            };
            let text = Word::whole(&line.text[offset..]);
            let rest = match line.fault.as_deref() {
                Some(fault) => {
                    self.game.fail_at(fault.clone(), line.number);
                    None
                }
                None if offset == 0 && self.begins_next_game(text) => Some(text),
                None if offset == 0 && self.is_comment(text) => None,
                None => self.game.read(text, line.number),
            };
            // Bare moves, with no tags and no numbers, are one game to a line.
            let is_bare = self.game.has_movetext && !self.game.has_tags() && !self.game.has_move_numbers;
            let has_ended = rest.is_some() || is_bare && self.game.open_comment.is_none();
            match rest.filter(|rest| !rest.is_empty()).map(|rest| offset + rest.start) {
                Some(next) => self.unfinished = Some((line, next)),
                None => {
                    self.game.after_blank = line.text.trim_ascii().is_empty();
                    lines.recycle(line);
                }
            }
            if has_ended && let Some(draft) = self.game.finish() {
                return Some(draft);
            }
        }
    }

    fn begins_next_game(&self, line: Word) -> bool {
        let game = &self.game;
        if game.open_comment.is_some() {
            // A lost brace must not swallow the games that follow.
            return (game.after_blank || line.starts_with("[Event ")) && Tag::read(line).is_some();
        }
        let is_first_move = |rest: Word| !rest.skip_spaces().starts_with(['.', '…']);
        game.has_move_numbers && (game.after_blank || !game.has_tags()) && line.after("1.").is_some_and(is_first_move)
    }

    fn is_comment(&self, line: Word) -> bool {
        let is_between_games = !self.game.has_movetext && (line.starts_with('#') || line.starts_with("//"));
        self.game.open_comment.is_none() && (line.starts_with('%') || is_between_games)
    }
}
