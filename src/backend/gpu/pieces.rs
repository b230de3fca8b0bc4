//! Cutting a batch of trees into pieces, each for one device.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::hash_map::{Entry, HashMap};

use super::count::most_trees;
use crate::backend::{Root, Stop, Tree, add_weighted};
use crate::frontier::Packed;

/// Pieces are taken on demand, so more of them even out unequal devices; but nothing is merged
/// between pieces, so fewer are better when merging.
const PIECES_PER_DEVICE: usize = 16;
const MERGED_PIECES_PER_DEVICE: usize = 3;
/// Roots differ widely in cost, so a piece should average over many.
const ROOTS_PER_PIECE: usize = 32;
/// A tree no deeper than this is not worth sharing among devices.
const SHALLOW: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// The nodes at every ply.
    Nodes,
    /// The kinds of move at the last ply.
    Kinds,
}

/// Some or all of the roots of one tree of the batch.
pub struct TreeRoots<'a> {
    pub tree: usize,
    pub roots: &'a [Root],
}

/// Parts of trees of one depth, which is at least 1.
pub struct Assignment<'a> {
    pub metric: Metric,
    pub depth: u8,
    pub trees: Vec<TreeRoots<'a>>,
    /// Of the whole batch.
    pub share: f64,
}

/// The devices that share a batch.
#[derive(Clone, Copy)]
pub struct Splitter {
    pub devices: usize,
    pub merge: bool,
    /// The least that any of them has.
    pub memory: u64,
}

/// A tree whose first plies the host may have counted.
pub struct SplitTree<'a> {
    /// The nodes at each ply, down to the roots of `rest`.
    pub counts: Vec<u128>,
    pub rest: Cow<'a, Tree>,
}

impl TreeRoots<'_> {
    pub fn paths(&self) -> Result<u128, Stop> {
        paths(self.roots)
    }
}

impl Assignment<'_> {
    /// The ply of the level that the last kernel reads.
    pub fn last_ply(&self) -> u8 {
        self.depth.saturating_sub(if self.metric == Metric::Nodes { 2 } else { 1 })
    }

    /// Whether two paths of a tree can meet at `ply`: from one root, that takes three plies.
    pub fn transposes_at(&self, ply: u8) -> bool {
        ply >= 3 || self.trees.iter().any(|part| part.roots.len() > 1)
    }

    pub fn mean_piece_count(&self) -> usize {
        let pieces =
            |root: &Root| (root.position.diagonal | root.position.straight | root.position.special).count_ones();
        let first_roots = self.trees.iter().filter_map(|part| part.roots.first());
        first_roots.map(|root| pieces(root) as usize).sum::<usize>() / self.trees.len().max(1)
    }
}

impl Splitter {
    /// The trees, with enough roots between them for every device to have its pieces.
    pub fn split_trees<'a>(&self, trees: &'a [Tree]) -> Result<Vec<SplitTree<'a>>, Stop> {
        let deepest = trees.iter().map(|tree| tree.depth).max().unwrap_or(0);
        let peers = trees.iter().filter(|tree| tree.depth == deepest).count();
        let split_tree = |tree: &'a Tree| {
            let mut split_tree = SplitTree { counts: vec![paths(&tree.roots)?], rest: Cow::Borrowed(tree) };
            let is_shared = self.devices > 1 && tree.depth == deepest;
            while is_shared
                && split_tree.rest.depth > SHALLOW
                && split_tree.rest.roots.len() * peers < self.pieces() * ROOTS_PER_PIECE
            {
                split_tree.rest = Cow::Owned(one_ply_down(&split_tree.rest, self.merge)?);
                split_tree.counts.push(paths(&split_tree.rest.roots)?);
            }
            Ok(split_tree)
        };
        trees.iter().map(split_tree).collect()
    }

    /// The pieces of all the trees that have a ply left to count, the deepest first.
    pub fn cut<'a>(&self, split_trees: &'a [SplitTree], metric: Metric) -> Vec<Assignment<'a>> {
        let mut by_depth: BTreeMap<u8, Vec<TreeRoots>> = BTreeMap::new();
        for (tree, SplitTree { rest, .. }) in
            split_trees.iter().enumerate().filter(|(_, split_tree)| split_tree.rest.depth > 0)
        {
            by_depth.entry(rest.depth).or_default().push(TreeRoots { tree, roots: &rest.roots });
        }
        let mut pieces: Vec<Assignment> = by_depth
            .into_iter()
            .rev()
            .flat_map(|(depth, parts)| self.cut_equal_depths(metric, depth, &parts))
            .collect();
        let whole: f64 = pieces.iter().map(|piece| piece.share).sum();
        pieces.iter_mut().for_each(|piece| piece.share /= whole);
        pieces
    }

    fn cut_equal_depths<'a>(&self, metric: Metric, depth: u8, parts: &[TreeRoots<'a>]) -> Vec<Assignment<'a>> {
        const BRANCHING: f64 = 25.0;
        let roots_each = parts.iter().map(|part| part.roots.len()).sum::<usize>().div_ceil(self.pieces()).max(1);
        let mut pieces: Vec<Assignment> = Vec::new();
        let mut room = 0;
        for &TreeRoots { tree, mut roots } in parts {
            while !roots.is_empty() {
                if room == 0 || pieces.last().is_none_or(|piece| piece.trees.len() == most_trees(depth, self.memory)) {
                    pieces.push(Assignment { metric, depth, trees: Vec::new(), share: 0.0 });
                    room = roots_each;
                }
                let taken;
                (taken, roots) = roots.split_at(room.min(roots.len()));
                room -= taken.len();
                let last = pieces.len() - 1;
                pieces[last].trees.push(TreeRoots { tree, roots: taken });
                pieces[last].share += taken.len() as f64 * BRANCHING.powi(depth.into());
            }
        }
        pieces
    }

    fn pieces(&self) -> usize {
        match (self.devices, self.merge) {
            (1, _) => 1,
            (devices, true) => devices * MERGED_PIECES_PER_DEVICE,
            (devices, false) => devices * PIECES_PER_DEVICE,
        }
    }
}

fn paths(roots: &[Root]) -> Result<u128, Stop> {
    roots.iter().try_fold(0, |sum: u128, root| sum.checked_add(root.weight)).ok_or(Stop::Overflow)
}

fn one_ply_down(tree: &Tree, merge: bool) -> Result<Tree, Stop> {
    let mut roots: Vec<Root> = Vec::new();
    let mut places = HashMap::new();
    for &Root { position, weight } in &tree.roots {
        let parent = position.unpack();
        for played in parent.legal_moves() {
            let position = Packed::from(&parent.after(played));
            match places.entry(position) {
                Entry::Occupied(place) if merge => add_weighted(&mut roots[*place.get() as usize].weight, weight, 1)?,
                place => {
                    place.insert_entry(roots.len() as u32);
                    roots.push(Root { position, weight });
                }
            }
        }
    }
    if merge {
        // Positions that may transpose into one another then share a piece.
        roots.sort_by_cached_key(|root| root.position.group());
    }
    Ok(Tree { roots, depth: tree.depth - 1 })
}
