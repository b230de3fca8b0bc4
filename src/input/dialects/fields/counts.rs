//! The fields that hold perft counts, and the columns of the Chess Programming Wiki's tables.

use super::{Field, Fields};
use crate::chess::Square;
use crate::input::ClaimKind;
use crate::input::dialects::column::{self, Column};
use crate::input::dialects::{epd, layout};
use crate::input::draft::{Draft, Outcome};
use crate::notation::{Diagnostic, Word, moves, number};

impl Fields<'_> {
    /// The depth that the fields give, or else `outer`.
    pub fn depth(&self, outer: Option<u8>) -> Result<Option<u8>, Diagnostic> {
        let mut depths = self.all.iter().filter(|field| field.column == Column::Depth);
        match (depths.next(), depths.next()) {
            (_, Some(second)) => {
                Err(second.value.fault("depth", "the record has two depths, so its counts cannot be matched to them"))
            }
            (Some(depth), None) => number::depth(depth.value).map(Some),
            (None, None) => Ok(outer),
        }
    }

    /// `outer` is the depth for a count that has none beside it.
    pub fn read_counts(&self, draft: &mut Draft, outer: Option<u8>) -> Outcome {
        let claimed = if self.get(Column::Expected).is_some() { Column::Expected } else { Column::Nodes };
        let depth = self.depth(outer)?;
        let numbered = |index| self.get(Column::Numbered(index)).map(|field| field.value);
        let is_shifted = draft.position.is_some_and(|position| layout::depth_of_first(&position, numbered) == Some(1));
        if let Some(first) = numbered(0).filter(|_| is_shifted) {
            let message = "the keys start at 0, but '0' has the count at depth 1, so each is read as one deeper";
            draft.warn(first.fault("guessed-layout", message));
        }
        let at = |depth: u32, word: Word| number::depth(Word { text: &depth.to_string(), start: word.start });
        for field @ &Field { column, value, .. } in &self.all {
            match column {
                // A label says more than the header does.
                _ if field.is_labelled_count() => epd::read_counts(draft, value)?,
                Column::CountAt(depth) => draft.count(at(depth, value)?, value)?,
                Column::Numbered(index) => draft.count(at(index.saturating_add(is_shifted.into()), value)?, value)?,
                _ if column == claimed => {
                    let no_depth = || value.fault("count", format!("the count {value} has no depth"));
                    draft.count(depth.ok_or_else(no_depth)?, value)?
                }
                _ => {}
            }
        }
        if let Some(field) = self.get(Column::Depth).filter(|_| !depth.is_some_and(|depth| draft.has_count(depth))) {
            return Err(field.value.fault("count", format!("depth {} has no count", field.value)));
        }
        let only_depth = if let [only] = draft.claims.counts[..] { Some(only.depth) } else { None };
        let depth = depth.filter(|&depth| draft.has_count(depth)).or(only_depth);
        self.warn_of_unread(draft, depth.is_some());
        self.all.iter().try_for_each(|field| match (field.column, depth) {
            (Column::Stat(stat), Some(depth)) if !is_gap(field.value) => {
                draft.stat(depth, stat, field.value).map_err(|error| field.name_in(error))
            }
            _ => Ok(()),
        })
    }

    /// The fields that share a reason share a warning, which names them all.
    fn warn_of_unread(&self, draft: &mut Draft, has_one_depth: bool) {
        let has_counts = !draft.claims.counts.is_empty();
        let lacks_count = self.get(Column::SearchDepth).is_some()
            && !has_counts
            && !draft.is_tactical()
            && draft.solution.is_none()
            && !self.all.iter().any(|field| column::is_of_search(field.name));
        let is_like_stat =
            |name: &str| ["check", "mate", "capture", "castl", "promo"].iter().any(|it| name.contains(it));
        let reason = |field: &Field| match field.column {
            Column::Stat(_) if !has_one_depth && number::is_count(field.value) => {
                Some("it does not belong to one count and its depth")
            }
            Column::Results if field.value.contains(|c: char| c.is_ascii_digit()) && !field.is_labelled_count() => {
                Some("its counts need labels, such as 'D2 400'")
            }
            Column::Other if lacks_count && number::is_count(field.value) => {
                Some("a column of counts is named 'nodes', or given with --columns nodes=NAME")
            }
            Column::Other
                if has_one_depth && number::is_count(field.value) && is_like_stat(&column::plain(field.name)) =>
            {
                Some("it is not one of the columns of 'perft --stats'")
            }
            Column::Other if has_counts && moves::split(field.value).next().is_some_and(moves::is_move) => {
                Some("moves that lead to a count are named 'moves'")
            }
            _ => None,
        };
        let unread: Vec<(&Field, &str)> = self.all.iter().filter_map(|field| Some((field, reason(field)?))).collect();
        for group in unread.chunk_by(|one, other| one.1 == other.1) {
            let (first, reason) = group[0];
            let others: Vec<String> = group[1..].iter().map(|(field, _)| Word::whole(field.name).to_string()).collect();
            let others = if others.is_empty() { String::new() } else { format!("; nor are {}", others.join(", ")) };
            draft.warn(first.unchecked(ClaimKind::Count, format_args!("{reason}{others}")));
        }
    }
}

/// A dash, or the square that `ep` holds where it is a field of the FEN.
fn is_gap(value: Word) -> bool {
    value.chars().count() <= 2 && !value.contains(|c: char| c.is_ascii_digit()) || Square::from_name(&value).is_some()
}
