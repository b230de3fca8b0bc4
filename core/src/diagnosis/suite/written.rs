//! The positions and lines that are written by hand. Each is used as it stands, and with the colours reversed.

use super::{Area, Check};
use crate::chess::{CastlingMode, Position, Square};
use crate::diagnosis::question::{Question, StatedPosition};
use crate::notation::{fen, uci};

/// A theme, and a FEN; for a line, then `moves` and the moves.
type Table = &'static [(&'static str, &'static str)];

pub const RULES: Table = &[
    ("one of two en passant captures is pinned", "2r1k3/8/8/2PpP3/8/8/8/2K5 w - d6 0 1"),
    ("one of two en passant captures is pinned", "k3r3/8/8/2PpP3/8/8/8/4K3 w - d6 0 1"),
    ("two en passant captures on the king's rank", "4k3/8/8/K1PpP2r/8/8/8/8 w - d6 0 1"),
    ("en passant along a pin", "1b2k3/8/8/3pP3/8/6K1/8/8 w - d6 0 1"),
    ("en passant across a pin", "4k2b/8/8/3pP3/8/2K5/8/8 w - d6 0 1"),
    ("en passant does not answer a discovered check", "2b1k3/3p4/8/4P3/6K1/8/8/8 b - - 0 1"),
    ("en passant discovers a check", "8/8/8/R2pP2k/8/8/8/K7 w - d6 0 1"),
    ("en passant discovers a check", "6k1/8/8/3pP3/8/8/B7/K7 w - d6 0 1"),
    ("en passant gives double check", "8/4k3/8/3pP3/8/8/8/K3R3 w - d6 0 1"),
    ("en passant round the edge", "4k3/8/8/p7/7P/8/8/4K3 w - a6 0 1"),
    ("en passant round the edge", "4k3/8/P7/7p/8/8/8/4K3 w - h6 0 1"),
    ("only a pawn takes en passant", "4k3/8/R7/3pP3/2N2B2/8/8/4K3 w - d6 0 1"),
    ("castling beside the other king", "8/8/8/8/8/8/1k6/R3K3 w Q - 0 1"),
    ("castling beside the other king", "8/8/8/8/8/8/6k1/4K2R w K - 0 1"),
    ("castling past a pawn", "4k3/8/8/8/8/8/4p3/R3K2R w KQ - 0 1"),
    ("castling past a pawn", "4k3/8/8/8/8/8/1p5p/R3K2R w KQ - 0 1"),
    ("castling with the rook's path attacked", "1r2k2r/8/8/8/8/8/p7/R3K2R w KQ - 0 1"),
    ("castling with a piece in the way", "4k3/8/8/8/8/8/8/RN2K1nR w KQ - 0 1"),
    ("castling with a piece in the way", "4k3/8/8/8/8/8/8/Rn2K1NR w KQ - 0 1"),
    ("castling gives check", "3k4/8/8/8/8/8/8/R3K3 w Q - 0 1"),
    ("castling gives check", "5k2/8/8/8/8/8/8/4K2R w K - 0 1"),
    ("a rook leaves the far corner", "R7/8/8/4k3/8/8/8/R3K3 w Q - 0 1"),
    ("a rook leaves the far corner", "7R/8/8/4k3/8/8/8/4K2R w K - 0 1"),
    ("a second rook on the rook's file", "4k3/8/8/8/R7/8/8/R3K2R w KQ - 0 1"),
    ("the king takes a rook that may castle", "r3k2r/6K1/8/8/8/8/8/8 w kq - 0 1"),
    ("a promotion takes a rook that may castle", "r3k2r/1P4P1/8/8/8/8/8/4K3 w kq - 0 1"),
    ("a promotion checks through its own square", "8/4P3/8/8/4k3/8/8/K7 w - - 0 1"),
    ("a promotion discovers a check", "8/R2P3k/8/8/8/8/8/K7 w - - 0 1"),
    ("a pinned pawn promotes by capture", "2b1k3/1P6/K7/8/8/8/8/8 w - - 0 1"),
    ("a promotion blocks a check", "K6r/3P4/8/8/8/8/8/4k3 w - - 0 1"),
    ("a double push blocks a check", "4k3/8/8/8/K6r/8/3P4/8 w - - 0 1"),
    ("a pinned pawn pushes", "4r1k1/8/8/8/8/3p4/4P3/4K3 w - - 0 1"),
    ("a pinned piece cannot answer a check", "4r1k1/8/8/b7/8/8/4R3/4K3 w - - 0 1"),
    ("double check", "4r1k1/8/8/8/8/5n2/3Q2P1/4K3 w - - 0 1"),
    ("pawns at the edges", "4k3/8/8/p6p/P6P/p6p/P6P/4K3 w - - 0 1"),
    ("mate and stalemate in one", "k7/2K5/8/8/8/8/8/1Q6 w - - 0 1"),
    ("too little to mate", "4k3/8/8/8/8/2n5/3B4/4K3 w - - 0 1"),
];

