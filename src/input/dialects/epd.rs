//! A FEN and what follows it on its line: EPD operations, counts and free text.

use super::survey::Context;
use super::unlabelled;
use crate::chess::{CastlingMode, Position};
use crate::input::draft::{Choice, Draft, Outcome, is_mate_score};
use crate::input::points::Comments;
use crate::notation::epd::{self, Operation};
use crate::notation::{Diagnostic, Word, fen, moves, number};

/// The text after a FEN, cut into its parts.
pub struct Tail<'a> {
    /// The counts without labels that come first; a gap among them is empty.
    pub numbers: Vec<Word<'a>>,
    pub separator: char,
    pub operations: Vec<Operation<'a>>,
}

impl<'a> Tail<'a> {
    pub fn of(text: Word<'a>) -> Tail<'a> {
        let lead = text.skip(|c| c == ' ');
        let first = lead.skip(|c| c.is_whitespace() || c == ',');
        let separator = match lead.chars().next() {
            Some(c @ (',' | '\t')) if !epd::starts_operation(first) && !first.starts_with(';') => c,
            _ => ';',
        };
        let cells = if separator == ';' { first } else { lead }.after(separator.encode_utf8(&mut [0]));
        let mut operations: Vec<Operation> = epd::operations(cells.unwrap_or(text), separator).collect();
        let as_number = |operation: &Operation<'a>| match *operation {
            Operation::Text(word) if cells.is_some() && (word.is_empty() || number::is_count(word)) => Some(word),
            _ => None,
        };
        let mut numbers: Vec<Word> = operations.iter().map_while(as_number).collect();
        operations.drain(..numbers.len());
        while numbers.pop_if(|word| word.is_empty()).is_some() {}
        Tail { numbers, separator, operations }
    }

    /// The first free text that is no comment.
    pub fn remark(&self) -> Option<Word<'a>> {
        self.operations.iter().find_map(|operation| match *operation {
            Operation::Text(text) if !text.is_empty() && !epd::is_comment(text) => Some(text),
            _ => None,
        })
    }
}

/// Reads a FEN, which may be in quotes, and all that follows it.
#[inline]
pub fn read(draft: &mut Draft, text: Word, context: &mut Context) -> Outcome {
    let (position, rest) = split(draft, text, context.castling).inspect_err(|_| salvage_id(draft, text))?;
    read_tail(draft, position, rest, context)
}

/// The position that starts `text`, and the rest without the quotes that may enclose either.
#[inline]
pub fn split<'a>(draft: &mut Draft, text: Word<'a>, mode: CastlingMode) -> Result<(Position, Word<'a>), Diagnostic> {
    let text = text.skip_spaces();
    let Some(quote) = ["\"", "'"].into_iter().find(|quote| text.starts_with(quote)) else {
        return draft.read_fen(text, mode);
    };
    let (position, rest) = draft.read_fen(text.cut(1).1, mode)?;
    let inside = rest.text.trim_end_matches([',', ';', ' ', '\t']).strip_suffix(quote).map(|inside| rest.part(inside));
    Ok((position, rest.skip_spaces().after(quote).or(inside).unwrap_or(rest)))
}

/// An unreadable record is easier to find by its name.
fn salvage_id(draft: &mut Draft, text: Word) {
    for operation in epd::operations(text, ';') {
        if let Operation::Named { opcode: "id", operand, is_quoted } = operation {
            draft.name(&string(operand, is_quoted));
        }
    }
}

