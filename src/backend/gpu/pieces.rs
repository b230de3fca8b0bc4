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
pub enum Goal {
    /// The nodes at every ply.
    Nodes,
    /// The kinds of move at the last ply.
    Kinds,
}

/// Some or all of the roots of one tree of the batch.
pub struct Part<'a> {
    pub tree: usize,
    pub roots: &'a [Root],
}

/// Parts of trees of one depth, which is at least 1.
pub struct Piece<'a> {
    pub goal: Goal,
    pub depth: u8,
    pub trees: Vec<Part<'a>>,
    /// Of the whole batch.
    pub share: f64,
}

/// The devices that share a batch.
#[derive(Clone, Copy)]
pub struct Crew {
    pub devices: usize,
    pub merge: bool,
    /// The least that any of them has.
    pub memory: u64,
}

/// A tree whose first plies the host may have counted.
pub struct Trunk<'a> {
    /// The nodes at each ply, down to the roots of `rest`.
    pub counts: Vec<u128>,
    pub rest: Cow<'a, Tree>,
}

impl Part<'_> {
    pub fn paths(&self) -> Result<u128, Stop> {
        paths(self.roots)
    }
}

impl Piece<'_> {
    /// The ply of the level that the last kernel reads.
    pub fn last_ply(&self) -> u8 {
        self.depth.saturating_sub(if self.goal == Goal::Nodes { 2 } else { 1 })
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

impl Crew {
    /// The trees, with enough roots between them for every device to have its pieces.
    pub fn trunks<'a>(&self, trees: &'a [Tree]) -> Result<Vec<Trunk<'a>>, Stop> {
        let deepest = trees.iter().map(|tree| tree.depth).max().unwrap_or(0);
        let peers = trees.iter().filter(|tree| tree.depth == deepest).count();
        let trunk = |tree: &'a Tree| {
            let mut trunk = Trunk { counts: vec![paths(&tree.roots)?], rest: Cow::Borrowed(tree) };
            let is_shared = self.devices > 1 && tree.depth == deepest;
            while is_shared
                && trunk.rest.depth > SHALLOW
                && trunk.rest.roots.len() * peers < self.pieces() * ROOTS_PER_PIECE
            {
                trunk.rest = Cow::Owned(one_ply_down(&trunk.rest, self.merge)?);
                trunk.counts.push(paths(&trunk.rest.roots)?);
            }
            Ok(trunk)
        };
        trees.iter().map(trunk).collect()
    }

    /// The pieces of all the trees that have a ply left to count, the deepest first.
    pub fn cut<'a>(&self, trunks: &'a [Trunk], goal: Goal) -> Vec<Piece<'a>> {
        let mut by_depth: BTreeMap<u8, Vec<Part>> = BTreeMap::new();
        for (tree, Trunk { rest, .. }) in trunks.iter().enumerate().filter(|(_, trunk)| trunk.rest.depth > 0) {
            by_depth.entry(rest.depth).or_default().push(Part { tree, roots: &rest.roots });
        }
        let mut pieces: Vec<Piece> =
            by_depth.into_iter().rev().flat_map(|(depth, parts)| self.cut_peers(goal, depth, &parts)).collect();
        let whole: f64 = pieces.iter().map(|piece| piece.share).sum();
        pieces.iter_mut().for_each(|piece| piece.share /= whole);
        pieces
    }

    fn cut_peers<'a>(&self, goal: Goal, depth: u8, parts: &[Part<'a>]) -> Vec<Piece<'a>> {
        const BRANCHING: f64 = 25.0;
        let roots_each = parts.iter().map(|part| part.roots.len()).sum::<usize>().div_ceil(self.pieces()).max(1);
        let mut pieces: Vec<Piece> = Vec::new();
        let mut room = 0;
        for &Part { tree, mut roots } in parts {
            while !roots.is_empty() {
                if room == 0 || pieces.last().is_none_or(|piece| piece.trees.len() == most_trees(depth, self.memory)) {
                    pieces.push(Piece { goal, depth, trees: Vec::new(), share: 0.0 });
                    room = roots_each;
                }
                let taken;
                (taken, roots) = roots.split_at(room.min(roots.len()));
                room -= taken.len();
                let last = pieces.len() - 1;
                pieces[last].trees.push(Part { tree, roots: taken });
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
