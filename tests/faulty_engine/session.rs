//! Answering commands, one line at a time.

use std::io::{BufRead, BufReader, IsTerminal};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::board::{self, Board, Move, Special};
use crate::dialect::Dialect::{self, *};
use crate::faults::{Fault, Faults};
use crate::search::Search;

pub struct Session {
    dialect: Dialect,
    faults: Faults,
    board: Board,
    chess960: bool,
    old_rights: [Option<usize>; 4],
    /// Whether it has had the line that its dialect needs first.
    is_prepared: bool,
    unflushed: Arc<Mutex<String>>,
    counting: Option<JoinHandle<()>>,
    search: Option<Search>,
}

impl Session {
    /// `note` gets each line.
    pub fn run(dialect: Dialect, faults: Faults, note: impl Fn(&str)) {
        let board = Board::from_fen(board::START, faults, false);
        let (old_rights, unflushed) = ([None; 4], Arc::default());
        let mut session = Session {
            dialect,
            faults,
            board,
            chess960: false,
            old_rights,
            is_prepared: false,
            unflushed,
            counting: None,
            search: None,
        };
        if dialect == Console {
            println!("Opening book\nNodes: 1234");
        }
        let (mut input, mut line, mut last) = (BufReader::new(std::io::stdin()), String::new(), String::new());
        while input.read_line(&mut line).is_ok_and(|length| length > 0)
            && (line.trim() != "quit" || faults.has(Fault::IgnoresQuit))
        {
            note(line.trim());
            if dialect == Info && line.starts_with("perft") {
                input.consume(input.buffer().len());
            }
            if dialect != DropsPing || !last.starts_with("perft") || line.starts_with("position") {
                session.answer(line.trim());
            }
            last = std::mem::take(&mut line);
        }
    }

    fn answer(&mut self, line: &str) {
        let (dialect, words) = (self.dialect, line.split_whitespace().collect::<Vec<_>>());
        let is_chatty = matches!(dialect, Chatty | NoPerft);
        if is_chatty {
            println!("got {line}");
        }
        if let Some((depth, fen)) = dialect.question(&words).filter(|_| dialect != Silent) {
            return self.count(depth, fen);
        }
        match (dialect, &words[..]) {
            (Silent, _) | (NoHandshake, ["uci" | "isready"]) => {}
            (NoTotal | DropsPing, ["uci"]) => println!("id name faulty-engine\nuciok"),
            (_, ["uci"]) if dialect.speaks_uci() => {
                println!("id name faulty-engine\noption name UCI_Chess960 type check default false\nuciok");
            }
            (_, ["isready"]) if dialect.speaks_uci() => {
                println!("{}readyok", std::mem::take(&mut *self.unflushed.lock().unwrap()))
            }
            (Xboard, ["protover", _]) => {
                println!("feature myname=\"faulty-engine\" setboard=1 usermove=1 ping=1 done=1")
            }
            (Xboard, ["ping", number]) => println!("pong {number}"),
            (Xboard, ["usermove", text]) => play(&mut self.board, text, dialect),
            (Xboard, ["xboard" | "new" | "force" | "easy" | "accepted", ..]) => {}
            (Xboard, ["setboard", fen @ ..]) | (Console, ["fen", fen @ ..]) => self.set_up(fen),
            (Xboard | Console, _) => println!("Illegal move: {line}"),
            (Private, ["debug", "on"]) | (NewGame, ["ucinewgame"]) => self.is_prepared = true,
            (_, ["setoption", "name", "UCI_Chess960", "value", value]) => self.chess960 = *value == "true",
            (_, ["setoption", ..] | ["ucinewgame"]) | (FenLast | IgnoresPosition, ["position", ..]) => {}
            (_, ["position", _, rest @ ..]) => {
                self.set_up(rest);
                for (rank, squares) in self.board.squares.chunks(8).enumerate().rev().filter(|_| is_chatty) {
                    println!("{}  {}", rank + 1, String::from_utf8_lossy(squares).replace("", " "));
                }
            }
            (Stockfish, ["d"]) => println!("Fen: {}\nKey: {:016X}", self.board.fen(), self.board.key()),
            (Stockfish, ["go", limits @ ..]) => {
                self.search = Some(Search::start(self.board, limits));
                self.search.take_if(|_| self.faults.has(Fault::DeafInSearch)).into_iter().for_each(Search::wait);
            }
            (Stockfish, ["stop"]) => self.search.iter().for_each(Search::stop),
            (_, ["go", ..]) => println!("info depth 1 score cp 0 nodes 20 pv e2e4"),
            (Bare | NoPerft, _) => {}
            _ => println!("Unknown command: {line}"),
        }
    }