fn read_tail(draft: &mut Draft, mut position: Position, mut text: Word, context: &mut Context) -> Outcome {
    if text.is_empty() {
        return Ok(());
    }
    if let Some(rest) = text.skip_spaces().after_keyword("moves") {
        let list;
        (list, text) = rest.until(|c| c == ';');
        let mut line = moves::read_line(position, list);
        position = line.try_fold(position, |position, played| played.map(|played| position.after(played)))?;
        draft.move_on(position);
    }
    let tail = Tail::of(text);
    let mut reading = Reading {
        draft,
        position,
        comments: Comments::default(),
        open: Some(Choice::Best),
        texts: vec![],
        empty: None,
    };
    let numbers = unlabelled::read(reading.draft, &position, &tail, context);
    // Every operation is read, so that a record keeps its id whatever comes before it.
    tail.operations.iter().map(|&operation| reading.operation(operation)).fold(numbers, Result::and)?;
    let Reading { draft, comments, texts, empty, .. } = reading;
    if let Some((_, list)) = empty.filter(|&(choice, _)| draft.list(choice).is_empty()) {
        draft.warn(list.fault("empty-operation", "an operation that should list moves lists none"));
    }
    comments.award(&position, draft);
    texts.into_iter().try_for_each(|text| free_text(draft, text, context))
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

struct Reading<'a, 'd> {
    draft: &'d mut Draft,
    position: Position,
    comments: Comments<'a>,
    /// The list that moves with no opcode would belong to.
    open: Option<Choice>,
    texts: Vec<Word<'a>>,
    /// A list of moves that had none. It is harmless if another fills it, as in `bm bm e4`.
    empty: Option<(Choice, Word<'a>)>,
}

impl<'a> Reading<'a, '_> {
    fn operation(&mut self, operation: Operation<'a>) -> Outcome {
        let open = self.open.take();
        match operation {
            Operation::Count(claim) => self.draft.count(number::depth(claim.depth)?, claim.nodes),
            Operation::Named { opcode, operand, is_quoted } => {
                if !is_quoted {
                    refuse_second_record(operand)?;
                }
                self.named(opcode, operand, is_quoted)
            }
            Operation::Text(text) => {
                if text.chars().all(|c| c == '-') || open.is_some_and(|choice| self.stray_moves(choice, text)) {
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
            "bm" => return self.choices(Choice::Best, operand),
            "am" => return self.choices(Choice::Avoid, operand),
            "dm" => return self.draft.mate(operand),
            "ce" if is_mate_score(operand) => return self.draft.mate(operand),
            "hmvc" | "fmvn" | "fmvc" => return self.clock(opcode, operand),
            "pv" => self.draft.variation(&self.position, operand),
            "id" => self.draft.name(&string(operand, is_quoted)),
            "puzzle" if operand.is_empty() => self.draft.claims.is_puzzle = true,
            "puzzle" => self.draft.note("note", &format!("puzzle {}", operand.text)),
            _ => {
                self.comments.offer(opcode, operand);
                self.draft.note(opcode, &string(operand, is_quoted));
            }
        }
        Ok(())
    }

    fn choices(&mut self, choice: Choice, list: Word<'a>) -> Outcome {
        if list.is_empty() {
            self.empty = Some((choice, list));
        }
        // After `bm #2`, a move such as `O-O` names the theme of the problem.
        self.open = (!is_mate_score(list)).then_some(choice);
        self.draft.choices(choice, &self.position, list)
    }

    /// Takes legal moves that a semicolon has cut off from their list, or that have lost their `bm`.
    fn stray_moves(&mut self, choice: Choice, text: Word) -> bool {
        let read = |word| moves::is_move(word).then(|| moves::read(&self.position, word).ok()).flatten();
        let found = moves::split(text).map(read).collect::<Option<Vec<_>>>().unwrap_or_default();
        if !found.is_empty() {
            let opcode = if choice == Choice::Best { "bm" } else { "am" };
            self.draft.warn(text.fault("guessed-opcode", format!("{text} has no opcode, and is read as {opcode}")));
        }
        found.iter().for_each(|&played| self.draft.choose(choice, played));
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
fn free_text(draft: &mut Draft, text: Word, context: &mut Context) -> Outcome {
    if !epd::is_comment(text) {
        refuse_second_record(text)?;
        let has_counts = !draft.claims.counts.is_empty();
        let is_numbers = text.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || c == ',');
        if resembles_count(text) && (has_counts || !draft.is_tactical() && (is_numbers || context.has_counts())) {
            let message = format!("{text} looks like a perft count, but cannot be read as one (such as ';D2 400')");
            return Err(text.fault("count", message));
        }
        if has_counts {
            draft.warn(text.fault("ignored-text", format!("{text} is not a count, and is ignored")));
        }
    }
    draft.note("note", &text);
    Ok(())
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
