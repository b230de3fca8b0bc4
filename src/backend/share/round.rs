//! One level while it is being counted: who gets how much of it, what is out, and what has come back.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use plyforge_core::backend::cpu::SharedLevel;
use plyforge_core::backend::{Stop, Watch, add_weighted};

use super::plan::{Ability, Forecast, HOST};
use crate::backend::device::{CargoCounts, Order};
use crate::backend::trial::Trial;
use crate::frontier::{Parcel, ParcelQueue};

/// Where no merging is lost: shorter parcels are mostly latency, and longer ones gain nothing.
const PARCEL_SECONDS: (f64, f64) = (0.004, 0.25);
/// Of the last level. Where a round trip alone takes too long, parcels must not shrink to nothing.
const FEWEST_POSITIONS: f64 = 2048.0;
/// Positions differ in cost, so one parcel says only so much about the next.
const FASTEST_GROWTH: f64 = 4.0;
/// Where merging is lost, a parcel is this part of its taker's due, but at least the other part of its share.
const LOSSY_PARTS: (f64, f64) = (0.7, 1.0 / 16.0);
/// What one thread unpacks at a time.
const SLICE_POSITIONS: u64 = 4096;
/// A rate is believed once it has been measured for this long.
const TELLING_SECONDS: f64 = 0.02;

static LOANS: AtomicU64 = AtomicU64::new(0);

/// A parcel that is out, in slices. The round keeps a copy, to hand out again if it does not come back.
#[derive(Clone)]
pub struct Loan {
    id: u64,
    taker: usize,
    pub slices: Vec<Parcel>,
    /// What the rest of its taker's share should take; 0 until its parcels have taken long enough to tell.
    pub seconds_to_go: f64,
    size: u64,
    since: Instant,
}

/// A taker's standing in the round. Sizes and rates are in positions of the level.
struct Pace {
    ability: Ability,
    /// It takes parcels only when nobody else can.
    is_reserve: bool,
    measured: Option<f64>,
    last_size: f64,
    /// A position is a node on a device for each tree that has it.
    nodes_per_position: f64,
    /// Over the whole round: its parcels, their positions, and their seconds.
    record: (u32, u64, f64),
}

/// What a device must know of a round.
pub struct Brief {
    pub order: Order,
    pub trees: usize,
    pub trial: Trial,
}

pub struct Round {
    pub brief: Arc<Brief>,
    parcels: ParcelQueue,
    work: Forecast,
    /// Whether each parcel is merged by itself, the host's too.
    pub is_lossy: bool,
    /// It is advanced by sizes.
    progress: Watch,
    started: Instant,
    /// The positions that were left at the start, less those that went out as loans.
    for_host: u64,
    paces: BTreeMap<usize, Pace>,
    loans: Vec<Loan>,
    /// Since when the queue has been seen to be empty.
    emptied: Option<Instant>,
    /// What the devices have counted, by tree and column.
    pub totals: Vec<u128>,
}

impl Round {
    pub fn new(brief: Brief, level: &SharedLevel, work: Forecast) -> Round {
        Round {
            totals: vec![0; brief.trees * brief.order.metric.columns(brief.order.depth)],
            brief: brief.into(),
            parcels: level.parcels().clone(),
            work,
            is_lossy: level.has_levels_below(),
            progress: level.progress(),
            started: Instant::now(),
            for_host: level.parcels().left(),
            paces: BTreeMap::new(),
            loans: Vec::new(),
            emptied: None,
        }
    }

    /// Makes `taker` one, or notes that it has been measured anew.
    pub fn admit(&mut self, taker: usize, ability: Ability, is_reserve: bool) {
        let nodes_per_position = self.brief.trees.min(4) as f64;
        let new = Pace { ability, is_reserve, measured: None, last_size: 0.0, nodes_per_position, record: (0, 0, 0.0) };
        self.paces.entry(taker).or_insert(new).ability = ability;
    }

