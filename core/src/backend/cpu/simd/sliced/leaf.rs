//! The last two plies of a family.

use super::compass::Direction;
use super::lines::{Line, Lines, Pins, answers, en_passant, find_lines, king_steps};
use super::mobility::{MOVE_DIGITS, Mobility, MoveSum, ReplySum, change_by_moves};
use super::opponents::{Opponents, PAWN, pawn_digit, slider_kind};
use super::plane::{Plane, apart, transpose};
use super::plays::{Play, Plays};
use super::sum::{Sign, Sink, Sum};
use super::zone::Zone;
use crate::backend::cpu::simd::lanes::Lanes;
use crate::backend::cpu::totals::PlyCounts;
use crate::backend::stats::Column;
use crate::chess::{Bitboard, Color, MoveKind, attacks};
use crate::frontier::{Family, Men};

pub struct Sliced<L, const N: usize> {
    pub(super) them: Opponents<L, N>,
    pub(super) plays: Plays<L, N>,
    pub(super) pins: Pins<L, N>,
    /// The lines before any move, and those that the move in hand adds.
    pub(super) standing: Lines<L, N>,
    pub(super) fresh: Lines<L, N>,
    pub(super) moves: MoveSum<L, N>,
    /// The digits of a result, in their places in its word.
    pub(super) rows: Box<[Plane<L, N>; 64]>,
    pub(super) words: Vec<u64>,
    /// A column and the positions that have one more in it.
    pub(super) rare: Vec<(Column, Plane<L, N>)>,
    pub(super) zone: Zone<L, N>,
    mobility: Mobility<L, N>,
    pub(super) replies: ReplySum<L, N>,
    pub(super) factors: [[Plane<L, N>; MOVE_DIGITS]; 2],
}

impl<L: Lanes, const N: usize> Sliced<L, N> {
    pub fn new(token: L::Token) -> Self {
        let none = Plane::empty(token);
        Sliced {
            them: Opponents::new(none),
            plays: Plays::new(none),
            pins: Pins::new(none),
            standing: Lines::new(),
            fresh: Lines::new(),
            moves: Sum::new(none),
            rows: Plane::<L, N>::boxed(none),
            words: vec![0; Plane::<L, N>::POSITIONS],
            rare: Vec::new(),
            zone: Zone::new(none),
            mobility: Mobility::new(none),
            replies: Sum::new(none),
            factors: [[none; MOVE_DIGITS]; 2],
        }
    }

    /// Sets the count of each member of `family`.
    pub fn count(&mut self, family: &Family, counts: &mut [PlyCounts]) {
        self.them.load(family);
        self.plays.find(family.mover, &self.them);
        apart!(self.them, self.rows.fill(self.them.none()));
        self.add_plays(family.mover);
        if let Some(target) = family.en_passant.lowest() {
            self.plays.find_en_passant(family.mover, target, &mut self.them);
            self.add_plays(family.mover);
        }
        self.replies.take(self.rows[PlyCounts::REPLIES_AT..].first_chunk_mut().expect("a word has room for them"));
        self.transpose_rows();
        for (&member, &word) in family.members.iter().zip(&self.words) {
            counts[member as usize] = PlyCounts::of_child(word);
        }
    }

    /// Fills `words` with the word that `rows` hold for each position.
    pub(super) fn transpose_rows(&mut self) {
        apart!(self.them, {
            for vector in 0..N {
                transpose(
                    #[inline(always)]
                    |row| self.rows[row % 64].vector(vector),
                    self.them.token(),
                    #[inline(always)]
                    |row, words: L| words.store(&mut self.words[(row * N + vector) * L::LEN..][..L::LEN]),
                );
            }
        });
    }

    /// Adds the moves that are listed, and their replies.
    pub(super) fn add_plays(&mut self, mover: Men) {
        let ours = mover.occupied();
        apart!(self.them, {
            let moves = self.rows[PlyCounts::MOVES_AT..].first_chunk_mut().expect("a word has room for them");
            if self.plays.list.first().is_some_and(|play| play.kind == MoveKind::EnPassant) {
                for (digit, &plane) in moves.iter().enumerate() {
                    self.moves.add(digit, plane);
                }
            } else if self.plays.list.is_empty() {
                return;
            }
            for play in &self.plays.list {
                self.moves.add(0, play.legal);
            }
            self.moves.take(moves);
        });
        if self.plays.list.is_empty() {
            return;
        }
        let sliders = mover.sliders_on(self.them.king, ours);
        apart!(self.them, {
            find_lines(sliders, &self.them, &mut self.standing);
            self.zone.begin(mover, &self.them, &mut self.moves);
            for line in &self.standing {
                along_the_pin(Sign::Plus, line, &self.them, line.pin, &mut self.moves);
                self.pins.hold(line, &mut self.them);
            }
        });
        apart!(self.them, self.play_all(mover, sliders));
        apart!(self.them, {
            let is_same_man =
                |one: &Play<L, N>, other: &Play<L, N>| one.from == other.from && other.kind != MoveKind::Castle;
            for plays in self.plays.list.chunk_by(is_same_man) {
                for from in ours & !plays[0].after.occupied() {
                    self.mobility.leave(from, plays, ours, &self.them, &mut self.replies);
                }
            }
        });
        self.mobility.settle(ours, &self.them, &mut self.moves, &mut self.replies);
        apart!(self.them, {
            let [passed, calm] = &mut self.factors;
            let passed_digits = self.moves.take(passed);
            for play in &self.plays.list {
                self.moves.add(0, play.legal);
            }
            let calm_digits = self.moves.take(calm);
            for (digit, &plane) in calm[..calm_digits].iter().enumerate() {
                self.replies.change_by_product(Sign::Plus, digit, plane, &passed[..passed_digits]);
            }
            for line in &self.standing {
                self.pins.release(line, &mut self.them);
            }
        });
    }

