//! Handing each line of a file to its dialect. No line is passed over unless it is blank, a comment or a heading.

use super::evidence::{Context, Evidence};
use super::line::{LineKind, resembles_record};
use super::table::Table;
use super::{block, epd, json};
use crate::chess::CastlingMode;
use crate::input::bytes::{Line, Lines};
use crate::input::draft::Draft;
use crate::notation::{Diagnostic, Word, fen};

const MAX_TITLE_LINES: usize = 3;

pub struct LineReader {
    lines: Lines,
    castling: CastlingMode,
    evidence: Evidence,
    table: Option<Table>,
    /// Warnings about the title, which the first record carries; none once that has come.
    titles: Option<Vec<Diagnostic>>,
    has_given_up: bool,
}

impl LineReader {
    pub fn new(lines: Lines, castling: CastlingMode) -> LineReader {
        let titles = Some(Vec::new());
        LineReader { lines, castling, evidence: Evidence::default(), table: None, titles, has_given_up: false }
    }

    fn read(&mut self, line: Line) -> Option<Draft> {
        if let Some(fault) = line.fault {
            return Some(Draft::failed(Some(line.number), *fault));
        }
        let kind = LineKind::of(line.word());
        match kind {
            LineKind::Blank => return None,
            LineKind::Comment if !self.table.as_ref().is_some_and(|table| table.has_inner_fen(line.word())) => {
                return None;
            }
            LineKind::Record { name: Some(_), .. } if self.table.is_none() => {
                self.table = Table::of_puzzle(line.word())
            }
            LineKind::Unknown | LineKind::Name(_) | LineKind::Counts(_) if self.takes_header(line.word()) => {
                return None;
            }
            _ => {}
        }
        if let Some(table) = &self.table {
            return Some(table.read(line, &mut self.lines, self.castling));
        }
        match kind {
            LineKind::Record { name, text } => Some(self.record(&line, name, text)),
            LineKind::Json => json::read(line.text.trim(), line.number, self.castling),
            LineKind::Unknown | LineKind::Counts(_) if self.takes_title(&line) => None,
            LineKind::Name(_) | LineKind::Position(_) | LineKind::Counts(_) => {
                Some(block::read(line, &mut self.lines, self.castling))
            }
            LineKind::Blank | LineKind::Comment | LineKind::Unknown => Some(self.unknown(&line)),
        }
    }

    fn record(&mut self, line: &Line, name: Option<Word>, text: Word) -> Draft {
        let mut draft = Draft::at(line.number);
        let mut context =
            Context { castling: self.castling, evidence: &mut self.evidence, lines: Some(&mut self.lines) };
        let outcome = epd::read(&mut draft, text, &mut context);
        draft.take_outcome(outcome, &line.text, line.number);
        name.inspect(|name| draft.name(name));
        self.evidence.record(&draft);
        draft
    }

    /// A header may come again where files were joined, but `id position` in a block is none.
    fn takes_header(&mut self, line: Word) -> bool {
        let Some(table) = Table::headed_by(line) else { return false };
        if table.has_several_columns() {
            self.table = Some(table);
            return true;
        }
        self.titles.is_some()
    }

    fn takes_title(&mut self, line: &Line) -> bool {
        let Some(titles) = self.titles.as_mut().filter(|titles| titles.len() < MAX_TITLE_LINES) else { return false };
        if resembles_record(line.word()) || is_pgn(line) {
            return false;
        }
        let message = format!("line {} is taken for a title, and skipped: {}", line.number, line.word());
        let mut warning = line.word().fault("title", message);
        warning.locate(&line.text, line.number);
        titles.push(warning);
        true
    }

    fn unknown(&mut self, line: &Line) -> Draft {
        let text = line.word().trimmed();
        let error = match fen::find_board(text) {
            _ if self.titles.is_some() && is_pgn(line) => {
                self.has_given_up = true;
                text.fault("pgn", "this is PGN, which is not supported; convert it to FEN or EPD")
            }
            Some(board) => {
                let lead = text.before(board);
                lead.fault("fen", format!("cannot read {lead} before the FEN; a table needs a header that names 'fen'"))
            }
            None => match fen::read(text, self.castling, &mut Vec::new()) {
                Err(error) if error.span.as_ref().is_some_and(|span| text.text.contains('/') && !span.is_empty()) => {
                    error
                }
                _ => text.fault("fen", format!("expected a FEN, found {text}")),
            },
        };
        Draft::failed_in(&line.text, line.number, error)
    }
}

fn is_pgn(line: &Line) -> bool {
    line.text.starts_with("[Event \"")
}

impl Iterator for LineReader {
    type Item = Draft;

    fn next(&mut self) -> Option<Draft> {
        while !self.has_given_up {
            let line = self.lines.next()?;
            if let Some(mut draft) = self.read(line) {
                if let Some(titles) = self.titles.take() {
                    draft.warnings.splice(..0, titles);
                }
                return Some(draft);
            }
        }
        None
    }
}
