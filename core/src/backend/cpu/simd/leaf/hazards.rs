//! Our attacks on their king: its moves and their pins after a null move, and the squares from and
//! to which a move changes more than can be summed. A square too many only costs time.

use super::numbers::Overlap;
use crate::backend::cpu::simd::boards::{Boards, Castling};
use crate::backend::cpu::simd::lanes::Lanes;
use crate::backend::cpu::simd::make::LAST_RANK;
use crate::backend::cpu::simd::rays::{
    EAST, NORTH, NORTH_EAST, NORTH_WEST, RaysFrom, around, axis_index, knight_attacks, knight_jumps, ray, sideways,
    step,
};
use crate::chess::Bitboard;

pub struct Hazards<L> {
    pub king: L,
    /// Their king's neighbours, without their own pieces.
    pub zone: L,
    /// What our pieces attack near their king.
    pub attacks: Overlap<L>,
    /// Their pieces that are pinned along each axis.
    pub pinned: [L; 4],
    /// On their king's lines: a piece that leaves one of these may uncover a check or a pin, or end a pin.
    pub line_origins: L,
    /// The squares from their king to each pinner.
    pub pin_lines: L,
    /// A piece that leaves one of these may uncover an attack on the zone, or allow castling.
    pub origins: L,
    /// A piece that lands on one of these may prevent castling.
    pub destinations: L,
    /// The squares between a slider of ours and the zone, for each axis and direction.
    pub shields: [[L; 2]; 4],
    /// Those of all directions, without their pieces.
    pub all_shields: Overlap<L>,
    pub straight: SliderSquares<L>,
    pub diagonal: SliderSquares<L>,
    /// On how many wings they could castle.
    pub castles: L,
    /// The squares that their king would cross to castle, now or once we let it.
    pub castling_paths: L,
    /// For each wing on which they could castle, where our pieces would prevent it.
    pub wings: [PathAttacks<L>; 2],
}

/// The squares from which one kind of slider bears on their king.
#[derive(Clone, Copy)]
pub struct SliderSquares<L> {
    pub checks_or_pins: L,
    pub attacks_zone: L,
}

/// The squares from which each kind of piece attacks a castling path.
#[derive(Clone, Copy)]
pub struct PathAttacks<L> {
    pub knight: L,
    pub straight: L,
    pub diagonal: L,
}

impl<L: Lanes> Hazards<L> {
    #[inline(always)]
    pub fn of(boards: &Boards<L>) -> Hazards<L> {
        let (us, them) = (boards.us(), boards.them());
        let king = boards.kings() & them;
        let none = king.constant(0);
        let nowhere = SliderSquares { checks_or_pins: none, attacks_zone: none };
        let mut hazards = Hazards {
            king,
            zone: around(king) & !them,
            attacks: leaper_attacks(boards),
            pinned: [none; 4],
            line_origins: none,
            pin_lines: none,
            origins: none,
            destinations: none,
            shields: [[none; 2]; 4],
            all_shields: Overlap::of(none),
            straight: nowhere,
            diagonal: nowhere,
            castles: none,
            castling_paths: none,
            wings: [PathAttacks { knight: none, straight: none, diagonal: none }; 2],
        };

        let rooks = boards.castling_rooks() & them;
        let mut wings = None;
        if rooks.any() {
            let [mut kingside, mut queenside] = Castling::wings(king, rooks, 7);
            // No move of ours clears their own pieces out of the way.
            kingside.rook = kingside.rook.unless(kingside.gaps & them);
            queenside.rook = queenside.rook.unless(queenside.gaps & them);
            if (kingside.rook | queenside.rook).any() {
                let paths = kingside.king_path.only_if(kingside.rook) | queenside.king_path.only_if(queenside.rook);
                hazards.castling_paths = paths & !king;
                hazards.origins = king.constant(Bitboard::rank(7).0).only_if(kingside.rook | queenside.rook);
                hazards.destinations = hazards.origins;
                wings = Some((kingside, queenside));
            }
        }

        let sight = RaysFrom::new(king, boards.occupied());
        // Nothing comes from above at a king on its back rank, unless a slider of ours is there too.
        let is_at_edge =
            !(king & !LAST_RANK | (boards.straight_sliders() | boards.diagonal_sliders()) & us & LAST_RANK).any();
        let straight = boards.straight_sliders() & us;
        if straight.any() {
            let mut squares = nowhere;
            hazards.scan(boards, &sight, straight, EAST, &mut squares);
            hazards.scan(boards, &sight, straight, -EAST, &mut squares);
            hazards.scan(boards, &sight, straight, NORTH, &mut squares);
            if is_at_edge {
                squares.attacks_zone = squares.attacks_zone | hazards.zone.shift(NORTH);
            } else {
                hazards.scan(boards, &sight, straight, -NORTH, &mut squares);
            }
            hazards.straight = squares;
        }
        let diagonal = boards.diagonal_sliders() & us;
        if diagonal.any() {
            let mut squares = nowhere;
            hazards.scan(boards, &sight, diagonal, NORTH_WEST, &mut squares);
            hazards.scan(boards, &sight, diagonal, NORTH_EAST, &mut squares);
            if is_at_edge {
                squares.attacks_zone = squares.attacks_zone | sideways(hazards.zone).shift(NORTH);
            } else {
                hazards.scan(boards, &sight, diagonal, -NORTH_WEST, &mut squares);
                hazards.scan(boards, &sight, diagonal, -NORTH_EAST, &mut squares);
            }
            hazards.diagonal = squares;
        }
        let shields = hazards.all_shields;
        hazards.origins = hazards.origins | shields.once;
        // Taking a piece of theirs leaves the line as closed as it was.
        hazards.all_shields = Overlap { once: shields.once & !them, twice: shields.twice & !them };

        if let Some((kingside, queenside)) = wings {
            hazards.wings = [hazards.scan_wing(boards, &kingside), hazards.scan_wing(boards, &queenside)];
        }
        hazards
    }

