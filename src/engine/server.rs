//! Being a UCI engine that answers perft.

use std::io::{self, BufRead, Read, Write};

use plyforge_core::backend::{Stop, add_weighted};

use crate::chess::{CastlingMode, MAX_DEPTH, Position};
use crate::notation::uci::{self, CastlingStyle};
use crate::notation::{diagram, fen};

const NAME: &str = concat!("plyforge ", env!("CARGO_PKG_VERSION"));
const LONGEST_COMMAND: u64 = 1 << 20;

/// What the options `Threads` and `Hash` set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resources {
    pub threads: u64,
    pub mebibytes: u64,
}

/// Answers commands until `quit` or the end of `input`, and returns how many it had to refuse.
/// `count` gives the nodes at a depth below each of some positions. The options start at `resources`, and go up to `most`.
pub fn serve(
    mut input: impl BufRead,
    output: impl Write,
    (resources, most): (Resources, Resources),
    count: impl FnMut(&[Position], u8, Resources) -> Result<Vec<u128>, Stop>,
) -> io::Result<Result<u64, Stop>> {
    let game = Some((Position::start(), CastlingStyle::Standard));
    let mut server = Server { output, count, resources, most, game, chess960: false, refused: 0 };
    // Stockfish greets with one line, and its clients skip one.
    writeln!(server.output, "{NAME}")?;
    loop {
        server.output.flush()?;
        let mut line = Vec::new();
        if input.by_ref().take(LONGEST_COMMAND).read_until(b'\n', &mut line)? == 0 {
            return Ok(Ok(server.refused));
        }
        let text = String::from_utf8_lossy(&line);
        let words: Vec<&str> = text.trim_start_matches('\u{feff}').split_whitespace().collect();
        let outcome = if line.len() as u64 == LONGEST_COMMAND && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            server.game = None;
            Err(Failure::Refused("the command is too long".to_owned()))
        } else if words.first() == Some(&"quit") {
            return Ok(Ok(server.refused));
        } else {
            server.obey(&words)
        };
        match outcome {
            Ok(()) => {}
            Err(Failure::Refused(reason)) => {
                server.refused += 1;
                writeln!(server.output, "info string error: {}", tame(&reason))?;
            }
            Err(Failure::Stopped(stop)) => return Ok(Err(stop)),
            Err(Failure::Output(error)) => return Err(error),
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Stopped(#[from] Stop),
    #[error(transparent)]
    Output(#[from] io::Error),
}

/// Text that quotes a command, made fit for one line of the protocol.
fn tame(text: &str) -> String {
    text.chars().take(300).map(|c| if c.is_control() { '?' } else { c }).collect()
}

/// The number in `value N`.
fn spin(name: &str, words: &[&str], most: u64) -> Result<u64, Failure> {
    let value = if let ["value", value] = words { value.parse().ok() } else { None };
    let refused = || Failure::Refused(format!("{name} is a whole number from 1 to {most}"));
    value.filter(|value| (1..=most).contains(value)).ok_or_else(refused)
}

struct Server<W, C> {
    output: W,
    count: C,
    resources: Resources,
    most: Resources,
    /// None after a `position` that was refused, so that the one before is not counted in its place.
    game: Option<(Position, CastlingStyle)>,
    chess960: bool,
    refused: u64,
}

impl<W: Write, C: FnMut(&[Position], u8, Resources) -> Result<Vec<u128>, Stop>> Server<W, C> {
    fn obey(&mut self, words: &[&str]) -> Result<(), Failure> {
        match words {
            [] | ["ucinewgame" | "stop" | "ponderhit" | "debug", ..] => {}
            ["uci"] => {
                writeln!(self.output, "id name {NAME}\nid author the plyforge project\n")?;
                let (now, most) = (self.resources, self.most);
                for (name, default, max) in
                    [("Threads", now.threads, most.threads), ("Hash", now.mebibytes, most.mebibytes)]
                {
                    writeln!(self.output, "option name {name} type spin default {default} min 1 max {max}")?;
                }
                writeln!(self.output, "option name UCI_Chess960 type check default false\nuciok")?;
            }
            ["isready"] => writeln!(self.output, "readyok")?,
            ["setoption", "name", name, "value", value] if name.eq_ignore_ascii_case("UCI_Chess960") => {
                self.chess960 = value.eq_ignore_ascii_case("true");
            }
            ["setoption", "name", name, rest @ ..] if name.eq_ignore_ascii_case("Threads") => {
                self.resources.threads = spin("Threads", rest, self.most.threads)?;
            }
            ["setoption", "name", name, rest @ ..] if name.eq_ignore_ascii_case("Hash") => {
                self.resources.mebibytes = spin("Hash", rest, self.most.mebibytes)?;
            }
            ["setoption", rest @ ..] => {
                let name: Vec<&str> = rest.iter().skip(1).copied().take_while(|&word| word != "value").collect();
                writeln!(self.output, "No such option: {}", tame(&name.join(" ")))?;
            }
            ["position", rest @ ..] => {
                self.game = None;
                self.game = Some(self.read_game(rest)?);
            }
            ["go", "perft", rest @ ..] | ["perft", rest @ ..] => self.divide(rest)?,
            ["go", ..] => writeln!(self.output, "info string only `go perft N` is answered\nbestmove 0000")?,
            ["d"] => {
                let (position, _) = self.game()?;
                writeln!(self.output, "\n{}\nFen: {}", diagram::draw(&position, ""), fen::write(&position))?;
            }
            _ => writeln!(self.output, "Unknown command: '{}'.", tame(&words.join(" ")))?,
        }
        Ok(())
    }

    fn game(&self) -> Result<(Position, CastlingStyle), Failure> {
        self.game.ok_or_else(|| Failure::Refused("there is no position, because the last one was refused".to_owned()))
    }

    fn read_game(&mut self, words: &[&str]) -> Result<(Position, CastlingStyle), Failure> {
        let (start, moves) = words.split_at(words.iter().position(|&word| word == "moves").unwrap_or(words.len()));
        let text = start.strip_prefix(&["fen"]).unwrap_or(start).join(" ");
        let mode = if self.chess960 { CastlingMode::Chess960 } else { CastlingMode::Auto };
        let (mut position, warnings) = fen::parse(&text, mode).map_err(|error| Failure::Refused(error.message))?;
        for warning in warnings {
            writeln!(self.output, "info string warning: {}", tame(&warning.message))?;
        }
        let style = CastlingStyle::of(&position, CastlingMode::Auto);
        for word in moves.iter().skip(1) {
            let played = uci::find(&position, word);
            position = position.after(played.ok_or_else(|| Failure::Refused(format!("'{word}' is not a legal move")))?);
        }
        Ok((position, style))
    }

    fn divide(&mut self, words: &[&str]) -> Result<(), Failure> {
        let depth = words.first().and_then(|word| word.parse().ok()).filter(|&depth: &u8| depth <= MAX_DEPTH);
        let depth =
            depth.ok_or_else(|| Failure::Refused(format!("a depth is a whole number from 0 to {MAX_DEPTH}")))?;
        let (position, style) = self.game()?;
        let style = if self.chess960 { CastlingStyle::KingTakesRook } else { style };
        let mut total = u128::from(depth == 0);
        if depth > 0 {
            let moves = position.legal_moves();
            let children: Vec<Position> = moves.iter().map(|&played| position.after(played)).collect();
            let names = moves.iter().map(|&played| uci::write(played, style));
            let mut divide: Vec<(String, u128)> =
                names.zip((self.count)(&children, depth - 1, self.resources)?).collect();
            divide.sort();
            for (played, nodes) in divide {
                add_weighted(&mut total, 1, nodes)?;
                writeln!(self.output, "{played}: {nodes}")?;
            }
        }
        Ok(writeln!(self.output, "\nNodes searched: {total}\n")?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reference;

    const RESOURCES: (Resources, Resources) =
        (Resources { threads: 2, mebibytes: 64 }, Resources { threads: 8, mebibytes: 512 });

    fn converse(commands: &str) -> (String, u64) {
        let mut output = Vec::new();
        let count =
            |positions: &[Position], depth, _| Ok(positions.iter().map(|at| reference::perft(at, depth)).collect());
        let refused = serve(commands.as_bytes(), &mut output, RESOURCES, count).unwrap().unwrap();
        (String::from_utf8(output).unwrap(), refused)
    }

    #[test]
    fn a_divide_is_laid_out_as_stockfish_does() {
        let (output, _) = converse("position fen 7k/8/6K1/8/8/8/8/8 b - - 0 1\ngo perft 2\nquit\ngo perft 1\n");
        assert_eq!(output, format!("{NAME}\nh8g8: 5\n\nNodes searched: 5\n\n"));
    }

    #[test]
    fn threads_and_hash_reach_the_count_unless_they_are_out_of_range() {
        let commands = "uci\nsetoption name threads value 3\ngo perft 1\nsetoption name Hash value 16\n\
            setoption name Threads value 9\nsetoption name Hash\ngo perft 1\n";
        let (mut output, mut seen) = (Vec::new(), Vec::new());
        let count = |positions: &[Position], _, resources: Resources| {
            seen.push((resources.threads, resources.mebibytes));
            Ok(vec![1; positions.len()])
        };
        assert_eq!(serve(commands.as_bytes(), &mut output, RESOURCES, count).unwrap().unwrap(), 2);
        assert_eq!(seen, [(3, 64), (3, 16)]);
        assert!(String::from_utf8(output).unwrap().contains("option name Hash type spin default 64 min 1 max 512\n"));
    }

    #[test]
    fn the_option_changes_how_castling_is_written() {
        let position = "position fen 4k3/8/8/8/8/8/8/4K2R w K - 0 1\ngo perft 1";
        assert!(converse(position).0.contains("e1g1: 1"));
        assert!(converse(&format!("setoption name UCI_Chess960 value true\n{position}")).0.contains("e1h1: 1"));
    }

    #[test]
    fn a_refused_position_is_not_replaced_by_the_one_before() {
        let too_long = format!("position startpos moves{}", " g1f3 g8f6 f3g1 f6g8".repeat(60_000));
        for bad in ["position startpos moves e2e5", "position fen 8/8 w", "position", &too_long] {
            let (output, refused) = converse(&format!("{bad}\ngo perft 1\nposition startpos moves e2e4\ngo perft 2\n"));
            assert_eq!((output.matches("Nodes searched").count(), refused), (1, 2), "{output}");
            assert!(output.contains("Nodes searched: 600"));
        }
    }
}
