//! What the text of a move says about it.

use arrayvec::ArrayVec;

use crate::chess::{Bitboard, Move, MoveKind, Piece, Position, Role, Square, Wing, attacks};

#[derive(Clone, Copy, Debug)]
pub enum Pattern {
    Castle(Wing),
    PieceMove(PieceMove),
}

#[derive(Clone, Copy, Debug)]
pub struct PieceMove {
    /// None when the origin is given in full, as in UCI.
    role: Option<Role>,
    file: Option<u8>,
    rank: Option<u8>,
    to: Square,
    promotion: Option<Role>,
}

/// Signs of capture, check, promotion and merit, none of which is needed to tell moves apart.
#[inline]
pub fn is_mark(c: char) -> bool {
    const ASCII_MARKS: u128 = set_of(b"+#!?=-/:().xX \t\n\x0b\x0c\r");
    if c.is_ascii() {
        ASCII_MARKS >> u32::from(c) & 1 == 1
    } else {
        c.is_whitespace() || "×–†‡±∓⩲⩱∞□".contains(c)
    }
}

const fn set_of(characters: &[u8]) -> u128 {
    match characters {
        [] => 0,
        [first, rest @ ..] => 1 << *first | set_of(rest),
    }
}

/// The piece whose capital letter starts `text`.
pub fn piece_named(text: &str) -> Option<Role> {
    text.chars().next().map(without_figurine).filter(char::is_ascii_uppercase).and_then(Role::from_letter)
}

fn without_figurine(c: char) -> char {
    match c {
        '♔'..='♟' => b"KQRBNP"[(c as usize - '♔' as usize) % 6].into(),
        _ => c,
    }
}

impl Pattern {
    pub fn read(text: &str) -> Option<Pattern> {
        let mut letters = ArrayVec::<u8, 10>::new();
        for c in text.chars().filter(|&c| !is_mark(c)) {
            letters.try_push(u8::try_from(without_figurine(c)).ok()?).ok()?;
        }
        if letters.iter().all(|letter| b"0Oo".contains(letter)) {
            return match letters.len() {
                2 => Some(Pattern::Castle(Wing::Kingside)),
                3 => Some(Pattern::Castle(Wing::Queenside)),
                _ => None,
            };
        }
        if let [b'A'..=b'H', b'1'..=b'8', b'A'..=b'H', ..] = letters[..] {
            letters.make_ascii_lowercase();
        }
        PieceMove::read(letters.strip_suffix(b"ep").unwrap_or(&letters)).map(Pattern::PieceMove)
    }

    pub fn matches(self, played: Move) -> bool {
        match self {
            Pattern::Castle(wing) => played.wing() == Some(wing),
            Pattern::PieceMove(written) => {
                played.kind != MoveKind::Castle && played.to == written.to && written.fits(played)
            }
        }
    }

    /// The one legal move that matches, found by looking back from its target, which is several times as fast as
    /// listing all moves. None leaves it open: castling, en passant and every fault need the list.
    #[inline]
    pub fn find_quickly(self, position: &Position) -> Option<Move> {
        let Pattern::PieceMove(written @ PieceMove { to, .. }) = self else { return None };
        let (board, us, target) = (position.board(), position.turn(), Bitboard::of(to));
        let role = written.role.or_else(|| board.role_at(written.origin()?))?;
        let kind = match written.promotion {
            _ if board.by_color(us).contains(to) => return None,
            None if role != Role::Pawn || !Bitboard::BACK_RANKS.contains(to) => MoveKind::Plain,
            Some(new) if role == Role::Pawn && Bitboard::BACK_RANKS.contains(to) && Role::PROMOTIONS.contains(&new) => {
                MoveKind::Promotion(new)
            }
            _ => return None,
        };
        let occupied = board.occupied();
        let reach = if role == Role::Pawn && !occupied.contains(to) {
            let behind = target.forward(!us);
            behind | (behind & !occupied).forward(!us) & Bitboard::rank(us.rank(1))
        } else {
            attacks::of(Piece { color: !us, role }, to, occupied)
        };
        let named =
            written.file.map_or(Bitboard::FULL, Bitboard::file) & written.rank.map_or(Bitboard::FULL, Bitboard::rank);
        let king = if role == Role::King { to } else { position.king(us) };
        let is_safe =
            |&from: &Square| (board.attackers(king, !us, occupied ^ Bitboard::of(from) | target) & !target).is_empty();
        let mut origins = (board.pieces(us, role) & reach & named).into_iter().filter(is_safe);
        let from = origins.next()?;
        origins.next().is_none().then_some(Move { from, to, role, kind })
    }

    /// Castling written as the king's move, to its own square or to the rook's.
    pub fn is_castling_by_squares(self, played: Move) -> bool {
        let (Pattern::PieceMove(written), Some(wing)) = (self, played.wing()) else { return false };
        let targets = [played.to, wing.destinations(played.from.rank()).0];
        written.origin().is_some() && written.to != played.from && targets.contains(&written.to) && written.fits(played)
    }

    /// Whether the writer may have meant `played`.
    pub fn resembles(self, played: Move) -> bool {
        match self {
            Pattern::Castle(_) => played.role == Role::King,
            Pattern::PieceMove(written) => {
                let same_piece = written.origin().map_or(written.role == Some(played.role), |from| from == played.from);
                played.to == written.to || same_piece && written.file.is_none_or(|file| file == played.from.file())
            }
        }
    }
}

impl PieceMove {
    fn read(letters: &[u8]) -> Option<PieceMove> {
        let (letters, promotion) = match letters.split_last()? {
            (&last, rest) if last.is_ascii_alphabetic() => (rest, Some(Role::from_letter(last.into())?)),
            _ => (letters, None),
        };
        let [origin @ .., to_file @ b'a'..=b'h', to_rank @ b'1'..=b'8'] = letters else { return None };
        let to = Square::at(to_file - b'a', to_rank - b'1');
        // A small `b` is always the file.
        let (role, origin) = match origin {
            [letter, rest @ ..] if b"KQRBNPkqrnp".contains(letter) => (Role::from_letter((*letter).into()), rest),
            _ => (None, origin),
        };
        let (file, rank) = match origin {
            [] => (None, None),
            [file @ b'a'..=b'h'] => (Some(file - b'a'), None),
            [rank @ b'1'..=b'8'] if role.is_some() => (None, Some(rank - b'1')),
            [file @ b'a'..=b'h', rank @ b'1'..=b'8'] => (Some(file - b'a'), Some(rank - b'1')),
            _ => return None,
        };
        let role = role.or(rank.is_none().then_some(Role::Pawn));
        // `d5` is a push, and never stands for `exd5`.
        let file = file.or((role == Some(Role::Pawn)).then_some(to.file()));
        Some(PieceMove { role, file, rank, to, promotion })
    }

    fn origin(self) -> Option<Square> {
        Some(Square::at(self.file?, self.rank?))
    }

    fn fits(self, played: Move) -> bool {
        self.role.is_none_or(|role| role == played.role)
            && self.file.is_none_or(|file| file == played.from.file())
            && self.rank.is_none_or(|rank| rank == played.from.rank())
            && self.promotion.is_none_or(|role| played.promotion() == Some(role))
    }
}
