//! A FEN and what follows it on its line: EPD operations, counts and free text.

use super::column::Column;
use super::evidence::{Context, Evidence};
use super::stipulation::{self, Stipulation};
use super::tail::{Tail, split};
use super::{problem, unlabelled};
use crate::chess::{Color, Position};
use crate::input::ClaimKind;
use crate::input::cell::Cell;
use crate::input::draft::{Draft, MoveOpcode, Outcome, is_mate_score};
use crate::input::game::Game;
use crate::input::options::{ReadOptions, ScoresFrom};
use crate::input::pattern;
use crate::input::points::PointComments;
use crate::notation::epd::{self, Operation};
use crate::notation::{Word, fen, moves, number};

/// Reads a FEN, which may be in quotes, and all that follows it.
#[inline(always)]
pub fn read(draft: &mut Draft, text: Word, context: &mut Context) -> Outcome {
    let (position, rest) = split(draft, text, context.options.castling).inspect_err(|_| salvage_id(draft, text))?;
    if rest.is_empty() { Ok(()) } else { read_tail(draft, position, text, rest, context) }
}

/// The same, where the other lines of the file say nothing about this one.
pub fn read_alone(draft: &mut Draft, text: Word, options: &ReadOptions) -> Outcome {
    read(draft, text, &mut Context { options, evidence: &mut Evidence::default(), lines: None })
}

/// An unreadable record is easier to find by its name.
fn salvage_id(draft: &mut Draft, text: Word) {
    for operation in epd::operations(text, ';') {
        if let Operation::Named { opcode: "id", operand, is_quoted } = operation {
            draft.name(&string(operand, is_quoted));
        }
    }
}

#[inline(never)]
fn read_tail(draft: &mut Draft, mut position: Position, whole: Word, mut text: Word, context: &mut Context) -> Outcome {
    if let Some(cells) = text.skip_spaces().after("|")
        && problem::read_cells(draft, position, cells, context.options)?
    {
        return Ok(());
    }
    if let Some(rest) = text.skip_spaces().after_keyword("moves") {
        let list;
        (list, text) = rest.until(|c| c == ';');
        let mut game = Game::from(position);
        for word in moves::split(list) {
            game.play(moves::read(game.end(), word)?);
        }
        position = *game.end();
        draft.restart_at(position);
        draft.go_to(&game, game.plies());
    }
    let tail = Tail::of(text);
    if unlabelled::is_training_row(draft, &position, &tail, context) {
        return Ok(());
    }
    let mut reader = OperationReader {
        draft,
        position,
        comments: PointComments::default(),
        open: Some(MoveOpcode::Best),
        texts: vec![],
        empty: None,
        depth: None,
    };
    let numbers = unlabelled::read(reader.draft, &position, &tail, context);
    // Every operation is read, so that a record keeps its id whatever comes before it.
    tail.operations.iter().map(|&operation| reader.operation(operation)).fold(numbers, Result::and)?;
    let OperationReader { draft, comments, texts, empty, .. } = reader;
    if let Some((_, list)) = empty.filter(|&(opcode, _)| draft.list(opcode).is_empty()) {
        draft.warn(list.fault(ClaimKind::Play.unread(), "an operation that should list moves lists none"));
    }
    comments.claim_points(&position, draft);
    let uses_score = claim_mate_score(draft, &position, context.options);
    if context.options.wants_fields() {
        see_operations(draft, &tail.operations, uses_score);
    }
    texts.into_iter().try_for_each(|text| free_text(draft, whole, text, context))?;
    warn_of_stipulations(draft, text, context.options)
}

/// The standard writes a mate in `ce` as 32767 less its plies. Beside another claim it is only a player's opinion.
fn claim_mate_score(draft: &mut Draft, position: &Position, options: &ReadOptions) -> bool {
    const MATE: i32 = 32767;
    let claims = &mut draft.claims;
    let score = claims.notes.iter().find(|note| note.opcode == "ce").and_then(|note| note.text.parse::<i16>().ok());
    let Some(score) = score.filter(|_| !claims.has_play() && claims.counts.is_empty()) else { return false };
    let is_turned = options.scores_from == Some(ScoresFrom::White) && position.turn() == Color::Black;
    let (plies, mates) = (MATE - i32::from(score).abs(), (score > 0) != is_turned);
    if (1..255).contains(&plies) && mates == (plies % 2 == 1) {
        claims.mate = Some(if mates { (plies + 1) / 2 } else { -plies / 2 });
    }
    claims.mate.is_some()
}

