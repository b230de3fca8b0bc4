//! What a file as a whole says about a line that is unclear by itself.

use super::layout::Layout;
use super::line::LineKind;
use super::tail::{self, Tail};
use crate::chess::CastlingMode;
use crate::input::bytes::{Line, Lines};
use crate::input::draft::Draft;
use crate::input::options::ReadOptions;
use crate::notation::epd::Operation;

/// The evidence so far. Lines to come are looked at once, and only when a question arises.
#[derive(Default)]
pub struct Evidence {
    has_counts: bool,
    count_per_depth: u64,
    depth_then_count: u64,
    score_and_result: u64,
    /// Whether a score or a result was written as no count is, or the guess has had its warning.
    pub is_surely_training: bool,
    /// Of the lines whose counts have no labels, how many more end in text than do not.
    rows_with_text: i64,
    has_looked_ahead: bool,
}

/// What reading a record needs besides its text.
pub struct Context<'a> {
    pub options: &'a ReadOptions,
    pub evidence: &'a mut Evidence,
    /// None where the lines to come are not records of their own.
    pub lines: Option<&'a mut Lines>,
}

impl Evidence {
    /// Takes note of a finished record.
    pub fn record(&mut self, draft: &Draft) {
        // One number after a FEN may as well be a score.
        self.has_counts |= draft.claims.counts.iter().any(|count| count.depth != 1);
    }

    /// Takes note of a line whose counts have no labels.
    pub fn row(&mut self, tail: &Tail) {
        if !tail.numbers.is_empty() {
            self.rows_with_text += if tail.remark().is_some() { 1 } else { -1 };
        }
    }

    fn vote(&mut self, layout: Option<Layout>) {
        self.count_per_depth += u64::from(layout == Some(Layout::CountPerDepth));
        self.depth_then_count += u64::from(layout == Some(Layout::DepthThenCount));
        self.score_and_result += u64::from(layout == Some(Layout::ScoreAndResult));
    }

    pub fn is_training(&self) -> bool {
        self.score_and_result > self.count_per_depth + self.depth_then_count
    }

    fn votes(&self) -> [u64; 3] {
        [self.count_per_depth, self.depth_then_count, self.score_and_result]
    }

    fn inspect(&mut self, line: &Line, castling: CastlingMode) {
        let LineKind::Record { text, .. } = LineKind::of(line.word()) else { return };
        if let Ok((position, rest)) = tail::split(&mut Draft::default(), text, castling) {
            let tail = Tail::of(rest);
            self.row(&tail);
            self.vote(Layout::shown_by(&position, &tail));
            self.is_surely_training |= tail.score_and_result.is_some() && tail.numbers.len() != 2;
            self.has_counts |= tail.operations.iter().any(|found| matches!(found, Operation::Count(_)));
        }
    }
}

impl Context<'_> {
    pub fn vote(&mut self, layout: Layout) {
        self.evidence.vote(Some(layout));
    }

    /// The layout of most lines, among them this one, which shows `own`.
    pub fn layout(&mut self, own: Option<Layout>) -> Option<Layout> {
        // Once they have been looked at, the lines have had their votes.
        if !self.evidence.has_looked_ahead || self.evidence.votes() == [0; 3] {
            self.evidence.vote(own);
        }
        self.look_ahead();
        match self.evidence.votes() {
            _ if self.evidence.is_training() => Some(Layout::ScoreAndResult),
            [each, pairs, _] if each > pairs => Some(Layout::CountPerDepth),
            [each, pairs, _] if each < pairs => Some(Layout::DepthThenCount),
            _ => None,
        }
    }

    pub fn has_column_of_text(&mut self) -> bool {
        self.look_ahead();
        self.evidence.rows_with_text > 0
    }

    /// Whether this is a perft suite.
    pub fn has_counts(&mut self) -> bool {
        self.look_ahead();
        self.evidence.has_counts || self.evidence.count_per_depth + self.evidence.depth_then_count > 0
    }

    fn look_ahead(&mut self) {
        if let Some(lines) = &mut self.lines
            && !std::mem::replace(&mut self.evidence.has_looked_ahead, true)
        {
            lines.look_ahead().for_each(|line| self.evidence.inspect(line, self.options.castling));
        }
    }
}
