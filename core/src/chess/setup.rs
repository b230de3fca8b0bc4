//! From an unchecked arrangement to a valid position: what is refused, mended or only remarked on.

use super::{Bitboard, Board, CastlingClaim, CastlingMode, Color, Position, Role, Square, attacks, castling};

/// Everything a FEN says, before any of it is checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    pub board: Board,
    pub turn: Color,
    pub castling: arrayvec::ArrayVec<CastlingClaim, 8>,
    pub en_passant: Option<Square>,
    pub halfmove_clock: u32,
    pub fullmove_number: u32,
}

/// Why the rules cannot be applied to a setup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Illegality {
    #[error("{0} has no king")]
    NoKing(Color),
    #[error("{0} has {1} kings")]
    SeveralKings(Color, u32),
    #[error("a pawn stands on a back rank ({0})")]
    PawnOnBackRank(Square),
    #[error("{0} is in check but is not the side to move")]
    WaitingSideInCheck(Color),
}

/// Something about a playable setup that its author should know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Oddity {
    #[error("castling right '{0}' dropped: its king or rook is not in place")]
    CastlingWithoutPieces(char),
    #[error("castling right '{0}' dropped: another rook already castles on that side")]
    CastlingTwiceOnOneWing(char),
    #[error("castling right '{0}' dropped: its king or rook is off its standard square (--castling chess960 keeps it)")]
    CastlingNotStandard(char),
    #[error(
        "castling right '{0}' read as Chess960 (X-FEN), because its king or rook is off its standard square (--castling standard drops it)"
    )]
    CastlingReadAsChess960(char),
    #[error("en passant square {0} dropped: no pawn can just have passed it")]
    ImpossibleEnPassant(Square),
    #[error("unreachable position, counted by the rules: no move can give this check")]
    ImpossibleCheck,
    #[error("unreachable position, counted by the rules: {0} has more material than a game can produce")]
    SurplusMaterial(Color),
}

impl Setup {
    /// `board` with no castling right, no en passant square and fresh clocks.
    pub fn new(board: Board, turn: Color) -> Setup {
        Setup { board, turn, castling: Default::default(), en_passant: None, halfmove_clock: 0, fullmove_number: 1 }
    }

    /// The position and what was odd about it, or every reason to refuse it.
    pub fn validate(&self, mode: CastlingMode) -> Result<(Position, Vec<Oddity>), Vec<Illegality>> {
        let illegalities = self.illegalities();
        if !illegalities.is_empty() {
            return Err(illegalities);
        }
        let mut oddities = Vec::new();
        let rooks = castling_rooks(&self.castling, &self.board, mode, &mut oddities);
        let en_passant = self.en_passant.filter(|&square| self.pawn_can_have_passed(square));
        if let (Some(square), None) = (self.en_passant, en_passant) {
            oddities.push(Oddity::ImpossibleEnPassant(square));
        }
        let position = Position::from_valid_parts(self.board, self.turn, rooks, en_passant)
            .with_clocks(self.halfmove_clock, self.fullmove_number);
        if has_impossible_check(&position, en_passant) {
            oddities.push(Oddity::ImpossibleCheck);
        }
        for color in Color::ALL {
            if has_surplus_material(&self.board, color) {
                oddities.push(Oddity::SurplusMaterial(color));
            }
        }
        Ok((position, oddities))
    }

    fn illegalities(&self) -> Vec<Illegality> {
        let board = &self.board;
        let mut found = Vec::new();
        for color in Color::ALL {
            match board.pieces(color, Role::King).len() {
                0 => found.push(Illegality::NoKing(color)),
                1 => {}
                kings => found.push(Illegality::SeveralKings(color, kings)),
            }
        }
        found.extend((board.by_role(Role::Pawn) & Bitboard::BACK_RANKS).lowest().map(Illegality::PawnOnBackRank));
        let is_attacked = |king| board.attackers(king, self.turn, board.occupied()).any();
        if board.pieces(!self.turn, Role::King).into_iter().any(is_attacked) {
            found.push(Illegality::WaitingSideInCheck(!self.turn));
        }
        found
    }

