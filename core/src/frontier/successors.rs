//! What each side can become by one move, listed once for all the opponents that it meets.
//!
//! Boards here are the children's: the side that moves stands at the top, and its pawns go down.

use super::distinct::{Distinct, Key};
use super::men::{CastlingPath, Men};
use super::side::Side;
use crate::chess::{Bitboard, Color, Role, Square, attacks};

/// A side with its slots in the index, and a place in the table of a group's children.
const BYTES_PER_SUCCESSOR: usize = 44;
const BYTES_PER_KEY: usize = 48;
/// A [`Successor`] has 26 bits for the index; the rest is room for the sides that are listed at once.
const MOST_SUCCESSORS: usize = 1 << 25;
const NO_STEP: u16 = u16::MAX;

/// A side's index in the table, above the square of its king.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Successor(pub u32);

impl Successor {
    /// Stands for a move that cannot be made.
    pub const NONE: Successor = Successor(0);

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize >> 6
    }

    #[inline(always)]
    pub fn king(self) -> Square {
        Square::new(self.0 as u8)
    }
}

/// What an opponent's man on its last square does to a move.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// Of castling, the rook's square.
    pub from: Square,
    /// Above a bit that says whether it may capture: how many moves it ends, which are this one and those beyond it.
    effect: u8,
    /// Another move to that square.
    next: u16,
}

impl Step {
    #[inline(always)]
    pub fn captures(self) -> bool {
        self.effect & 1 == 1
    }

    #[inline(always)]
    pub fn ends(self) -> usize {
        usize::from(self.effect >> 1)
    }
}

/// Where the moves of one side are: first those to an empty square, then the pawns' captures, and last the castlings.
#[derive(Clone, Copy)]
struct Listing {
    /// The squares on which an opponent's man changes anything.
    reach: Bitboard,
    start: u32,
    quiet: u16,
    castlings: u16,
    len: u16,
    /// The files of the double pushes.
    double_pushes: u8,
}

/// The moves that a side has on a board of its own.
#[derive(Clone, Copy)]
pub(super) struct SideMoves<'a> {
    listing: Listing,
    successors: &'a [Successor],
    steps: &'a [Step],
    first_to: &'a [u16; 64],
}

impl<'a> SideMoves<'a> {
    #[inline(always)]
    pub fn quiet(self) -> &'a [Successor] {
        &self.successors[..self.listing.quiet.into()]
    }

    #[inline(always)]
    pub fn reach(self) -> Bitboard {
        self.listing.reach
    }

    #[inline(always)]
    pub fn double_pushes(self) -> Bitboard {
        Bitboard(u64::from(self.listing.double_pushes) << 32)
    }

    /// Those that a man on `square` affects, with their places. A capture en passant is listed for its victim.
    #[inline(always)]
    pub fn to(self, square: Square) -> impl Iterator<Item = (usize, Step, Successor)> {
        let mut next = usize::from(self.first_to[square.index()]);
        std::iter::from_fn(move || {
            let step = *self.steps.get(next)?;
            let place = std::mem::replace(&mut next, step.next.into());
            Some((place, step, self.successors[place]))
        })
    }

    /// Each with its rook.
    #[inline(always)]
    pub fn castlings(self) -> impl Iterator<Item = (Square, Successor)> {
        (self.listing.castlings.into()..self.steps.len())
            .map(move |place| (self.steps[place].from, self.successors[place]))
    }
}

/// Which successors are told apart, and which are kept.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SideFilter {
    /// Whether castling rights and en passant squares are dropped, so that diagrams are left.
    pub diagrams: bool,
    /// Only the sides whose hash, modulo the second number, is the first. All if there is none.
    pub class: Option<(u64, u64)>,
}

#[derive(Default)]
pub(super) struct Successors {
    pub filter: SideFilter,
    listed: Distinct<Side>,
    listings: Vec<Listing>,
    first_to: Vec<[u16; 64]>,
    successors: Vec<Successor>,
    steps: Vec<Step>,
    sides: Distinct<Men>,
    /// Scratch space for the successors of one side.
    made: Vec<Men>,
}

