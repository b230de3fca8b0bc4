//! The steps and castlings of the other king, and how a move changes them.

use super::lines::{king_step, safe};
use super::opponents::Opponents;
use super::plane::Plane;
use super::plays::Play;
use super::sum::{Sign, Sink, Sum};
use crate::backend::cpu::simd::lanes::Lanes;
use crate::chess::{Bitboard, MoveKind, Square, attacks};
use crate::frontier::{CastlingPath, Men};

pub struct Zone<L, const N: usize> {
    /// Where the king could step, and all that its castlings depend on.
    neighbours: Bitboard,
    castling_squares: Bitboard,
    /// By square, those of the zone to which a slider's way changes when a man comes or goes there.
    shadows: [Bitboard; 64],
    /// Before any move: the step to each square of `open_steps`, and by file the castlings of `open_castlings`.
    steps: Box<[Plane<L, N>; 64]>,
    open_steps: Bitboard,
    castlings: [Plane<L, N>; 8],
    open_castlings: Bitboard,
}

impl<L: Lanes, const N: usize> Zone<L, N> {
    pub fn new(none: Plane<L, N>) -> Self {
        Zone {
            neighbours: Bitboard::EMPTY,
            castling_squares: Bitboard::EMPTY,
            shadows: [Bitboard::EMPTY; 64],
            steps: Plane::<L, N>::boxed(none),
            open_steps: Bitboard::EMPTY,
            castlings: [none; 8],
            open_castlings: Bitboard::EMPTY,
        }
    }

    /// Gives `sink` the king's moves as if `mover` had passed.
    #[inline(always)]
    pub fn begin(&mut self, mover: Men, them: &Opponents<L, N>, sink: &mut impl Sink<L, N>) {
        self.neighbours = attacks::king(them.king);
        (self.open_steps, self.open_castlings) = (Bitboard::EMPTY, Bitboard::EMPTY);
        for square in self.neighbours & !them.always {
            if let Some(step) = king_step(square, mover, them) {
                self.steps[square.index()] = step;
                self.open_steps |= Bitboard::of(square);
                sink.add(0, step);
            }
        }
        self.castling_squares = Bitboard::EMPTY;
        let mut watched = self.neighbours & !them.always;
        for rook in them.any_castling_rook {
            let path = CastlingPath::of(them.king, rook);
            if (path.gaps & them.always).is_empty() {
                self.castling_squares |= path.gaps | path.passed | Bitboard::of(rook);
                watched |= path.passed;
            }
            if let Some(castling) = castling(rook, mover, them) {
                self.castlings[usize::from(rook.file())] = castling;
                self.open_castlings |= Bitboard::of(rook);
                sink.add(0, castling);
            }
        }
        self.shadows = [Bitboard::EMPTY; 64];
        for square in watched {
            for slider in mover.sliders_on(square, Self::opaque(them)) {
                let between = attacks::between(square, slider);
                let ours = between & mover.occupied();
                if !ours.has_several() {
                    for shadowing in if ours.any() { ours } else { between } {
                        self.shadows[shadowing.index()] |= Bitboard::of(square);
                    }
                }
            }
        }
    }

    /// Their men that no move of their king lifts.
    #[inline(always)]
    fn opaque(them: &Opponents<L, N>) -> Bitboard {
        them.always & !them.any_castling_rook & !Bitboard::of(them.king)
    }

    /// Changes `sum` by what `play` does to the king's moves, where it is `calm`: legal, and no check.
    #[inline(always)]
    pub fn change<const DIGITS: usize>(
        &self,
        (mover, play): (Men, &Play<L, N>),
        them: &Opponents<L, N>,
        calm: Plane<L, N>,
        sum: &mut Sum<L, N, DIGITS>,
    ) {
        let (Play { after, to, .. }, touched) = (*play, self.touched((mover, play), them));
        for square in touched & self.neighbours & (!them.always | Bitboard::of(to)) {
            if let Some(step) = king_step(square, after, them) {
                sum.add(0, calm & step);
            }
            if self.open_steps.contains(square) {
                sum.change(Sign::Minus, 0, calm & self.steps[square.index()]);
            }
        }
        self.change_castlings(touched, after, them, calm, sum);
    }

    /// Some squares, among them those of the zone that `play` may make safer or less safe, free or not.
    #[inline(always)]
    pub fn touched(&self, (mover, play): (Men, &Play<L, N>), them: &Opponents<L, N>) -> Bitboard {
        let Play { after, from, to, kind, .. } = *play;
        if kind == MoveKind::Castle {
            return Bitboard::FULL;
        }
        let blockers = Self::opaque(them) | mover.occupied() & after.occupied();
        let attacked = mover.attacks_from(from, blockers) | after.attacks_from(to, blockers);
        attacked | self.shadows[from.index()] | self.shadows[to.index()] | Bitboard::of(from) | Bitboard::of(to)
    }

    #[inline(always)]
    pub fn has_castlings(&self) -> bool {
        self.castling_squares.any()
    }

    /// Where each is legal before any move.
    #[inline(always)]
    pub fn castlings(&self) -> impl Iterator<Item = &Plane<L, N>> {
        self.open_castlings.into_iter().map(|rook| &self.castlings[usize::from(rook.file())])
    }

    #[inline(always)]
    pub fn change_castlings<const DIGITS: usize>(
        &self,
        touched: Bitboard,
        after: Men,
        them: &Opponents<L, N>,
        calm: Plane<L, N>,
        sum: &mut Sum<L, N, DIGITS>,
    ) {
        if (touched & self.castling_squares).any() {
            for rook in them.any_castling_rook {
                if let Some(castling) = castling(rook, after, them) {
                    sum.add(0, calm & castling);
                }
                if self.open_castlings.contains(rook) {
                    sum.change(Sign::Minus, 0, calm & self.castlings[usize::from(rook.file())]);
                }
            }
        }
    }
}

/// Where their king, if it is not in check, may castle with the rook on `rook`.
#[inline(always)]
fn castling<L: Lanes, const N: usize>(rook: Square, mover: Men, them: &Opponents<L, N>) -> Option<Plane<L, N>> {
    let CastlingPath { passed, gaps, .. } = CastlingPath::of(them.king, rook);
    if (gaps & them.always | (gaps | Bitboard::of(rook)) & mover.occupied()).any() {
        return None;
    }
    let mut legal = them.castling_rooks[usize::from(rook.file())] & them.empty(gaps);
    for square in passed {
        legal = legal & safe(square, mover, Bitboard::of(them.king) | Bitboard::of(rook), them)?;
    }
    Some(legal)
}
