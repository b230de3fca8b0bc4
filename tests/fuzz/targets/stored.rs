//! The plans, units and results of a deep count, and saved benchmarks.

#![no_main]

use plyforge_core::backend::Roots;
use plyforge::internals::chess::Setup;
use plyforge::internals::jobs::bench::SavedRun;
use plyforge::internals::jobs::deep::{Plan, Unit, UnitResult};
use serde_json::{Map, Value};

const BRANCHES: usize = 20;

/// `bytes` with the right checksum, without which no change would get past the first check.
fn sealed(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut fields: Map<String, Value> = serde_json::from_slice(bytes).ok()?;
    fields.shift_remove("checksum");
    let checksum = blake3::hash(&serde_json::to_vec(&fields).ok()?);
    fields.insert("checksum".to_owned(), checksum.to_string().into());
    serde_json::to_vec(&fields).ok()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for bytes in [bytes].into_iter().chain(sealed(bytes).as_deref()) {
        let _ = (Plan::parse(bytes), UnitResult::parse(bytes));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let _ = SavedRun::load(file.path());
    let Some(unit) = Unit::parse(bytes.to_vec(), BRANCHES) else { return };
    let trees = unit.batches(1, 1 << 20).flatten().flat_map(|batch| Roots::Stored(&batch.roots.into()).unpacked());
    for root in trees.flatten().flatten() {
        let position = root.position.unpack();
        assert_eq!(Setup::from(&position).validate(Default::default()).map(|(valid, _)| valid), Ok(position));
    }
});
