//! JSON of any shape. A record is a FEN, an object that has one, or a member whose key is one.

mod counts;
mod cursor;
mod members;

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use super::column::Column;
use super::fields::{Field, Shape};
use super::stipulation::{self, Stipulation};
use crate::chess::Color;
use crate::input::ClaimKind;
use crate::input::bytes::{self, MAX_LINE, Stream};
use crate::input::cell::Cell;
use crate::input::draft::{Draft, MAX_WARNINGS, Outcome};
use crate::input::options::ReadOptions;
use crate::input::reading::Form;
use crate::notation::{Diagnostic, Word};
use cursor::{Child, MAX_NESTING, is_container};
use members::{Member, fields, members};

/// A document is held in memory; JSON Lines stream, and have no limit.
const MAX_DOCUMENT: usize = 64 << 20;

/// The records of a file of JSON, or of one line of JSON Lines.
pub struct Document {
    text: String,
    /// What is left of each list and object that has been entered.
    open: Vec<(Container, Range<usize>)>,
    fault: Option<Diagnostic>,
    /// About claims that belong to no record. The next record carries them.
    warnings: Vec<Diagnostic>,
    /// An offset, and the line that it is on.
    reached: (usize, u64),
    options: Arc<ReadOptions>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Container {
    Document,
    /// It holds records, so an element that has none is an error.
    List,
    /// It holds records, beside whatever else it likes.
    Object,
    /// It has been read, but for the records inside it.
    Record,
}

/// What a value turns out to be.
enum Found<'a> {
    Record(Vec<Member<'a>>, Shape),
    Container(Container),
    Fault(Diagnostic),
    Nothing,
}

impl Document {
    /// Whether a file that starts with `head` is JSON that does not keep each value to a line.
    pub fn starts(head: &[u8]) -> bool {
        let line = head.trim_ascii_start().split(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default();
        let Some((first, rest)) = line.trim_ascii_end().split_first() else { return false };
        match (first, rest.trim_ascii_start()) {
            (b'[', [] | [b'{' | b'"' | b']' | b'[', ..]) => true,
            // Anything else is the comment before the first game of a PGN file.
            (b'{', []) => {
                matches!(head.trim_ascii_start()[1..].trim_ascii_start(), [] | [b'"' | b'}' | b'/' | b'#', ..])
            }
            (b'[', rest) => rest.iter().find(|byte| !byte.is_ascii_digit()) == Some(&b','),
            (b'{', [b'"', ..]) => !rest.ends_with(b"}") || line.len() > MAX_LINE,
            _ => false,
        }
    }

    pub fn read(stream: Stream, options: &Arc<ReadOptions>) -> io::Result<Document> {
        let mut raw = Vec::new();
        if stream.take(MAX_DOCUMENT as u64 + 1).read_to_end(&mut raw)? > MAX_DOCUMENT {
            let limit = MAX_DOCUMENT >> 20;
            return Err(io::Error::other(format!("the JSON is larger than the limit of {limit} MiB; use JSON Lines")));
        }
        let mut text = String::from_utf8(raw).unwrap_or_else(|error| bytes::text(error.as_bytes()).into_owned());
        text.truncate(text.trim_end_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\x1a')).len());
        Ok(Document::new(text, 1, options))
    }

    /// `text` starts on line `number`.
    pub fn new(text: String, number: u64, options: &Arc<ReadOptions>) -> Document {
        let fault = cursor::validate(Word::whole(&text)).err();
        let is_our_summary = text.starts_with(r#"{"type":"summary","format_version":"#);
        let open = Vec::from_iter((fault.is_none() && !is_our_summary).then_some((Container::Document, 0..text.len())));
        Document { text, open, fault, warnings: Vec::new(), reached: (0, number), options: options.clone() }
    }
}

impl Iterator for Document {
    type Item = Draft;

    fn next(&mut self) -> Option<Draft> {
        if let Some(fault) = self.fault.take() {
            return Some(Draft::failed_in(&self.text, self.reached.1, fault));
        }
        loop {
            let Some((container, span)) = self.open.last_mut() else {
                let warning = self.warnings.pop()?;
                return Some(Draft::failed(Some(self.reached.1), warning));
            };
            let mut rest = Word { text: &self.text[span.clone()], start: span.start };
            let Some(child) = cursor::next_child(&mut rest) else {
                self.open.pop();
                continue;
            };
            let container = *container;
            *span = rest.span();

            // Spans count from the start of the child, so that no fault costs a search of the whole text.
            let start = child.key.unwrap_or(child.value).start;
            let text = Word::whole(&self.text[start..child.value.span().end]);
            let own = Child { key: child.key.map(|key| text.part(key.text)), value: text.part(child.value.text) };
            let (offset, line) = self.reached;
            let line = line + memchr::memchr_iter(b'\n', &self.text.as_bytes()[offset..start]).count() as u64;
            self.reached = (start, line);

            let has_room = self.open.len() <= MAX_NESTING;
            let mut enter = |container| self.open.push((container, cursor::inside(child.value).span()));
            match classify(own, container, &mut self.warnings, &self.options) {
                Found::Nothing => {}
                Found::Container(_) | Found::Record(..) if !has_room => {
                    return Some(Draft::failed_in(&text, line, cursor::too_deep(own.value)));
                }
                Found::Container(container) => enter(container),
                Found::Fault(fault) => return Some(Draft::failed_in(&text, line, fault)),
                Found::Record(members, shape) => {
                    if members.iter().any(holds_other_records) {
                        enter(Container::Record);
                    }
                    let mut draft =
                        Draft { form: Form::Json, warnings: std::mem::take(&mut self.warnings), ..Draft::at(line) };
                    let outcome = read_record(&mut draft, &members, shape, &self.options);
                    see_members(&mut draft, &members, &self.options);
                    draft.take_outcome(outcome, &text, line);
                    own.key.filter(|_| own.fen_key().is_none()).and_then(cursor::string).inspect(|key| draft.name(key));
                    return Some(draft);
                }
            }
        }
    }
}

fn classify<'a>(
    child: Child<'a>,
    outer: Container,
    warnings: &mut Vec<Diagnostic>,
    options: &ReadOptions,
) -> Found<'a> {
    let (value, fen) = (child.value, |raw| Member::new("fen".to_owned(), Column::Fen, raw));
    if let Some(key) = child.fen_key().filter(|_| outer == Container::Object) {
        let mut members = match value.as_bytes()[0] {
            b'{' => members(value, options),
            b'[' => vec![Member::new("counts".to_owned(), Column::Results, value)],
            b'"' if !value.unquoted().is_digits() => vec![Member::new("value".to_owned(), Column::Other, value)],
            _ => vec![Member::new("value".to_owned(), Column::Results, value)],
        };
        members.push(fen(key));
        let shape = settle(&mut members, options);
        return Found::Record(members, shape);
    }
    let must_be_record = matches!(outer, Container::Document | Container::List);
    let may_hold = |value| match outer {
        Container::Record => cursor::holds_fen(value),
        _ => cursor::holds_record(value, options),
    };
    match value.as_bytes()[0] {
        b'"' if must_be_record || outer == Container::Object && cursor::is_fen(value) => {
            Found::Record(vec![fen(value)], Shape::default())
        }
        b'[' if may_hold(value) => Found::Container(Container::List),
        b'[' if outer == Container::Document => Found::Nothing,
        b'{' if must_be_record || may_hold(value) => classify_object(value, warnings, options),
        _ if must_be_record => Found::Fault(value.fault("json", format!("expected a FEN or an object, found {value}"))),
        _ => Found::Nothing,
    }
}

fn classify_object<'a>(object: Word<'a>, warnings: &mut Vec<Diagnostic>, options: &ReadOptions) -> Found<'a> {
    let mut members = members(object, options);
    if !members.iter().any(|member| member.column == Column::Fen) {
        adopt_fen(&mut members, options);
        join_parts(&mut members, options);
    }
    let shape = settle(&mut members, options);
    let has = |wanted| members.iter().any(|member| member.column == wanted);
    let is_game = has(Column::Moves) && !cursor::holds_fen(object);
    let is_holder = |member: &Member| {
        cursor::holds_record(member.raw, options) || cursor::is_fen(Word::whole(&format!("\"{}\"", member.name)))
    };
    if has(Column::Fen) || is_game || !members.iter().any(is_holder) {
        return Found::Record(members, shape);
    }
    for member in &members {
        let states_mate = |text: &str| matches!(stipulation::find(text, Color::White), Some(Stipulation::Mate(_)));
        let has_claim =
            || if is_container(member.raw) { cursor::holds_claim(member.raw) } else { states_mate(&member.raw) };
        let is_loose = !is_holder(member) && (member.is_claim() || has_claim());
        if (is_loose || states_mate(&member.name)) && warnings.len() < MAX_WARNINGS {
            let warning =
                member.field().unchecked(ClaimKind::Unknown, "it stands beside the records, and in none of them");
            warnings.push(Diagnostic { span: None, ..warning });
        }
    }
    Found::Container(Container::Object)
}

