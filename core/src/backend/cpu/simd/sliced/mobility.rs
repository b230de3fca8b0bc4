//! The moves of their men other than the king, and how the mover's men change them by coming and going.
//!
//! All is reckoned on the board as it stands. What a move frees and what it takes away are
//! independent, except along its own line, which [`Mobility::leave`] sees to.

use super::compass::Direction;
use super::opponents::{DIAGONAL, KNIGHT, Opponents, PAWN, STRAIGHT, pawn_digit, slider_kind};
use super::plane::{Plane, apart};
use super::plays::Play;
use super::sum::{Sign, Sink, SmallSum, Sum};
use crate::backend::cpu::simd::lanes::Lanes;
use crate::chess::{Bitboard, Color, MAX_MOVES, Square, attacks};

pub const MOVE_DIGITS: usize = MAX_MOVES.ilog2() as usize + 1;
pub const REPLY_DIGITS: usize = 2 * MOVE_DIGITS;
pub type MoveSum<L, const N: usize> = Sum<L, N, MOVE_DIGITS>;
pub type ReplySum<L, const N: usize> = Sum<L, N, REPLY_DIGITS>;

pub struct Mobility<L, const N: usize> {
    /// For each of `targets`, the calm moves that end there.
    arrivals: Box<[SmallSum<L, N>; 64]>,
    targets: Bitboard,
    counts: [SmallSum<L, N>; 2],
    /// For each square of a run but the first: where a slider can move there.
    reached: [Plane<L, N>; 8],
}

impl<L: Lanes, const N: usize> Mobility<L, N> {
    pub fn new(none: Plane<L, N>) -> Self {
        let count = SmallSum::new(none);
        Mobility {
            arrivals: Plane::<L, N>::boxed(count),
            targets: Bitboard::EMPTY,
            counts: [count; 2],
            reached: [none; 8],
        }
    }

    #[inline(always)]
    pub fn arrive(&mut self, square: Square, calm: Plane<L, N>) {
        self.arrivals[square.index()].add(calm);
        self.targets |= Bitboard::of(square);
    }

    /// Adds their moves to `passed`, and to `replies` what the arrivals change of them.
    pub fn settle(
        &mut self,
        ours: Bitboard,
        them: &Opponents<L, N>,
        passed: &mut MoveSum<L, N>,
        replies: &mut ReplySum<L, N>,
    ) {
        apart!(them, {
            for direction in Direction::all() {
                self.sliders(direction, ours, them, passed, replies);
            }
        });
        apart!(them, {
            self.knights(ours, them, passed, replies);
            self.pawns(ours, them, passed, replies);
        });
        for square in std::mem::take(&mut self.targets) {
            self.arrivals[square.index()].clear();
        }
    }

    #[inline(always)]
    fn change(&self, replies: &mut ReplySum<L, N>, sign: Sign, digit: usize, plane: Plane<L, N>, square: Square) {
        replies.change_by_product(sign, digit, plane, self.arrivals[square.index()].digits());
    }

