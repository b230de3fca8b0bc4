//! Their captures and checks, square by square, and which of the checks might be mate.

use super::compass::Direction;
use super::lines::Pins;
use super::opponents::{DIAGONAL, KNIGHT, Opponents, PAWN, STRAIGHT, slider_kind};
use super::plane::Plane;
use super::sum::SmallSum;
use crate::backend::cpu::simd::lanes::Lanes;
use crate::chess::{Bitboard, Color, Square, attacks};
use crate::frontier::{CastlingPath, Men};

/// The mover's men as the replies find them.
#[derive(Clone, Copy)]
pub struct View {
    pub mover: Men,
    pub ours: Bitboard,
    pub king: Square,
    /// By kind of man, where one of theirs may give check from.
    pub checking: [Bitboard; 4],
}

impl View {
    #[inline(always)]
    pub fn of(mover: Men, always: Bitboard) -> View {
        let (ours, king) = (mover.occupied(), mover.king());
        let (blockers, open) = (ours | always, ours | !always);
        let checking = [
            attacks::rook(king, blockers) & open,
            attacks::bishop(king, blockers) & open,
            attacks::knight(king) & open,
            attacks::pawn(Color::White, king) & open,
        ];
        View { mover, ours, king, checking }
    }

    /// Where a reply captures or may check.
    #[inline(always)]
    pub fn targets(&self) -> Bitboard {
        (self.ours | self.checking[STRAIGHT] | self.checking[DIAGONAL] | self.checking[KNIGHT])
            & !Bitboard::of(self.king)
    }

    /// The squares that are not the same to a reply in the two.
    #[inline(always)]
    pub fn differences(&self, other: &View) -> Bitboard {
        let mut squares = self.ours ^ other.ours;
        for (&own, &other_one) in self.checking.iter().zip(&other.checking) {
            squares |= if self.king == other.king { own ^ other_one } else { own | other_one };
        }
        squares
    }
}

/// The replies that end on one square, other than the king's, promotions, and those of pinned men.
#[derive(Clone, Copy)]
pub struct Target<L, const N: usize> {
    pub captures: SmallSum<L, N>,
    /// The direct ones, mates included.
    pub checks: SmallSum<L, N>,
    /// Where one of those is not known to have an answer, if anywhere.
    pub doubt: Plane<L, N>,
    pub has_doubt: bool,
}

/// The planes with what pins hold, and without.
#[derive(Clone, Copy)]
pub struct Scene<'a, L, const N: usize> {
    pub view: &'a View,
    pub them: &'a Opponents<L, N>,
    pub pins: &'a Pins<L, N>,
}

