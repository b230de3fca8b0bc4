//! Writing a run into the file that holds an earlier one.
//!
//! New results are appended as they come, so a kill at any moment loses neither them nor the old
//! ones. Only at the end is the file put in order, by replacing it whole.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::earlier::{Earlier, Part, displaced_file};
use super::lines::scan;
use crate::jobs::replace::{Replacement, folder_of, replace_file};

pub struct Update {
    path: PathBuf,
    /// The stored records that this run has not yet repeated byte for byte.
    stored: BufReader<Part>,
    repeated_bytes: u64,
    stored_bytes: u64,
    /// This run's records, from the first that differs from the stored one.
    ordered: Option<BufWriter<File>>,
    has_appended: bool,
}

/// The stored results that a run did not replace.
#[derive(Clone, Debug, Default)]
pub struct Kept {
    /// Those for records that it did not reach, which stay in the file.
    pub in_place: u64,
    /// Those for other claims or limits, and the file that they were moved to.
    pub displaced: Option<(u64, PathBuf)>,
}

impl Update {
    /// The caller must be the only writer of the run at `path`.
    pub fn open(path: &Path) -> io::Result<Update> {
        let file = Arc::new(File::open(path)?);
        let stored_bytes = end_of_records(&file)?;
        let displaced = displaced_file(path);
        if stored_bytes == 0 && displaced.exists() {
            // It belongs to a run that was removed, and must not pass for a part of this one.
            let numbered = (1..).map(|number| displaced.with_added_extension(number.to_string()));
            numbered.into_iter().find(|name| !name.exists()).map_or(Ok(()), |name| fs::rename(&displaced, name))?;
        }
        let stored = BufReader::with_capacity(1 << 16, Part(file, 0..stored_bytes));
        Ok(Update {
            path: path.to_owned(),
            stored,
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
            let last = self.part(self.stored_bytes.saturating_sub(1), self.stored_bytes).bytes().next().transpose()?;
            output.write_all(if last.is_none_or(|last| last == b'\n') { b"" } else { b"\n" })?;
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
        let mut kept = Kept::default();
        if self.repeated_bytes == self.stored_bytes {
            self.record(b"", true, &output)?;
            return output.write_all(&summary(&kept)?).map(|()| kept);
        }
        self.ordered()?.flush()?;
        let mut ordered = self.ordered()?.get_ref().try_clone()?;
        let in_order = Replacement::write(&self.path, |file| {
            ordered.rewind()?;
            io::copy(&mut ordered, file)?;
            let (mut now, displaced, mut count) = (Earlier::default(), tempfile::tempfile_in(self.folder())?, 0);
            now.add(ordered)?;
            let (mut file, mut aside) = (BufWriter::new(&*file), BufWriter::new(&displaced));
            scan(self.part(self.repeated_bytes, self.stored_bytes), |old, line, _| {
                let (line, is_covered) = (line.trim_ascii_end(), now.covers(&old.file));
                let mut successors =
                    now.lines_at(&old.file, old.line.unwrap_or(0), old.fen.as_deref().unwrap_or("-")).peekable();
                let is_displaced = successors.peek().is_some() || is_whole && is_covered;
                if successors.any(|new| new == line || outdates(new, line)) || !is_result(&parse(line)) {
                    return Ok(());
                }
                *(if is_displaced { &mut count } else { &mut kept.in_place }) += 1;
                (if is_displaced { &mut aside } else { &mut file }).write_all(&[line, b"\n"].concat())
            })?;
            aside.rewind()?;
            if count > 0 {
                let path = displaced_file(&self.path);
                replace_file(&path, |file| {
                    if path.exists() {
                        io::copy(&mut File::open(&path)?, file)?;
                    }
                    io::copy(&mut &displaced, file).map(drop)
                })?;
                kept.displaced = Some((count, path));
            }
            file.write_all(&summary(&kept)?).and_then(|()| file.flush())
        })?;
        in_order.commit(|| drop((self, output))).map(|()| kept)
    }

    fn ordered(&mut self) -> io::Result<&mut BufWriter<File>> {
        let ordered = match self.ordered.take() {
            Some(ordered) => ordered,
            None => {
                let mut ordered = BufWriter::with_capacity(1 << 16, tempfile::tempfile_in(self.folder())?);
                io::copy(&mut self.part(0, self.repeated_bytes), &mut ordered)?;
                ordered
            }
        };
        Ok(self.ordered.insert(ordered))
    }

    fn part(&self, start: u64, end: u64) -> BufReader<Part> {
        BufReader::new(Part(self.stored.get_ref().0.clone(), start..end))
    }

    fn folder(&self) -> &Path {
        folder_of(&self.path)
    }
}

/// Where the last record of `run` ends. It is looked for near the end first, to spare a pass over the file.
fn end_of_records(run: &Arc<File>) -> io::Result<u64> {
    let mut end = 0;
    for near in [run.metadata()?.len().saturating_sub(1 << 16), 0] {
        let mut rest = BufReader::new(Part(run.clone(), near..u64::MAX));
        let start = if near > 0 { near + rest.skip_until(b'\n')? as u64 } else { 0 };
        scan(rest, |heading, _, range| {
            end = if heading.kind == "record" { start + range.end } else { end };
            Ok(())
        })?;
        if end > 0 {
            break;
        }
    }
    Ok(end)
}

fn parse(line: &[u8]) -> Value {
    serde_json::from_slice(line).unwrap_or_default()
}

fn is_result(record: &Value) -> bool {
    record["type"] != "summary"
        && record["status"] != "skipped"
        && record["status"] != "error"
        && record["fault"].is_null()
}

/// Whether `new` answers all that `old` did, for the same player or engine under the same limits.
fn outdates(new: &[u8], old: &[u8]) -> bool {
    let (new, old) = (parse(new), parse(old));
    let depths = |record: &Value| {
        let checked = ["counts", "stats"].into_iter().flat_map(|list| record[list].as_array()).flatten();
        Vec::from_iter(checked.map(|count| (count["depth"].clone(), count["column"].clone())))
    };
    let is_same = |field: &&str| new.pointer(field) == old.pointer(field);
    let question = [
        "/engine",
        "/player",
        "/limits",
        "/early_stop",
        "/go_mate",
        "/expected/best",
        "/expected/avoid",
        "/expected/mate",
        "/expected/points",
    ];
    is_result(&new) && question.iter().all(is_same) && depths(&old).iter().all(|depth| depths(&new).contains(depth))
}
