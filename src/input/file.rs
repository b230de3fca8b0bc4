//! The records of one file.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::bytes::{self, Content, Lines, MAX_LINE, Stream};
use super::dialects::{self, Document, LineReader, PatternReader};
use super::draft::Draft;
use super::game::{Game, PgnPositions};
use super::kept::Kept;
use super::options::{FirstMove, Purpose, ReadOptions, ScoresFrom};
use super::reading::{FieldList, Form, Reading};
use super::record::Entry;
use super::sides::{self, Decision};
use crate::chess::Position;
use crate::notation::Diagnostic;

/// How many records are asked whether a file is one of Chess960.
const CHESS960_SAMPLE: usize = 64;
/// The memory of the records that are read ahead for their evidence.
const AHEAD_BYTES: usize = 24 << 20;

type Drafts = Box<dyn Iterator<Item = Draft> + Send>;

pub struct File {
    name: Arc<str>,
    drafts: Drafts,
    ahead: VecDeque<Draft>,
    /// A game whose every position is wanted, the record of its start, and the plies still to come.
    replay: Option<(Box<Game>, Draft, RangeInclusive<usize>)>,
    /// What is kept of the record that was read last.
    kept: Option<Arc<Kept>>,
    options: Arc<ReadOptions>,
    records: usize,
    is_chess960: bool,
    /// The records before this one have been asked whether the file is one of Chess960.
    sampled_until: usize,
    /// That of the last row of analysis.
    last_analysed: Option<Position>,
    first_move: Option<Decision<FirstMove>>,
    scores_from: Option<Result<Decision<ScoresFrom>, Diagnostic>>,
    fields: FieldList,
    /// Whether the user has been told all that has been decided.
    is_described: bool,
}

impl File {
    pub fn open(name: &str, content: io::Result<Content>, options: &Arc<ReadOptions>) -> File {
        let drafts = content.and_then(|content| drafts(content, options)).unwrap_or_else(|error| {
            let error = Diagnostic::new("file", format!("cannot read the file: {error}"));
            Box::new(std::iter::once(Draft::failed(None, error)))
        });
        File {
            name: name.into(),
            drafts,
            ahead: VecDeque::new(),
            replay: None,
            kept: None,
            options: options.clone(),
            records: 0,
            is_chess960: false,
            sampled_until: 0,
            last_analysed: None,
            first_move: None,
            scores_from: None,
            fields: FieldList::default(),
            is_described: false,
        }
    }

    #[inline]
    pub fn next(&mut self) -> Option<Entry> {
        if self.replay.is_some()
            && let Some(entry) = self.next_ply()
        {
            return Some(entry);
        }
        self.records = self.records.saturating_add(1);
        let mut next = if self.ahead.is_empty() { self.drafts.next() } else { self.ahead.pop_front() };
        let Some(draft) = &mut next else {
            let no_record = || Draft::failed(None, Diagnostic::new("no-record", "the file has no record"));
            return (self.records == 1).then(|| no_record().take_entry(self.name.clone(), false));
        };
        if draft.warnings.iter().any(is_about_chess960) && !self.options.strict {
            self.note_chess960_once(draft);
        }
        if draft.is_plain() && self.is_described {
            return Some(draft.take_entry(self.name.clone(), self.options.strict));
        }
        Some(self.complete(draft))
    }

    #[inline(never)]
    fn next_ply(&mut self) -> Option<Entry> {
        let (game, start, plies) = self.replay.as_mut()?;
        let Some(ply) = plies.next() else {
            self.replay = None;
            return None;
        };
        let mut entry = start.of_ply(game, ply).take_entry(self.name.clone(), false);
        entry.source.kept.clone_from(&self.kept);
        Some(entry)
    }

