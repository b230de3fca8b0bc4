//! Showing which position is being worked on, and how deep the proof has got.

use std::collections::BTreeMap;
use std::sync::Mutex;

use plyforge_core::backend::Watch;

use crate::search::mate::{Finding, Inquiry};

/// The state of each slow position, by its place in the input. The first is shown, since the results wait for it.
pub struct Progress<'a> {
    pub watch: &'a Watch,
    pub slow: Mutex<BTreeMap<u64, String>>,
}

impl Progress<'_> {
    pub fn show(&self, place: u64, label: &str, inquiry: &Inquiry) {
        let state = match inquiry.clone().finding() {
            Finding::Unknown { proven: Some(moves), .. } => format!("{label}: #{moves} is shortest, finding its keys"),
            Finding::Unknown { none_within, at_most: Some(moves), .. } => {
                format!("{label}: #{moves} proven, trying {}", none_within + 1)
            }
            Finding::Unknown { none_within, .. } => {
                format!("{label}: no mate within {none_within}, trying {}", none_within + 1)
            }
            _ => return,
        };
        self.change(|slow| slow.insert(place, state));
    }

    pub fn forget(&self, place: u64) {
        self.change(|slow| slow.remove(&place));
    }

    fn change(&self, change: impl FnOnce(&mut BTreeMap<u64, String>) -> Option<String>) {
        if let Ok(mut slow) = self.slow.lock() {
            change(&mut slow);
            self.watch.set_stage(slow.values().next().cloned().unwrap_or_default());
        }
    }
}
