//! What one line of an engine's perft output says.

use crate::chess::Square;

/// What may stand between groups of three digits, beside `,`, `_`, `'` and the spaces of Unicode.
/// A dot may also begin a fraction, and a space the next number, so both have to be shown by a probe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Grouping {
    #[default]
    Plain,
    Dots,
    Spaces,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line {
    /// A move as the engine spells it, and the count below it.
    Move(String, u128),
    /// `Nodes searched: 400`, `Total 400` and the like.
    Total(u128),
    /// A number alone.
    Number(u128),
    /// The engine has taken the command for a search.
    Search,
    /// It says that it does not know a command.
    Refusal,
    /// A blank line, or `info string`.
    Remark,
    Other,
}

/// A place for a number in a line, told by the word before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    /// The letters of that word; for a line that starts with numbers, of the word after them.
    label: String,
    is_at_start: bool,
    /// The numbers between the word, or the start of the line, and this one.
    skipped: usize,
}

const LABELS: [&str; 7] = ["nodes", "node", "leaves", "positions", "total", "result", "count"];
const FILLERS: [&str; 8] = ["searched", "visited", "counted", "leaf", "number", "of", "is", "perft"];
const OBJECTIONS: [&str; 7] = ["unknown", "unrecognized", "unrecognised", "illegal", "invalid", "unexpected", "error"];

impl Line {
    pub fn parse(text: &str, grouping: Grouping) -> Line {
        let text = shown(text);
        let words = words_of(&text, grouping);
        let words: Vec<&str> = words.split_whitespace().collect();
        let has = |wanted: &[&str]| words.iter().any(|word| is_one_of(word, wanted));
        let is_digit = |c: char| c.is_ascii_digit();
        match words[..] {
            [] if text.is_empty() => Line::Remark,
            ["bestmove", played, ..] if read_move(played).is_some() => Line::Search,
            ["info", ..] if has(&["pv", "score"]) => Line::Search,
            _ if has(&OBJECTIONS) && has(&["command", "move", "perft", "divide"]) => Line::Refusal,
            // The empty rank of a board is a number too, but not alone.
            [word] if text.starts_with(is_digit) && text.ends_with(is_digit) => {
                word.parse().map_or(Line::Other, Line::Number)
            }
            _ => divide_entry(&words).or_else(|| total(&words, &text).map(Line::Total)).unwrap_or(match words[..] {
                ["info", "string", ..] | ["bestmove", ..] => Line::Remark,
                _ => Line::Other,
            }),
        }
    }
}

/// Each whole number in `text`, with its place.
pub fn numbers(text: &str, grouping: Grouping) -> Vec<(Slot, u128)> {
    let words = words_of(&shown(text), grouping);
    let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let letters = |word: &str| word.chars().filter(char::is_ascii_alphabetic).collect::<String>();
    let first_word = words.split_whitespace().find(|word| !is_number(word)).unwrap_or_default();
    let mut slot = Slot { label: letters(first_word), is_at_start: true, skipped: 0 };
    let mut numbers = Vec::new();
    for word in words.split_whitespace() {
        if is_number(word) {
            numbers.extend(word.parse().ok().map(|number| (slot.clone(), number)));
            slot.skipped += 1;
        } else {
            slot = Slot { label: letters(word), is_at_start: false, skipped: 0 };
        }
    }
    numbers
}

/// What a terminal would show: no colours, and nothing that a carriage return has written over.
fn shown(text: &str) -> String {
    anstream::adapter::strip_str(text.rsplit('\r').next().unwrap_or(text)).to_string().trim().to_owned()
}

/// `text` with punctuation turned to spaces, but for that inside `8,902`, `0.5`, `e2-e4`, `a7a8=Q` and `O-O`.
fn words_of(text: &str, grouping: Grouping) -> String {
    let chars: Vec<char> = text.chars().collect();
    let digits_from = |index: usize| chars.iter().skip(index).take(4).take_while(|c| c.is_ascii_digit()).count();
    let mut words = String::with_capacity(text.len());
    // Whether the word so far is a number that a group of digits may continue.
    let mut is_number = false;
    for (index, &c) in chars.iter().enumerate() {
        let before = index.checked_sub(1).map_or(' ', |index| chars[index]);
        let after = chars.get(index + 1).copied().unwrap_or(' ');
        let is_separator = match c {
            ',' | '_' | '\'' => true,
            '.' => grouping == Grouping::Dots,
            ' ' => grouping == Grouping::Spaces,
            _ => !c.is_ascii(),
        };
        // India writes 1,97,281.
        let is_pair = c == ',' && digits_from(index + 1) == 2 && chars.get(index + 3) == Some(&',');
        let kept = match c {
            _ if is_number && is_separator && (digits_from(index + 1) == 3 || is_pair) => continue,
            '-' | '=' if before.is_ascii_digit() && after.is_ascii_alphabetic() => continue,
            '.' if before.is_ascii_digit() && after.is_ascii_digit() => c,
            '-' if matches!((before, after), ('O', 'O') | ('0', '0')) => c,
            _ if c.is_ascii_alphanumeric() => c,
            _ => ' ',
        };
        is_number = kept.is_ascii_digit() && (is_number || words.is_empty() || words.ends_with(' '));
        words.push(kept);
    }
    words
}

