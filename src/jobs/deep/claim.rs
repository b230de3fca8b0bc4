//! The locks that keep two workers off one unit.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::jobs::lock::{Lock, try_lock};

/// The right to count a unit.
pub struct Claim {
    _lock: File,
    /// Whether another worker may have had the unit before.
    pub was_claimed_before: bool,
}

pub enum Attempt {
    Granted(Claim),
    HeldByAnother,
    Unsupported,
}

pub fn attempt(path: &Path) -> io::Result<Attempt> {
    let existed = path.exists();
    path.parent().map(fs::create_dir_all).transpose()?;
    // Windows cannot lock a file that is open only for appending. One of another user's can still be read.
    let file = match File::options().write(true).create(true).truncate(false).open(path) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied && path.is_file() => File::open(path)?,
        opened => opened?,
    };
    Ok(match try_lock(&file)? {
        Lock::Granted => {
            // Another worker may have come and gone since the look above, so each holder leaves a byte.
            let was_claimed_before = existed || file.metadata()?.len() > 0;
            let _ = file.set_len(1);
            Attempt::Granted(Claim { _lock: file, was_claimed_before })
        }
        Lock::HeldByAnother => Attempt::HeldByAnother,
        Lock::Unsupported => Attempt::Unsupported,
    })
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