impl Successors {
    /// By the index of a [`Successor`].
    #[inline(always)]
    pub fn sides(&self) -> &[Men] {
        self.sides.keys()
    }

    pub fn side_bytes(&self) -> usize {
        if self.sides().len() >= MOST_SUCCESSORS { usize::MAX / 4 } else { self.sides().len() * BYTES_PER_SUCCESSOR }
    }

    pub fn listing_bytes(&self) -> usize {
        let each = BYTES_PER_KEY + size_of::<Listing>() + size_of::<[u16; 64]>();
        self.listings.len() * each + self.steps.len() * (size_of::<Step>() + size_of::<Successor>())
    }

    /// Keeps the numbers of the successors.
    pub fn forget_listings(&mut self) {
        self.listed.reset(self.listings.len());
        self.listings.clear();
        self.first_to.clear();
        self.successors.clear();
        self.steps.clear();
    }

    pub fn clear(&mut self) {
        self.forget_listings();
        self.sides.reset(self.sides().len());
    }

    /// Sets `numbers` to those for [`Successors::moves`] of `sides`, which are to move in their positions.
    #[inline(always)]
    pub fn find(&mut self, sides: &[Side], numbers: &mut [u32]) {
        self.listed.number_all(sides.len(), |index| sides[index], |index, number| numbers[index] = number);
        while self.listings.len() < self.listed.keys().len() {
            self.list(self.listed.keys()[self.listings.len()]);
        }
        // Fetched in loops of their own, the cache misses overlap.
        let mut fetched = 0;
        for &number in &numbers[..sides.len()] {
            let Listing { start, quiet, .. } = self.listings[number as usize];
            let [first, last] = [start, start + u32::from(quiet)].map(|place| place as usize);
            let successor = |place: usize| self.successors.get(place).map_or(0, |it| it.0);
            let step = |place: usize| self.steps.get(place).map_or(0, |it| it.next.into());
            fetched |= successor(first) | successor(first + 16) | successor(last) | step(first + 8) | step(last);
            fetched |= u32::from(self.first_to[number as usize][16]);
        }
        std::hint::black_box(fetched);
    }

    #[inline(always)]
    pub fn moves(&self, number: u32) -> SideMoves<'_> {
        let listing = self.listings[number as usize];
        let places = listing.start as usize..listing.start as usize + usize::from(listing.len);
        let first_to = &self.first_to[number as usize];
        SideMoves { listing, successors: &self.successors[places.clone()], steps: &self.steps[places], first_to }
    }

    /// Adds the numbers of `sides`, which other moves have led to, to `numbers`.
    pub fn number_all(&mut self, sides: impl Iterator<Item = Men>, numbers: &mut Vec<Successor>) {
        self.made.clear();
        self.made.extend(sides);
        number_selected(&mut self.sides, &mut self.made, &self.filter, numbers);
    }

    #[inline(never)]
    fn list(&mut self, side: Side) {
        let (start, men) = (self.steps.len(), Men::flipped(side));
        let (own, king) = (men.occupied(), men.king());
        let rest = if self.filter.diagrams { men.without_castling_rights() } else { men };
        self.made.clear();
        let mut lister =
            Lister { made: &mut self.made, steps: &mut self.steps, first_to: [NO_STEP; 64], reach: Bitboard::EMPTY };
        for from in own & !men.pawns() {
            let rest = if from == king { rest.without_castling_rights() } else { rest };
            lister.piece(rest, from, men.attacks_from(from, own) & !own);
        }
        let double_pushes = lister.pushes(rest);
        let quiet = lister.made.len() as u16;
        lister.pawn_captures(rest, Bitboard(side.0.ours.swap_bytes()) & !own);
        let castlings = lister.made.len() as u16;
        for rook in men.castling_rooks() {
            let CastlingPath { king_to, rook_to, gaps, .. } = CastlingPath::of(king, rook);
            if (gaps & own).is_empty() {
                let rest = rest.without_castling_rights().without(Bitboard::of(king) | Bitboard::of(rook));
                lister.made.push(rest.with(Role::King, king_to).with(Role::Rook, rook_to));
                lister.steps.push(Step { from: rook, effect: 0, next: NO_STEP });
            }
        }
        let (reach, len) = (lister.reach, lister.made.len() as u16);
        self.first_to.push(lister.first_to);
        self.listings.push(Listing { reach, start: start as u32, quiet, castlings, len, double_pushes });
        number_selected(&mut self.sides, &mut self.made, &self.filter, &mut self.successors);
    }
}