/// A right that should have been lost may only show when a king or a rook is back in its place, four or five plies on.
pub const LOST_RIGHTS: Table = &[
    ("rook captured and replaced", "k7/8/8/8/8/6n1/7R/4K2R b K - 0 1"),
    ("rook captured and replaced", "7k/8/8/8/8/1n6/R7/R3K3 b Q - 0 1"),
    ("king or rook returns", "k7/8/8/8/8/7p/7P/4K2R w K - 0 1"),
    ("king or rook returns", "7k/8/8/8/8/p7/P7/R3K3 w Q - 0 1"),
];

/// No clock is over 100, which sound libraries refuse.
pub const FENS: Table = &[
    ("clocks of two digits", "r3k3/8/8/8/8/8/4P3/4K2R w Kq - 12 34"),
    ("at the fifty-move rule", "4k3/8/8/8/8/8/8/R3K3 w - - 99 80"),
    ("at the fifty-move rule", "4k3/7p/8/8/8/8/8/R3K3 w - - 100 200"),
    ("a large move number", "4k3/8/8/3pP3/8/8/8/R3K3 w Q d6 0 300"),
    ("a large move number", "r3k3/8/8/8/8/8/4P3/4K2R w Kq - 7 1500"),
    ("a long FEN", "1r1n1k1b/1b1q1n1r/1p1p1p1p/p1p1p1p1/1P1P1P1P/P1P1P1P1/1B1Q1N1R/1R1N1K1B w - - 42 123"),
    ("a long FEN", "r1b1k1nr/1n1q2b1/1p1p1p1p/p1p1p1p1/1P1P1P1P/P1P1P1P1/1N1Q2B1/R1B1K1NR w KQkq e6 0 100"),
    ("a short FEN", "k7/8/8/8/8/8/8/7K w - - 0 60"),
];

/// The first two are N. Petrović's and a relative of it: no position of a game is known to have more than 218 moves.
pub const CAPACITY: Table = &[
    ("218 moves", "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1"),
    ("218 moves", "3Q4/1Q4Q1/4Q3/2Q4R/Q4Q2/3Q4/1Q4Rp/1K1BBNNk w - - 0 1"),
    ("218 moves at the next ply", "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Qp3Q2/p2Q4/kBNN1KB1 b - - 0 1"),
    ("ten knights", "7k/7p/8/1NNN4/1NNN4/1NNNN3/8/K7 w - - 0 90"),
    ("ten bishops", "6bk/6pp/8/BBB5/1BBB4/2BBB3/8/K6B w - - 0 90"),
    ("ten rooks", "6bk/6pp/R7/1R6/2R5/3R4/RR2R3/KRR2R2 w - - 0 90"),
    ("eight pawns about to promote", "1n1r1b2/PPPPPPPP/8/8/8/8/k7/7K w - - 0 70"),
    ("many captures", "k7/pp6/1nqrrqn1/2QQQQ2/2qqqq2/1NQRRQN1/6PP/7K w - - 0 90"),
    ("eight pins", "k3r3/1b5q/8/3NNN2/r2NKN1q/3NNN2/8/1b2q2q w - - 0 90"),
];

/// Each has positions that differ only in what a key may lack, met at one ply and with some plies left to count.
pub const TRANSPOSITIONS: Table = &[
    ("castling rights in the key", "k7/2p5/P1P5/8/8/p6p/P6P/R3K2R w KQ - 0 1"),
    ("en passant in the key", "7k/8/8/8/1p6/8/P1P5/1K6 w - - 0 1"),
    ("promotions in the key", "8/P6k/8/8/8/8/8/K7 w - - 0 1"),
    ("colours in the key", "7k/8/8/3nN3/8/8/8/K7 w - - 0 1"),
    ("the depth in the table", "k7/8/8/7p/7P/8/8/K7 w - - 0 1"),
];

