//! The distinct children of one group, found by the numbers of their sides.
//!
//! A move takes a side to the same [`Successors`] whatever the opponent has, so no position is made,
//! hashed or compared. Whether a move is legal is asked only of the distinct children, since all
//! but castling depends on the child alone.

use std::hint::select_unpredictable;

use super::family::{Family, Gatherer, Siblings};
use super::men::{CastlingPath, Men};
use super::packed::Packed;
use super::side::Side;
use super::successors::{SideFilter, Successor, Successors};
use crate::chess::{Bitboard, MAX_MOVES, Square, attacks};

/// Parents that are added between two looks at the memory.
const STEP: usize = 32;
const MOST_PARENTS: usize = 1 << 20;
/// In the numbering and in the lists that sort it.
const BYTES_PER_CHILD: usize = 32;
/// The table is kept while it is no larger than the largest group could use, or than a cache.
const TABLE_BYTES_PER_PARENT: usize = 16 << 10;
const LEAST_TABLE_BYTES: usize = 4 << 20;

// What a move does to the side that waited. A number below these is the square of a capture.
/// With the file added: it may now take en passant.
const EN_PASSANT: u8 = 64;
const QUIET: u8 = 72;

/// A move that changes the side that waited.
#[derive(Clone, Copy, Default)]
struct Loud {
    /// The successor, and then the child.
    to: Successor,
    /// The parent above the outcome.
    origin: u32,
}

#[derive(Default)]
pub struct Families {
    table: Successors,
    /// Of any group so far: its parents, and the memory of its moves and children.
    most_parents: usize,
    most_bytes: usize,
    /// The side that waits in the parents, as the children see it, and where it may attack the last rank.
    mover: Men,
    threats: Option<Bitboard>,
    /// The quiet moves, parent by parent: each one's successor, and then its child.
    quiet: Vec<Successor>,
    ends: Vec<u32>,
    /// Those past `loud_len` mean nothing.
    loud: Vec<Loud>,
    loud_len: usize,
    sorted: Vec<Loud>,
    numbering: Numbering,
    /// Each outcome that occurs, and where its children end.
    movers: Vec<(u8, usize)>,
    gatherer: Gatherer,
}

impl Families {
    /// Finds the children of the first of `parents`: those with one waiting side, as far as `memory` allows.
    /// Says how many parents that was. The caller keeps `child_bytes` for each child.
    pub fn make(&mut self, parents: &[Packed], memory: usize, child_bytes: usize) -> usize {
        let useful = (self.most_parents * TABLE_BYTES_PER_PARENT).max(LEAST_TABLE_BYTES);
        let spare = memory.saturating_sub(self.most_bytes).max(memory / 2);
        self.prepare_table(&SideFilter::default(), useful.min(spare / 8 * 7));
        let waiting = Side::both(&parents[0]).0;
        self.begin(Men::flipped(waiting));
        let both = parents.iter().take(MOST_PARENTS).map(Side::both);
        let mut sides = both.map_while(|(own, moving)| (own == waiting).then_some(moving));
        loop {
            let known = self.quiet.len();
            let goes_on = self.add_parents(&mut sides);
            self.numbering.number(self.quiet[known..].iter_mut(), self.table.sides().len());
            let children = self.children() + self.loud_len;
            let bytes = size_of_val(&self.quiet[..]) + children * (BYTES_PER_CHILD + child_bytes);
            (self.most_parents, self.most_bytes) = (self.most_parents.max(self.ends.len()), self.most_bytes.max(bytes));
            if !goes_on || self.table_bytes() + bytes >= memory {
                break;
            }
        }
        self.movers.push((QUIET, self.numbering.end_mover()));
        self.number_loud();
        self.ends.len()
    }

    /// Some are illegal or stand for no move, and are in no family.
    pub fn children(&self) -> usize {
        self.numbering.len
    }

    /// Replaces `sums` by one for each parent, of the `values` of its children.
    #[inline(always)]
    pub fn sum_by_parent<T: Copy + Default + std::ops::AddAssign>(&self, values: &[T], sums: &mut Vec<T>) {
        let mut start = 0;
        sums.clear();
        for &end in &self.ends {
            let mut sum = T::default();
            for child in &self.quiet[start..end as usize] {
                sum += values[child.0 as usize];
            }
            sums.push(sum);
            start = end as usize;
        }
        for Loud { to, origin } in &self.sorted {
            sums[*origin as usize >> 8] += values[to.0 as usize];
        }
    }

    /// Each legal child is in one family, and none has more than `most` members.
    pub fn for_each<E>(&mut self, most: usize, mut visit: impl FnMut(Family) -> Result<(), E>) -> Result<(), E> {
        let mut first = 1;
        for &(outcome, end) in &self.movers {
            let (mover, en_passant) = match outcome {
                QUIET => (self.mover, Bitboard::EMPTY),
                EN_PASSANT.. => (self.mover, target(outcome)),
                _ => (self.mover.without(Bitboard::of(Square::new(outcome))), Bitboard::EMPTY),
            };
            let (children, sides) = (&self.numbering.children[first..end], self.table.sides());
            let siblings = Siblings { mover, en_passant, children, first, sides };
            self.gatherer.for_each(siblings, most.min(Family::MOST_MEMBERS), &mut visit)?;
            first = end;
        }
        Ok(())
    }

