//! What a file leaves open about sides: whose move begins a puzzle, and whom a score favours. Each is decided once
//! for the whole file, by the evidence of its records.

use super::draft::{Draft, MoveOpcode, Outcome};
use super::game::{Game, Presumed};
use super::options::{FirstMove, ScoresFrom};
use crate::chess::Color;
use crate::notation::Diagnostic;

/// Evidence is clear when no more than one record in this many is against it.
const DISSENT: u64 = 10;
/// So many lines of one parity outweigh what their form usually means.
const ENOUGH_LINES: u64 = 5;

/// A decision, and its grounds in words.
#[derive(Clone, Copy, Debug)]
pub struct Decision<T> {
    pub choice: T,
    pub grounds: &'static str,
    /// Whether a record's result may speak against it.
    heeds_results: bool,
    is_told: bool,
}

impl<T> Decision<T> {
    pub fn told(choice: T) -> Decision<T> {
        Decision { choice, grounds: "as the flag says", heeds_results: false, is_told: true }
    }

    fn by(choice: T, grounds: &'static str) -> Decision<T> {
        Decision { choice, grounds, heeds_results: true, is_told: false }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lean<T> {
    Silent,
    Mixed,
    To(T),
}

/// The votes for each of two choices.
struct Poll<T>([(T, u64); 2]);

impl<T: Copy + PartialEq> Poll<T> {
    fn add(&mut self, vote: Option<T>) {
        self.0.iter_mut().filter(|(choice, _)| Some(*choice) == vote).for_each(|(_, votes)| *votes += 1);
    }

    fn total(&self) -> u64 {
        self.0[0].1 + self.0[1].1
    }

    fn lean(&self) -> Lean<T> {
        let [one, other] = self.0;
        let (most, fewest) = if one.1 >= other.1 { (one, other) } else { (other, one) };
        match most.1 {
            0 => Lean::Silent,
            _ if fewest.1 * DISSENT <= self.total() => Lean::To(most.0),
            _ => Lean::Mixed,
        }
    }
}

/// The solver makes the last move of a line.
fn by_length(game: &Game) -> Option<FirstMove> {
    let plies = game.moves().len();
    (plies > 0).then_some(if plies % 2 == 1 { FirstMove::Solver } else { FirstMove::Opponent })
}

fn by_mate(game: &Game) -> Option<FirstMove> {
    match game.stated_mate {
        _ if game.at(game.moves().len()).is_checkmate() => by_length(game),
        Some(..0) if game.moves().len() >= 2 => Some(FirstMove::Opponent),
        _ => None,
    }
}

fn by_result(game: &Game) -> Option<FirstMove> {
    let winner = game.result?.winner().filter(|_| !game.moves().is_empty())?;
    Some(if winner == game.at(0).turn() { FirstMove::Solver } else { FirstMove::Opponent })
}

/// A line beside a number that says that the side to move is mated only shows how.
fn puzzle_of(draft: &Draft) -> Option<&Game> {
    draft.solution.as_deref().filter(|_| draft.claims.mate.is_none_or(|moves| moves >= 0) && !draft.has_failed())
}

/// Whether the record's position depends on whose move is first.
pub fn needs_first_move(draft: &Draft) -> bool {
    puzzle_of(draft).is_some_and(|game| !game.moves().is_empty())
}

pub fn decide_first_move<'a>(
    presumed: Presumed,
    drafts: impl Iterator<Item = &'a Draft>,
) -> Result<Decision<FirstMove>, Diagnostic> {
    let mut polls = [(); 3].map(|()| Poll([(FirstMove::Solver, 0), (FirstMove::Opponent, 0)]));
    for game in drafts.filter_map(puzzle_of) {
        polls.iter_mut().zip([by_mate, by_result, by_length]).for_each(|(poll, vote)| poll.add(vote(game)));
    }
    let usual = if presumed == Presumed::Opponent { FirstMove::Opponent } else { FirstMove::Solver };
    let is_named = presumed == Presumed::NamedSolution;
    let [mates, results, lengths] = polls.each_ref().map(Poll::lean);
    let despite_results = |choice, grounds| Decision { heeds_results: false, ..Decision::by(choice, grounds) };
    let decision = match (mates, results, lengths) {
        (Lean::To(side), Lean::Silent, _) => Some(Decision::by(side, "by who mates")),
        (Lean::To(side), Lean::To(winner), _) if side == winner => Some(Decision::by(side, "by mates and results")),
        // The results are then those of the games that the puzzles were taken from.
        (Lean::To(side), _, lengths) if lengths == Lean::To(side) || is_named && side == usual => {
            Some(despite_results(side, "by who mates"))
        }
        (Lean::Silent, Lean::To(side), lengths) if side == usual || lengths != Lean::To(usual) => {
            Some(Decision::by(side, "by the results"))
        }
        (Lean::Silent, _, _) if is_named => Some(despite_results(usual, "as in any solution")),
        (Lean::Silent, Lean::Silent, Lean::To(side)) if side == usual || polls[2].total() >= ENOUGH_LINES => {
            Some(Decision::by(side, "by the lengths of the lines"))
        }
        _ => None,
    };
    decision.ok_or_else(|| {
        let named = polls.iter().zip(["mates", "results", "lengths of the lines"]).filter(|(poll, _)| poll.total() > 0);
        let votes = named.map(|(Poll([solver, opponent]), what)| format!("{what} {} to {}", solver.1, opponent.1));
        let message = format!(
            "the file does not show whether the solver or the opponent moves first in its puzzles ({}); \
             say which with --first-move solver or --first-move opponent",
            votes.collect::<Vec<_>>().join(", ")
        );
        Diagnostic::new("first-move", message)
    })
}

/// Makes the record a puzzle that its solution solves.
pub fn pose(draft: &mut Draft, decision: Decision<FirstMove>) -> Outcome {
    let is_puzzle = needs_first_move(draft);
    let Some(game) = draft.solution.take() else { return Ok(()) };
    if !is_puzzle {
        draft.claims.mate = draft.claims.mate.or(game.stated_mate);
        if !game.moves().is_empty() {
            draft.claims.line = game.moves().to_vec();
        }
        return Ok(());
    }
    let is_against = |vote: Option<FirstMove>| !decision.is_told && vote.is_some_and(|side| side != decision.choice);
    let unlike = |what| format!("unlike the file's other puzzles, {what}; --first-move says whose move is first");
    if is_against(by_mate(&game)) {
        return Err(Diagnostic::new("first-move", unlike("this one has the solver mated")));
    }
    if decision.heeds_results && by_mate(&game).is_none() && is_against(by_result(&game)) {
        draft.warn(Diagnostic::new("first-move", unlike("this one's result has the solver lose")));
    }
    let start = usize::from(decision.choice == FirstMove::Opponent);
    let line = &game.moves()[start..];
    let no_reply = || Diagnostic::new("puzzle", "a puzzle needs the opponent's move and at least one in reply");
    let first = *line.first().ok_or_else(no_reply)?;
    if start > 0 {
        (draft.position, draft.claims.stated_en_passant) = (Some(*game.at(start)), None);
        (draft.claims.occurrences, draft.ply) = (None, None);
    }
    // A longer line that ends in mate does not say that the mate is forced, and Lichess says so in a theme.
    let is_mate_in_one = game.presumed != Presumed::Opponent && game.at(start + 1).is_checkmate();
    let stated = game.stated_mate.map(|moves| if start > 0 { moves.abs() } else { moves });
    draft.claims.mate = draft.claims.mate.or(stated).or(is_mate_in_one.then_some(1));
    (draft.claims.line, draft.claims.is_puzzle) = (line.to_vec(), true);
    draft.add_move(MoveOpcode::Best, first);
    Ok(())
}

/// Whether the sign of the record's mate depends on whose side scores are given from.
pub fn needs_scores_from(draft: &Draft) -> bool {
    draft.scores.is_some()
        && draft.claims.mate.is_some_and(|moves| moves != 0)
        && draft.position.is_some_and(|position| position.turn() == Color::Black)
}

fn view_shown_by(draft: &Draft) -> Option<ScoresFrom> {
    let (position, moves) = draft.position.zip(draft.claims.mate).filter(|_| needs_scores_from(draft))?;
    // Beside a puzzle, a positive number may be about the position after the opponent's move.
    let line = match &draft.solution {
        Some(game) => Some(game.moves()).filter(|_| moves < 0)?,
        None => &draft.claims.line,
    };
    let end = line.iter().fold(position, |reached, &played| reached.after(played));
    let mover_mates = end.is_checkmate().then_some(line.len() % 2 == 1)?;
    Some(if mover_mates == (moves > 0) { ScoresFrom::Mover } else { ScoresFrom::White })
}

/// `usual` is what the names of the columns suggest.
pub fn decide_scores_from<'a>(
    usual: Option<ScoresFrom>,
    drafts: impl Iterator<Item = &'a Draft>,
) -> Result<Decision<ScoresFrom>, Diagnostic> {
    let mut poll = Poll([(ScoresFrom::White, 0), (ScoresFrom::Mover, 0)]);
    drafts.for_each(|draft| poll.add(view_shown_by(draft)));
    match (poll.lean(), usual) {
        (Lean::To(view), _) => Ok(Decision::by(view, "by who mates in the lines")),
        (Lean::Silent, Some(view)) => Ok(Decision::by(view, "by the names of the columns")),
        _ => Err(Diagnostic::new(
            "scores-from",
            "the file does not show whether a positive 'mate' favours White or the side to move; \
             say which with --scores-from white or --scores-from mover",
        )),
    }
}

/// Gives the record's mate the sign that it has for the side to move.
pub fn turn_score(draft: &mut Draft, decision: Decision<ScoresFrom>) {
    if decision.choice == ScoresFrom::White && needs_scores_from(draft) {
        draft.claims.mate = draft.claims.mate.map(|moves| -moves);
    }
}
