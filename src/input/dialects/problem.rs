//! Problems as books print them: a caption, a FEN and a solution, each on lines of its own.

use super::line::{LineKind, resembles_record};
use super::{pgn, puzzle};
use crate::chess::CastlingMode;
use crate::input::bytes::{Line, Lines};
use crate::input::draft::Draft;
use crate::notation::{Word, fen, moves};

const MAX_CAPTION_LINES: usize = 3;
/// How many lines a solution may take, and how many blank ones may come before it.
const MAX_LINES: usize = 64;

/// The caption that `first` begins, if a FEN and a solution follow it. The FEN's line is then the next with text.
pub fn take_caption(first: &Line, lines: &mut Lines) -> Option<String> {
    let is_text =
        |line: &Line| matches!(LineKind::of(line.word()), LineKind::Unknown) && !resembles_record(line.word());
    if !is_text(first) {
        return None;
    }
    let further = (0..MAX_CAPTION_LINES - 1).take_while(|&index| lines.peek(index).is_some_and(is_text)).count();
    let fen = next_with_text(lines, further)?;
    if !matches!(LineKind::of(lines.peek(fen)?.word()), LineKind::Record { .. }) {
        return None;
    }
    solution_at(lines, fen + 1)?;
    Some(lines.take(further).fold(first.text.trim().to_owned(), |caption, line| caption + ", " + line.text.trim()))
}

/// Reads the solution that follows the FEN of `draft`, and tells whether there was one.
pub fn read_solution(draft: &mut Draft, caption: Option<&str>, lines: &mut Lines, castling: CastlingMode) -> bool {
    let Some(mut line) = solution_at(lines, 0).and_then(|index| lines.nth(index)) else { return false };
    for _ in 1..MAX_LINES {
        let Some(_) = lines.peek(0).and_then(solution) else { break };
        line.text.extend(lines.next().map(|next| format!("\n{}", next.text)));
    }
    if let (Some(position), Some(text)) = (draft.position, solution(&line)) {
        let outcome = pgn::read_cell(draft, text, Some(position), castling).map(|mut game| {
            game.stated_mate = caption.and_then(|caption| puzzle::stated_mate(caption, position.turn()));
            draft.claim_solution(&game);
        });
        draft.take_outcome(outcome, &line.text, line.number);
    }
    true
}

fn next_with_text(lines: &mut Lines, from: usize) -> Option<usize> {
    let is_blank = |line: &Line| line.fault.is_none() && line.text.trim().is_empty();
    (from..from + MAX_LINES).find(|&index| !lines.peek(index).is_some_and(is_blank))
}

fn solution_at(lines: &mut Lines, from: usize) -> Option<usize> {
    next_with_text(lines, from).filter(|&index| lines.peek(index).and_then(solution).is_some())
}

/// The moves of a line that starts with one.
fn solution(line: &Line) -> Option<Word<'_>> {
    let text = line.word().trimmed();
    let text = text.after_keyword("solution").unwrap_or(text).skip(|c| matches!(c, '[' | ' '));
    (moves::split(text).next().is_some_and(moves::is_move) && fen::find_board(text).is_none()).then_some(text)
}
