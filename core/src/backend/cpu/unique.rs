//! Counting the distinct positions of the last ply.
//!
//! That ply is stored as a level, and read back. If it fits neither memory nor disk, each of
//! several passes over the tree keeps only some classes of positions.

use std::ops::Range;
use std::sync::Arc;

use super::budget::LEAST_WHOLE_LEVEL_BYTES;
use super::descent::{Bottom, Descent, Place, with_totals};
use super::host::{Host, Meter};
use super::whole::WholeLevels;
use crate::backend::{Metric, Stop, Tree, Watch};
use crate::frontier::{LevelBuilder, LevelKind, Room, SideOrder};

/// The levels above the last get this part of the room.
const UPPER_PART: usize = 5;
/// Of the time of a pass.
const READING_FRACTION: f64 = 0.25;

pub fn count(host: &Host, tree: &Tree, watch: &Watch) -> Result<u128, Stop> {
    if tree.depth == 0 {
        let levels = WholeLevels { host, watch };
        let roots = levels.first(std::slice::from_ref(tree), SideOrder::default())?;
        return Ok(levels.survey(&roots, 1.0)?.positions().into());
    }
    let (mut distinct, mut first, mut width) = (0, 0, LevelBuilder::CLASSES);
    while first < LevelBuilder::CLASSES {
        let classes = first..(first + width).min(LevelBuilder::CLASSES);
        let fraction = |classes: u64| classes as f64 / LevelBuilder::CLASSES as f64;
        watch.begin_step(fraction(first), fraction(classes.end - first));
        match pass(host, tree, classes.clone(), watch)? {
            Pass::Counted { positions, used } => {
                (distinct, first) = (distinct + u128::from(positions), classes.end);
                width = if used < 1.0 / 3.0 { 2 * width } else { width };
            }
            Pass::Full { done } => {
                width = (((classes.end - first) as f64 * (done * 0.8).clamp(0.01, 0.5)) as u64).max(1)
            }
        }
    }
    Ok(distinct)
}

enum Pass {
    /// With the fraction of the room that they `used`.
    Counted { positions: u64, used: f64 },
    /// When this fraction of the tree was `done`.
    Full { done: f64 },
}

fn pass(host: &Host, tree: &Tree, classes: Range<u64>, watch: &Watch) -> Result<Pass, Stop> {
    let levels = WholeLevels { host, watch };
    let (all, upper) = (host.room(), host.room().part(UPPER_PART));
    let room = Room { memory: (all.memory - upper.memory).max(LEAST_WHOLE_LEVEL_BYTES), disk: all.disk - upper.disk };
    let order = tree.roots.first().map(|root| SideOrder::from_root(&root.position)).unwrap_or_default();
    let kind = (0..tree.depth).fold(LevelKind { trees: 1, merge: true, order }, |kind, _| kind.one_ply_down());
    let last = match classes.end - classes.start {
        // One class cannot be halved, so it is kept whatever it takes.
        1 => host.builder(kind, Room { memory: usize::MAX, disk: 0 }),
        _ => levels.builder(kind, room),
    };
    let last = last.keeping(classes);

    let (fraction, mut done) = (1.0 - READING_FRACTION, 0.0);
    let mut finish = |place: &Place| {
        watch.set_stage("merging the last ply");
        host.expand(&place.parcels, &last, Meter { watch, fraction: place.fraction }, &|_, _| Ok(()))?;
        done += place.fraction / fraction * (1.0 - place.parcels.left() as f64 / place.parcels.total() as f64);
        // Any stop ends the descent.
        if last.is_full() { Err(Stop::Interrupted) } else { Ok(()) }
    };
    let descent = Descent { host, bottom: Bottom::PliesLeft { plies: 1, cost: 1.0 }, watch };
    let outcome = with_totals(host, 1, tree.depth, Metric::Nodes, || {
        descent.run(&[&tree.roots], tree.depth, true, upper, fraction, &mut finish)
    });
    if last.is_full() {
        return watch.check().map(|()| Pass::Full { done });
    }
    outcome?;
    let last = Arc::new(last.finish());
    let used = (last.memory() as f64 + last.disk() as f64) / (room.memory as f64 + room.disk as f64);
    watch.set_stage("counting the distinct positions");
    Ok(Pass::Counted { positions: levels.survey(&last, READING_FRACTION)?.positions(), used })
}
