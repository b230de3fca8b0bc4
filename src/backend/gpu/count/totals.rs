//! The totals of a cargo on the device, and the check that no path was lost on the way to them.
//!
//! Each level has a section of columns: the paths that it holds, and their moves or the kinds of those. The leaf adds
//! the replies. A level that is merged across trees has one sum in each column, and the trees' own counts come to a
//! last section as they are passed up.

use plyforge_core::backend::{Metric, Stop};

use super::layout::{Params, Total};
use super::plies::Plies;
use crate::backend::device::Order;
use crate::gpu::Device;

/// Atomic additions to one address take turns, so a total is spread over stripes: this many for a column in all,
const AMPLE_ROWS: usize = 64;
/// and on hardware no fewer for each tree than this, which keeps up with the fastest card.
const FEWEST_STRIPES: usize = 8;

#[derive(Clone, Copy)]
struct Section {
    first: usize,
    /// Of a column.
    rows: usize,
    stripes: usize,
}

impl Section {
    fn stripes(self, totals: &[Total], tree: usize, column: usize) -> &[Total] {
        &totals[self.first + column * self.rows + tree * self.stripes..][..self.stripes]
    }

    /// The trees together may have more than 2^128 paths.
    fn wrapped_sum(self, totals: &[Total], column: usize) -> u128 {
        totals[self.first + column * self.rows..][..self.rows].iter().map(Total::wrapped).fold(0, u128::wrapping_add)
    }
}

pub struct DeviceTotals {
    pub buffer: wgpu::Buffer,
    /// By ply, and then the one for what is passed up.
    sections: Vec<Section>,
    order: Order,
    plies: Plies,
    trees: usize,
}

impl DeviceTotals {
    pub fn new(device: &Device, order: Order, plies: Plies, trees: usize, memory: u64) -> Result<DeviceTotals, Stop> {
        let columns = |ply| 1 + order.metric.width() + usize::from(ply == plies.last && order.metric == Metric::Nodes);
        let is_gathered = plies.is_common(plies.last);
        let fitting = memory as usize / 16 / size_of::<Total>() / (0..=plies.last).map(columns).sum::<usize>() / trees;
        let fewest = if is_gathered || device.identity.is_software() { 1 } else { FEWEST_STRIPES.min(fitting) };
        let own = (trees, 1 << (AMPLE_ROWS / trees).max(fewest).max(1).ilog2());
        let mut end = 0;
        let mut section = |(trees, stripes): (usize, usize), columns: usize| {
            let section = Section { first: end, rows: trees * stripes, stripes };
            end += section.rows * columns;
            section
        };
        let of_level = |ply| section(if plies.is_common(ply) { (1, AMPLE_ROWS) } else { own }, columns(ply));
        let mut sections = Vec::from_iter((0..=plies.last).map(of_level));
        sections.push(section(own, if is_gathered { usize::from(order.depth - plies.last_apart - 1) } else { 0 }));
        Ok(DeviceTotals { buffer: device.buffer::<Total>(end)?, sections, order, plies, trees })
    }

    /// The parameters for a stage that adds to the columns of the level at `ply`.
    pub fn params(&self, ply: u8) -> Params {
        self.params_of(self.sections[usize::from(ply)], ply)
    }

    /// The parameters for passing counts up to the level at `ply`.
    pub fn gathering_params(&self, ply: u8) -> Params {
        self.params_of(self.gathered(), ply)
    }

    pub fn download(&self, device: &Device) -> Result<Vec<Total>, Stop> {
        device.read(&self.buffer, 0..self.buffer.size() as usize / size_of::<Total>())
    }

    /// For each tree, its columns from ply 0 on.
    pub fn results(&self, totals: &[Total], device: &Device) -> Result<Vec<u128>, Stop> {
        let DeviceTotals { order: Order { depth, metric, .. }, plies, .. } = *self;
        let lost = |ply: u8| device.failure(format_args!("paths were lost or gained at ply {ply}"));
        // Where the nodes of a ply are added on the way down, and where they are by tree.
        let downward = |ply: u8| {
            let above = (ply - 1).min(plies.last);
            (self.sections[usize::from(above)], usize::from(ply - above))
        };
        let by_tree = |ply: u8| match ply.checked_sub(plies.last_apart + 2) {
            Some(column) if plies.is_common(plies.last) => (self.gathered(), column.into()),
            _ => downward(ply),
        };
        let of_all = |(section, column): (Section, usize)| section.wrapped_sum(totals, column);
        for ply in (plies.last_apart + 1..=depth).filter(|_| plies.is_common(plies.last)) {
            let nodes = of_all(downward(ply));
            if ply <= plies.last && of_all((self.sections[usize::from(ply)], 0)) != nodes
                || of_all(by_tree(ply)) != nodes
            {
                return Err(lost(ply));
            }
        }
        let mut counts = Vec::with_capacity(self.trees * metric.columns(depth));
        for tree in 0..self.trees {
            let sum =
                |section: Section, column| Total::sum(section.stripes(totals, tree, column)).ok_or(Stop::Overflow);
            counts.push(sum(self.sections[0], 0)?);
            counts.extend(std::iter::repeat_n(0, metric.width() - 1));
            for ply in 1..=depth {
                let (section, first) = by_tree(ply);
                if ply <= plies.last_apart && sum(self.sections[usize::from(ply)], 0).ok() != Some(sum(section, first)?)
                {
                    return Err(lost(ply));
                }
                for column in first..first + metric.width() {
                    counts.push(sum(section, column)?);
                }
            }
        }
        Ok(counts)
    }

    fn gathered(&self) -> Section {
        self.sections[self.sections.len() - 1]
    }

    fn params_of(&self, Section { first, rows, stripes }: Section, ply: u8) -> Params {
        let [first_total, rows, stripes] = [first, rows, stripes].map(|number| number as u32);
        Params { first_total, rows, stripes, keeps_counts: self.plies.is_common(ply).into(), ..Params::default() }
    }
}
