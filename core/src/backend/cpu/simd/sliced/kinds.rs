//! The kinds of the moves of a family.

use super::leaf::Sliced;
use super::lines::{answers, en_passant, find_lines, king_steps};
use super::plane::{Plane, apart};
use super::plays::Play;
use super::sum::Sink;
use crate::backend::cpu::simd::kinds::{KindCounts, TwoPlyKinds};
use crate::backend::cpu::simd::lanes::Lanes;
use crate::backend::stats::{CheckKind, Column};
use crate::chess::{Bitboard, MoveKind};
use crate::frontier::{Family, Men};

impl<L: Lanes, const N: usize> Sliced<L, N> {
    /// Sets the common kinds of the moves of each member of `family`, and notes the rare ones.
    pub(super) fn move_kinds(&mut self, family: &Family, kinds: &mut [TwoPlyKinds]) {
        self.rare.clear();
        apart!(self.them, {
            self.rows.fill(self.them.none());
            for play in &self.plays.list {
                self.moves.add(0, play.legal);
            }
            self.take_column(Column::NODES);
            for play in &self.plays.list {
                if self.them.any_man.contains(play.to) {
                    self.moves.add(0, play.legal & self.them[play.to].occupied);
                }
            }
            self.take_column(Column::CAPTURES);
        });
        self.find_checks(family.mover);
        self.take_column(Column::checks(CheckKind::Direct));
        self.transpose_rows();
        for (&member, &word) in family.members.iter().zip(&self.words) {
            kinds[member as usize].moves = KindCounts::from_words(word, 0);
        }

        let is_special = |play: &Play<L, N>| play.kind != MoveKind::Plain;
        if self.plays.list.iter().any(is_special) {
            apart!(self.them, {
                self.rows.fill(self.them.none());
                for column in [Column::CASTLES, Column::PROMOTIONS] {
                    for play in &self.plays.list {
                        if is_special(play) && (play.kind == MoveKind::Castle) == (column == Column::CASTLES) {
                            self.moves.add(0, play.legal);
                        }
                    }
                    self.take_column(column);
                }
            });
            self.transpose_rows();
            for (&member, &word) in family.members.iter().zip(&self.words) {
                kinds[member as usize].moves.set_second_word(word);
            }
        }
    }

    /// For when the moves that are listed are the captures en passant.
    pub(super) fn en_passant_kinds(&mut self, mover: Men) {
        for play in &self.plays.list {
            self.rare.extend([Column::NODES, Column::CAPTURES, Column::EN_PASSANT].map(|it| (it, play.legal)));
        }
        self.find_checks(mover);
    }

    /// Position by position.
    pub(super) fn add_rare(&mut self, family: &Family, kinds: &mut [TwoPlyKinds]) {
        apart!(self.them, {
            for &(column, plane) in &self.rare {
                plane.for_each_position(
                    #[inline(always)]
                    |index| {
                        if let Some(&member) = family.members.get(index) {
                            kinds[member as usize].moves.add_one(column);
                        }
                    },
                );
            }
        });
    }

    #[inline(always)]
    fn take_column(&mut self, column: Column) {
        let row = KindCounts::place(column) % 64;
        self.moves.take(self.rows[row..].first_chunk_mut().expect("a word has room for them"));
    }

    /// Adds the direct checks that are no mates to the sum of moves, and notes the other checks as rare.
    fn find_checks(&mut self, mover: Men) {
        apart!(self.them, {
            let king = self.them.king;
            let sliders = mover.sliders_on(king, mover.occupied());
            for index in 0..self.plays.list.len() {
                let Play { after, kind, .. } = self.plays.list[index];
                let (now, leapers) = (after.sliders_on(king, after.occupied()), after.leapers_on(king));
                if (now & !sliders | leapers).any() || kind == MoveKind::EnPassant {
                    self.sort_check(index, now, leapers);
                }
            }
        });
    }

    #[inline(always)]
    fn sort_check(&mut self, index: usize, sliders: Bitboard, leapers: Bitboard) {
        let Play { legal, to, kind, .. } = self.plays.list[index];
        find_lines(sliders, &self.them, &mut self.fresh);
        let none = self.them.none();
        let (mut direct, mut one, mut two) = (if leapers.any() { legal } else { none }, none, none);
        for line in &self.fresh {
            if line.slider == to {
                direct = legal & line.check;
            } else if line.checks {
                (one, two) = (one | legal & line.check, two | one & line.check);
            }
        }
        if !(direct | one).any() {
            return;
        }
        let mate = self.mates(index, leapers, direct | one, direct & one | two);
        if kind == MoveKind::EnPassant {
            self.note(Column::checks(CheckKind::Direct), direct & !one & !mate);
        } else {
            self.moves.add(0, direct & !one & !mate);
        }
        self.note(Column::mates(CheckKind::Direct), direct & !one & mate);
        if one.any() {
            for (kind, plane) in [
                (CheckKind::SingleDiscovered, one & !two & !direct),
                (CheckKind::DirectDiscovered, one & direct),
                (CheckKind::DoubleDiscovered, two & !direct),
            ] {
                self.note(Column::checks(kind), plane & !mate);
                self.note(Column::mates(kind), plane & mate);
            }
        }
    }

    #[inline(always)]
    fn note(&mut self, column: Column, plane: Plane<L, N>) {
        if plane.any() {
            self.rare.push((column, plane));
        }
    }

    /// Those of `check` that have no answer.
    #[inline(always)]
    fn mates(&mut self, index: usize, leapers: Bitboard, check: Plane<L, N>, double: Plane<L, N>) -> Plane<L, N> {
        let Sliced { them, pins, fresh, plays, .. } = self;
        let (play, mut answered) = (&plays.list[index], them.none());
        king_steps(play.after, them, check, &mut answered);
        let single = check & !double & !answered;
        if single.any() {
            for line in fresh.iter() {
                pins.hold(line, them);
            }
            for checker in leapers {
                answers(checker, play.after.occupied(), them, single, &mut answered);
            }
            for line in fresh.iter() {
                if line.checks {
                    answers(line.slider, play.after.occupied(), them, single & line.check, &mut answered);
                }
            }
            for line in fresh.iter() {
                pins.release(line, them);
            }
            if play.is_double_push() {
                en_passant(play.to, play.after, them, single, &mut answered);
            }
        }
        check & !answered
    }
}
