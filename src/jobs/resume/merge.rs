//! Putting a run's records in the place of an earlier run's, so that no stored result is lost.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::earlier::{Earlier, displaced_file};
use super::stored::{Keyed, StoredRun, parse_result};
use crate::jobs::replace::{Replacement, folder_of, replace_file, waiting_file};

/// Whether the first line makes the second needless.
pub type Outdates = fn(&[u8], &[u8]) -> bool;

pub fn outdates<T: Keyed>(new: &[u8], old: &[u8]) -> bool {
    let covers = || parse_result::<T>(new).zip(parse_result(old)).is_some_and(|(new, old)| new.covers(&old));
    new == old || is_result(new) && covers()
}

/// The stored results that a run did not replace.
#[derive(Clone, Debug, Default)]
pub struct Kept {
    /// Those for records that it did not reach, which stay in the file.
    pub in_place: u64,
    /// Those for another question, and the file that they were moved to.
    pub displaced: Option<(u64, PathBuf)>,
}

/// What is stored besides a run's own records.
pub struct Rest {
    pub run: StoredRun,
    pub outdates: Outdates,
    /// Whether the run went through all its input, so that a record which it did not meet has left its file.
    pub is_whole: bool,
}

/// The new content of `path`: the records of `new`, what stays of `rest`, and the line that `summary` gives.
pub fn merge(
    path: &Path,
    new: StoredRun,
    rest: Rest,
    summary: impl FnOnce(&Kept) -> io::Result<Vec<u8>>,
) -> io::Result<(Replacement, Kept)> {
    let (replacement, mut kept) = (Replacement::hidden(path)?, Kept::default());
    let (mut now, mut before) = (Earlier::default(), Earlier::default());
    let (aside_path, aside) = (displaced_file(path), tempfile::tempfile_in(folder_of(path))?);
    now.add(&new)?;
    // It may hold damaged lines alone.
    let _ = before.add_if_present(&aside_path);
    let (mut file, mut moved, mut count) = (BufWriter::new(replacement.file.try_clone()?), BufWriter::new(&aside), 0);
    io::copy(&mut new.clone(), &mut file)?;
    rest.run.scan(|heading, line, _| {
        let line = line.trim_ascii_end();
        let mut is_displaced = true;
        if let Some(old) = heading {
            let (number, fen) = (old.line.unwrap_or(0), old.fen.as_deref().unwrap_or("-"));
            let is_covered = rest.is_whole && now.covers(&old.file);
            let mut successors = now.lines_at(&old.file, number, fen).peekable();
            is_displaced = successors.peek().is_some() || is_covered;
            let outdates = |new| (rest.outdates)(new, line);
            if old.kind != "record" || successors.any(outdates) || !is_result(line) {
                return Ok(());
            }
            if is_displaced && before.lines_at(&old.file, number, fen).any(outdates) {
                return Ok(());
            }
        }
        *(if is_displaced { &mut count } else { &mut kept.in_place }) += 1;
        let line = [line, b"\n"].concat();
        if is_displaced { moved.write_all(&line) } else { file.write_all(&line) }
    })?;
    moved.flush()?;
    drop(before);
    if count > 0 {
        replace_file(&aside_path, |file| {
            if aside_path.exists() {
                io::copy(&mut File::open(&aside_path)?, file)?;
            }
            io::copy(&mut StoredRun::of(aside.try_clone()?)?, file).map(drop)
        })?;
        kept.displaced = Some((count, aside_path));
    }
    file.write_all(&summary(&kept)?).and_then(|()| file.flush())?;
    Ok((replacement, kept))
}

/// The displaced results of a run that was removed must not pass for a part of the next.
pub(super) fn retire_displaced(run: &Path) -> io::Result<()> {
    let _ = fs::remove_file(waiting_file(run));
    let displaced = displaced_file(run);
    let mut numbered = (1..).map(|number| displaced.with_added_extension(number.to_string()));
    match numbered.find(|name| !name.exists()) {
        Some(name) if displaced.exists() => fs::rename(&displaced, name),
        _ => Ok(()),
    }
}

/// False for a record that took no work, or that a fault cut short.
fn is_result(record: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Outcome {
        status: Option<String>,
        fault: Option<IgnoredAny>,
    }
    let is_empty = |it: Outcome| it.fault.is_some() || matches!(it.status.as_deref(), Some("skipped" | "error"));
    !parse_result(record).is_some_and(is_empty)
}
