//! Move generation: try every move, and keep it if the king is safe.

use crate::board::{Board, EMPTY, Move, Special, coloured};
use crate::faults::Fault;

type Step = (i32, i32);

const KNIGHT: [Step; 8] = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];
/// The rook's four, then the bishop's.
const QUEEN: [Step; 8] = [(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)];

fn step(square: usize, (files, ranks): Step) -> Option<usize> {
    let (file, rank) = (square as i32 % 8 + files, square as i32 / 8 + ranks);
    ((0..8).contains(&file) && (0..8).contains(&rank)).then(|| (rank * 8 + file) as usize)
}

fn span(one: usize, other: usize) -> std::ops::RangeInclusive<usize> {
    one.min(other)..=one.max(other)
}

impl Board {
    pub fn legal_moves(&mut self) -> Vec<Move> {
        let mut moves = Vec::with_capacity(64);
        let has = |fault| self.faults.has(fault);
        let is_listed =
            |square: usize| self.squares[..square].iter().filter(|&&it| it == self.squares[square]).count() < 8;
        for from in (0..64).filter(|&square| self.is_own(square) && (!has(Fault::EightOfAKind) || is_listed(square))) {
            match self.squares[from].to_ascii_uppercase() {
                b'P' => self.pawn_moves(from, &mut moves),
                b'N' => self.piece_moves(from, &KNIGHT, false, &mut moves),
                b'B' => self.piece_moves(from, &QUEEN[4..], true, &mut moves),
                b'R' => self.piece_moves(from, &QUEEN[..4], true, &mut moves),
                letter => self.piece_moves(from, &QUEEN, letter == b'Q', &mut moves),
            }
        }
        // A fault may have let the king be captured.
        let Some(king) = self.king(self.white) else { return moves };
        let in_check = self.is_attacked(king, !self.white);
        let passing = moves.iter().filter(|played| played.special == Special::EnPassant);
        let is_one_unsafe =
            has(Fault::EnPassantBothPinned) && passing.clone().any(|&played| !self.is_safe(played, king, in_check));
        let first_passing = passing.copied().next().filter(|_| has(Fault::EnPassantOneCapturer));
        let is_lost = |played: Move| {
            played.special == Special::EnPassant && (is_one_unsafe || first_passing.is_some_and(|it| it != played))
        };
        moves.retain(|&played| !is_lost(played) && self.is_safe(played, king, in_check));
        moves.extend(moves.iter().copied().find(|played| played.from == king && self.faults.has(Fault::KingTwice)));
        let rooks = self.rights[if self.white { 0..2 } else { 2..4 }].iter().flatten();
        let castles = rooks.map(|&to| Move { from: king, to, special: Special::Castle });
        moves.extend(castles.filter(|&castle| self.can_castle(castle, in_check)));
        let rooms = [(Fault::List64, 64), (Fault::List128, 128), (Fault::List200, 200)];
        let room = rooms.into_iter().find(|&(fault, _)| has(fault)).map_or(usize::MAX, |(_, room)| room);
        moves.truncate(if has(Fault::FiftyMoves) && self.halfmove_clock >= 100 { 0 } else { room });
        if moves.iter().any(|played| played.special == Special::EnPassant) {
            self.is_garbled |= self.faults.misbehave();
        }
        moves
    }

    fn is_own(&self, square: usize) -> bool {
        self.squares[square] != EMPTY && self.squares[square].is_ascii_uppercase() == self.white
    }

    fn piece_moves(&self, from: usize, steps: &[Step], slides: bool, moves: &mut Vec<Move>) {
        for &direction in steps {
            let mut next = step(from, direction);
            while let Some(to) = next.filter(|&to| !self.is_own(to)) {
                moves.push(Move { from, to, special: Special::None });
                next = step(to, direction).filter(|_| slides && self.squares[to] == EMPTY);
            }
        }
    }

    fn pawn_moves(&self, from: usize, moves: &mut Vec<Move>) {
        let (forward, home_rank, passing_rank) = if self.white { (1, 1, 5) } else { (-1, 6, 2) };
        let is_empty = |square: &usize| self.squares[*square] == EMPTY;
        let single = step(from, (0, forward)).filter(is_empty);
        let may_double = from / 8 == home_rank && (single.is_some() || self.faults.has(Fault::PawnJump));
        let double = step(from, (0, 2 * forward))
            .filter(|to| may_double && is_empty(to) && !self.faults.has(Fault::NoDoublePush));
        let diagonals = [step(from, (-1, forward)), step(from, (1, forward))].into_iter().flatten();
        let wrapped =
            |fault| (from % 8 == 7 && self.faults.has(fault)).then(|| (from as i32 + 8 * forward + 1) as usize % 64);
        let captures = diagonals
            .clone()
            .chain(wrapped(Fault::PawnWraps).filter(|&to| !self.squares[to].eq_ignore_ascii_case(&b'K')))
            .filter(|to| !is_empty(to) && !self.is_own(*to));
        for to in single.into_iter().chain(double).chain(captures) {
            let letters: &[u8] = match (8..56).contains(&to) {
                true => &[0],
                false if self.faults.has(Fault::Underpromotion) => b"QRN",
                false if self.faults.has(Fault::DuplicatePromotion) => b"QQRBN",
                false if self.faults.has(Fault::CapturesPromoteToQueens) && !is_empty(&to) => b"Q",
                false => b"QRBN",
            };
            let special = |letter| if letter == 0 { Special::None } else { Special::Promotion(letter) };
            moves.extend(letters.iter().map(|&letter| Move { from, to, special: special(letter) }));
        }
        let passing = diagonals
            .chain(wrapped(Fault::EnPassantWraps))
            .filter(|to| Some(*to) == self.en_passant && to / 8 == passing_rank && is_empty(to));
        moves.extend(passing.map(|to| Move { from, to, special: Special::EnPassant }));
    }

