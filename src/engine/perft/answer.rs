//! From an engine's lines to its answer.

use super::line::Line;
use crate::diagnosis::Answer;

/// More lines than any divide needs, with all the chatter that may come with it.
const MOST_LINES: usize = 20_000;

/// The first words of a few lines.
#[derive(Clone, Debug, Default)]
pub(super) struct Habits(Vec<String>);

impl Habits {
    const MOST: usize = 32;

    fn add(&mut self, line: &str) {
        let word: String = line.chars().take_while(|c| c.is_alphabetic()).take(20).collect();
        if self.0.len() < Habits::MOST && !self.0.contains(&word) {
            self.0.push(word);
        }
    }

    pub fn learn(&mut self, more: &Habits) {
        more.0.iter().for_each(|word| self.add(word));
    }

    pub fn is_within(&self, usual: &Habits) -> bool {
        self.0.iter().all(|word| usual.0.contains(word))
    }
}

/// What has been heard since a question was put.
#[derive(Debug, Default)]
pub(super) struct Heard {
    pub moves: Vec<(String, u128)>,
    labelled_total: Option<u128>,
    bare_total: Option<u128>,
    pub ready: bool,
    pub refused: bool,
    /// The first words of lines that meant nothing to us.
    pub noise: Habits,
    lines: usize,
}

impl Heard {
    pub fn add(&mut self, text: &str) {
        self.lines += 1;
        match Line::parse(text) {
            Line::Move(played, nodes) => self.moves.push((played, nodes)),
            Line::Total(nodes) => self.labelled_total = Some(nodes),
            Line::Number(nodes) => self.bare_total = Some(nodes),
            Line::Ready => self.ready = true,
            Line::Refusal => self.refused = true,
            Line::Remark => {}
            Line::Other => self.noise.add(text),
        }
    }

    pub fn is_flood(&self) -> bool {
        self.lines > MOST_LINES
    }

    pub fn total(&self) -> Option<u128> {
        self.labelled_total.or(self.bare_total)
    }

    /// What the divide adds up to. At depth 1 a move is one node, whatever stands beside it.
    pub fn sum(&self, depth: u8) -> Option<u128> {
        self.moves.iter().try_fold(0u128, |sum, &(_, nodes)| sum.checked_add(if depth == 1 { 1 } else { nodes }))
    }

    /// The error continues "the engine".
    pub fn into_answer(self, nodes: u128, depth: u8, divides: bool) -> Result<Answer, String> {
        if !divides || self.moves.is_empty() && nodes > 0 {
            return Ok(Answer { nodes, divide: None });
        }
        if self.sum(depth) != Some(nodes) {
            return Err(format!("gave a total, {nodes}, that is not the sum of its divide"));
        }
        Ok(Answer { nodes, divide: Some(self.moves) })
    }
}

/// Reads the whole output for one count. The error continues "the engine".
pub fn parse_answer(text: &str, depth: u8) -> Result<Answer, String> {
    let mut heard = Heard::default();
    text.lines().for_each(|line| heard.add(line));
    let nodes = heard.total().ok_or("gave no total")?;
    heard.into_answer(nodes, depth, true)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_divide_must_add_up() {
        let divide = Some(vec![("a1a2".to_owned(), 3), ("a1b1".to_owned(), 5)]);
        assert_eq!(parse_answer("a1a2 3\na1b1 5\n\n8\n", 2), Ok(Answer { nodes: 8, divide }));
        assert!(parse_answer("a1a2 3\na1b1 5\n\n9\n", 2).unwrap_err().contains("not the sum"));
        assert!(parse_answer(&format!("a1a2 {0}\na1b1 {0}\n9\n", u128::MAX), 2).is_err());
        assert!(parse_answer("a1a2 3\n", 2).is_err());
    }

    #[test]
    fn a_labelled_total_outranks_a_bare_number() {
        assert_eq!(parse_answer("Nodes: 400\n12\n", 2), Ok(Answer { nodes: 400, divide: None }));
    }

    proptest! {
        #[test]
        fn any_chatter_before_the_total_leaves_it_alone(chatter in "(\\PC|nodes|e2e4|perft|[0-9,=: -]){0,12}") {
            let mut heard = Heard::default();
            heard.add(&chatter);
            heard.add("Nodes searched: 400");
            prop_assert_eq!(heard.total(), Some(400));
        }
    }
}
