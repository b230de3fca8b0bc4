//! A last level that the host's threads and other processors count together.

use super::descent::{Bottom, Descent, Outlook, Place, plies};
use super::host::{Host, LastPlies, Meter};
use super::kinds::Kinds;
use super::merged::{self, Merged};
use super::walk::{self, Walk};
use crate::backend::{Audit, Metric, Stop, Watch};
use crate::frontier::ParcelQueue;

/// Finishing a position three plies from the end, over expanding one.
const COST_OF_THREE_PLIES: f64 = 2.5;
/// And what each further ply multiplies that by.
const COST_OF_A_PLY: f64 = 10.0;
/// The same for statistics, from their own last level.
const COST_OF_STATISTICS: f64 = 15.0;

/// How the host counts, whatever it is given.
#[derive(Clone, Copy)]
pub struct Counting<'a> {
    pub host: &'a Host,
    pub merge: bool,
    pub metric: Metric,
    pub watch: &'a Watch,
    pub audit: &'a Audit,
}

impl Counting<'_> {
    /// For a last level that is `plies` from the end, or else the one that suits the host alone.
    pub fn bottom(&self, plies: Option<u8>) -> Bottom<'static> {
        let own = merged::PLIES;
        let cost = match self.metric {
            _ if !self.merge && plies.is_none() => return walk::bottom(self.host.pool.size(), own),
            Metric::Nodes => COST_OF_THREE_PLIES,
            Metric::Kinds => COST_OF_STATISTICS,
        };
        let plies = plies.unwrap_or(own);
        Bottom::PliesLeft { plies, cost: cost * COST_OF_A_PLY.powi(i32::from(plies) - i32::from(own)) }
    }

    /// Calls `finish` with what suits positions that are `remaining` plies from the end. The levels leave `spare` bytes.
    pub fn with_last_plies<T>(&self, remaining: u8, spare: usize, finish: impl FnOnce(&dyn LastPlies) -> T) -> T {
        let (audit, memory) = (self.audit, self.host.budget.last_children(spare));
        match self.metric {
            _ if !self.merge || remaining != merged::PLIES => finish(&Walk { audit, watch: self.watch }),
            Metric::Nodes => finish(&Merged { audit, memory }),
            Metric::Kinds => finish(&Kinds { audit, memory }),
        }
    }
}

/// What shares the host's last levels with other processors.
pub trait Sharer: Sync {
    /// How far from the end the level should be that is handed out; none for the one that suits the host alone.
    fn plies_left(&self, outlook: Outlook) -> Option<u8>;

    /// Sees to it that all the parcels of `level` are counted.
    fn count(&self, level: &SharedLevel) -> Result<(), Stop>;

    /// Whether the host may count trees that are too shallow to repay storing them.
    fn host_counts(&self) -> bool {
        true
    }
}

/// The host's threads take it all.
pub struct Alone;

impl Sharer for Alone {
    fn plies_left(&self, _: Outlook) -> Option<u8> {
        None
    }

    fn count(&self, level: &SharedLevel) -> Result<(), Stop> {
        level.count_on_cpu(level.parcels())
    }
}

/// Processors share it by taking parcels, each as much at a time as suits its speed.
pub struct SharedLevel<'a> {
    counting: Counting<'a>,
    place: &'a Place,
}

impl<'a> SharedLevel<'a> {
    pub(super) fn new(counting: Counting<'a>, place: &'a Place) -> SharedLevel<'a> {
        counting.watch.set_stage(format!("counting the last {}", plies(place.remaining)));
        SharedLevel { counting, place }
    }

    pub fn parcels(&self) -> &ParcelQueue {
        &self.place.parcels
    }

    pub fn outlook(&self) -> Outlook {
        self.place.outlook()
    }

    /// Whether the host stores more levels to count a part of it.
    pub fn has_levels_below(&self) -> bool {
        self.counting.merge && self.place.remaining > merged::PLIES
    }

    /// A watch that is advanced by the sizes of parcels.
    pub fn progress(&self) -> Watch {
        self.counting.watch.part(self.fraction_of(1))
    }

    /// Has the host's threads count `parcels` until none are left, and report their progress. That is
    /// the level's own queue or, if it has levels below, one parcel of it.
    pub fn count_on_cpu(&self, parcels: &ParcelQueue) -> Result<(), Stop> {
        let Counting { host, watch, .. } = self.counting;
        let mut finish = |place: &Place| {
            let meter = Meter { watch, fraction: place.fraction };
            let spare = place.room.beside(place.parcels.level()).memory;
            self.counting.with_last_plies(place.remaining, spare, |last| {
                host.finish(&place.parcels, place.remaining, last, meter)
            })
        };
        let fraction = self.fraction_of(parcels.total());
        let place = Place { parcels: parcels.clone(), fraction, ..self.place.clone() };
        if !self.has_levels_below() {
            return finish(&place);
        }
        // The shared level stays, though this part of it is done with.
        let place = Place { room: place.room.beside(parcels.level()), ..place };
        Descent { host, bottom: self.counting.bottom(None), watch }.descend(place, &mut finish)
    }

    /// Adds what other processors have counted: for each of the level's trees, its columns from this ply on.
    pub fn add(&self, counts: &[u128]) -> Result<(), Stop> {
        let totals = &mut self.counting.host.pool.first_worker().totals;
        let by_tree = counts.chunks(self.counting.metric.columns(self.place.remaining));
        by_tree.enumerate().try_for_each(|(tree, counts)| totals.add_last(tree, counts))
    }

    fn fraction_of(&self, size: u64) -> f64 {
        self.place.fraction * size as f64 / self.parcels().total() as f64
    }
}
