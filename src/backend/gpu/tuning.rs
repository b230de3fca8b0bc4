//! Choosing a device's method by short trials, and remembering it for the adapter and its driver.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::count::{Method, WORKGROUP_SIZES};
use crate::backend::config::Kernel;
use crate::backend::trial::Trial;
use crate::backend::{Stop, Tree};
use crate::gpu::{Identity, cache};

/// A trial grows until it takes this long, so that the latency of its submissions matters little.
const TRIAL_SECONDS: f64 = 0.03;
const TRIAL_ROOTS: [usize; 5] = [128, 512, 2048, 8192, 32_768];
/// A trial's noise. The method in hand stays unless another is this much faster.
const CLEAR_GAIN: f64 = 1.03;
/// Where merging a node costs as much as counting it, a level that shrinks more than this still repays it, since it
/// then fits the caches.
const ALWAYS_WORTH_MERGING: f64 = 0.2;
/// Trials are remembered for positions with up to so many pieces, and for those with more.
const PIECE_BANDS: [u32; 3] = [8, 14, 22];

/// Counts a tree by a method, merged or not, and gives its nodes a second.
pub type Timer<'a> = &'a mut dyn FnMut(&Tree, Method, bool) -> Result<f64, Stop>;

/// A method that trials chose.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measured {
    pub method: Method,
    /// Raw, in the trial.
    pub nodes_per_second: f64,
}

/// What a method is chosen for.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    identity: Identity,
    kernel: Kernel,
    /// How many of [`PIECE_BANDS`] the job's positions lie above.
    band: usize,
}

impl Choice {
    pub fn new(identity: &Identity, kernel: Kernel, trial: &Trial) -> Choice {
        let band = PIECE_BANDS.iter().filter(|&&most| trial.mean_piece_count() > most).count();
        Choice { identity: identity.clone(), kernel, band }
    }

    /// For a job too short to repay trials. On one card tables were faster with 10 pieces, and fills with 32; in
    /// software fills are always faster, and merging is dear.
    pub fn untried(&self) -> Method {
        let is_software = self.identity.is_software();
        Method {
            by_tables: self.kernel == Kernel::Tables || self.kernel == Kernel::Auto && !is_software && self.band < 2,
            workgroup_size: WORKGROUP_SIZES[0],
            most_unique: if is_software { ALWAYS_WORTH_MERGING } else { 1.0 },
        }
    }

    /// Changes one thing at a time, so that at most four leaf kernels are compiled.
    pub fn measure(&self, trial: &Trial, largest_workgroup: u32, time: Timer) -> Result<Measured, Stop> {
        let method = self.untried();
        let (tree, nodes_per_second) = sized_trial(trial, method, time)?;
        let mut best = Measured { method, nodes_per_second };
        let mut challenge = |best: &mut Measured, method| {
            let nodes_per_second = time(&tree, method, false)?;
            if nodes_per_second > best.nodes_per_second * CLEAR_GAIN {
                *best = Measured { method, nodes_per_second };
            }
            Ok::<(), Stop>(())
        };
        if self.kernel == Kernel::Auto {
            challenge(&mut best, Method { by_tables: !method.by_tables, ..method })?;
        }
        for &workgroup_size in WORKGROUP_SIZES[1..].iter().filter(|&&size| size <= largest_workgroup) {
            let method = Method { workgroup_size, ..best.method };
            challenge(&mut best, method)?;
        }
        // The trial's roots share next to no children, so merging them only adds its own cost.
        let merged = time(&tree, Method { most_unique: 1.0, ..best.method }, true)?;
        let cost_of_merging = best.nodes_per_second / merged - 1.0;
        best.method.most_unique = (1.0 - cost_of_merging).clamp(ALWAYS_WORTH_MERGING, 1.0);
        Ok(best)
    }

    pub fn recall(&self, folder: &Path) -> Option<Measured> {
        let measured: Measured = serde_json::from_slice(&cache::read_sealed(&self.path(folder))?).ok()?;
        WORKGROUP_SIZES.contains(&measured.method.workgroup_size).then_some(measured)
    }