fn settle(members: &mut [Member], options: &ReadOptions) -> Shape {
    let mut columns: Vec<Column> = members.iter().map(|member| member.column).collect();
    let shape = Shape::settle(members.iter().map(|member| member.name.as_str()), &mut columns, options);
    for (member, column) in members.iter_mut().zip(columns).filter(|(member, column)| member.column != *column) {
        *member = Member::new(std::mem::take(&mut member.name), column, member.raw);
    }
    shape
}

/// Makes one record of `{"game": {"pgn": ...}, "puzzle": {"solution": ...}}`: of an object's only position, and the
/// only object beside it that has moves to find and no position.
fn join_parts(members: &mut Vec<Member>, options: &ReadOptions) {
    let only = |is_wanted: &dyn Fn(&Member) -> bool| {
        let mut places = (0..members.len()).filter(|&place| is_wanted(&members[place]));
        places.next().filter(|&place| members[place].raw.starts_with('{') && places.next().is_none())
    };
    let has = |member: &Member, wanted: &[Column]| {
        member.raw.starts_with('{') && self::members(member.raw, options).iter().any(|it| wanted.contains(&it.column))
    };
    let Some(subject) = only(&|member| cursor::holds_record(member.raw, options)) else { return };
    let Some(task) = only(&|member| has(member, &[Column::Solution])).filter(|&task| task != subject) else { return };
    if has(&members[subject], &[Column::Fen, Column::Moves]) {
        let parts = [task, subject].map(|place| self::members(members[place].raw, options));
        members.remove(task.max(subject));
        members.remove(task.min(subject));
        members.extend(parts.into_iter().flatten());
    }
}

