//! What an engine is asked about one record, of a file or of the built-in suite.

use crate::chess::CastlingMode;
use crate::diagnosis::suite::{self, Area, Check};
use crate::diagnosis::{Question, StatedPosition, spell};
use crate::engine::perft::Dialect;
use crate::input::{Claims, Entry, ExpectedCount, Note, Record};
use crate::jobs::generate;
use crate::notation::uci::CastlingStyle;
use crate::notation::{fen, moves};

/// How a note begins that holds the game which leads to its record, so that `--failed` keeps it.
const REPLAY: &str = "replay ";

#[derive(Clone, Debug)]
pub struct Case {
    /// Its depth is for a case with no counts, where ours are used.
    pub question: Question,
    pub counts: Vec<ExpectedCount>,
    /// The depth of each of the file's columns, which the host has checked.
    pub columns: Vec<u8>,
    /// Picks, of our counts, only the deepest that is no larger.
    pub most_nodes: Option<u128>,
    /// For a check of the built-in suite.
    pub area: Option<Area>,
    /// Whether it is only there to use up `--time`.
    pub is_further: bool,
}

impl Case {
    pub fn of(record: Record, depth: u8) -> Case {
        let Claims { counts, stats, notes, stated_en_passant, .. } = record.claims;
        let stated = StatedPosition::stated(record.position, stated_en_passant);
        let game = notes.iter().filter_map(game_in).find(|game| game.end().position == record.position);
        Case {
            question: game.unwrap_or(Question::of(stated, 0)).at_depth(depth),
            counts,
            columns: stats.iter().map(|stat| stat.depth).collect(),
            most_nodes: None,
            area: None,
            is_further: false,
        }
    }

    /// What [`Case::of`] makes the same question of.
    pub fn record(&self) -> Record {
        let (Question { start, moves, .. }, end) = (&self.question, self.question.end());
        let line = spell(moves, CastlingStyle::of(&start.position, CastlingMode::Auto)).join(" ");
        // A second board on the line would read as a second record.
        let text = format!("{REPLAY}{} moves {line}", start.fen().replace('/', "|"));
        let notes = Vec::from_iter((!moves.is_empty()).then_some(Note { opcode: "note", text }));
        Record { position: end.position, claims: Claims { stated_en_passant: end.passed, notes, ..Claims::default() } }
    }
}

fn game_in(note: &Note) -> Option<Question> {
    let (start, line) = note.text.strip_prefix(REPLAY)?.split_once(" moves ")?;
    let (position, _) = fen::parse(&start.replace('|', "/"), CastlingMode::Auto).ok()?;
    let passed = start.split(' ').nth(3).and_then(crate::chess::Square::from_name);
    Some(Question {
        start: StatedPosition::stated(position, passed),
        moves: moves::parse_line(&position, line).ok()?,
        depth: 0,
    })
}

/// The checks that the engine can be given, and if it is to `go_on`, further ones without end.
/// `depth` replaces the depths that the suite would choose.
pub fn built_in_suite(
    dialect: &Dialect,
    depth: Option<u8>,
    go_on: bool,
) -> (impl Iterator<Item = Entry<Case>> + use<>, u64) {
    let (knows_chess960, plays_moves) = (dialect.knows_chess960, dialect.plays_moves);
    let is_possible = move |check: &Check| {
        (knows_chess960 || !check.needs_chess960()) && (plays_moves || check.question.moves.is_empty())
    };
    let checks = Vec::from_iter(suite::checks().into_iter().filter(is_possible));
    let length = checks.len() as u64;
    let further = suite::further_checks().take_while(move |_| go_on).filter(is_possible);
    let entries = (1..).zip(checks.into_iter().chain(further)).map(move |(line, check)| {
        generate::entry("built-in", line, Some(check.theme), check.question.end()).map(|_| Case {
            question: check.question.at_depth(depth.unwrap_or(check.question.depth)),
            counts: Vec::new(),
            columns: Vec::new(),
            most_nodes: depth.is_none().then_some(check.most_nodes),
            area: Some(check.area),
            is_further: line > length,
        })
    });
    (entries, length)
}
