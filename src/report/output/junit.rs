//! JUnit XML. The totals come first in it, so the cases wait in a temporary file.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, BufWriter, Cursor, Read, Seek, Write};
use std::time::Instant;

use serde_json::{Map, Value};

use super::csv::cell;
use super::printable;
use crate::input::Source;
use crate::notation::{Diagnostic, fen};
use crate::report::{Report, Verdict};

pub struct Junit {
    command: &'static str,
    cases: BufWriter<File>,
    run_errors: Vec<String>,
    started: Instant,
    tests: u64,
    failures: u64,
    errors: u64,
    skipped: u64,
}

impl Junit {
    pub fn new(command: &'static str) -> io::Result<Junit> {
        let explain = |error| io::Error::other(format!("cannot make a temporary file for the JUnit cases: {error}"));
        let cases = BufWriter::new(tempfile::tempfile().map_err(explain)?);
        let (run_errors, started) = (Vec::new(), Instant::now());
        Ok(Junit { command, cases, run_errors, started, tests: 0, failures: 0, errors: 0, skipped: 0 })
    }

    pub fn record<R: Report>(&mut self, source: Option<&Source>, content: Result<&R, &Diagnostic>) -> io::Result<()> {
        let (mut body, mut output) = (String::new(), Vec::new());
        match content.map(|report| (report, report.verdict())) {
            Err(error) => body = self.error(&error.message),
            Ok((_, Verdict::Skipped(reason))) => {
                self.skipped += 1;
                body = format!("      <skipped message=\"{}\"/>\n", escape(&reason));
            }
            Ok((report, Verdict::Fails(reason) | Verdict::Misses(reason))) => {
                self.failures += 1;
                let details = text_of(report, source)?;
                body = format!("      <failure message=\"{}\">{details}</failure>\n", escape(&reason));
            }
            Ok((report, Verdict::Holds)) => output.push(text_of(report, source)?),
        }
        let mut warnings = Vec::new();
        if let Some(source) = source {
            output.splice(..0, source.position.as_ref().map(fen::write));
            warnings.extend(source.warnings.iter().map(|warning| escape(&warning.message)));
        }
        for (tag, lines) in [("system-out", output), ("system-err", warnings)] {
            let text = lines.join("\n");
            if !text.is_empty() {
                let _ = writeln!(body, "      <{tag}>{}</{tag}>", text.trim_end());
            }
        }
        match source {
            Some(source) => self.case(&source.file, &source.label(), &body),
            None => self.case(self.command, &format!("{} {}", self.command, self.tests + 1), &body),
        }
    }

    pub fn run_error(&mut self, message: &str) {
        self.run_errors.push(message.to_owned());
    }

    /// The whole report; the summary's fields are its properties.
    pub fn document(&mut self, summary: &Map<String, Value>) -> io::Result<impl Read + use<>> {
        for message in std::mem::take(&mut self.run_errors) {
            let body = self.error(&message);
            self.case(self.command, "the run", &body)?;
        }
        self.cases.rewind()?;
        let Junit { command, tests, failures, errors, skipped, .. } = *self;
        let seconds = self.started.elapsed().as_secs_f64();
        let totals = format!(
            r#"name="plyforge {command}" tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}" time="{seconds:.3}""#
        );
        let mut head = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n");
        let _ = writeln!(head, "  <testsuite {totals}>\n    <properties>");
        for (name, value) in summary {
            let _ = writeln!(head, r#"      <property name="{}" value="{}"/>"#, escape(name), escape(&cell(value)));
        }
        head.push_str("    </properties>\n");
        Ok(Cursor::new(head).chain(self.cases.get_ref().try_clone()?).chain(&b"  </testsuite>\n</testsuites>\n"[..]))
    }

    fn error(&mut self, message: &str) -> String {
        self.errors += 1;
        format!("      <error message=\"{}\"/>\n", escape(message))
    }

    fn case(&mut self, class: &str, name: &str, body: &str) -> io::Result<()> {
        self.tests += 1;
        let (class, name) = (escape(class), escape(name));
        writeln!(self.cases, "    <testcase classname=\"{class}\" name=\"{name}\">\n{body}    </testcase>")
    }
}

/// What the text format says of `report`, escaped.
fn text_of(report: &impl Report, source: Option<&Source>) -> io::Result<String> {
    let mut bytes = Vec::new();
    report.write_text(source, &mut bytes)?;
    let plain = anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string();
    Ok(plain.lines().map(escape).collect::<Vec<_>>().join("\n"))
}

/// XML has no way to write most control characters, so they are spelt out.
fn escape(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
