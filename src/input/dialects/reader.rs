//! Handing each line of a file to its dialect. No line is passed over unless it is blank, a comment or a heading.

use std::sync::Arc;

use super::evidence::{Context, Evidence};
use super::json::Document;
use super::line::{LineKind, resembles_record};
use super::pgn::{self, Games};
use super::table::Table;
use super::{block, epd, problem};
use crate::chess::Position;
use crate::input::bytes::{Line, Lines};
use crate::input::draft::Draft;
use crate::input::options::ReadOptions;
use crate::input::pattern;
use crate::notation::{Diagnostic, Word, fen};

const MAX_TITLE_LINES: usize = 3;

pub struct LineReader {
    lines: Lines,
    options: Arc<ReadOptions>,
    evidence: Evidence,
    mode: Mode,
    table: Option<Table>,
    /// Warnings about the title, which the first record carries; none once that has come.
    titles: Option<Vec<Diagnostic>>,
    /// That of the problem on the next line.
    caption: Option<String>,
    /// That of the line before, which a table of depths may be about.
    last_position: Option<Position>,
    /// Only then is the line after a FEN waited for, which may be slow to come from a pipe.
    expects_solutions: bool,
    is_markdown: bool,
    is_known_as_text: bool,
}

/// Where the next record comes from.
enum Mode {
    Lines,
    /// The rest of one line of JSON.
    Json(Box<Document>),
    Games(Box<Games>),
    GivenUp,
}

impl LineReader {
    pub fn new(lines: Lines, options: &Arc<ReadOptions>) -> LineReader {
        LineReader {
            lines,
            options: options.clone(),
            evidence: Evidence::default(),
            mode: Mode::Lines,
            table: None,
            titles: Some(Vec::new()),
            caption: None,
            last_position: None,
            expects_solutions: true,
            is_markdown: false,
            is_known_as_text: false,
        }
    }

    fn read(&mut self, line: Line) -> Option<Draft> {
        if let Some(fault) = line.fault {
            return Some(Draft::failed(Some(line.number), *fault));
        }
        let kind = LineKind::of(line.word());
        if !matches!(kind, LineKind::Blank) {
            self.table.take_if(|table| table.ends_before(line.word()));
        }
        match kind {
            LineKind::Blank => return None,
            LineKind::Comment if !self.table.as_ref().is_some_and(|table| table.has_inner_fen(line.word())) => {
                return None;
            }
            LineKind::Record { name: Some(_), .. } if self.table.is_none() => {
                self.table = Table::of_puzzle(line.word())
            }
            LineKind::Unknown | LineKind::Name(_) | LineKind::Counts(_) if self.takes_header(line.word()) => {
                let error = self.table.as_ref()?.check_names(&self.options).err()?;
                return Some(self.give_up(Draft::failed(Some(line.number), error)));
            }
            _ => {}
        }
        self.last_position = None;
        if let Some(table) = &self.table {
            return Some(table.read(line, &mut self.lines, &self.options));
        }
        match kind {
            LineKind::Record { name, text } => Some(self.record(&line, name, text)),
            _ if self.titles.is_some() && self.starts_document(&line) => {
                let message = "JSON cannot follow a comment or a title; remove the lines above this one";
                Some(self.give_up(Draft::failed_in(&line.text, line.number, line.word().fault("json", message))))
            }
            LineKind::Json => {
                self.mode =
                    Mode::Json(Box::new(Document::new(line.text.trim().to_owned(), line.number, &self.options)));
                None
            }
            LineKind::Counts(_) if self.takes_title(&line) => None,
            LineKind::Name(_) | LineKind::Position(_) | LineKind::Counts(_) => {
                Some(block::read(line, &mut self.lines, &self.options))
            }
            LineKind::Blank | LineKind::Comment | LineKind::Unknown => self.unknown(line),
        }
    }

    #[inline(always)]
    fn record(&mut self, line: &Line, name: Option<Word>, text: Word) -> Draft {
        let mut draft = Draft::at(line.number);
        let (options, evidence) = (&*self.options, &mut self.evidence);
        let outcome = epd::read(&mut draft, text, &mut Context { options, evidence, lines: Some(&mut self.lines) });
        draft.take_outcome(outcome, &line.text, line.number);
        name.inspect(|name| draft.name(name));
        self.evidence.record(&draft);
        self.last_position = draft.position;
        if self.expects_solutions {
            let caption = self.caption.take().inspect(|caption| draft.name(caption));
            // Whoever sends a first FEN down a pipe may wait for its result before sending more.
            let is_awaited = self.titles.is_some() && !self.lines.has_text_in_hand();
            let is_bare = draft.claims.counts.is_empty() && !draft.is_tactical();
            self.expects_solutions = (caption.is_some() || is_bare && !is_awaited)
                && problem::read_solution(&mut draft, caption.as_deref(), &mut self.lines, options);
        }
        draft
    }

