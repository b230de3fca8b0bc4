//! Going down the upper plies level by level.
//!
//! When the next level fits neither memory nor disk, part of it is built and finished before the
//! next part is. The parts are not merged with each other, which costs time and never changes a count.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::host::{Host, Meter};
use super::kinds;
use super::totals::Totals;
use crate::backend::{Counts, Metric, Root, Stop, Watch};
use crate::frontier::{Level, LevelBuilder, LevelKind, ParcelQueue, Room, SideOrder};

/// A first guess at how many times larger each level is than the one before.
const GROWTH: f64 = 12.0;
/// A level above the last gets this part of the room, and the larger ones below it the rest.
const UPPER_PART: usize = 4;

/// How often a plan is asked again while a level is being made.
const BETWEEN_PLANS: Duration = Duration::from_millis(20);

/// What is known of a count when the host holds one of its levels.
#[derive(Clone, Copy, Debug)]
pub struct Outlook {
    pub positions: f64,
    pub plies_left: u8,
    /// About how many times larger each level is than the one before.
    pub growth: f64,
}

impl Outlook {
    /// Before any ply has been made.
    pub fn of_roots(positions: u64, plies_left: u8) -> Outlook {
        Outlook { positions: positions as f64, plies_left, growth: GROWTH }
    }

    /// About how many positions the level so many plies from the end has.
    pub fn positions_at(self, plies_left: u8) -> f64 {
        self.positions * self.growth.powi(i32::from(self.plies_left) - i32::from(plies_left))
    }
}

/// Which level is the last to be stored.
#[derive(Clone, Copy)]
pub enum Bottom<'a> {
    /// The one so many plies from the end. Finishing a position there takes about `cost` times as
    /// long as expanding one.
    PliesLeft { plies: u8, cost: f64 },
    /// The first with so many positions, or else the one `plies` from the end.
    Size { positions: u64, plies: u8 },
    /// As a plan says, which may change as processors come and go.
    Planned(&'a (dyn Fn(Outlook) -> Bottom<'static> + Sync)),
}

impl Bottom<'_> {
    /// How many more levels are stored below `place`, and the fraction of its work that making the next is.
    fn ahead(self, place: &Place) -> (u8, f64) {
        match self {
            Bottom::PliesLeft { plies, cost } => {
                let levels = place.remaining.saturating_sub(plies);
                (levels, 1.0 / (0..levels).fold(cost, |below, _| 1.0 + place.growth * below))
            }
            Bottom::Size { positions, plies } => {
                (u8::from(place.remaining > plies && place.parcels.total() < positions), 0.0)
            }
            Bottom::Planned(plan) => plan(place.outlook()).ahead(place),
        }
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

impl Place {
    pub fn outlook(&self) -> Outlook {
        Outlook { positions: self.parcels.total() as f64, plies_left: self.remaining, growth: self.growth }
    }
}

pub struct Descent<'a> {
    pub host: &'a Host,
    pub bottom: Bottom<'a>,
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
        let room_below = room.beside(parcels.level());
        loop {
            let (levels_to_go, of_expansion) = self.bottom.ahead(&place);
            if levels_to_go == 0 {
                return finish(&place);
            }
            let allowance = if levels_to_go == 1 { room_below } else { room_below.part(UPPER_PART) };
            let meter = Meter { watch: self.watch, fraction: fraction * of_expansion };
            let before = parcels.left();
            let next = self.host.builder(parcels.level().kind().one_ply_down(), allowance);
            self.expand(&place, &next, meter)?;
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

    /// Fills `next`. It stops early when the plan has come to hand out `place` itself, as when a fast card joins.
    fn expand(&self, place: &Place, next: &LevelBuilder, meter: Meter) -> Result<(), Stop> {
        let Place { parcels, remaining, .. } = place;
        self.watch.set_stage(format!("merging, {} to go", plies(*remaining)));
        let planned = Mutex::new(Instant::now());
        self.host.expand(parcels, next, meter, &|worker, batch| {
            if let Ok(mut planned) = planned.try_lock()
                && planned.elapsed() > BETWEEN_PLANS
            {
                *planned = Instant::now();
                if self.bottom.ahead(place).0 == 0 && parcels.left() > parcels.total() / 2 {
                    next.close();
                }
            }
            if worker.totals.metric == Metric::Kinds {
                kinds::add_moves(worker, batch, *remaining)?;
            }
            batch.iter().try_for_each(|(_, paths)| worker.totals.add(paths, *remaining, &[1]))
        })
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