/// Every special move, and moves that a careless parser takes for one.
pub const LINES: Table = &[
    ("castling", "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1 moves e1g1 e8c8"),
    ("castling", "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1 moves e1c1 e8g8"),
    ("a rook moves as if castling", "4k3/8/8/8/8/8/1K6/R3R2R b - - 0 1 moves e8d7 e1g1"),
    ("a rook moves as if castling", "3k4/8/8/8/8/8/6K1/R3R2R w - - 0 1 moves e1c1"),
    ("a queen moves as if castling", "4Q3/8/8/8/8/7k/8/R3K2R b KQ - 0 1 moves h3g2 e8g8"),
    ("a queen moves as if castling", "4Q3/8/1k6/8/8/8/8/R3K2R w KQ - 0 1 moves e8c8"),
    ("a rook moves as if castling", "3k4/8/8/8/8/8/1K6/4R3 w - - 0 1 moves e1h1"),
    ("a king moves and returns", "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1 moves e1f1 a8b8 f1e1 b8a8"),
    ("a rook moves and returns", "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1 moves h1g1 e8e7 g1h1 e7e8"),
    ("a rook takes a rook", "rn2k1nr/8/8/8/8/8/8/RN2K1NR w KQkq - 0 1 moves a1a8 h8h1"),
    ("a rook is taken and replaced", "4k2r/7r/6N1/8/8/8/8/K7 w k - 0 1 moves g6h8 h7h8 a1b1"),
    ("en passant", "4k3/3p4/8/4P3/8/8/8/3RK3 b - - 0 1 moves d7d5 e5d6"),
    ("en passant", "4k3/8/8/Pp6/8/8/8/1R2K3 w - b6 0 1 moves a5b6"),
    ("a double push", "4k3/8/8/8/3p1p2/8/4P3/4K3 w - - 5 9 moves e2e4"),
    ("en passant is let go", "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1 moves e1d1 e8d8"),
    ("a piece goes to the en passant square", "4k3/8/8/3pP3/2N5/8/8/4K3 w - d6 0 1 moves c4d6"),
    ("a pawn captures as if en passant", "4k3/8/3n4/3pP3/8/8/8/4K3 w - - 0 1 moves e5d6"),
    ("a rook moves as if by a double push", "k7/8/8/8/3p4/8/4R3/4K3 w - - 0 1 moves e2e4"),
    ("two single pushes", "4k3/8/8/8/3p4/8/4P3/4K3 w - - 0 1 moves e2e3 e8d8 e3e4"),
    ("a promotion", "8/P6k/8/8/8/8/8/4K3 w - - 9 50 moves a7a8q"),
    ("a promotion", "8/P6k/8/8/8/8/8/4K3 w - - 0 1 moves a7a8r h7g6"),
    ("a promotion", "7k/1P5p/8/8/8/8/8/4K3 w - - 0 1 moves b7b8b h7h6"),
    ("a promotion", "7k/P6p/8/8/8/8/8/4K3 w - - 0 1 moves a7a8n"),
    ("a promotion takes a rook", "r3k2r/1P6/8/8/8/8/8/4K3 w kq - 0 1 moves b7a8n"),
    ("a rook moves as if promoting", "8/R7/7k/8/8/8/8/4K3 w - - 0 1 moves a7a8"),
    ("the clock runs and is reset", "4k3/8/8/8/n7/8/8/R3K2R w K - 97 70 moves e1g1 e8d8 a1a4"),
];

pub const CHESS960: Table = &[
    ("the king castles without moving", "4k3/8/8/8/8/8/8/R5KR w HA - 0 1"),
    ("the rook castles without moving", "k7/8/8/8/8/8/8/3RKR2 w FD - 0 1"),
    ("the king and the rook change places", "4k3/8/8/8/8/8/8/5KR1 w G - 0 1"),
    ("the rook shields the king", "4k3/8/8/8/8/8/8/qRK5 w B - 0 1"),
    ("the inner rook castles", "4k3/8/8/8/8/8/8/RR1K2RR w GB - 0 1"),
    ("the king castles without moving", "4k3/8/8/8/8/8/8/6KR w H - 0 1"),
    ("the longest way", "4k3/8/8/8/8/8/8/RK5R w HA - 0 1"),
    ("a piece where the rook would land", "4k3/8/8/8/8/8/8/RK1N4 w A - 0 1"),
];

pub const CHESS960_LINES: Table = &[
    ("castling", "1r4kr/6p1/8/8/8/8/8/1R3KR1 w GBhb - 0 1 moves f1b1 g8h8"),
    ("a king steps as if castling", "4k3/8/8/8/8/8/8/5K1R w H - 0 1 moves f1g1"),
    ("a king steps as if castling", "4k3/8/8/8/8/8/8/RK6 w A - 0 1 moves b1c1"),
    ("a king takes an enemy rook", "4k3/8/8/8/8/8/8/1R3Kr1 w B - 0 1 moves f1g1"),
];

/// From `position startpos`.
const OPENINGS: Table = &[
    ("a first move", "e2e4"),
    ("en passant", "e2e4 a7a6 e4e5 d7d5 e5d6"),
    ("en passant", "a2a3 h7h5 a3a4 h5h4 g2g4 h4g3"),
    ("castling", "e2e4 e7e5 g1f3 g8f6 f1c4 f8c5 e1g1 e8g8"),
    ("castling", "d2d4 d7d5 b1c3 b8c6 c1f4 c8f5 d1d2 d8d7 e1c1 e8c8"),
    ("promotions", "a2a4 h7h5 a4a5 h5h4 a5a6 h4h3 a6b7 h3g2 b7a8n g2h1b"),
    ("a position repeats", "g1f3 g8f6 f3g1 f6g8"),
];

