//! Sends the finder ahead of the depth-first search: first for any mate, and then for shorter ones.

use super::finder::{Finder, Outcome};
use super::node::PackedBoard;
use super::table::Table;
use crate::chess::Position;
use crate::search::mate::question::{MAX_MOVES, Question, plies_of};

/// The depth-first search pauses once in this many nodes, which take under a microsecond each.
pub const NODES_BETWEEN_PAUSES: u64 = 512;

/// The finder's nodes at each pause, by the chance that there is such a mate.
const FOR_A_CLAIM: u64 = 2 * NODES_BETWEEN_PAUSES;
const FOR_A_QUESTION: u64 = NODES_BETWEEN_PAUSES;
const FOR_THE_MOVER: u64 = NODES_BETWEEN_PAUSES / 4;
const FOR_THE_OTHER_SIDE: u64 = NODES_BETWEEN_PAUSES / 16;
const TO_SHORTEN: u64 = NODES_BETWEEN_PAUSES / 2;
const TO_BEAT_A_CLAIM: u64 = NODES_BETWEEN_PAUSES / 32;
/// Less would go into finding the way back to the leaves.
const LEAST_TURN: u64 = 256;

/// A mate to look for.
#[derive(Clone, Copy)]
struct Aim {
    plies: u8,
    nodes_a_pause: u64,
    saved: u64,
}

fn aim(plies: u8, nodes_a_pause: u64) -> Option<Aim> {
    Some(Aim { plies, nodes_a_pause, saved: 0 })
}

pub struct Scout<'a> {
    table: &'a Table<'a>,
    root: PackedBoard,
    /// Most problems are over before they need one.
    finder: Option<Box<Finder<'a>>>,
    aims: [Option<Aim>; 2],
    /// The aims for when a claim has come to nothing.
    fallback: [Option<Aim>; 2],
    claimed: Option<u8>,
    at_most: Option<u8>,
}

impl<'a> Scout<'a> {
    /// For mates of up to `max_moves` by either side. It begins with the length that is `claimed`, if one is.
    pub fn new(table: &'a Table<'a>, position: &Position, max_moves: u8, claimed: Option<i32>) -> Scout<'a> {
        let most = 2 * max_moves.clamp(1, MAX_MOVES);
        let claimed = claimed.and_then(|moves| u8::try_from(plies_of(moves)).ok()).filter(|&plies| plies <= most);
        let fallback = [aim(most - 1, FOR_THE_MOVER), aim(most, FOR_THE_OTHER_SIDE)];
        let aims = [claimed.and_then(|plies| aim(plies, FOR_A_CLAIM)), None];
        Scout { table, root: position.into(), finder: None, aims, fallback, claimed, at_most: None }
    }

    pub(super) fn for_question(table: &'a Table<'a>, question: &Question) -> Scout<'a> {
        let (aims, root) = ([aim(question.plies, FOR_A_QUESTION), None], (&question.position).into());
        Scout { table, root, finder: None, aims, fallback: [None; 2], claimed: None, at_most: None }
    }

    /// The plies of the shortest mate that it has proved.
    pub fn at_most(&self) -> Option<u8> {
        self.at_most
    }

    /// Takes its turn at a pause. Mates shorter than `least_plies` are refuted. False if it has nothing left to do.
    pub fn keep_up(&mut self, least_plies: u8) -> bool {
        self.aims = self.aims.map(|aim| aim.filter(|aim| aim.plies >= least_plies));
        if self.aims.iter().all(Option::is_none) {
            self.aims = std::mem::take(&mut self.fallback);
        }
        for side in 0..2 {
            let Some(aim_now) = &mut self.aims[side] else { continue };
            aim_now.saved += aim_now.nodes_a_pause;
            if aim_now.saved < LEAST_TURN {
                continue;
            }
            let finder = self.finder.get_or_insert_with(|| Box::new(Finder::new(self.table)));
            match finder.work(&self.root, aim_now.plies, std::mem::take(&mut aim_now.saved)) {
                Outcome::Open(_) => {}
                Outcome::GivenUp => self.aims[side] = None,
                // It starts afresh from the proofs in the table, and with less time, since it may only repeat itself.
                Outcome::Full => {
                    self.aims[side] = aim(aim_now.plies, aim_now.nodes_a_pause / 2).filter(|aim| aim.nodes_a_pause > 0);
                    self.finder = None;
                }
                Outcome::Mate(plies) => {
                    let nodes = if self.claimed == Some(plies) { TO_BEAT_A_CLAIM } else { TO_SHORTEN };
                    self.aims = [plies.checked_sub(2).and_then(|shorter| aim(shorter, nodes)), None];
                    (self.at_most, self.fallback, self.finder) = (Some(plies), [None; 2], None);
                }
            }
        }
        self.aims.iter().any(Option::is_some)
    }
}
