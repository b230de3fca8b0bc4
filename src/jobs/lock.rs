//! Locks on files. The system takes one back when its process ends, however it ends.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lock {
    Granted,
    HeldByAnother,
    /// The file system says that it has no locks at all. Any other failure is an error.
    Unsupported,
}

pub fn try_lock(file: &File) -> io::Result<Lock> {
    match file.try_lock() {
        Ok(()) => Ok(Lock::Granted),
        Err(TryLockError::WouldBlock) => Ok(Lock::HeldByAnother),
        Err(TryLockError::Error(error)) if has_no_locks(&error) => Ok(Lock::Unsupported),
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

/// Opens or makes a file for writing, and keeps other writers out but no reader.
#[cfg(unix)]
pub fn open_as_only_writer(path: &std::path::Path) -> io::Result<(File, Lock)> {
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    try_lock(&file).map(|lock| (file, lock))
}

/// A lock would shut out readers here, our own among them. While the file is open, any other open for writing fails.
#[cfg(windows)]
pub fn open_as_only_writer(path: &std::path::Path) -> io::Result<(File, Lock)> {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_READ_AND_DELETE: u32 = 1 | 4;
    let file = File::options().write(true).create(true).truncate(false).share_mode(SHARE_READ_AND_DELETE).open(path)?;
    Ok((file, Lock::Granted))
}
