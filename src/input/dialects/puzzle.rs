//! Puzzles: a mate that is stated in words, and Lichess's form, whose FEN comes before the opponent's move.

use crate::chess::{Color, Move};
use crate::input::draft::{Draft, Outcome};
use crate::notation::{Word, moves};

/// The theme `mateIn5` also stands for every longer mate.
const LONGEST_THEME: i32 = 5;
const NUMBERS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

/// Plays the first move of `solution`, and claims the others.
pub fn read_lichess(draft: &mut Draft, solution: Word, themes: Word) -> Outcome {
    let Some(before) = draft.position else { return Ok(()) };
    let line: Vec<Move> = moves::read_line(before, solution).collect::<Result<_, _>>()?;
    let [opponent, best, ..] = line[..] else {
        return Err(solution.fault("puzzle", "a puzzle needs the opponent's move and at least one in reply"));
    };
    if line.len() % 2 == 1 {
        let message = "the first of the moves is read as the opponent's, as Lichess has it, though the last is too";
        draft.warn(solution.fault("puzzle", message));
    }
    draft.restart_at(before.after(opponent));
    let claims = &mut draft.claims;
    (claims.best_moves, claims.line, claims.is_puzzle) = (vec![best], line[1..].to_vec(), true);
    claims.mate = stated_mate(&themes, !before.turn()).map(|moves| match moves {
        LONGEST_THEME => LONGEST_THEME.max((line.len() / 2) as i32),
        moves => moves,
    });
    Ok(())
}

/// The claim of "Mate in Two", "mateIn2" or "White mates in 2", for a position with `turn` to move.
pub fn stated_mate(text: &str, turn: Color) -> Option<i32> {
    let is_gap = |c: char| matches!(c, ' ' | '_' | '-');
    let number = |word: Word| {
        let spelt = NUMBERS.iter().position(|name| name.eq_ignore_ascii_case(&word)).map(|index| index as u8 + 1);
        spelt.or_else(|| word.parse::<u8>().ok())
    };
    memchr::memchr2_iter(b'm', b'M', text.as_bytes()).find_map(|start| {
        let (before, rest) = Word::whole(text).cut(start);
        let rest = rest.after("mate")?;
        let rest = rest.after("s").unwrap_or(rest).skip(is_gap).after("in")?.skip(is_gap);
        let (moves, rest) = rest.until(|c| !c.is_alphanumeric());
        let moves = i32::from(number(moves)?);
        // "Mate in 2 or 3" names a collection, and a helpmate is no forced mate.
        let other = ["or", "and", "to", "-", "/", "&"].into_iter().find_map(|word| rest.skip_spaces().after(word));
        let is_range = other.and_then(|rest| number(rest.skip_spaces().until(|c| !c.is_alphanumeric()).0)).is_some();
        let lead = before[before.floor_char_boundary(start.saturating_sub(20))..].to_lowercase();
        let lead = lead.trim_end_matches(is_gap).trim_end_matches("check").trim_end_matches(is_gap);
        let is_other_kind = ["stale", "help", "self", "reflex", "no", "avoid"]
            .iter()
            .any(|kind| lead.strip_suffix(kind).is_some_and(|earlier| !earlier.ends_with(char::is_alphabetic)));
        let waiting = if turn == Color::White { "black" } else { "white" };
        let sign = if lead.trim_end_matches(" to").ends_with(waiting) { -1 } else { 1 };
        (!is_range && !is_other_kind).then_some(sign * moves)
    })
}
