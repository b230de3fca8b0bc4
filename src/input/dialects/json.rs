//! JSON: a list of `{fen, depth, nodes}`, one position with a list of `results`, or an object on each line.

use std::fmt;
use std::io::{self, Read};
use std::ops::Range;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::fields::{Column, Fields, Value};
use crate::chess::CastlingMode;
use crate::input::bytes::{self, Stream};
use crate::input::draft::{Draft, Outcome};
use crate::notation::{Diagnostic, Word};

/// A document is held in memory; JSON Lines stream, and have no limit.
const MAX_DOCUMENT: usize = 64 << 20;

/// The records of a file that is one JSON value.
pub struct Document {
    text: String,
    records: std::vec::IntoIter<Range<usize>>,
    fault: Option<Diagnostic>,
    /// An offset, and the line that it is on.
    reached: (usize, u64),
    castling: CastlingMode,
}

impl Document {
    /// Whether a file that starts with `head` is one JSON value, rather than lines.
    pub fn starts(head: &[u8]) -> bool {
        let line = head.trim_ascii_start().split(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default();
        let Some((first, rest)) = line.trim_ascii_end().split_first() else { return false };
        match (first, rest.trim_ascii_start().first()) {
            (b'[', None | Some(b'{' | b'"' | b']' | b'[')) | (b'{', None) => true,
            (b'{', Some(b'"')) => !rest.ends_with(b"}") || wraps_records(bytes::text(line).trim()),
            _ => false,
        }
    }

    pub fn read(stream: Stream, castling: CastlingMode) -> io::Result<Document> {
        let mut raw = Vec::new();
        if stream.take(MAX_DOCUMENT as u64 + 1).read_to_end(&mut raw)? > MAX_DOCUMENT {
            let limit = MAX_DOCUMENT >> 20;
            return Err(io::Error::other(format!("the JSON is larger than the limit of {limit} MiB; use JSON Lines")));
        }
        let mut text = String::from_utf8(raw).unwrap_or_else(|error| bytes::text(error.as_bytes()).into_owned());
        text.truncate(text.trim_end_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\x1a')).len());
        let (records, fault) =
            records(Word::whole(&text)).map_or_else(|error| (Vec::new(), Some(error)), |all| (all, None));
        Ok(Document { text, records: records.into_iter(), fault, reached: (0, 1), castling })
    }
}

impl Iterator for Document {
    type Item = Draft;

    fn next(&mut self) -> Option<Draft> {
        if let Some(fault) = self.fault.take() {
            return Some(Draft::failed_in(&self.text, 1, fault));
        }
        self.records.find_map(|span| {
            let (offset, line) = self.reached;
            self.reached = (span.start, line + self.text[offset..span.start].matches('\n').count() as u64);
            read(&self.text[span], self.reached.1, self.castling)
        })
    }
}

fn wraps_records(object: &str) -> bool {
    records(Word::whole(object)).is_ok_and(|spans| spans.first().is_some_and(|first| first.start > 0))
}

/// Where the records are: in a list, in the lists of an object that has no FEN, or the object itself.
fn records(document: Word) -> Result<Vec<Range<usize>>, Diagnostic> {
    let mut lists = vec![document];
    if !document.trim_start().starts_with('[') {
        let members = members(document)?;
        lists = members.iter().map(|&(_, value)| value).filter(|value| value.starts_with('[')).collect();
        if lists.is_empty() || members.iter().any(|(column, _)| *column == Column::Fen) {
            return Ok(vec![document.trimmed().span()]);
        }
    }
    let mut spans = Vec::new();
    for list in lists {
        spans.extend(elements(list)?.map(Word::span));
    }
    Ok(spans)
}

/// The record that `text` holds, which starts on line `number`. None for the summary of one of our own runs.
pub fn read(text: &str, number: u64, castling: CastlingMode) -> Option<Draft> {
    if text.starts_with(r#"{"type":"summary","format_version":"#) {
        return None;
    }
    let mut draft = Draft::at(number);
    let outcome = read_record(&mut draft, Word::whole(text), castling);
    draft.take_outcome(outcome, text, number);
    Some(draft)
}

fn read_record(draft: &mut Draft, text: Word, castling: CastlingMode) -> Outcome {
    let members = if text.starts_with('"') { vec![(Column::Fen, text)] } else { members(text)? };
    with_fields(&members, |fields| fields.read(draft, castling))?;
    let mut results = members.iter().filter(|(column, _)| *column == Column::Results);
    results.try_for_each(|&(_, results)| read_results(draft, results))
}

/// `[{"depth": 1, "nodes": 20}]` or `{"1": 20}`.
fn read_results(draft: &mut Draft, results: Word) -> Outcome {
    let objects = if results.starts_with('[') { elements(results)?.collect() } else { vec![results] };
    objects.into_iter().try_for_each(|object| {
        let members = if object.starts_with('{') { members(object)? } else { Vec::new() };
        let is_count = |column: &Column| matches!(column, Column::Nodes | Column::Expected | Column::CountAt(_));
        if !members.iter().any(|(column, _)| is_count(column)) {
            return Err(object.fault("count", format!("expected an object with a depth and its nodes, found {object}")));
        }
        with_fields(&members, |fields| fields.read_counts(draft))
    })
}

fn with_fields(members: &[(Column, Word)], read: impl FnOnce(&Fields) -> Outcome) -> Outcome {
    let known = members.iter().filter(|(column, _)| *column != Column::Other);
    let values: Vec<(&Column, Value)> = known.map(|(column, raw)| (column, value(column, *raw))).collect();
    read(&Fields::new(values.iter().map(|(column, value)| (*column, value))))
}

/// Numbers stay text, since counts pass what a float or a `u64` holds.
fn value<'a>(column: &Column, raw: Word<'a>) -> Value<'a> {
    let is_moves = matches!(column, Column::MoveOpcode(_) | Column::Variation);
    if let Ok(text) = serde_json::from_str::<String>(&raw) {
        return Value { text: bytes::clean(&text).into(), span: raw.start + 1..raw.span().end - 1 };
    }
    let text = match raw.text {
        "null" => "",
        list if is_moves => list.trim_matches(['[', ']']),
        other => other,
    };
    Value { text: text.into(), span: raw.span() }
}

