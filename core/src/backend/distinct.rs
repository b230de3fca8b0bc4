//! What makes two positions the same, and the reference's own count of the distinct ones.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use super::{Stop, Watch};
use crate::chess::{Move, MoveKind, Position};
use crate::reference::Mailbox;

/// A position in a set that has just doubled.
const BYTES_PER_POSITION: u64 = 4 * size_of::<Mailbox>() as u64;
const LEAST_POSITIONS: u64 = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Identity {
    /// The board, the castling rights, and the en passant square if the capture is legal: OEIS A083276.
    Positions,
    /// The board alone: OEIS A019319.
    Diagrams,
}

impl Identity {
    pub fn name(self) -> &'static str {
        match self {
            Identity::Positions => "distinct positions",
            Identity::Diagrams => "diagrams",
        }
    }

    pub(super) fn of(self, board: &Mailbox) -> Mailbox {
        match self {
            Identity::Positions => board.without_idle_en_passant(),
            Identity::Diagrams => board.diagram(),
        }
    }

    /// The children of `parent` by the moves that are `wanted`, which is told whether one captures.
    pub(super) fn children(self, parent: &Position, wanted: impl Fn(bool) -> bool) -> impl Iterator<Item = Mailbox> {
        let parent = Mailbox::from(parent);
        let children = parent.successors().into_iter().filter(move |&(played, _)| wanted(captures(&parent, played)));
        children.map(move |(_, child)| self.of(&child))
    }
}

pub(super) fn captures(board: &Mailbox, played: Move) -> bool {
    played.kind == MoveKind::EnPassant || played.kind != MoveKind::Castle && board.is_occupied(played.to)
}

/// Walks the whole tree, and does so for each of several classes of positions if they do not fit in `memory`.
pub fn by_reference(root: &Position, ply: u8, identity: Identity, memory: u64, watch: &Watch) -> Result<u128, Stop> {
    let (most, hasher) = ((memory / BYTES_PER_POSITION).max(LEAST_POSITIONS), RandomState::new());
    let (mut distinct, mut classes) = (0, vec![(0, 1)]);
    while let Some((class, modulus)) = classes.pop() {
        let mut found = HashSet::new();
        let fits = walk(&root.into(), ply, watch, &mut |board| {
            let board = identity.of(board);
            if hasher.hash_one(&board) % modulus == class {
                found.insert(board);
            }
            found.len() as u64 <= most
        })?;
        if fits {
            distinct += found.len() as u128;
            watch.advance(1.0 / modulus as f64, 0.0);
        } else {
            classes.extend([(class, 2 * modulus), (class + modulus, 2 * modulus)]);
        }
    }
    Ok(distinct)
}

/// Says whether `visit` went on to the end.
fn walk(board: &Mailbox, depth: u8, watch: &Watch, visit: &mut dyn FnMut(&Mailbox) -> bool) -> Result<bool, Stop> {
    if depth == 0 {
        return Ok(visit(board));
    }
    watch.check()?;
    for (_, child) in board.successors() {
        if !walk(&child, depth - 1, watch, visit)? {
            return Ok(false);
        }
    }
    Ok(true)
}
