//! Going down the upper plies level by level.
//!
//! When the next level fits neither memory nor disk, part of it is built and finished before the
//! next part is. The parts are not merged with each other, which costs time and never changes a count.

use std::sync::Arc;

use super::host::{Host, Meter};
use super::kinds;
use super::totals::Totals;
use crate::backend::{Counts, Metric, Root, Stop, Watch};
use crate::frontier::{Level, LevelKind, ParcelQueue, Room, SideOrder};

/// A first guess at how many times larger each level is than the one before.
const GROWTH: f64 = 12.0;
/// A level above the last gets this part of the room, and the larger ones below it the rest.
const UPPER_PART: usize = 4;

/// Which level is the last to be stored.
#[derive(Clone, Copy)]
pub enum Bottom {
    /// The one so many plies from the end. Finishing a position there takes about `cost` times as
    /// long as expanding one.
    PliesLeft { plies: u8, cost: f64 },
    /// The first with so many positions, or else the one `plies` from the end.
    Size { positions: u64, plies: u8 },
}

impl Bottom {
    /// How many more levels are stored below one of `size` positions.
    fn levels_to_go(self, remaining: u8, size: u64) -> u8 {
        match self {
            Bottom::PliesLeft { plies, .. } => remaining.saturating_sub(plies),
            Bottom::Size { positions, plies } => u8::from(remaining > plies && size < positions),
        }
    }

    /// The fraction that the next expansion has of all the work that is left.
    fn fraction_of_expansion(self, levels_to_go: u8, growth: f64) -> f64 {
        let Bottom::PliesLeft { cost, .. } = self else { return 0.0 };
        1.0 / (0..levels_to_go).fold(cost, |below, _| 1.0 + growth * below)
    }
}

/// A level, or a part of one, that is still to be counted.
#[derive(Clone)]
pub struct Place {
    pub parcels: ParcelQueue,
    /// The plies below it.
    pub remaining: u8,
    /// For it and all the levels below.
    pub room: Room,
    /// Of the watch's step.
    pub fraction: f64,
    pub growth: f64,
}

pub struct Descent<'a> {
    pub host: &'a Host,
    pub bottom: Bottom,
    pub watch: &'a Watch,
}

/// Takes each part of the last level.
pub type Finish<'a> = &'a mut dyn FnMut(&Place) -> Result<(), Stop>;

impl Descent<'_> {
    /// Goes from the roots of `trees`, which are `fraction` of the watch's step.
    /// The workers' totals get the plies above the last level.
    pub fn run(
        &self,
        trees: &[&[Root]],
        depth: u8,
        merge: bool,
        room: Room,
        fraction: f64,
        finish: Finish,
    ) -> Result<(), Stop> {
        let first_root = trees.iter().find_map(|tree| tree.first());
        let order = first_root.map(|root| SideOrder::from_root(&root.position)).unwrap_or_default();
        let roots = self.host.builder(LevelKind { trees: trees.len(), merge, order }, room);
        self.host.store_roots(trees, &roots, self.watch)?;
        self.run_from(roots.finish().into(), depth, room, fraction, finish)
    }

    /// The same from roots that are stored, `remaining` plies from the end.
    pub fn run_from(
        &self,
        roots: Arc<Level>,
        remaining: u8,
        room: Room,
        fraction: f64,
        finish: Finish,
    ) -> Result<(), Stop> {
        self.descend(Place { parcels: self.host.queue(roots), remaining, room, fraction, growth: GROWTH }, finish)
    }

    pub fn descend(&self, place: Place, finish: Finish) -> Result<(), Stop> {
        let Place { ref parcels, remaining, room, fraction, growth } = place;
        if parcels.total() == 0 {
            self.watch.advance(fraction, 0.0);
            return Ok(());
        }
        let levels_to_go = self.bottom.levels_to_go(remaining, parcels.total());
        if levels_to_go == 0 {
            return finish(&place);
        }
        let room_below = room.beside(parcels.level());
        let allowance = if levels_to_go == 1 { room_below } else { room_below.part(UPPER_PART) };
        let meter =
            Meter { watch: self.watch, fraction: fraction * self.bottom.fraction_of_expansion(levels_to_go, growth) };
        loop {
            self.watch.set_stage(format!("merging, {} to go", plies(remaining)));
            let before = parcels.left();
            let next = self.host.builder(parcels.level().kind().one_ply_down(), allowance);
            self.host.expand(parcels, &next, meter, &|worker, batch| {
                if worker.totals.metric == Metric::Kinds {
                    kinds::add_moves(worker, batch, remaining)?;
                }
                batch.iter().try_for_each(|(_, paths)| worker.totals.add(paths, remaining, &[1]))
            })?;
            let (next, taken) = (self.host.queue(next.finish()), (before - parcels.left()) as f64);
            let below = Place {
                remaining: remaining - 1,
                room: room_below,
                fraction: (fraction - meter.fraction) * taken / parcels.total() as f64,
                growth: (growth * next.total() as f64 / taken.max(1.0)).sqrt().max(1.0),
                parcels: next,
            };
            if parcels.left() == 0 {
                drop(place);
                return self.descend(Place { room, ..below }, finish);
            }
            self.descend(below, finish)?;
        }
    }
}

/// Runs `work` with fresh totals for `trees` trees in every worker, and adds them up.
pub fn with_totals(
    host: &Host,
    trees: usize,
    depth: u8,
    metric: Metric,
    work: impl FnOnce() -> Result<(), Stop>,
) -> Result<Vec<Counts>, Stop> {
    host.pool.workers().for_each(|mut worker| worker.totals = Totals::new(trees, depth, metric));
    work()?;
    let mut totals = Totals::new(trees, depth, metric);
    host.pool.workers().try_for_each(|worker| totals.absorb(&worker.totals))?;
    Ok(totals.by_tree())
}

pub fn plies(count: u8) -> String {
    format!("{count} {}", if count == 1 { "ply" } else { "plies" })
}