pub fn positions(table: Table, area: Area, most_nodes: u128) -> impl Iterator<Item = Check> {
    both_colours(table).map(move |(theme, question)| Check::of(area, theme, question.start, most_nodes))
}

pub fn lines(table: Table, area: Area) -> impl Iterator<Item = Check> {
    both_colours(table).map(move |(theme, question)| Check::replay(area, theme, question))
}

pub fn openings() -> impl Iterator<Item = Check> {
    let start = fen::write(&Position::start());
    let read = move |&(theme, moves)| Some(Check::replay(Area::Games, theme, read(&format!("{start} moves {moves}"))?));
    OPENINGS.iter().filter_map(read)
}

/// One board throughout, so that a table which outlives a position shows what its key lacks.
pub fn every_set_of_rights(most_nodes: u128) -> impl Iterator<Item = Check> {
    let texts = (0..32).map(|bits| {
        let rights = String::from_iter("KQkq".char_indices().filter(|(bit, _)| bits >> bit & 1 == 1).map(|it| it.1));
        let (rights, turn) = (if rights.is_empty() { "-" } else { &rights }, if bits < 16 { 'w' } else { 'b' });
        format!("r3k2r/7p/8/8/8/8/8/R3K2R {turn} {rights} - 0 1")
    });
    texts.filter_map(move |text| Some(Check::of(Area::Fens, "a set of rights", read(&text)?.start, most_nodes)))
}

/// A whole rank of pawns stands ready, so that a square which is misread, or wraps round the edge, shows.
pub fn every_en_passant_square(most_nodes: u128) -> impl Iterator<Item = Check> {
    let texts = (0..8).flat_map(|file| {
        let rank = String::from_iter((0..8).map(|other| if other == file { 'p' } else { 'P' }));
        let text = format!("4k3/8/8/{rank}/8/8/8/4K3 w - {} 0 30", Square::at(file, 5));
        [reversed(&text), text]
    });
    texts.filter_map(move |text| Some(Check::of(Area::Fens, "an en passant square", read(&text)?.start, most_nodes)))
}

fn both_colours(table: Table) -> impl Iterator<Item = (&'static str, Question)> {
    table
        .iter()
        .flat_map(|&(theme, text)| [read(text), read(&reversed(text))].map(|read| Some((theme, read?))))
        .flatten()
}

fn read(text: &str) -> Option<Question> {
    let (text, words) = text.split_once(" moves ").unwrap_or((text, ""));
    let (position, _) = fen::parse(text, CastlingMode::Auto).ok()?;
    let mut question =
        Question::of(StatedPosition::stated(position, text.split(' ').nth(3).and_then(Square::from_name)), 1);
    for word in words.split_whitespace() {
        question.moves.push(uci::find(&question.end().position, word)?);
    }
    Some(question)
}

fn reversed(text: &str) -> String {
    let other_case = |c: char| if c.is_ascii_uppercase() { c.to_ascii_lowercase() } else { c.to_ascii_uppercase() };
    let other_rank = |c: char| c.to_digit(10).and_then(|rank| char::from_digit(9 - rank, 10)).unwrap_or(c);
    let field = |(index, word): (usize, &str)| match index {
        0 => Vec::from_iter(word.rsplit('/')).join("/").chars().map(other_case).collect(),
        1 => if word == "w" { "b" } else { "w" }.to_owned(),
        2 => word.chars().map(other_case).collect(),
        4 | 5 => word.to_owned(),
        _ => word.chars().map(other_rank).collect::<String>(),
    };
    Vec::from_iter(text.split(' ').enumerate().map(field)).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_is_legal_and_regular() {
        let tables = [RULES, LOST_RIGHTS, FENS, CAPACITY, TRANSPOSITIONS, LINES, CHESS960, CHESS960_LINES];
        let is_regular = |text: &str| {
            let fen = text.split(" moves ").next().unwrap();
            read(text).is_some() && fen::parse(fen, CastlingMode::Auto).unwrap().1.is_empty()
        };
        let flawed = tables.into_iter().flatten().filter(|(_, text)| !is_regular(text) || !is_regular(&reversed(text)));
        assert_eq!(Vec::from_iter(flawed), Vec::<&(&str, &str)>::new());
        let lengths = [openings().count(), every_set_of_rights(1).count(), every_en_passant_square(1).count()];
        assert_eq!(lengths, [OPENINGS.len(), 32, 16]);
    }
}
