//! The locks that keep two workers off one unit.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;

/// The right to count a unit. The system takes it back when the process ends, however it ends.
pub struct Claim {
    _lock: File,
    /// Whether another worker may have had the unit before.
    pub was_claimed_before: bool,
}

pub enum Attempt {
    Granted(Claim),
    HeldByAnother,
    /// The file system says that it has no locks at all.
    Unsupported,
}

pub fn attempt(path: &Path) -> io::Result<Attempt> {
    let was_claimed_before = path.exists();
    path.parent().map(fs::create_dir_all).transpose()?;
    // Windows cannot lock a file that is open only for appending. One of another user's can still be read.
    let file = match File::options().write(true).create(true).truncate(false).open(path) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied && path.is_file() => File::open(path)?,
        opened => opened?,
    };
    match file.try_lock() {
        Ok(()) => Ok(Attempt::Granted(Claim { _lock: file, was_claimed_before })),
        Err(TryLockError::WouldBlock) => Ok(Attempt::HeldByAnother),
        Err(TryLockError::Error(error)) if has_no_locks(&error) => Ok(Attempt::Unsupported),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn has_no_locks(error: &io::Error) -> bool {
    // NFS without its lock service.
    #[cfg(unix)]
    if error.raw_os_error() == Some(rustix::io::Errno::NOLCK.raw_os_error()) {
        return true;
    }
    error.kind() == ErrorKind::Unsupported
}

#[cfg(test)]
#[test]
fn a_claim_is_held_by_one_at_a_time_and_a_failure_grants_none() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("claims/000000");
    let Ok(Attempt::Granted(first)) = attempt(&path) else { panic!("not granted") };
    assert!(!first.was_claimed_before && matches!(attempt(&path), Ok(Attempt::HeldByAnother)));
    drop(first);
    assert!(matches!(attempt(&path), Ok(Attempt::Granted(Claim { was_claimed_before: true, .. }))));
    assert!(attempt(&path.join("below a file")).is_err());
}
