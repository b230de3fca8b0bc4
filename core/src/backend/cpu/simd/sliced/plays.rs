//! The mover's moves, each with the positions in which it is legal.

use super::compass::Direction;
use super::opponents::{KNIGHT, Opponents, PAWN};
use super::plane::{Plane, apart};
use crate::backend::cpu::simd::lanes::Lanes;
use crate::chess::{Bitboard, Color, MoveKind, Role, Square, attacks};
use crate::frontier::{CastlingPath, Men};

#[derive(Clone, Copy)]
pub struct Play<L, const N: usize> {
    pub legal: Plane<L, N>,
    /// The mover afterwards. Its castling rights mean nothing.
    pub after: Men,
    pub from: Square,
    /// Where the piece arrives: in castling, the rook.
    pub to: Square,
    pub kind: MoveKind,
}

impl<L, const N: usize> Play<L, N> {
    #[inline(always)]
    pub fn is_double_push(&self) -> bool {
        self.after.pawns().contains(self.to) && self.to.index() == self.from.index() + 16
    }
}

/// The moves of one man stand together.
pub struct Plays<L, const N: usize> {
    pub list: Vec<Play<L, N>>,
    /// For the squares of `answering`: where a move there ends the only check.
    answers: Box<[Plane<L, N>; 64]>,
    answering: Bitboard,
    unchecked: Plane<L, N>,
}

impl<L: Lanes, const N: usize> Plays<L, N> {
    pub fn new(none: Plane<L, N>) -> Self {
        Plays { list: Vec::new(), answers: Plane::<L, N>::boxed(none), answering: Bitboard::EMPTY, unchecked: none }
    }

    /// All but the captures en passant.
    pub fn find(&mut self, mover: Men, them: &Opponents<L, N>) {
        apart!(them, {
            let (ours, king) = (mover.occupied(), mover.king());
            self.list.clear();
            self.find_checks(king, ours, them);
            let blockers = ours | them.always;
            let shields = (attacks::rook(king, blockers) | attacks::bishop(king, blockers)) & ours;
            for from in ours & !Bitboard::of(king) {
                let (mut free, mut line) = (them.none().all(), Bitboard::FULL);
                if shields.contains(from) {
                    let mut pinners = them.sliders_on(from, ours) & Direction::toward(king, from).ray(from);
                    if let Some((_, attack)) = them.next_attack(from, &mut pinners) {
                        free = !(attack & them.empty(attacks::between(king, from)));
                        line = attacks::line(king, from);
                    }
                }
                let man = Man { mover, from, free, line };
                if mover.pawns().contains(from) { self.pawn(&man, them) } else { self.piece(&man, them) }
            }
            self.king(mover, them);
        });
    }

    /// Takes the pawn that has passed `target` from the opponents, and lists the moves that do so.
    pub fn find_en_passant(&mut self, mover: Men, target: Square, them: &mut Opponents<L, N>) {
        apart!(them, {
            them.remove_pawn(Direction::SOUTH.step(target));
            self.list.clear();
            for from in attacks::pawn(Color::Black, target) & mover.pawns() {
                let after = mover.moved(from, target);
                let legal = !them.attack(mover.king(), after.occupied());
                self.push(Play { legal, after, from, to: target, kind: MoveKind::EnPassant });
            }
        });
    }

    #[inline(always)]
    fn find_checks(&mut self, king: Square, ours: Bitboard, them: &Opponents<L, N>) {
        let (mut check, mut double) = (them.none(), them.none());
        self.answering = Bitboard::EMPTY;
        let mut sliders = them.sliders_on(king, ours);
        let origins = sliders;
        while let Some((direction, mut attack)) = them.next_attack(king, &mut sliders) {
            if !attack.any() {
                continue;
            }
            (check, double) = (check | attack, double | check & attack);
            let mut square = king;
            while (direction.ray(square) & origins).any() {
                square = direction.step(square);
                self.answers[square.index()] = attack;
                self.answering |= Bitboard::of(square);
                attack = attack & !them[square].occupied;
            }
        }
        for (kind, origins) in [(KNIGHT, attacks::knight(king)), (PAWN, attacks::pawn(Color::White, king))] {
            for from in origins & them.any[kind] {
                let (attack, answers) = (them[from].kinds[kind], &mut self.answers[from.index()]);
                (check, double) = (check | attack, double | check & attack);
                *answers = if self.answering.contains(from) { *answers | attack } else { attack };
                self.answering |= Bitboard::of(from);
            }
        }
        for square in self.answering {
            self.answers[square.index()] = self.answers[square.index()] & !double | !check;
        }
        self.unchecked = !check;
    }

