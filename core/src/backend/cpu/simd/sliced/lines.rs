//! The mover's sliders that bear on the other king: checks, pins, and the answers to a check.

use arrayvec::ArrayVec;

use super::compass::Direction;
use super::opponents::{Opponents, PAWN, pawn_digit};
use super::plane::Plane;
use super::sum::Sink;
use crate::backend::cpu::simd::lanes::Lanes;
use crate::chess::{Bitboard, Color, Square, attacks};
use crate::frontier::Men;

/// A slider with none of its own men between it and their king.
#[derive(Clone, Copy)]
pub struct Line<L, const N: usize> {
    pub slider: Square,
    pub between: Bitboard,
    /// Where none of their men is between, and where one is.
    pub check: Plane<L, N>,
    pub pin: Plane<L, N>,
    pub checks: bool,
    pub pins: bool,
}

pub type Lines<L, const N: usize> = ArrayVec<Line<L, N>, 8>;

/// Replaces `lines` by those of `sliders` that check or pin in any position.
#[inline(always)]
pub fn find_lines<L: Lanes, const N: usize>(sliders: Bitboard, them: &Opponents<L, N>, lines: &mut Lines<L, N>) {
    lines.clear();
    for slider in sliders {
        let between = attacks::between(them.king, slider);
        if (between & them.always).has_several() {
            continue;
        }
        let (mut one, mut two) = (them.none(), them.none());
        for square in between & them.any_man {
            (one, two) = (one | them[square].occupied, two | one & them[square].occupied);
        }
        let (check, pin) = (!one, one & !two);
        lines.push(Line { slider, between, check, pin, checks: check.any(), pins: pin.any() });
    }
}

/// Keeps the men that are pinned out of the planes of their kinds, so that nothing counts their moves.
pub struct Pins<L, const N: usize> {
    /// For the squares of `held`.
    whole: Box<[[Plane<L, N>; 4]; 64]>,
    held: Bitboard,
}

impl<L: Lanes, const N: usize> Pins<L, N> {
    pub fn new(none: Plane<L, N>) -> Self {
        Pins { whole: Plane::<L, N>::boxed([none; 4]), held: Bitboard::EMPTY }
    }

    /// The kinds on `square`, pinned or not.
    #[inline(always)]
    pub fn whole<'a>(&'a self, square: Square, them: &'a Opponents<L, N>) -> &'a [Plane<L, N>; 4] {
        if self.held.contains(square) { &self.whole[square.index()] } else { &them[square].kinds }
    }

    #[inline(always)]
    pub fn hold(&mut self, line: &Line<L, N>, them: &mut Opponents<L, N>) {
        if line.pins {
            self.held |= line.between & them.any_man;
            for square in line.between & them.any_man {
                for (whole, kind) in self.whole[square.index()].iter_mut().zip(&mut them[square].kinds) {
                    (*whole, *kind) = (*kind, *kind & !line.pin);
                }
            }
        }
    }

    #[inline(always)]
    pub fn release(&mut self, line: &Line<L, N>, them: &mut Opponents<L, N>) {
        if line.pins {
            self.held &= !line.between;
            for square in line.between & them.any_man {
                for (whole, kind) in self.whole[square.index()].iter().zip(&mut them[square].kinds) {
                    *kind = *whole;
                }
            }
        }
    }
}

/// Where `mover` does not attack `square`, if the men on `lifted` are gone.
#[inline(always)]
pub fn safe<L: Lanes, const N: usize>(
    square: Square,
    mover: Men,
    lifted: Bitboard,
    them: &Opponents<L, N>,
) -> Option<Plane<L, N>> {
    if mover.leapers_on(square).any() {
        return None;
    }
    let mut safe = them.none().all();
    for slider in mover.sliders_on(square, mover.occupied() | them.always & !lifted) {
        let shields = attacks::between(square, slider) & them.any_man & !lifted;
        if shields.is_empty() {
            return None;
        }
        safe = safe & !them.empty(shields);
    }
    Some(safe)
}

/// Where their king may step to `square`.
#[inline(always)]
pub fn king_step<L: Lanes, const N: usize>(square: Square, mover: Men, them: &Opponents<L, N>) -> Option<Plane<L, N>> {
    let safe = safe(square, mover, Bitboard::of(them.king), them)?;
    Some(if mover.occupied().contains(square) { safe } else { safe & !them[square].occupied })
}

/// Gives `sink` all steps of their king in the positions of `within`.
#[inline(always)]
pub fn king_steps<L: Lanes, const N: usize>(
    mover: Men,
    them: &Opponents<L, N>,
    within: Plane<L, N>,
    sink: &mut impl Sink<L, N>,
) {
    for square in attacks::king(them.king) & (mover.occupied() | !them.always) {
        if let Some(step) = king_step(square, mover, them) {
            sink.add(0, within & step);
        }
    }
}

/// Gives `sink` the moves that take `checker` or block it, in the positions of `within`. Pins must be held.
#[inline(always)]
pub fn answers<L: Lanes, const N: usize>(
    checker: Square,
    ours: Bitboard,
    them: &Opponents<L, N>,
    within: Plane<L, N>,
    sink: &mut impl Sink<L, N>,
) {
    let pawns = them.any[PAWN] & !ours;
    for to in attacks::between(them.king, checker) | Bitboard::of(checker) {
        them.pieces_to(to, ours, within, sink);
        let above = Bitboard::of(to).forward(Color::White);
        for from in pawns & if to == checker { attacks::pawn(Color::White, to) } else { above } {
            sink.add(pawn_digit(to), within & them[from].kinds[PAWN]);
        }
        if to != checker {
            for from in (above & !ours).forward(Color::White) & pawns & Bitboard::rank(6) {
                sink.add(0, within & them[from].kinds[PAWN] & !them[Direction::SOUTH.step(from)].occupied);
            }
        }
    }
}

/// Gives `sink` the legal captures of the pawn that has just gone two squares to `pawn`.
#[inline(always)]
pub fn en_passant<L: Lanes, const N: usize>(
    pawn: Square,
    mover: Men,
    them: &Opponents<L, N>,
    within: Plane<L, N>,
    sink: &mut impl Sink<L, N>,
) {
    for from in Bitboard::of(pawn).sideways() & them.any[PAWN] {
        let blockers = mover.occupied() ^ Bitboard::of(pawn) | Bitboard::of(Direction::SOUTH.step(pawn));
        let mut legal = within & them.fourth_rank_pawns[usize::from(from.file())];
        for slider in mover.sliders_on(them.king, blockers) {
            legal = legal & !them.empty(attacks::between(them.king, slider) & !Bitboard::of(from));
        }
        sink.add(0, legal);
    }
}
