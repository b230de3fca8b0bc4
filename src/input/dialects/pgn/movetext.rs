//! The text of one PGN game, piece by piece. The main line is played; comments and variations are passed over.

use super::comment;
use super::tags::{Tag, Tags};
use crate::chess::{CastlingMode, Position};
use crate::input::draft::{Draft, Outcome};
use crate::input::game::{Game, GameResult, MAX_PLIES};
use crate::input::options::{Purpose, ReadOptions, ScoresFrom};
use crate::input::reading::Form;
use crate::notation::{Diagnostic, Word, fen, moves};

/// The most of one comment that is searched for a clock or an evaluation.
const MAX_COMMENT: usize = 4096;

#[derive(Default)]
pub struct GameText {
    castling: CastlingMode,
    reads_comments: bool,
    scores_from: Option<ScoresFrom>,
    /// What earlier lines hold of the open comment.
    comment: String,
    /// Whether the game before had tags or move numbers, so that this one must have them too.
    must_be_marked: bool,
    /// In a cell or a list, semicolons and brackets only separate moves.
    is_cell: bool,
    tags: Tags,
    draft: Draft,
    /// None before the first move, and after a fault.
    game: Option<Game>,
    /// Where a game with no `FEN` tag starts, if not at the usual place.
    start: Option<Position>,
    fault: Option<Diagnostic>,
    variation_depth: u64,
    pub has_movetext: bool,
    pub has_move_numbers: bool,
    /// The line of the `{` that is still open.
    pub open_comment: Option<u64>,
    pub after_blank: bool,
}

/// The game that is the whole of `text`: a cell of a table, or a line that gives a solution.
pub fn read_cell(
    draft: &mut Draft,
    text: Word,
    start: Option<Position>,
    options: &ReadOptions,
) -> Result<Game, Diagnostic> {
    let mut reader = GameText { is_cell: true, start, ..GameText::new(options) };
    let line = draft.line.unwrap_or(1);
    let mut rest = reader.read_tokens(text, line);
    reader.begin_movetext(line);
    while let Some(more) = rest.take().map(|rest| rest.skip(|c| c.is_ascii() && is_gap(c as u8) || c == ']')) {
        match more.after("{").and_then(|comment| comment.until(|c| c == '}').1.after("}")) {
            Some(after) => rest = Some(after),
            None if more.is_empty() => {}
            None => reader.fail(more.fault("pgn", format!("unexpected {more} after the end of the game"))),
        }
    }
    if let Some(open) = reader.unclosed() {
        reader.fail(text.fault("pgn", open));
    }
    let (Some(mut game), None) = (reader.game, &reader.fault) else {
        return Err(reader.fault.or(reader.draft.error).unwrap_or_else(|| text.fault("pgn", "the game has no start")));
    };
    if reader.tags.fen().is_some() {
        game.stated_mate =
            reader.tags.stated_mate(game.at(0).turn(), options).map_err(|error| text.fault(error.kind, error))?;
    }
    reader.draft.warnings.into_iter().for_each(|warning| draft.warn(warning));
    draft.id = draft.id.take().or(reader.draft.id);
    Ok(game)
}

impl GameText {
    pub fn new(options: &ReadOptions) -> GameText {
        let ReadOptions { castling, scores_from, purpose, .. } = *options;
        GameText { castling, scores_from, reads_comments: purpose == Purpose::Describing, ..GameText::default() }
    }

    pub fn has_tags(&self) -> bool {
        self.tags.has_any
    }

