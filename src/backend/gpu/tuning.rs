//! Choosing a device's method by short trials, and remembering it for the adapter and its driver.

use std::path::{Path, PathBuf};

use plyforge_core::backend::Stop;
use serde::{Deserialize, Serialize};

use super::count::Method;
use crate::backend::config::Kernel;
use crate::backend::trial::Trial;
use crate::gpu::{Identity, cache};

/// A trial's noise. The method in hand stays unless another is this much faster.
const CLEAR_GAIN: f64 = 1.03;
/// Trials are remembered for positions with up to so many pieces, and for those with more.
const PIECE_BANDS: [u32; 3] = [8, 14, 22];

/// A method that trials chose.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measured {
    pub method: Method,
    /// Raw, in the trial.
    pub nodes_per_second: f64,
}

/// What a method is chosen for.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    identity: Identity,
    kernel: Kernel,
    /// How many of [`PIECE_BANDS`] the job's positions lie above.
    band: usize,
}

impl Tuning {
    pub fn new(identity: &Identity, kernel: Kernel, trial: &Trial) -> Tuning {
        let band = PIECE_BANDS.iter().filter(|&&most| trial.mean_piece_count() > most).count();
        Tuning { identity: identity.clone(), kernel, band }
    }

    /// For a job too short to repay trials. On one card tables were faster with 10 pieces, and fills with 32; in
    /// software fills are always faster.
    pub fn untried(&self) -> Method {
        let prefers_tables = self.kernel == Kernel::Auto && !self.identity.is_software() && self.band < 2;
        Method { by_tables: self.kernel == Kernel::Tables || prefers_tables, ..Method::PLAIN }
    }

    /// Changes one thing at a time, so that at most five leaf kernels are compiled. `time` gives nodes a second.
    pub fn measure(
        &self,
        fits: impl Fn(&Method) -> bool,
        mut time: impl FnMut(Method) -> Result<f64, Stop>,
    ) -> Result<Measured, Stop> {
        let method = self.untried();
        let mut best = Measured { method, nodes_per_second: time(method)? };
        let mut challenge = |best: &mut Measured, method| {
            let nodes_per_second = time(method)?;
            if nodes_per_second > best.nodes_per_second * CLEAR_GAIN {
                *best = Measured { method, nodes_per_second };
            }
            Ok::<(), Stop>(())
        };
        if self.kernel == Kernel::Auto {
            challenge(&mut best, Method { by_tables: !method.by_tables, ..method })?;
        }
        let by_tables = best.method.by_tables;
        for shape in Method::SHAPES.into_iter().skip(1).filter(fits) {
            challenge(&mut best, Method { by_tables, ..shape })?;
        }
        Ok(best)
    }

    pub fn recall(&self, folder: &Path) -> Option<Measured> {
        let measured: Measured = serde_json::from_slice(&cache::read_sealed(&self.path(folder))?).ok()?;
        measured.method.shape().map(|_| measured)
    }

    /// A failure only costs the next run a new trial.
    pub fn remember(&self, folder: &Path, measured: &Measured) {
        let _ = cache::write_sealed(&self.path(folder), &serde_json::to_vec(measured).unwrap_or_default());
    }

    /// Another driver or release has another file. Cards of one model share theirs.
    pub fn path(&self, folder: &Path) -> PathBuf {
        let model = Tuning { identity: Identity { pci_bus_id: None, ..self.identity.clone() }, ..*self };
        let key = blake3::hash(format!("{} {model:?}", env!("CARGO_PKG_VERSION")).as_bytes());
        folder.join(format!("method-{}", &key.to_hex()[..16]))
    }
}
