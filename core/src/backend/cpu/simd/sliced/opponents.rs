//! The waiting sides of a family, as planes by square. They stand at the top, and their pawns go down.

use super::compass::Direction;
use super::plane::{Plane, apart, transpose};
use super::sum::Sink;
use crate::backend::cpu::simd::lanes::{Lanes, MAX_LANES};
use crate::chess::{Bitboard, Color, Square, attacks};
use crate::frontier::{Family, Men};

/// A queen is both kinds of slider.
pub const STRAIGHT: usize = 0;
pub const DIAGONAL: usize = 1;
pub const KNIGHT: usize = 2;
pub const PAWN: usize = 3;

#[derive(Clone, Copy)]
pub struct Cell<L, const N: usize> {
    pub occupied: Plane<L, N>,
    /// Without the men that a pin holds.
    pub kinds: [Plane<L, N>; 4],
}

pub struct Opponents<L, const N: usize> {
    cells: Box<[Cell<L, N>; 64]>,
    /// By file: the rooks that may castle, and the pawns that could take en passant.
    pub castling_rooks: [Plane<L, N>; 8],
    pub fourth_rank_pawns: [Plane<L, N>; 8],
    pub king: Square,
    /// Where some position has a man, one of each kind, or a rook that may castle; and where all have a man.
    /// With these, most planes are never looked at.
    pub any_man: Bitboard,
    pub any: [Bitboard; 4],
    pub any_castling_rook: Bitboard,
    pub always: Bitboard,
}

/// The digit of a pawn's move to `square`: a promotion is four moves.
#[inline(always)]
pub fn pawn_digit(square: Square) -> usize {
    2 * usize::from(square.rank() == 0)
}

#[inline(always)]
pub fn slider_kind(direction: Direction) -> usize {
    usize::from(direction.is_diagonal())
}

impl<L, const N: usize> std::ops::Index<Square> for Opponents<L, N> {
    type Output = Cell<L, N>;

    #[inline(always)]
    fn index(&self, square: Square) -> &Cell<L, N> {
        &self.cells[square.index()]
    }
}

impl<L, const N: usize> std::ops::IndexMut<Square> for Opponents<L, N> {
    #[inline(always)]
    fn index_mut(&mut self, square: Square) -> &mut Cell<L, N> {
        &mut self.cells[square.index()]
    }
}

impl<L: Lanes, const N: usize> Opponents<L, N> {
    pub fn new(none: Plane<L, N>) -> Self {
        Opponents {
            cells: Plane::<L, N>::boxed(Cell { occupied: none, kinds: [none; 4] }),
            castling_rooks: [none; 8],
            fourth_rank_pawns: [none; 8],
            king: Square::new(0),
            any_man: Bitboard::EMPTY,
            any: [Bitboard::EMPTY; 4],
            any_castling_rook: Bitboard::EMPTY,
            always: Bitboard::EMPTY,
        }
    }

    #[inline(always)]
    pub fn token(&self) -> L::Token {
        self.castling_rooks[0].token()
    }

    #[inline(always)]
    pub fn none(&self) -> Plane<L, N> {
        Plane::empty(self.token())
    }

    /// Positions past the end of `family` repeat some of its own.
    pub fn load(&mut self, family: &Family) {
        apart!(self, {
            let (token, last) = (self.token(), family.waiting[0].len() - L::LEN);
            self.survey(family.waiting);
            for vector in 0..N {
                for (word, kind) in family.waiting.into_iter().zip([DIAGONAL, STRAIGHT, PAWN]) {
                    transpose(
                        #[inline(always)]
                        |row| L::load(token, &word[((row * N + vector) * L::LEN).min(last)..][..L::LEN]),
                        token,
                        #[inline(always)]
                        |square, bits| self.cells[square % 64].kinds[kind].set_vector(vector, bits),
                    );
                }
            }
            for rook in self.any_castling_rook {
                self.castling_rooks[usize::from(rook.file())] = self[rook].kinds[STRAIGHT] & self[rook].kinds[PAWN];
            }
            let none = self.none();
            for cell in self.cells.iter_mut() {
                let [straight, diagonal, _, special] = cell.kinds;
                let kinds = [straight, diagonal & !special, diagonal & special, special & !(diagonal | straight)];
                *cell = Cell { occupied: straight | diagonal | special, kinds };
            }
            self.cells[self.king.index()].kinds = [none; 4];
            for pawn in self.any[PAWN] & Bitboard::rank(3) {
                self.fourth_rank_pawns[usize::from(pawn.file())] = self[pawn].kinds[PAWN];
            }
        });
    }

