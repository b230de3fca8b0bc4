//! A last level that the host's threads and other processors count together.

use super::descent::{Bottom, Descent, Place, plies};
use super::host::{Host, LastPlies, Meter};
use super::kinds::{self, Kinds};
use super::merged::{self, Merged};
use super::parcel::Litter;
use super::walk::{self, Walk};
use crate::backend::query::for_each_root;
use crate::backend::{Audit, Metric, Stop, Tree, Watch};
use crate::frontier::{Parcel, ParcelQueue};

/// Finishing a position three plies from the end, over expanding one.
const COST_OF_THREE_PLIES: f64 = 2.5;
/// And what each further ply multiplies that by.
const COST_OF_A_PLY: f64 = 10.0;
/// The same for statistics, from their own last level.
const COST_OF_STATISTICS: f64 = 1.5;

/// How far from the end the host's own last level is.
pub fn last_plies(metric: Metric) -> u8 {
    match metric {
        Metric::Nodes => merged::PLIES,
        Metric::Kinds => kinds::PLIES,
    }
}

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
    /// For a last level that is `plies` from the end.
    pub fn bottom(&self, plies: u8) -> Bottom {
        let cost = match self.metric {
            _ if !self.merge => return walk::bottom(self.host.pool.size(), plies),
            Metric::Nodes => COST_OF_THREE_PLIES,
            Metric::Kinds => COST_OF_STATISTICS,
        };
        Bottom::PliesLeft {
            plies,
            cost: cost * COST_OF_A_PLY.powi(i32::from(plies) - i32::from(last_plies(self.metric))),
        }
    }

    /// Calls `finish` with what suits positions that are `remaining` plies from the end.
    pub fn with_last_plies<T>(&self, remaining: u8, finish: impl FnOnce(&dyn LastPlies) -> T) -> T {
        let (audit, memory) = (self.audit, self.host.budget.last_children());
        match self.metric {
            _ if !self.merge || remaining != last_plies(self.metric) => finish(&Walk { audit, watch: self.watch }),
            Metric::Nodes => finish(&Merged { audit, memory }),
            Metric::Kinds => finish(&Kinds { audit, memory }),
        }
    }
}

/// Takers share it by taking from `parcels`, each as much at a time as suits its speed.
pub struct SharedLevel<'a> {
    pub parcels: ParcelQueue,
    pub plies_left: u8,
    counting: Counting<'a>,
    place: &'a Place,
    /// Where the level's trees begin in the caller's list.
    first_tree: usize,
}

impl<'a> SharedLevel<'a> {
    pub(super) fn new(counting: Counting<'a>, place: &'a Place, first_tree: usize) -> SharedLevel<'a> {
        counting.watch.set_stage(format!("counting the last {}", plies(place.remaining)));
        SharedLevel { parcels: place.parcels.clone(), plies_left: place.remaining, counting, place, first_tree }
    }

    /// Has the host's threads count `parcels` until none are left, and report their progress. That is
    /// the level's own queue or, with merging and more than three plies left, one parcel of it.
    pub fn count_on_cpu(&self, parcels: &ParcelQueue) -> Result<(), Stop> {
        let Counting { host, watch, merge, metric, .. } = self.counting;
        let mut finish = |place: &Place| {
            let meter = Meter { watch, fraction: place.fraction };
            self.counting
                .with_last_plies(place.remaining, |last| host.finish(&place.parcels, place.remaining, last, meter))
        };
        let place =
            Place { parcels: parcels.clone(), fraction: self.fraction_of(parcels.total()), ..self.place.clone() };
        if !merge || place.remaining <= last_plies(metric) {
            return finish(&place);
        }
        // The shared level stays, though this part of it is done with.
        let place = Place { room: place.room.beside(parcels.level()), ..place };
        Descent { host, bottom: self.counting.bottom(last_plies(metric)), watch }.descend(place, &mut finish)
    }

    /// A parcel as trees of `plies_left` plies, each with its index in the caller's list.
    pub fn trees(&self, parcel: &Parcel) -> Result<Vec<(usize, Tree)>, Stop> {
        let mut trees = vec![Tree { roots: Vec::new(), depth: self.plies_left }; self.parcels.level().kind().trees];
        for_each_root(parcel, |tree, root| trees[tree].roots.push(root))?;
        Ok((self.first_tree..).zip(trees).filter(|(_, tree)| !tree.roots.is_empty()).collect())
    }

    /// The fraction of the watch's step that a parcel stands for.
    pub fn fraction(&self, parcel: &Parcel) -> f64 {
        self.fraction_of(parcel.size() as u64)
    }

    /// Adds the counts of `parcel` to the totals, and makes it the next part of a level that has three plies left.
    pub fn turn_over(&self, parcel: &mut Litter) -> Result<(), Stop> {
        let Counting { host, watch, .. } = self.counting;
        debug_assert_eq!(self.plies_left, merged::PLIES);
        watch.advance(self.fraction_of(parcel.size), parcel.add_to_totals(host)?);
        parcel.refill(host, &self.parcels)
    }

    fn fraction_of(&self, size: u64) -> f64 {
        self.place.fraction * size as f64 / self.parcels.total() as f64
    }
}