/// Finds the FEN of an object that has no member of that name: its only one, or that of `"position": {"fen": ...}`.
fn adopt_fen(members: &mut [Member], options: &ReadOptions) {
    let has_claims = members.iter().any(|member| member.is_claim() && !cursor::holds_fen(member.raw));
    let mut holders = members.iter_mut().filter(|member| {
        !matches!(member.column, Column::Id | Column::Ignored) && cursor::holds_record(member.raw, options)
    });
    let (Some(holder), None) = (holders.next(), holders.next()) else { return };
    let inner = if holder.raw.starts_with('{') && has_claims { self::members(holder.raw, options) } else { Vec::new() };
    let fen = inner.iter().find(|member| member.column == Column::Fen).filter(|_| !inner.iter().any(Member::is_claim));
    if let Some(raw) = fen.map(|fen| fen.raw).or(Some(holder.raw).filter(|&raw| cursor::is_fen(raw))) {
        *holder = Member::new(holder.name.clone(), Column::Fen, raw);
    }
}

fn holds_other_records(member: &Member) -> bool {
    member.column != Column::Ignored && is_container(member.raw) && cursor::holds_fen(member.raw)
}

fn read_record(draft: &mut Draft, members: &[Member], shape: Shape, options: &ReadOptions) -> Outcome {
    let has_counts = members.iter().any(|member| member.column.is_count() && !member.field().value.is_empty());
    fields(members, shape).read_play(draft, has_counts, options)?;
    counts::read(draft, members, counts::Place::outermost(options))?;
    draft.play_on_to_counts();
    Ok(())
}

fn see_members(draft: &mut Draft, members: &[Member], options: &ReadOptions) {
    for member in members.iter().filter(|member| options.wants_fields() && !holds_other_records(member)) {
        // Counts are found under any name.
        let has_counts = is_container(member.raw) && !draft.claims.counts.is_empty() && cursor::holds_claim(member.raw);
        let column = if has_counts && member.column == Column::Other { Column::Results } else { member.column };
        Field { column, ..member.field() }.see(draft, || Cell::of_json(&member.raw), options);
    }
}
