//! JUnit XML. The totals come first in it, so the cases wait in a temporary file.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::sync::Arc;
use std::time::Instant;

use quick_xml::Writer;
use quick_xml::events::BytesText;
use serde_json::Value;

use super::rows::plain_text;
use super::text::printable;
use crate::input::Source;
use crate::notation::{Diagnostic, fen};
use crate::report::{Report, Verdict};

pub struct Junit {
    command: &'static str,
    cases: Writer<BufWriter<File>>,
    /// Errors of the run as a whole, which must not leave the report green.
    pub run_errors: Vec<String>,
    started: Instant,
    totals: [(&'static str, u64); 4],
    names: Box<Names>,
}

/// Gives each case a name of its own, because CI systems show one case for each name.
#[derive(Default)]
struct Names {
    place: (Arc<str>, Option<u64>),
    /// How often each file has been begun, and each label met on this line.
    readings: HashMap<Arc<str>, u64>,
    labels: HashMap<String, u64>,
}

impl Names {
    fn of(&mut self, source: &Source) -> String {
        let (before, label) = (std::mem::replace(&mut self.place, (source.file.clone(), source.line)), source.label());
        let reading = self.readings.entry(source.file.clone()).or_default();
        *reading += u64::from(before.0 != source.file || before.1 > source.line);
        if before != self.place {
            self.labels.clear();
        }
        let repeat = self.labels.entry(label.clone()).or_default();
        *repeat += 1;
        let reading = if *reading > 1 { format!(", reading {reading}") } else { String::new() };
        if *repeat > 1 { format!("{label}, record {repeat}{reading}") } else { label + &reading }
    }
}

/// An element of a case: its tag, its message if it has one, and its text.
type Child<'a> = (&'static str, Option<&'a str>, String);

impl Junit {
    pub fn new(command: &'static str) -> io::Result<Junit> {
        let explain = |error| io::Error::other(format!("cannot make a temporary file for the JUnit cases: {error}"));
        let cases = Writer::new_with_indent(BufWriter::new(tempfile::tempfile().map_err(explain)?), b' ', 2);
        let totals = ["tests", "failures", "errors", "skipped"].map(|name| (name, 0));
        Ok(Junit { command, cases, run_errors: Vec::new(), started: Instant::now(), totals, names: Box::default() })
    }

    pub fn record<R: Report>(&mut self, source: Option<&Source>, content: Result<&R, &Diagnostic>) -> io::Result<()> {
        let mut bytes = Vec::new();
        content.map_or(Ok(()), |report| report.write_text(source, &mut bytes))?;
        let text = anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string();
        let mut output = Vec::from_iter(source.and_then(|source| source.position.as_ref()).map(fen::write));
        let verdict = content.map(Report::verdict);
        let outcome = match &verdict {
            Err(error) => ("error", Some(error.message.as_str()), String::new()),
            Ok(Verdict::Skipped(reason)) => ("skipped", Some(reason.as_str()), String::new()),
            Ok(Verdict::Fails(reason) | Verdict::Misses(reason)) => ("failure", Some(reason.as_str()), text),
            Ok(Verdict::Holds) => {
                output.push(text);
                Child::default()
            }
        };
        let warnings = source.iter().flat_map(|source| &source.warnings).map(|warning| printable(&warning.message));
        let children = [
            outcome,
            ("system-out", None, output.join("\n")),
            ("system-err", None, Vec::from_iter(warnings).join("\n")),
        ];
        match source {
            Some(source) => {
                let name = self.names.of(source);
                self.case(&source.file, &name, &children)
            }
            None => {
                let numbered = format!("{} {}", self.command, self.totals[0].1 + 1);
                self.case(self.command, content.ok().and_then(Report::name).unwrap_or(&numbered), &children)
            }
        }
    }

    /// The whole report; the summary's fields are its properties.
    pub fn write_document(&mut self, summary: &Value, out: impl Write) -> io::Result<()> {
        if !self.run_errors.is_empty() {
            self.case(self.command, "the run", &[("error", Some(&self.run_errors.join("; ")), String::new())])?;
        }
        let mut totals = vec![("name", format!("plyforge {}", self.command))];
        totals.extend(self.totals.map(|(name, count)| (name, count.to_string())));
        totals.push(("time", format!("{:.3}", self.started.elapsed().as_secs_f64())));
        let totals = || totals.iter().map(|(name, value)| (*name, value.as_str()));
        let mut xml = Writer::new_with_indent(out, b' ', 2);
        xml.write_event(quick_xml::events::Event::Decl(quick_xml::events::BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        let properties = |xml: &mut Writer<_>| {
            summary.as_object().into_iter().flatten().try_for_each(|(name, value)| {
                let value = plain_text(value);
                let attributes = [("name", name.as_str()), ("value", &*printable(&value))];
                xml.create_element("property").with_attributes(attributes).write_empty().map(drop)
            })
        };
        let suite = |xml: &mut Writer<_>| {
            xml.create_element("properties").write_inner_content(properties)?;
            self.cases.get_mut().rewind()?;
            io::copy(self.cases.get_mut().get_mut(), xml.get_mut()).map(drop)
        };
        let suites = |xml: &mut Writer<_>| {
            xml.create_element("testsuite").with_attributes(totals()).write_inner_content(suite).map(drop)
        };
        xml.create_element("testsuites").with_attributes(totals()).write_inner_content(suites)?;
        writeln!(xml.get_mut())
    }

    /// XML has no way to write most control characters, so they are spelt out.
    fn case(&mut self, class: &str, name: &str, children: &[Child]) -> io::Result<()> {
        for (total, count) in &mut self.totals {
            *count += u64::from(*total == "tests" || children[0].1.is_some() && total.starts_with(children[0].0));
        }
        let case = self.cases.create_element("testcase");
        let case = case.with_attributes([("classname", &*printable(class)), ("name", &*printable(name))]);
        let write_children = |xml: &mut Writer<_>| {
            for (tag, message, text) in
                children.iter().filter(|(_, message, text)| message.is_some() || !text.is_empty())
            {
                let (message, text) =
                    (message.map(printable), Vec::from_iter(text.trim_end().lines().map(printable)).join("\n"));
                let element =
                    xml.create_element(*tag).with_attributes(message.as_deref().map(|message| ("message", message)));
                if text.is_empty() {
                    element.write_empty()
                } else {
                    element.write_text_content(BytesText::new(&text))
                }?;
            }
            Ok(())
        };
        case.write_inner_content(write_children).map(drop)
    }
}