    #[inline(always)]
    fn survey(&mut self, [diagonal, straight, special]: [&[u64]; 3]) {
        let token = self.token();
        // The last is where any position has no man.
        let mut found = [L::splat(token, 0); 6];
        let vectors = diagonal.chunks_exact(L::LEN).zip(straight.chunks_exact(L::LEN));
        for ((diagonal, straight), special) in vectors.zip(special.chunks_exact(L::LEN)) {
            let (d, s, p) = (L::load(token, diagonal), L::load(token, straight), L::load(token, special));
            let sets = [s, d & !p, d & p, p & !(d | s), s & p, !(d | s | p)];
            for (all, set) in found.iter_mut().zip(sets) {
                *all = *all | set;
            }
        }
        self.king = Men([diagonal[0], straight[0], special[0]]).king();
        let mut squares = [Bitboard::EMPTY; 6];
        for (squares, vector) in squares.iter_mut().zip(found) {
            let mut words = [0; MAX_LANES];
            vector.store(&mut words[..L::LEN]);
            *squares = Bitboard(words.into_iter().fold(0, |all, word| all | word)) & !Bitboard::of(self.king);
        }
        let [straight, diagonal, knights, pawns, castling_rooks, ever_empty] = squares;
        self.any = [straight, diagonal, knights, pawns];
        self.any_man = straight | diagonal | knights | pawns | Bitboard::of(self.king);
        (self.any_castling_rook, self.always) = (castling_rooks, !ever_empty);
    }

    /// Takes the pawn on `square` out of all positions.
    #[inline(always)]
    pub fn remove_pawn(&mut self, square: Square) {
        (self[square].occupied, self[square].kinds[PAWN]) = (self.none(), self.none());
        for squares in [&mut self.any_man, &mut self.any[PAWN], &mut self.always] {
            *squares &= !Bitboard::of(square);
        }
    }

    /// Where none of `squares` is occupied.
    #[inline(always)]
    pub fn empty(&self, squares: Bitboard) -> Plane<L, N> {
        let mut occupied = self.none();
        for square in squares & self.any_man {
            occupied = occupied | self[square].occupied;
        }
        !occupied
    }

    /// The squares from which a slider attacks `square` in some position, as far as `ours` and the summaries tell.
    #[inline(always)]
    pub fn sliders_on(&self, square: Square, ours: Bitboard) -> Bitboard {
        let blockers = ours | self.always;
        let (straight, diagonal) = (attacks::rook(square, blockers), attacks::bishop(square, blockers));
        (straight & self.any[STRAIGHT] | diagonal & self.any[DIAGONAL]) & !ours
    }

    /// Takes the next ray of such `sliders` out of them: its direction from `square`, and where one attacks along it.
    #[inline(always)]
    pub fn next_attack(&self, square: Square, sliders: &mut Bitboard) -> Option<(Direction, Plane<L, N>)> {
        let direction = Direction::toward(square, sliders.lowest()?);
        let ray = direction.ray(square);
        let (inward, kind) = (direction.opposite(), slider_kind(direction));
        let mut next = inward.first(*sliders & ray)?;
        *sliders &= !ray;
        let mut attack = self[next].kinds[kind];
        loop {
            next = inward.step(next);
            if next == square {
                return Some((direction, attack));
            }
            attack = attack & !self[next].occupied | self[next].kinds[kind];
        }
    }

    /// Gives `sink` the sliders and knights that can go to `square` in the positions of `within`.
    #[inline(always)]
    pub fn pieces_to(&self, square: Square, ours: Bitboard, within: Plane<L, N>, sink: &mut impl Sink<L, N>) {
        let mut sliders = self.sliders_on(square, ours);
        while let Some((_, attack)) = self.next_attack(square, &mut sliders) {
            sink.add(0, within & attack);
        }
        for from in attacks::knight(square) & self.any[KNIGHT] & !ours {
            sink.add(0, within & self[from].kinds[KNIGHT]);
        }
    }

    /// Where they attack `square`. No pin may hold any of them.
    #[inline(always)]
    pub fn attack(&self, square: Square, ours: Bitboard) -> Plane<L, N> {
        let mut attacked = self.none();
        if attacks::king(self.king).contains(square) {
            return attacked.all();
        }
        self.pieces_to(square, ours, attacked.all(), &mut attacked);
        for from in attacks::pawn(Color::White, square) & self.any[PAWN] {
            attacked = attacked | self[from].kinds[PAWN];
        }
        attacked
    }
}
