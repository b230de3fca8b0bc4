//! The kinds of the moves of a position in each lane. Only moves that may give check are made.

use super::boards::Boards;
use super::generate::{SetKind, for_each_move_set};
use super::lanes::Lanes;
use super::legality::Legality;
use super::make::{LAST_RANK, MoveMaker};
use super::rays::{EAST, NORTH, NORTH_EAST, NORTH_WEST, RaysFrom, knight_attacks, sideways, step};
use crate::backend::stats::{CheckKind, Column, Stats};
use crate::chess::{Bitboard, MAX_MOVES};
use crate::frontier::Packed;

/// Is added to the index of the parent of a child that castling made.
pub const CASTLED: u64 = 1 << 32;

/// The columns of [`Stats`] as fields of four words, with room for the sum over the children of one position.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct KindCounts([u64; 4]);

impl KindCounts {
    /// How many can be summed.
    pub const MOST_TERMS: usize = MAX_MOVES;
    /// Each column's first bit and width. The common ones share the first word. A position has no more than two
    /// castlings or captures en passant, and 88 promotions.
    const FIELDS: [(usize, u32); Stats::COLUMNS] = [
        (0, 20),
        (20, 20),
        (64, 11),
        (75, 11),
        (86, 17),
        (40, 20),
        (128, 20),
        (148, 20),
        (103, 11),
        (168, 20),
        (192, 20),
        (212, 20),
        (114, 11),
    ];

    #[inline(always)]
    pub const fn place(column: Column) -> usize {
        const { assert!(MAX_MOVES * Self::MOST_TERMS < 1 << 20 && 2 * Self::MOST_TERMS < 1 << 11) };
        Self::FIELDS[column.0].0
    }

    #[inline(always)]
    pub fn from_words(first: u64, second: u64) -> KindCounts {
        KindCounts([first, second, 0, 0])
    }

    #[inline(always)]
    pub fn set_second_word(&mut self, word: u64) {
        self.0[1] = word;
    }

    #[inline(always)]
    pub fn add_one(&mut self, column: Column) {
        self.0[Self::place(column) / 64] += 1 << (Self::place(column) % 64);
    }

    #[inline(always)]
    pub fn columns(self) -> [u64; Stats::COLUMNS] {
        let mut columns = [0; Stats::COLUMNS];
        for (column, &(place, width)) in columns.iter_mut().zip(&Self::FIELDS) {
            *column = self.0[place / 64] >> (place % 64) & ((1 << width) - 1);
        }
        columns
    }

    pub fn stats(self) -> Stats {
        Stats::from_columns(self.columns().map(u128::from))
    }
}

impl std::ops::AddAssign for KindCounts {
    #[inline(always)]
    fn add_assign(&mut self, other: KindCounts) {
        self.0 = [self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2], self.0[3] + other.0[3]];
    }
}

/// The kinds of the moves of a position, and of their replies; or the sums over the children of one position.
#[derive(Clone, Copy, Default)]
pub struct TwoPlyKinds {
    pub moves: KindCounts,
    pub replies: [u32; Stats::COLUMNS],
}

impl TwoPlyKinds {
    /// Adds what is `open` about the replies to one move, which have these `kinds`.
    #[inline(always)]
    pub fn add_replies(&mut self, kinds: KindCounts, open: Open) {
        let (checks, mates) = (Column::checks(CheckKind::Direct).0, Column::mates(CheckKind::Direct).0);
        if open == Open::Mates {
            let found = kinds.columns()[mates] as u32;
            (self.replies[checks], self.replies[mates]) = (self.replies[checks] - found, self.replies[mates] + found);
            return;
        }
        let mut columns = kinds.columns();
        if open == Open::Kinds {
            columns[Column::NODES.0] = 0;
        }
        self.replies.iter_mut().zip(columns).for_each(|(sum, count)| *sum += count as u32);
    }

    pub fn stats_of_replies(&self) -> Stats {
        Stats::from_columns(self.replies.map(u128::from))
    }
}

impl std::ops::AddAssign for TwoPlyKinds {
    #[inline(always)]
    fn add_assign(&mut self, other: TwoPlyKinds) {
        const { assert!(MAX_MOVES.pow(3) <= u32::MAX as usize) };
        self.moves += other.moves;
        self.replies.iter_mut().zip(other.replies).for_each(|(sum, count)| *sum += count);
    }
}

