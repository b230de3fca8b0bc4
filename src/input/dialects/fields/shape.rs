//! What the names of a record's fields say when they are taken together.

use crate::input::dialects::column::{Column, plain};
use crate::input::options::{ReadOptions, ScoresFrom};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    /// Whether each record is one of the lines that an engine found for its position.
    pub is_analysis: bool,
    /// Set if a `mate` may be given from White's side, to the side that such fields suggest.
    pub scores: Option<Option<ScoresFrom>>,
}

impl Shape {
    /// Settles the columns whose meaning depends on the others, once it is known which is the FEN.
    pub fn settle<'a>(names: impl Iterator<Item = &'a str>, columns: &mut [Column], options: &ReadOptions) -> Shape {
        let (names, is_told): (Vec<String>, Vec<bool>) = names
            .map(|name| options.role_of(name).map_or_else(|| (plain(name), false), |role| (plain(role), true)))
            .unzip();
        let has = |wanted: &[&str]| names.iter().any(|name| wanted.contains(&name.as_str()));
        let (has_fen, has_moves) = (columns.contains(&Column::Fen), columns.contains(&Column::Moves));
        let is_ours = has(&["formatversion"]) || has(&["file"]) && has(&["warnings"]);
        let is_analysis = has_fen && has(&["cp", "eval", "evaluation", "knodes", "seldepth"]);
        let is_search = is_analysis && has(&["best", "bestmove", "move", "pv", "line", "seldepth"]);
        let is_puzzle = has_fen && has(&["puzzleid", "themes", "rating"]);
        // `analyze` lists the legal moves as `moves`.
        let lists_moves = has_fen && has(&["legalmoves"]);
        let mut needs_moves = !has_fen && !has_moves;
        for preferred in ["san", "uci"] {
            let place = names.iter().position(|name| name == preferred);
            if let Some(place) = place.filter(|_| std::mem::take(&mut needs_moves)) {
                columns[place] = Column::Moves;
            }
        }
        for ((name, column), is_told) in names.iter().zip(&mut *columns).zip(is_told) {
            *column = match (*column, name.as_str()) {
                (Column::Moves, _) if lists_moves && !is_told => Column::Ignored,
                (Column::Moves, "moves") if is_puzzle || has_fen && options.first_move.is_some() => Column::PuzzleMoves,
                (column, _) if is_told => column,
                (Column::Other, "line") if is_analysis && !is_ours => Column::Variation,
                (Column::Depth, _) if is_search => Column::SearchDepth,
                (Column::Nodes, "nodes") if is_search && !options.columns.iter().any(|it| it.role == "depth") => {
                    Column::Ignored
                }
                (Column::Other, name) if is_ours && !matches!(name, "stats" | "divide") => Column::Ignored,
                (column, _) => column,
            };
        }
        let usual = match is_analysis && !is_ours {
            // Lichess's evaluations.
            true if has(&["knodes"]) => Some(ScoresFrom::White),
            true => None,
            false => Some(ScoresFrom::Mover),
        };
        let may_be_turned = has(&["mate"]) || options.scores_from.is_some();
        Shape {
            is_analysis: is_analysis && has(&["knodes", "multipv"]),
            scores: (columns.contains(&Column::Mate) && may_be_turned).then_some(usual),
        }
    }
}
