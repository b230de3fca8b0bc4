//! Principal variation search, with its pruning, reductions and extensions.

use arrayvec::ArrayVec;

use super::searcher::{MAX_PLY, Searcher};
use super::table::{Bound, Stored};
use crate::chess::{Bitboard, Move, Position, Role, attacks};
use crate::search::play::eval::evaluate;
use crate::search::play::order::{Ranked, capture_rank, exchange_wins, gain};
use crate::search::play::thought::{INFINITE, MATE, MATE_BOUND};

const GOOD_CAPTURE: i32 = 1 << 20;
const KILLER: i32 = 1 << 19;

/// What is known about a node before its moves are tried.
struct PvsNode<'a> {
    position: &'a Position,
    ply: usize,
    depth: i32,
    evaluation: i32,
    hint: Option<Move>,
    /// The window is open: the node may end up on the best line.
    is_principal: bool,
    /// The side to move stands better than it did a move ago.
    is_improving: bool,
}

impl Searcher {
    /// The value of `child` for its parent. With a `reduction`, a cheap search must first show
    /// that it may beat `alpha`.
    pub(super) fn scout(
        &mut self,
        child: &Position,
        ply: usize,
        depth: i32,
        reduction: Option<i32>,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        if let Some(reduction) = reduction {
            let mut value = -self.value(child, ply, depth - reduction, -alpha - 1, -alpha);
            if value > alpha && reduction > 0 {
                value = -self.value(child, ply, depth, -alpha - 1, -alpha);
            }
            if value <= alpha || beta == alpha + 1 {
                return value;
            }
        }
        -self.value(child, ply, depth, -beta, -alpha)
    }

    fn value(&mut self, position: &Position, ply: usize, depth: i32, alpha: i32, beta: i32) -> i32 {
        if depth <= 0 || ply >= MAX_PLY {
            return self.quiesce(position, ply, 0, alpha, beta);
        }
        if self.enter(position, ply) | self.is_spent() {
            return 0;
        }
        let is_principal = beta - alpha > 1;
        let (worst, best) = (ply as i32 - MATE, MATE - ply as i32 - 1);
        if worst >= beta || best <= alpha {
            return if worst >= beta { worst } else { best };
        }
        let stored = self.table.get(self.frames[ply].key, ply);
        let is_enough = |stored: &Stored| i32::from(stored.depth) >= depth && stored.settles(alpha, beta);
        if let Some(stored) = stored.filter(|stored| !is_principal && is_enough(stored)) {
            return stored.value.into();
        }

        let evaluation = match stored {
            _ if position.is_check() => -INFINITE,
            Some(stored) => stored.evaluation.into(),
            None => evaluate(position),
        };
        self.frames[ply].evaluation = evaluation;
        self.frames[ply + 1].killers = [None; 2];
        let is_improving = ply < 2 || evaluation > self.frames[ply - 2].evaluation;
        let hint = stored.and_then(|stored| stored.best);
        let node = PvsNode { position, ply, depth, evaluation, hint, is_principal, is_improving };
        self.cut_without_moving(&node, beta).unwrap_or_else(|| self.try_moves(&node, alpha, beta))
    }

    /// A value of at least `beta`, for a side that is far ahead or could afford to pass.
    fn cut_without_moving(&mut self, node: &PvsNode, beta: i32) -> Option<i32> {
        let PvsNode { position, ply, depth, evaluation, .. } = *node;
        let board = position.board();
        let pieces = board.by_color(position.turn()) & !board.by_role(Role::Pawn);
        // With only king and pawns, having to move is too often the whole trouble.
        if node.is_principal || evaluation < beta || beta.abs() > MATE_BOUND || !pieces.has_several() {
            return None;
        }
        if depth <= 4 && evaluation - 110 * depth >= beta && !is_queen_near_king(position) {
            return Some(evaluation);
        }
        let passed = position.after_pass().filter(|_| self.frames[ply - 1].played.is_some())?;
        self.frames[ply].played = None;
        let value = -self.value(&passed, ply + 1, depth - 3 - depth / 4, -beta, 1 - beta);
        if value < beta {
            return None;
        }
        // Deep cuts are confirmed by real moves, so that zugzwang is seen in the end.
        let is_confirmed = depth < 6 || self.try_moves(&PvsNode { depth: depth - 5, ..*node }, beta - 1, beta) >= beta;
        is_confirmed.then_some(if value > MATE_BOUND { beta } else { value })
    }

