//! The ways in which engines take a perft command and answer it.

use std::io::IsTerminal;

use crate::board::{Board, Move, Special, Table};
use crate::faults::Fault;

/// Unless its comment says otherwise, each takes `perft N` and prints a divide as Stockfish does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// `go perft N`; `e2e4: 20`, then `Nodes searched: N`.
    #[default]
    Stockfish,
    /// A bare total. `go` starts a search, and other commands are passed over in silence.
    Bare,
    /// As `Bare`, and an illegal move in `position` is fatal.
    BareStrict,
    /// `divide N`; `e2e4 20`, then `Total: N`. It writes and expects `e1h1` and `a7b8Q`.
    Divide,
    /// A heading and a divide, with no total and no Chess960.
    NoTotal,
    /// As `Stockfish`, but deaf to `uci` and `isready`.
    NoHandshake,
    /// A script for perftree.
    Perftree,
    /// Counts 0 until it has had `ucinewgame`.
    NewGame,
    /// `perft N FEN`. With no FEN it counts the start position, whatever `position` said.
    FenLast,
    /// `perft FEN N`.
    FenFirst,
    /// `perft depth N`. It takes `perft N` to mean depth 3.
    PerftDepth,
    /// `info depth 2 nodes 400`, and what has been sent behind the command is lost.
    Info,
    /// Takes the line after `perft N` for a position, whatever it is, and has no Chess960.
    DropsPing,
    /// `go perft N`, counted in the background; `info nodes 400`, which is flushed only to a terminal.
    Unflushed,
    /// Flushes its output only for `uci` and `isready`.
    FlushesWhenReady,
    /// A line for each depth with its time and count, and no word.
    EachDepth,
    /// `8.902`, in German.
    Dots,
    /// `8 902`.
    Spaces,
    /// Echoes each command, prints a board after `position` and chatters round a bare total.
    Chatty,
    /// Rounds its total for a terminal.
    Rounds,
    /// Answers on standard error.
    Stderr,
    /// Leaves the letter off a promotion.
    OddSpelling,
    /// `setboard`, `usermove` and `ping`; `Raw nodes for depth 2: 400`.
    Xboard,
    /// No handshake, a banner with a count in it, and `fen FEN`.
    Console,
    /// `tally N from FEN`, once it has had `debug on`.
    Private,
    /// A command with `--fen`, `--depth` and perhaps `--moves`.
    Flags,

    // None of these can be understood.
    /// As `Chatty`, with no perft command.
    NoPerft,
    /// Always counts the start position.
    IgnoresPosition,
    /// Counts the inner nodes too.
    InnerNodes,
    /// `10.9k`, wherever the output goes.
    AlwaysRounds,
    /// Reads all, and says nothing.
    Silent,
}

use Dialect::*;

#[rustfmt::skip]
const ALL: [Dialect; 31] = [
    Stockfish, Bare, BareStrict, Divide, NoTotal, NoHandshake, Perftree, NewGame, FenLast, FenFirst, PerftDepth, Info,
    Unflushed, FlushesWhenReady, EachDepth, Dots, Spaces, Chatty, Rounds, Stderr, OddSpelling, Xboard, Console, Private,
    Flags, NoPerft, IgnoresPosition, InnerNodes, AlwaysRounds, Silent, DropsPing,
];

impl Dialect {
    /// Such as `no-total`.
    pub fn named(name: &str) -> Dialect {
        let is_named = |dialect: &Dialect| format!("{dialect:?}").eq_ignore_ascii_case(&name.replace('-', ""));
        ALL.into_iter().find(is_named).unwrap_or_else(|| panic!("the dialects are {ALL:?}"))
    }

