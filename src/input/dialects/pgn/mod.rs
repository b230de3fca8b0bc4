//! A file of PGN games, and where each ends: at its result, at the next tags, or where the numbers start again.

mod comment;
mod movetext;
mod tags;

pub use movetext::read_cell;

use crate::chess::Position;
use crate::input::bytes::{Line, Lines};
use crate::input::draft::Draft;
use crate::input::options::ReadOptions;
use crate::notation::{Diagnostic, Word, fen, moves};
use movetext::GameText;
use tags::Tag;

pub struct Games {
    game: GameText,
    /// The line on which the last game ended, and where the next begins.
    unfinished: Option<(Line, usize)>,
}

/// Whether `line` begins a game. Moves with no tags can only begin a file.
pub fn starts(line: Word, is_first: bool) -> bool {
    let (movetext, annotation) = line.trimmed().until(|c| matches!(c, '{' | '(' | '$' | ';'));
    // "1. e4 openings" is a title.
    let is_moves = || moves::split(movetext).take(2).all(moves::is_move) && moves::split(movetext).next().is_some();
    let is_untagged = || is_moves() || movetext.is_empty() && annotation.starts_with('{');
    let is_tag = Tag::read(line.trimmed()).is_some() || Tag::is_name_alone(line.trimmed());
    is_tag || is_first && fen::find_board(line).is_none() && is_untagged()
}

/// Whether `text` is moves, alone or in a list, of which the first is legal.
pub fn starts_with_legal_move(position: &Position, text: Word) -> bool {
    let text = text.part(text.text.trim_matches(['[', ']']));
    let is_legal = |first| moves::is_move(first) && moves::read(position, first).is_ok();
    // Most text is told from moves by its first word, with no search for the second.
    moves::split(text).next().is_some_and(is_legal) && moves::split(text).take(3).all(moves::is_move)
}

impl Games {
    pub fn new(options: &ReadOptions) -> Games {
        Games { game: GameText::new(options), unfinished: None }
    }

    /// None at the end of the file, or at a line that starts with a FEN.
    pub fn next(&mut self, lines: &mut Lines, options: &ReadOptions) -> Option<Draft> {
        loop {
            let Some((mut line, offset)) = self.unfinished.take().or_else(|| Some((lines.next()?, 0))) else {
                return self.game.finish(options);
            };
            if self.game.open_comment.is_none()
                && Tag::is_name_alone(Word::whole(&line.text[offset..]))
                && lines.peek(0).is_some_and(|next| next.text.starts_with('"'))
            {
                line.text.extend(lines.next().map(|next| format!(" {}", next.text)));
            }
            let text = Word::whole(&line.text[offset..]);
            if offset == 0 && self.game.open_comment.is_none() && starts_with_board(text) {
                if self.game.has_tags() {
                    let error = Diagnostic::new("pgn", "a FEN cuts the game short; it belongs in a tag, [FEN \"...\"]");
                    self.game.fail_at(error, line.number);
                }
                lines.put_back(line);
                return self.game.finish(options);
            }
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
            if has_ended && let Some(draft) = self.game.finish(options) {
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

fn starts_with_board(line: Word) -> bool {
    // A rank has at most eight characters.
    line.bytes().take(9).any(|byte| byte == b'/')
        && fen::find_board(line).is_some_and(|board| board.start == 0 && board.chars().all(fen::is_board_character))
}
