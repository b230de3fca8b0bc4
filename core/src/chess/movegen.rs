//! Legal moves, from pins and checks, without trying any.

use std::ops::ControlFlow;

use super::{Bitboard, MoveKind, MoveList, MoveSet, Position, Role, Square, Wing, attacks};

impl Position {
    #[inline]
    pub fn legal_moves(&self) -> MoveList {
        let mut moves = MoveList::new();
        let _ = self.visit_moves(|set| {
            set.append_to(&mut moves);
            ControlFlow::Continue(())
        });
        moves
    }

    #[inline]
    pub fn count_legal_moves(&self) -> u32 {
        let mut count = 0;
        let _ = self.visit_moves(|set| {
            count += set.count();
            ControlFlow::Continue(())
        });
        count
    }

    #[inline]
    pub fn has_legal_move(&self) -> bool {
        self.visit_moves(|_| ControlFlow::Break(())).is_break()
    }

    /// Calls `visit` with each non-empty set of legal moves, until it breaks.
    #[inline]
    pub fn visit_moves(&self, mut visit: impl FnMut(MoveSet) -> ControlFlow<()>) -> ControlFlow<()> {
        let mut offer = |role, kind, from, targets: Bitboard| match targets.any() {
            true => visit(MoveSet { from, targets, role, kind }),
            false => ControlFlow::Continue(()),
        };
        let (board, us) = (self.board(), self.turn());
        let (king, occupied) = (self.king(us), board.occupied());

        if !self.checkers().has_several() {
            let allowed = match self.checkers().lowest() {
                Some(checker) => attacks::between(king, checker) | self.checkers(),
                None => !board.by_color(us),
            };
            let pinned = self.pinned(us);
            let mut offer_plain = |role, from, reach: Bitboard| {
                let line = if pinned.contains(from) { attacks::line(king, from) } else { Bitboard::FULL };
                offer(role, MoveKind::Plain, from, reach & allowed & line)
            };
            for from in board.pieces(us, Role::Pawn) {
                let single = Bitboard::of(from).forward(us) & !occupied;
                let double = single.forward(us) & !occupied & Bitboard::rank(us.rank(3));
                offer_plain(Role::Pawn, from, single | double | attacks::pawn(us, from) & board.by_color(!us))?;
            }
            for from in board.pieces(us, Role::Knight) {
                offer_plain(Role::Knight, from, attacks::knight(from))?;
            }
            for from in board.pieces(us, Role::Bishop) {
                offer_plain(Role::Bishop, from, attacks::bishop(from, occupied))?;
            }
            for from in board.pieces(us, Role::Rook) {
                offer_plain(Role::Rook, from, attacks::rook(from, occupied))?;
            }
            for from in board.pieces(us, Role::Queen) {
                offer_plain(Role::Queen, from, attacks::bishop(from, occupied) | attacks::rook(from, occupied))?;
            }
        }
        if let Some(target) = self.en_passant() {
            for from in self.en_passant_capturers(target) {
                offer(Role::Pawn, MoveKind::EnPassant, from, Bitboard::of(target))?;
            }
        }
        offer(Role::King, MoveKind::Plain, king, self.king_steps(king))?;
        for rook in self.castling_rooks() & board.by_color(us) {
            if self.can_castle(king, rook) {
                offer(Role::King, MoveKind::Castle, king, Bitboard::of(rook))?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline]
    fn king_steps(&self, king: Square) -> Bitboard {
        let (board, us) = (self.board(), self.turn());
        // A slider's check goes on through the square that the king leaves.
        let occupied = board.occupied() ^ Bitboard::of(king);
        let mut steps = attacks::king(king) & !board.by_color(us);
        for to in steps {
            if board.attackers(to, !us, occupied).any() {
                steps ^= Bitboard::of(to);
            }
        }
        steps
    }

    fn can_castle(&self, king: Square, rook: Square) -> bool {
        let (king_to, rook_to) = Wing::of(king, rook).destinations(king.rank());
        let king_path = attacks::between(king, king_to) | Bitboard::of(king_to);
        let rook_path = attacks::between(rook, rook_to) | Bitboard::of(rook_to);
        // In Chess960 the rook may have shielded the king's destination.
        let others = self.board().occupied() ^ Bitboard::of(king) ^ Bitboard::of(rook);
        !self.is_check()
            && ((king_path | rook_path) & others).is_empty()
            && king_path.into_iter().all(|square| self.board().attackers(square, !self.turn(), others).is_empty())
    }

    /// The pawns that may legally capture en passant on `target`. Two pawns leave their squares
    /// and one arrives, so the king's safety is worked out afresh.
    pub(super) fn en_passant_capturers(&self, target: Square) -> Bitboard {
        let (board, us) = (self.board(), self.turn());
        let victim = Bitboard::of(target).forward(!us);
        let mut capturers = attacks::pawn(!us, target) & board.pieces(us, Role::Pawn);
        for from in capturers {
            let occupied = board.occupied() ^ Bitboard::of(from) ^ victim ^ Bitboard::of(target);
            if (board.attackers(self.king(us), !us, occupied) & !victim).any() {
                capturers ^= Bitboard::of(from);
            }
        }
        capturers
    }
}
