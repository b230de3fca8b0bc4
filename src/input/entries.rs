//! The records of several files, one after another.

use std::collections::VecDeque;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::bytes::{Archive, Content};
use super::file::File;
use super::kept::{Kept, KeptColumns, Survey};
use super::options::ReadOptions;
use super::record::Entry;
use crate::notation::{Diagnostic, Word};

/// The records, of however many files, that are read before the columns of `--keep` are chosen.
const SURVEYED: usize = 4096;

/// A stream of records. It is `Send`.
pub struct Entries {
    waiting: std::vec::IntoIter<PathBuf>,
    /// The zip that is being read, and its name.
    archive: Option<(Archive, String)>,
    current: Option<File>,
    options: Arc<ReadOptions>,
    size: Option<u64>,
    bytes_read: Arc<AtomicU64>,
    keeper: Option<Keeper>,
}

/// Gives every record the same kept columns.
struct Keeper {
    columns: KeptColumns,
    surveyed: VecDeque<Entry>,
    /// The last fields as they were read and as they were arranged, which the positions of a game share.
    last: (Arc<Kept>, Arc<Kept>),
}

impl Entries {
    /// `-` is standard input. Each file is opened when its turn comes.
    pub fn from_paths(paths: &[PathBuf], options: ReadOptions) -> Entries {
        let size_of = |path: &PathBuf| match path.metadata() {
            _ if is_standard_input(path) => None,
            Ok(metadata) => metadata.is_file().then_some(metadata.len()),
            Err(_) => Some(0),
        };
        let size = paths.iter().map(size_of).sum();
        Entries {
            waiting: Vec::from(paths).into_iter(),
            archive: None,
            current: None,
            options: Arc::new(options),
            size,
            bytes_read: Arc::default(),
            keeper: None,
        }
    }

    /// Reads `bytes` as a file called `name`.
    pub fn from_bytes(name: &str, bytes: Vec<u8>, options: ReadOptions) -> Entries {
        let mut entries = Entries { size: Some(bytes.len() as u64), ..Entries::from_paths(&[], options) };
        entries.begin(name, Content::of_stream(Cursor::new(bytes), &entries.bytes_read));
        entries
    }

    /// Tells, at any later time, the share of the input's bytes that has been read, when the size is known.
    pub fn share_read(&self) -> impl Fn() -> Option<f64> + use<> {
        let (size, bytes_read) = (self.size.filter(|&size| size > 0), self.bytes_read.clone());
        move || Some((bytes_read.load(Ordering::Relaxed) as f64 / size? as f64).min(1.0))
    }

    fn begin(&mut self, name: &str, content: io::Result<Content>) {
        let content = match content {
            Ok(Content::Zip(file)) => match Archive::open(file) {
                Ok(archive) if archive.is_empty() => Ok(Content::Text(Box::new(io::empty()))),
                Ok(archive) => return self.archive = Some((archive, name.to_owned())),
                Err(error) => Err(error),
            },
            content => content,
        };
        self.current = Some(File::open(name, content, &self.options));
    }

    /// Begins the next member of an archive. A fault in the archive is a file of its own.
    fn begin_member(&mut self, mut archive: Archive, name: String) {
        let Some(next) = archive.next() else { return };
        self.current = Some(match next {
            Ok((member, stream)) => {
                File::open(&format!("{name}/{member}"), Content::of_stream(stream, &Arc::default()), &self.options)
            }
            Err(error) => File::open(&name, Err(error), &self.options),
        });
        self.archive = Some((archive, name));
    }

    #[inline(always)]
    fn next_as_read(&mut self) -> Option<Entry> {
        loop {
            if let Some(entry) = self.current.as_mut().and_then(File::next) {
                return Some(entry);
            }
            self.current = None;
            if let Some((archive, name)) = self.archive.take() {
                self.begin_member(archive, name);
                continue;
            }
            let path = self.waiting.next()?;
            if is_standard_input(&path) {
                self.begin("<stdin>", Content::of_stream(io::stdin(), &self.bytes_read));
            } else {
                let file = std::fs::File::open(&path);
                self.begin(&path.to_string_lossy(), file.and_then(|file| Content::of_file(file, &self.bytes_read)));
            }
        }
    }

    fn survey(&mut self) -> Keeper {
        let mut surveyed: VecDeque<Entry> = std::iter::from_fn(|| self.next_as_read()).take(SURVEYED).collect();
        let keep = &self.options.keep;
        let read = surveyed.iter().filter_map(|entry| entry.source.kept.as_ref()).flat_map(|kept| &kept.others);
        let ahead = self.current.iter_mut().flat_map(File::look_ahead).flat_map(|draft| &draft.fields);
        let (mut survey, mut missing) = (Survey::new(keep), Vec::from_iter(&keep.names));
        for field in read.chain(ahead.filter(|field| keep.wants(&field.name))) {
            survey.add(field);
            missing.retain(|name| !name.eq_ignore_ascii_case(&field.name));
        }
        if let Some(first) = surveyed.front_mut() {
            let message = |name| format!("--keep names {}, which the first records do not have", Word::whole(name));
            first.source.warnings.extend(missing.iter().map(|name| Diagnostic::new("not-found", message(name))));
        }
        Keeper { columns: survey.columns(), surveyed, last: Default::default() }
    }

    #[inline(never)]
    fn next_with_columns(&mut self) -> Option<Entry> {
        let mut keeper = self.keeper.take().unwrap_or_else(|| self.survey());
        let mut next = keeper.surveyed.pop_front().or_else(|| self.next_as_read());
        if let Some(Entry { source, .. }) = &mut next {
            let read = source.kept.take().unwrap_or_default();
            if !Arc::ptr_eq(&read, &keeper.last.0) {
                let arranged = Kept::arrange(&read.others, &keeper.columns, &mut source.warnings);
                keeper.last = (read, Arc::new(arranged));
            }
            source.kept = Some(keeper.last.1.clone());
        }
        self.keeper = Some(keeper);
        next
    }
}

impl Iterator for Entries {
    type Item = Entry;

    #[inline]
    fn next(&mut self) -> Option<Entry> {
        if self.options.keep.is_any() { self.next_with_columns() } else { self.next_as_read() }
    }
}

fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}
