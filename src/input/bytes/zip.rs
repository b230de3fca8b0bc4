//! The members of a zip archive, one after another.

use std::io::{self, BufReader, PipeReader, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use zip::ZipArchive;

use super::content::Seekable;

/// The record that ends an archive, which only its comment follows.
const END_SIGNATURE: &[u8] = b"PK\x05\x06";
const END_LENGTH: u64 = 22;

pub struct Archive {
    zip: Arc<Mutex<ZipArchive<BufReader<Seekable>>>>,
    members: std::vec::IntoIter<(usize, String)>,
    /// Whether the file holds more than the archive, as when it was joined with another.
    has_surplus: bool,
}

/// The library's members borrow the archive, so a thread copies each into a pipe.
pub struct Member {
    bytes: PipeReader,
    copying: Option<JoinHandle<io::Result<u64>>>,
}

impl Archive {
    pub fn open(file: Seekable) -> io::Result<Archive> {
        let mut handle = file.source.try_clone()?;
        let zip = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
        if zip.index_for_name("[Content_Types].xml").or(zip.index_for_name("META-INF/manifest.xml")).is_some() {
            return Err(io::Error::other("it is a workbook or a document; save it as CSV"));
        }
        if zip.has_duplicate_names() {
            return Err(io::Error::other("two members of the zip have one name; unpack it first"));
        }
        let names = zip.file_names().map(|name| name.map(String::from)).collect::<Result<Vec<_>, _>>();
        // macOS adds its own metadata to every archive that it makes.
        let is_file =
            |name: &str| !(name.ends_with('/') || name.starts_with("__MACOSX/") || name.ends_with(".DS_Store"));
        let members = Vec::from_iter(names.map_err(damaged)?.into_iter().enumerate().filter(|(_, name)| is_file(name)));

        let mut end = Vec::new();
        handle.seek(SeekFrom::End(-((END_LENGTH + zip.comment().len() as u64) as i64)))?;
        handle.read_to_end(&mut end)?;
        let is_padded = end.iter().rev().take(END_LENGTH as usize).all(|&byte| byte == 0);
        let has_surplus = zip.offset() > 0 || !end.starts_with(END_SIGNATURE) && !is_padded;
        Ok(Archive { zip: Arc::new(Mutex::new(zip)), members: members.into_iter(), has_surplus })
    }

    pub fn is_empty(&self) -> bool {
        self.members.len() == 0 && !self.has_surplus
    }

    /// The next member and its name. The one before must have been read or dropped.
    pub fn next(&mut self) -> Option<io::Result<(String, Member)>> {
        let Some((index, name)) = self.members.next() else {
            let message = "other data is joined to the zip, and is not read; give each file by itself";
            return std::mem::take(&mut self.has_surplus).then(|| Err(io::Error::other(message)));
        };
        let zip = self.zip.clone();
        Some(io::pipe().and_then(|(bytes, mut pipe)| {
            let copy = move || {
                let mut zip = zip.lock().unwrap_or_else(PoisonError::into_inner);
                io::copy(&mut zip.by_index(index).map_err(damaged)?, &mut pipe)
            };
            Ok((name, Member { bytes, copying: Some(std::thread::Builder::new().spawn(copy)?) }))
        }))
    }
}

impl Read for Member {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        if let Some(copying) = self.copying.take_if(|_| length == 0 && !buffer.is_empty()) {
            copying.join().map_err(|_| damaged("it breaks off"))??;
        }
        Ok(length)
    }
}

fn damaged(cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("bad zip data: {cause}"))
}
