//! The choices that change a count's speed on a device, and never its result.

use serde::{Deserialize, Serialize};

pub const WORKGROUP_SIZES: [u32; 3] = [64, 128, 256];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    /// Whether the leaf counts slider moves by tables, and not by fills.
    pub by_tables: bool,
    /// The leaf's; one of [`WORKGROUP_SIZES`].
    pub workgroup_size: u32,
    /// Merging a large last level pays only if it leaves at most this share of the nodes.
    pub most_unique: f64,
}
