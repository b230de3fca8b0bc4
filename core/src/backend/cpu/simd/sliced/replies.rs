//! The kinds of the replies to a family's moves.
//!
//! Captures and direct checks are found once for each [`Target`], and again only for the targets that a move
//! disturbs. What is rare and intricate is left to a kernel that gets the position after the move: a reply that may
//! uncover a check or take en passant, and a check for which no answer is seen.

use super::compass::Direction;
use super::leaf::Sliced;
use super::lines::{Line, find_lines, king_step};
use super::mobility::ReplySum;
use super::opponents::{DIAGONAL, PAWN, STRAIGHT, slider_kind};
use super::plane::{Plane, apart};
use super::plays::Play;
use super::sum::{Sign, Sink, SmallSum, Sum};
use super::targets::{Scene, Target, View};
use crate::backend::cpu::simd::kinds::{Open, OpenChild, TwoPlyKinds};
use crate::backend::cpu::simd::lanes::Lanes;
use crate::backend::stats::{CheckKind, Column};
use crate::chess::{Bitboard, Color, MoveKind, Square, attacks};
use crate::frontier::{Family, Men};

/// Of each column in a word.
const FIELD_BITS: usize = 20;

pub struct ReplyKinds<L, const N: usize> {
    sums: Sums<L, N>,
    /// As if the mover had passed. Those of `busy` have any reply, and those of `doubtful` a doubt.
    passed: Box<[Target<L, N>; 64]>,
    busy: Bitboard,
    doubtful: Bitboard,
    /// By square, the targets that a man disturbs who comes or goes there.
    shadows: [Bitboard; 64],
    ambushes: (Plane<L, N>, Bitboard),
    target: Target<L, N>,
    /// The moves that are left open in some positions.
    open: Vec<(Play<L, N>, Open)>,
}

struct Sums<L, const N: usize> {
    captures: ReplySum<L, N>,
    checks: ReplySum<L, N>,
    castles: ReplySum<L, N>,
    promotions: ReplySum<L, N>,
}

impl<L: Lanes, const N: usize> Sums<L, N> {
    #[inline(always)]
    fn change(&mut self, sign: Sign, target: &Target<L, N>, within: Plane<L, N>) {
        self.captures.change_by_product(sign, 0, within, target.captures.digits());
        self.checks.change_by_product(sign, 0, within, target.checks.digits());
    }
}

impl<L: Lanes, const N: usize> ReplyKinds<L, N> {
    pub fn new(none: Plane<L, N>) -> Self {
        let target =
            Target { captures: SmallSum::new(none), checks: SmallSum::new(none), doubt: none, has_doubt: false };
        let [captures, checks, castles, promotions] = [none; 4].map(Sum::new);
        ReplyKinds {
            sums: Sums { captures, checks, castles, promotions },
            passed: Plane::<L, N>::boxed(target),
            busy: Bitboard::EMPTY,
            doubtful: Bitboard::EMPTY,
            shadows: [Bitboard::EMPTY; 64],
            ambushes: (none, Bitboard::EMPTY),
            target,
            open: Vec::new(),
        }
    }
}

impl<L: Lanes, const N: usize> Sliced<L, N> {
    /// Sets the kinds of the moves of each member of `family`, and of their replies but for what it adds to `open`.
    pub fn kinds(
        &mut self,
        replies: &mut ReplyKinds<L, N>,
        family: &Family,
        kinds: &mut [TwoPlyKinds],
        open: &mut Vec<OpenChild>,
    ) {
        self.them.load(family);
        self.plays.find(family.mover, &self.them);
        self.move_kinds(family, kinds);
        self.sort_replies(family.mover, replies);
        self.add_plays(family.mover);
        if let Some(target) = family.en_passant.lowest() {
            self.plays.find_en_passant(family.mover, target, &mut self.them);
            self.en_passant_kinds(family.mover);
            replies.open.extend(self.plays.list.iter().map(|&play| (play, Open::Kinds)));
            self.add_plays(family.mover);
        }
        self.add_rare(family, kinds);

        let Sums { captures, checks, castles, promotions } = &mut replies.sums;
        for (row, sum) in (0..).step_by(FIELD_BITS).zip([&mut self.replies, captures, checks]) {
            sum.take(self.rows[row..].first_chunk_mut().expect("a word has room for three"));
        }
        self.write_fields(family, [Column::NODES, Column::CAPTURES, Column::checks(CheckKind::Direct)], kinds);
        let take = |(row, sum): (usize, &mut ReplySum<L, N>)| {
            sum.take(self.rows[row..].first_chunk_mut().expect("a word has room for three"))
        };
        if (0..).step_by(FIELD_BITS).zip([castles, promotions]).map(take).sum::<usize>() > 0 {
            self.write_fields(family, [Column::CASTLES, Column::PROMOTIONS], kinds);
        }
        apart!(self.them, {
            for (play, question) in replies.open.drain(..) {
                list_children(family, &play, question, open);
            }
        });
    }

