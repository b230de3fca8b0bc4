//! The fields that give a record its position, and its claims about play.

use super::{Field, Fields};
use crate::chess::{CastlingMode, Position};
use crate::input::ClaimKind;
use crate::input::dialects::column::Column;
use crate::input::dialects::{epd, pgn, puzzle};
use crate::input::draft::{Draft, Outcome};
use crate::input::game::Game;
use crate::notation::Diagnostic;

impl Fields<'_> {
    /// Reads all but the counts. With no FEN, the position is the one that `draft` has, or that the moves lead to.
    pub fn read_play(&self, draft: &mut Draft, has_counts: bool, castling: CastlingMode) -> Outcome {
        if let Some(id) = self.get(Column::Id) {
            draft.name(&id.value);
        }
        if let Some(fen) = self.get(Column::Fen) {
            epd::read_alone(draft, fen.value, castling)?;
        }
        let has_counts = has_counts || !draft.claims.counts.is_empty() || self.0.iter().any(Field::is_labelled_count);
        let mut solution = None;
        if let Some(moves) = self.get(Column::LichessMoves) {
            let themes = self.get(Column::Themes).map(|themes| themes.value);
            puzzle::read_lichess(draft, moves.value, themes.unwrap_or_default())?;
        } else if let Some(moves) = self.get(Column::Moves) {
            solution = self.read_moves(draft, moves, has_counts, castling).map_err(|error| moves.name_in(error))?;
        }
        let position = draft.position.ok_or_else(|| Diagnostic::new("no-position", "the record has no FEN"))?;
        for field @ &Field { column, value, .. } in &self.0 {
            match column {
                Column::MoveList(opcode) => draft.move_list(opcode, &position, value)?,
                Column::Variation => draft.variation(&position, value),
                Column::Mate => match puzzle::stated_mate(&value, position.turn()) {
                    Some(moves) => draft.claim_mate(moves, value)?,
                    None => draft.mate(value).map_err(|error| field.name_in(error))?,
                },
                Column::Solution => match pgn::read_cell(draft, value, Some(position), castling) {
                    Ok(game) => solution = Some(game),
                    Err(error) => draft.warn(field.unchecked(ClaimKind::Play, error)),
                },
                _ => {}
            }
        }
        // In a perft suite or a list of games, "mate in 1" only tells why an entry was chosen.
        if draft.claims.mate.is_none() && draft.game.is_none() && !has_counts {
            draft.claims.mate = self.stated_mate(&position);
        }
        solution.inspect(|game| draft.claim_solution(game));
        if draft.claims.is_puzzle {
            let rating = self.get(Column::Rating).and_then(|rating| rating.value.parse().ok());
            draft.claims.rating = rating.or(draft.claims.rating);
            self.get(Column::Themes).inspect(|themes| draft.themes(&themes.value));
        }
        Ok(())
    }

    fn stated_mate(&self, position: &Position) -> Option<i32> {
        let is_text = |field: &&Field| matches!(field.column, Column::Other | Column::Id | Column::Themes);
        self.0.iter().filter(is_text).find_map(|field| puzzle::stated_mate(&field.value, position.turn()))
    }

    /// Moves are the history of the FEN, the solution of its mate, the way to the position that the other
    /// claims are about, or else a game. Gives them if they are a solution.
    fn read_moves(
        &self,
        draft: &mut Draft,
        moves: Field,
        has_counts: bool,
        castling: CastlingMode,
    ) -> Result<Option<Game>, Diagnostic> {
        let fen = draft.position;
        if moves.value.is_digits() {
            draft.warn(moves.unchecked(ClaimKind::Play, "it is a number, and no list of moves"));
            return Ok(None);
        }
        if let Some(fen) = fen
            && let Ok(game) = pgn::read_cell(&mut Draft::default(), moves.value, None, castling)
            && let Some(ply) = game.ply_of(&fen).filter(|_| !game.at(0).repeats(&fen))
        {
            draft.claims.occurrences = Some(game.occurrences(ply));
            return Ok(None);
        }
        if draft.is_tactical() || !draft.claims.counts.is_empty() {
            draft.warn(
                moves.unchecked(ClaimKind::Play, "the claims in the FEN's own cell are taken to be about the FEN"),
            );
            return Ok(None);
        }
        let is_mate = self.get(Column::Mate).is_some() || fen.and_then(|fen| self.stated_mate(&fen)).is_some();
        let is_about_play = |field: &Field| field.column.holds_moves() && field.column != Column::Moves;
        let has_claims = has_counts || is_mate || self.0.iter().any(is_about_play);
        let game = match pgn::read_cell(draft, moves.value, fen, castling) {
            Err(error) if fen.is_some() && !has_claims => {
                draft.warn(Diagnostic { span: error.span.clone(), ..moves.unchecked(ClaimKind::Play, error) });
                return Ok(None);
            }
            game => game?,
        };
        if fen != Some(*game.at(0)) {
            draft.restart_at(*game.at(0));
        }
        if is_mate && !has_counts && game.is_set_up() {
            return Ok(Some(game));
        }
        if has_claims {
            draft.go_to(&game, game.plies());
        } else {
            draft.game = Some(Box::new(game));
        }
        Ok(None)
    }
}