    /// A failure only costs the next run a new trial.
    pub fn remember(&self, folder: &Path, measured: &Measured) {
        let _ = cache::write_sealed(&self.path(folder), &serde_json::to_vec(measured).unwrap_or_default());
    }

    /// Another driver or release has another file. Cards of one model share theirs.
    fn path(&self, folder: &Path) -> PathBuf {
        let model = Choice { identity: Identity { pci_bus_id: None, ..self.identity.clone() }, ..*self };
        let key = blake3::hash(format!("{} {model:?}", env!("CARGO_PKG_VERSION")).as_bytes());
        folder.join(format!("method-{}", &key.to_hex()[..16]))
    }
}

/// The smallest tree that keeps the device busy for a trial's time, and the raw rate on it.
pub fn sized_trial(trial: &Trial, method: Method, time: Timer) -> Result<(Tree, f64), Stop> {
    let deeper = std::iter::once_with(|| Tree { depth: 4, ..trial.tree(TRIAL_ROOTS[TRIAL_ROOTS.len() - 1]) });
    let mut found = (trial.tree(0), 0.0);
    for tree in TRIAL_ROOTS.into_iter().map(|roots| trial.tree(roots)).chain(deeper) {
        let started = std::time::Instant::now();
        let is_first = found.0.roots.is_empty();
        found = (tree.clone(), time(&tree, method, false)?);
        // The first also compiles. Each is counted three times.
        if !is_first && started.elapsed().as_secs_f64() >= 3.0 * TRIAL_SECONDS {
            break;
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::Position;
    use crate::gpu::AdapterKind;

    fn choice(driver: &str, kernel: Kernel) -> (Choice, Trial) {
        let identity = Identity {
            name: "Card".to_owned(),
            kind: AdapterKind::Discrete,
            api: "vulkan",
            driver: driver.to_owned(),
            pci_bus_id: None,
            vendor_id: 1,
            device_id: 2,
            is_conformant: true,
            uses_fxc: false,
        };
        let trial = Trial::of(&[Tree::of(&Position::start(), 3)]);
        (Choice::new(&identity, kernel, &trial), trial)
    }

    /// Tables are twice as fast, larger workgroups are faster, and merging costs a quarter of the leaf.
    fn timer(_: &Tree, method: Method, merge: bool) -> Result<f64, Stop> {
        Ok(f64::from(method.workgroup_size << u32::from(method.by_tables)) / if merge { 1.25 } else { 1.0 })
    }

    #[test]
    fn trials_find_the_fastest_method_that_is_allowed() {
        for (kernel, largest, by_tables) in [(Kernel::Auto, 1024, true), (Kernel::Fills, 128, false)] {
            let (choice, trial) = choice("1.0", kernel);
            let Method { by_tables: found, workgroup_size, most_unique } =
                choice.measure(&trial, largest, &mut timer).unwrap().method;
            assert_eq!((found, workgroup_size), (by_tables, largest.min(256)));
            assert!((most_unique - 0.75).abs() < 1e-9);
        }
    }

    #[test]
    fn a_method_is_remembered_for_its_driver_and_forgotten_when_damaged() {
        let (folder, (first, _)) = (tempfile::tempdir().unwrap(), choice("1.0", Kernel::Auto));
        let (folder, measured) = (folder.path(), Measured { method: first.untried(), nodes_per_second: 5.0 });
        first.remember(folder, &measured);
        assert_eq!(first.recall(folder), Some(measured));
        assert_eq!(choice("1.1", Kernel::Auto).0.recall(folder), None);
        assert_eq!(choice("1.0", Kernel::Tables).0.recall(folder), None);

        first.remember(folder, &Measured { method: Method { workgroup_size: 0, ..measured.method }, ..measured });
        assert_eq!(first.recall(folder), None);
        std::fs::write(first.path(folder), serde_json::to_vec(&measured).unwrap()).unwrap();
        assert_eq!(first.recall(folder), None);
    }
}