/// Those of `made` that are not selected become the side with no men, which is the first in the table.
#[inline(always)]
fn number_selected(table: &mut Distinct<Men>, made: &mut [Men], filter: &SideFilter, numbers: &mut Vec<Successor>) {
    if table.keys().is_empty() {
        table.number(Men::default());
    }
    if let Some((class, classes)) = filter.class {
        made.iter_mut().filter(|men| (men.digest() >> 8) % classes != class).for_each(|men| *men = Men::default());
    }
    let add = |index: usize, number: u32| numbers.push(Successor(number << 6 | made[index].king().index() as u32));
    table.number_all(made.len(), |index| made[index], add);
}

/// Writes the moves of one side.
struct Lister<'a> {
    made: &'a mut Vec<Men>,
    steps: &'a mut Vec<Step>,
    first_to: [u16; 64],
    reach: Bitboard,
}

impl Lister<'_> {
    #[inline(always)]
    fn add(&mut self, after: Men, (from, to): (Square, Square), ends: u32, captures: bool) {
        let next = std::mem::replace(&mut self.first_to[to.index()], self.made.len() as u16);
        self.reach |= Bitboard::of(to);
        self.made.push(after);
        self.steps.push(Step { from, effect: (ends as u8) << 1 | u8::from(captures), next });
    }

    /// Ray by ray, each from the piece outward.
    #[inline(always)]
    fn piece(&mut self, men: Men, from: Square, mut targets: Bitboard) {
        let below = Bitboard(Bitboard::of(from).0 - 1);
        while let Some(any) = targets.lowest() {
            let is_below = below.contains(any);
            let mut ray =
                targets & attacks::line(from, any) & if is_below { below } else { !below } | Bitboard::of(any);
            targets ^= ray;
            while let Some(to) = if is_below { ray.highest() } else { ray.lowest() } {
                self.add(men.moved(from, to), (from, to), ray.len(), true);
                ray ^= Bitboard::of(to);
            }
        }
    }

    /// Returns the files of the double pushes.
    #[inline(always)]
    fn pushes(&mut self, men: Men) -> u8 {
        let (free, mut files) = (!men.occupied(), 0);
        for to in men.pawns().forward(Color::Black) & free {
            let from = Square::at(to.file(), to.rank() + 1);
            let double = (Bitboard::of(to).forward(Color::Black) & free & Bitboard::rank(4)).lowest();
            self.pawn(men, (from, to), 1 + u32::from(double.is_some()), false);
            if let Some(to) = double {
                self.pawn(men, (from, to), 1, false);
                files |= 1 << to.file();
            }
        }
        files
    }

    #[inline(always)]
    fn pawn_captures(&mut self, men: Men, en_passant: Bitboard) {
        for from in men.pawns() {
            for to in attacks::pawn(Color::Black, from) & !men.occupied() {
                if en_passant.contains(to) {
                    self.add(men.moved(from, to), (from, Square::at(to.file(), from.rank())), 0, true);
                } else {
                    self.pawn(men, (from, to), 0, true);
                }
            }
        }
    }

    #[inline(always)]
    fn pawn(&mut self, men: Men, (from, to): (Square, Square), ends: u32, captures: bool) {
        let rest = men.without(Bitboard::of(from));
        let roles: &[Role] =
            if to.rank() == 0 { &[Role::Knight, Role::Bishop, Role::Rook, Role::Queen] } else { &[Role::Pawn] };
        for &role in roles {
            self.add(rest.with(role, to), (from, to), ends, captures);
        }
    }
}
