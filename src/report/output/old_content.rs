//! What becomes of what an output file holds.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::ownership::Marked;
use crate::jobs::replace::Replacement;
use crate::jobs::resume::{Kept, Outdates, Rest, StoredRun, Update, merge};

pub enum OldContent {
    Replaced(Replaced),
    /// The handle shares its position with the one that results are written to.
    Updated(File, Update),
}

/// A file that stays as it is until the run has ended. Meanwhile the new content waits beside it.
pub struct Replaced {
    /// It has the lock.
    old: File,
    path: PathBuf,
    purpose: String,
    /// For a run that can be resumed: whether it is the baseline of a gate, and how its results are outdated.
    earlier: Option<(bool, Outdates)>,
    new: Option<Replacement>,
}

impl Replaced {
    pub fn new(old: File, path: &Path, purpose: &str, earlier: Option<(bool, Outdates)>) -> Replaced {
        Replaced { old, path: path.to_owned(), purpose: purpose.to_owned(), earlier, new: None }
    }

    pub fn is_gating(&self) -> bool {
        self.earlier.is_some_and(|(is_gating, _)| is_gating)
    }

    /// Where the new content goes; none after the first call.
    pub fn start(&mut self) -> io::Result<Option<Box<dyn Write + Send>>> {
        if self.new.is_some() {
            return Ok(None);
        }
        let new = self.new.insert(Replacement::waiting(&self.path)?);
        Ok(Some(Box::new(Marked::new(new.file.try_clone()?, &new.draft, &self.purpose))))
    }

    /// Gives up the old content at once.
    pub fn empty(self) -> io::Result<Box<dyn Write + Send>> {
        self.old.set_len(0)?;
        Ok(Box::new(Marked::new(self.old, &self.path, &self.purpose)))
    }

    /// The file in which the new content waits.
    pub fn waiting_file(&self) -> Option<PathBuf> {
        self.new.as_ref().map(|new| new.draft.clone())
    }

    /// Whether stored results may have to stay beside the new ones.
    pub fn needs_merging(&self, is_whole: bool) -> bool {
        self.is_gating() || self.earlier.is_some() && !is_whole
    }

    pub fn commit(self) -> io::Result<()> {
        self.new.map_or(Ok(()), |new| new.commit(|| drop(self.old)))
    }

    /// The new content must be records alone, to which `summary` is added.
    pub fn merge(self, is_whole: bool, summary: impl FnOnce(&Kept) -> io::Result<Vec<u8>>) -> io::Result<Kept> {
        let Some((new, (_, outdates))) = self.waiting_file().zip(self.earlier) else { return Ok(Kept::default()) };
        let rest = Rest { run: StoredRun::open(&self.path)?, outdates, is_whole };
        let (merged, kept) = merge(&self.path, StoredRun::open(&new)?, rest, summary)?;
        merged.commit(|| drop(self))?;
        fs::remove_file(new).map(|()| kept)
    }
}
