//! The records of several files, one after another.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::bytes::{Archive, Stream, decompress};
use super::file::{File, ReadOptions};
use super::record::Entry;

/// A stream of records. It is `Send`.
pub struct Entries {
    waiting: std::vec::IntoIter<PathBuf>,
    /// The zip that is being read, its name, and whether it has had a member.
    archive: Option<(Archive, String, bool)>,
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
        Entries {
            waiting: Vec::from(paths).into_iter(),
            archive: None,
            current: None,
            options,
            size,
            bytes_read: Arc::default(),
        }
    }

    /// Reads `bytes` as a file called `name`.
    pub fn from_bytes(name: &str, bytes: Vec<u8>, options: ReadOptions) -> Entries {
        let mut entries = Entries { size: Some(bytes.len() as u64), ..Entries::from_paths(&[], options) };
        entries.begin(name, Ok(Box::new(Cursor::new(bytes))));
        entries
    }

    /// Tells, at any later time, the share of the input's bytes that has been read, when the size is known.
    pub fn share_read(&self) -> impl Fn() -> Option<f64> + use<> {
        let (size, bytes_read) = (self.size.filter(|&size| size > 0), self.bytes_read.clone());
        move || Some((bytes_read.load(Ordering::Relaxed) as f64 / size? as f64).min(1.0))
    }

    fn begin(&mut self, name: &str, stream: io::Result<Stream>) {
        let counted =
            stream.map(|stream| Box::new(ByteCounter { stream, bytes_read: self.bytes_read.clone() }) as Stream);
        let stream = match counted.and_then(decompress) {
            Ok((stream, true)) => match Archive::open(stream) {
                Ok(archive) => return self.archive = Some((archive, name.to_owned(), false)),
                Err(error) => Err(error),
            },
            stream => stream.map(|(stream, _)| stream),
        };
        self.current = Some(File::open(name, stream, self.options));
    }

    /// Begins the next member of an archive; a fault in the archive, or its being empty, is a file of its own.
    fn begin_member(&mut self, mut archive: Archive, name: String, has_members: bool) {
        self.current = match archive.next() {
            Ok(Some((member, stream))) => {
                let stream = decompress(Box::new(stream)).and_then(|(stream, is_zip)| match is_zip {
                    true => Err(io::Error::other("it is a zip inside a zip; unpack the outer one")),
                    false => Ok(stream),
                });
                let file = File::open(&format!("{name}/{member}"), stream, self.options);
                self.archive = Some((archive, name, true));
                Some(file)
            }
            Ok(None) => (!has_members).then(|| File::open(&name, Ok(Box::new(io::empty())), self.options)),
            Err(error) => Some(File::open(&name, Err(error), self.options)),
        };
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
            if let Some((archive, name, has_members)) = self.archive.take() {
                self.begin_member(archive, name, has_members);
                continue;
            }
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