    /// Follows each run of squares that a slider may cross: out to count the moves, and back to count those beyond
    /// each square, which a man who arrives there takes away.
    #[inline(always)]
    fn sliders(
        &mut self,
        direction: Direction,
        ours: Bitboard,
        them: &Opponents<L, N>,
        passed: &mut MoveSum<L, N>,
        replies: &mut ReplySum<L, N>,
    ) {
        let (kind, back) = (slider_kind(direction), direction.opposite());
        let mut starts = them.any[kind];
        while let Some(start) = direction.first(starts) {
            let ray = direction.ray(start);
            let stop = direction.first(ray & (ours | them.always));
            let run = ray & !stop.map_or(Bitboard::EMPTY, |stop| direction.ray(stop) | Bitboard::of(stop));
            starts &= !(run | Bitboard::of(start));
            let (mut flow, mut square, mut len) = (them[start].kinds[kind], start, run.len() as usize);
            for step in 0..len {
                square = direction.step(square);
                let occupied = them[square].occupied;
                if (self.targets & them.any_man).contains(square) {
                    self.change(replies, Sign::Plus, 0, flow & occupied, square);
                }
                flow = flow & !occupied;
                self.reached[step % 8] = flow;
                passed.add(0, flow);
                flow = flow | them[square].kinds[kind];
            }
            match stop {
                Some(stop) if ours.contains(stop) => {
                    (self.reached[len % 8], square, len) = (flow, stop, len + 1);
                    passed.add(0, flow);
                }
                Some(stop) => self.change(replies, Sign::Plus, 0, flow, stop),
                None => {}
            }

            let mut targets = self.targets & (run | Bitboard::of(start)) & !Bitboard::of(square);
            let (mut ones, mut twos, mut fours, mut most) = (them.none(), them.none(), them.none(), 0);
            while targets.any() {
                (square, len, most) = (back.step(square), len - 1, most + 1);
                let reached = self.reached[len % 8];
                (ones, twos, fours) = (reached & !ones, reached & (twos ^ ones), reached & (fours | twos & ones));
                if targets.contains(square) {
                    targets ^= Bitboard::of(square);
                    for (digit, &arrivals) in self.arrivals[square.index()].digits().iter().enumerate() {
                        replies.change(Sign::Minus, digit, ones & arrivals);
                        if most >= 2 {
                            replies.change(Sign::Minus, digit + 1, twos & arrivals);
                        }
                        if most >= 4 {
                            replies.change(Sign::Minus, digit + 2, fours & arrivals);
                        }
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn knights(
        &mut self,
        ours: Bitboard,
        them: &Opponents<L, N>,
        passed: &mut MoveSum<L, N>,
        replies: &mut ReplySum<L, N>,
    ) {
        for from in them.any[KNIGHT] {
            let (knights, jumps) = (them[from].kinds[KNIGHT], attacks::knight(from));
            let (certain, moves) = ((jumps & !them.any_man).len(), &mut self.counts[0]);
            moves.clear();
            for to in jumps & them.any_man & !them.always {
                moves.add(knights & !them[to].occupied);
            }
            passed.change_times(Sign::Plus, certain, knights);
            for (digit, &plane) in self.counts[0].digits().iter().enumerate() {
                passed.add(digit, plane);
                self.change(replies, Sign::Minus, digit, plane, from);
            }
            for (digit, &arrivals) in self.arrivals[from.index()].digits().iter().enumerate() {
                replies.change_times(Sign::Minus, certain << digit, knights & arrivals);
            }
            for to in jumps & self.targets & them.any_man & !ours {
                self.change(replies, Sign::Plus, 0, knights & them[to].occupied, to);
            }
        }
    }

    #[inline(always)]
    fn pawns(
        &mut self,
        ours: Bitboard,
        them: &Opponents<L, N>,
        passed: &mut MoveSum<L, N>,
        replies: &mut ReplySum<L, N>,
    ) {
        let open = !ours & !them.always;
        for from in them.any[PAWN] {
            let (pawns, ahead) = (them[from].kinds[PAWN], Direction::SOUTH.step(from));
            let (digit, attacked) = (pawn_digit(ahead), attacks::pawn(Color::Black, from));
            if (attacked & ours).any() {
                let digit = digit + usize::from((attacked & ours).has_several());
                passed.add(digit, pawns);
                self.change(replies, Sign::Minus, digit, pawns, from);
            }
            for to in attacked & self.targets {
                self.change(replies, Sign::Plus, digit, pawns, to);
            }
            if !open.contains(ahead) {
                continue;
            }
            let (pushes, beyond) = (pawns & !them[ahead].occupied, Direction::SOUTH.step(ahead));
            passed.add(digit, pushes);
            for square in (Bitboard::of(from) | Bitboard::of(ahead)) & self.targets {
                self.change(replies, Sign::Minus, digit, pushes, square);
            }
            if from.rank() == 6 && open.contains(beyond) {
                let pushes = pushes & !them[beyond].occupied;
                passed.add(0, pushes);
                for square in (Bitboard::of(from) | Bitboard::of(ahead) | Bitboard::of(beyond)) & self.targets {
                    self.change(replies, Sign::Minus, 0, pushes, square);
                }
            }
        }
    }

    /// Changes `replies` by what `plays`, which are legal only where they are calm, do by leaving `from`.
    #[inline(always)]
    pub fn leave(
        &mut self,
        from: Square,
        plays: &[Play<L, N>],
        ours: Bitboard,
        them: &Opponents<L, N>,
        replies: &mut ReplySum<L, N>,
    ) {
        let [moves, freed] = &mut self.counts;
        let mut sliders = them.sliders_on(from, ours);
        while let Some((direction, mut attack)) = them.next_attack(from, &mut sliders) {
            let away = direction.opposite();
            moves.clear();
            for play in plays {
                if away.ray(from).contains(play.to) {
                    let distance = attacks::between(from, play.to).len() + 1;
                    replies.change_times(Sign::Plus, distance, play.legal & attack);
                } else if !direction.ray(from).contains(play.to) {
                    moves.add(play.legal);
                }
            }
            freed.clear();
            let mut square = from;
            while away.ray(square).any() && (square == from || !ours.contains(square)) {
                square = away.step(square);
                if them.always.contains(square) {
                    break;
                }
                attack = attack & !them[square].occupied;
                freed.add(attack);
            }
            for (digit, &plane) in freed.digits().iter().enumerate() {
                replies.change_by_product(Sign::Plus, digit, plane, moves.digits());
            }
        }

        let above = Bitboard::of(from).forward(Color::White);
        let two_above = (above & !ours).forward(Color::White) & Bitboard::rank(6);
        for pawn in (above | two_above | attacks::pawn(Color::White, from)) & them.any[PAWN] {
            let (pawns, toward) = (them[pawn].kinds[PAWN], Direction::toward(from, pawn).ray(from));
            count_plays(plays, !toward, moves);
            if pawn.file() != from.file() {
                replies.change_by_product(Sign::Minus, pawn_digit(from), pawns, moves.digits());
            } else if two_above.contains(pawn) {
                let pushes = pawns & !them[Direction::SOUTH.step(pawn)].occupied;
                replies.change_by_product(Sign::Plus, 0, pushes, moves.digits());
            } else {
                replies.change_by_product(Sign::Plus, pawn_digit(from), pawns, moves.digits());
                let below = Direction::SOUTH.step(from);
                if pawn.rank() == 6 && !ours.contains(below) {
                    count_plays(plays, !toward & !Bitboard::of(below), moves);
                    replies.change_by_product(Sign::Plus, 0, pawns & !them[below].occupied, moves.digits());
                }
            }
        }
    }
}

#[inline(always)]
fn count_plays<L: Lanes, const N: usize>(plays: &[Play<L, N>], targets: Bitboard, count: &mut SmallSum<L, N>) {
    count.clear();
    for play in plays {
        if targets.contains(play.to) {
            count.add(play.legal);
        }
    }
}

/// Changes `replies` by the moves of their man on `from`, in the positions of `within`.
#[inline(always)]
pub fn change_by_moves<L: Lanes, const N: usize>(
    sign: Sign,
    from: Square,
    (ours, them): (Bitboard, &Opponents<L, N>),
    within: Plane<L, N>,
    replies: &mut ReplySum<L, N>,
) {
    let (blockers, open) = (ours | them.always, ours | !them.always);
    for kind in [STRAIGHT, DIAGONAL] {
        let sliders = within & them[from].kinds[kind];
        if !them.any[kind].contains(from) || !sliders.any() {
            continue;
        }
        let mut targets =
            open & if kind == STRAIGHT { attacks::rook(from, blockers) } else { attacks::bishop(from, blockers) };
        let mut certain = 0;
        while let Some(any) = targets.lowest() {
            let direction = Direction::toward(from, any);
            let (mut flow, mut to, mut is_certain) = (sliders, from, true);
            for _ in 0..(targets & direction.ray(from)).len() {
                to = direction.step(to);
                if (them.any_man & !ours).contains(to) {
                    (flow, is_certain) = (flow & !them[to].occupied, false);
                }
                if is_certain { certain += 1 } else { replies.change(sign, 0, flow) }
            }
            targets &= !direction.ray(from);
        }
        replies.change_times(sign, certain, sliders);
    }
    if them.any[KNIGHT].contains(from) {
        let (knights, uncertain) = (within & them[from].kinds[KNIGHT], them.any_man & !ours);
        replies.change_times(sign, (attacks::knight(from) & !uncertain).len(), knights);
        for to in attacks::knight(from) & uncertain & open {
            replies.change(sign, 0, knights & !them[to].occupied);
        }
    }
    if them.any[PAWN].contains(from) {
        let (pawns, ahead) = (within & them[from].kinds[PAWN], Direction::SOUTH.step(from));
        replies.change_times(sign, (attacks::pawn(Color::Black, from) & ours).len() << pawn_digit(ahead), pawns);
        if !blockers.contains(ahead) {
            let (pushes, beyond) = (pawns & !them[ahead].occupied, Direction::SOUTH.step(ahead));
            replies.change(sign, pawn_digit(ahead), pushes);
            if from.rank() == 6 && !blockers.contains(beyond) {
                replies.change(sign, 0, pushes & !them[beyond].occupied);
            }
        }
    }
}
