//! JSON Lines.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Map, Value};

use super::text::steers;
use crate::input::Source;
use crate::jobs::resume::FORMAT_VERSION;
use crate::notation::{Diagnostic, fen};

#[derive(Serialize)]
struct Unreadable<'a> {
    status: &'static str,
    message: &'a str,
}

/// The fields of `content` must not repeat those of `source`.
pub fn record(
    source: Option<&Source>,
    content: Result<&impl Serialize, &Diagnostic>,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    let start = out.len();
    out.extend_from_slice(br#"{"type":"record""#);
    field(br#","format_version":"#, &FORMAT_VERSION, out)?;
    if let Some(source) = source {
        source_fields(source, out)?;
    }
    match content {
        Ok(report) => close_with(report, start, out),
        Err(error) => close_with(&Unreadable { status: "error", message: &error.message }, start, out),
    }
}

pub fn summary(summary: &impl Serialize, is_complete: bool, out: &mut Vec<u8>) -> io::Result<()> {
    let start = out.len();
    write!(out, r#"{{"type":"summary","format_version":{FORMAT_VERSION}"#)?;
    close_with(&summary_fields(summary, is_complete)?, start, out)
}

/// A summary that itself says it is not complete keeps its word.
pub fn summary_fields(summary: &impl Serialize, is_complete: bool) -> io::Result<Map<String, Value>> {
    let mut fields = serde_json::to_value(summary)?.as_object().cloned().unwrap_or_default();
    let is_complete = is_complete && fields.get("complete") != Some(&Value::Bool(false));
    fields.insert("complete".to_owned(), is_complete.into());
    Ok(fields)
}

fn source_fields(source: &Source, out: &mut Vec<u8>) -> io::Result<()> {
    field(br#","file":"#, &*source.file, out)?;
    field(br#","line":"#, &source.line, out)?;
    field(br#","id":"#, &source.id, out)?;
    match &source.position {
        Some(position) => {
            out.extend_from_slice(br#","fen":""#);
            fen::append(position, out);
            out.push(b'"');
        }
        None => out.extend_from_slice(br#","fen":null"#),
    }
    let warnings: Vec<&str> = source.warnings.iter().map(|warning| warning.message.as_str()).collect();
    field(br#","warnings":"#, &warnings, out)
}

fn field(name: &[u8], value: &(impl Serialize + ?Sized), out: &mut Vec<u8>) -> io::Result<()> {
    out.extend_from_slice(name);
    Ok(serde_json::to_writer(out, value)?)
}

/// Ends the object that began at `start` with the fields of `object`, by making its `{` a comma.
fn close_with(object: &impl Serialize, start: usize, out: &mut Vec<u8>) -> io::Result<()> {
    let brace = out.len();
    serde_json::to_writer(&mut *out, object)?;
    match out[brace..] {
        [b'{', b'"', ..] => out[brace] = b',',
        _ => drop(out.splice(brace.., *b"}")),
    }
    // JSON allows DEL and the controls beyond ASCII as they are, but terminals obey them.
    if out[start..].iter().fold(0, |highest, &byte| highest.max(byte)) >= 0x7f {
        for c in String::from_utf8_lossy(&out.split_off(start)).chars() {
            if steers(c) { write!(out, "\\u{:04x}", u32::from(c))? } else { write!(out, "{c}")? }
        }
    }
    out.push(b'\n');
    Ok(())
}
