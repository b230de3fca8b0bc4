//! The fields that give a record its position, and its claims about play.

use std::borrow::Cow;

use super::{Field, Fields};
use crate::chess::{Color, Position};
use crate::input::ClaimKind;
use crate::input::dialects::column::{self, Column};
use crate::input::dialects::stipulation::{self, Stipulation};
use crate::input::dialects::{epd, pgn, variant};
use crate::input::draft::{Draft, Outcome};
use crate::input::game::{Game, Presumed};
use crate::input::options::{FirstMove, ReadOptions};
use crate::input::sides::{self, Decision};
use crate::notation::{Diagnostic, number};

/// Lichess's theme `mateIn5` also stands for every longer mate.
const LONGEST_THEME: i32 = 5;

impl Fields<'_> {
    /// Reads all but the counts. With no FEN, the position is the one that `draft` has, or that the moves lead to.
    pub fn read_play(&self, draft: &mut Draft, has_counts: bool, options: &ReadOptions) -> Outcome {
        if let Some(id) = self.get(Column::Id) {
            draft.name(&id.value);
        }
        let options = &*self.under_variant(draft, options)?;
        if let Some(fen) = self.get(Column::Fen) {
            epd::read_alone(draft, fen.value, options)?;
        }
        let has_counts = has_counts || !draft.claims.counts.is_empty() || self.all.iter().any(Field::is_labelled_count);
        self.read_lines(draft, has_counts, options)?;
        let no_position =
            || Diagnostic::new("no-position", "the record has no FEN; --columns fen=NAME names its field");
        let start = draft.position.ok_or_else(no_position)?;
        // In a perft suite or a list of games, "mate in 1" only tells why an entry was chosen.
        if draft.game.is_none() && !has_counts {
            self.read_stated_mate(draft, start.turn(), options)?;
        }
        if let Some(game) = draft.game.as_mut().or(draft.solution.as_mut()) {
            game.result = game.result.or_else(|| self.all.iter().find_map(Field::game_result));
        }
        self.pose_beside_moves(draft, options)?;
        self.read_claims(draft, draft.position.unwrap_or(start))?;
        if draft.solution.is_some() || draft.claims.is_puzzle {
            if let Some(rating) = self.get(Column::Rating) {
                draft.rating(rating.value);
            }
            self.get(Column::Themes).inspect(|themes| draft.themes(&themes.value));
        }
        if options.reads_claims() {
            self.warn_of_unread_play(draft, has_counts);
        }
        (draft.scores, draft.is_analysis) = (self.shape.scores, self.shape.is_analysis);
        Ok(())
    }

    /// A name that is no known variant's may be that of an opening.
    fn under_variant<'o>(
        &self,
        draft: &mut Draft,
        options: &'o ReadOptions,
    ) -> Result<Cow<'o, ReadOptions>, Diagnostic> {
        let Some(field) = self.get(Column::Variant) else { return Ok(Cow::Borrowed(options)) };
        match variant::castling(field.value, options.castling) {
            Ok(castling) if castling != options.castling => {
                return Ok(Cow::Owned(ReadOptions { castling, ..options.clone() }));
            }
            Ok(_) => {}
            Err(error) if variant::is_other_game(&field.value) => return Err(error),
            Err(_) => {
                let reason = format!(
                    "{} may have other rules; {} leaves it out",
                    field.value,
                    column::flag("ignore", field.name)
                );
                draft.warn(field.unchecked(ClaimKind::Unknown, reason));
            }
        }
        Ok(Cow::Borrowed(options))
    }

    fn read_claims(&self, draft: &mut Draft, position: Position) -> Outcome {
        for field @ &Field { column, value, .. } in &self.all {
            match column {
                Column::MoveList(opcode) => draft.move_list(opcode, &position, value)?,
                Column::Variation => draft.variation(&position, value),
                Column::Mate => match stipulation::find(&value, position.turn()) {
                    Some(Stipulation::OtherKind) => return Err(stipulation::refusal(value)),
                    Some(Stipulation::Mate(_)) if draft.solution.is_some() || draft.claims.is_puzzle => {}
                    Some(Stipulation::Mate(moves)) => draft.claim_mate(moves, value)?,
                    // Data frames write whole numbers as `2.0` in a column that has gaps.
                    _ => draft
                        .mate(value.part(value.text.trim_end_matches(".0")))
                        .map_err(|error| field.name_in(error))?,
                },
                _ => {}
            }
        }
        Ok(())
    }

    fn read_stated_mate(&self, draft: &mut Draft, turn: Color, options: &ReadOptions) -> Outcome {
        let Some((field, moves)) = self.stated_mate(turn, options)? else { return Ok(()) };
        match &mut draft.solution {
            Some(game) if field.column == Column::Themes && moves == LONGEST_THEME => {
                game.stated_mate = Some(moves.max(game.plies().div_ceil(2) as i32));
            }
            Some(game) => game.stated_mate = Some(moves),
            None if self.get(Column::Mate).is_none() => draft.claims.mate = draft.claims.mate.or(Some(moves)),
            None => {}
        }
        Ok(())
    }

    /// The mate that some text claims in words.
    fn stated_mate(&self, turn: Color, options: &ReadOptions) -> Result<Option<(Field<'_>, i32)>, Diagnostic> {
        let is_text = |field: &&Field| matches!(field.column, Column::Other | Column::Id | Column::Themes);
        for &field in self.get(Column::Mate).iter().chain(self.all.iter().filter(is_text)) {
            if let Some(moves) = stipulation::mate(field.value, turn, options)? {
                return Ok(Some((field, moves)));
            }
        }
        Ok(None)
    }

    /// Other moves can only be read once it is known which position they are about, so the file has no say.
    fn pose_beside_moves(&self, draft: &mut Draft, options: &ReadOptions) -> Outcome {
        let is_move = |field: &&Field| matches!(field.column, Column::MoveList(_) | Column::Variation);
        let (Some(game), Some(field)) = (&draft.solution, self.all.iter().find(is_move)) else { return Ok(()) };
        let is_later = game.plies() > 1 && !pgn::starts_with_legal_move(game.at(0), field.value);
        let shown = if is_later { FirstMove::Opponent } else { FirstMove::Solver };
        sides::pose(draft, Decision::told(options.first_move.unwrap_or(shown)))
    }

    /// Reads the fields that hold whole lines. One of them may be a solution, and each other must agree with it, or
    /// be the history of the FEN.
    fn read_lines(&self, draft: &mut Draft, has_counts: bool, options: &ReadOptions) -> Outcome {
        let of = |column| self.all.iter().copied().filter(move |field| field.column == column);
        let mut is_taken = false;
        for field in of(Column::PuzzleMoves).chain(of(Column::Moves)).chain(of(Column::Solution)) {
            let start = draft.position;
            if field.column == Column::Moves && is_history(draft, field, options) {
                continue;
            }
            if draft.solution.is_some() || is_taken && field.column != Column::Solution {
                if options.reads_claims() && !repeats_line(draft, field, options) {
                    draft.warn(field.unchecked(ClaimKind::Play, "it is unlike the record's other moves"));
                }
                continue;
            }
            is_taken = true;
            let presumed = match field.column {
                Column::Solution => Presumed::NamedSolution,
                Column::PuzzleMoves if !has_counts => Presumed::Opponent,
                _ => {
                    self.read_moves(draft, field, has_counts, options).map_err(|error| field.name_in(error))?;
                    continue;
                }
            };
            match start.map(|start| pgn::read_cell(draft, field.value, Some(start), options)) {
                Some(Ok(game)) => draft.solution = Some(Box::new(game.presuming(presumed))),
                Some(Err(error)) if presumed == Presumed::Opponent => return Err(error),
                Some(Err(error)) => draft.warn(field.unchecked(ClaimKind::Play, error)),
                None => {}
            }
        }
        Ok(())
    }

    /// Moves are the solution of a mate, the way to the position that the other claims are about, or else a game.
    fn read_moves(&self, draft: &mut Draft, moves: Field, has_counts: bool, options: &ReadOptions) -> Outcome {
        let fen = draft.position;
        if number::is_count(moves.value) {
            draft.warn(moves.unchecked(ClaimKind::Play, "it is a number, and no list of moves"));
            return Ok(());
        }
        if draft.is_tactical() || !draft.claims.counts.is_empty() {
            draft.warn(
                moves.unchecked(ClaimKind::Play, "the claims in the FEN's own cell are taken to be about the FEN"),
            );
            return Ok(());
        }
        let is_stated = |fen: Position| matches!(self.stated_mate(fen.turn(), options), Ok(Some(_)));
        let is_mate = self.get(Column::Mate).is_some() || fen.is_some_and(is_stated);
        let is_about_play = |field: &Field| field.column.holds_moves() && field.column != moves.column;
        let has_claims = has_counts || is_mate || self.all.iter().any(is_about_play);
        let game = match pgn::read_cell(draft, moves.value, fen, options) {
            Err(error) if fen.is_some() && !has_claims => {
                draft.warn(Diagnostic { span: error.span.clone(), ..moves.unchecked(ClaimKind::Play, error) });
                return Ok(());
            }
            game => game?,
        };
        if fen != Some(*game.at(0)) {
            draft.restart_at(*game.at(0));
        }
        if is_mate && !has_counts && game.is_set_up() {
            draft.solution = Some(Box::new(game));
        } else if has_claims {
            draft.go_to(&game, game.plies());
        } else {
            draft.game = Some(Box::new(game));
        }
        Ok(())
    }
}

/// Whether the moves lead from the start position to the record's FEN.
fn is_history(draft: &mut Draft, moves: Field, options: &ReadOptions) -> bool {
    let Some(fen) = draft.position else { return false };
    let Ok(game) = pgn::read_cell(&mut Draft::default(), moves.value, None, options) else { return false };
    let ply = game.ply_of(&fen).filter(|_| !game.at(0).repeats(&fen));
    if let Some(ply) = ply.filter(|_| draft.solution.is_none()) {
        (draft.claims.occurrences, draft.ply) = (Some(game.occurrences(ply)), Some(game.ply(ply)));
    }
    ply.is_some()
}

/// Whether the field has the record's line again, perhaps in another notation or without the first move.
fn repeats_line(draft: &Draft, field: Field, options: &ReadOptions) -> bool {
    let repeats = |known: &Game, ply: usize| {
        let again = pgn::read_cell(&mut Draft::default(), field.value, Some(*known.at(ply)), options);
        again.is_ok_and(|again| known.moves().get(ply..) == Some(again.moves()))
    };
    let known = draft.solution.as_ref().or(draft.game.as_ref());
    known.is_some_and(|known| (0..=known.plies().min(1)).any(|ply| repeats(known, ply)))
}