    fn write_fields<const FIELDS: usize>(
        &mut self,
        family: &Family,
        columns: [Column; FIELDS],
        kinds: &mut [TwoPlyKinds],
    ) {
        self.transpose_rows();
        for (&member, &word) in family.members.iter().zip(&self.words) {
            for (field, column) in columns.into_iter().enumerate() {
                kinds[member as usize].replies[column.0] = (word >> (field * FIELD_BITS)) as u32 % (1 << FIELD_BITS);
            }
        }
    }

    fn sort_replies(&mut self, mover: Men, kinds: &mut ReplyKinds<L, N>) {
        let (before, sliders) = (View::of(mover, self.them.always), mover.sliders_on(self.them.king, mover.occupied()));
        apart!(self.them, {
            find_lines(sliders, &self.them, &mut self.standing);
            self.zone.begin(mover, &self.them, &mut self.them.none());
            for line in &self.standing {
                self.pins.hold(line, &mut self.them);
            }
            let scene = Scene { view: &before, them: &self.them, pins: &self.pins };
            (kinds.shadows, kinds.busy, kinds.doubtful) = ([Bitboard::EMPTY; 64], Bitboard::EMPTY, Bitboard::EMPTY);
            for square in before.targets() {
                let target = &mut kinds.passed[square.index()];
                for other in replies_to(scene, square, target) | scene.approaches(square) {
                    kinds.shadows[other.index()] |= Bitboard::of(square);
                }
                if !target.captures.digits().is_empty() || !target.checks.digits().is_empty() {
                    kinds.busy |= Bitboard::of(square);
                }
                if target.has_doubt {
                    kinds.doubtful |= Bitboard::of(square);
                }
            }
            kinds.ambushes = scene.ambushes();
        });
        for index in 0..self.plays.list.len() {
            apart!(self.them, self.sort_replies_to(index, (&before, sliders), kinds));
        }
        apart!(self.them, {
            let [calm, passed] = &mut self.factors;
            let calm_digits = self.moves.take(calm);
            let Sums { captures, checks, castles, .. } = &mut kinds.sums;
            for (is_captures, sum) in [(true, captures), (false, checks)] {
                for square in kinds.busy {
                    let Target { captures, checks, .. } = &kinds.passed[square.index()];
                    for (digit, &plane) in if is_captures { captures } else { checks }.digits().iter().enumerate() {
                        self.moves.add(digit, plane);
                    }
                }
                let passed_digits = self.moves.take(passed);
                for (digit, &plane) in passed[..passed_digits].iter().enumerate() {
                    sum.change_by_product(Sign::Plus, digit, plane, &calm[..calm_digits]);
                }
            }
            for castling in self.zone.castlings() {
                castles.change_by_product(Sign::Plus, 0, *castling, &calm[..calm_digits]);
            }
            for line in &self.standing {
                self.pins.release(line, &mut self.them);
            }
        });
    }

