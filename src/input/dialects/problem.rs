//! Problems as books print them: a caption, a FEN and a solution, each on lines of its own or between bars.

use super::line::{LineKind, resembles_record};
use super::{pgn, stipulation};
use crate::chess::Position;
use crate::input::ClaimKind;
use crate::input::bytes::{Line, Lines};
use crate::input::draft::{Draft, Outcome};
use crate::input::game::Presumed;
use crate::input::options::ReadOptions;
use crate::input::reading::Form;
use crate::notation::{Diagnostic, Word, fen, moves};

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
pub fn read_solution(draft: &mut Draft, caption: Option<&str>, lines: &mut Lines, options: &ReadOptions) -> bool {
    let Some(mut line) = solution_at(lines, 0).and_then(|index| lines.nth(index)) else { return false };
    for _ in 1..MAX_LINES {
        let Some(_) = lines.peek(0).and_then(solution) else { break };
        line.text.extend(lines.next().map(|next| format!("\n{}", next.text)));
    }
    if let (Some(position), Some(text)) = (draft.position, solution(&line)) {
        let outcome = take_solution(draft, position, text, caption.unwrap_or_default(), options);
        draft.take_outcome(outcome, &line.text, line.number);
    }
    true
}

/// Reads `caption|1. Qh7+ Kf8 2. Qh8#|game`, which follows a FEN, and tells whether that is what `cells` are.
pub fn read_cells(
    draft: &mut Draft,
    position: Position,
    cells: Word,
    options: &ReadOptions,
) -> Result<bool, Diagnostic> {
    let cells = Vec::from_iter(cells.text.split('|').map(|cell| cells.part(cell).trimmed()));
    let is_solution = |&cell: &Word| {
        moves::without_number(cell).len() < cell.len() && moves::split(cell).next().is_some_and(moves::is_move)
    };
    let Some(place) = cells.iter().rposition(is_solution) else {
        if let Some(cell) =
            cells.iter().find(|&&cell| options.reads_claims() && pgn::starts_with_legal_move(&position, cell))
        {
            let message = format!("{cell} is not checked; a flag such as --pattern '{{fen}}|{{bm}}|{{_}}' reads it");
            draft.warn(cell.fault(ClaimKind::Play.unread(), message));
        }
        return Ok(false);
    };
    let caption = cells[..place].first().copied().unwrap_or_default();
    draft.name(&caption);
    take_solution(draft, position, cells[place], &caption, options)?;
    // The game that the problem is from may be the problem itself, with its stipulation among the tags.
    let source = cells.get(place + 1).filter(|game| game.contains("[FEN "));
    if let Some((solution, &source)) = draft.solution.as_mut().zip(source)
        && let Ok(game) = pgn::read_cell(&mut Draft::default(), source, None, options)
        && game.at(0).repeats(&position)
    {
        solution.stated_mate = solution.stated_mate.or(game.stated_mate);
    }
    Ok(true)
}

fn take_solution(draft: &mut Draft, position: Position, text: Word, caption: &str, options: &ReadOptions) -> Outcome {
    let mut game = pgn::read_cell(draft, text, Some(position), options)?;
    game.stated_mate = stipulation::mate(Word { text: caption, start: text.start }, position.turn(), options)?;
    (draft.solution, draft.form) = (Some(Box::new(game.presuming(Presumed::NamedSolution))), Form::Problems);
    Ok(())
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
