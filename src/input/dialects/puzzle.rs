//! Lichess puzzles, whose FEN comes before the opponent's move.

use crate::chess::Move;
use crate::input::draft::{Draft, Outcome};
use crate::notation::{Word, moves};

/// The theme `mateIn5` also stands for every longer mate.
const LONGEST_THEME: i32 = 5;

/// Plays the first move of `solution`, and claims the others.
pub fn read(draft: &mut Draft, solution: Word, themes: Word) -> Outcome {
    let Some(before) = draft.position else { return Ok(()) };
    let line: Vec<Move> = moves::read_line(before, solution).collect::<Result<_, _>>()?;
    let [opponent, best, ..] = line[..] else {
        return Err(solution.fault("puzzle", "a puzzle needs the opponent's move and at least one in reply"));
    };
    draft.restart_at(before.after(opponent));
    let claims = &mut draft.claims;
    (claims.best_moves, claims.line, claims.is_puzzle) = (vec![best], line[1..].to_vec(), true);
    let theme = themes.split_whitespace().find_map(|theme| theme.strip_prefix("mateIn")?.parse::<u8>().ok());
    claims.mate = theme.map(|moves| match i32::from(moves) {
        LONGEST_THEME => LONGEST_THEME.max((line.len() / 2) as i32),
        moves => moves,
    });
    Ok(())
}
