//! A perft engine with switchable faults, for testing `verify --engine` and `bisect`.
//!
//! `faulty-engine [--dialect NAME] [--fault NAME]... [--log FILE] [--child] [DEPTH FEN [MOVES]]`
//!
//! It shares no code with plyforge. The faults are listed in `faults.rs`, the dialects in `dialect.rs`.

mod board;
mod dialect;
mod faults;
mod moves;
mod search;
mod session;

use std::io::Write;

use board::Board;
use dialect::Dialect;
use faults::Faults;
use session::{Session, play};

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
        let child = std::process::Command::new(std::env::args_os().next().unwrap()).arg("--sleep").spawn().unwrap();
        settings.note(&format!("pid {}", child.id()));
    }
    let words: Vec<&str> = settings.script_arguments.iter().map(String::as_str).collect();
    let (depth, fen, moves) = match (settings.dialect, &words[..]) {
        (Dialect::Perftree, [depth, fen, moves @ ..]) => (depth, fen, moves.first()),
        (Dialect::Flags, ["--fen", fen, "--depth", depth, moves @ ..]) => (depth, fen, moves.last()),
        (Dialect::Perftree | Dialect::Flags, _) => {
            eprintln!("usage: faulty-engine DEPTH FEN [MOVES], or --fen FEN --depth DEPTH [--moves MOVES]");
            std::process::exit(2);
        }
        _ => return Session::run(settings.dialect, settings.faults, |line| settings.note(line)),
    };
    let mut board = Board::from_fen(fen, settings.faults, false);
    moves.iter().flat_map(|moves| moves.split(' ')).for_each(|text| play(&mut board, text, settings.dialect));
    print!("{}", settings.dialect.count(&mut board, depth.parse().unwrap()));
}
