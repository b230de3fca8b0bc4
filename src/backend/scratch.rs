//! The disk space for levels that do not fit in memory.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Once, OnceLock};

use crate::frontier::Disk;

/// What a user should hear about the disk. Each kind is told once.
pub enum ScratchEvent<'a> {
    InUse { folder: &'a Path, limit: u64 },
    LimitReached { limit: u64, cause: LimitCause<'a> },
    Failed { folder: &'a Path, error: &'a io::Error },
}

/// What set the limit, and so what the user could change.
pub enum LimitCause<'a> {
    Given,
    FreeSpace { folder: &'a Path },
    FileSize,
}

#[derive(Debug)]
pub struct Scratch {
    folder: Option<PathBuf>,
    given_limit: Option<u64>,
    default_limit: OnceLock<u64>,
    tell: fn(ScratchEvent),
    told: [Once; 3],
}

impl Default for Scratch {
    fn default() -> Scratch {
        Scratch::new(None, None, |_| ())
    }
}

impl Scratch {
    /// By default it is the user's cache folder, since the temporary one is often memory, and half
    /// of the space that is free there.
    pub fn new(folder: Option<PathBuf>, limit: Option<u64>, tell: fn(ScratchEvent)) -> Scratch {
        let told = std::array::from_fn(|_| Once::new());
        Scratch { folder, given_limit: limit, default_limit: OnceLock::new(), tell, told }
    }

    pub fn is_off(&self) -> bool {
        self.given_limit == Some(0)
    }

    fn folder(&self) -> PathBuf {
        self.folder.clone().or_else(dirs::cache_dir).unwrap_or_else(std::env::temp_dir)
    }
}

impl Disk for Scratch {
    fn limit(&self) -> u64 {
        let default = || *self.default_limit.get_or_init(|| (free_space(&self.folder()) / 2).max(1));
        self.given_limit.unwrap_or_else(default).min(largest_file())
    }

    fn open(&self) -> io::Result<File> {
        let folder = self.folder();
        let file = fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder))?;
        self.told[0].call_once(|| (self.tell)(ScratchEvent::InUse { folder: &folder, limit: self.limit() }));
        Ok(file)
    }

    fn fell_short(&self, error: Option<&io::Error>) {
        match error {
            None => self.told[1].call_once(|| {
                let (folder, limit) = (&self.folder(), self.limit());
                let cause = match self.given_limit {
                    _ if limit == largest_file() => LimitCause::FileSize,
                    Some(_) => LimitCause::Given,
                    None => LimitCause::FreeSpace { folder },
                };
                (self.tell)(ScratchEvent::LimitReached { limit, cause });
            }),
            Some(error) => {
                self.told[2].call_once(|| (self.tell)(ScratchEvent::Failed { folder: &self.folder(), error }))
            }
        }
    }
}

/// On the disk that holds `folder`, or would if it were made. If that is unknown, writing will tell.
pub fn free_space(folder: &Path) -> u64 {
    let folder = std::path::absolute(folder).unwrap_or_default();
    folder.ancestors().find_map(|folder| fs4::available_space(folder).ok()).unwrap_or(u64::MAX)
}

/// A write past `ulimit -f` would end the process.
fn largest_file() -> u64 {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::Fsize).current.unwrap_or(u64::MAX);
    #[cfg(not(unix))]
    u64::MAX
}