    /// The distinct positions in which `mover` is to move: those that a move without a capture gives where it waits
    /// for one of `parents`, and those in which it meets one of `arrivals`. None if they need more than `memory`.
    pub fn count_distinct(
        &mut self,
        mover: Men,
        mut parents: impl Iterator<Item = Side>,
        arrivals: impl Iterator<Item = Men>,
        (filter, memory): (&SideFilter, usize),
    ) -> Option<u64> {
        self.prepare_table(filter, memory / 2);
        self.begin(mover);
        let (mut marked, mut arrivals, mut goes_on) = (Vec::new(), arrivals.peekable(), true);
        while goes_on || arrivals.peek().is_some() {
            goes_on = goes_on && self.add_parents(&mut parents);
            for &Loud { to, origin } in &self.loud[..self.loud_len] {
                match origin as u8 {
                    ..EN_PASSANT => {}
                    outcome if self.may_take_en_passant(to, outcome) => marked.push((to, outcome)),
                    _ => self.quiet.push(to),
                }
            }
            self.table.number_all(arrivals.by_ref().take(4 * STEP), &mut self.quiet);
            self.numbering.number(self.quiet.iter_mut(), self.table.sides().len());
            self.forget_moves();
            if self.table.listing_bytes() > memory / 2 {
                self.table.forget_listings();
            }
            if self.table.side_bytes() + self.children() * BYTES_PER_CHILD > memory / 2 {
                self.numbering.end_mover();
                self.table.clear();
                return None;
            }
        }
        marked.sort_unstable();
        marked.dedup();
        let end = self.numbering.end_mover();
        Some((marked.len() + count_legal(mover, &self.numbering.children[1..end], self.table.sides())) as u64)
    }

    /// Whether the child that a double push leads to is legal, and has a legal capture en passant.
    fn may_take_en_passant(&self, successor: Successor, outcome: u8) -> bool {
        let (mover, waiting) = (self.mover, self.table.sides()[successor.index()]);
        let child = mover.to_move_against(waiting, target(outcome));
        !mover.attacks(successor.king(), mover.occupied() | waiting.occupied()) && child.canonical() == child
    }

    /// Keeps the table if it is of that `filter`, and no larger than `most` bytes.
    fn prepare_table(&mut self, filter: &SideFilter, most: usize) {
        if self.table.filter != *filter || self.table_bytes() > most {
            self.table.clear();
            self.table.filter = filter.clone();
        }
    }

    fn table_bytes(&self) -> usize {
        self.table.side_bytes() + self.table.listing_bytes()
    }

    /// Starts on the parents in which `mover` waits.
    fn begin(&mut self, mover: Men) {
        (self.mover, self.threats) = (mover, None);
        self.forget_moves();
        self.movers.clear();
        self.numbering.begin();
    }

    fn forget_moves(&mut self) {
        self.quiet.clear();
        self.ends.clear();
        self.loud_len = 0;
    }

    /// Adds the moves of the next few `sides`, and says whether there may be more.
    #[inline(always)]
    fn add_parents(&mut self, sides: &mut impl Iterator<Item = Side>) -> bool {
        let (sides, mut numbers) = (arrayvec::ArrayVec::<Side, STEP>::from_iter(sides.take(STEP)), [0; STEP]);
        self.table.find(&sides, &mut numbers);
        let occupied = self.mover.occupied();
        let passable = if self.table.filter.diagrams { Bitboard::EMPTY } else { self.mover.pawns().sideways() };
        for (&side, number) in sides.iter().zip(numbers) {
            let (moves, start, origin) = (self.table.moves(number), self.quiet.len(), (self.ends.len() as u32) << 8);
            self.quiet.extend_from_slice(moves.quiet());
            if self.loud.len() <= self.loud_len + MAX_MOVES {
                self.loud.resize(self.loud_len + 2 * MAX_MOVES, Loud::default());
            }
            let (quiet, loud, mut len) = (&mut self.quiet[start..], &mut self.loud[..], self.loud_len);
            for square in moves.reach() & occupied {
                for (place, step, to) in moves.to(square) {
                    for ended in quiet.iter_mut().skip(place).take(step.ends()) {
                        // Not a call to fill: these are one or two.
                        *std::hint::black_box(ended) = Successor::NONE;
                    }
                    let is_open = (attacks::between(step.from, square) & occupied).is_empty();
                    loud[len] = Loud { to, origin: origin | square.index() as u32 };
                    len += usize::from(is_open & step.captures());
                }
            }
            for square in moves.double_pushes() & passable {
                for (place, ..) in moves.to(square).filter(|(_, step, _)| !step.captures() && step.from.rank() == 6) {
                    let to = std::mem::replace(&mut quiet[place], Successor::NONE);
                    loud[len] = Loud { to, origin: origin | u32::from(EN_PASSANT + square.file()) };
                    len += usize::from(to != Successor::NONE);
                }
            }
            self.loud_len = len;
            for (rook, successor) in moves.castlings() {
                let threats = *self.threats.get_or_insert_with(|| last_rank_threats(self.mover));
                if may_castle(rook, Men::flipped(side), self.mover, threats) {
                    self.quiet.push(successor);
                }
            }
            self.ends.push(self.quiet.len() as u32);
        }
        sides.is_full()
    }

