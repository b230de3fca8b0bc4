//! The records of one file.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::bytes::{self, Lines, MAX_LINE, Stream};
use super::dialects::{Document, LineReader};
use super::draft::Draft;
use super::game::{Game, PgnPositions};
use super::record::Entry;
use crate::chess::CastlingMode;
use crate::notation::Diagnostic;

/// How many records are asked whether a file is one of Chess960.
const CHESS960_SAMPLE: usize = 64;

/// How files are read.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    pub castling: CastlingMode,
    /// Turns a record's warnings into an error.
    pub strict: bool,
    /// With none, a game gives its last position, unless it is a puzzle.
    pub pgn_positions: Option<PgnPositions>,
    /// Takes a game that starts from a set-up position as a puzzle, unless its later positions are asked for.
    pub puzzles: bool,
}

type Drafts = Box<dyn Iterator<Item = Draft> + Send>;

pub struct File {
    name: Arc<str>,
    drafts: Drafts,
    ahead: VecDeque<Draft>,
    /// A game whose every position is wanted, the record of its start, and the plies still to come.
    replay: Option<(Box<Game>, Draft, RangeInclusive<usize>)>,
    options: ReadOptions,
    records: usize,
    is_chess960: bool,
}

impl File {
    /// `stream` is already decompressed.
    pub fn open(name: &str, stream: io::Result<Stream>, options: ReadOptions) -> File {
        let drafts = stream.and_then(|stream| drafts(stream, options)).unwrap_or_else(|error| {
            let error = Diagnostic::new("file", format!("cannot read the file: {error}"));
            Box::new(std::iter::once(Draft::failed(None, error)))
        });
        let ahead = VecDeque::new();
        File { name: name.into(), drafts, ahead, replay: None, options, records: 0, is_chess960: false }
    }

    #[inline]
    pub fn next(&mut self) -> Option<Entry> {
        if let Some((game, start, plies)) = &mut self.replay {
            match plies.next() {
                Some(ply) => return Some(start.of_ply(game, ply).take_entry(self.name.clone(), self.options.strict)),
                None => self.replay = None,
            }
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
        if let Some(game) = draft.game.take().filter(|_| !draft.has_failed()) {
            self.choose_positions(draft, game);
        }
        Some(draft.take_entry(self.name.clone(), self.options.strict))
    }

    /// Makes `draft`, which stands at the start of `game`, the first of the game's records.
    fn choose_positions(&mut self, draft: &mut Draft, game: Box<Game>) {
        match self.options.pgn_positions {
            None | Some(PgnPositions::First) if self.options.puzzles && game.is_set_up() => draft.claim_solution(&game),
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
        if !self.ahead.is_empty() {
            return;
        }
        self.ahead.extend(self.drafts.by_ref().take(CHESS960_SAMPLE));
        let may_castle = |draft: &&Draft| draft.position.is_some_and(|position| position.castling_rooks().any());
        let odd = self.ahead.iter().filter(|draft| draft.warnings.iter().any(is_about_chess960)).count();
        let usual = self.ahead.iter().filter(may_castle).count().saturating_sub(odd);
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

fn drafts(stream: Stream, options: ReadOptions) -> io::Result<Drafts> {
    let mut stream = bytes::decode(stream)?;
    let head = head(&mut stream)?;
    let is_document = Document::starts(&head);
    let stream = Box::new(Cursor::new(head).chain(stream));
    Ok(match is_document {
        true => Box::new(Document::read(stream, options.castling)?),
        false => Box::new(LineReader::new(Lines::new(stream), options.castling)),
    })
}

/// Reads at least the first line that is not blank, and waits for no more than that.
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
        if length == 0 || memchr::memchr2(b'\n', b'\r', fresh).is_some() {
            break;
        }
    }
    Ok(head)
}
