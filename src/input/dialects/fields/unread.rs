//! The fields that mean nothing by their names, and hold what looks like a claim about play.

use super::{Field, Fields};
use crate::input::ClaimKind;
use crate::input::dialects::column::{self, Column};
use crate::input::dialects::{pgn, stipulation, variant};
use crate::input::draft::Draft;

impl Fields<'_> {
    pub(super) fn warn_of_unread_play(&self, draft: &mut Draft, has_counts: bool) {
        let Some(position) = draft.position else { return };
        // In a perft suite, moves have a warning of their own. In a list of games they are about other positions.
        let is_test = !has_counts && draft.game.is_none();
        let has_mate =
            draft.claims.mate.is_some() || draft.solution.as_ref().is_some_and(|it| it.stated_mate.is_some());
        let after_first = draft.solution.as_ref().filter(|game| game.plies() > 0).map(|game| *game.at(1));
        for field @ &Field { name, value, .. } in self.all.iter().filter(|field| field.column == Column::Other) {
            let ignore = || column::flag("ignore", name);
            let is_legal =
                || [Some(position), after_first].iter().flatten().any(|it| pgn::starts_with_legal_move(it, value));
            if variant::is_other_game(&value) {
                let reason = format!("{value} is a variant with other rules; {} leaves it out", ignore());
                draft.warn(field.unchecked(ClaimKind::Unknown, reason));
            } else if is_test && is_legal() {
                let reason = format!(
                    "it holds legal moves; {} reads it, and {} leaves it out",
                    column::flag("bm", name),
                    ignore()
                );
                draft.warn(field.unchecked(ClaimKind::Play, reason));
            } else if is_test && !has_mate && stipulation::find(&value, position.turn()).is_some() {
                let reason = format!("{value} may claim a mate; {} leaves it out", ignore());
                draft.warn(field.unchecked(ClaimKind::Play, reason));
            }
        }
    }
}
