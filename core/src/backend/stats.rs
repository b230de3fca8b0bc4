//! The kinds of move at a tree's last ply, as the Chess Programming Wiki's tables define them.

use super::{Stop, add_weighted};

/// Captures include en passant, and checks include mates. Discovered and double checks exclude
/// mates and each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Stats {
    pub nodes: u128,
    pub captures: u128,
    pub en_passant: u128,
    pub castles: u128,
    pub promotions: u128,
    pub checks: u128,
    pub discovered_checks: u128,
    pub double_checks: u128,
    pub checkmates: u128,
}

impl Stats {
    /// The fields' names, in their order.
    pub const NAMES: [&str; 9] = [
        "nodes",
        "captures",
        "en_passant",
        "castles",
        "promotions",
        "checks",
        "discovered_checks",
        "double_checks",
        "checkmates",
    ];

    pub fn columns(self) -> [u128; 9] {
        bytemuck::cast(self)
    }

    pub fn from_columns(columns: [u128; 9]) -> Stats {
        bytemuck::cast(columns)
    }

    pub fn add_weighted(&mut self, weight: u128, other: &Stats) -> Result<(), Stop> {
        let totals: &mut [u128; 9] = bytemuck::cast_mut(self);
        totals.iter_mut().zip(other.columns()).try_for_each(|(total, count)| add_weighted(total, weight, count))
    }
}
