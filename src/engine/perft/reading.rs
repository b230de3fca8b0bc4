//! Where in an engine's output the answer stands, and when it is whole.

use super::line::{Grouping, Line, Slot, numbers};
use crate::diagnosis::Answer;

/// Which lines may hold the total. The last of them counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Total {
    /// Those with a label that engines commonly use.
    Labelled,
    /// Those with nothing but a number.
    Bare,
    /// Those with a number where the probes had their counts.
    At(Slot),
    /// None: the divide is added up.
    SumOfDivide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// After this many lines with a total, and one more for each ply if it reports every depth.
    /// It needs no ping, which an engine may drop, or answer while it counts.
    Totals { lines: usize, for_each_depth: bool },
    /// At the reply to a ping that follows the question, or when a command exits.
    Ready,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub total: Total,
    pub ending: Ending,
    pub grouping: Grouping,
}

/// The numbers in the output for one question.
#[derive(Debug, Default)]
pub struct Counts {
    pub moves: Vec<(String, u128)>,
    pub totals: Vec<u128>,
}

impl Counts {
    /// What the divide adds up to. At depth 1 a move is one node, whatever stands beside it.
    pub fn sum(&self, depth: u8) -> Option<u128> {
        self.moves.iter().try_fold(0u128, |sum, &(_, nodes)| sum.checked_add(if depth == 1 { 1 } else { nodes }))
    }

    /// With the divide, if it adds up to `nodes`.
    pub fn into_answer(self, nodes: u128, depth: u8) -> Answer {
        Answer { nodes, divide: (self.sum(depth) == Some(nodes)).then_some(self.moves) }
    }
}

impl Reading {
    pub fn whole(total: Total) -> Reading {
        Reading { total, ending: Ending::Ready, grouping: Grouping::Plain }
    }

    /// Returns whether the line meant anything.
    pub fn add(&self, counts: &mut Counts, text: &str) -> bool {
        let total = match (Line::parse(text, self.grouping), &self.total) {
            (Line::Move(played, nodes), _) => {
                counts.moves.push((played, nodes));
                return true;
            }
            (Line::Total(nodes), Total::Labelled) | (Line::Number(nodes), Total::Bare) => Some(nodes),
            (line, total) => {
                let at = |wanted| numbers(text, self.grouping).into_iter().find(|(slot, _)| slot == wanted);
                let found = if let Total::At(slot) = total { at(slot) } else { None };
                if found.is_none() && line == Line::Remark {
                    return true;
                }
                found.map(|(_, nodes)| nodes)
            }
        };
        counts.totals.extend(total);
        total.is_some()
    }

    pub fn counts(&self, lines: &[String]) -> Counts {
        let mut counts = Counts::default();
        for line in lines {
            self.add(&mut counts, line);
        }
        counts
    }

    /// The lines with a total that make an answer whole; none if only a ping tells.
    pub fn totals_needed(&self, depth: u8) -> Option<usize> {
        let Ending::Totals { lines, for_each_depth } = self.ending else { return None };
        Some(lines + if for_each_depth { depth.into() } else { 0 })
    }

    pub fn nodes(&self, counts: &Counts, depth: u8) -> Option<u128> {
        match self.total {
            Total::SumOfDivide if counts.moves.is_empty() => None,
            Total::SumOfDivide => counts.sum(depth),
            _ => counts.totals.last().copied(),
        }
    }
}

/// The total in the whole output for one count, if it stands in a form that engines commonly print.
pub fn stated_total(lines: &[String]) -> Option<u128> {
    [Total::Labelled, Total::Bare].into_iter().find_map(|total| Reading::whole(total).counts(lines).totals.pop())
}

/// The places outside a divide where `nodes` stands.
pub fn places_of(nodes: u128, lines: &[String]) -> impl Iterator<Item = Slot> {
    let others =
        lines.iter().filter(|line| !matches!(Line::parse(line, Grouping::Plain), Line::Move(..) | Line::Search));
    others
        .flat_map(|line| numbers(line, Grouping::Plain))
        .filter_map(move |(slot, number)| (number == nodes).then_some(slot))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn lines(text: &str) -> Vec<String> {
        text.lines().map(str::to_owned).collect()
    }

    #[test]
    fn a_divide_must_add_up() {
        let divide = |text: &str, nodes| Reading::whole(Total::Bare).counts(&lines(text)).into_answer(nodes, 2).divide;
        assert_eq!(divide("a1a2 3\na1b1 5", 8), Some(vec![("a1a2".to_owned(), 3), ("a1b1".to_owned(), 5)]));
        assert_eq!(divide("a1a2 3\na1b1 5", 9), None);
        assert_eq!(divide(&format!("a1a2 {0}\na1b1 {0}", u128::MAX), 9), None);
    }

    #[test]
    fn a_labelled_total_outranks_a_bare_number() {
        assert_eq!(stated_total(&lines("Nodes: 400\n12\n")), Some(400));
        assert_eq!(stated_total(&lines("a1a2 3\n")), None);
    }

    proptest! {
        #[test]
        fn any_chatter_before_the_total_leaves_it_alone(chatter in "(\\PC|nodes|e2e4|perft|[0-9,.=: -]){0,12}") {
            let output = [chatter, "Nodes searched: 400".to_owned()];
            prop_assert_eq!(stated_total(&output), Some(400));
            prop_assert!(places_of(400, &output).count() > 0);
        }
    }
}