    /// Adds what one move changes, and counts it among the calm ones where the replies after a pass apply.
    #[inline(always)]
    fn sort_replies_to(&mut self, index: usize, (before, sliders): (&View, Bitboard), kinds: &mut ReplyKinds<L, N>) {
        let Sliced { them, pins, standing, fresh, plays, zone, moves, .. } = self;
        let play = &plays.list[index];
        let Play { legal, after, from, to, kind } = *play;
        let (view, touched) = (&View::of(after, them.always), before.ours ^ after.occupied());
        let (now, leapers) = (after.sliders_on(them.king, view.ours), after.leapers_on(them.king));
        let mut disturbed = before.differences(view) | kinds.shadows[from.index()] | kinds.shadows[to.index()];
        if kind == MoveKind::Castle {
            disturbed = Bitboard::FULL;
        }
        find_lines(now & !sliders, them, fresh);
        if now != sliders {
            for line in standing.iter() {
                if !now.contains(line.slider) {
                    pins.release(line, them);
                    disturbed |= reach_of_the_pinned(line, them.any_man, them.always);
                }
            }
            for line in fresh.iter() {
                pins.hold(line, them);
                disturbed |= reach_of_the_pinned(line, them.any_man, them.always);
            }
        }

        let scene = Scene { view, them, pins };
        let mut open = kinds.ambushes.0;
        if (touched & kinds.ambushes.1).any() || kind == MoveKind::Castle {
            open = apart!(them, scene.ambushes().0);
        }
        if play.is_double_push() {
            for pawn in Bitboard::of(to).sideways() & them.any[PAWN] {
                open = open | them.fourth_rank_pawns[usize::from(pawn.file())];
            }
        }
        let (mut check, mut double) = (if leapers.any() { legal } else { them.none() }, them.none());
        let mut pinners_taken = arrayvec::ArrayVec::<_, 8>::new();
        for line in standing.iter().chain(&*fresh) {
            if line.checks && now.contains(line.slider) {
                (check, double) = (check | line.check, double | check & line.check);
            }
            if line.pins && now.contains(line.slider) {
                pinners_taken.push(along_the_pin(scene, line, &mut open));
            }
        }
        let (within, sums) = (legal & !open, &mut kinds.sums);
        let (calm, single, mut doubt) = (within & !check, within & check & !double, them.none());

        for square in attacks::king(them.king) & view.ours {
            if let Some(step) = king_step(square, after, them) {
                sums.captures.add(0, within & step);
            }
        }
        if calm.any() {
            moves.add(0, calm);
            for taken in pinners_taken {
                sums.captures.add(0, calm & taken);
            }
            if zone.has_castlings() {
                zone.change_castlings(zone.touched((before.mover, play), them), after, them, calm, &mut sums.castles);
            }
            for square in disturbed & kinds.busy {
                sums.change(Sign::Minus, &kinds.passed[square.index()], calm);
            }
            for square in kinds.doubtful & !disturbed {
                doubt = doubt | calm & kinds.passed[square.index()].doubt;
            }
            add_replies(scene, disturbed, Bitboard::FULL, calm, (sums, &mut kinds.target, &mut doubt));
        }
        if single.any() {
            for checker in leapers {
                let squares = Bitboard::of(checker);
                add_replies(scene, squares, squares, single, (sums, &mut kinds.target, &mut doubt));
            }
            for line in fresh.iter() {
                if line.checks {
                    let squares = line.between | Bitboard::of(line.slider);
                    add_replies(scene, squares, squares, single & line.check, (sums, &mut kinds.target, &mut doubt));
                }
            }
        }
        for (legal, question) in [(legal & open, Open::Kinds), (doubt, Open::Mates)] {
            if legal.any() {
                kinds.open.push((Play { legal, ..*play }, question));
            }
        }

        if now != sliders {
            for line in fresh.iter() {
                pins.release(line, them);
            }
            for line in standing.iter() {
                if !now.contains(line.slider) {
                    pins.hold(line, them);
                }
            }
        }
    }
}

#[inline(always)]
fn replies_to<L: Lanes, const N: usize>(scene: Scene<L, N>, square: Square, target: &mut Target<L, N>) -> Bitboard {
    apart!(scene.them, scene.replies_to(square, target))
}

/// Adds the replies to `squares` and the promotions on `promoting`, in the positions of `within`.
#[inline(always)]
fn add_replies<L: Lanes, const N: usize>(
    scene: Scene<L, N>,
    squares: Bitboard,
    promoting: Bitboard,
    within: Plane<L, N>,
    (sums, target, doubt): (&mut Sums<L, N>, &mut Target<L, N>, &mut Plane<L, N>),
) {
    for square in squares & scene.view.targets() {
        replies_to(scene, square, target);
        sums.change(Sign::Plus, target, within);
        if target.has_doubt {
            *doubt = *doubt | within & target.doubt;
        }
    }
    if (scene.them.any[PAWN] & Bitboard::rank(1)).any() {
        apart!(scene.them, add_promotions(scene, promoting, within, sums, doubt));
    }
}

