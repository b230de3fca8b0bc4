//! How much work a move is likely to take, before the finder has followed it. The guesses are products of a few
//! features, with powers that were fitted to the work of finding mates in composed problems.

use super::node::{PackedBoard, THEM, US, opposite};
use super::order::log2;
use crate::chess::{Move, Role};

/// The work to prove a mate, and to show that there is none. A settled node has neither.
#[derive(Clone, Copy, Debug)]
pub struct Numbers {
    pub proof: f32,
    pub disproof: f32,
}

/// `familiarity` is a number of halvings, for a move that has mated elsewhere. None if the defender has no move.
pub fn of_attack(node: &PackedBoard, played: Move, familiarity: f32) -> Option<Numbers> {
    let child = node.after(played);
    let (mut replies, mut flights, mut may_be_taken) = (0, 0, false);
    child.any_set(|set| {
        replies += set.count();
        flights += if set.role == Role::King { set.count() } else { 0 };
        may_be_taken |= set.targets.contains(opposite(played.to));
        false
    });
    if replies == 0 {
        return None;
    }
    let mut doublings = 0.3 + log2(replies) + 1.1 * log2(1 + flights) + when(may_be_taken, 0.85) - familiarity;
    if child.checkers(US).any() {
        doublings += 0.35;
    } else if child.after_pass().mates_in_one() {
        // Few of the replies will parry the threat.
        doublings -= 2.2 + 0.3 * log2(replies);
    }
    doublings += match played.promotion() {
        Some(Role::Queen) => -1.6,
        Some(_) => 1.1,
        None => when(played.role == Role::King, 0.2),
    };
    Some(Numbers { proof: exp2(doublings), disproof: 1.0 })
}

/// `child` is the node after the defence, with `plies` left.
pub fn of_defence(node: &PackedBoard, played: Move, child: &PackedBoard, plies: u8) -> Numbers {
    let (flights, attacks) = (log2(1 + child.flights(THEM).len()), log2(1 + child.count_moves()));
    let takes_a_piece = (node.side(THEM) & !node.all(Role::Pawn)).contains(played.to);
    let (checks, is_by_king) = (child.checkers(US).any(), played.role == Role::King);
    let proof = 1.1 * flights + 0.45 * attacks + 0.3 * log2(plies.min(24).into()) - 2.3
        + when(takes_a_piece, 0.7)
        + when(played.promotion().is_some(), 0.4)
        - when(checks, 0.6)
        - when(is_by_king, 0.35);
    let disproof =
        1.55 * attacks - 0.7 * flights - 0.3 + when(checks, 1.3) - when(takes_a_piece, 1.7) - when(is_by_king, 1.5);
    Numbers { proof: exp2(proof), disproof: exp2(disproof) }
}

fn when(applies: bool, weight: f32) -> f32 {
    if applies { weight } else { 0.0 }
}

/// The inverse of [`log2`].
fn exp2(power: f32) -> f32 {
    f32::from_bits(((power + 127.0) * (1 << 23) as f32) as u32)
}
