//! Where levels go when memory ends.

use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use super::error::LevelError;

/// Scratch space, which the program that embeds the frontier provides.
pub trait Disk: Send + Sync + std::fmt::Debug {
    /// The most bytes that may be in use at once.
    fn limit(&self) -> u64;

    /// A new file for reading and writing, which the system removes however the process ends.
    fn open(&self) -> io::Result<File>;

    /// Hears that the disk was needed and did not serve, so that less will be merged. There is no
    /// error if it was only the limit that was reached.
    fn fell_short(&self, error: Option<&io::Error>);
}

/// Some bytes of a [`ScratchFile`]. The checksum stays in memory, out of the disk's reach.
pub(super) struct Extent {
    offset: u64,
    pub len: usize,
    checksum: u64,
}

pub(super) struct ScratchFile {
    file: Mutex<File>,
    len: u64,
}

impl ScratchFile {
    pub fn new(file: File) -> ScratchFile {
        ScratchFile { file: Mutex::new(file), len: 0 }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// All writing comes before any reading.
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<Extent> {
        self.file.get_mut().unwrap_or_else(PoisonError::into_inner).write_all(bytes)?;
        let extent = Extent { offset: self.len, len: bytes.len(), checksum: checksum(bytes) };
        self.len += bytes.len() as u64;
        Ok(extent)
    }

    /// Gives back the space of a write that failed. Nothing may be appended after it.
    pub fn cut_back(&mut self, len: u64) {
        let _ = self.file.get_mut().unwrap_or_else(PoisonError::into_inner).set_len(len);
        self.len = len;
    }

    pub fn read(&self, extent: &Extent, bytes: &mut Vec<u8>) -> Result<(), LevelError> {
        bytes.clear();
        bytes.reserve_exact(extent.len);
        bytes.resize(extent.len, 0);
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let read = file.seek(SeekFrom::Start(extent.offset)).and_then(|_| file.read_exact(bytes));
        read.map_err(|error| LevelError::Unreadable(error.to_string()))?;
        if checksum(bytes) == extent.checksum { Ok(()) } else { Err(LevelError::damaged()) }
    }
}

fn checksum(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}