#[inline(always)]
fn add_promotions<L: Lanes, const N: usize>(
    scene: Scene<L, N>,
    squares: Bitboard,
    within: Plane<L, N>,
    sums: &mut Sums<L, N>,
    doubt: &mut Plane<L, N>,
) {
    let Scene { view: &View { ours, king, .. }, them, .. } = scene;
    for from in them.any[PAWN] & Bitboard::rank(1) & !ours {
        let (pawns, ahead) = (within & them[from].kinds[PAWN], Direction::SOUTH.step(from));
        for to in (attacks::pawn(Color::Black, from) & ours | Bitboard::of(ahead) & !ours) & squares {
            let moves = if to == ahead { pawns & !them[to].occupied } else { pawns };
            sums.promotions.add(2, moves);
            if to != ahead {
                sums.captures.add(2, moves);
            }
            // One knight checks, or a queen and one other piece.
            let (between, is_on_line) = (attacks::between(king, to), attacks::line(king, to).any());
            if to != king && (attacks::knight(to).contains(king) || is_on_line && (between & ours).is_empty()) {
                let checks = moves & them.empty(between & !Bitboard::of(from));
                if checks.any() {
                    sums.checks.add(usize::from(is_on_line), checks);
                    *doubt = *doubt | scene.doubt(to, checks, if to == ahead { checks } else { them.none() }).0;
                }
            }
        }
    }
}

/// The squares to which a man whom `line` pins could otherwise go.
#[inline(always)]
fn reach_of_the_pinned<L, const N: usize>(line: &Line<L, N>, any_man: Bitboard, always: Bitboard) -> Bitboard {
    let pinned = if line.pins { line.between & any_man } else { Bitboard::EMPTY };
    let reach = |square| attacks::rook(square, always) | attacks::bishop(square, always) | attacks::knight(square);
    pinned.into_iter().fold(Bitboard::EMPTY, |all, square| all | reach(square))
}

/// Where a pinned slider can take the man who pins it. Adds to `open` where a move along the pin may be more than that.
#[inline(always)]
fn along_the_pin<L: Lanes, const N: usize>(
    scene: Scene<L, N>,
    line: &Line<L, N>,
    open: &mut Plane<L, N>,
) -> Plane<L, N> {
    let Scene { view: View { checking, .. }, them, pins } = scene;
    let (kind, squares) =
        (slider_kind(Direction::toward(them.king, line.slider)), line.between | Bitboard::of(line.slider));
    let mut sliders = them.none();
    for square in line.between & them.any[kind] {
        sliders = sliders | line.pin & pins.whole(square, them)[kind];
    }
    if (squares & (checking[STRAIGHT] | checking[DIAGONAL])).any() {
        *open = *open | sliders;
    }
    for square in line.between & them.any[PAWN] {
        if attacks::pawn(Color::Black, square).contains(line.slider) || (line.between & checking[PAWN]).any() {
            *open = *open | line.pin & pins.whole(square, them)[PAWN];
        }
    }
    sliders
}

/// Adds the position after `play` to `open`, for each member of `family` in which it is marked as legal.
#[inline(always)]
fn list_children<L: Lanes, const N: usize>(
    family: &Family,
    play: &Play<L, N>,
    question: Open,
    open: &mut Vec<OpenChild>,
) {
    let behind = Bitboard::of(play.to).forward(Color::Black);
    let taken = if play.kind == MoveKind::EnPassant { behind } else { Bitboard::of(play.to) };
    let en_passant = if play.is_double_push() { behind } else { Bitboard::EMPTY };
    let (mover, [diagonal, straight, special]) = (play.after.without_castling_rights(), family.waiting);
    play.legal.for_each_position(
        #[inline(always)]
        |index| {
            if let Some(&member) = family.members.get(index) {
                let them = Men([diagonal[index], straight[index], special[index]]).without(taken);
                open.push(OpenChild { position: them.to_move_against(mover, en_passant).flipped(), member, question });
            }
        },
    );
}
