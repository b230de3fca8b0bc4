//! The fields that `--keep` carries into the output. A table needs its columns before its first row, so they are
//! chosen from the first records.

use std::sync::Arc;

use indexmap::IndexMap;

use super::cell::{Cell, ColumnType, Scalar};
use super::options::Keep;
use crate::notation::{Diagnostic, Word};

const MAX_COLUMNS: usize = 1024;

/// A field of a record, as its file has it.
#[derive(Clone, Debug)]
pub struct NamedCell {
    pub name: String,
    pub cell: Cell,
    /// What the file says of the column, which holds for its empty cells too.
    pub declared: Option<ColumnType>,
    /// Whether it gave the record its position, its name or a claim.
    pub is_used: bool,
}

pub type KeptColumns = Arc<[(String, ColumnType)]>;

/// What is kept of one record, or of all the positions of one game.
#[derive(Clone, Debug, Default)]
pub struct Kept {
    /// The same for all records of a run.
    pub columns: KeptColumns,
    /// One for each column, of its type.
    pub cells: Vec<Cell>,
    /// The fields that no column holds.
    pub others: Vec<NamedCell>,
}

/// The columns that the records so far call for.
pub struct Survey(IndexMap<String, Option<ColumnType>>);

impl Survey {
    pub fn new(keep: &Keep) -> Survey {
        Survey(keep.names.iter().map(|name| (name.clone(), None)).collect())
    }

    pub fn add(&mut self, field: &NamedCell) {
        let named = || self.0.keys().position(|name| name.eq_ignore_ascii_case(&field.name));
        let place = match self.0.get_index_of(&field.name).or_else(named) {
            Some(place) => place,
            None if self.0.len() < MAX_COLUMNS => self.0.insert_full(field.name.clone(), None).0,
            None => return,
        };
        let types = [self.0[place], field.declared.or_else(|| field.cell.column_type())];
        self.0[place] = types.into_iter().flatten().reduce(ColumnType::widened);
    }

    pub fn columns(self) -> KeptColumns {
        self.0.into_iter().map(|(name, found)| (name, found.unwrap_or(Scalar::Text.single()))).collect()
    }
}

impl Kept {
    /// Puts `fields` in their columns. The warnings hold what does not fit, so that no output loses it.
    pub fn arrange(fields: &[NamedCell], columns: &KeptColumns, warnings: &mut Vec<Diagnostic>) -> Kept {
        let mut kept = Kept { columns: columns.clone(), cells: vec![Cell::Null; columns.len()], others: Vec::new() };
        let mut next = 0;
        for field in fields.iter().filter(|field| field.cell != Cell::Null) {
            // Fields mostly come in the order of the columns.
            let place =
                (next..columns.len()).chain(0..next).find(|&it| columns[it].0.eq_ignore_ascii_case(&field.name));
            let cause = match place.map(|place| (place, field.cell.converted(columns[place].1))) {
                Some((place, _)) if kept.cells[place] != Cell::Null => "the record has that name twice",
                Some((place, Some(cell))) => {
                    (kept.cells[place], next) = (cell, place + 1);
                    continue;
                }
                Some(_) => "the first records gave its column another type",
                None => "the first records have no such field (name it in --keep)",
            };
            let message = format!("no column holds {} = '{}': {cause}", Word::whole(&field.name), field.cell);
            warnings.push(Diagnostic::new("not-kept", message));
            kept.others.push(field.clone());
        }
        kept
    }

    /// Each field by name. Of two with one name, the first stands.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &Cell)> {
        let other = |name: &str| self.others.iter().find(|other| other.name.eq_ignore_ascii_case(name));
        let in_columns = self.columns.iter().zip(&self.cells).map(move |((name, _), cell)| match (cell, other(name)) {
            (Cell::Null, Some(other)) => (name.as_str(), &other.cell),
            _ => (name.as_str(), cell),
        });
        let has_no_column = |other: &&NamedCell| !self.columns.iter().any(|it| it.0.eq_ignore_ascii_case(&other.name));
        in_columns.chain(self.others.iter().filter(has_no_column).map(|other| (other.name.as_str(), &other.cell)))
    }
}
