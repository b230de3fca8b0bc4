//! Telling apart the causes that the end of a descent leaves open.

use super::descend::Located;
use super::examiner::{Examiner, Mismatch};
use super::findings::Cause;
use super::question::{Question, StatedPosition};
use super::suite;
use crate::backend::Stop;
use crate::chess::{CastlingMode, Color, Move, MoveKind, Piece, Position, Role, Setup, Square};

/// The most nodes that are counted to see whether an engine makes in its tree a move that it misplays in `moves`.
const NODES_OF_A_TREE: u128 = 300_000;
/// No fault of one move needs a longer game to show.
pub const SHORT_GAME: usize = 8;
/// A position that keeps so many moves, pieces of a kind or pieces in all, when it is shrunk, needs them.
const MANY_MOVES: u32 = 60;
const MANY_OF_A_KIND: u32 = 3;
const MANY_PIECES: u32 = 14;

/// `root` is where the path of `found` starts.
pub fn refine(
    examiner: &mut Examiner,
    root: StatedPosition,
    found: &Located,
    minimal: Option<&Mismatch>,
) -> Result<Cause, Stop> {
    let (cause, smallest) = (found.cause(examiner.generator.plays_moves()), minimal.unwrap_or(&found.mismatch));
    let (question, start) = (&smallest.question, smallest.question.start);
    if smallest.state.is_some() || smallest.fault_kind().is_some() {
        return Ok(cause);
    }
    let fresh = StatedPosition { position: start.position.with_clocks(0, 1), ..start };
    if fresh != start && examiner.examine(&Question { start: fresh, ..question.clone() })?.is_none() {
        return Ok(Cause::Clocks);
    }
    let waiting = start.position.board().by_color(!start.position.turn());
    let keeps_idle_rights = (start.position.castling_rooks() & waiting).any() && !start.position.is_chess960();
    Ok(match cause {
        Cause::Generation if minimal.is_some() && needs_room(&start.position) => Cause::Capacity,
        Cause::Generation if is_right_as_path(examiner, root, found)? => Cause::Fen,
        Cause::Generation if minimal.is_some() && needs_a_long_fen(&start.position) => Cause::Fen,
        // The rights of the side that waits can do nothing to a move list, once they are read.
        Cause::Generation if minimal.is_some() && keeps_idle_rights => Cause::Fen,
        Cause::Unmake if smallest.is_copied && question.depth > 2 => Cause::Hash,
        Cause::Make if question.moves.len() > SHORT_GAME || is_right_in_a_tree(examiner, question)? => Cause::Moves,
        cause => cause,
    })
}

fn needs_room(position: &Position) -> bool {
    let kinds =
        Color::ALL.into_iter().flat_map(|color| Role::PROMOTIONS.map(|role| position.board().pieces(color, role)));
    position.count_legal_moves() >= MANY_MOVES
        || kinds.into_iter().any(|kind| kind.len() >= MANY_OF_A_KIND) && !needs_a_long_fen(position)
}

pub fn needs_a_long_fen(position: &Position) -> bool {
    position.board().occupied().len() >= MANY_PIECES
}

/// Whether the engine counts through the moves of `question` rightly when it makes them itself.
fn is_right_in_a_tree(examiner: &mut Examiner, question: &Question) -> Result<bool, Stop> {
    let tree = Question::of(question.start, question.depth + question.moves.len() as u8);
    let is_cheap = |_, nodes| nodes <= NODES_OF_A_TREE;
    let counts = suite::counts(&tree.start.position, tree.depth, is_cheap, examiner.oracle, examiner.watch)?;
    Ok(counts.len() == usize::from(tree.depth) && examiner.examine(&tree)?.is_none())
}

/// Whether a position that is wrong as a FEN is right when a move leads to it.
fn is_right_as_path(examiner: &mut Examiner, root: StatedPosition, located: &Located) -> Result<bool, Stop> {
    let last_step = match located.path.split_last() {
        Some((&last, earlier)) => Some((root.after_all(earlier), last)),
        None => take_back_double_push(&root),
    };
    let Some((before, last)) = last_step else { return Ok(false) };
    let question = Question::of(before, 2);
    let question = if examiner.generator.plays_moves() { question.then(last, 1) } else { question };
    Ok(examiner.examine(&question)?.is_none())
}

fn take_back_double_push(stated: &StatedPosition) -> Option<(StatedPosition, Move)> {
    let (file, color) = (stated.passed?.file(), !stated.position.turn());
    let (from, to) = (Square::at(file, color.rank(1)), Square::at(file, color.rank(3)));
    let mut setup = Setup { turn: color, en_passant: None, ..Setup::from(&stated.position) };
    setup.board.clear(to);
    setup.board.put(from, Piece { color, role: Role::Pawn });
    let (before, _) = setup.validate(CastlingMode::Chess960).ok()?;
    let push = Move { from, to, role: Role::Pawn, kind: MoveKind::Plain };
    before.legal_moves().contains(&push).then_some((before.into(), push))
}
