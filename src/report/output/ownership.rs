//! Telling whether a file is one that plyforge wrote, and for what.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::engine::process::LOG_HEADING;
use crate::jobs::resume::StoredRun;

const HEAD_BYTES: u64 = 1 << 16;

/// A field that only one command's records have, for the runs that other commands read.
const STORED_RUNS: [(&str, &str); 4] =
    [("score", "max_points"), ("analyze --engine", "best"), ("bench", "contender"), ("verify", "counts")];

/// Whether the file at `path` was written for `purpose`: a command and its format, or the name of an option.
///
/// Most outputs have no room for a heading, so each is marked in an extended attribute, with a hash that any edit
/// breaks. A copy has no mark, but JSON, JUnit and logs also tell by their first lines what they are.
pub fn was_written_for(purpose: &str, path: &Path) -> io::Result<bool> {
    if let Some(mark) = attribute::read(path)
        && let Some((marked, hash)) = mark.rsplit_once(' ')
        && blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().to_hex().as_str() == hash
    {
        return Ok(marked == purpose);
    }
    let mut head = Vec::new();
    StoredRun::open(path)?.take(HEAD_BYTES).read_to_end(&mut head)?;
    let head = String::from_utf8_lossy(&head);
    Ok(match purpose.rsplit_once(' ') {
        Some((command, "json")) => is_run_of(command, &head),
        Some((command, "junit")) => head
            .lines()
            .nth(1)
            .is_some_and(|line| line.starts_with(&format!("<testsuites name=\"plyforge {command}\""))),
        _ => purpose == "--log" && head.starts_with(LOG_HEADING),
    })
}

fn is_run_of(command: &str, head: &str) -> bool {
    let is_ours = |line: &str| line.starts_with(r#"{"type":""#) && line.contains(r#"","format_version":"#);
    let is_result = |line: &&str| line.starts_with(r#"{"type":"record""#) && !line.contains(r#""status":"error""#);
    // `generate` has counts too, and no status.
    let author = |line: &str| {
        let has = |field: &str| line.contains(&format!("\"{field}\":"));
        STORED_RUNS.into_iter().find(|&(_, field)| has(field) && has("status")).map(|(name, _)| name)
    };
    let wanted = STORED_RUNS.into_iter().map(|(name, _)| name).find(|&name| name == command);
    head.lines().next().is_some_and(is_ours) && head.lines().find(is_result).is_none_or(|line| author(line) == wanted)
}

/// A new file, whose mark is kept true at each flush.
pub struct Marked {
    file: File,
    path: PathBuf,
    purpose: String,
    content: blake3::Hasher,
}

impl Marked {
    pub fn new(file: File, path: &Path, purpose: &str) -> Marked {
        Marked { file, path: path.to_owned(), purpose: purpose.to_owned(), content: blake3::Hasher::new() }
    }
}

impl Write for Marked {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.content.update(&bytes[..written]);
        Ok(written)
    }

    /// Where a file system keeps no mark, the file is only harder to replace.
    fn flush(&mut self) -> io::Result<()> {
        let _ = attribute::write(&self.path, &format!("{} {}", self.purpose, self.content.finalize()));
        Ok(())
    }
}

#[cfg(unix)]
mod attribute {
    use std::path::Path;

    const NAME: &str = "user.plyforge";

    pub fn read(path: &Path) -> Option<String> {
        String::from_utf8(xattr::get_deref(path, NAME).ok()??).ok()
    }

    pub fn write(path: &Path, mark: &str) -> std::io::Result<()> {
        xattr::set_deref(path, NAME, mark.as_bytes())
    }
}

/// A named stream of the file.
#[cfg(windows)]
mod attribute {
    use std::path::Path;

    pub fn read(path: &Path) -> Option<String> {
        std::fs::read_to_string(format!("{}:plyforge", path.display())).ok()
    }

    pub fn write(path: &Path, mark: &str) -> std::io::Result<()> {
        // Where this name of the main stream means nothing, as under Wine, the mark would be a stray file.
        std::fs::metadata(format!("{}::$DATA", path.display()))?;
        std::fs::write(format!("{}:plyforge", path.display()), mark)
    }
}
