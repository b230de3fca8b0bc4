//! A board of FEN letters, with make and unmake.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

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
        let to = if self.special == Special::Castle && !king_takes_rook { self.castled_squares().0 } else { self.to };
        let mut text = square_name(self.from) + &square_name(to);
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
    pub halfmove_clock: u32,
    pub move_number: u32,
    /// What faults have left in the key.
    pub key_errors: u64,
    pub chess960: bool,
    pub faults: Faults,
    pub is_garbled: bool,
}

impl Board {
    pub fn from_fen(fen: &str, faults: Faults, chess960: bool) -> Board {
        let fen = if faults.has(Fault::LongFen) { &fen[..fen.len().min(72)] } else { fen };
        let fields: Vec<&str> = fen.split_whitespace().chain(["-"; 5]).collect();
        let expand =
            |letter: u8| if letter.is_ascii_digit() { vec![EMPTY; usize::from(letter - b'0')] } else { vec![letter] };
        let squares: Vec<u8> = fields[0].rsplit('/').flat_map(str::bytes).flat_map(expand).collect();
        let en_passant = match *fields[3].as_bytes() {
            [b'h', _] if faults.has(Fault::FenEnPassantOnH) => None,
            [file, rank] if !faults.has(Fault::FenEnPassant) => Some(usize::from((rank - b'1') * 8 + file - b'a')),
            _ => None,
        };
        let (squares, white) = (squares.try_into().unwrap(), fields[1] == "w");
        let clock = if faults.has(Fault::FenClockDigit) { &fields[4][..1] } else { fields[4] };
        let (halfmove_clock, number) = (clock.parse().unwrap_or(0), fields[5].parse().unwrap_or(1));
        let move_number = if faults.has(Fault::FenMoveNumberByte) { number % 256 } else { number };
        let (rights, key_errors, is_garbled) = ([None; 4], 0, false);
        let mut board = Board {
            squares,
            white,
            rights,
            en_passant,
            halfmove_clock,
            move_number,
            key_errors,
            chess960,
            faults,
            is_garbled,
        };
        let letters = if faults.has(Fault::FenRightsInOrder) && fields[2] == "Qk" { "Q" } else { fields[2] };
        letters.bytes().filter(|&letter| letter != b'-').for_each(|letter| board.grant(letter));
        board
    }

    pub fn fen(&self) -> String {
        let mut ranks = Vec::from_iter(self.squares.chunks(8).rev().map(String::from_utf8_lossy)).join("/");
        (1..=8).rev().for_each(|gap| ranks = ranks.replace(&".".repeat(gap), &gap.to_string()));
        let letter = |(index, rook): (usize, Option<usize>)| {
            Some(char::from(coloured(
                if self.chess960 { b'A' + (rook? % 8) as u8 } else { rook.and(b"KQ".get(index % 2).copied())? },
                index < 2,
            )))
        };
        let rights =
            Some(String::from_iter(self.rights.into_iter().enumerate().filter_map(letter))).filter(|it| !it.is_empty());
        let (turn, passed) = (if self.white { 'w' } else { 'b' }, self.en_passant.map(square_name));
        let [rights, passed] = [rights, passed].map(|field| field.unwrap_or("-".to_owned()));
        format!("{ranks} {turn} {rights} {passed} {} {}", self.halfmove_clock, self.move_number)
    }

    /// The one that `d` shows.
    pub fn key(&self) -> u64 {
        let rights = Some(self.rights).filter(|_| !self.faults.has(Fault::KeyLacksRights));
        hash((self.squares, self.white || self.faults.has(Fault::KeyLacksSide), rights, self.en_passant))
            ^ self.key_errors
    }

