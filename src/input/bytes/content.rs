//! What a file holds once it is decompressed, which its first bytes tell.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bzip2::read::MultiBzDecoder;
use flate2::bufread::GzDecoder;
use lzma_rust2::XzReader;

pub type Stream = Box<dyn Read + Send>;
/// A file of a form that has its index at its end.
pub type Seekable = Counted<File>;

/// The most memory for an xz dictionary of 128 MiB, which is also the largest zstd window.
const MAX_XZ_KIB: u32 = 129 << 10;

pub enum Content {
    Text(Stream),
    Zip(Seekable),
    Parquet(Seekable),
}

impl Content {
    /// `bytes_read` grows by the bytes that are taken from the file.
    pub fn of_file(mut file: File, bytes_read: &Arc<AtomicU64>) -> io::Result<Content> {
        if file.metadata()?.is_file() {
            let head = head(&mut file)?;
            file.rewind()?;
            if let Some(form) = indexed_form(&head) {
                return Ok(form(Counted { source: file, bytes_read: bytes_read.clone() }));
            }
        }
        Content::of_stream(file, bytes_read)
    }

    /// What needs seeking is first copied to a temporary file.
    pub fn of_stream(source: impl Read + Send + 'static, bytes_read: &Arc<AtomicU64>) -> io::Result<Content> {
        let (head, stream) = peek(Box::new(Counted { source, bytes_read: bytes_read.clone() }))?;
        let (head, mut stream) = peek(match head[..] {
            [0x1f, 0x8b, ..] => Box::new(GzipMembers(Some(GzDecoder::new(BufReader::new(stream))))),
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Box::new(zstd::Decoder::new(stream)?),
            [0xfd, b'7', b'z', b'X'] => Box::new(XzReader::new_mem_limit(BufReader::new(stream), true, MAX_XZ_KIB)),
            [b'B', b'Z', b'h', b'1'..=b'9'] => Box::new(MultiBzDecoder::new(stream)),
            _ => stream,
        })?;
        let Some(form) = indexed_form(&head) else { return Ok(Content::Text(stream)) };
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut stream, &mut copy)?;
        Ok(form(Counted { source: copy, bytes_read: Arc::default() }))
    }
}

fn indexed_form(head: &[u8]) -> Option<fn(Seekable) -> Content> {
    match head {
        b"PK\x03\x04" | b"PK\x05\x06" => Some(Content::Zip),
        b"PAR1" => Some(Content::Parquet),
        _ => None,
    }
}

fn head(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    stream.take(4).read_to_end(&mut head).map(|_| head)
}

/// The first four bytes, and the whole stream.
pub fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let head = head(&mut stream)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// Counts bytes before they are decompressed, which is how the size of a file counts them.
pub struct Counted<R> {
    pub source: R,
    pub bytes_read: Arc<AtomicU64>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source.read(buffer).inspect(|&length| _ = self.bytes_read.fetch_add(length as u64, Ordering::Relaxed))
    }
}

impl Seek for Seekable {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        self.source.seek(place)
    }
}

/// gzip passes over the zeros that pad a file to a block, and the library's reader of several members does not.
struct GzipMembers(Option<GzDecoder<BufReader<Stream>>>);

impl Read for GzipMembers {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let length = member.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let rest = member.get_mut().fill_buf()?;
            match rest.iter().take_while(|&&byte| byte == 0).count() {
                _ if rest.is_empty() => self.0 = None,
                0 => self.0 = self.0.take().map(|ended| GzDecoder::new(ended.into_inner())),
                zeros => member.get_mut().consume(zeros),
            }
        }
        Ok(0)
    }
}