    /// Does what depends on the options, or on the file as a whole.
    #[inline(never)]
    fn complete(&mut self, draft: &mut Draft) -> Entry {
        self.prepare(draft);
        let mut fields = std::mem::take(&mut draft.fields);
        if self.options.purpose == Purpose::Linting {
            self.fields.add(&fields);
        }
        fields.retain(|field| self.options.keep.wants(&field.name));
        self.kept = (!fields.is_empty()).then(|| Arc::new(Kept { others: fields, ..Kept::default() }));
        if !draft.has_failed()
            && let Err(error) = self.settle_sides(draft).and_then(|()| draft.refuse_contradiction())
        {
            draft.error = Some(error);
        }
        let (form, game) = (draft.form, draft.game.take().filter(|_| !draft.has_failed()));
        let is_game = game.is_some();
        if let Some(game) = game {
            self.choose_positions(draft, game);
        }
        let mut entry = draft.take_entry(self.name.clone(), self.options.strict);
        entry.source.kept.clone_from(&self.kept);
        if entry.content.is_ok() && !std::mem::replace(&mut self.is_described, true) {
            let summary = self.summary(form, is_game);
            entry.source.reading = Some(Arc::new(Reading { summary, fields: self.fields.clone() }));
        }
        entry
    }

    /// What must be done before a record gives evidence. Doing it twice changes nothing.
    fn prepare(&mut self, draft: &mut Draft) {
        let wants_start = matches!(self.options.pgn_positions, None | Some(PgnPositions::First));
        let is_solved = self.options.purpose == Purpose::Solving && wants_start;
        if let Some(game) = draft.game.take_if(|game| is_solved && game.is_set_up()) {
            draft.solution = Some(game);
        }
        // An engine's second-best line, or a shallower search, says nothing of the position's best.
        if std::mem::take(&mut draft.is_analysis)
            && std::mem::replace(&mut self.last_analysed, draft.position) == draft.position
        {
            (draft.claims.mate, draft.claims.line, draft.claims.best_moves) = Default::default();
        }
    }

    /// The records that come next: the rest of the file, unless that is large.
    pub fn look_ahead(&mut self) -> impl Iterator<Item = &Draft> {
        let mut ahead = std::mem::take(&mut self.ahead);
        let (mut bytes, mut index) = (0, 0);
        while bytes < AHEAD_BYTES {
            if index == ahead.len() {
                let Some(next) = self.drafts.next() else { break };
                ahead.push_back(next);
            }
            self.prepare(&mut ahead[index]);
            bytes += ahead[index].shrink();
            index += 1;
        }
        self.ahead = ahead;
        self.ahead.iter()
    }

    fn settle_sides(&mut self, draft: &mut Draft) -> Result<(), Diagnostic> {
        if let Some(usual) = draft.scores.filter(|_| self.options.reads_claims()) {
            let decision = match (self.scores_from.take(), self.options.scores_from) {
                (Some(decision), _) => decision,
                (None, told) => {
                    let decide = || sides::decide_scores_from(usual, self.look_ahead().chain([&*draft]));
                    let decision = told.map(Decision::told).map_or_else(decide, Ok);
                    self.is_described &= !decision.as_ref().is_ok_and(|it| it.choice == ScoresFrom::White);
                    decision
                }
            };
            match self.scores_from.insert(decision).clone() {
                Ok(decision) => sides::turn_score(draft, decision),
                Err(doubt) if sides::needs_scores_from(draft) => return Err(self.stop(doubt)),
                Err(_) => {}
            }
        }
        let Some(presumed) = draft.solution.as_ref().map(|game| game.presumed) else { return Ok(()) };
        if self.first_move.is_none() && sides::needs_first_move(draft) {
            let told = self.options.first_move.map(Decision::told);
            let decide = || sides::decide_first_move(presumed, self.look_ahead().chain([&*draft]));
            self.first_move = Some(told.map_or_else(decide, Ok).map_err(|doubt| self.stop(doubt))?);
            self.is_described = false;
        }
        sides::pose(draft, self.first_move.unwrap_or(Decision::told(FirstMove::Solver)))
    }

    /// Ends the file at a question that only the user can answer.
    fn stop(&mut self, doubt: Diagnostic) -> Diagnostic {
        (self.drafts, self.ahead) = (Box::new(std::iter::empty()), VecDeque::new());
        Diagnostic { message: format!("{doubt}; the rest of the file is not read"), ..doubt }
    }

    fn summary(&self, form: Form, is_game: bool) -> String {
        let mut summary = format!("read as {}", form.name());
        if is_game {
            summary += match self.options.pgn_positions {
                None | Some(PgnPositions::Last) => ", the last position of each game",
                Some(PgnPositions::First) => ", the first position of each game",
                Some(PgnPositions::All) => ", every position of each game",
            };
        }
        if let Some(Decision { choice, grounds, .. }) = self.first_move {
            let side = if choice == FirstMove::Solver { "solver" } else { "opponent" };
            summary += &format!("; in puzzles the {side} moves first, {grounds}");
        }
        if let Some(Ok(Decision { choice, grounds, .. })) = self.scores_from {
            let side = if choice == ScoresFrom::White { "White" } else { "the side to move" };
            summary += &format!("; a positive mate favours {side}, {grounds}");
        }
        summary
    }