/// What is not yet known of the replies to a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Open {
    All,
    /// All but their number.
    Kinds,
    /// Which of the checks, which are all direct, are mates.
    Mates,
}

/// The position after a move of one of a family's members.
#[derive(Clone, Copy)]
pub struct OpenChild {
    pub position: Packed,
    pub member: u32,
    pub question: Open,
}

/// The first two words of each lane's [`KindCounts`], without the checks. `maker` gets the moves that may give one.
#[inline(always)]
pub fn count_kinds<L: Lanes>(boards: &Boards<L>, index: L, maker: &mut MoveMaker<L>) -> (L, L) {
    let (us, them) = (boards.us(), boards.them());
    let (king, none, all) = (boards.kings() & them, us.constant(0), us.constant(!0));
    let sight = RaysFrom::new(king, boards.occupied());
    let (rooks, bishops, mut uncovering) = (boards.straight_sliders() & us, boards.diagonal_sliders() & us, none);
    let straight = look(&sight, EAST, rooks, &mut uncovering) | look(&sight, NORTH, rooks, &mut uncovering);
    let diagonal =
        look(&sight, NORTH_WEST, bishops, &mut uncovering) | look(&sight, NORTH_EAST, bishops, &mut uncovering);
    let knight = knight_attacks(king);
    let pawn = sideways(king).shift(-NORTH) | (straight | diagonal | knight) & LAST_RANK;
    // A pawn that promotes may check through the square that it leaves.
    let uncovering_pawns = (uncovering | (straight | diagonal) & LAST_RANK >> 8) & boards.pawns();

    let [mut moves, mut captures, mut en_passant, mut castles, mut promoting, mut promoting_captures] = [none; 6];
    for_each_move_set(
        boards,
        &Legality::of(boards),
        #[inline(always)]
        |kind, from, targets| {
            let count = targets.count();
            moves = moves + count;
            let suspects = match kind {
                SetKind::Piece | SetKind::King => {
                    captures = captures + (targets & them).count();
                    let direct = straight.only_if(from & rooks) | diagonal.only_if(from & bishops);
                    direct | knight.only_if(from & boards.knights()) | all.only_if(from & uncovering)
                }
                SetKind::SinglePush => {
                    promoting = promoting + (targets & LAST_RANK).count();
                    pawn | step(uncovering_pawns, NORTH)
                }
                SetKind::NorthWestCapture | SetKind::NorthEastCapture => {
                    captures = captures + count;
                    promoting_captures = promoting_captures + (targets & LAST_RANK).count();
                    pawn | sideways(uncovering_pawns).shift(NORTH)
                }
                SetKind::DoublePush => pawn | uncovering_pawns.shift(2 * NORTH),
                SetKind::EnPassant => {
                    en_passant = count;
                    all
                }
                SetKind::Kingside | SetKind::Queenside => {
                    castles = castles + count;
                    maker.number_parents(index + none.constant(CASTLED));
                    // The rook ends on the d or f file, and on the first rank.
                    all.only_if(king & (Bitboard::file(3) | Bitboard::file(5) | Bitboard::rank(0)).0)
                }
            };
            maker.make(kind, from, targets & suspects);
        },
    );
    let promoting = promoting + promoting_captures;
    let moves = moves + promoting + promoting.shift(1);
    let captures = captures + en_passant + promoting_captures + promoting_captures.shift(1);
    let second = in_place(en_passant, Column::EN_PASSANT) | in_place(castles, Column::CASTLES);
    (moves | in_place(captures, Column::CAPTURES), second | in_place(promoting.shift(2), Column::PROMOTIONS))
}

#[inline(always)]
fn in_place<L: Lanes>(count: L, column: Column) -> L {
    count.shift((KindCounts::place(column) % 64) as i32)
}

/// The squares on `axis` from which a slider gives check. Adds those that hide one of `sliders` to `uncovering`.
#[inline(always)]
fn look<L: Lanes>(sight: &RaysFrom<L>, axis: i32, sliders: L, uncovering: &mut L) -> L {
    let ((one, beyond_one), (other, beyond_other)) = (sight.toward(axis), sight.toward(-axis));
    *uncovering = *uncovering | one.only_if(beyond_one & sliders) | other.only_if(beyond_other & sliders);
    one | other
}
