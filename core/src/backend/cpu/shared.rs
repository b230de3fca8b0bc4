//! A last level that the host's threads and other processors count together.

use super::descent::{Bottom, Descent, Place, plies};
use super::host::{Host, LastPlies, Meter};
use super::merged::{self, Merged};
use super::parcel::Parcel;
use super::walk::Walk;
use crate::backend::forest::for_each_root;
use crate::backend::{Audit, Stop, Tree, Watch};
use crate::frontier::{LevelPiece, PieceQueue};

/// Finishing a position three plies from the end, over expanding one.
const COST_OF_THREE_PLIES: f64 = 2.5;
/// And what each further ply multiplies that by.
const COST_OF_A_PLY: f64 = 10.0;

pub fn merged_bottom(plies: u8) -> Bottom {
    Bottom::PliesLeft {
        plies,
        cost: COST_OF_THREE_PLIES * COST_OF_A_PLY.powi(i32::from(plies) - i32::from(merged::PLIES)),
    }
}

/// How the host counts, whatever it is given.
#[derive(Clone, Copy)]
pub struct Counting<'a> {
    pub host: &'a Host,
    pub merge: bool,
    pub watch: &'a Watch,
    pub audit: &'a Audit,
}

impl Counting<'_> {
    /// Calls `finish` with what suits positions that are `remaining` plies from the end.
    pub fn with_last_plies<T>(&self, remaining: u8, finish: impl FnOnce(&dyn LastPlies) -> T) -> T {
        if self.merge && remaining == merged::PLIES {
            finish(&Merged { audit: self.audit, memory: self.host.budget.last_children() })
        } else {
            finish(&Walk { audit: self.audit, watch: self.watch })
        }
    }
}

/// Takers share it by taking from `pieces`, each as much at a time as suits its speed.
pub struct SharedLevel<'a> {
    pub pieces: PieceQueue,
    pub plies_left: u8,
    counting: Counting<'a>,
    place: &'a Place,
    /// Where the level's trees are in the caller's list.
    indices: &'a [usize],
}

impl<'a> SharedLevel<'a> {
    pub(super) fn new(counting: Counting<'a>, place: &'a Place, indices: &'a [usize]) -> SharedLevel<'a> {
        counting.watch.set_stage(format!("counting the last {}", plies(place.remaining)));
        SharedLevel { pieces: place.pieces.clone(), plies_left: place.remaining, counting, place, indices }
    }

    /// Has the host's threads count `pieces` until none are left, and report their progress. That is
    /// the level's own queue or, with merging and more than three plies left, one piece of it.
    pub fn count_on_cpu(&self, pieces: &PieceQueue) -> Result<(), Stop> {
        let Counting { host, watch, merge, .. } = self.counting;
        let mut finish = |place: &Place| {
            let meter = Meter { watch, share: place.share };
            self.counting
                .with_last_plies(place.remaining, |last| host.finish(&place.pieces, place.remaining, last, meter))
        };
        let place = Place { pieces: pieces.clone(), share: self.share_of(pieces.total()), ..self.place.clone() };
        if !merge || place.remaining <= merged::PLIES {
            return finish(&place);
        }
        // The shared level stays, though this part of it is done with.
        let place = Place { room: place.room.beside(pieces.level()), ..place };
        Descent { host, bottom: merged_bottom(merged::PLIES), watch }.descend(place, &mut finish)
    }

    /// A piece as trees of `plies_left` plies, each with its index in the caller's list.
    pub fn trees(&self, piece: &LevelPiece) -> Result<Vec<(usize, Tree)>, Stop> {
        let mut trees = vec![Tree { roots: Vec::new(), depth: self.plies_left }; self.indices.len()];
        for_each_root(piece, |tree, root| trees[tree].roots.push(root))?;
        Ok(self.indices.iter().copied().zip(trees).filter(|(_, tree)| !tree.roots.is_empty()).collect())
    }

    /// The share of the watch's step that a piece stands for.
    pub fn share(&self, piece: &LevelPiece) -> f64 {
        self.share_of(piece.size() as u64)
    }

    /// Adds the counts of `parcel` to the totals, and makes it the next part of a level that has three plies left.
    pub fn turn_over(&self, parcel: &mut Parcel) -> Result<(), Stop> {
        let Counting { host, watch, .. } = self.counting;
        debug_assert_eq!(self.plies_left, merged::PLIES);
        watch.advance(self.share_of(parcel.size), parcel.add_to_totals(host)?);
        parcel.refill(host, &self.pieces)
    }

    fn share_of(&self, size: u64) -> f64 {
        self.place.share * size as f64 / self.pieces.total() as f64
    }
}
