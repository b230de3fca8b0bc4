//! The records of several files, one after another.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Entry;
use super::bytes::Stream;
use super::file::{File, ReadOptions};

/// A stream of records. It is `Send`.
pub struct Entries {
    waiting: std::vec::IntoIter<PathBuf>,
    current: Option<File>,
    options: ReadOptions,
    size: Option<u64>,
    bytes_read: Arc<AtomicU64>,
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
        Entries { waiting: Vec::from(paths).into_iter(), current: None, options, size, bytes_read: Arc::default() }
    }

    /// Reads `bytes` as a file called `name`.
    pub fn from_bytes(name: &str, bytes: Vec<u8>, options: ReadOptions) -> Entries {
        let mut entries = Entries { size: Some(bytes.len() as u64), ..Entries::from_paths(&[], options) };
        entries.begin(name, Ok(Box::new(Cursor::new(bytes))));
        entries
    }

    /// The share of the input's bytes that has been read, when the size is known.
    pub fn share_read(&self) -> Option<f64> {
        let size = self.size.filter(|&size| size > 0)?;
        Some((self.bytes_read.load(Ordering::Relaxed) as f64 / size as f64).min(1.0))
    }

    fn begin(&mut self, name: &str, stream: io::Result<Stream>) {
        let counted =
            stream.map(|stream| Box::new(ByteCounter { stream, bytes_read: self.bytes_read.clone() }) as Stream);
        self.current = Some(File::open(name, counted, self.options));
    }
}

impl Iterator for Entries {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        loop {
            if let Some(entry) = self.current.as_mut().and_then(File::next) {
                return Some(entry);
            }
            self.current = None;
            let path = self.waiting.next()?;
            if is_standard_input(&path) {
                self.begin("<stdin>", Ok(Box::new(io::stdin())));
            } else {
                self.begin(&path.to_string_lossy(), std::fs::File::open(&path).map(|file| Box::new(file) as Stream));
            }
        }
    }
}

fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Counts bytes before they are decompressed, which is how the size of a file counts them.
struct ByteCounter {
    stream: Stream,
    bytes_read: Arc<AtomicU64>,
}

impl Read for ByteCounter {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer).inspect(|&length| _ = self.bytes_read.fetch_add(length as u64, Ordering::Relaxed))
    }
}
