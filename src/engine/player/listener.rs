//! Following an engine's search through its output.

use std::collections::BTreeMap;

use super::Reply;
use super::reply::Info;
use crate::chess::{MAX_MOVES, Move, Position};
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
    /// Those of the further lines of `MultiPV`, by rank.
    lesser: BTreeMap<u64, Listener>,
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
            lesser: BTreeMap::new(),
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
            Reply::Lesser(rank, info) if rank <= MAX_MOVES as u64 => {
                self.lesser.entry(rank).or_insert_with(|| Listener::new(&self.position)).note(&info);
                Event::Nothing
            }
            Reply::BestMove(word) => match uci::find(&self.position, word) {
                Some(played) => Event::Answer(self.answer(played, seconds)),
                None => Event::IllegalAnswer(shortened(word)),
            },
            Reply::Lesser(..) | Reply::Other => Event::Nothing,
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

    /// A search that is cut short can leave a move in two ranks, of which the higher is the newer.
    fn answer(&self, played: Move, seconds: f64) -> Thought {
        let ranks = || std::iter::once(self).chain(self.lesser.values());
        let own = ranks().find(|rank| rank.line.first() == Some(&played)).unwrap_or(self);
        let mut answer = Thought { nodes: self.nodes, ..own.thought(played, seconds) };
        for rank in ranks().filter(|_| !self.lesser.is_empty()) {
            let is_new = |first: &&Move| **first != played && answer.others.iter().all(|it| it.favourite != **first);
            if let Some(&first) = rank.line.first().filter(is_new).filter(|_| answer.others.len() < self.lesser.len()) {
                answer.others.push(rank.thought(first, seconds));
            }
        }
        answer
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
    fn further_lines_come_by_rank_and_each_move_once() {
        let ranks = ["e2e4", "d2d4", "c2c4"].iter().zip(1..);
        let said: String =
            ranks.map(|(line, rank)| format!("info multipv {rank} score cp -{rank} pv {line}\n")).collect();
        let others = |output: String| Vec::from_iter(answer(&output).others.iter().map(|other| other.evaluation));
        assert_eq!(others(format!("{said}bestmove e2e4")), [Some(Evaluation::Cp(-2)), Some(Evaluation::Cp(-3))]);
        assert_eq!(
            others(format!("{said}info multipv 1 score cp 9 pv d2d4\nbestmove d2d4")),
            [Some(Evaluation::Cp(-3))]
        );
    }

    #[test]
    fn a_line_ends_at_its_first_illegal_move() {
        let thought = answer("info score cp 1 pv e2e4 e2e4 e7e5\nbestmove e2e4");
        assert_eq!((thought.line.len(), thought.illegal_move.as_deref()), (1, Some("e2e4")));
    }
}
