//! A board of FEN letters, with make and unmake.

use crate::faults::{Fault, Faults};

pub const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
pub const EMPTY: u8 = b'.';

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Special {
    None,
    EnPassant,
    /// The move goes to the rook's square.
    Castle,
    /// A capital letter.
    Promotion(u8),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Move {
    pub from: usize,
    pub to: usize,
    pub special: Special,
}

impl Move {
    /// As UCI writes it.
    pub fn text(self, king_takes_rook: bool) -> String {
        let name = |square: usize| format!("{}{}", char::from(b'a' + (square % 8) as u8), square / 8 + 1);
        let to = if self.special == Special::Castle && !king_takes_rook { self.castled_squares().0 } else { self.to };
        let mut text = name(self.from) + &name(to);
        if let Special::Promotion(letter) = self.special {
            text.push(char::from(letter.to_ascii_lowercase()));
        }
        text
    }

    /// Where the king and the rook end up.
    pub fn castled_squares(self) -> (usize, usize) {
        let corner = self.from / 8 * 8;
        if self.to > self.from { (corner + 6, corner + 5) } else { (corner + 2, corner + 3) }
    }
}

#[derive(Clone, Copy)]
pub struct Board {
    pub squares: [u8; 64],
    pub white: bool,
    /// The squares of the rooks that may castle: white's two, then black's.
    pub rights: [Option<usize>; 4],
    pub en_passant: Option<usize>,
    pub chess960: bool,
    pub faults: Faults,
    pub is_garbled: bool,
}

impl Board {
    pub fn from_fen(fen: &str, faults: Faults, chess960: bool) -> Board {
        let fields: Vec<&str> = fen.split(' ').collect();
        let expand =
            |letter: u8| if letter.is_ascii_digit() { vec![EMPTY; usize::from(letter - b'0')] } else { vec![letter] };
        let squares: Vec<u8> = fields[0].rsplit('/').flat_map(str::bytes).flat_map(expand).collect();
        let en_passant = match *fields[3].as_bytes() {
            [file, rank] if !faults.has(Fault::FenEnPassant) => Some(usize::from((rank - b'1') * 8 + file - b'a')),
            _ => None,
        };
        let (squares, white) = (squares.try_into().unwrap(), fields[1] == "w");
        let mut board = Board { squares, white, rights: [None; 4], en_passant, chess960, faults, is_garbled: false };
        fields[2].bytes().filter(|&letter| letter != b'-').for_each(|letter| board.grant(letter));
        board
    }

    fn grant(&mut self, letter: u8) {
        let white = letter.is_ascii_uppercase();
        let file = match letter.to_ascii_lowercase() {
            b'k' => 7,
            b'q' => 0,
            file => usize::from(file - b'a'),
        };
        let rook = if white { file } else { 56 + file };
        let index = 2 * usize::from(!white) + usize::from(Some(rook) < self.king(white));
        self.rights[index] = Some(rook);
    }

    pub fn king(&self, white: bool) -> Option<usize> {
        self.squares.iter().position(|&letter| letter == coloured(b'K', white))
    }

    /// Returns the board as it was, for [`Board::unmake`].
    pub fn make(&mut self, played: Move) -> Board {
        let before = *self;
        let Move { from, to, special } = played;
        let piece = std::mem::replace(&mut self.squares[from], EMPTY);
        match special {
            Special::None => self.squares[to] = piece,
            Special::Promotion(letter) => self.squares[to] = coloured(letter, self.white),
            Special::EnPassant => (self.squares[to], self.squares[from / 8 * 8 + to % 8]) = (piece, EMPTY),
            Special::Castle => {
                let (king, rook) = played.castled_squares();
                self.squares[to] = EMPTY;
                (self.squares[king], self.squares[rook]) = (piece, coloured(b'R', self.white));
            }
        }
        self.take_rights(played, piece.eq_ignore_ascii_case(&b'K'));
        if piece.eq_ignore_ascii_case(&b'P') && from.abs_diff(to) == 16 {
            self.en_passant = Some(from.midpoint(to));
        } else if !self.faults.has(Fault::EnPassantKept) || special == Special::EnPassant {
            self.en_passant = None;
        }
        self.white = !self.white;
        before
    }

    fn take_rights(&mut self, played: Move, is_king: bool) {
        let king_counts = is_king && (played.special == Special::Castle || !self.faults.has(Fault::RightAfterKingMove));
        for (index, right) in self.rights.iter_mut().enumerate() {
            let is_captured = *right == Some(played.to) && !self.faults.has(Fault::RightAfterCapture);
            if *right == Some(played.from) || is_captured || king_counts && (index < 2) == self.white {
                *right = None;
            }
        }
    }

    fn unmake(&mut self, played: Move, before: &Board) {
        (self.squares, self.white, self.en_passant) = (before.squares, before.white, before.en_passant);
        if !self.faults.has(Fault::UnmakeRights) {
            self.rights = before.rights;
        }
        if let (Special::Promotion(letter), true) = (played.special, self.faults.has(Fault::UnmakePromotion)) {
            self.squares[played.from] = coloured(letter, self.white);
        }
    }

    pub fn perft(&mut self, depth: u32) -> u64 {
        let moves = self.legal_moves();
        match depth {
            1 => moves.len() as u64,
            _ => moves.into_iter().map(|played| self.perft_below(played, depth - 1)).sum(),
        }
    }

    pub fn perft_below(&mut self, played: Move, depth: u32) -> u64 {
        let before = self.make(played);
        let nodes = self.perft(depth);
        self.unmake(played, &before);
        nodes
    }
}

pub fn coloured(letter: u8, white: bool) -> u8 {
    if white { letter } else { letter.to_ascii_lowercase() }
}
