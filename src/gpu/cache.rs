//! Compiled kernels and the results of trials, kept between runs in the user's cache folder. Any failure here only costs time.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// A cache that has grown past this, over many releases, is started again.
const LARGEST: usize = 64 << 20;

pub(super) struct PipelineCache {
    pub handle: wgpu::PipelineCache,
    path: PathBuf,
    saved: Mutex<blake3::Hash>,
}

impl PipelineCache {
    #[allow(unsafe_code, reason = "compiling a leaf kernel takes longer than most counts on a GPU")]
    pub fn open(device: &wgpu::Device, adapter: &wgpu::Adapter) -> Option<PipelineCache> {
        let key = wgpu::util::pipeline_cache_key(&adapter.get_info())?;
        let path = folder().filter(|_| device.features().contains(wgpu::Features::PIPELINE_CACHE))?.join(key);
        let data = read_sealed(&path);
        let descriptor = wgpu::PipelineCacheDescriptor { label: None, data: data.as_deref(), fallback: true };
        // SAFETY: the checksum shows that the data is what `get_data` gave, and wgpu rejects that
        // of another driver.
        let handle = unsafe { device.create_pipeline_cache(&descriptor) };
        Some(PipelineCache { handle, path, saved: Mutex::new(blake3::hash(&data.unwrap_or_default())) })
    }

    /// Writes the cache, if it has changed.
    pub fn save(&self) {
        let (Ok(mut saved), Some(data)) = (self.saved.lock(), self.handle.get_data()) else { return };
        if *saved != blake3::hash(&data) && write_sealed(&self.path, &data).is_ok() {
            *saved = blake3::hash(&data);
        }
    }
}

pub fn folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("plyforge"))
}

/// The file is a checksum and then the data.
pub fn read_sealed(path: &Path) -> Option<Vec<u8>> {
    let file = std::fs::read(path).ok()?;
    let (checksum, data) = file.split_first_chunk()?;
    (data.len() <= LARGEST && blake3::hash(data) == *checksum).then(|| data.to_vec())
}

pub fn write_sealed(path: &Path, data: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&[blake3::hash(data).as_bytes(), data].concat())?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_cache_is_not_given_to_the_driver() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/cache");
        assert_eq!(read_sealed(&path), None);
        write_sealed(&path, b"compiled").unwrap();
        assert_eq!(read_sealed(&path).unwrap(), b"compiled");
        let whole = std::fs::read(&path).unwrap();
        for damaged in [&whole[..whole.len() - 1], &whole[..7], &[]] {
            std::fs::write(&path, damaged).unwrap();
            assert_eq!(read_sealed(&path), None);
        }
    }
}