    /// Takes back all that `taker` has, and gives it no more.
    pub fn dismiss(&mut self, taker: usize) {
        self.paces.remove(&taker);
        for loan in self.loans.extract_if(.., |loan| loan.taker == taker) {
            self.for_host += loan.size;
            loan.slices.into_iter().rev().for_each(|slice| self.parcels.give_back(slice));
            self.emptied = None;
        }
        if self.paces.values().all(|pace| pace.is_reserve) {
            self.paces.values_mut().for_each(|pace| pace.is_reserve = false);
        }
    }

    pub fn is_over(&self) -> bool {
        self.parcels.left() == 0 && self.loans.is_empty()
    }

    /// The part of the work that `taker` should get; none if it is not one.
    pub fn share(&self, taker: usize) -> Option<f64> {
        self.paces.get(&taker).filter(|pace| !pace.is_reserve)?;
        let takers = self.paces.iter().filter(|(_, pace)| !pace.is_reserve);
        Some(self.rate(taker) / takers.map(|(&taker, _)| self.rate(taker)).sum::<f64>())
    }

    /// How long the host alone would still take, once that can be told.
    pub fn host_seconds(&self) -> Option<f64> {
        Some(self.parcels.left() as f64 / self.measured(HOST)?)
    }

    /// The next parcel for `taker`; none if it has its due for now. Parcels shrink as the level runs out, so that all
    /// takers end together.
    pub fn lend(&mut self, taker: usize) -> Result<Option<Loan>, Stop> {
        let (Some(share), left, held) = (self.share(taker), self.parcels.left(), self.held(taker)) else {
            return Ok(None);
        };
        let due = share * (left + self.loans.iter().map(|loan| loan.size).sum::<u64>()) as f64 - held;
        // Few large parcels are sized best at the last moment.
        if left == 0 || held > 0.0 && (due < 1.0 || self.is_lossy) {
            return Ok(None);
        }
        let (rate, pace) = (self.rate(taker), &self.paces[&taker]);
        let seconds_to_go = if pace.record.2 > PARCEL_SECONDS.1 { due / rate } else { 0.0 };
        let part = |part: f64| if share == 1.0 { due } else { due * part };
        let wanted = if self.is_lossy {
            part(LOSSY_PARTS.0).max(self.parcels.total() as f64 * share * LOSSY_PARTS.1)
        } else {
            let grown = part(0.5).min(pace.last_size * FASTEST_GROWTH);
            let fewest = FEWEST_POSITIONS * self.tried(taker) / pace.ability.rate;
            grown.clamp(rate * PARCEL_SECONDS.0, rate * PARCEL_SECONDS.1).max(fewest)
        };
        let ability = Ability { hold: pace.ability.hold / pace.nodes_per_position, ..pace.ability };
        let largest = self.work.largest_parcel(self.brief.order.depth, ability);
        let wanted = wanted.min(due).min(largest).ceil().max(1.0) as u64;

        let (mut slices, mut size) = (Vec::new(), 0);
        // The host merges within one slice. Cutting a group loses merging, so a slice may run over to end with one.
        let at_once = if taker == HOST { wanted } else { SLICE_POSITIONS };
        while size < wanted
            && (taker != HOST || size == 0)
            && let Some(slice) = self.parcels.take(at_once.min(wanted - size) as usize, (2 * wanted - size) as usize)?
        {
            size += slice.size() as u64;
            slices.push(slice);
        }
        if size == 0 {
            return Ok(None);
        }
        self.for_host -= size;
        self.paces.entry(taker).and_modify(|pace| pace.last_size = size as f64);
        self.loans.push(Loan {
            id: LOANS.fetch_add(1, Relaxed),
            taker,
            slices,
            seconds_to_go,
            size,
            since: Instant::now(),
        });
        Ok(self.loans.last().cloned())
    }

    /// False once it has been taken back, and for one of another round.
    pub fn is_out(&self, loan: &Loan) -> bool {
        self.loans.iter().any(|open| open.id == loan.id)
    }

