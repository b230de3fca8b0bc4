//! The ways in which engines take a perft command and answer it.

use crate::board::{Board, Move, Special};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    /// `go perft N`; `e2e4: 20`, then `Nodes searched: N`.
    #[default]
    Stockfish,
    /// `perft N`; a bare total. `go` starts a search.
    Bare,
    /// As `Bare`, and an illegal move in `position` is fatal.
    BareStrict,
    /// `divide N`; `e2e4 20`, then `Total: N`. It writes and expects `e1h1` and `a7b8Q`.
    Divide,
    /// `perft N`; a heading and a divide, with no total and no Chess960.
    NoTotal,
    /// As `Stockfish`, but deaf to `uci` and `isready`.
    NoHandshake,
    /// A script for perftree.
    Perftree,
}

impl Dialect {
    pub fn named(name: &str) -> Dialect {
        match name {
            "stockfish" => Dialect::Stockfish,
            "bare" => Dialect::Bare,
            "bare-strict" => Dialect::BareStrict,
            "divide" => Dialect::Divide,
            "no-total" => Dialect::NoTotal,
            "no-handshake" => Dialect::NoHandshake,
            "perftree" => Dialect::Perftree,
            _ => panic!("no dialect is called {name}"),
        }
    }

    pub fn command(self) -> &'static str {
        match self {
            Dialect::Stockfish | Dialect::NoHandshake => "go perft",
            Dialect::Divide => "divide",
            _ => "perft",
        }
    }

    pub fn offers_chess960(self) -> bool {
        self != Dialect::NoTotal
    }

    pub fn spell(self, board: &Board, played: Move) -> String {
        let name = |square: usize| format!("{}{}", char::from(b'a' + (square % 8) as u8), square / 8 + 1);
        let (from, to) = (name(played.from), name(played.to));
        match played.special {
            Special::Castle if !board.chess960 && self != Dialect::Divide => from + &name(played.castled_squares().0),
            Special::Promotion(letter) if self == Dialect::Divide => format!("{from}{to}{}", char::from(letter)),
            Special::Promotion(letter) => format!("{from}{to}{}", char::from(letter.to_ascii_lowercase())),
            _ => from + &to,
        }
    }

    pub fn count(self, board: &mut Board, depth: u32) {
        board.is_garbled = false;
        let (mut total, mut text) = (0, String::new());
        for played in board.legal_moves() {
            let nodes = if depth > 1 { board.perft_below(played, depth - 1) } else { 1 };
            let colon = if self == Dialect::Stockfish { ":" } else { "" };
            text += &format!("{}{colon} {nodes}\n", self.spell(board, played));
            total += nodes;
        }
        match self {
            _ if board.is_garbled => println!("Nodes searched: \u{fffd}\u{1b}[2J?"),
            Dialect::Stockfish | Dialect::NoHandshake => println!("{text}\nNodes searched: {total}\n"),
            Dialect::Bare | Dialect::BareStrict => println!("{total}"),
            Dialect::Divide => println!("{text}Total: {total}\nTime: 3 ms"),
            Dialect::NoTotal => print!("Performance test\n{text}"),
            Dialect::Perftree => println!("{text}\n{total}"),
        }
    }
}