fn is_one_of(word: &str, wanted: &[&str]) -> bool {
    wanted.iter().any(|wanted| word.eq_ignore_ascii_case(wanted))
}

/// Coordinates or `O-O`, without the piece and the `x` of long algebraic notation.
fn read_move(word: &str) -> Option<String> {
    if matches!(word, "O-O" | "O-O-O" | "0-0" | "0-0-0") {
        return Some(word.replace('0', "O"));
    }
    let has_piece = word.starts_with(['K', 'Q', 'R', 'B', 'N', 'P']) && word[1..].starts_with(char::is_lowercase);
    let played = word[usize::from(has_piece)..].replacen('x', "", 1);
    let is_square =
        |range| played.get(range).is_some_and(|name: &str| Square::from_name(&name.to_lowercase()).is_some());
    let has_sound_end = played.len() == 4 || played.len() == 5 && played.ends_with(|c: char| c.is_ascii_alphabetic());
    (has_sound_end && is_square(0..2) && is_square(2..4)).then_some(played)
}

/// `e2e4: 20`, `e2e4 20`, `move 3: e2e4 nodes: 20`.
fn divide_entry(words: &[&str]) -> Option<Line> {
    let (index, played) = words.iter().enumerate().find_map(|(index, word)| Some((index, read_move(word)?)))?;
    Some(Line::Move(played, number_after(words, index)?))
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

    fn parse(text: &str) -> Line {
        Line::parse(text, Grouping::Plain)
    }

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
            assert_eq!(parse(text), Line::Total(8902), "{text}");
        }
        assert_eq!(parse("8902"), Line::Number(8902));
    }

    #[test]
    fn times_rates_and_echoes_are_no_totals() {
        let too_large = "9".repeat(40);
        for text in ["Nodes/second: 741833", "Total time: 12", "741833 nodes/s", "perft 3", "0.012", "-1", "Moves: 20"]
        {
            assert_eq!(parse(text), Line::Other, "{text}");
        }
        assert_eq!(parse(&too_large), Line::Other);
        assert_eq!(parse("info string NNUE enabled"), Line::Remark);
    }

    #[test]
    fn divide_lines_are_read_however_they_are_laid_out() {
        for text in ["e2e4: 20", "e2e4 20", "e2e4 - 20", "e2-e4=20", "move 3 : e2e4 : 20", "move: e2e4  nodes: 20"] {
            assert_eq!(parse(text), Line::Move("e2e4".to_owned(), 20), "{text}");
        }
        assert_eq!(parse("a7b8=Q: 1"), Line::Move("a7b8Q".to_owned(), 1));
        assert_eq!(parse("O-O-O 7"), Line::Move("O-O-O".to_owned(), 7));
    }

    #[test]
    fn long_algebraic_moves_are_read_as_coordinates() {
        for (text, played) in [("Ng1-f3 7", "g1f3"), ("Bb5xc6+: 7", "b5c6"), ("B2B4 7", "B2B4"), ("0-0: 7", "O-O")] {
            assert_eq!(parse(text), Line::Move(played.to_owned(), 7), "{text}");
        }
    }

    #[test]
    fn digits_are_grouped_in_many_ways() {
        for number in ["197,281", "1,97,281", "197'281", "197\u{202f}281", "\x1b[1;32m197281\x1b[0m"] {
            assert_eq!(parse(&format!("Nodes: {number}")), Line::Total(197_281), "{number}");
        }
        assert_eq!(Line::parse("4.865.609", Grouping::Dots), Line::Number(4_865_609));
        assert_eq!(Line::parse("e2e4 405 385", Grouping::Spaces), Line::Move("e2e4".to_owned(), 405_385));
        assert_eq!(parse("e2e4 405 385"), Line::Move("e2e4".to_owned(), 405));
        assert_eq!(parse("Total: 1.234 s"), Line::Other);
    }

    #[test]
    fn a_search_a_refusal_and_a_board_are_not_taken_for_a_count() {
        for text in ["info depth 1 score cp 9 nodes 21 pv e2e4", "bestmove e2e4"] {
            assert_eq!(parse(text), Line::Search, "{text}");
        }
        for text in ["Unknown command: 'perft 2'.", "Illegal move: perft 2"] {
            assert_eq!(parse(text), Line::Refusal, "{text}");
        }
        assert_eq!(parse("6  . . . . . . . ."), Line::Other);
    }

    #[test]
    fn a_slot_does_not_depend_on_the_numbers_round_it() {
        let slot_of =
            |text, wanted| numbers(text, Grouping::Plain).into_iter().find(|&(_, number)| number == wanted).unwrap().0;
        assert_eq!(slot_of("Tiefe 2: 400 (0.01 s)", 400), slot_of("Tiefe 3: 8902 (12 s)", 8902));
        assert_eq!(slot_of("2:\t0\t400", 400), slot_of("3:\t1.5\t8902", 8902));
        assert_ne!(slot_of("Tiefe 2: 400", 400), slot_of("Zeit 2: 400", 400));
    }
}
