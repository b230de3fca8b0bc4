//! Sparse positions that are built round the cases that break move generators.

use super::question::StatedPosition;
use crate::chess::random::Rng;
use crate::chess::{
    Bitboard, Board, CastlingClaim, CastlingMode, Color, Move, MoveKind, Piece, Role, Setup, Square, attacks,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Variant {
    /// Standard chess
    #[default]
    Standard,
    /// Both sides have the same shuffled back rank
    Chess960,
    /// Each side has a shuffled back rank of its own
    DoubleChess960,
}

type Theme = fn(&mut Builder) -> Option<()>;

const THEMES: [(&str, Theme); 7] = [
    ("castling", Builder::castling),
    ("en passant on the king's rank", Builder::en_passant_on_rank),
    ("promotion", Builder::promotion),
    ("pins", Builder::pins),
    ("en passant on the king's line", Builder::en_passant_on_line),
    ("discovered check", Builder::discovered_check),
    ("en passant with check", Builder::en_passant_with_check),
];
const MOST_OTHER_PIECES: usize = 5;

/// An endless series, each with the name of its theme. Nothing about a position is irregular: its
/// material is that of a game, and an en passant square comes from a move that was played.
pub fn rare_positions(seed: u64, variant: Variant) -> impl Iterator<Item = (&'static str, StatedPosition)> {
    let mut rng = Rng::new(seed);
    THEMES.into_iter().cycle().map(move |(name, theme)| {
        loop {
            let setup = Setup::new(Board::default(), Color::ALL[rng.below(2)]);
            let mut builder =
                Builder { setup, reserved: Bitboard::EMPTY, push: None, variant, rng: Rng::new(rng.next_u64()) };
            if let Some(position) = theme(&mut builder).and_then(|()| builder.finish()) {
                return (name, position);
            }
        }
    })
}

/// A position under construction. A step that finds no room gives none, and the theme starts again.
struct Builder {
    setup: Setup,
    /// Squares that must stay empty.
    reserved: Bitboard,
    /// The double push that the theme is about.
    push: Option<Move>,
    variant: Variant,
    rng: Rng,
}

impl Builder {
    fn castling(&mut self) -> Option<()> {
        let castler = self.any_color();
        let files = self.castling_files();
        self.give_rights(castler, files)?;
        if self.rng.one_in(2) {
            let files = if self.variant == Variant::Chess960 { files } else { self.castling_files() };
            self.give_rights(!castler, files)?;
        }
        for _ in 0..=self.rng.below(2) {
            let target = Square::at(self.rng.below(8) as u8, castler.rank(0));
            let role = self.any_role();
            let posts = attacks::of(Piece { color: castler, role }, target, self.setup.board.occupied());
            self.put_among(posts, !castler, role)?;
        }
        Some(())
    }

    /// The files of a rook, the king and the other rook.
    fn castling_files(&mut self) -> [u8; 3] {
        if self.variant == Variant::Standard {
            return [0, 4, 7];
        }
        let king = 1 + self.rng.below(6);
        [self.rng.below(king), king, king + 1 + self.rng.below(7 - king)].map(|file| file as u8)
    }

    fn give_rights(&mut self, color: Color, [left, king, right]: [u8; 3]) -> Option<()> {
        self.put(Square::at(king, color.rank(0)), color, Role::King)?;
        for file in [left, right] {
            self.put(Square::at(file, color.rank(0)), color, Role::Rook)?;
            if !self.rng.one_in(6) {
                self.setup.castling.push(CastlingClaim::File(color, file));
            }
        }
        Some(())
    }

    fn promotion(&mut self) -> Option<()> {
        let color = self.any_color();
        if self.rng.one_in(2) {
            let files = self.castling_files();
            self.give_rights(!color, files)?;
        }
        for _ in 0..=self.rng.below(2) {
            let pawn = self.put_among(Bitboard::rank(color.rank(6)), color, Role::Pawn)?;
            let victim = self.rng.pick(&Role::PROMOTIONS)?;
            if self.rng.one_in(2) {
                self.put_among(attacks::pawn(color, pawn), !color, victim)?;
            }
        }
        Some(())
    }

    fn pins(&mut self) -> Option<()> {
        let color = self.setup.turn;
        let king = self.put_among(Bitboard::FULL, color, Role::King)?;
        (0..=self.rng.below(3)).try_for_each(|_| self.screen(king, color, !color))
    }

    fn discovered_check(&mut self) -> Option<()> {
        let color = self.setup.turn;
        let king = self.put_among(Bitboard::FULL, !color, Role::King)?;
        self.screen(king, color, color)
    }

    /// Puts a piece of `color` between `king` and a new slider of `attacker`.
    fn screen(&mut self, king: Square, color: Color, attacker: Color) -> Option<()> {
        let role = self.any_role();
        let screen = self.put_among(self.seen_from(king), color, role)?;
        self.aim_through(king, screen, attacker)
    }

    /// The capture would take both pawns off the rank.
    fn en_passant_on_rank(&mut self) -> Option<()> {
        let (mover, [_, _, landing, capturer]) = (self.setup.turn, self.double_push()?);
        let king = self.put_among(self.seen_from(capturer) & Bitboard::rank(landing.rank()), !mover, Role::King)?;
        self.aim_through(king, capturer, mover)
    }

    /// One of the squares that the push or the capture changes lies between a king and a slider.
    fn en_passant_on_line(&mut self) -> Option<()> {
        let squares = self.double_push()?;
        let (focus, color) = (self.rng.pick(&squares)?, self.any_color());
        let king = self.put_among(self.seen_from(focus), color, Role::King)?;
        self.aim_through(king, focus, !color)
    }

    /// The push gives check, which the capture answers.
    fn en_passant_with_check(&mut self) -> Option<()> {
        let (mover, [_, _, landing, _]) = (self.setup.turn, self.double_push()?);
        self.put_among(attacks::pawn(mover, landing), !mover, Role::King).map(drop)
    }

    /// Readies a double push past an enemy pawn. Gives the pawn's three squares, and the enemy's.
    fn double_push(&mut self) -> Option<[Square; 4]> {
        let (mover, file) = (self.setup.turn, self.rng.below(8) as u8);
        let [home, passed, landing] = [1, 2, 3].map(|rank| Square::at(file, mover.rank(rank)));
        self.put(home, mover, Role::Pawn)?;
        self.reserved |= Bitboard::of(passed) | Bitboard::of(landing);
        self.push = Some(Move { from: home, to: landing, role: Role::Pawn, kind: MoveKind::Plain });
        let beside = Bitboard::of(landing).sideways();
        let capturer = self.put_among(beside, !mover, Role::Pawn)?;
        if self.rng.one_in(5) {
            self.put_among(beside, !mover, Role::Pawn)?;
        }
        Some([home, passed, landing, capturer])
    }

    /// Puts a slider of `color` on the far side of `focus` from `king`, and keeps the line clear.
    fn aim_through(&mut self, king: Square, focus: Square, color: Color) -> Option<()> {
        let beyond = attacks::line(king, focus).into_iter().filter(|&far| attacks::between(king, far).contains(focus));
        let beyond = beyond.fold(Bitboard::EMPTY, |set, square| set | Bitboard::of(square));
        let lesser = if attacks::straights(king).contains(focus) { Role::Rook } else { Role::Bishop };
        let role = if self.rng.one_in(3) { Role::Queen } else { lesser };
        let slider = self.put_among(beyond, color, role)?;
        self.reserved |= attacks::between(king, slider);
        Some(())
    }

    fn finish(mut self) -> Option<StatedPosition> {
        for color in Color::ALL {
            if self.setup.board.pieces(color, Role::King).is_empty() {
                self.put_among(Bitboard::FULL, color, Role::King)?;
            }
        }
        for _ in 0..self.rng.below(MOST_OTHER_PIECES + 1) {
            let (color, role) = (self.any_color(), self.any_role());
            self.put_among(Bitboard::FULL, color, role)?;
        }
        let (position, oddities) = self.setup.validate(CastlingMode::Chess960).ok()?;
        if !oddities.is_empty() || position.checkers().has_several() {
            return None;
        }
        // An engine may learn of en passant from its own move or from the FEN, and both need testing.
        let push = self.push.filter(|push| position.legal_moves().contains(push) && self.rng.one_in(3));
        let stated = StatedPosition::from(position).after_all(push.as_slice());
        stated.position.has_legal_move().then_some(stated)
    }

    fn seen_from(&self, square: Square) -> Bitboard {
        let occupied = self.setup.board.occupied();
        attacks::rook(square, occupied) | attacks::bishop(square, occupied)
    }

    fn any_color(&mut self) -> Color {
        Color::ALL[self.rng.below(2)]
    }

    /// Any but the king; a pawn twice as often as the others.
    fn any_role(&mut self) -> Role {
        Role::ALL[self.rng.below(6).saturating_sub(1)]
    }

    fn put(&mut self, square: Square, color: Color, role: Role) -> Option<()> {
        self.put_among(Bitboard::of(square), color, role).map(drop)
    }

    fn put_among(&mut self, squares: Bitboard, color: Color, role: Role) -> Option<Square> {
        let barred = if role == Role::Pawn { Bitboard::BACK_RANKS } else { Bitboard::EMPTY };
        let free = squares & !(self.setup.board.occupied() | self.reserved | barred);
        let square = free.into_iter().nth(self.rng.below(free.len() as usize))?;
        self.setup.board.put(square, Piece { color, role });
        Some(square)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_chess960_variants_need_chess960() {
        let shuffled =
            |variant| rare_positions(1, variant).take(140).filter(|(_, at)| at.position.is_chess960()).count();
        assert_eq!(shuffled(Variant::Standard), 0);
        assert!(shuffled(Variant::Chess960) > 15 && shuffled(Variant::DoubleChess960) > 15);
    }

    #[test]
    fn the_en_passant_themes_lead_to_captures_both_legal_and_forbidden() {
        let (mut legal, mut forbidden) = (0, 0);
        for (_, StatedPosition { position, .. }) in rare_positions(2, Variant::Standard).take(210) {
            for push in position.legal_moves().into_iter().filter(|push| push.role == Role::Pawn) {
                let after = position.after(push);
                let neighbours = Bitboard::of(push.to).sideways() & after.board().pieces(after.turn(), Role::Pawn);
                if push.from.rank().abs_diff(push.to.rank()) == 2 && neighbours.any() {
                    let can_capture = after.legal_moves().iter().any(|reply| reply.kind == MoveKind::EnPassant);
                    *if can_capture { &mut legal } else { &mut forbidden } += 1;
                }
            }
        }
        assert!(legal > 15 && forbidden > 10, "{legal} legal, {forbidden} forbidden");
    }
}