    /// Closes a loan that is out and took `seconds`. A device gives what it `counted`, and learns the nodes of its last
    /// ply.
    pub fn settle(&mut self, loan: &Loan, counted: Option<&CargoCounts>, seconds: f64) -> Result<f64, Stop> {
        self.loans.retain(|open| open.id != loan.id);
        if let Some(pace) = self.paces.get_mut(&loan.taker) {
            pace.measured = Some(loan.size as f64 / seconds.max(1e-9));
            pace.nodes_per_position = counted.map_or(1.0, |counted| (counted.nodes as f64 / loan.size as f64).max(1.0));
            pace.record = (pace.record.0 + 1, pace.record.1 + loan.size, pace.record.2 + seconds);
        }
        let Some(CargoCounts { trees, counts, .. }) = counted else { return Ok(0.0) };
        let Order { depth, metric, .. } = self.brief.order;
        let (columns, mut nodes) = (metric.columns(depth), 0.0);
        for (tree, counts) in trees.iter().zip(counts.chunks(columns)) {
            let mut totals = self.totals[tree * columns..].iter_mut().zip(counts);
            totals.try_for_each(|(total, &count)| add_weighted(total, 1, count))?;
            nodes += metric.nodes(counts, depth) as f64;
        }
        self.progress.advance(loan.size as f64, nodes);
        Ok(nodes)
    }

    /// A device that has kept the others waiting for as long as they would take for its parcels. So one that is slow or
    /// hangs costs them at most twice that. This gives the one that is nearest to it, and the seconds that it has left.
    pub fn next_overdue(&mut self) -> Option<(usize, f64)> {
        if self.parcels.left() == 0 {
            self.emptied.get_or_insert_with(Instant::now);
        }
        let hopeful_rate = |&other: &usize| self.measured(other).unwrap_or(self.tried(other));
        let patience = |&Loan { taker, since, .. }: &Loan| {
            let others = self.paces.keys().filter(|&&other| other != taker).map(hopeful_rate);
            let held = self.held(taker);
            let waited = match self.emptied {
                Some(emptied) => emptied.elapsed().as_secs_f64(),
                // Only a reserve can be idle, and a device that is at work is not hurried for that.
                None => since.elapsed().as_secs_f64() - FASTEST_GROWTH * held / self.rate(taker) - 1.0,
            };
            (taker, held / others.fold(0.0, |sum, rate| sum + rate) - waited)
        };
        self.loans.iter().map(patience).min_by(|one, other| one.1.total_cmp(&other.1))
    }

    /// For each taker: its parcels, their positions and their seconds. The host's own small ones count as one.
    pub fn records(&self) -> impl Iterator<Item = (usize, (u32, u64, f64))> {
        let of_host = (1, self.for_host - self.parcels.left(), self.host_time());
        let record = move |taker, pace: &Pace| if taker == HOST && !self.is_lossy { of_host } else { pace.record };
        self.paces.iter().map(move |(&taker, pace)| (taker, record(taker, pace)))
    }

    fn host_time(&self) -> f64 {
        (self.emptied.unwrap_or_else(Instant::now) - self.started).as_secs_f64()
    }

    fn held(&self, taker: usize) -> f64 {
        self.loans.iter().filter(|loan| loan.taker == taker).map(|loan| loan.size as f64).sum()
    }

    fn measured(&self, taker: usize) -> Option<f64> {
        if taker != HOST || self.is_lossy {
            return self.paces.get(&taker)?.measured;
        }
        let (taken, seconds) = (self.for_host - self.parcels.left(), self.host_time());
        (seconds > TELLING_SECONDS && taken > 0).then(|| taken as f64 / seconds)
    }

    /// Until it has been measured on this level, a taker is judged by its trial, and by how those of the others held.
    fn rate(&self, taker: usize) -> f64 {
        self.measured(taker).unwrap_or_else(|| {
            let known = self.paces.keys().filter_map(|&other| Some((self.measured(other)?, self.tried(other))));
            let (measured, tried) = known.fold((0.0, 0.0), |sums, rates| (sums.0 + rates.0, sums.1 + rates.1));
            self.tried(taker) * if tried > 0.0 { measured / tried } else { 1.0 }
        })
    }

    fn tried(&self, taker: usize) -> f64 {
        self.work.rate(self.brief.order.depth, self.paces[&taker].ability)
    }
}
