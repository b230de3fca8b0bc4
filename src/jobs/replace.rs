//! Replacing a file so that it is whole, or as it was, whatever happens meanwhile.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

/// On Windows a virus scanner, or a reader of ours that is about to end, may hold a file for a moment.
const RETRIES: u32 = if cfg!(windows) { 40 } else { 0 };
const PAUSE: Duration = Duration::from_millis(50);

pub fn replace_file(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        // A pipe or a device holds nothing to lose, and must not be replaced.
        return write(&mut File::create(path)?);
    }
    Replacement::write(path, write)?.commit(|| ())
}

/// New content on the disk, under a hidden name.
pub struct Replacement {
    file: NamedTempFile,
    path: PathBuf,
}

impl Replacement {
    pub fn write(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<Replacement> {
        // A link must go on pointing at the file.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        // Temporary files are private by default, and the folder may be shared among users.
        let mut file = tempfile::Builder::new().make_in(folder_of(&path), |path| File::create_new(path))?;
        if let Ok(old) = path.metadata() {
            let _ = file.as_file().set_permissions(old.permissions());
        }
        write(file.as_file_mut())?;
        file.as_file().sync_all()?;
        Ok(Replacement { file, path })
    }

    /// Windows replaces an open file only on some file systems. On the others the caller must `close` its handles,
    /// and the same refusal then protects any other writer, as the caller's lock did.
    pub fn commit(mut self, close: impl FnOnce()) -> io::Result<()> {
        let (mut close, mut retries) = (Some(close), 0..RETRIES);
        while let Err(error) = fs::rename(self.file.path(), &self.path) {
            if error.kind() != ErrorKind::PermissionDenied || retries.next().is_none() {
                return Err(error);
            }
            close.take().map_or_else(|| std::thread::sleep(PAUSE), |close| close());
        }
        self.file.disable_cleanup(true);
        // Windows and some network file systems cannot sync a folder.
        let _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
