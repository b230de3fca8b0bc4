//! Records of several lines: `id`, `epd` and `perft`, or `name`, `position fen` and `perft1`.

use super::epd;
use super::line::LineKind;
use crate::chess::CastlingMode;
use crate::input::bytes::{Line, Lines};
use crate::input::draft::{Draft, Outcome};
use crate::notation::{Word, fen};

struct Block {
    draft: Draft,
    castling: CastlingMode,
    has_position: bool,
    has_counts: bool,
    after_blank: bool,
}

/// Reads the block that `first` begins.
pub fn read(first: Line, lines: &mut Lines, castling: CastlingMode) -> Draft {
    let draft = Draft::at(first.number);
    let mut block = Block { draft, castling, has_position: false, has_counts: false, after_blank: false };
    block.add(&first, LineKind::of(first.word()));
    while let Some(line) = lines.next() {
        let kind = LineKind::of(line.word());
        if line.fault.is_some() || block.ends_before(&line, kind) {
            lines.put_back(line);
            break;
        }
        block.add(&line, kind);
    }
    if !block.has_position {
        let error = first.word().fault("no-position", "no line with a position belongs to this one");
        block.draft.take_outcome(Err(error), &first.text, first.number);
    }
    block.draft
}

impl Block {
    fn ends_before(&self, line: &Line, kind: LineKind) -> bool {
        match kind {
            LineKind::Blank | LineKind::Comment | LineKind::Counts(_) => false,
            LineKind::Name(_) => self.draft.id.is_some() || self.has_counts || self.after_blank,
            LineKind::Position(_) | LineKind::Record { .. } => self.has_position || self.has_counts,
            LineKind::Json => true,
            LineKind::Unknown => self.has_position && (self.after_blank || fen::find_board(line.word()).is_some()),
        }
    }

    fn add(&mut self, line: &Line, kind: LineKind) {
        self.after_blank = matches!(kind, LineKind::Blank) || self.after_blank && matches!(kind, LineKind::Comment);
        let outcome = match kind {
            LineKind::Blank | LineKind::Comment => return,
            LineKind::Name(name) => return self.draft.name(&name),
            LineKind::Position(text) | LineKind::Record { text, .. } => self.position(text, line.number),
            LineKind::Counts(text) => {
                self.has_counts = true;
                epd::read_counts(&mut self.draft, text)
            }
            LineKind::Json | LineKind::Unknown => {
                let expected = if self.has_position { "a count, such as 'perft 2 400'" } else { "a position" };
                self.has_position |= fen::find_board(line.word()).is_some();
                Err(line.word().fault("block", format!("expected {expected}, found {}", line.word())))
            }
        };
        self.draft.take_outcome(outcome, &line.text, line.number);
    }

    fn position(&mut self, text: Word, number: u64) -> Outcome {
        self.has_position = true;
        if !self.draft.has_failed() {
            self.draft.line = Some(number);
        }
        epd::read_alone(&mut self.draft, text, self.castling)
    }
}