    /// Where a man other than the king may end on `to`, as far as checks go.
    #[inline(always)]
    fn allowed(&self, to: Square) -> Plane<L, N> {
        *if self.answering.contains(to) { &self.answers[to.index()] } else { &self.unchecked }
    }

    #[inline(always)]
    fn push(&mut self, play: Play<L, N>) {
        if play.legal.any() {
            self.list.push(play);
        }
    }

    #[inline(always)]
    fn pawn(&mut self, man: &Man<L, N>, them: &Opponents<L, N>) {
        let Man { mover, from, .. } = *man;
        let (ahead, open) = (Direction::NORTH.step(from), !mover.occupied() & !them.always);
        let captures = attacks::pawn(Color::White, from) & them.any_man & !Bitboard::of(them.king);
        for to in captures | Bitboard::of(ahead) & open {
            let landing = if to == ahead { !them[to].occupied } else { them[to].occupied };
            let (legal, after) = (man.unpinned(to) & landing & self.allowed(to), mover.moved(from, to));
            if to.rank() < 7 {
                self.push(Play { legal, after, from, to, kind: MoveKind::Plain });
                continue;
            }
            for role in [Role::Knight, Role::Bishop, Role::Rook, Role::Queen] {
                let after = after.without(Bitboard::of(to)).with(role, to);
                self.push(Play { legal, after, from, to, kind: MoveKind::Promotion(role) });
            }
        }
        let to = Direction::NORTH.step(ahead);
        if from.rank() == 1 && open.contains(ahead) && open.contains(to) {
            let legal = man.unpinned(to) & !(them[ahead].occupied | them[to].occupied) & self.allowed(to);
            self.push(Play { legal, after: mover.moved(from, to), from, to, kind: MoveKind::Plain });
        }
    }

    #[inline(always)]
    fn piece(&mut self, man: &Man<L, N>, them: &Opponents<L, N>) {
        let Man { mover, from, .. } = *man;
        let blockers = mover.occupied() | them.always;
        let mut targets = mover.attacks_from(from, blockers) & !mover.occupied() & !Bitboard::of(them.king);
        if mover.knights().contains(from) {
            for to in targets {
                let legal = man.free & self.allowed(to);
                self.push(Play { legal, after: mover.moved(from, to), from, to, kind: MoveKind::Plain });
            }
            return;
        }
        while let Some(any) = targets.lowest() {
            let direction = Direction::toward(from, any);
            let (mut open, mut to) = (man.unpinned(any), from);
            for _ in 0..(targets & direction.ray(from)).len() {
                to = direction.step(to);
                let legal = open & self.allowed(to);
                self.push(Play { legal, after: mover.moved(from, to), from, to, kind: MoveKind::Plain });
                open = open & !them[to].occupied;
            }
            targets &= !direction.ray(from);
        }
    }

    #[inline(always)]
    fn king(&mut self, mover: Men, them: &Opponents<L, N>) {
        let (ours, from) = (mover.occupied(), mover.king());
        let others = ours & !Bitboard::of(from);
        for to in attacks::king(from) & !ours {
            let legal = !them.attack(to, others);
            self.push(Play { legal, after: mover.moved(from, to), from, to, kind: MoveKind::Plain });
        }
        for rook in mover.castling_rooks() {
            let CastlingPath { king_to, rook_to, passed, gaps } = CastlingPath::of(from, rook);
            if (gaps & (ours | them.always)).any() {
                continue;
            }
            let mut legal = self.unchecked & them.empty(gaps);
            for square in passed {
                legal = legal & !them.attack(square, others & !Bitboard::of(rook));
            }
            let rest = mover.without(Bitboard::of(from) | Bitboard::of(rook));
            let after = rest.with(Role::King, king_to).with(Role::Rook, rook_to);
            self.push(Play { legal, after, from, to: rook_to, kind: MoveKind::Castle });
        }
    }
}

/// A man of the mover, with its pin.
struct Man<L, const N: usize> {
    mover: Men,
    from: Square,
    free: Plane<L, N>,
    /// Where it may go even if it is not free.
    line: Bitboard,
}

impl<L: Lanes, const N: usize> Man<L, N> {
    #[inline(always)]
    fn unpinned(&self, to: Square) -> Plane<L, N> {
        if self.line.contains(to) { self.free.all() } else { self.free }
    }
}