    fn try_moves(&mut self, node: &PvsNode, alpha: i32, beta: i32) -> i32 {
        let PvsNode { position, ply, depth, evaluation, .. } = *node;
        let mut moves = Ranked::default();
        if !moves.gather(position, |_| Bitboard::FULL) {
            return if position.is_check() { ply as i32 - MATE } else { 0 };
        }
        let is_forced = moves.moves.len() == 1 && position.is_check();
        moves.rank(|played| self.rank(node, played));

        let (mut best, mut best_move, mut tried) = (-INFINITE, None, 0);
        let mut failed_quiets = ArrayVec::<Move, 32>::new();
        while let Some(played) = moves.take_best() {
            let (floor, child) = (alpha.max(best), position.after(played));
            let is_quiet = gain(position, played) == 0;
            tried += 1;
            if best > -MATE_BOUND && !child.is_check() && is_hopeless(node, played, is_quiet, tried, floor) {
                continue;
            }
            let is_forcing = is_forced || child.is_check() && exchange_wins(position, played, 0);
            let next_depth = depth - 1 + i32::from(is_forcing && (ply as i32) < 2 * self.root_depth);
            let reduction = (tried > 1).then(|| self.reduction(node, played, &child, tried).min(next_depth - 1).max(0));
            self.frames[ply].played = Some(played);
            let value = self.scout(&child, ply + 1, next_depth, reduction, floor, beta);
            if self.is_stopped {
                return 0;
            }
            best = best.max(value);
            if value > floor {
                best_move = Some(played);
                if node.is_principal {
                    self.extend_line(ply, played);
                }
            }
            if value >= beta {
                if is_quiet {
                    self.remember_refutation(node, played, &failed_quiets);
                }
                break;
            }
            if is_quiet {
                let _ = failed_quiets.try_push(played);
            }
        }
        let stored = Stored::new(best_move, best, evaluation, depth, Bound::of(best, alpha, beta));
        self.table.put(self.frames[ply].key, ply, stored);
        best
    }

    #[inline]
    fn rank(&self, node: &PvsNode, played: Move) -> i32 {
        let killers = &self.frames[node.ply].killers;
        match gain(node.position, played) {
            _ if node.hint == Some(played) => i32::MAX,
            0 if killers[0] == Some(played) => KILLER + 1,
            0 if killers[1] == Some(played) => KILLER,
            0 => self.history_of(node, played),
            gain if exchange_wins(node.position, played, 0) => GOOD_CAPTURE + capture_rank(gain, played),
            gain => gain,
        }
    }

    #[inline]
    fn history_of(&self, node: &PvsNode, played: Move) -> i32 {
        self.history.of(node.position.turn(), self.frames[node.ply - 1].played, played)
    }

    /// The plies by which a late move is first searched less deeply.
    fn reduction(&self, node: &PvsNode, played: Move, child: &Position, tried: i32) -> i32 {
        let position = node.position;
        if node.depth < 3 || tried < 3 || position.is_check() {
            return 0;
        }
        if gain(position, played) > 0 || child.is_check() {
            return i32::from(node.depth > 4 && !child.is_check() && !exchange_wins(position, played, 0));
        }
        let by_lateness = (2 + node.depth.ilog2() * tried.ilog2() * 2) as i32 / 5;
        by_lateness + i32::from(!node.is_improving)
            - i32::from(node.is_principal)
            - i32::from(is_dangerous(position, played))
            - self.history_of(node, played) / 5000
    }

    fn remember_refutation(&mut self, node: &PvsNode, played: Move, failed: &[Move]) {
        let (side, last) = (node.position.turn(), self.frames[node.ply - 1].played);
        let bonus = (120 * node.depth - 60).min(1200);
        self.history.reward(side, last, played, bonus);
        failed.iter().for_each(|&other| self.history.reward(side, last, other, -bonus));
        let killers = &mut self.frames[node.ply].killers;
        if killers[0] != Some(played) {
            *killers = [Some(played), killers[0]];
        }
    }
}

/// Whether a move that gives no check is not worth a search this near the leaves.
#[inline]
fn is_hopeless(node: &PvsNode, played: Move, is_quiet: bool, tried: i32, alpha: i32) -> bool {
    let PvsNode { position, depth, .. } = *node;
    if depth > 4 || position.is_check() || node.is_principal {
        return false;
    }
    let is_futile = node.evaluation + 60 + 110 * depth <= alpha;
    let is_late = tried > (4 + 2 * depth * depth) * (1 + i32::from(node.is_improving));
    is_quiet && (is_futile || is_late) && (depth == 1 || !is_dangerous(position, played))
        || depth <= 2 && !exchange_wins(position, played, -120 * depth)
}

/// A far pawn's step, or a piece's move up to the enemy king.
#[inline]
fn is_dangerous(position: &Position, played: Move) -> bool {
    let (us, their_king) = (position.turn(), position.king(!position.turn()));
    match played.role {
        Role::Pawn => us.rank(played.to.rank()) >= 5,
        Role::King => false,
        _ => their_king.file().abs_diff(played.to.file()).max(their_king.rank().abs_diff(played.to.rank())) <= 2,
    }
}

/// Whether the enemy queen bears on a square beside the king, when a lead in material says little.
fn is_queen_near_king(position: &Position) -> bool {
    let (board, us) = (position.board(), position.turn());
    let reach = |queen| attacks::bishop(queen, board.occupied()) | attacks::rook(queen, board.occupied());
    board.pieces(!us, Role::Queen).into_iter().any(|queen| (reach(queen) & attacks::king(position.king(us))).any())
}
