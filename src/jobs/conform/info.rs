//! Whether a line of UCI is well formed. Fields that the protocol does not name are passed over, as it asks.

use crate::chess::Position;
use crate::notation::uci;

const NUMBERS: [&str; 11] = [
    "depth",
    "seldepth",
    "time",
    "nodes",
    "multipv",
    "currmovenumber",
    "hashfull",
    "nps",
    "tbhits",
    "sbhits",
    "cpuload",
];

/// What follows "the engine sends".
pub fn flaw_in_info(line: &str, position: &Position) -> Option<String> {
    let words = line.strip_prefix("info ")?.split_whitespace().take_while(|&word| word != "string");
    let words = Vec::from_iter(words);
    (0..words.len()).find_map(|index| match words[index..] {
        ["score", "cp" | "mate", value, ..] if value.parse::<i32>().is_ok() => None,
        ["score", "lowerbound" | "upperbound", "cp" | "mate", ..] => None,
        ["score", ..] => Some("a score that is not `cp` or `mate` and a whole number".to_owned()),
        [name, value, ..] if NUMBERS.contains(&name) && value.parse::<u64>().is_ok() => None,
        [name, ..] if NUMBERS.contains(&name) => Some(format!("a `{name}` that is no whole number")),
        ["pv", ref rest @ ..] => {
            let mut reached = *position;
            let mut is_illegal =
                |word: &&str| uci::find(&reached, word).map(|played| reached = reached.after(played)).is_none();
            let is_move = |word: &&str| word.contains(|c: char| c.is_ascii_digit());
            rest.iter()
                .copied()
                .take_while(is_move)
                .find(&mut is_illegal)
                .map(|word| format!("a line with the illegal move '{word:.20}'"))
        }
        _ => None,
    })
}

/// What follows "an option with".
pub fn flaw_in_option(line: &str) -> Option<&'static str> {
    let Some((_, rest)) = line.strip_prefix("option name ").and_then(|rest| rest.split_once(" type ")) else {
        return Some("no name or no type");
    };
    let words = Vec::from_iter(rest.split_whitespace());
    let value = |name: &str| words.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1]);
    let number = |name| value(name)?.parse::<f64>().ok();
    match words.first().copied().unwrap_or_default() {
        "spin" => {
            let is_within = || Some((number("min")?..=number("max")?).contains(&number("default")?));
            (is_within() != Some(true)).then_some("no default between a min and a max")
        }
        "check" => {
            (!matches!(value("default"), Some("true" | "false"))).then_some("a default that is not true or false")
        }
        "combo" | "string" | "button" => None,
        _ => Some("an unknown type"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_flawed_lines_are_named() {
        for (line, is_flawed) in [
            ("info depth 2 score cp -3 upperbound wdl 1 2 3 pv e2e4 e7e5 nodes 9 string depth x", false),
            ("info depth 2 score 0.35 pv e2e4", true),
            ("info nodes 1,000", true),
            ("info time", true),
            ("info pv e2e4 e2e4", true),
            ("info pv Nf3", true),
        ] {
            assert_eq!(flaw_in_info(line, &Position::start()).is_some(), is_flawed, "{line}");
        }
        let option = |rest: &str| flaw_in_option(&format!("option name A b type {rest}")).is_some();
        let rests = ["spin default 1 min 1 max 9", "button", "spin default 0 min 1 max 9", "check default 1", "int"];
        assert_eq!(rests.map(option), [false, false, true, true, true]);
    }
}