    /// Sees to all that has to do with their king, and leaves each move legal only where it gives no check.
    #[inline(always)]
    fn play_all(&mut self, mover: Men, sliders: Bitboard) {
        let king = self.them.king;
        // Only a pawn that is taken en passant leaves a line open before the move.
        let is_exposed = self.standing.iter().any(|line| line.checks);
        for index in 0..self.plays.list.len() {
            let Play { after, to, .. } = self.plays.list[index];
            if self.plays.list[index].is_double_push() {
                en_passant(to, after, &self.them, self.plays.list[index].legal, &mut self.replies);
            }
            let (now, leapers) = (after.sliders_on(king, after.occupied()), after.leapers_on(king));
            if now != sliders || leapers.any() || is_exposed {
                apart!(self.them, self.change_lines(index, (sliders, now), leapers));
                if !self.plays.list[index].legal.any() {
                    continue;
                }
            }
            let play = &self.plays.list[index];
            self.zone.change((mover, play), &self.them, play.legal, &mut self.replies);
            for square in after.occupied() & !mover.occupied() {
                self.mobility.arrive(square, play.legal);
            }
        }
    }

    /// For a move that may check, or make or end a pin.
    #[inline(always)]
    fn change_lines(&mut self, index: usize, (before, now): (Bitboard, Bitboard), leapers: Bitboard) {
        let Sliced { them, pins, standing, fresh, replies, plays, .. } = self;
        let Play { legal, after, .. } = plays.list[index];
        find_lines(now & !before, them, fresh);
        let (mut check, mut double) = (if leapers.any() { legal } else { them.none() }, them.none());
        let mut checkers = leapers;
        for line in standing.iter().chain(&*fresh) {
            if line.checks && now.contains(line.slider) {
                (check, double) = (check | legal & line.check, double | check & line.check);
                checkers |= Bitboard::of(line.slider);
            }
        }
        let calm = legal & !check;
        plays.list[index].legal = calm;

        let ours = after.occupied();
        for line in standing.iter() {
            if line.pins && !now.contains(line.slider) {
                pins.release(line, them);
                apart!(them, change_by_pin(Sign::Plus, line, (ours, them), calm, replies));
            }
        }
        for line in fresh.iter() {
            if line.pins {
                apart!(them, change_by_pin(Sign::Minus, line, (ours, them), calm, replies));
            }
        }
        if check.any() {
            for line in fresh.iter() {
                pins.hold(line, them);
            }
            king_steps(after, them, check, replies);
            for checker in checkers {
                let mut within = check & !double;
                if let Some(line) =
                    fresh.iter().chain(&*standing).find(|line| line.slider == checker && !leapers.contains(checker))
                {
                    within = within & line.check;
                }
                answers(checker, ours, them, within, replies);
            }
            for line in fresh.iter() {
                pins.release(line, them);
            }
        }
        for line in standing.iter() {
            if !now.contains(line.slider) {
                pins.hold(line, them);
            }
        }
    }
}

/// Changes `replies` by the moves that the pin of `line` forbids, in the positions of `within`.
#[inline(always)]
fn change_by_pin<L: Lanes, const N: usize>(
    sign: Sign,
    line: &Line<L, N>,
    (ours, them): (Bitboard, &Opponents<L, N>),
    within: Plane<L, N>,
    replies: &mut ReplySum<L, N>,
) {
    let within = within & line.pin;
    if !within.any() {
        return;
    }
    for square in line.between & them.any_man & !ours {
        change_by_moves(sign, square, (ours, them), within, replies);
    }
    let opposite = if matches!(sign, Sign::Plus) { Sign::Minus } else { Sign::Plus };
    along_the_pin(opposite, line, them, within, replies);
}

/// Changes `sum` by the moves that are left to the man whom `line` pins in the positions of `within`.
#[inline(always)]
fn along_the_pin<L: Lanes, const N: usize, const DIGITS: usize>(
    sign: Sign,
    line: &Line<L, N>,
    them: &Opponents<L, N>,
    within: Plane<L, N>,
    sum: &mut Sum<L, N, DIGITS>,
) {
    if !line.pins {
        return;
    }
    let kind = slider_kind(Direction::toward(them.king, line.slider));
    if (line.between & them.any[kind]).any() {
        let mut sliders = them.none();
        for square in line.between & them.any[kind] {
            sliders = sliders | them[square].kinds[kind];
        }
        sum.change_times(sign, line.between.len(), within & sliders);
    }
    for from in line.between & them.any[PAWN] {
        let push = Bitboard::of(from).forward(Color::Black) & line.between;
        let pushes = push | push.forward(Color::Black) & line.between & Bitboard::rank(4);
        let takes = attacks::pawn(Color::Black, from).contains(line.slider);
        let moves = pushes.len() + (u32::from(takes) << pawn_digit(line.slider));
        sum.change_times(sign, moves, within & them[from].kinds[PAWN]);
    }
}
