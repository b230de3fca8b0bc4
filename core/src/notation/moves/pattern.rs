//! What the text of a move says about it.

use arrayvec::ArrayVec;

use crate::chess::{Move, MoveKind, Role, Square, Wing};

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
pub fn is_mark(c: char) -> bool {
    c.is_whitespace() || "+#!?=-/:().xX×–†‡±∓".contains(c)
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