    /// The depth, and the FEN if the command has one.
    pub fn question(self, words: &[&str]) -> Option<(u32, Option<String>)> {
        let (depth, fen) = match (self, words) {
            (Stockfish | NoHandshake | Unflushed, ["go", "perft", depth]) => (*depth, None),
            (Divide, ["divide", depth]) | (PerftDepth, ["perft", "depth", depth]) => (*depth, None),
            (PerftDepth, ["perft", _]) => ("3", None),
            (FenLast, ["perft", depth, fen @ ..]) if fen.len() == 6 => (*depth, Some(fen)),
            (FenFirst, ["perft", fen @ .., depth]) if fen.len() == 6 => (*depth, Some(fen)),
            (Private, ["tally", depth, "from", fen @ ..]) => (*depth, Some(fen)),
            (Stockfish | NoHandshake | Unflushed | Divide | FenFirst | Private | NoPerft, _) => return None,
            (_, ["perft", depth]) => (*depth, None),
            _ => return None,
        };
        Some((depth.parse().ok()?, fen.map(|fen| fen.join(" "))))
    }

    pub fn speaks_uci(self) -> bool {
        !matches!(self, NoHandshake | Xboard | Console)
    }

    pub fn spell(self, board: &Board, played: Move) -> String {
        let text = played.text(board.chess960 || self == Divide);
        match played.special {
            Special::Promotion(letter) if self == Divide => format!("{}{}", &text[..4], char::from(letter)),
            _ => text,
        }
    }

    pub fn count(self, board: &mut Board, depth: u32) -> String {
        board.is_garbled = false;
        board.faults.misbehave_at(depth);
        let (mut total, mut divide, mut table) = (0, String::new(), Table::new());
        for played in board.legal_moves() {
            let nodes = if depth > 1 { board.count_below(played, depth - 1, &mut table) } else { 1 };
            if nodes == 0 && board.faults.has(Fault::OmitsZeros) {
                continue;
            }
            let (text, colon) = (self.spell(board, played), if self == Stockfish { ":" } else { "" });
            divide +=
                &format!("{}{colon} {}\n", if self == OddSpelling { &text[..4] } else { &text }, self.write(nodes));
            total += nodes;
        }
        let mut shallower = || (1..depth).map(|depth| board.perft(depth)).collect::<Vec<u64>>();
        let answer = match self {
            Bare | BareStrict => format!("{total}\n"),
            Divide => format!("{divide}Total: {total}\nTime: 3 ms\n"),
            NoTotal => format!("Performance test\n{divide}"),
            Perftree => format!("{divide}\n{total}\n"),
            Info => format!("info depth {depth} nodes {total} time 1 nps 25\n"),
            Unflushed => format!("info nodes {total} nps 1000 time 0\n"),
            EachDepth => (1..)
                .zip(shallower().into_iter().chain([total]))
                .map(|(depth, nodes)| format!("{depth}:\t7\t{nodes}\n"))
                .collect(),
            Dots => format!("{divide}Tiefe {depth}: {} Stellungen in 1,234 s\n", self.write(total)),
            Chatty => format!("Count: 7\n\x1b[32m{total}\x1b[0m\nTotal: 1.234 s\n"),
            Rounds if !std::io::stdout().is_terminal() => format!("Nodes: {total}\n"),
            Rounds | AlwaysRounds if total >= 1000 => format!("Nodes: {} k\n", total / 1000),
            Xboard => format!("Raw nodes for depth {depth}: {total}\nTime : 0.00\n"),
            InnerNodes => format!("Nodes: {}\n", shallower().iter().sum::<u64>() + total),
            Flags => format!("{divide}total : {total} leaves in 0.001 s\n"),
            _ => format!("{divide}\nNodes searched: {}\n\n", self.write(total)),
        };
        if board.is_garbled { "Nodes searched: \u{fffd}\u{1b}[2J?\n".to_owned() } else { answer }
    }

    fn write(self, nodes: u64) -> String {
        match self {
            Dots | Spaces if nodes >= 1000 => {
                format!("{}{}{:03}", self.write(nodes / 1000), if self == Dots { '.' } else { ' ' }, nodes % 1000)
            }
            _ => nodes.to_string(),
        }
    }
}
