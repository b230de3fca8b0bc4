//! Well-known positions that may be given by name.

use crate::chess::{Position, Role};

/// Names and FENs. The numbers are those of the Chess Programming Wiki's perft results.
pub const POSITIONS: [(&str, &str); 6] = [
    ("startpos", "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"),
    ("kiwipete", "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"),
    ("position3", "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1"),
    ("position4", "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1"),
    ("position5", "rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8"),
    ("position6", "r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10"),
];

pub const CHESS960_STARTS: u16 = 960;

/// The FEN that `name` stands for.
pub fn fen_of(name: &str) -> Option<&'static str> {
    POSITIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, fen)| fen)
}

/// None unless `name` is such as `chess960:518` or, with a number for each side, `chess960:0,959`.
pub fn chess960(name: &str) -> Option<Result<Position, String>> {
    let name = name.to_ascii_lowercase();
    let rest = ["chess960", "frc", "960"].into_iter().find_map(|prefix| name.strip_prefix(prefix))?;
    let numbers = rest.strip_prefix([':', '-', '#', '=', ' '])?;
    let (white, black) = numbers.split_once(',').unwrap_or((numbers, numbers));
    let [white, black] = [white, black].map(|text| text.trim().parse().ok().filter(|&it| it < CHESS960_STARTS));
    let start = white.zip(black).map(|(white, black)| chess960_start(white, black));
    Some(start.ok_or_else(|| "a Chess960 position has a number from 0 to 959".to_owned()))
}

/// In Scharnagl's numbering, where the standard back rank is 518.
pub fn chess960_start(white: u16, black: u16) -> Position {
    Position::start_with([white, black].map(|number| {
        let (number, mut roles) = (usize::from(number % CHESS960_STARTS), [Role::Rook; 8]);
        let bishops = [number % 4 * 2 + 1, number / 4 % 4 * 2];
        let mut free = Vec::from_iter((0..8).filter(|file| !bishops.contains(file)));
        let pairs = (0..5).flat_map(|left| (left + 1..5).map(move |right| (left, right)));
        let (left, right) = pairs.into_iter().nth(number / 96).unwrap_or((0, 1));
        bishops.into_iter().for_each(|file| roles[file] = Role::Bishop);
        for (place, role) in
            [(number / 16 % 6, Role::Queen), (right, Role::Knight), (left, Role::Knight), (1, Role::King)]
        {
            roles[free.remove(place)] = role;
        }
        roles
    }))
}

#[cfg(test)]
#[test]
fn chess960_numbers_are_the_usual_ones() {
    let letters = |start: &Position, rank| {
        String::from_iter(
            (0..8).filter_map(|file| Some(start.board().piece_at(crate::chess::Square::at(file, rank))?.letter())),
        )
    };
    let ranks = |name| chess960(name).unwrap().map(|start| [7, 0].map(|rank| letters(&start, rank)).join(" "));
    assert_eq!(chess960("Chess960:518"), Some(Ok(Position::start())));
    assert_eq!(ranks("frc 0").unwrap(), "bbqnnrkr BBQNNRKR");
    assert_eq!(ranks("chess960:959,96").unwrap(), "bbqnrnkr RKRNNQBB");
    assert!(ranks("chess960:960").is_err() && ranks("chess960:").is_err() && chess960("kiwipete").is_none());
}
