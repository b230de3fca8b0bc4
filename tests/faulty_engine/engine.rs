//! A perft engine with switchable faults, for testing `verify --engine` and `bisect`.
//!
//! `faulty-engine [--dialect NAME] [--fault NAME]... [--log FILE] [--child] [DEPTH FEN [MOVES]]`
//!
//! It shares no code with plyforge. The faults are listed in `faults.rs`, the dialects in `dialect.rs`.

mod board;
mod dialect;
mod faults;
mod moves;

use std::io::{BufRead, Write};

use board::Board;
use dialect::Dialect;
use faults::{Fault, Faults};

#[derive(Default)]
struct Settings {
    dialect: Dialect,
    faults: Faults,
    /// Gets our process number, that of any child, and every line that we are sent.
    log: Option<std::fs::File>,
    has_child: bool,
    script_arguments: Vec<String>,
}

impl Settings {
    fn from_arguments() -> Settings {
        let mut settings = Settings::default();
        let mut arguments = std::env::args().skip(1);
        while let Some(argument) = arguments.next() {
            let mut value = || arguments.next().expect("the option needs a value");
            match argument.as_str() {
                "--dialect" => settings.dialect = Dialect::named(&value()),
                "--fault" => settings.faults.add(&value()),
                "--log" => settings.log = std::fs::File::options().create(true).append(true).open(value()).ok(),
                "--child" => settings.has_child = true,
                "--sleep" => faults::sleep_for_good(),
                _ => settings.script_arguments.push(argument),
            }
        }
        settings
    }

    fn note(&self, line: &str) {
        if let Some(mut log) = self.log.as_ref() {
            log.write_all(format!("{line}\n").as_bytes()).unwrap();
        }
    }
}

fn main() {
    let settings = Settings::from_arguments();
    settings.note(&format!("pid {}", std::process::id()));
    if settings.has_child {
        #[expect(clippy::zombie_processes, reason = "it is there to be left behind")]
        let child = std::process::Command::new(std::env::current_exe().unwrap()).arg("--sleep").spawn().unwrap();
        settings.note(&format!("pid {}", child.id()));
    }
    match (settings.dialect, &settings.script_arguments[..]) {
        (Dialect::Perftree, [depth, fen, moves @ ..]) => {
            let mut board = Board::from_fen(fen, settings.faults, false);
            moves.iter().flat_map(|moves| moves.split(' ')).for_each(|text| play(&mut board, text, settings.dialect));
            settings.dialect.count(&mut board, depth.parse().unwrap());
        }
        (Dialect::Perftree, _) => {
            eprintln!("usage: faulty-engine --dialect perftree DEPTH FEN [MOVES]");
            std::process::exit(2);
        }
        _ => speak_uci(&settings),
    }
}

fn speak_uci(settings: &Settings) {
    let dialect = settings.dialect;
    let mut board = Board::from_fen(board::START, settings.faults, false);
    let (mut chess960, mut old_rights) = (false, [None; 4]);
    for line in std::io::stdin().lock().lines().map_while(Result::ok) {
        settings.note(&line);
        let words: Vec<&str> = line.split_whitespace().collect();
        match words[..] {
            ["uci" | "isready"] if dialect == Dialect::NoHandshake => {}
            ["uci"] if dialect.offers_chess960() => {
                println!("id name faulty-engine\noption name UCI_Chess960 type check default false\nuciok");
            }
            ["uci"] => println!("id name faulty-engine\nuciok"),
            ["isready"] => println!("readyok"),
            ["setoption", "name", "UCI_Chess960", "value", value] => chess960 = value == "true",
            ["setoption", ..] | ["ucinewgame"] => {}
            ["position", _, ref rest @ ..] => board = set_up(rest, settings, chess960, &mut old_rights),
            [ref verb @ .., depth] if verb.join(" ") == dialect.command() => {
                dialect.count(&mut board, depth.parse().unwrap());
            }
            ["go", ..] => println!("info depth 1 score cp 0 nodes 20 pv e2e4"),
            ["quit"] => return,
            _ if dialect == Dialect::Bare => {}
            _ => println!("Unknown command: {line}"),
        }
    }
}

fn set_up(words: &[&str], settings: &Settings, chess960: bool, old_rights: &mut [Option<usize>; 4]) -> Board {
    let mut parts = words.split(|&word| word == "moves");
    let fen = parts.next().filter(|fen| !fen.is_empty()).map_or(board::START.to_owned(), |fen| fen.join(" "));
    let mut board = Board::from_fen(&fen, settings.faults, chess960);
    if settings.faults.has(Fault::StaleRights) {
        board.rights = std::array::from_fn(|index| board.rights[index].or(old_rights[index]));
        *old_rights = board.rights;
    }
    parts.flatten().for_each(|text| play(&mut board, text, settings.dialect));
    board
}

/// A move that is not in the list, spelled as this dialect spells it, is passed over.
fn play(board: &mut Board, text: &str, dialect: Dialect) {
    let found = board.legal_moves().into_iter().find(|&played| dialect.spell(board, played) == text);
    match found {
        Some(played) => drop(board.make(played)),
        None if dialect == Dialect::BareStrict => std::process::exit(1),
        None => {}
    }
}
