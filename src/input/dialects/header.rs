//! The names of a table's columns, whatever holds the table: text, Parquet, or the fields of a pattern.

use super::column::{Column, plain};
use super::fields::{Field, Fields, Shape};
use crate::chess::Position;
use crate::input::cell::Cell;
use crate::input::draft::{Draft, Outcome};
use crate::input::options::ReadOptions;
use crate::notation::{Diagnostic, Word};

#[derive(Clone, PartialEq, Eq)]
pub struct Header {
    pub names: Vec<String>,
    pub columns: Vec<Column>,
    shape: Shape,
}

impl Header {
    /// Each column means what its name says.
    pub fn of_names(names: Vec<String>, options: &ReadOptions) -> Header {
        let columns = names.iter().map(|name| Column::of(name, options)).collect();
        Header { names, columns, shape: Shape::default() }
    }

    /// The meaning of a column may also depend on the others.
    pub fn of_table(names: Vec<String>, options: &ReadOptions) -> Header {
        let Header { names, mut columns, .. } = Header::of_names(names, options);
        let place =
            |wanted: &str| names.iter().position(|name| plain(name) == wanted && options.role_of(name).is_none());
        // In a table of games, `board` is a place in a team.
        let board = place("board").filter(|_| place("white").is_none());
        if let Some(fen) = place("position").or(board).filter(|_| !columns.contains(&Column::Fen)) {
            columns[fen] = Column::Fen;
        }
        let shape = Shape::settle(names.iter().map(String::as_str), &mut columns, options);
        // Alone, `depth` is that of a search, and `count` how often a position was seen.
        let has_counts = columns.iter().any(|it| matches!(it, Column::Nodes | Column::Expected | Column::Stat(_)));
        let has_depth = columns.contains(&Column::Depth);
        if let Some(depth) = place("depth").filter(|&depth| !has_counts && columns[depth] == Column::Depth) {
            columns[depth] = Column::SearchDepth;
        }
        if let Some(count) = place("count").filter(|_| !has_depth) {
            columns[count] = Column::Other;
        }
        Header { names, columns, shape }
    }

    pub fn has(&self, column: Column) -> bool {
        self.columns.contains(&column)
    }

    pub fn has_positions(&self) -> bool {
        self.has(Column::Fen) || self.has(Column::Moves)
    }

    /// A mistyped name in `--columns` would leave its claims unread.
    pub fn check_names(&self, options: &ReadOptions) -> Result<(), Diagnostic> {
        let is_there = |wanted: &str| self.names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
        let Some(missing) = options.columns.iter().find(|rename| !is_there(&rename.name)) else { return Ok(()) };
        let message = format!("--columns names {}, but the columns are {}", Word::whole(&missing.name), self.listed());
        Err(Diagnostic::new("columns", message))
    }

    pub fn listed(&self) -> String {
        Vec::from_iter(self.names.iter().take(32).map(|name| Word::whole(name).to_string())).join(", ")
    }

    fn fields<'a>(&'a self, values: &'a [Word]) -> impl Iterator<Item = Field<'a>> {
        let named = self.names.iter().zip(&self.columns).zip(values);
        named.map(|((name, &column), &value)| Field { name, column, value })
    }

    /// A row with no FEN is about the position that `draft` has.
    pub fn read_row(&self, draft: &mut Draft, values: &[Word], options: &ReadOptions) -> Outcome {
        let fields = Fields::new(self.fields(values), self.shape);
        // A count after no moves is one of the start position.
        if draft.position.is_none() && fields.has_counts() && !self.has(Column::Fen) {
            draft.position = Some(Position::start());
        }
        if self.has(Column::PuzzleMoves) && fields.get(Column::PuzzleMoves).is_none() {
            return Err(Diagnostic::new("puzzle", "the puzzle has no moves"));
        }
        fields.read_play(draft, fields.has_counts(), options)?;
        fields.read_counts(draft, None)
    }

    /// Takes note of the fields of a row that has been read, if they are wanted.
    pub fn see_row(
        &self,
        draft: &mut Draft,
        values: &[Word],
        mut cell: impl FnMut(usize) -> Cell,
        options: &ReadOptions,
    ) {
        if options.wants_fields() {
            for (index, field) in self.fields(values).enumerate().filter(|(_, it)| !matches!(it.name, "" | "_")) {
                field.see(draft, || cell(index), options);
            }
        }
    }
}