    /// Makes `draft`, which stands at the start of `game`, the first of the game's records.
    fn choose_positions(&mut self, draft: &mut Draft, game: Box<Game>) {
        match self.options.pgn_positions {
            None | Some(PgnPositions::Last) => draft.go_to(&game, game.plies()),
            Some(PgnPositions::First) => draft.go_to(&game, 0),
            Some(PgnPositions::All) => {
                let first = Draft::of_ply(draft, &game, 0);
                let mut start = std::mem::replace(draft, first);
                draft.warnings = std::mem::take(&mut start.warnings);
                let later = 1..=game.plies();
                self.replay = Some((game, start, later));
            }
        }
    }

    /// A castling right that only Chess960 has is remarkable on its own, but not where most records have one.
    #[cold]
    fn note_chess960_once(&mut self, draft: &mut Draft) {
        if self.is_chess960 {
            return draft.warnings.retain(|warning| !is_about_chess960(warning));
        }
        if self.records < self.sampled_until {
            return;
        }
        self.sampled_until = self.records + CHESS960_SAMPLE;
        self.ahead.extend(self.drafts.by_ref().take(CHESS960_SAMPLE.saturating_sub(self.ahead.len())));
        let sample = || self.ahead.iter().take(CHESS960_SAMPLE);
        let may_castle = |draft: &&Draft| draft.position.is_some_and(|position| position.castling_rooks().any());
        let odd = sample().filter(|draft| draft.warnings.iter().any(is_about_chess960)).count();
        let usual = sample().filter(may_castle).count().saturating_sub(odd);
        let earlier = (self.records - 1).min(CHESS960_SAMPLE / 2);
        self.is_chess960 = odd > 0 && odd >= usual + earlier;
        if self.is_chess960 {
            let (first, others): (Vec<_>, Vec<_>) = draft.warnings.drain(..).partition(is_about_chess960);
            let message = "this file is Chess960: from here on, its castling rights are read as X-FEN \
                (--castling standard drops them)";
            let note = first.into_iter().take(1).map(|first| Diagnostic { message: message.to_owned(), ..first });
            draft.warnings = others.into_iter().chain(note).collect();
        }
    }
}

fn is_about_chess960(warning: &Diagnostic) -> bool {
    warning.kind == "castling-chess960"
}

fn drafts(content: Content, options: &Arc<ReadOptions>) -> io::Result<Drafts> {
    let mut stream = match content {
        Content::Text(stream) => bytes::decode(stream)?,
        Content::Parquet(file) => return Ok(Box::new(dialects::read_parquet(file, options)?)),
        Content::Zip(_) => return Err(io::Error::other("it is a zip inside a zip; unpack the outer one")),
    };
    if !options.patterns.is_empty() {
        return Ok(Box::new(PatternReader::new(Lines::new(stream), options)));
    }
    let head = head(&mut stream)?;
    let is_document = Document::starts(&head);
    let stream = Box::new(Cursor::new(head).chain(stream));
    Ok(match is_document {
        true => Box::new(Document::read(stream, options)?),
        false => Box::new(LineReader::new(Lines::new(stream), options)),
    })
}

/// Reads at least the first line that is not blank, and waits for no more than that, unless it is a lone brace.
fn head(stream: &mut Stream) -> io::Result<Vec<u8>> {
    let (mut head, mut chunk) = (Vec::new(), [0; 4096]);
    let mut has_begun = false;
    while head.len() <= MAX_LINE {
        let length = match stream.read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            length => length?,
        };
        head.extend_from_slice(&chunk[..length]);
        let fresh = if has_begun { &chunk[..length] } else { chunk[..length].trim_ascii_start() };
        has_begun |= !fresh.is_empty();
        if length == 0 || memchr::memchr2(b'\n', b'\r', fresh).is_some() && head.trim_ascii() != b"{" {
            break;
        }
    }
    Ok(head)
}