    /// Those of their `pieces` that no pin keeps from moving along `axis`.
    #[inline(always)]
    pub fn free_along(&self, pieces: L, axis: i32) -> L {
        pieces & (self.unpinned() | self.pinned[axis_index(axis)])
    }

    #[inline(always)]
    pub fn unpinned(&self) -> L {
        let [rank, file, falling, rising] = self.pinned;
        !(rank | file | falling | rising)
    }

    /// Follows our `sliders` in one direction, and the rays from their king and its zone in the other.
    #[inline(always)]
    fn scan(
        &mut self,
        boards: &Boards<L>,
        sight: &RaysFrom<L>,
        sliders: L,
        direction: i32,
        squares: &mut SliderSquares<L>,
    ) {
        let (empty, axis) = (!boards.occupied(), axis_index(direction.abs()));
        let attacks = ray(sliders, empty, direction);
        self.attacks.add(attacks);

        let (to_first_piece, to_second_piece) = sight.toward(-direction);
        let their_blocker = to_first_piece & boards.them();
        let pinned = their_blocker & attacks;
        self.pinned[axis] = self.pinned[axis] | pinned;
        self.pin_lines = self.pin_lines | to_second_piece.only_if(pinned);
        let through_theirs = their_blocker.choose(to_second_piece, to_first_piece);
        self.line_origins = self.line_origins | through_theirs.only_if(to_second_piece & attacks);
        squares.checks_or_pins = squares.checks_or_pins | through_theirs;

        let from_zone = ray(self.zone | self.castling_paths, empty, -direction);
        squares.attacks_zone = squares.attacks_zone | from_zone;
        self.shields[axis][usize::from(direction < 0)] = from_zone & attacks;
        self.all_shields.add(from_zone & attacks);
    }

    /// Attacks along their back rank need no ray, since every move from or to it is a hazard.
    #[inline(always)]
    fn scan_wing(&mut self, boards: &Boards<L>, wing: &Castling<L>) -> PathAttacks<L> {
        let (path, empty) = (wing.king_path.only_if(wing.rook) & !self.king, !boards.occupied());
        let (knight, straight) = (knight_attacks(path), ray(path, empty, -NORTH));
        let diagonal = ray(path, empty, -NORTH_WEST) | ray(path, empty, -NORTH_EAST);
        let attackers = knight & boards.knights()
            | straight & boards.straight_sliders()
            | diagonal & boards.diagonal_sliders()
            | around(path) & boards.kings();
        self.origins = self.origins | attackers;

        let legal = (wing.rook & self.unpinned()).unless(wing.gaps & !empty | path & self.attacks.once);
        self.castles = self.castles + legal.constant(1).only_if(legal);
        PathAttacks {
            knight: knight.only_if(legal),
            straight: straight.only_if(legal),
            diagonal: diagonal.only_if(legal),
        }
    }
}

/// What our king, pawns and knights attack.
#[inline(always)]
fn leaper_attacks<L: Lanes>(boards: &Boards<L>) -> Overlap<L> {
    let (king, pawns) = (boards.kings() & boards.ours, boards.pawns() & boards.ours);
    let mut attacks = Overlap::of(around(king) ^ king);
    attacks.add(step(pawns, NORTH_WEST));
    attacks.add(step(pawns, NORTH_EAST));
    let knights = boards.knights() & boards.ours;
    if knights.any() {
        for &jump in &knight_jumps(knights) {
            attacks.add(jump);
        }
    }
    attacks
}

/// The squares from which a pawn of ours attacks one of `squares`.
#[inline(always)]
pub fn pawn_attackers<L: Lanes>(squares: L) -> L {
    sideways(squares).shift(-NORTH)
}
