//! Counting the distinct positions of a ply, which is never stored.
//!
//! The positions in which one side is to move come by quiet moves from the one group in which that side waits, or by
//! a capture from some other group. So a level holds the ply before, and with each group the *arrivals*: the
//! positions that captures give its side. Each group then settles its own count. If that level fits neither memory
//! nor disk, each of several passes keeps only some classes of groups.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::budget::LEAST_WHOLE_LEVEL_BYTES;
use super::descent::{Bottom, Descent, Place, with_totals};
use super::host::{Host, Meter};
use super::simd::FILL;
use super::whole::WholeLevels;
use super::worker::{BlockGenerator, Worker};
use crate::backend::distinct::{self, Identity};
use crate::backend::{Audit, Metric, Stop, Tree, Watch};
use crate::chess::{Color, Position};
use crate::frontier::{
    Children, Families, Level, LevelBuilder, Men, Packed, ParcelQueue, Paths, Room, Side, SideFilter, SideOrder,
};

/// The levels above the one that is read get this part of the room.
const UPPER_PART: usize = 5;
/// Of the time of a pass.
const READING_FRACTION: f64 = 0.5;
/// What a ply costs, over the one before.
const GROWTH: f64 = 10.0;
const CLASSES: u64 = 1 << 32;
/// In the place of its paths, a stored position says what it is.
const PARENT: u128 = 1;
const ARRIVAL: u128 = 2;
/// Of a group's parents and of its arrivals, for the cross-check.
const SAMPLE_SIZE: usize = 32;
/// However little is allowed, a few parents' children must fit.
const LEAST_TABLE_BYTES: usize = 128 << 10;

#[derive(Clone, Copy)]
pub struct Census<'a> {
    pub host: &'a Host,
    pub identity: Identity,
    pub watch: &'a Watch,
    pub audit: &'a Audit,
}

enum Pass {
    /// With the fraction of the room that they `used`.
    Counted { positions: u64, used: f64 },
    /// When this fraction of the tree was `done`.
    Full { done: f64 },
}

