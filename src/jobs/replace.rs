//! Replacing a file so that it is whole, or as it was, whatever happens meanwhile.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// On Windows a virus scanner, or a reader of ours that is about to end, may hold a file for a moment.
const RETRIES: u32 = if cfg!(windows) { 40 } else { 0 };
const PAUSE: Duration = Duration::from_millis(50);

pub fn replace_file(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let mut replacement = Replacement::hidden(path)?;
    write(&mut replacement.file)?;
    replacement.commit(|| ())
}

/// New content under another name. That name follows from the file's, so what a killed run leaves is reused by the
/// next. The caller must be the file's only writer.
pub struct Replacement {
    pub file: File,
    pub draft: PathBuf,
    path: PathBuf,
    is_kept_unfinished: bool,
}

/// Where a run's output waits until it replaces the file at `path`.
pub fn waiting_file(path: &Path) -> PathBuf {
    resolved(path).with_added_extension("plyforge-new")
}

impl Replacement {
    /// One that is of no use unless it is committed.
    pub fn hidden(path: &Path) -> io::Result<Replacement> {
        let path = resolved(path);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Replacement::at(path.with_file_name(format!(".{name}.plyforge-draft")), path, false)
    }

    /// One that holds results, and stays even if it is never committed.
    pub fn waiting(path: &Path) -> io::Result<Replacement> {
        Replacement::at(waiting_file(path), resolved(path), true)
    }

    pub fn at(draft: PathBuf, path: PathBuf, is_kept_unfinished: bool) -> io::Result<Replacement> {
        // It is removed and not emptied, because it may be a link, or open for resuming.
        let _ = fs::remove_file(&draft);
        let file = File::create_new(&draft)?;
        if let Ok(old) = path.metadata() {
            let _ = file.set_permissions(old.permissions());
        }
        Ok(Replacement { file, draft, path, is_kept_unfinished })
    }

    /// Windows replaces an open file only on some file systems. On the others the caller must `close` its handles,
    /// and the same refusal then protects any other writer, as the caller's lock did.
    pub fn commit(mut self, close: impl FnOnce()) -> io::Result<()> {
        self.file.sync_all()?;
        let (mut close, mut retries) = (Some(close), 0..RETRIES);
        while let Err(error) = fs::rename(&self.draft, &self.path) {
            if error.kind() != ErrorKind::PermissionDenied || retries.next().is_none() {
                return Err(error);
            }
            close.take().map_or_else(|| std::thread::sleep(PAUSE), |close| close());
        }
        // The name may be another run's by now.
        self.is_kept_unfinished = true;
        // Windows and some network file systems cannot sync a folder.
        let _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        if !self.is_kept_unfinished {
            let _ = fs::remove_file(&self.draft);
        }
    }
}

/// A link must go on pointing at the file.
fn resolved(path: &Path) -> PathBuf {
    path.is_symlink().then(|| path.canonicalize().ok()).flatten().unwrap_or_else(|| path.to_owned())
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
