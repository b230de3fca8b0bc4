//! CSV, TSV and Markdown with a header, and the Lichess puzzle table with or without its header.

use super::column;
use super::column::Column;
use super::fields::Value;
use super::header::Header;
use crate::chess::Position;
use crate::input::bytes::{Line, Lines, MAX_LINE};
use crate::input::cell::Cell;
use crate::input::draft::{Draft, Outcome};
use crate::input::options::ReadOptions;
use crate::input::pattern;
use crate::input::reading::Form;
use crate::notation::{Diagnostic, Word, fen, moves};

const SEPARATORS: [char; 4] = [',', '\t', ';', '|'];
const LICHESS_HEADER: &str = "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl,Tags,Date";
/// How many lines a cell in quotes may cover.
const MAX_ROW_LINES: usize = 64;

#[derive(PartialEq, Eq)]
pub struct Table {
    separator: char,
    header: Header,
    /// What the rows are about, in a table of depths that follows its FEN.
    subject: Option<Position>,
}

impl Table {
    /// The table that `line` is the header of. `above` is the position on the line before.
    pub fn headed_by(line: Word, above: Option<Position>, options: &ReadOptions) -> Option<Table> {
        if fen::find_board(line).is_some() {
            return None;
        }
        let table = |separator| Table::with_header(line.text, separator, above, options);
        SEPARATORS.into_iter().filter_map(table).max_by_key(|table| table.header.columns.len())
    }

    /// The table that `line` is a row of, if it is a Lichess puzzle: such files are often cut with `grep`.
    pub fn of_puzzle(line: Word) -> Option<Table> {
        let [_, _, solution, rating, _, _, _, _, ..] = &cells(line.text, ',').0[..] else { return None };
        let is_solution = moves::split(solution.word()).next().is_some_and(moves::is_move);
        let table = || Table::with_header(LICHESS_HEADER, ',', None, &ReadOptions::default());
        (is_solution && rating.word().is_digits()).then(table)?
    }

    fn with_header(line: &str, separator: char, above: Option<Position>, options: &ReadOptions) -> Option<Table> {
        let names = cells(line, separator).0.iter().map(|cell| cell.word().text.to_owned()).collect();
        let header = Header::of_table(names, options);
        let has_counts =
            header.columns.iter().any(|it| matches!(it, Column::Nodes | Column::Expected | Column::Stat(_)));
        let subject = above.filter(|_| !header.has_positions() && has_counts && header.has(Column::Depth));
        (header.has_positions() || subject.is_some()).then_some(Table { separator, header, subject })
    }

    /// The flag that makes `line` a header, if `row` has as many cells and one of them is a FEN.
    pub fn flag_for(line: Word, row: Word) -> Option<String> {
        SEPARATORS.into_iter().find_map(|separator| {
            let (names, values) = (cells(line.text, separator).0, cells(row.text, separator).0);
            let fen = values.iter().position(|value| fen::find_board(value.word()).is_some())?;
            (names.len() == values.len() && names.len() > 1).then(|| column::flag("fen", &names[fen].word()))
        })
    }

    pub fn check_names(&self, options: &ReadOptions) -> Result<(), Diagnostic> {
        self.header.check_names(options)
    }

    pub fn is_markdown(&self) -> bool {
        self.separator == '|' && self.header.names[0].is_empty()
    }

    /// Whether `line`, which is not blank, is clearly no row.
    pub fn ends_before(&self, line: Word) -> bool {
        self.is_markdown() && !line.contains('|')
            || self.subject.is_some() && fen::find_board(line).is_some()
            || self.subject.is_some() && !line.skip(|c| " \t|\"".contains(c)).starts_with_digit()
    }

    /// Whether a line that reads as the header `other` is one, rather than a row with such a word in it.
    pub fn may_give_way_to(&self, other: &Table) -> bool {
        let is_named = |column: &&Column| !matches!(column, Column::Other | Column::Unnamed | Column::Numbered(_));
        self.header.columns.contains(&Column::Fen) && other.header.columns.contains(&Column::Fen)
            || self == other
            || other.header.columns.iter().filter(is_named).count() >= 2
    }

    /// A header of one name says nothing about the lines below it.
    pub fn has_several_columns(&self) -> bool {
        self.header.columns.len() > 1
    }

