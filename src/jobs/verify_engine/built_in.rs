//! The built-in suite as records.

use super::check::Case;
use crate::diagnosis::suite::{DEEPEST, positions};
use crate::input::Entry;
use crate::jobs::generate;

/// `depth` replaces the depths that the suite would choose.
pub fn suite(with_chess960: bool, depth: Option<u8>) -> Vec<Entry<Case>> {
    let entries = (1..).zip(positions(with_chess960)).map(|(line, ((name, position), nodes))| {
        let most_nodes = depth.is_none().then_some(nodes);
        let case = |record| Case { most_nodes, ..Case::of(record, depth.unwrap_or(DEEPEST)) };
        generate::entry("built-in", line, Some(name), position).map(case)
    });
    entries.collect()
}