fn elements(list: Word) -> Result<impl Iterator<Item = Word>, Diagnostic> {
    Ok(parse::<Vec<&RawValue>>(list)?.into_iter().map(move |raw| list.part(raw.get())))
}

fn members(object: Word) -> Result<Vec<(Column, Word)>, Diagnostic> {
    let column = |name: &str, raw: &str| match name {
        "position" if raw.starts_with('"') && raw.contains('/') => Column::Fen,
        _ => match Column::named(name) {
            Column::Nodes | Column::Expected if raw.starts_with(['[', '{']) => Column::Results,
            Column::Results if raw == "null" => Column::Other,
            column => column,
        },
    };
    let Members(members) = parse(object)?;
    Ok(members.into_iter().map(|(name, raw)| (column(&name, raw.get()), object.part(raw.get()))).collect())
}

fn parse<'a, T: Deserialize<'a>>(text: Word<'a>) -> Result<T, Diagnostic> {
    serde_json::from_str(text.text).map_err(|error| {
        let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let place = text.cut(text.floor_char_boundary(line_start + error.column().saturating_sub(1))).1;
        // The library's own line and column count from the start of `text`, not of the file.
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        place.cut(0).0.fault("json", format!("bad JSON: {}", &cause[..cause.floor_char_boundary(120)]))
    })
}

/// The members of an object in order, with any that repeat: a map would drop all but one of two counts.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Members<'a>, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Members<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with a FEN")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Members<'a>, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