impl Census<'_> {
    /// For each of `plies`. They share the levels above them, as far as those are small beside the room.
    pub fn count(self, root: &Position, plies: RangeInclusive<u8>) -> Result<Vec<u128>, Stop> {
        let (levels, last) = (WholeLevels { host: self.host, watch: &self.watch.muted() }, *plies.end());
        let mut level = levels.first(&[Tree::of(root, 0)], SideOrder::from_root(&root.into()))?;
        let (mut level_ply, mut may_go_on) = (0, true);
        let effort = |ply: u8| GROWTH.powi(i32::from(ply) - i32::from(last));
        let whole_effort: f64 = plies.clone().map(effort).sum();
        let count_ply = |ply: u8| {
            while may_go_on && level_ply + 2 < ply {
                self.watch.set_stage(format!("merging ply {}", level_ply + 1));
                match levels.next_within(&level, self.upper_room().part(2), self.audit, 0.0)? {
                    Some(next) => (level, level_ply) = (next, level_ply + 1),
                    None => may_go_on = false,
                }
            }
            let watch = &self.watch.part(effort(ply) / whole_effort);
            if ply < 2 {
                return distinct::by_reference(root, ply, self.identity, u64::MAX, watch);
            }
            Census { watch, ..self }.below(&level, ply - level_ply)
        };
        plies.map(count_ply).collect()
    }

    fn upper_room(self) -> Room {
        self.host.room().part(UPPER_PART)
    }

    /// For the ply that is `depth`, which is two or more, below `level`.
    fn below(self, level: &Arc<Level>, depth: u8) -> Result<u128, Stop> {
        let (mut distinct, mut first, mut width) = (0, 0, CLASSES);
        while first < CLASSES {
            let classes = first..(first + width).min(CLASSES);
            let watch = &self.watch.part((classes.end - first) as f64 / CLASSES as f64);
            match (Census { watch, ..self }).pass(level, depth, classes.clone())? {
                Pass::Counted { positions, used } => {
                    (distinct, first) = (distinct + u128::from(positions), classes.end);
                    width = if used < 1.0 / 3.0 { 2 * width } else { width };
                }
                Pass::Full { done } => {
                    watch.advance(-done * (1.0 - READING_FRACTION), 0.0);
                    width = (((classes.end - first) as f64 * (done * 0.8).clamp(0.01, 0.5)) as u64).max(1)
                }
            }
        }
        Ok(distinct)
    }

    fn pass(self, level: &Arc<Level>, depth: u8, classes: Range<u64>) -> Result<Pass, Stop> {
        let Census { host, watch, .. } = self;
        let (all, upper) = (host.room(), self.upper_room());
        let room = match classes.end - classes.start {
            // One class cannot be halved, so it is kept whatever it takes.
            1 => Room { memory: usize::MAX, disk: 0 },
            _ => Room { memory: (all.memory - upper.memory).max(LEAST_WHOLE_LEVEL_BYTES), disk: all.disk - upper.disk },
        };
        let last = host.builder((1..depth).fold(level.kind(), |kind, _| kind.one_ply_down()), room);
        let (fraction, mut done) = (1.0 - READING_FRACTION, 0.0);
        let mut finish = |place: &Place| {
            watch.set_stage("merging the last ply but one");
            host.fill(&place.parcels, &last, Meter { watch, fraction: place.fraction }, &|worker, batch| {
                self.store_children(worker, batch.positions(), &last, &classes)
            })?;
            done += place.fraction / fraction * (1.0 - place.parcels.left() as f64 / place.parcels.total() as f64);
            // Any stop ends the descent.
            if last.is_full() { Err(Stop::Interrupted) } else { Ok(()) }
        };
        let descent = Descent { host, bottom: Bottom::PliesLeft { plies: 2, cost: GROWTH }, watch };
        let descend = || descent.run_from(level.clone(), depth, upper, fraction, &mut finish);
        let outcome = with_totals(host, 1, depth, Metric::Nodes, descend);
        if last.is_full() {
            return watch.check().map(|()| Pass::Full { done });
        }
        outcome?;
        let last = Arc::new(last.finish());
        let used = (last.memory() as f64 + last.disk() as f64) / (room.memory as f64 + room.disk as f64);
        watch.set_stage(format!("counting the {}", self.identity.name()));
        Ok(Pass::Counted { positions: self.read(&last)?, used })
    }

    /// Stores the children of `parents`, and what their captures lead to.
    fn store_children(
        self,
        worker: &mut Worker,
        mut parents: &[Packed],
        level: &LevelBuilder,
        classes: &Range<u64>,
    ) -> Result<(), Stop> {
        let Worker { children, generator, draft, leaf, .. } = worker;
        let (table, memory) = (self.host.budget.children(), self.host.budget.draft(level.room().memory));
        let (mut block, mut made) =
            (generator.spare.pop().unwrap_or_default(), generator.spare.pop().unwrap_or_default());
        let mut kept = Vec::new();
        let mut store = |kept: &mut Vec<Packed>, count: u128| {
            if self.identity == Identity::Diagrams {
                kept.iter_mut().for_each(|position| *position = without_idle_rights(*position, count));
            }
            if classes.end - classes.start < CLASSES {
                kept.retain(|position| classes.contains(&(position.group() >> 32)));
            }
            draft
                .add(level, kept.len(), |index| kept[index], |_| [Paths { tree: 0, count }], memory)
                .map(|()| kept.clear())
        };
        while !parents.is_empty() {
            if self.audit.is_due() {
                self.check_children(parents[leaf.rng.below(parents.len())], generator, children)?;
            }
            parents = &parents[children.make(generator, parents, table)..];
            for positions in children.positions().chunks(FILL) {
                kept.extend_from_slice(positions);
                store(&mut kept, PARENT)?;
                block.fill(positions.iter().copied());
                let mut next = 0;
                while next < block.len() {
                    next = leaf.kernels.capture(&block, next, &mut made);
                    kept.extend(made.iter().map(|(child, _)| child.passed()));
                    store(&mut kept, ARRIVAL)?;
                }
            }
        }
        generator.spare.extend([made, block]);
        Ok(())
    }

    fn read(self, level: &Arc<Level>) -> Result<u64, Stop> {
        let (parcels, distinct) = (ParcelQueue::new(level.clone(), usize::MAX), AtomicU64::new(0));
        self.host.pool.repeat(false, |worker| {
            self.watch.check()?;
            let Some(parcel) = self.host.take(&parcels, usize::MAX)? else { return Ok(false) };
            let (sides, mut parents, mut arrivals) = (level.sides_to_move(), Vec::new(), Vec::new());
            for group in parcel.groups()? {
                parents.clear();
                arrivals.clear();
                for (rank, stored) in group.positions() {
                    let what = stored.union()?;
                    if what & PARENT != 0 {
                        parents.push(rank);
                    }
                    if what & ARRIVAL != 0 {
                        arrivals.push(rank);
                    }
                }
                let group = Candidates { waiting: group.waiting, sides, parents: &parents, arrivals: &arrivals };
                distinct.fetch_add(self.count_group(&mut worker.families, group), Relaxed);
                if self.audit.is_due() {
                    self.check_group(worker, group)?;
                }
            }
            self.watch.advance(READING_FRACTION * parcel.size() as f64 / parcels.total() as f64, 0.0);
            Ok(true)
        })?;
        Ok(distinct.into_inner())
    }

    /// A group whose children do not fit is counted by classes of them.
    fn count_group(self, families: &mut Families, Candidates { waiting, sides, parents, arrivals }: Candidates) -> u64 {
        let memory = self.host.budget.last_children(0).max(LEAST_TABLE_BYTES);
        let mut count_class = |class: Option<(u64, u64)>| {
            let filter = SideFilter { diagrams: self.identity == Identity::Diagrams, class };
            let parents = parents.iter().map(|&rank| sides[rank as usize]);
            let arrivals = arrivals.iter().map(|&rank| Men::flipped(sides[rank as usize]));
            families.count_distinct(Men::flipped(waiting), parents, arrivals, (&filter, memory))
        };
        let (mut counted, mut classes) = (count_class(None), 1);
        loop {
            if let Some(counted) = counted {
                return counted;
            }
            classes *= 2;
            counted = (0..classes).map(|class| count_class(Some((class, classes)))).sum();
        }
    }

    /// Has the reference confirm what is stored for `parent`: its children, and the captures of one of them.
    fn check_children(
        self,
        parent: Packed,
        generator: &mut BlockGenerator,
        children: &mut Children,
    ) -> Result<(), Stop> {
        children.make(generator, &[parent], usize::MAX);
        let made = Vec::from_iter(children.positions().iter().map(|child| child.unpack_as(Color::Black)));
        self.audit.check_children(&parent, &made, false)?;
        let Some(&child) = children.positions().get(parent.digest() as usize % made.len().max(1)) else {
            return Ok(());
        };
        let (mut block, mut captures) =
            (generator.spare.pop().unwrap_or_default(), generator.spare.pop().unwrap_or_default());
        block.fill([child].into_iter());
        generator.kernels.capture(&block, 0, &mut captures);
        let made = Vec::from_iter(captures.iter().map(|(child, _)| child.unpack_as(Color::Black)));
        generator.spare.extend([captures, block]);
        self.audit.check_children(&child, &made, true)
    }

    /// Has the reference count a part of `group` again. Neighbours share many children.
    fn check_group(self, worker: &mut Worker, group: Candidates) -> Result<(), Stop> {
        let [parents, arrivals] = [group.parents, group.arrivals].map(|ranks| {
            let first = worker.leaf.rng.below(ranks.len().saturating_sub(SAMPLE_SIZE) + 1);
            &ranks[first..ranks.len().min(first + SAMPLE_SIZE)]
        });
        let counted = self.count_group(&mut worker.families, Candidates { parents, arrivals, ..group });
        let position = |&rank: &u32| Side::join(group.waiting, group.sides[rank as usize]);
        let parents = Vec::from_iter(parents.iter().map(position));
        let arrivals = Vec::from_iter(arrivals.iter().map(|rank| position(rank).passed().unpack_as(Color::Black)));
        self.audit.check_distinct(&parents, &arrivals, self.identity, counted)
    }
}

/// A diagram has no castling rights. A parent keeps those of its side to move, which still give moves.
fn without_idle_rights(position: Packed, what: u128) -> Packed {
    let Packed { ours, diagonal, straight, special } = position;
    let rooks = straight & special & !diagonal & if what == PARENT { !ours } else { !0 };
    Packed { special: special ^ rooks, ..position }
}

/// The sides to move of a stored group, by their ranks.
#[derive(Clone, Copy)]
struct Candidates<'a> {
    waiting: Side,
    sides: &'a [Side],
    parents: &'a [u32],
    arrivals: &'a [u32],
}
