//! Cutting a level into units, while it is read once from end to end.

use std::ops::Range;
use std::sync::Arc;

use plyforge_core::backend::{Stop, Watch};

use super::unit_writer::UnitWriter;
use crate::frontier::{Level, Parcel, ParcelQueue};

/// Some groups, and which of the level's distinct positions they hold.
type Held = (Range<u64>, Parcel);

/// The positions of one unit.
pub struct Cut {
    positions: Range<u64>,
    parcels: Vec<Held>,
    level: Arc<Level>,
}

impl Cut {
    pub fn positions(&self) -> u64 {
        self.positions.end - self.positions.start
    }

    pub fn file(self, watch: &Watch) -> Result<Vec<u8>, Stop> {
        let mut writer = UnitWriter::for_positions(self.positions() as usize);
        for (mut indices, parcel) in self.parcels {
            for group in parcel.groups()? {
                watch.check()?;
                let own = group.positions().zip(&mut indices).filter(|(_, index)| self.positions.contains(index));
                writer.push_group(group.waiting, own.map(|(position, _)| position))?;
            }
        }
        Ok(writer.finish(self.level.sides_to_move()))
    }
}

/// At most `units` of them, none empty. `group_sizes` are those of the level's survey.
pub fn cuts(level: &Arc<Level>, group_sizes: &[u32], units: usize) -> impl Iterator<Item = Result<Cut, Stop>> + use<> {
    let (queue, level) = (ParcelQueue::new(level.clone(), usize::MAX), level.clone());
    let starts = group_starts(group_sizes);
    let (mut held, mut groups_taken) = (Vec::<Held>::new(), 0);
    ranges(&starts, units).into_iter().map(move |positions| {
        let groups = starts.partition_point(|&start| start < positions.end);
        // The last group is taken apart from the others, since the next unit may need it too.
        for end in [groups - 1, groups] {
            if end > groups_taken {
                held.push((starts[groups_taken]..starts[end], queue.take_groups(end - groups_taken)?));
                groups_taken = end;
            }
        }
        let shared = held.iter().filter(|(indices, _)| indices.end > positions.end).cloned().collect();
        Ok(Cut { positions, parcels: std::mem::replace(&mut held, shared), level: level.clone() })
    })
}

/// And then the end.
fn group_starts(sizes: &[u32]) -> Vec<u64> {
    let mut starts = vec![0];
    sizes.iter().enumerate().for_each(|(group, &size)| starts.push(starts[group] + u64::from(size)));
    starts
}

/// Runs of about equal length. One ends where a group does, if that is near.
fn ranges(starts: &[u64], units: usize) -> Vec<Range<u64>> {
    let total = starts[starts.len() - 1];
    let units = total.min(units as u64);
    let border = |unit: u64| {
        let even = (u128::from(unit) * u128::from(total) / u128::from(units)) as u64;
        let next_start = starts[starts.partition_point(|&start| start < even)];
        if next_start < (even + total / units / 2).min(total) { next_start } else { even }
    };
    (0..units).map(|unit| border(unit)..border(unit + 1)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_cover_every_position_once_and_spare_small_groups() {
        for units in [1, 2, 13, 60, 993, 994, 5000] {
            let runs = ranges(&group_starts(&[7; 142]), units);
            assert_eq!(runs.len(), units.min(994));
            assert!(runs.iter().all(|run| !run.is_empty()));
            assert!(runs.iter().cloned().flatten().eq(0..994));
            assert!(units > 60 || runs.iter().all(|run| run.start % 7 == 0));
        }
        assert!(ranges(&[0], 8).is_empty());
    }
}