    fn count(&mut self, depth: u32, fen: Option<String>) {
        let dialect = self.dialect;
        let mut given = fen.map(|fen| Board::from_fen(&fen, self.faults, self.chess960));
        let board = given.as_mut().unwrap_or(&mut self.board);
        match dialect {
            NewGame | Private if !self.is_prepared => println!("Nodes searched: 0"),
            Stderr => eprint!("{}", dialect.count(board, depth)),
            FlushesWhenReady => self.unflushed.lock().unwrap().push_str(&dialect.count(board, depth)),
            Unflushed => {
                let (mut board, unflushed) = (*board, Arc::clone(&self.unflushed));
                let earlier = self.counting.take();
                self.counting = Some(std::thread::spawn(move || {
                    earlier.into_iter().for_each(|thread| thread.join().unwrap());
                    // With no move it is later than plyforge waits, as on a busy machine.
                    let is_over = board.legal_moves().is_empty();
                    std::thread::sleep(Duration::from_micros(if is_over { 300_000 } else { 200 }));
                    let answer = dialect.count(&mut board, depth);
                    if std::io::stdout().is_terminal() {
                        print!("{answer}")
                    } else {
                        unflushed.lock().unwrap().push_str(&answer)
                    }
                }));
            }
            _ => print!("{}", dialect.count(board, depth)),
        }
    }

    fn set_up(&mut self, words: &[&str]) {
        let mut parts = words.split(|&word| word == "moves");
        let fen = parts.next().filter(|fen| !fen.is_empty()).map_or(board::START.to_owned(), |fen| fen.join(" "));
        let board = &mut self.board;
        *board = Board::from_fen(&fen, self.faults, self.chess960);
        if self.faults.has(Fault::StaleRights) {
            board.rights = std::array::from_fn(|index| board.rights[index].or(self.old_rights[index]));
            self.old_rights = board.rights;
        }
        let has = |fault| self.faults.has(fault);
        let room = match () {
            _ if has(Fault::IgnoresMoves) || has(Fault::IgnoresMovesAfterFen) && words.first() != Some(&"moves") => 0,
            _ if has(Fault::ShortLine) => 400,
            _ => usize::MAX,
        };
        for (ply, text) in parts.flatten().take(room).enumerate() {
            assert!(ply < 256 || !has(Fault::History256), "the history is full");
            play(board, text, self.dialect);
        }
    }
}

/// A move that is not in the list, spelled as this dialect spells it, is passed over.
pub fn play(board: &mut Board, text: &str, dialect: Dialect) {
    let found = board.legal_moves().into_iter().find(|&played| dialect.spell(board, played) == text);
    let has = |fault| board.faults.has(fault);
    let misread = |played: Move| match played.special {
        Special::Promotion(_) if has(Fault::AlwaysQueens) => Move { special: Special::Promotion(b'Q'), ..played },
        Special::EnPassant if has(Fault::EnPassantReadAsPlain) => Move { special: Special::None, ..played },
        Special::None if has(Fault::CastlingLookalike) && text == "e1g1" => {
            Move { to: 7, special: Special::Castle, ..played }
        }
        _ => played,
    };
    match found.map(misread) {
        Some(played) => drop(board.make(played)),
        None if dialect == BareStrict => std::process::exit(1),
        None => {}
    }
}
