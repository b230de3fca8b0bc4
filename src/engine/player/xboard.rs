//! Asking an xboard engine for its move.

use plyforge_core::backend::{Stop, Watch};

use super::listener::Event;
use crate::chess::{Move, Position};
use crate::diagnosis::Trouble;
use crate::engine::process::{Engine, PositionCommand};
use crate::notation::{fen, moves};
use crate::search::play::{Evaluation, Limits, Thought};

/// The protocol writes a mate in N moves as this plus N.
const MATE: i32 = 100_000;
/// Some engines have a larger value of their own for mate, which says nothing of its length.
const LONGEST_MATE: i32 = 1000;
/// The time for a move when only depth or nodes limit it. Engines keep it in an `int`, as milliseconds.
const AMPLE_SECONDS: u64 = 100_000;
const LONGEST_LINE: usize = 1024;

/// The protocol's older way to set a position, `edit`, loses castling rights and en passant.
fn require_setboard(engine: &Engine) -> Result<(), Stop> {
    let lack = || {
        Stop::Usage(format!(
            "{} speaks the xboard protocol without `setboard`, so it cannot be given positions",
            engine.name()
        ))
    };
    engine.introduction().has_feature("setboard").then_some(()).ok_or_else(lack)
}

/// An engine that has `nps` counts its time in nodes. Any other must be told when it has had them.
pub fn start(engine: &mut Engine, position: &Position, limits: &Limits, watch: &Watch) -> Result<(), Trouble> {
    require_setboard(engine)?;
    // The last `go` has ended force mode, in which alone a new position does not set the engine thinking.
    engine.send("force")?;
    engine.synchronize(watch)?;
    let mut lines = PositionCommand::Setboard.lines(&fen::write(position), &[], engine.introduction());
    match limits.nodes.filter(|_| limits.movetime.is_none() && engine.introduction().has_feature("nps")) {
        Some(nodes) => lines.extend([format!("nps {nodes}"), "st 1".to_owned()]),
        None => lines.push(format!(
            "st {}",
            limits.movetime.map_or(AMPLE_SECONDS, |time| time.div_ceil(1000).clamp(1, AMPLE_SECONDS))
        )),
    }
    lines.extend(limits.depth.map(|depth| format!("sd {depth}")));
    lines.iter().map(String::as_str).chain(["post", "go"]).try_for_each(|line| engine.send(line))
}

pub struct Listener {
    position: Position,
    last: Option<Thought>,
    /// Whether the last that it said was a result, before any thinking.
    pub has_ended_the_game: bool,
}

impl Listener {
    pub fn new(position: &Position) -> Listener {
        Listener { position: *position, last: None, has_ended_the_game: false }
    }

    /// `seconds` have passed since `go`.
    pub fn read(&mut self, line: &str, seconds: f64) -> Event {
        if let Some(word) = played(line) {
            return match (moves::parse(&self.position, word), self.last.take()) {
                (Ok(played), Some(thought)) if thought.favourite == played => {
                    Event::Answer(Thought { seconds, ..thought })
                }
                (Ok(played), _) => Event::Answer(Thought::bare(played, seconds)),
                (Err(_), _) => Event::IllegalAnswer(format!("{word:.20}")),
            };
        }
        if ends_the_game(line) {
            self.has_ended_the_game = true;
            return self.last.take().map_or(Event::Nothing, Event::Answer);
        }
        let Some(thought) = thinking(&self.position, line, seconds) else { return Event::Nothing };
        self.has_ended_the_game = false;
        Event::Thought(self.last.insert(thought).clone())
    }
}

/// `move e2e4`, or the protocol's older `1. ... e2e4`, or GNU Chess's `My move is : e2e4`.
fn played(line: &str) -> Option<&str> {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["move", word, ..] | ["My", "move", "is" | "is:", .., word] => Some(word),
        [number, "...", word] if number.trim_end_matches('.').parse::<u32>().is_ok() => Some(word),
        _ => None,
    }
}

fn ends_the_game(line: &str) -> bool {
    matches!(line.split_whitespace().next(), Some("resign" | "1-0" | "0-1" | "1/2-1/2"))
}

/// `ply score centiseconds nodes`, then the line as free text, which may hold move numbers and marks.
fn thinking(position: &Position, text: &str, seconds: f64) -> Option<Thought> {
    let mut words = text.split_whitespace();
    let depth = words.next()?.trim_end_matches(['.', '&']).parse().ok()?;
    let score: i32 = words.next()?.parse().ok()?;
    let (_, nodes): (u64, u64) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
    let mut reached = *position;
    let play = |word| moves::parse(&reached, word).ok().inspect(|&played| reached = reached.after(played));
    let named = words
        .map(|word| word.rsplit('.').next().unwrap_or(word))
        .filter(|word| word.starts_with(char::is_alphabetic) || word.starts_with("0-0"));
    let line: Vec<Move> = named.take(LONGEST_LINE).map_while(play).collect();
    let evaluation = match score.saturating_abs() - MATE {
        moves @ 1..=LONGEST_MATE => Evaluation::Mate(score.signum() * moves),
        _ => Evaluation::Cp(score),
    };
    // A closing mark says that the search failed high or low, so the score is only a bound.
    let evaluation = (!text.ends_with(['!', '?'])).then_some(evaluation);
    let bare = Thought::bare(*line.first()?, seconds);
    Some(Thought { evaluation, line, depth: Some(depth), nodes: Some(nodes), ..bare })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinking_output_is_read_in_any_notation() {
        let read = |text| {
            thinking(&Position::start(), text, 0.0)
                .map(|thought| (thought.depth, thought.evaluation, thought.line.len()))
        };
        for text in ["4 31 0 92 e4 e5 Nf3", "4. 31 0 92 1. e4 e5 2.Nf3 <HT>", "4& 31 0 92 7 0\te2e4 e7e5 g1f3 g1f3"] {
            assert_eq!(read(text), Some((Some(4), Some(Evaluation::Cp(31)), 3)), "{text}");
        }
        assert_eq!(read("9 -100003 0 92 e4"), Some((Some(9), Some(Evaluation::Mate(-3)), 1)));
        assert_eq!(read("9 999996 0 92 e4"), Some((Some(9), Some(Evaluation::Cp(999_996)), 1)));
        assert_eq!(read("2 -637 0 25 e4 ??"), Some((Some(2), None, 1)));
        assert_eq!([read("Nodes: 92"), read("4 31 0 92"), read("4 31 0 92 Ke2")], [None; 3]);
    }

    #[test]
    fn the_move_is_found_in_each_form() {
        assert_eq!(["move e2e4", "1. ... e2e4", "My move is : e2e4"].map(played), [Some("e2e4"); 3]);
        assert_eq!(["Illegal move: e2e4", "Time for move : 650"].map(played), [None; 2]);
    }
}