    /// Sorts the loud moves by outcome, and numbers the children of each.
    fn number_loud(&mut self) {
        let (loud, mut ends, mut present) = (&self.loud[..self.loud_len], [0u32; QUIET as usize], 0u128);
        for outcome in loud.iter().map(|it| it.origin as u8) {
            ends[usize::from(outcome)] += 1;
            present |= 1 << outcome;
        }
        let outcomes = std::iter::successors(Some(present), |rest| Some(rest & rest.wrapping_sub(1)));
        let outcomes = outcomes.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize);
        outcomes.clone().fold(0, |start, outcome| start + std::mem::replace(&mut ends[outcome], start));
        self.sorted.resize(loud.len(), Loud::default());
        for &one in loud {
            let end = &mut ends[usize::from(one.origin as u8)];
            self.sorted[*end as usize] = one;
            *end += 1;
        }
        let mut start = 0;
        for outcome in outcomes {
            let end = ends[outcome] as usize;
            let moves = self.sorted[std::mem::replace(&mut start, end)..end].iter_mut().map(|one| &mut one.to);
            self.numbering.number(moves, self.table.sides().len());
            self.movers.push((outcome as u8, self.numbering.end_mover()));
        }
    }
}

/// Gives each successor that occurs with one mover the next number. Child 0 stands for no move.
#[derive(Default)]
struct Numbering {
    /// By successor, its child plus `offset`. Those below `fresh` are left from earlier movers.
    slots: Vec<u32>,
    offset: u32,
    fresh: u32,
    /// Those past `len` mean nothing.
    children: Vec<Successor>,
    len: usize,
}

impl Numbering {
    fn begin(&mut self) {
        self.offset += self.len as u32 + 1;
        if self.offset >= 1 << 31 {
            self.slots.fill(0);
            self.offset = 1;
        }
        (self.fresh, self.len) = (self.offset, 1);
        self.children.resize(self.children.len().max(1), Successor::NONE);
    }

    /// Replaces each of `moves`, which are among so many `successors`, by its child.
    #[inline(always)]
    fn number<'a>(&mut self, moves: impl ExactSizeIterator<Item = &'a mut Successor>, successors: usize) {
        self.slots.resize(self.slots.len().max(successors).max(1), 0);
        self.children.resize(self.children.len().max(self.len + moves.len() + 1), Successor::NONE);
        let Numbering { offset, fresh, mut len, .. } = *self;
        let (slots, children) = (&mut self.slots[..], &mut self.children[..]);
        slots[Successor::NONE.index()] = offset;
        for one in moves {
            let slot = &mut slots[one.index()];
            let is_new = *slot < fresh;
            *slot = select_unpredictable(is_new, offset + len as u32, *slot);
            children[len] = *one;
            len += usize::from(is_new);
            *one = Successor(*slot - offset);
        }
        self.len = len;
    }

    /// Says where its children end.
    fn end_mover(&mut self) -> usize {
        self.fresh = self.offset + self.len as u32;
        self.len
    }
}

/// How many of the `children` of `mover` are legal. For most, the square of the king tells.
fn count_legal(mover: Men, children: &[Successor], sides: &[Men]) -> usize {
    let (mut known, mut safe, mut legal) = (Bitboard::EMPTY, Bitboard::EMPTY, 0);
    for child in children {
        let king = child.king();
        if !known.contains(king) {
            known |= Bitboard::of(king);
            safe |= if mover.attacks(king, mover.occupied()) { Bitboard::EMPTY } else { Bitboard::of(king) };
        }
        legal += usize::from(
            safe.contains(king) || !mover.attacks(king, mover.occupied() | sides[child.index()].occupied()),
        );
    }
    legal
}

fn target(en_passant_outcome: u8) -> Bitboard {
    Bitboard::of(Square::at(en_passant_outcome - EN_PASSANT, 5))
}

fn last_rank_threats(men: Men) -> Bitboard {
    let threatened = Bitboard::rank(7).into_iter().filter(|&square| men.attacks(square, men.occupied()));
    threatened.fold(Bitboard::EMPTY, |all, square| all | Bitboard::of(square))
}

/// Whether the king is safe on its way. Its last square is looked at in the child, where the rook has left.
#[inline(always)]
fn may_castle(rook: Square, own: Men, other: Men, threats: Bitboard) -> bool {
    let (path, occupied) = (CastlingPath::of(own.king(), rook), own.occupied() | other.occupied());
    let before_last = path.passed & !Bitboard::of(path.king_to) | Bitboard::of(own.king());
    (path.gaps & occupied).is_empty()
        && !(before_last & threats).into_iter().any(|square| other.attacks(square, occupied))
}
