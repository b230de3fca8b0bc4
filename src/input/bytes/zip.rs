//! The members of a zip archive, read front to back, so that a pipe serves as well as a file.

use std::io::{self, BufReader, Cursor, Read};
use std::sync::mpsc::{self, Receiver, SyncSender};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use zip::CompressionMethod;
use zip::read::read_zipfile_from_stream_with_compressed_size;

use super::decode::Stream;

const CHUNK: u64 = 1 << 16;
const DESCRIPTOR_SIGNATURE: [u8; 4] = *b"PK\x07\x08";

/// A channel ends with `None` or an error, so that a thread that dies is not taken for the end.
type Message<T> = io::Result<Option<T>>;

/// The library's members borrow the archive, so a thread owns it and passes their bytes on.
pub struct Archive(Option<Receiver<Message<(String, Member)>>>);

pub struct Member {
    chunks: Option<Receiver<Message<Vec<u8>>>>,
    chunk: Cursor<Vec<u8>>,
}

impl Archive {
    pub fn open(stream: Stream) -> io::Result<Archive> {
        let (sender, members) = mpsc::sync_channel(0);
        let work = move || sender.send(unpack(BufReader::new(stream), &sender).map(|()| None)).is_ok();
        std::thread::Builder::new().spawn(work)?;
        Ok(Archive(Some(members)))
    }

    /// The next member and its name. The one before must have been read or dropped.
    pub fn next(&mut self) -> Message<(String, Member)> {
        receive(&mut self.0).map_err(|error| io::Error::other(format!("bad zip data: {error}")))
    }
}

impl Read for Member {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 {
            self.chunk = Cursor::new(receive(&mut self.chunks)?.unwrap_or_default());
        }
        self.chunk.read(buffer)
    }
}

fn receive<T>(channel: &mut Option<Receiver<Message<T>>>) -> Message<T> {
    let Some(open) = channel.take() else { return Ok(None) };
    let message = open.recv().map_err(|_| io::Error::other("the archive breaks off"))??;
    *channel = message.is_some().then_some(open);
    Ok(message)
}

fn unpack(mut source: BufReader<Stream>, members: &SyncSender<Message<(String, Member)>>) -> io::Result<()> {
    let mut signature = Vec::new();
    loop {
        let mut rest = Cursor::new(std::mem::take(&mut signature)).chain(&mut source);
        let Some(mut member) = read_zipfile_from_stream_with_compressed_size(&mut rest, 0)? else { return Ok(()) };
        let name = member.name()?.into_owned();
        let (sender, chunks) = mpsc::sync_channel(2);
        let reader = Member { chunks: Some(chunks), chunk: Cursor::default() };
        // macOS adds its own metadata to every archive that it makes.
        if member.is_dir() || name.starts_with("__MACOSX/") || name.ends_with(".DS_Store") {
            drop(reader);
        } else if members.send(Ok(Some((name, reader)))).is_err() {
            return Ok(());
        }
        if !member.flags().is_using_data_descriptor() {
            _ = sender.send(pass_on(&mut member, &sender).map(|()| None));
            continue;
        }
        // A writer that cannot seek gives the length after the data, which the library's stream cannot follow.
        let (method, size) = (member.compression(), member.size());
        drop(member);
        let mut data: CrcReader<Box<dyn Read>> = CrcReader::new(match method {
            CompressionMethod::Stored => Box::new(source.by_ref().take(size)),
            _ => Box::new(DeflateDecoder::new(&mut source)),
        });
        pass_on(&mut data, &sender)?;
        io::copy(&mut data, &mut io::sink())?;
        let checksum = data.crc().sum();
        drop(data);
        signature = read_descriptor(&mut source, checksum)?.into();
        _ = sender.send(Ok(None));
    }
}

/// Sends chunks until the data ends or nobody wants more.
fn pass_on(data: &mut impl Read, sender: &SyncSender<Message<Vec<u8>>>) -> io::Result<()> {
    loop {
        let mut chunk = Vec::with_capacity(CHUNK as usize);
        if data.by_ref().take(CHUNK).read_to_end(&mut chunk)? == 0 || sender.send(Ok(Some(chunk))).is_err() {
            return Ok(());
        }
    }
}

/// Checks what follows a member's data, and gives the signature after that.
fn read_descriptor(source: &mut impl Read, checksum: u32) -> io::Result<[u8; 4]> {
    let mut word = || {
        let mut word = [0; 4];
        source.read_exact(&mut word).map(|()| word)
    };
    let first = word()?;
    if checksum.to_le_bytes() != if first == DESCRIPTOR_SIGNATURE { word()? } else { first } {
        return Err(io::Error::other("a member has a wrong checksum, or is stored with no length; unpack it first"));
    }
    // The two sizes have one word each, or two in zip64.
    match [word()?, word()?, word()?] {
        [_, _, next @ ([b'P', b'K', 3, 4] | [b'P', b'K', 1, 2])] => Ok(next),
        _ => word().and_then(|_| word()),
    }
}