    fn is_safe(&self, played: Move, king: usize, in_check: bool) -> bool {
        let has = |fault| self.faults.has(fault);
        let is_en_passant = played.special == Special::EnPassant;
        if is_en_passant && in_check && has(Fault::EnPassantInCheck) {
            return false;
        }
        let role = self.squares[played.from].to_ascii_uppercase();
        let is_pinned = || {
            let mut without = *self;
            without.squares[played.from] = EMPTY;
            !in_check && without.is_attacked(king, !self.white)
        };
        let is_frozen = match played.special {
            Special::EnPassant => has(Fault::EnPassantAlongPin),
            Special::Promotion(_) => has(Fault::PinnedPromotion),
            _ => has(Fault::PinnedSlider) && role == b'B',
        };
        if is_frozen && is_pinned()
            || has(Fault::NoDoublePushBlock) && in_check && role == b'P' && played.from.abs_diff(played.to) == 16
        {
            return false;
        }
        if is_en_passant && has(Fault::EnPassantAcrossPin) && is_pinned() {
            return true;
        }
        if has(Fault::PinnedKnight) && !in_check && self.squares[played.from].eq_ignore_ascii_case(&b'N') {
            return true;
        }
        if has(Fault::KingRetreat) && played.from == king {
            return !self.is_attacked(played.to, !self.white);
        }
        let mut after = Board { faults: Default::default(), ..*self };
        after.make(played);
        if is_en_passant && has(Fault::EnPassantRank) && king / 8 == played.from / 8 {
            // As if only the capturing pawn left the rank.
            after.squares[played.from / 8 * 8 + played.to % 8] = coloured(b'P', self.white);
        }
        !after.is_attacked(if played.from == king { played.to } else { king }, !self.white)
    }

    /// The right is taken as proof that the rook is there, as many engines take it.
    fn can_castle(&self, castle: Move, in_check: bool) -> bool {
        let has = |fault| self.faults.has(fault);
        let (king, rook) = (castle.from, castle.to);
        if king / 8 != rook / 8 || king == rook || !self.chess960 && king % 8 != 4 {
            return false;
        }
        let (king_to, rook_to) = castle.castled_squares();
        if has(Fault::NoBlackLongCastle) && rook == 56 || has(Fault::KingMustMove) && king == king_to {
            return false;
        }
        let mut cleared = *self;
        (cleared.squares[king], cleared.squares[rook]) = (EMPTY, EMPTY);
        let is_free = |square: usize| {
            cleared.squares[square] == EMPTY || has(Fault::CastlePastKnight) && square % 8 == 1 && !self.chess960
        };
        let is_open = span(king, king_to).chain(span(rook, rook_to)).all(is_free);
        // An `x` stands in the way, and attacks nothing.
        for (_, letter) in
            [(Fault::CastleBesideKing, b'K'), (Fault::CastlePastPawn, b'P')].into_iter().filter(|it| has(it.0))
        {
            cleared.squares = cleared.squares.map(|it| if it == coloured(letter, !self.white) { b'x' } else { it });
        }
        if has(Fault::RookShieldsKing) {
            cleared.squares[rook] = b'x';
        }
        let is_watched = |&square: &usize| {
            if square == king_to {
                !has(Fault::CastleIntoCheck)
            } else {
                square != king && !has(Fault::CastleThroughCheck)
            }
        };
        let rook_path = span(king, rook).filter(|&square| has(Fault::CastleRookPath) && square != rook);
        let mut watched = span(king, king_to).filter(is_watched).chain(rook_path);
        is_open && (!in_check || has(Fault::CastleOutOfCheck)) && {
            // A checking slider must not see through the king, or one fault would bring another.
            let board = if in_check { self } else { &cleared };
            !watched.any(|square| board.is_attacked(square, !self.white))
        }
    }

    fn is_attacked(&self, square: usize, by_white: bool) -> bool {
        let holds = |at: Option<usize>, letter| at.is_some_and(|at| self.squares[at] == coloured(letter, by_white));
        let backward = if by_white { -1 } else { 1 };
        let along = |(index, &direction): (usize, &Step)| {
            let neighbour = step(square, direction);
            let mut ray = std::iter::successors(neighbour, |&at| step(at, direction));
            let first = ray.find(|&at| self.squares[at] != EMPTY);
            holds(neighbour, b'K') || holds(first, b'Q') || holds(first, if index < 4 { b'R' } else { b'B' })
        };
        [-1, 1].into_iter().any(|side| holds(step(square, (side, backward)), b'P'))
            || KNIGHT.iter().any(|&jump| holds(step(square, jump), b'N'))
            || QUEEN.iter().enumerate().any(along)
    }
}
