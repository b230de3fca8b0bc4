//! Writing a run into the file that holds an earlier one.
//!
//! New results are appended as they come, so a kill at any moment loses neither them nor the old
//! ones. Only at the end is the file put in order, by replacing it whole.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::merge::{Kept, Outdates, Rest, merge, retire_displaced};
use super::stored::StoredRun;
use crate::jobs::replace::folder_of;

pub struct Update {
    path: PathBuf,
    outdates: Outdates,
    /// The stored records that this run has not yet repeated byte for byte.
    stored: BufReader<StoredRun>,
    repeated_bytes: u64,
    stored_bytes: u64,
    /// This run's records, from the first that differs from the stored one.
    ordered: Option<BufWriter<File>>,
    has_appended: bool,
}

impl Update {
    /// The caller must be the only writer of the run at `path`, which must be plain UTF-8.
    pub fn open(path: &Path, outdates: Outdates) -> io::Result<Update> {
        let run = StoredRun::open(path)?;
        let stored_bytes = end_of_records(&run)?;
        if stored_bytes == 0 {
            retire_displaced(path)?;
        }
        Ok(Update {
            path: path.to_owned(),
            outdates,
            stored: BufReader::with_capacity(1 << 16, run.part(0..stored_bytes)),
            repeated_bytes: 0,
            stored_bytes,
            ordered: None,
            has_appended: false,
        })
    }

    /// Takes whole lines, and says whether the caller must now write them to `output`. `is_new` is
    /// false for what would be no loss to a kill.
    pub fn record(&mut self, lines: &[u8], is_new: bool, mut output: &File) -> io::Result<bool> {
        if self.repeated_bytes < self.stored_bytes {
            if self.ordered.is_none() {
                let mut stored = vec![0; lines.len()];
                if self.stored.read_exact(&mut stored).is_ok() && stored == lines {
                    self.repeated_bytes += lines.len() as u64;
                    return Ok(false);
                }
            }
            self.ordered()?.write_all(lines)?;
            if !is_new {
                return Ok(false);
            }
        }
        if !std::mem::replace(&mut self.has_appended, true) {
            // The old summary goes, and a line that a crash cut short.
            output.set_len(self.stored_bytes)?;
            output.seek(SeekFrom::End(0))?;
            let mut last = Vec::new();
            self.stored
                .get_ref()
                .part(self.stored_bytes.saturating_sub(1)..self.stored_bytes)
                .read_to_end(&mut last)?;
            output.write_all(if matches!(last[..], [] | [b'\n']) { b"" } else { b"\n" })?;
        }
        Ok(true)
    }

    /// Ends the run with the line that `summary` gives. `is_whole` says that all input was gone through.
    /// `output` must be the caller's last handle of the file.
    pub fn finish(
        mut self,
        is_whole: bool,
        mut output: File,
        summary: impl FnOnce(&Kept) -> io::Result<Vec<u8>>,
    ) -> io::Result<Kept> {
        if self.repeated_bytes == self.stored_bytes {
            self.record(b"", true, &output)?;
            return output.write_all(&summary(&Kept::default())?).map(|()| Kept::default());
        }
        self.ordered()?.flush()?;
        let new = StoredRun::of(self.ordered()?.get_ref().try_clone()?)?;
        let run = self.stored.get_ref().part(self.repeated_bytes..self.stored_bytes);
        let (in_order, kept) = merge(&self.path, new, Rest { run, outdates: self.outdates, is_whole }, summary)?;
        in_order.commit(|| drop((self, output))).map(|()| kept)
    }

    fn ordered(&mut self) -> io::Result<&mut BufWriter<File>> {
        let ordered = match self.ordered.take() {
            Some(ordered) => ordered,
            None => {
                let mut ordered = BufWriter::with_capacity(1 << 16, tempfile::tempfile_in(folder_of(&self.path))?);
                io::copy(&mut self.stored.get_ref().part(0..self.repeated_bytes), &mut ordered)?;
                ordered
            }
        };
        Ok(self.ordered.insert(ordered))
    }
}

/// Where the last line of `run` ends that is no summary. It is looked for near the end first, to spare a pass.
fn end_of_records(run: &StoredRun) -> io::Result<u64> {
    let (mut end, length) = (0, run.bytes.end);
    for near in [length.saturating_sub(1 << 16), 0] {
        let start = if near > 0 { near + BufReader::new(run.part(near..length)).skip_until(b'\n')? as u64 } else { 0 };
        run.part(start..length).scan(|heading, _, range| {
            end = if heading.is_none_or(|heading| heading.kind == "record") { range.end } else { end };
            Ok(())
        })?;
        if end > 0 {
            break;
        }
    }
    Ok(end)
}