    fn table_key(&self, depth: u32) -> u64 {
        let has = |fault| self.faults.has(fault);
        let blur = |letter: u8| match letter {
            b'R' | b'B' | b'N' if has(Fault::TableLacksPromotion) && self.rights == [None; 4] => b'Q',
            b'n' if has(Fault::TableLacksColour) => b'N',
            _ => letter,
        };
        let rights = Some(self.rights).filter(|_| !has(Fault::TableLacksRights));
        let en_passant = self.en_passant.filter(|_| !has(Fault::TableLacksEnPassant));
        hash((
            self.squares.map(blur),
            self.white,
            rights,
            en_passant,
            Some(depth).filter(|_| !has(Fault::TableLacksDepth)),
        ))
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
            Special::EnPassant if self.faults.has(Fault::EnPassantVictimStays) && !self.white => {
                self.squares[to] = piece
            }
            Special::EnPassant => (self.squares[to], self.squares[from / 8 * 8 + to % 8]) = (piece, EMPTY),
            Special::Castle => {
                let (king, rook) = played.castled_squares();
                let rook = if self.faults.has(Fault::CastleRookStays) && to == 56 { to } else { rook };
                self.squares[to] = EMPTY;
                (self.squares[king], self.squares[rook]) = (piece, coloured(b'R', self.white));
            }
        }
        self.take_rights(played, piece.eq_ignore_ascii_case(&b'K'));
        let has = |fault| before.faults.has(fault);
        let (is_pawn, is_castle) = (piece.eq_ignore_ascii_case(&b'P'), special == Special::Castle);
        let resets_clock = match special {
            Special::Castle => has(Fault::ClockAfterCastling),
            Special::Promotion(_) if before.squares[to] == EMPTY => !has(Fault::ClockAfterPromotion),
            _ => is_pawn || before.squares[to] != EMPTY && !has(Fault::ClockAfterCapture),
        };
        self.halfmove_clock = if resets_clock { 0 } else { self.halfmove_clock + 1 };
        self.move_number += u32::from(!self.white || has(Fault::MoveNumberEachPly));
        self.key_errors += u64::from(
            has(Fault::KeyKeepsEnPassant) && self.en_passant.is_some() || has(Fault::KeyForgetsRook) && is_castle,
        );
        let is_from_home = from / 8 == if self.white { 1 } else { 6 };
        if (is_pawn || has(Fault::EnPassantAfterAnyPiece)) && is_from_home && from.abs_diff(to) == 16 {
            self.en_passant = Some(from.midpoint(to));
        } else if !self.faults.has(Fault::EnPassantKept) || special == Special::EnPassant {
            self.en_passant = None;
        }
        self.white = !self.white;
        before
    }

    fn take_rights(&mut self, played: Move, is_king: bool) {
        let king_counts = is_king && (played.special == Special::Castle || !self.faults.has(Fault::RightAfterKingMove));
        let has = |fault| self.faults.has(fault);
        let is_overlooked = has(Fault::RightAfterCapture)
            || has(Fault::RightAfterPromotion) && matches!(played.special, Special::Promotion(_))
            || has(Fault::RightAfterRookTakesRook) && self.rights.contains(&Some(played.from));
        let is_rook = self.squares[played.to].eq_ignore_ascii_case(&b'R');
        let (moves_count, far_corner) = (!has(Fault::RightAfterRookMove), has(Fault::FarCorner) && is_rook);
        for (index, right) in self.rights.iter_mut().enumerate() {
            let is_own = (index < 2) == self.white;
            let has_moved =
                *right == Some(played.from) && moves_count || far_corner && is_own && *right == Some(played.from ^ 56);
            if has_moved || *right == Some(played.to) && !is_overlooked || king_counts && is_own {
                *right = None;
            }
        }
    }

    fn unmake(&mut self, played: Move, before: &Board) {
        (self.squares, self.white, self.en_passant) = (before.squares, before.white, before.en_passant);
        (self.move_number, self.key_errors) = (before.move_number, before.key_errors);
        if !self.faults.has(Fault::UnmakeClock) || self.halfmove_clock > 0 {
            self.halfmove_clock = before.halfmove_clock;
        }
        if played.special == Special::EnPassant && self.faults.has(Fault::UnmakeEnPassantVictim) {
            self.squares[played.from / 8 * 8 + played.to % 8] = EMPTY;
        }
        if !self.faults.has(Fault::UnmakeRights) {
            self.rights = before.rights;
        }
        if let (Special::Promotion(letter), true) = (played.special, self.faults.has(Fault::UnmakePromotion)) {
            self.squares[played.from] = coloured(letter, self.white);
        }
    }

    pub fn perft(&mut self, depth: u32) -> u64 {
        self.count(depth, &mut Table::new())
    }

    fn count(&mut self, depth: u32, table: &mut Table) -> u64 {
        let key = (depth > 1 && self.faults.has_table()).then(|| self.table_key(depth));
        if let Some(&nodes) = key.and_then(|key| table.get(&key)) {
            return nodes;
        }
        let moves = self.legal_moves();
        let nodes = match depth {
            1 => moves.len() as u64,
            _ => moves.into_iter().map(|played| self.count_below(played, depth - 1, table)).sum(),
        };
        table.extend(key.map(|key| (key, nodes)));
        nodes
    }

    pub fn count_below(&mut self, played: Move, depth: u32, table: &mut Table) -> u64 {
        let before = self.make(played);
        let nodes = self.count(depth, table);
        self.unmake(played, &before);
        nodes
    }
}

/// Counts by key, for one question.
pub type Table = HashMap<u64, u64>;

fn hash(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

fn square_name(square: usize) -> String {
    format!("{}{}", char::from(b'a' + (square % 8) as u8), square / 8 + 1)
}

pub fn coloured(letter: u8, white: bool) -> u8 {
    if white { letter } else { letter.to_ascii_lowercase() }
}