    /// Reads `text`, which is on line `number`. Once the game has ended, gives what is left for the next.
    pub fn read<'a>(&mut self, text: Word<'a>, number: u64) -> Option<Word<'a>> {
        let rest = self.read_tokens(text, number);
        if self.fault.is_some() || !self.draft.warnings.is_empty() {
            self.draft.take_outcome(self.fault.take().map_or(Ok(()), Err), &text, number);
        }
        rest
    }

    /// Fails the game for something that is wrong with line `number` as a whole.
    pub fn fail_at(&mut self, error: Diagnostic, number: u64) {
        self.begin_movetext(number);
        self.game = None;
        self.draft.take_outcome(Err(error), "", number);
    }

    /// The game so far, which stands at its first position; none if there was nothing but comments.
    pub fn finish(&mut self, options: &ReadOptions) -> Option<Draft> {
        let line = self.open_comment.or(self.draft.line)?;
        match self.unclosed() {
            Some(open) => self.fail_at(Diagnostic::new("pgn", open), line),
            None => self.begin_movetext(line),
        }
        self.must_be_marked = self.has_tags() || self.has_move_numbers;
        (self.variation_depth, self.has_movetext, self.has_move_numbers, self.open_comment) = Default::default();
        self.comment.clear();
        let mut draft =
            Draft { form: Form::Pgn, game: self.game.take().map(Box::new), ..std::mem::take(&mut self.draft) };
        self.tags.describe(&mut draft, options);
        self.tags.clear();
        Some(draft)
    }

    fn unclosed(&self) -> Option<&'static str> {
        let comment = self.open_comment.map(|_| "a comment that starts with '{' is never closed");
        comment.or((self.variation_depth > 0).then_some("a variation that starts with '(' is never closed"))
    }

    fn read_tokens<'a>(&mut self, text: Word<'a>, number: u64) -> Option<Word<'a>> {
        let (bytes, mut at) = (text.as_bytes(), 0);
        loop {
            if self.open_comment.is_some() {
                let length = memchr::memchr(b'}', &bytes[at..]);
                if self.reads_comments && self.variation_depth == 0 {
                    self.read_comment(&text[at..length.map_or(text.len(), |length| at + length)], length.is_some());
                }
                at += length? + 1;
                self.open_comment = None;
            }
            let start = at;
            at += 1;
            match *bytes.get(start)? {
                b' ' => {}
                b'{' => self.open_comment = Some(number),
                b';' if !self.is_cell => return None,
                b'(' => {
                    self.begin_movetext(number);
                    self.variation_depth += 1;
                }
                b')' if self.variation_depth > 0 => self.variation_depth -= 1,
                b']' if self.is_cell => {}
                b'[' if self.is_cell && self.has_movetext => {}
                b'[' => {
                    let rest = text.cut(start).1;
                    let is_among_tags = self.tags.has_any && !self.has_movetext && !self.is_cell;
                    match Tag::read(rest).or_else(|| Tag::read_loosely(rest).filter(|_| is_among_tags)) {
                        Some(tag) if !self.has_movetext && self.tags.add(tag, number, self.after_blank) => {
                            self.draft.line.get_or_insert(number);
                            (at, self.after_blank) = (start + tag.text.len(), false);
                        }
                        Some(_) => return Some(rest),
                        None if self.is_cell => {}
                        None if self.has_movetext && start == 0 => return Some(rest),
                        None => {
                            self.draft.line.get_or_insert(number);
                            self.tags.has_any = true;
                            self.fail(rest.fault("pgn", format!("expected a tag such as [Round \"1\"], found {rest}")));
                            return None;
                        }
                    }
                }
                byte if is_gap(byte) => {}
                byte => {
                    if !matches!(byte, b'*' | b')' | b'}') {
                        at += bytes[at..].iter().take_while(|&&byte| !ENDS_WORD[usize::from(byte)]).count();
                    }
                    if self.variation_depth == 0 && self.read_word(text.part(&text.text[start..at]), number) {
                        return Some(text.cut(at).1);
                    }
                }
            }
        }
    }

    fn read_comment(&mut self, part: &str, is_end: bool) {
        let is_whole = is_end && self.comment.is_empty();
        if !is_whole && self.comment.len() < MAX_COMMENT {
            self.comment.extend([part, " "]);
        }
        if let Some(game) = self.game.as_mut().filter(|_| is_end) {
            comment::read(game, if is_whole { part } else { &self.comment }, self.scores_from);
        }
        if is_end {
            self.comment.clear();
        }
    }

    /// Whether `word` is a result, which ends the game.
    #[inline]
    fn read_word(&mut self, mut word: Word, number: u64) -> bool {
        if !word.as_bytes()[0].is_ascii_alphabetic() {
            let result = GameResult::read(&word);
            if result.is_some() || word.text == "*" {
                self.game.iter_mut().for_each(|game| game.result = game.result.or(result));
                return true;
            }
            let bare =
                if word.is_digits() && word.text != "0000" { word.cut(0).0 } else { moves::without_number(word) };
            if word.starts_with_digit() && bare.len() < word.len() {
                self.begin_unmarked(word, number);
                self.has_move_numbers = true;
            }
            word = bare;
            let is_glyph = word.starts_with('$') || !word.bytes().any(|byte| byte.is_ascii_alphanumeric());
            if is_glyph && !matches!(word.text, "--" | "@@@@" | ")" | "}") {
                return false;
            }
        }
        self.begin_unmarked(word, number);
        if let Err(error) = self.play(word) {
            self.fail(error);
        }
        false
    }

    #[inline]
    fn play(&mut self, word: Word) -> Outcome {
        let Some(game) = &mut self.game else { return Ok(()) };
        match word.text {
            _ if game.plies() == MAX_PLIES => {
                return Err(word.fault("limit", format!("the game is longer than the limit of {MAX_PLIES} plies")));
            }
            "e.p." | "ep" => {}
            "--" | "Z0" | "0000" | "@@@@" => {
                game.pass().ok_or_else(|| word.fault("illegal-move", "a null move cannot answer a check"))?;
                self.draft.warn(word.fault("null-move", "a null move passes the turn, and ends a puzzle's solution"));
            }
            _ => game.play(moves::read(game.end(), word)?),
        }
        Ok(())
    }

    fn fail(&mut self, error: Diagnostic) {
        self.game = None;
        self.fault.get_or_insert(error);
    }

    /// A game with no tags starts with `1.` unless its file has bare moves. Others are left over from the last game.
    #[inline]
    fn begin_unmarked(&mut self, first: Word, number: u64) {
        if !self.has_movetext {
            self.begin_movetext(number);
            let is_first = first.strip_prefix('1').is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
            if self.must_be_marked && !self.has_tags() && !is_first {
                self.fail(first.fault("pgn", format!("{first} follows the end of a game, and does not start another")));
            }
        }
    }

    #[inline]
    fn begin_movetext(&mut self, number: u64) {
        if !std::mem::replace(&mut self.has_movetext, true) {
            self.draft.line.get_or_insert(number);
            self.set_up();
        }
    }

    /// Waits for the end of the tags, since `Variant` may come after `FEN`.
    fn set_up(&mut self) {
        let draft = &mut self.draft;
        if let Some(id) = self.tags.id() {
            draft.name(&id);
        }
        match (self.tags.castling(self.castling), self.tags.fen()) {
            (Err((error, variant, line)), _) => draft.take_outcome(Err(error), variant, line),
            (Ok(castling), Some((text, line))) => {
                let outcome = fen::parse(text, castling).map(|(position, warnings)| {
                    draft.position = Some(position);
                    draft.warnings.extend(warnings);
                });
                draft.take_outcome(outcome, text, line);
            }
            (Ok(_), None) => draft.position = Some(self.start.unwrap_or(*START)),
        }
        self.game = draft.position.filter(|_| !draft.has_failed() && self.fault.is_none()).map(Game::from);
        if let Some(game) = &mut self.game {
            game.result = self.tags.result();
        }
    }
}

static START: std::sync::LazyLock<Position> = std::sync::LazyLock::new(Position::start);

const fn is_gap(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b',' | b';' | b'"' | b'\'')
}

const ENDS_WORD: [bool; 256] = {
    let (mut ends, mut byte) = ([false; 256], 0);
    while byte < 128 {
        ends[byte as usize] = is_gap(byte) || matches!(byte, b'{' | b'}' | b'(' | b')' | b'[' | b']' | b'$' | b'*');
        byte += 1;
    }
    ends
};
