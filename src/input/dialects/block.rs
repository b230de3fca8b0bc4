//! Records of several lines: `id`, `epd` and `perft`, or `name`, `position fen` and `perft1`.

use super::epd;
use super::line::LineKind;
use crate::input::bytes::{Line, Lines};
use crate::input::draft::{Draft, Outcome};
use crate::input::options::ReadOptions;
use crate::input::pattern;
use crate::input::reading::Form;
use crate::notation::{Diagnostic, Word, fen};

struct Block<'a> {
    draft: Draft,
    options: &'a ReadOptions,
    /// The line with the position.
    subject: String,
    has_position: bool,
    has_counts: bool,
    after_blank: bool,
}

/// Reads the block that `first` begins.
pub fn read(first: Line, lines: &mut Lines, options: &ReadOptions) -> Draft {
    let draft = Draft { form: Form::Blocks, ..Draft::at(first.number) };
    let mut block =
        Block { draft, options, subject: String::new(), has_position: false, has_counts: false, after_blank: false };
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
        let next = lines.peek(0).filter(|next| fen::find_board(next.word()).is_some());
        let advice = next.map(|next| format!("; {}", pattern::advice(&[first.word(), next.word()])));
        let message = format!("no line with a position belongs to this one{}", advice.unwrap_or_default());
        let error = first.word().fault("no-position", message);
        block.draft.take_outcome(Err(error), &first.text, first.number);
    }
    block.draft
}

impl Block<'_> {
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
            LineKind::Position(text) | LineKind::Record { text, .. } => {
                self.subject.clone_from(&line.text);
                self.position(text, line.number)
            }
            LineKind::Counts(text) => {
                self.has_counts = true;
                epd::read_counts(&mut self.draft, text).map_err(|error| self.advise(error, line))
            }
            LineKind::Json | LineKind::Unknown => {
                let expected = if self.has_position { "a count, such as 'perft 2 400'" } else { "a position" };
                self.has_position |= fen::find_board(line.word()).is_some();
                Err(self
                    .advise(line.word().fault("block", format!("expected {expected}, found {}", line.word())), line))
            }
        };
        self.draft.take_outcome(outcome, &line.text, line.number);
    }

    /// Adds the flags for a line that may have a depth and a count, in a shape of its own.
    fn advise(&self, error: Diagnostic, line: &Line) -> Diagnostic {
        let numbers = line.text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
        if self.subject.is_empty() || numbers.count() < 2 {
            return error;
        }
        let advice = pattern::advice(&[Word::whole(&self.subject), line.word()]);
        Diagnostic { message: format!("{error}; {advice}"), ..error }
    }

    fn position(&mut self, text: Word, number: u64) -> Outcome {
        self.has_position = true;
        if !self.draft.has_failed() {
            self.draft.line = Some(number);
        }
        epd::read_alone(&mut self.draft, text, self.options)
    }
}
