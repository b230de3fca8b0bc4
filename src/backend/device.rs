//! What a device must do to take part in a count, and how roots reach it.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};
use parking_lot::Mutex;
use plyforge_core::backend::{Audit, Metric, Profile, Root, Stop, Watch};

use super::trial::Trial;
use crate::frontier::Packed;

/// A packer's nodes stay in its cache until it has so many.
const NODES_AT_ONCE: usize = 1024;

/// What to count below some roots.
#[derive(Clone, Copy, Debug)]
pub struct Order {
    /// At least 1.
    pub depth: u8,
    pub metric: Metric,
    pub merge: bool,
    /// Whether merging the trees with each other pays.
    pub trees_overlap: bool,
}

/// After any error but an overflow it is not used again.
pub trait PerftDevice {
    type Hold: Hold;

    /// An empty one. It is filled on other threads, while the device counts another.
    fn hold(&self) -> Self::Hold;

    /// How many nodes its levels have room for.
    fn room(&self) -> u64;

    /// Gets ready for about `seconds` of counting positions like those of `trial`.
    fn prepare(&mut self, trial: &Trial, seconds: f64, watch: &Watch) -> Result<(), Stop>;

    /// For each of the `trees` in `hold`, its columns from ply 0 on. It leaves `hold` empty.
    fn count(
        &mut self,
        hold: &mut Self::Hold,
        trees: usize,
        order: Order,
        watch: &Watch,
        audit: &Audit,
    ) -> Result<Vec<u128>, Stop>;

    fn profile(&self) -> Profile;
}

/// Memory from which a device takes its roots.
pub trait Hold: Send + Sync {
    fn append(&self, positions: &[Packed], labels: &[Label]) -> Result<(), Stop>;
}

/// A node stands for `weight` times 2^(32 × limb) paths.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Label {
    /// Its tree, above its limb.
    pub tag: u32,
    pub weight: u32,
}

impl Label {
    pub const LIMB_BITS: u32 = 3;
    pub const LIMBS: u32 = 4;
}

/// Roots that are being loaded into a hold, by any number of threads.
pub struct Cargo<H> {
    pub hold: H,
    /// Trees are numbered afresh from 1 as they come, so that a device keeps no totals for those that are absent.
    numbers: Vec<AtomicU32>,
    manifest: Mutex<Manifest>,
}

#[derive(Default)]
struct Manifest {
    trees: Vec<usize>,
    nodes: u64,
    checksum: u128,
}

/// A cargo's result.
pub struct CargoCounts {
    pub trees: Vec<usize>,
    /// For each of those, its columns from ply 0 on.
    pub counts: Vec<u128>,
    /// That the device was given.
    pub nodes: u64,
}

impl<H: Hold> Cargo<H> {
    pub fn new(hold: H, trees: usize) -> Cargo<H> {
        Cargo { hold, numbers: (0..trees).map(|_| AtomicU32::new(0)).collect(), manifest: Mutex::default() }
    }

    /// The roots of each tree.
    pub fn of(hold: H, trees: &[&[Root]]) -> Result<Cargo<H>, Stop> {
        let cargo = Cargo::new(hold, trees.len());
        let mut packer = cargo.packer();
        for (tree, roots) in trees.iter().enumerate() {
            roots.iter().try_for_each(|&root| packer.push(tree, root))?;
        }
        packer.flush().map(|()| cargo)
    }

    pub fn packer(&self) -> Packer<'_, H> {
        Packer { cargo: self, positions: Vec::new(), labels: Vec::new(), checksum: 0 }
    }

    /// Has `device` count it, and checks that every path arrived there.
    pub fn count_on(
        &mut self,
        device: &mut impl PerftDevice<Hold = H>,
        order: Order,
        watch: &Watch,
        audit: &Audit,
    ) -> Result<CargoCounts, Stop> {
        let Manifest { trees, nodes, checksum } = std::mem::take(self.manifest.get_mut());
        let counts =
            if nodes == 0 { Vec::new() } else { device.count(&mut self.hold, trees.len(), order, watch, audit)? };
        let paths = counts.iter().step_by(order.metric.columns(order.depth));
        if (0..).zip(paths).fold(0, |sum, (tree, &paths)| with_paths(sum, tree, paths)) != checksum {
            return Err(Stop::Device("paths were lost or gained on the way to a GPU".to_owned()));
        }
        Ok(CargoCounts { trees, counts, nodes })
    }

    #[cold]
    fn number(&self, tree: usize) -> u32 {
        let trees = &mut self.manifest.lock().trees;
        if self.numbers[tree].load(Relaxed) == 0 {
            trees.push(tree);
            self.numbers[tree].store(trees.len() as u32, Relaxed);
        }
        self.numbers[tree].load(Relaxed)
    }
}

/// Paths that go to another tree change the sum too.
fn with_paths(checksum: u128, tree: u32, paths: u128) -> u128 {
    checksum.wrapping_add(paths.wrapping_mul(2 * u128::from(tree) + 1))
}

/// One thread's way into a cargo. It must be flushed at the end.
pub struct Packer<'a, H> {
    cargo: &'a Cargo<H>,
    positions: Vec<Packed>,
    labels: Vec<Label>,
    checksum: u128,
}

impl<H: Hold> Packer<'_, H> {
    /// There is a node for each limb of the root's weight.
    #[inline]
    pub fn push(&mut self, tree: usize, Root { position, weight }: Root) -> Result<(), Stop> {
        if weight == 0 {
            return Ok(());
        }
        let known = self.cargo.numbers[tree].load(Relaxed);
        let tree = if known == 0 { self.cargo.number(tree) } else { known } - 1;
        self.checksum = with_paths(self.checksum, tree, weight);
        let (mut tag, mut rest) = (tree << Label::LIMB_BITS, weight);
        while rest != 0 {
            if rest as u32 != 0 {
                self.positions.push(position);
                self.labels.push(Label { tag, weight: rest as u32 });
            }
            (tag, rest) = (tag + 1, rest >> u32::BITS);
        }
        if self.positions.len() >= NODES_AT_ONCE { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<(), Stop> {
        self.cargo.hold.append(&self.positions, &self.labels)?;
        let mut manifest = self.cargo.manifest.lock();
        manifest.nodes += self.positions.len() as u64;
        manifest.checksum = manifest.checksum.wrapping_add(std::mem::take(&mut self.checksum));
        self.positions.clear();
        self.labels.clear();
        Ok(())
    }
}
