//! Files whose lines have the shapes that `--pattern` gives. With several patterns a record has several lines, in
//! the order of the patterns.

use std::sync::Arc;

use super::column::Column;
use super::header::Header;
use super::line::{LineKind, resembles_record};
use crate::input::bytes::{Line, Lines};
use crate::input::cell::Cell;
use crate::input::draft::Draft;
use crate::input::options::ReadOptions;
use crate::input::pattern::Pattern;
use crate::input::reading::Form;
use crate::notation::{Diagnostic, Word};

const MAX_TITLE_LINES: usize = 3;
const MAX_RECORD_LINES: usize = 256;

pub fn parse_pattern(text: &str) -> Result<Pattern, String> {
    let pattern: Pattern = text.parse()?;
    let is_fen = |name: &&String| Column::named(name) == Column::Fen && !name.eq_ignore_ascii_case("fen");
    pattern.names.iter().find(is_fen).map_or(Ok(()), |name| Err(format!("write {{fen}} for {{{name}}}")))?;
    Ok(pattern)
}

pub struct PatternReader {
    lines: Lines,
    options: Arc<ReadOptions>,
    /// One for each pattern.
    headers: Vec<Header>,
    has_clocks: bool,
    /// Warnings about the lines before the first record, which it carries; none once that has come.
    titles: Option<Vec<Diagnostic>>,
}

impl PatternReader {
    pub fn new(lines: Lines, options: &Arc<ReadOptions>) -> PatternReader {
        let header = |pattern: &Pattern| {
            let mut header = Header::of_table(pattern.names.clone(), options);
            let unnamed = header.columns.iter_mut().filter(|column| **column == Column::Unnamed);
            unnamed.for_each(|column| *column = Column::Ignored);
            header
        };
        let headers = options.patterns.iter().map(header).collect();
        PatternReader { lines, options: options.clone(), headers, has_clocks: false, titles: Some(Vec::new()) }
    }

    /// The first pattern that fits, and its values.
    fn fit<'a>(&mut self, line: &'a Line) -> Option<(usize, Vec<Word<'a>>)> {
        let mut patterns = self.options.patterns.iter().enumerate();
        patterns.find_map(|(index, pattern)| Some((index, pattern.values(line.word(), &mut self.has_clocks)?)))
    }

    fn is_idle(&self, pattern: usize) -> bool {
        self.headers[pattern].columns.iter().all(|column| *column == Column::Ignored)
    }

    /// The lines of the next record, each with its pattern, or else the record of a line that fits none.
    fn gather(&mut self) -> Result<Vec<(usize, Line)>, Box<Draft>> {
        let mut gathered: Vec<(usize, Line)> = Vec::new();
        let is_single = (0..self.headers.len()).filter(|&pattern| !self.is_idle(pattern)).count() == 1;
        while let Some(line) = self.lines.next() {
            let kind = LineKind::of(line.word());
            let is_remark =
                matches!(kind, LineKind::Comment) && (line.text.starts_with("# ") || !resembles_record(line.word()));
            if line.fault.is_none() && (matches!(kind, LineKind::Blank) || is_remark) {
                continue;
            }
            let Some((pattern, _)) = self.fit(&line).filter(|_| line.fault.is_none()) else {
                if !gathered.is_empty() {
                    self.lines.put_back(line);
                    break;
                }
                self.take_title(line)?;
                continue;
            };
            if self.is_idle(pattern) {
                continue;
            }
            let is_next =
                |&(last, _): &(usize, Line)| last > pattern || last == pattern && self.headers[last].has_positions();
            if gathered.last().is_some_and(is_next) || gathered.len() == MAX_RECORD_LINES {
                self.lines.put_back(line);
                break;
            }
            gathered.push((pattern, line));
            if is_single {
                break;
            }
        }
        Ok(gathered)
    }

    fn take_title(&mut self, line: Line) -> Result<(), Box<Draft>> {
        if let Some(fault) = line.fault {
            return Err(Box::new(Draft::failed(Some(line.number), *fault)));
        }
        let titles = self.titles.as_mut().filter(|titles| titles.len() < MAX_TITLE_LINES);
        let Some(titles) = titles.filter(|_| !resembles_record(line.word())) else {
            let error =
                line.word().fault("pattern", "the line fits no --pattern; a last one of '{_}' passes over such lines");
            return Err(Box::new(Draft::failed_in(&line.text, line.number, error)));
        };
        let message = format!("line {} fits no --pattern, and is skipped as a title: {}", line.number, line.word());
        titles.push(Diagnostic::new("title", message));
        Ok(())
    }
}

impl Iterator for PatternReader {
    type Item = Draft;

    fn next(&mut self) -> Option<Draft> {
        let mut lines = match self.gather() {
            Ok(lines) => lines,
            Err(failed) => return Some(*failed),
        };
        lines.sort_by_key(|&(pattern, _)| !self.headers[pattern].has_positions());
        let (first, line) = lines.first()?;
        let mut draft = Draft { form: Form::Pattern, ..Draft::at(line.number) };
        if !self.headers[*first].has_positions() {
            let error = line.word().fault("no-position", "no line with a {fen} belongs to this one");
            return Some(Draft::failed_in(&line.text, line.number, error));
        }
        for (_, line) in &lines {
            let Some((pattern, values)) = self.fit(line) else { continue };
            let (header, options) = (&self.headers[pattern], &self.options);
            let outcome = header.read_row(&mut draft, &values, options);
            header.see_row(&mut draft, &values, |index| Cell::untyped(&values[index]), options);
            draft.take_outcome(outcome, &line.text, line.number);
        }
        draft.play_on_to_counts();
        draft.warnings.splice(..0, self.titles.take().unwrap_or_default());
        Some(draft)
    }
}
