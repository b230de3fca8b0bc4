//! Following an engine's search through its output.

use super::Reply;
use super::reply::Info;
use crate::chess::{Move, Position};
use crate::notation::uci;
use crate::search::play::{Evaluation, Thought};

/// No mate that a suite claims is longer, and the rest of a line is not kept.
const LONGEST_LINE: usize = 1024;
const LONGEST_WORD: usize = 20;

/// What a line of output adds.
#[derive(Debug)]
pub enum Event {
    Nothing,
    Thought(Thought),
    Answer(Thought),
    IllegalAnswer(String),
}

/// Gathers what an engine says about one position, which may be spread over several lines.
pub struct Listener {
    position: Position,
    depth: Option<u32>,
    nodes: Option<u64>,
    evaluation: Option<Evaluation>,
    line: Vec<Move>,
    illegal_move: Option<String>,
}

impl Listener {
    pub fn new(position: &Position) -> Listener {
        Listener {
            position: *position,
            depth: None,
            nodes: None,
            evaluation: None,
            line: Vec::new(),
            illegal_move: None,
        }
    }

    /// `seconds` have passed since `go`.
    pub fn read(&mut self, line: &str, seconds: f64) -> Event {
        match Reply::parse(line) {
            Reply::Info(info) => {
                self.note(&info);
                let favourite = self.line.first().filter(|_| !info.line.is_empty() || info.evaluation.is_some());
                favourite.map_or(Event::Nothing, |&played| Event::Thought(self.thought(played, seconds)))
            }
            Reply::BestMove(word) => match uci::find(&self.position, word) {
                Some(played) => Event::Answer(self.thought(played, seconds)),
                None => Event::IllegalAnswer(shortened(word)),
            },
            Reply::Other => Event::Nothing,
        }
    }

    fn note(&mut self, info: &Info) {
        self.nodes = info.nodes.or(self.nodes);
        if info.line.is_empty() && info.evaluation.is_none() {
            return;
        }
        self.depth = info.depth.or(self.depth);
        let favourite = info.line.first().and_then(|word| uci::find(&self.position, word));
        let keeps_its_move = info.line.is_empty() || favourite.as_ref() == self.line.first();
        // A bound on the same move leaves the last full result standing.
        if info.is_bound && keeps_its_move {
            return;
        }
        let earlier = self.evaluation.filter(|_| keeps_its_move || self.line.is_empty());
        self.evaluation = info.evaluation.filter(|_| !info.is_bound).or(earlier);
        if !info.line.is_empty() {
            self.read_line(&info.line);
        }
    }

    fn read_line(&mut self, words: &[&str]) {
        let mut reached = self.position;
        let play = |word: &&str| uci::find(&reached, word).inspect(|&played| reached = reached.after(played));
        let words = &words[..words.len().min(LONGEST_LINE)];
        self.line = words.iter().map_while(play).collect();
        self.illegal_move = words.get(self.line.len()).copied().map(shortened);
    }

    /// What was said about another move is not said about `favourite`.
    fn thought(&self, favourite: Move, seconds: f64) -> Thought {
        let bare = Thought { depth: self.depth, nodes: self.nodes, ..Thought::bare(favourite, seconds) };
        if self.line.first().is_some_and(|&first| first != favourite) {
            return bare;
        }
        let line = if self.line.is_empty() { vec![favourite] } else { self.line.clone() };
        Thought { evaluation: self.evaluation, line, illegal_move: self.illegal_move.clone(), ..bare }
    }
}

fn shortened(word: &str) -> String {
    word.chars().take(LONGEST_WORD).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(output: &str) -> Thought {
        let mut listener = Listener::new(&Position::start());
        match output.lines().map(|line| listener.read(line, 0.0)).last() {
            Some(Event::Answer(thought)) => thought,
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn an_evaluation_belongs_to_its_move() {
        let said = "info depth 3 score cp 20 pv e2e4 e7e5\ninfo depth 4 score mate 2 lowerbound pv e2e4\n";
        let kept = answer(&format!("{said}bestmove e2e4"));
        assert_eq!((kept.evaluation, kept.line.len()), (Some(Evaluation::Cp(20)), 2));
        assert_eq!(answer(&format!("{said}bestmove d2d4")).evaluation, None);
        assert_eq!(answer("info score cp 7\nbestmove d2d4").evaluation, Some(Evaluation::Cp(7)));
    }

    #[test]
    fn a_line_ends_at_its_first_illegal_move() {
        let thought = answer("info score cp 1 pv e2e4 e2e4 e7e5\nbestmove e2e4");
        assert_eq!((thought.line.len(), thought.illegal_move.as_deref()), (1, Some("e2e4")));
    }
}