fn see_operations(draft: &mut Draft, operations: &[Operation], uses_score: bool) {
    for operation in operations {
        match *operation {
            Operation::Count(claim) => draft.see(&format!("D{}", claim.depth.text), Cell::untyped(&claim.nodes), true),
            Operation::Named { opcode, operand, is_quoted } => {
                let is_note = draft.claims.notes.iter().any(|note| note.opcode == opcode);
                let cell = match operand.text {
                    "" if !is_quoted => Cell::Flag(true),
                    _ if opcode == "id" => Cell::Text(string(operand, is_quoted)),
                    _ => Cell::untyped(&string(operand, is_quoted)),
                };
                draft.see(opcode, cell, !is_note || opcode == "ce" && uses_score);
            }
            Operation::Text(_) => {}
        }
    }
}

/// A remark such as `#2` may be a claim, where the record has no other, and `s#2` is a problem of another kind.
fn warn_of_stipulations(draft: &mut Draft, tail: Word, options: &ReadOptions) -> Outcome {
    let claims = &draft.claims;
    if !options.reads_claims() || !claims.counts.is_empty() {
        return Ok(());
    }
    let mut stated = None;
    for note in &claims.notes {
        let text = tail.find(&note.text).map_or(tail, |start| tail.part(&tail.text[start..start + note.text.len()]));
        match stipulation::find(&note.text, Color::White) {
            Some(Stipulation::OtherKind) => return Err(stipulation::refusal(text)),
            Some(_) => stated = stated.or(Some(text)),
            None => {}
        }
    }
    if let Some(text) = stated.filter(|_| !claims.has_play()) {
        draft.warn(text.fault(ClaimKind::Play.unread(), format!("{text} is not checked: a mate is claimed as 'dm 2'")));
    }
    Ok(())
}

/// Reads text that must hold nothing but counts with labels.
pub fn read_counts(draft: &mut Draft, text: Word) -> Outcome {
    epd::operations(text, ';').try_for_each(|operation| match operation {
        Operation::Count(claim) => draft.count(number::depth(claim.depth)?, claim.nodes),
        Operation::Text(text) if text.is_empty() || epd::is_comment(text) => Ok(()),
        Operation::Text(extra) | Operation::Named { operand: extra, .. } => {
            Err(extra.fault("count", format!("unexpected {extra} after a count")))
        }
    })
}

struct OperationReader<'a, 'd> {
    draft: &'d mut Draft,
    position: Position,
    comments: PointComments<'a>,
    /// The list that moves with no opcode would belong to.
    open: Option<MoveOpcode>,
    texts: Vec<Word<'a>>,
    /// A list of moves that had none. It is harmless if another fills it, as in `bm bm e4`.
    empty: Option<(MoveOpcode, Word<'a>)>,
    /// That of the count which a column of the Wiki's tables, such as `captures 34`, would belong to.
    depth: Option<u8>,
}

impl<'a> OperationReader<'a, '_> {
    fn operation(&mut self, operation: Operation<'a>) -> Outcome {
        let open = self.open.take();
        match operation {
            Operation::Count(claim) => self.draft.count(*self.depth.insert(number::depth(claim.depth)?), claim.nodes),
            Operation::Named { opcode, operand, is_quoted } => {
                if !is_quoted {
                    refuse_second_record(operand)?;
                }
                self.named(opcode, operand, is_quoted)
            }
            Operation::Text(text) => {
                let (name, moves) = text.until(|c| c.is_ascii_digit());
                if let Some(depth) = self.depth.filter(|_| !moves.is_empty() && !epd::is_comment(text))
                    && let Column::Stat(stat) = Column::named(&name)
                {
                    return self.draft.stat(depth, stat, moves);
                }
                if text.chars().all(|c| c == '-') || open.is_some_and(|opcode| self.stray_moves(opcode, text)) {
                    self.open = open;
                } else {
                    self.texts.push(text);
                }
                Ok(())
            }
        }
    }

    fn named(&mut self, opcode: &'static str, operand: Word<'a>, is_quoted: bool) -> Outcome {
        match opcode {
            "bm" => return self.move_list(MoveOpcode::Best, operand),
            "am" => return self.move_list(MoveOpcode::Avoid, operand),
            "dm" => return self.draft.mate(operand),
            "ce" if is_mate_score(operand) => return self.draft.mate(operand),
            "hmvc" | "fmvn" | "fmvc" => return self.clock(opcode, operand),
            "pv" => self.draft.variation(&self.position, operand),
            "id" => self.draft.name(&string(operand, is_quoted)),
            "puzzle" if operand.is_empty() => self.draft.claims.is_puzzle = true,
            "rating" if operand.parse::<u16>().is_ok() => self.draft.claims.rating = operand.parse().ok(),
            "themes" if is_quoted => self.draft.themes(&operand),
            "puzzle" | "rating" | "themes" => self.draft.note("note", &format!("{opcode} {}", operand.text)),
            _ => {
                self.comments.offer(opcode, operand);
                self.draft.note(opcode, &string(operand, is_quoted));
            }
        }
        Ok(())
    }

