//! JSON Lines.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::text::is_terminal_control;
use crate::input::{Kept, Source};
use crate::jobs::Account;
use crate::jobs::resume::FORMAT_VERSION;
use crate::notation::{Diagnostic, fen};

#[derive(Serialize)]
struct Line<'a, T> {
    r#type: &'static str,
    format_version: u32,
    #[serde(flatten)]
    source: Option<SourceFields<'a>>,
    #[serde(flatten)]
    content: T,
}

#[derive(Serialize)]
struct SourceFields<'a> {
    file: &'a str,
    line: Option<u64>,
    id: Option<&'a str>,
    fen: Option<String>,
    #[serde(serialize_with = "messages")]
    warnings: &'a [Diagnostic],
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "kept_fields")]
    input: Option<&'a Kept>,
}

#[derive(Serialize)]
struct Unreadable<'a> {
    status: &'static str,
    message: &'a str,
}

/// A command's summary, and how its run ended.
#[derive(Serialize)]
pub struct LastObject<'a, S> {
    #[serde(flatten)]
    pub summary: &'a S,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claims: Option<Account>,
    pub complete: bool,
    /// The stored results that stand in the file besides this run's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<u64>,
}

fn messages<S: Serializer>(warnings: &[Diagnostic], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(warnings.iter().map(|warning| &warning.message))
}

fn kept_fields<S: Serializer>(kept: &Option<&Kept>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(kept.iter().flat_map(|kept| kept.fields()))
}

/// The fields of `content` must not repeat those of `source`.
pub fn record(
    source: Option<&Source>,
    content: Result<&impl Serialize, &Diagnostic>,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    let source = source.map(|Source { file, line, id, position, warnings, kept, .. }| SourceFields {
        file,
        line: *line,
        id: id.as_deref(),
        fen: position.as_ref().map(fen::write),
        warnings,
        input: kept.as_deref(),
    });
    match content {
        Ok(report) => write("record", source, report, out),
        Err(error) => write("record", source, Unreadable { status: "error", message: &error.message }, out),
    }
}

pub fn summary(ending: &LastObject<impl Serialize>) -> io::Result<Vec<u8>> {
    let mut out = Vec::new();
    write("summary", None, ending, &mut out).map(|()| out)
}

fn write(
    r#type: &'static str,
    source: Option<SourceFields>,
    content: impl Serialize,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    let line = Line { r#type, format_version: FORMAT_VERSION, source, content };
    line.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, TerminalSafe))?;
    out.write_all(b"\n")
}

/// JSON allows DEL and the controls beyond ASCII as they are, but terminals obey them.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    #[inline]
    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        if text.bytes().fold(0, u8::max) < 0x7f {
            return out.write_all(text.as_bytes());
        }
        text.chars().try_for_each(|c| {
            if is_terminal_control(c) { write!(out, "\\u{:04x}", u32::from(c)) } else { write!(out, "{c}") }
        })
    }
}