    /// Whether `line` has a FEN in a later column, so that a `#` at its start begins a name and no comment.
    pub fn has_inner_fen(&self, line: Word) -> bool {
        let cell = cells(line.text, self.separator).0.into_iter().nth(self.fen_place());
        self.fen_place() > 0
            && !line.starts_with("# ")
            && cell.is_some_and(|cell| fen::find_board(cell.word()).is_some())
    }

    fn fen_place(&self) -> usize {
        self.header.columns.iter().position(|column| *column == Column::Fen).unwrap_or(0)
    }

    /// That of the FEN, or of what stands for it. Columns before it may be numbers of rows.
    fn first_place(&self) -> usize {
        let moves = self.header.columns.iter().position(|column| *column == Column::Moves);
        moves.filter(|_| !self.header.columns.contains(&Column::Fen)).unwrap_or(self.fen_place())
    }

    /// Reads the row that starts with `line`.
    pub fn read(&self, mut line: Line, lines: &mut Lines, options: &ReadOptions) -> Draft {
        self.complete(&mut line, lines);
        let mut draft = Draft { form: Form::Table, position: self.subject, ..Draft::at(line.number) };
        let values = cells(&line.text, self.separator).0;
        let words: Vec<Word> = values.iter().map(Value::word).collect();
        let outcome = self.header.read_row(&mut draft, &words, options);
        self.header.see_row(&mut draft, &words, |index| Cell::untyped(&words[index]), options);
        draft.take_outcome(self.check_width(&words, line.word()).and(outcome), &line.text, line.number);
        lines.recycle(line);
        draft
    }

    /// Adds the further lines of a cell in quotes. A stray quote must not swallow the next record.
    fn complete(&self, line: &mut Line, lines: &mut Lines) {
        for _ in 1..MAX_ROW_LINES {
            if !line.text.contains('"') || line.text.len() > MAX_LINE || !cells(&line.text, self.separator).1 {
                return;
            }
            let Some(next) = lines.next() else { return };
            if next.fault.is_some() || fen::find_board(line.word()).and(fen::find_board(next.word())).is_some() {
                return lines.put_back(next);
            }
            line.text.extend(["\n", &next.text]);
        }
    }

    fn check_width(&self, values: &[Word], row: Word) -> Outcome {
        let is_headless = |place: usize| self.header.columns.get(place).is_none_or(|column| *column == Column::Unnamed);
        let mut later = values.iter().enumerate().skip(self.first_place() + 1);
        let stray = later.find(|&(place, cell)| is_headless(place) && cell.contains(|c: char| c.is_ascii_digit()));
        stray.map_or(Ok(()), |(_, cell)| {
            let advice = pattern::advice(&[row]);
            Err(cell.fault("table", format!("{cell} is in a column that the header does not name; {advice}")))
        })
    }
}

/// The cells of a row, and whether the last is still inside its quotes. The `csv` crate gives no offsets.
fn cells(row: &str, separator: char) -> (Vec<Value<'_>>, bool) {
    let (mut cells, mut rest) = (Vec::new(), Word::whole(row));
    loop {
        let mut is_open = false;
        let (mut cell, mut after) = rest.until(|c| c == separator);
        let inside = rest.skip(|c| c == ' ').after("\"");
        if let Some(inside) = inside {
            match closing_quote(&inside).map(|end| (inside.cut(end).0, inside.cut(end + 1).1.skip(|c| c == ' '))) {
                Some((content, tail)) if tail.is_empty() || tail.starts_with(separator) => {
                    (cell, after) = (content, tail)
                }
                Some(_) => {}
                None => is_open = true,
            }
        }
        if separator == '|' {
            cell = cell.part(cell.text.trim_matches([' ', '`', '*']));
        }
        let text = if inside.is_some() { cell.replace("\"\"", "\"").into() } else { cell.text.into() };
        cells.push(Value { text, span: cell.span() });
        if is_open {
            // Until more lines close it, the quote is an ordinary character.
            let tail = after.text.split(separator).skip(1).map(|cell| after.part(cell));
            cells.extend(tail.map(Value::of));
        }
        if is_open || after.is_empty() {
            return (cells, is_open);
        }
        rest = after.cut(1).1;
    }
}

fn closing_quote(inside: &str) -> Option<usize> {
    let mut quotes = memchr::memchr_iter(b'"', inside.as_bytes()).peekable();
    loop {
        let quote = quotes.next()?;
        if quotes.next_if_eq(&(quote + 1)).is_none() {
            return Some(quote);
        }
    }
}
