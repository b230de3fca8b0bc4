//! Which moves the depth-first search tries first. The order changes the time that a proof takes, never its result.
//! The weights were fitted to the work of refuting mates in composed problems.

use super::moves::attacks_of;
use super::node::{PackedBoard, THEM, US, opposite};
use crate::chess::{Bitboard, Move, MoveKind, Role, attacks};

const HISTORY_LIMIT: i32 = 160;
const QUICK_CHECK: i32 = 1200;
const QUICK_CAPTURE: i32 = 400;
const QUICK_KING_MOVE: i32 = -150;

/// The untried moves of the nodes on a path, with their scores. Those of a node begin at its floor.
#[derive(Default)]
pub struct Untried(Vec<(i32, Move)>);

impl Untried {
    pub fn floor(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn push(&mut self, score: i32, played: Move) {
        self.0.push((score, played));
    }

    pub fn above(&mut self, floor: usize) -> &mut [(i32, Move)] {
        &mut self.0[floor..]
    }

    /// The first defence mostly holds, so sorting them all would be wasted.
    #[inline]
    pub fn take_best(&mut self, floor: usize) -> Option<Move> {
        let (best, _) = self.0[floor..].iter().enumerate().max_by_key(|(_, (score, _))| *score)?;
        Some(self.0.swap_remove(floor + best).1)
    }

    pub fn drop_from(&mut self, floor: usize) {
        self.0.truncate(floor);
    }
}

/// How well each move has done so far, by role and target square.
pub struct History([[i16; 64]; 6]);

impl Default for History {
    fn default() -> History {
        History([[0; 64]; 6])
    }
}

impl History {
    /// Moves the score a part of the way to its limit, so that recent results count most.
    #[inline]
    pub fn note(&mut self, played: Move, has_worked: bool) {
        let score = &mut self.0[played.role.index()][played.to.index()];
        let limit = if has_worked { HISTORY_LIMIT } else { -HISTORY_LIMIT };
        *score += ((limit - i32::from(*score)) / 16) as i16;
    }

    #[inline(always)]
    pub fn of(&self, played: Move) -> i32 {
        i32::from(self.0[played.role.index()][played.to.index()])
    }
}

/// Within 0.09 of the binary logarithm of a positive number, and the same on every machine.
#[inline(always)]
pub fn log2(number: u32) -> f32 {
    (number as f32).to_bits() as f32 / (1 << 23) as f32 - 127.0
}

/// Attacks that leave the defender few moves are the likeliest to mate, and the quickest to prove.
pub fn attack_score(child: &PackedBoard) -> i32 {
    -((child.count_moves() + 2 * child.flights(US).len()) as i32)
}

/// Every move of the attacker must be refuted, so the best defences leave it few, now and later, and have a check
/// to follow. `child` is the node after the defence, with `plies` left.
pub fn defence_score(child: &PackedBoard, played: Move, plies: u8) -> i32 {
    let (occupied, ours, theirs) = (child.occupied(), child.side(US), child.side(THEM));
    let (king, their_king, pawns) = (child.king(US), child.king(THEM), child.ours(Role::Pawn));
    let mut guarded = pawns.forward(US).sideways() | attacks::king(king);
    let pawn_moves = pawns.forward(US) & !occupied | pawns.forward(US).sideways() & theirs;
    let mut moves = 1 + pawn_moves.len() + (attacks::king(king) & !ours).len() / 2;
    let mut moves_to_come = 8 * (pawns & Bitboard::rank(6)).len();
    for (role, worth) in [(Role::Knight, 16), (Role::Bishop, 12), (Role::Rook, 10), (Role::Queen, 18)] {
        for from in child.ours(role) {
            let reach = attacks_of(role, from, occupied ^ Bitboard::of(their_king));
            guarded |= reach;
            moves += (reach & !ours).len();
            moves_to_come += worth;
        }
    }
    let later = f32::from((plies / 2 - 2).min(8));
    let mut score = -(950.0 + 230.0 * later) * log2(moves + moves_to_come) - 500.0 * log2(moves);
    let hanging = guarded & Bitboard::of(opposite(played.to));
    if child.checkers(US).any() {
        score += 1050.0 * log2(moves) - 550.0 * log2(1 + child.count_moves());
        score += if hanging.any() { -50.0 } else { 60.0 * later - 80.0 };
    }

    let (diagonal, straight) = (attacks::bishop(king, occupied), attacks::rook(king, occupied));
    let mut checks = Bitboard::EMPTY;
    for (role, lines) in [
        (Role::Knight, attacks::knight(king)),
        (Role::Bishop, diagonal),
        (Role::Rook, straight),
        (Role::Queen, diagonal | straight),
    ] {
        for from in child.all(role) & theirs & !hanging {
            checks |= attacks_of(role, from, occupied) & lines & !theirs;
        }
    }
    let has_flight = (attacks::king(their_king) & !(guarded | theirs)).any();
    score as i32
        + 450 * (i32::from(checks.any()) + i32::from(checks.has_several()))
        + 350 * i32::from(played.promotion() == Some(Role::Queen))
        + 120 * i32::from(has_flight)
        - 60 * i32::from(played.role == Role::King || hanging.any())
}

/// Finds checks and captures without making moves, for nodes too near the end to repay more.
pub struct QuickScorer {
    checks: [Bitboard; 6],
    pieces: Bitboard,
    queens: Bitboard,
}

impl QuickScorer {
    #[inline(always)]
    pub fn new(node: &PackedBoard) -> QuickScorer {
        let (king, occupied) = (node.king(THEM), node.occupied());
        let (diagonal, straight) = (attacks::bishop(king, occupied), attacks::rook(king, occupied));
        let checks = [
            attacks::pawn(THEM, king),
            attacks::knight(king),
            diagonal,
            straight,
            diagonal | straight,
            Bitboard::EMPTY,
        ];
        QuickScorer { checks, pieces: node.side(THEM) & !node.all(Role::Pawn), queens: node.all(Role::Queen) }
    }

    #[inline(always)]
    pub fn score(&self, played: Move) -> i32 {
        let lands_on = |squares: Bitboard| i32::from(squares.contains(played.to));
        QUICK_CHECK * lands_on(self.checks[played.promotion().unwrap_or(played.role).index()])
            + QUICK_CAPTURE * (lands_on(self.pieces) + lands_on(self.queens))
            + QUICK_KING_MOVE * i32::from(played.role == Role::King)
    }

    /// The best check or capture of a piece, the king's aside. It may be illegal.
    #[inline(always)]
    pub fn best_blow(&self, node: &PackedBoard, history: &History) -> Option<Move> {
        let (mut best, mut most) = (None, i32::MIN);
        let mut look = |role: Role| {
            for from in node.ours(role) {
                for to in node.reach(role, from) & !node.side(US) & (self.checks[role.index()] | self.pieces) {
                    let promotes = role == Role::Pawn && to.rank() == 7;
                    let kind = if promotes { MoveKind::Promotion(Role::Queen) } else { MoveKind::Plain };
                    let played = Move { from, to, role, kind };
                    let score = self.score(played) + history.of(played);
                    if score > most {
                        (best, most) = (Some(played), score);
                    }
                }
            }
        };
        look(Role::Queen);
        look(Role::Rook);
        look(Role::Bishop);
        look(Role::Knight);
        look(Role::Pawn);
        best
    }
}