    fn move_list(&mut self, opcode: MoveOpcode, list: Word<'a>) -> Outcome {
        if list.is_empty() {
            self.empty = Some((opcode, list));
        }
        // After `bm #2`, a move such as `O-O` names the theme of the problem.
        self.open = (!is_mate_score(list)).then_some(opcode);
        self.draft.move_list(opcode, &self.position, list)
    }

    /// Takes legal moves that a semicolon has cut off from their list, or that have lost their `bm`.
    fn stray_moves(&mut self, opcode: MoveOpcode, text: Word) -> bool {
        let read = |word| moves::is_move(word).then(|| moves::read(&self.position, word).ok()).flatten();
        let found = moves::split(text).map(read).collect::<Option<Vec<_>>>().unwrap_or_default();
        if !found.is_empty() {
            let name = if opcode == MoveOpcode::Best { "bm" } else { "am" };
            self.draft.warn(text.fault("guessed-opcode", format!("{text} has no opcode, and is read as {name}")));
        }
        found.iter().for_each(|&played| self.draft.add_move(opcode, played));
        !found.is_empty()
    }

    fn clock(&mut self, opcode: &str, operand: Word) -> Outcome {
        let message = || format!("{opcode} takes a whole number, not {operand}");
        let value = operand.parse().map_err(|_| operand.fault("clock", message()))?;
        self.position = match opcode {
            "hmvc" => self.position.with_clocks(value, self.position.fullmove_number()),
            _ => self.position.with_clocks(self.position.halfmove_clock(), value),
        };
        self.draft.position = Some(self.position);
        Ok(())
    }
}

fn string(operand: Word, is_quoted: bool) -> String {
    if is_quoted { epd::unescape(&operand) } else { operand.text.to_owned() }
}

/// Files that are joined when one lacks its final newline put two records on a line.
fn refuse_second_record(text: Word) -> Outcome {
    fen::find_board(text).map_or(Ok(()), |board| Err(board.fault("two-records", "a second FEN starts on this line")))
}

/// Keeps `text` as a note, unless it may be a count that would then go unchecked.
fn free_text(draft: &mut Draft, line: Word, text: Word, context: &mut Context) -> Outcome {
    if !epd::is_comment(text) {
        refuse_second_record(text)?;
        let has_counts = !draft.claims.counts.is_empty();
        let is_numbers = text.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || c == ',');
        if resembles_count(text) && (has_counts || !draft.is_tactical() && (is_numbers || context.has_counts())) {
            let mut message = format!("{text} looks like a perft count, but cannot be read as one (such as ';D2 400')");
            if !has_counts {
                message += &format!("; {}", pattern::advice(&[line]));
            }
            return Err(text.fault("count", message));
        }
        if has_counts {
            draft.warn(text.fault("ignored-text", format!("{text} is not a count, and is ignored")));
        } else if !draft.is_tactical() && draft.position.is_some_and(|position| resembles_operation(text, &position)) {
            let message = format!("{text} is not checked: its opcode is not one of bm, am, dm and pv");
            draft.warn(text.fault(ClaimKind::Play.unread(), message));
        }
    }
    draft.note("note", &text);
    Ok(())
}

/// A short word and then legal moves or a small number, as when `bm` or `dm` is mistyped.
fn resembles_operation(text: Word, position: &Position) -> bool {
    let (opcode, operand) = text.until(char::is_whitespace);
    let is_operand = |word: Word| is_mate_score(word) || moves::is_move(word) && moves::read(position, word).is_ok();
    let is_mate = opcode.contains(['m', 'd', 'M', 'D']) && operand.trim().parse::<i8>().is_ok();
    let is_word = opcode.len() <= 8 && opcode.starts_with(char::is_alphabetic) && !moves::is_move(opcode);
    is_word && (is_mate && opcode.len() <= 4 || moves::split(operand).next().is_some_and(is_operand))
}

/// A number, or a number after one short word, however either is misspelt.
fn resembles_count(text: Word) -> bool {
    let is_numeric = |word: &str| word.bytes().filter(u8::is_ascii_digit).count() * 2 >= word.len();
    let mut words = text.split_whitespace();
    let starts_as_count = text.skip(|c| matches!(c, '-' | '+')).starts_with_digit()
        || epd::depth_label(text).is_some()
        || epd::is_lost_number(text)
        || text.after("perft").is_some() && text.contains(|c: char| c.is_ascii_digit());
    starts_as_count
        || words.next().is_some_and(is_numeric)
        || words.next().is_some_and(is_numeric) && words.all(is_numeric)
}