impl<L: Lanes, const N: usize> Scene<'_, L, N> {
    /// Sets `target` to the replies to `square`. Returns the squares of the mover's that its doubt relies on.
    #[inline(always)]
    pub fn replies_to(self, square: Square, target: &mut Target<L, N>) -> Bitboard {
        let Scene { view: &View { ours, king, checking, .. }, them, .. } = self;
        let takes = ours.contains(square);
        let landing = if takes { them.none().all() } else { !them[square].occupied };
        let (mut any, mut pushes) = (them.none(), them.none());
        target.captures.clear();
        target.checks.clear();

        let is_on_line = (checking[STRAIGHT] | checking[DIAGONAL]).contains(square);
        if takes || is_on_line {
            let (wanted, mut sliders) =
                (usize::from(checking[DIAGONAL].contains(square)), them.sliders_on(square, ours));
            if !takes {
                sliders &= them.any[wanted] & !attacks::line(king, square);
            }
            let open = if is_on_line { landing & them.empty(attacks::between(king, square)) } else { landing };
            while let Some(origin) = sliders.lowest() {
                let (direction, origins) = (Direction::toward(square, origin), sliders);
                let Some((_, mut attack)) = them.next_attack(square, &mut sliders) else { break };
                if takes {
                    target.captures.add(attack);
                }
                if !is_on_line {
                    continue;
                }
                if slider_kind(direction) != wanted {
                    let Some(origin) = direction.opposite().first(origins & direction.ray(square) & them.any[wanted])
                    else {
                        continue;
                    };
                    attack = queens(them, origin, square);
                }
                any = any | open & attack;
                target.checks.add(open & attack);
            }
        }
        let checks = checking[KNIGHT].contains(square);
        if takes || checks {
            for from in attacks::knight(square) & them.any[KNIGHT] & !ours {
                let knights = landing & them[from].kinds[KNIGHT];
                if takes {
                    target.captures.add(knights);
                }
                if checks {
                    any = any | knights;
                    target.checks.add(knights);
                }
            }
        }
        let (checks, pawns) = (checking[PAWN].contains(square), them.any[PAWN] & !ours);
        if takes && square.rank() > 0 {
            for from in attacks::pawn(Color::White, square) & pawns {
                target.captures.add(them[from].kinds[PAWN]);
                if checks {
                    any = any | them[from].kinds[PAWN];
                    target.checks.add(them[from].kinds[PAWN]);
                }
            }
        } else if checks {
            let above = Bitboard::of(square).forward(Color::White);
            for from in (above | (above & !ours).forward(Color::White) & Bitboard::rank(6)) & pawns {
                pushes = pushes | landing & them[from].kinds[PAWN] & them.empty(attacks::between(from, square));
                any = any | pushes;
            }
            target.checks.add(pushes);
        }

        target.has_doubt = !target.checks.digits().is_empty() && any.any();
        if !target.has_doubt {
            return Bitboard::EMPTY;
        }
        let (doubt, relied_on) = self.doubt(square, any, pushes);
        (target.doubt, target.has_doubt) = (doubt, doubt.any());
        relied_on
    }

    /// The squares where a man of the mover who comes or goes may change which replies end on `square`.
    #[inline(always)]
    pub fn approaches(self, square: Square) -> Bitboard {
        let Scene { view: &View { ours, .. }, them, .. } = self;
        let sight = attacks::rook(square, ours) | attacks::bishop(square, ours);
        let above = Bitboard::of(square).forward(Color::White);
        let pawns = attacks::pawn(Color::White, square) | above | above.forward(Color::White);
        let mut squares = Bitboard::of(square) | attacks::knight(square) & them.any[KNIGHT] | pawns & them.any[PAWN];
        if self.view.checking[PAWN].contains(square) {
            squares |= above;
        }
        for slider in them.sliders_on(square, ours & !sight) {
            squares |= attacks::between(square, slider) | Bitboard::of(slider);
        }
        squares
    }

    /// Those of `checks` from `square` for which no answer is found, and the squares that the answers rely on. The
    /// checks are single ones, and `pushes` are those by a man who did not attack that square. Where the man came from
    /// is not known, so an answer must hold whichever of their men has left its place.
    #[inline(always)]
    pub fn doubt(self, square: Square, checks: Plane<L, N>, pushes: Plane<L, N>) -> (Plane<L, N>, Bitboard) {
        let Scene { view: &View { mover, ours, king, .. }, them, .. } = self;
        let (men, blockers) = (mover.without(Bitboard::of(square)), ours | them.always | Bitboard::of(square));
        let (between, mut doubt, mut relied_on) = (attacks::between(king, square), checks, Bitboard::EMPTY);
        for to in between | Bitboard::of(square) {
            let pawns =
                if to == square { attacks::pawn(Color::Black, to) } else { Bitboard::of(to).forward(Color::Black) };
            for from in attacks::knight(to) & men.knights() | pawns & men.pawns() | men.sliders_on(to, blockers) {
                let path = attacks::between(from, to);
                let mut hindered = !them.empty(path);
                relied_on |= path | Bitboard::of(from);
                if attacks::line(king, from).any() {
                    let direction = Direction::toward(king, from);
                    relied_on |= direction.ray(king);
                    if (attacks::between(king, from) & ours).is_empty() {
                        let kind = slider_kind(direction);
                        let sight = attacks::rook(from, ours) | attacks::bishop(from, ours);
                        for pinner in sight & direction.ray(from) & them.any[kind] & !ours {
                            hindered = hindered | self.pins.whole(pinner, them)[kind];
                        }
                    }
                }
                doubt = doubt & hindered;
                if !doubt.any() {
                    return (doubt, relied_on);
                }
            }
        }

        let others = ours & !Bitboard::of(king);
        let covered = match attacks::knight(square) {
            jumps if jumps.contains(king) => jumps,
            _ => attacks::rook(square, others) | attacks::bishop(square, others),
        };
        for to in attacks::king(king) & (!ours & !covered | Bitboard::of(square)) & !attacks::king(them.king) {
            let (one, two) = self.attackers(to, others);
            doubt = doubt & if to == square { two | one & pushes } else { one };
            relied_on |= (attacks::rook(to, others) | attacks::bishop(to, others)) & others | Bitboard::of(to);
            relied_on |= attacks::between(square, to) | attacks::line(square, to) & others;
            if !doubt.any() {
                break;
            }
        }
        (doubt, relied_on)
    }

    /// Where at least one of their men, and two, attack `square`, or would if one other left.
    #[inline(always)]
    fn attackers(self, square: Square, ours: Bitboard) -> (Plane<L, N>, Plane<L, N>) {
        let Scene { them, pins, .. } = self;
        let (mut one, mut two) = (them.none(), them.none());
        for (kind, origins) in [(KNIGHT, attacks::knight(square)), (PAWN, attacks::pawn(Color::White, square))] {
            for from in origins & them.any[kind] & !ours {
                let attack = pins.whole(from, them)[kind];
                (one, two) = (one | attack, two | one & attack);
            }
        }
        let mut sliders = self.sliders_behind_any(square, ours);
        while let Some(origin) = sliders.lowest() {
            let (direct, hidden) = self.along(square, Direction::toward(square, origin), &mut sliders, false);
            (one, two) = (one | direct | hidden, two | one & (direct | hidden) | direct & hidden);
        }
        (one, two)
    }

    #[inline(always)]
    fn sliders_behind_any(self, square: Square, ours: Bitboard) -> Bitboard {
        let any = self.them.any;
        (attacks::rook(square, ours) & any[STRAIGHT] | attacks::bishop(square, ours) & any[DIAGONAL]) & !ours
    }

    /// Takes a ray out of `sliders`: where one attacks `square` along it, and where one stands behind a single man.
    /// With `movers_only`, a pawn that cannot leave the ray does not count as that man.
    #[inline(always)]
    fn along(
        self,
        mut square: Square,
        direction: Direction,
        sliders: &mut Bitboard,
        movers_only: bool,
    ) -> (Plane<L, N>, Plane<L, N>) {
        let Scene { view, them, pins } = self;
        let (mut direct, mut hidden, mut clear, mut behind_one) =
            (them.none(), them.none(), them.none().all(), them.none());
        let is_file = direction == Direction::NORTH || direction == Direction::SOUTH;
        while (direction.ray(square) & *sliders).any() {
            square = direction.step(square);
            *sliders &= !Bitboard::of(square);
            let (kinds, occupied) = (pins.whole(square, them), them[square].occupied);
            let slider = kinds[slider_kind(direction)];
            (direct, hidden) = (direct | clear & slider, hidden | behind_one & slider);
            let mut first = clear & occupied;
            if movers_only && is_file && (attacks::pawn(Color::Black, square) & view.ours).is_empty() {
                first = first & !kinds[PAWN];
            }
            (clear, behind_one) = (clear & !occupied, behind_one & !occupied | first);
        }
        (direct, hidden)
    }

    /// Where a reply might uncover a check, or give one by castling; and the squares of the mover's that this relies on.
    #[inline(always)]
    pub fn ambushes(self) -> (Plane<L, N>, Bitboard) {
        let Scene { view: &View { ours, king, .. }, them, .. } = self;
        let sight = attacks::rook(king, ours) | attacks::bishop(king, ours);
        let (mut found, mut sliders) = (them.none(), self.sliders_behind_any(king, ours));
        let beside_file = (sight & Bitboard::file(king.file()) & them.any[PAWN]).sideways().forward(Color::Black);
        while let Some(origin) = sliders.lowest() {
            found = found | self.along(king, Direction::toward(king, origin), &mut sliders, true).1;
        }
        for rook in them.any_castling_rook & !ours {
            let CastlingPath { rook_to, gaps, .. } = CastlingPath::of(them.king, rook);
            if attacks::rook(king, ours).contains(rook_to) {
                let way = attacks::between(king, rook_to) & !Bitboard::of(them.king) & !Bitboard::of(rook);
                found = found | them.castling_rooks[usize::from(rook.file())] & them.empty(gaps | way);
            }
        }
        (found, sight | beside_file | Bitboard::of(king))
    }
}

/// Where a queen on `from`, or nearer, attacks `to`.
#[inline(always)]
fn queens<L: Lanes, const N: usize>(them: &Opponents<L, N>, mut from: Square, to: Square) -> Plane<L, N> {
    let (direction, mut attack) = (Direction::toward(from, to), them.none());
    while from != to {
        attack = attack & !them[from].occupied | them[from].kinds[STRAIGHT] & them[from].kinds[DIAGONAL];
        from = direction.step(from);
    }
    attack
}