    /// A header may come again where files were joined, but `id position` in a block is none.
    fn takes_header(&mut self, line: Word) -> bool {
        let Some(table) = Table::headed_by(line, self.last_position, &self.options) else { return false };
        // In a table of games, a player may be called San, and a place Fen.
        if self.table.as_ref().is_some_and(|current| !current.may_give_way_to(&table)) {
            return false;
        }
        if table.has_several_columns() {
            self.is_markdown |= table.is_markdown();
            self.table = Some(table);
            return true;
        }
        self.titles.is_some()
    }

    /// A lone brace may also open the comment before the first game of a PGN file.
    fn starts_document(&mut self, line: &Line) -> bool {
        let next = (line.text == "{").then(|| self.lines.peek(0)).flatten();
        Document::starts(format!("{}\n{}", line.text, next.map_or("", |next| &next.text)).as_bytes())
    }

    fn takes_title(&mut self, line: &Line) -> bool {
        let Some(titles) = self.titles.as_mut().filter(|titles| titles.len() < MAX_TITLE_LINES) else { return false };
        if resembles_record(line.word()) {
            return false;
        }
        let mut message = format!("line {} is taken for a title, and skipped: {}", line.number, line.word());
        if let Some(flag) = self.lines.peek(0).and_then(|row| Table::flag_for(line.word(), row.word())) {
            message += &format!("; {flag} reads it as a header");
        }
        let mut warning = line.word().fault("title", message);
        warning.locate(&line.text, line.number);
        titles.push(warning);
        true
    }

    fn unknown(&mut self, line: Line) -> Option<Draft> {
        if line.text.bytes().any(is_control) && self.is_binary(&line) {
            return Some(self.binary());
        }
        if pgn::starts(line.word(), self.titles.is_some()) {
            self.lines.put_back(line);
            self.mode = Mode::Games(Box::new(Games::new(&self.options)));
            return None;
        }
        self.caption = problem::take_caption(&line, &mut self.lines);
        self.expects_solutions |= self.caption.is_some();
        let is_prose = self.is_markdown && !line.text.contains('|') && !resembles_record(line.word());
        if self.caption.is_some() || is_prose || self.takes_title(&line) {
            return None;
        }
        if self.is_binary(&line) {
            return Some(self.binary());
        }
        Some(Draft::failed_in(&line.text, line.number, self.explain(line.word().trimmed())))
    }

    fn explain(&self, text: Word) -> Diagnostic {
        if let Some(board) = fen::find_board(text) {
            let lead = text.before(board);
            let advice = format!("a table needs a header that names 'fen', or --columns; {}", pattern::advice(&[text]));
            return lead.fault("fen", format!("cannot read {lead} before the FEN; {advice}"));
        }
        match fen::read(text, self.options.castling, &mut Vec::new()) {
            Err(error) if error.span.as_ref().is_some_and(|span| text.text.contains('/') && !span.is_empty()) => error,
            _ => text.fault("fen", format!("expected a FEN, found {text}")),
        }
    }

    /// Whether the file, which has had no record before `first`, goes on with control characters and no record.
    fn is_binary(&mut self, first: &Line) -> bool {
        if self.titles.is_none() || std::mem::replace(&mut self.is_known_as_text, true) {
            return false;
        }
        let (mut controls, mut length) = (0, 0);
        for line in std::iter::once(first).chain(self.lines.look_ahead()) {
            let is_record = matches!(LineKind::of(line.word()), LineKind::Record { .. } | LineKind::Position(_));
            if is_record && !line.text.bytes().any(is_control) {
                return false;
            }
            controls += line.text.bytes().filter(|&byte| is_control(byte)).count();
            length += line.text.len();
        }
        controls > 1 && controls > length / 100
    }

    fn binary(&mut self) -> Draft {
        let message = "this is a binary file, such as a Polyglot book or a database; export it as PGN or EPD";
        self.give_up(Draft::failed(None, Diagnostic::new("binary", message)))
    }

    fn give_up(&mut self, last: Draft) -> Draft {
        (self.mode, self.titles) = (Mode::GivenUp, None);
        last
    }
}

fn is_control(byte: u8) -> bool {
    byte < b' ' && !matches!(byte, b'\t' | 0x1b)
}

impl Iterator for LineReader {
    type Item = Draft;

    fn next(&mut self) -> Option<Draft> {
        loop {
            let found = match &mut self.mode {
                Mode::Lines => {
                    let line = self.lines.next()?;
                    // Nearly every line of a large file, whose draft is spared being moved about below.
                    if self.table.is_none()
                        && self.titles.is_none()
                        && let LineKind::Record { name: None, text } = LineKind::of(line.word())
                    {
                        let draft = Some(self.record(&line, None, text));
                        self.lines.recycle(line);
                        return draft;
                    }
                    let Some(draft) = self.read(line) else { continue };
                    Some(draft)
                }
                Mode::Json(line) => line.next(),
                Mode::Games(games) => games.next(&mut self.lines, &self.options),
                Mode::GivenUp => return None,
            };
            if let Some(mut draft) = found {
                if let Some(titles) = self.titles.take() {
                    draft.warnings.splice(..0, titles);
                }
                return Some(draft);
            }
            self.mode = Mode::Lines;
        }
    }
}