    fn pawn_can_have_passed(&self, square: Square) -> bool {
        let passed = Bitboard::of(square);
        square.rank() == self.turn.rank(5)
            && ((passed | passed.forward(self.turn)) & self.board.occupied()).is_empty()
            && (passed.forward(!self.turn) & self.board.pieces(!self.turn, Role::Pawn)).any()
    }
}

impl From<&Position> for Setup {
    fn from(position: &Position) -> Setup {
        let claims = Color::ALL.into_iter().flat_map(|color| {
            let rooks = position.castling_rooks() & position.board().by_color(color);
            rooks.into_iter().map(move |rook| CastlingClaim::File(color, rook.file()))
        });
        Setup {
            board: *position.board(),
            turn: position.turn(),
            castling: claims.collect(),
            en_passant: position.en_passant(),
            halfmove_clock: position.halfmove_clock(),
            fullmove_number: position.fullmove_number(),
        }
    }
}

/// The rooks that may castle: at most one on each side of each king.
fn castling_rooks(claims: &[CastlingClaim], board: &Board, mode: CastlingMode, oddities: &mut Vec<Oddity>) -> Bitboard {
    let mut rooks = Bitboard::EMPTY;
    for &claim in claims {
        let Some((king, rook)) = claim.king_and_rook(board) else {
            oddities.push(Oddity::CastlingWithoutPieces(claim.letter()));
            continue;
        };
        let is_rival = |other: Square| other != rook && other.rank() == rook.rank() && (other > king) == (rook > king);
        if rooks.into_iter().any(is_rival) {
            oddities.push(Oddity::CastlingTwiceOnOneWing(claim.letter()));
            continue;
        }
        if matches!(claim, CastlingClaim::Wing(..)) && !castling::is_standard(king, rook) {
            match mode {
                CastlingMode::Auto => oddities.push(Oddity::CastlingReadAsChess960(claim.letter())),
                CastlingMode::Standard => {
                    oddities.push(Oddity::CastlingNotStandard(claim.letter()));
                    continue;
                }
                CastlingMode::Chess960 => {}
            }
        }
        rooks |= Bitboard::of(rook);
    }
    rooks
}

fn has_impossible_check(position: &Position, en_passant: Option<Square>) -> bool {
    let (board, checkers) = (position.board(), position.checkers());
    let (Some(first), Some(last)) = (checkers.lowest(), checkers.highest()) else {
        return false;
    };
    let king = position.king(position.turn());
    if let Some(passed) = en_passant.map(Bitboard::of) {
        // The last move was that double push: the pawn checks, or it uncovered one slider.
        let by_the_pawn = checkers == passed.forward(!position.turn());
        let uncovered = (attacks::between(king, first) & passed.forward(position.turn())).any();
        return first != last || !(by_the_pawn || uncovered);
    }
    // One check of a double check is discovered, so it comes from a slider on another line.
    let no_slider = (checkers & (board.diagonal_sliders() | board.straight_sliders())).is_empty();
    checkers.len() > 2 || first != last && (no_slider || attacks::line(first, last).contains(king))
}

fn has_surplus_material(board: &Board, color: Color) -> bool {
    // Eight pawns can become any eight pieces.
    if board.by_color(color).len() <= 9 {
        return false;
    }
    let beyond = |pieces: Bitboard, original: u32| pieces.len().saturating_sub(original);
    let bishops = board.pieces(color, Role::Bishop);
    let promoted = beyond(board.pieces(color, Role::Queen), 1)
        + beyond(board.pieces(color, Role::Rook), 2)
        + beyond(board.pieces(color, Role::Knight), 2)
        + beyond(bishops & Bitboard::DARK_SQUARES, 1)
        + beyond(bishops & !Bitboard::DARK_SQUARES, 1);
    promoted + board.pieces(color, Role::Pawn).len() > 8
}
