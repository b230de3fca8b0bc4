//! What one line of an engine's perft output says.

use crate::chess::Square;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line {
    /// A move as the engine spells it, and the count below it.
    Move(String, u128),
    /// `Nodes searched: 400`, `Total 400` and the like.
    Total(u128),
    /// A number alone, which is the total unless a labelled one is given.
    Number(u128),
    Ready,
    /// The engine has taken the command for a search, or says that it does not know it.
    Refusal,
    /// A blank line, or `info`.
    Remark,
    Other,
}

const LABELS: [&str; 7] = ["nodes", "node", "leaves", "positions", "total", "result", "count"];
const FILLERS: [&str; 8] = ["searched", "visited", "counted", "leaf", "number", "of", "is", "perft"];

impl Line {
    pub fn parse(text: &str) -> Line {
        let words = words_of(text);
        let words: Vec<&str> = words.split_whitespace().collect();
        let has = |wanted: &[&str]| words.iter().any(|word| is_one_of(word, wanted));
        match words[..] {
            [] if text.trim().is_empty() => Line::Remark,
            [.., "readyok"] => Line::Ready,
            ["bestmove", played, ..] if is_move(played) => Line::Refusal,
            ["info", ..] if has(&["pv", "score"]) => Line::Refusal,
            _ if has(&["unknown", "unrecognized", "unrecognised"]) && has(&["command"]) => Line::Refusal,
            [word] if !text.contains('-') && word.parse::<u128>().is_ok() => {
                word.parse().map_or(Line::Other, Line::Number)
            }
            _ => divide_entry(&words).or_else(|| total(&words, text).map(Line::Total)).unwrap_or(match words[..] {
                ["info" | "bestmove", ..] => Line::Remark,
                _ => Line::Other,
            }),
        }
    }
}

/// `text` with punctuation turned to spaces, but for that inside `8,902`, `0.5`, `e2-e4`, `a7a8=Q` and `O-O`.
fn words_of(text: &str) -> String {
    let bytes = text.as_bytes();
    let digits_from = |index: usize| bytes[index..].iter().take(4).take_while(|byte| byte.is_ascii_digit()).count();
    let mut words = String::with_capacity(text.len());
    for (index, &byte) in bytes.iter().enumerate() {
        let before = index.checked_sub(1).map_or(b' ', |index| bytes[index]);
        let after = bytes.get(index + 1).copied().unwrap_or(b' ');
        match byte {
            b',' | b'_' | b'\'' if before.is_ascii_digit() && digits_from(index + 1) == 3 => {}
            b'-' | b'=' if before.is_ascii_digit() && after.is_ascii_alphabetic() => {}
            b'.' if before.is_ascii_digit() && after.is_ascii_digit() => words.push('.'),
            b'-' if before == b'O' && after == b'O' => words.push('-'),
            _ => words.push(if byte.is_ascii_alphanumeric() { char::from(byte) } else { ' ' }),
        }
    }
    words
}

fn is_one_of(word: &str, wanted: &[&str]) -> bool {
    wanted.iter().any(|wanted| word.eq_ignore_ascii_case(wanted))
}

fn is_move(word: &str) -> bool {
    let is_square = |range| word.get(range).is_some_and(|name: &str| Square::from_name(&name.to_lowercase()).is_some());
    let has_sound_end = word.len() == 4 || word.len() == 5 && word.ends_with(|c: char| c.is_ascii_alphabetic());
    matches!(word, "O-O" | "O-O-O") || has_sound_end && is_square(0..2) && is_square(2..4)
}

/// `e2e4: 20`, `e2e4 20`, `move 3: e2e4 nodes: 20`.
fn divide_entry(words: &[&str]) -> Option<Line> {
    let index = words.iter().position(|word| is_move(word))?;
    Some(Line::Move(words[index].to_owned(), number_after(words, index)?))
}

/// The number that follows the word at `index`, beyond any labels.
fn number_after(words: &[&str], index: usize) -> Option<u128> {
    words[index + 1..].iter().take(8).find(|word| !is_one_of(word, &LABELS) && !is_one_of(word, &FILLERS))?.parse().ok()
}

fn total(words: &[&str], text: &str) -> Option<u128> {
    let is_rate =
        |index: usize| words.get(index + 1).is_some_and(|word| is_one_of(word, &["s", "sec", "second", "per"]));
    let labels = || (0..words.len()).filter(|&index| is_one_of(words[index], &LABELS) && !is_rate(index));
    // `400 nodes`, but not the depth of `depth 2 nodes 400`.
    let number_before = |index: usize| {
        let owner = index.checked_sub(2).map(|index| words[index]);
        let is_free = owner.is_none_or(|word| is_one_of(word, &FILLERS) || word.parse::<u8>().is_ok());
        words[index.checked_sub(1)?]
            .parse()
            .ok()
            .filter(|_| is_free && !owner.is_some_and(|word| is_one_of(word, &["perft"])))
    };
    labels().find_map(|index| number_before(index).or_else(|| number_after(words, index))).or_else(|| match words {
        [name, depth, nodes, ..] if is_one_of(name, &["perft"]) && depth.parse::<u8>().is_ok() => nodes.parse().ok(),
        // Without the colon it is an echo of the command.
        [name, nodes] if is_one_of(name, &["perft"]) && text.contains(':') => nodes.parse().ok(),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn totals_are_read_however_they_are_labelled() {
        for text in [
            "Nodes searched: 8902",
            "Total: 8902",
            "Total 8902",
            "total nodes = 8,902",
            "Nodes: 8902  Time: 12 ms  NPS: 741833",
            "8902 nodes 741833 nps",
            "Searched 8902 nodes in 0.012 s",
            "info depth 3 nodes 8902 time 12",
            "perft 3 nodes 8902",
            "perft(3) = 8902",
            "Perft: 8902",
            "Total number of leaf nodes: 8_902",
        ] {
            assert_eq!(Line::parse(text), Line::Total(8902), "{text}");
        }
        assert_eq!(Line::parse("8902"), Line::Number(8902));
    }

    #[test]
    fn times_rates_and_echoes_are_no_totals() {
        let too_large = "9".repeat(40);
        for text in ["Nodes/second: 741833", "Total time: 12", "741833 nodes/s", "perft 3", "0.012", "-1", "Moves: 20"]
        {
            assert_eq!(Line::parse(text), Line::Other, "{text}");
        }
        assert_eq!(Line::parse(&too_large), Line::Other);
        assert_eq!(Line::parse("info string NNUE enabled"), Line::Remark);
    }

    #[test]
    fn divide_lines_are_read_however_they_are_laid_out() {
        for text in ["e2e4: 20", "e2e4 20", "e2e4 - 20", "e2-e4=20", "move 3 : e2e4 : 20", "move: e2e4  nodes: 20"] {
            assert_eq!(Line::parse(text), Line::Move("e2e4".to_owned(), 20), "{text}");
        }
        assert_eq!(Line::parse("a7b8=Q: 1"), Line::Move("a7b8Q".to_owned(), 1));
        assert_eq!(Line::parse("O-O-O 7"), Line::Move("O-O-O".to_owned(), 7));
    }

    #[test]
    fn a_search_is_not_taken_for_a_count() {
        for text in ["info depth 1 score cp 9 nodes 21 pv e2e4", "bestmove e2e4", "Unknown command: 'perft 2'."] {
            assert_eq!(Line::parse(text), Line::Refusal, "{text}");
        }
    }
}
