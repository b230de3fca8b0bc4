//! Handing a level out in order, in parcels of whatever size each taker asks for.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::builder::SORT_BYTES;
use super::error::LevelError;
use super::group::Groups;
use super::level::Level;
use super::parcel::Parcel;
use super::run::RunMerge;

/// Offsets within a parcel have 32 bits.
const MOST_PARCEL_BYTES: usize = 1 << 31;

/// One pass over a level. Clones share it.
#[derive(Clone)]
pub struct ParcelQueue {
    level: Arc<Level>,
    total: u64,
    /// The part of the total that the holder of this handle is expected to take.
    share: f64,
    group_bytes: usize,
    rest: Arc<Mutex<Rest>>,
}

struct Rest {
    /// After an error no more is handed out, since what follows it cannot be found.
    stored: Result<RunMerge, LevelError>,
    /// Parcels that were cut off or given back; they go first.
    loose: Vec<Parcel>,
    size: u64,
}

impl ParcelQueue {
    /// A group that takes more than `group_bytes` to read comes in parts that are not merged with
    /// each other.
    pub fn new(level: Arc<Level>, group_bytes: usize) -> ParcelQueue {
        let rest = Rest { stored: RunMerge::new(level.runs()), loose: Vec::new(), size: level.size() };
        ParcelQueue { total: level.size(), share: 1.0, level, group_bytes, rest: Arc::new(Mutex::new(rest)) }
    }

    pub fn level(&self) -> &Level {
        &self.level
    }

    /// The sizes of all its parcels together.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// A handle for a processor that has about this `share` of the work.
    pub fn with_share(&self, share: f64) -> ParcelQueue {
        ParcelQueue { share, ..self.clone() }
    }

    /// The part of the total that is expected to go to this handle.
    pub fn expected(&self) -> u64 {
        (self.total as f64 * self.share) as u64
    }

    /// The sizes of the parcels that nobody has taken.
    pub fn left(&self) -> u64 {
        self.rest().size
    }

    /// About `size` positions, rounded up to whole groups so that no merging is lost. A group is cut
    /// only to stay within `most`. None when nothing is left.
    pub fn take(&self, size: usize, most: usize) -> Result<Option<Parcel>, LevelError> {
        let (size, most) = (size.clamp(1, most.max(1)), most.max(1));
        let mut rest = self.rest();
        let mut parcel = match rest.loose.pop() {
            Some(parcel) => parcel,
            None => self.read(&mut rest, |groups| groups.size() >= size)?,
        };
        rest.loose.extend(parcel.split_off(size, most));
        rest.size -= parcel.size() as u64;
        Ok((parcel.size() > 0).then_some(parcel))
    }

    /// The next `count` groups, from a queue that nothing else is taken from.
    pub fn take_groups(&self, count: usize) -> Result<Parcel, LevelError> {
        let mut rest = self.rest();
        let parcel = self.read(&mut rest, |groups| groups.ends.len() >= count)?;
        rest.size -= parcel.size() as u64;
        Ok(parcel)
    }

    /// Returns a parcel that its taker could not finish. It is cut anew for the next takers.
    pub fn give_back(&self, parcel: Parcel) {
        let mut rest = self.rest();
        rest.size += parcel.size() as u64;
        rest.loose.push(parcel);
    }

    fn read(&self, rest: &mut Rest, is_enough: impl Fn(&Groups) -> bool) -> Result<Parcel, LevelError> {
        let merge = rest.stored.as_mut().map_err(|error| error.clone())?;
        let groups = self.read_groups(merge, is_enough).inspect_err(|error| rest.stored = Err(error.clone()))?;
        Ok(Parcel::new(self.level.clone(), groups))
    }

    fn read_groups(&self, merge: &mut RunMerge, is_enough: impl Fn(&Groups) -> bool) -> Result<Groups, LevelError> {
        let mut groups = Groups::default();
        while let Some(rank) = merge.rank().filter(|_| !is_enough(&groups) && groups.bytes.len() < MOST_PARCEL_BYTES) {
            let (start, mut count) = (groups.bytes.len(), 0);
            let mut is_too_large = false;
            while merge.rank() == Some(rank) && !is_too_large {
                count += merge.copy_next(self.level.runs(), &mut groups.bytes)?;
                is_too_large = groups.bytes.len() - start + count * SORT_BYTES > self.group_bytes;
            }
            groups.ends.push((rank, groups.size() + count));
            if is_too_large {
                break;
            }
        }
        Ok(groups)
    }

    fn rest(&self) -> MutexGuard<'_, Rest> {
        self.rest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A queue of that parcel alone.
impl From<Parcel> for ParcelQueue {
    fn from(parcel: Parcel) -> ParcelQueue {
        let (level, size) = (parcel.level.clone(), parcel.size() as u64);
        let rest = Rest { stored: Ok(RunMerge::default()), loose: vec![parcel], size };
        ParcelQueue { level, total: size, share: 1.0, group_bytes: 0, rest: Arc::new(Mutex::new(rest)) }
    }
}
