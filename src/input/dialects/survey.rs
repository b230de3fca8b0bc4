//! What a file as a whole says about a line that is unclear by itself.

use super::epd::{self, Tail};
use super::line::Kind;
use super::unlabelled::Layout;
use crate::chess::CastlingMode;
use crate::input::bytes::{Line, Lines};
use crate::input::draft::Draft;
use crate::notation::epd::Operation;

/// The evidence so far. Lines to come are looked at once, and only when a question arises.
#[derive(Default)]
pub struct Survey {
    has_counts: bool,
    count_per_depth: u64,
    depth_then_count: u64,
    /// Of the lines whose counts have no labels, how many more end in text than do not.
    rows_with_text: i64,
    has_looked_ahead: bool,
}

/// What reading a record needs besides its text.
pub struct Context<'a> {
    pub castling: CastlingMode,
    pub survey: &'a mut Survey,
    /// None where the lines to come are not records of their own.
    pub lines: Option<&'a mut Lines>,
}

impl Survey {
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
    }

    fn inspect(&mut self, line: &Line, castling: CastlingMode) {
        let Kind::Record { text, .. } = Kind::of(line.word()) else { return };
        if let Ok((position, rest)) = epd::split(&mut Draft::default(), text, castling) {
            let tail = Tail::of(rest);
            self.row(&tail);
            self.vote(Layout::shown_by(&position, &tail.numbers));
            self.has_counts |= tail.operations.iter().any(|found| matches!(found, Operation::Count(_)));
        }
    }
}

impl Context<'_> {
    pub fn saw(&mut self, layout: Layout) {
        self.survey.vote(Some(layout));
    }

    /// The layout of most lines, among them this one, which shows `own`.
    pub fn layout(&mut self, own: Option<Layout>) -> Option<Layout> {
        // Once the file is surveyed, its lines have had their votes.
        if !self.survey.has_looked_ahead || self.survey.count_per_depth + self.survey.depth_then_count == 0 {
            self.survey.vote(own);
        }
        self.look_ahead();
        match self.survey.count_per_depth.cmp(&self.survey.depth_then_count) {
            std::cmp::Ordering::Greater => Some(Layout::CountPerDepth),
            std::cmp::Ordering::Less => Some(Layout::DepthThenCount),
            std::cmp::Ordering::Equal => None,
        }
    }

    pub fn has_column_of_text(&mut self) -> bool {
        self.look_ahead();
        self.survey.rows_with_text > 0
    }

    /// Whether this is a perft suite.
    pub fn has_counts(&mut self) -> bool {
        self.look_ahead();
        self.survey.has_counts || self.survey.count_per_depth + self.survey.depth_then_count > 0
    }

    fn look_ahead(&mut self) {
        if let Some(lines) = &mut self.lines
            && !std::mem::replace(&mut self.survey.has_looked_ahead, true)
        {
            lines.look_ahead().for_each(|line| self.survey.inspect(line, self.castling));
        }
    }
}
