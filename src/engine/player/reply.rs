//! One line of a searching engine's output.

use crate::search::play::Evaluation;

/// What a line says. Words that are unknown or out of place are passed over, as UCI asks.
#[derive(Debug, PartialEq, Eq)]
pub enum Reply<'a> {
    Info(Info<'a>),
    /// About a line that is not the engine's first choice, and its rank from 2.
    Lesser(u64, Info<'a>),
    /// The move is empty if the engine named none.
    BestMove(&'a str),
    /// Chatter.
    Other,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Info<'a> {
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    pub evaluation: Option<Evaluation>,
    /// The evaluation is only a bound, from a search that failed high or low.
    pub is_bound: bool,
    pub line: Vec<&'a str>,
}

/// The words that end a `pv`.
const KEYWORDS: [&str; 20] = [
    "depth",
    "seldepth",
    "time",
    "nodes",
    "pv",
    "multipv",
    "score",
    "currmove",
    "currmovenumber",
    "hashfull",
    "nps",
    "tbhits",
    "sbhits",
    "cpuload",
    "string",
    "refutation",
    "currline",
    "wdl",
    "bmc",
    "ebf",
];

impl Reply<'_> {
    pub fn parse(line: &str) -> Reply<'_> {
        let mut words = line.split_whitespace();
        match words.next() {
            Some("bestmove") => Reply::BestMove(words.next().unwrap_or_default()),
            Some("info") => parse_info(words),
            _ => Reply::Other,
        }
    }
}

fn parse_info<'a>(words: impl Iterator<Item = &'a str>) -> Reply<'a> {
    let mut words = words.take_while(|&word| word != "string").peekable();
    let (mut info, mut rank) = (Info::default(), 1);
    while let Some(word) = words.next() {
        let next = words.peek().copied().unwrap_or_default();
        match word {
            "depth" => info.depth = next.parse().ok(),
            "nodes" => info.nodes = next.parse().ok(),
            "cp" => info.evaluation = next.parse().ok().map(Evaluation::Cp),
            "mate" => info.evaluation = next.parse().ok().map(Evaluation::Mate),
            "lowerbound" | "upperbound" => info.is_bound = true,
            "multipv" => rank = next.parse().unwrap_or(1),
            "pv" => info.line = std::iter::from_fn(|| words.next_if(|word| !KEYWORDS.contains(word))).collect(),
            _ => {}
        }
    }
    if rank > 1 { Reply::Lesser(rank, info) } else { Reply::Info(info) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_come_in_any_order() {
        let expected = Info {
            depth: Some(7),
            nodes: Some(90),
            evaluation: Some(Evaluation::Mate(-3)),
            is_bound: true,
            line: vec!["e2e4", "e7e5"],
        };
        let line = "info  pv e2e4\te7e5 seldepth 9 depth 7 score mate -3 upperbound nodes 90 string depth 1";
        assert_eq!(Reply::parse(line), Reply::Info(expected));
    }

    #[test]
    fn other_lines_say_nothing_about_the_best_move() {
        assert!(matches!(Reply::parse("info multipv 2 score cp 5 pv a2a3"), Reply::Lesser(2, _)));
        assert_eq!(Reply::parse("info string bestmove a2a3 pv a2a3"), Reply::Info(Info::default()));
        assert_eq!(Reply::parse("info depth x score cp 99999999999 nodes"), Reply::Info(Info::default()));
        assert_eq!(Reply::parse("bestmove e7e8q ponder a2a3"), Reply::BestMove("e7e8q"));
    }
}
