//! One run's results, in one format.

use std::io::{self, Read};

use super::csv::Csv;
use super::json;
use super::junit::Junit;
use super::sink::{Destination, Sink};
use crate::input::Source;
use crate::notation::Diagnostic;
use crate::report::{Report, Summary};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Csv,
    Junit,
}

enum Encoder {
    Text { has_colour: bool },
    Json,
    Csv(Csv),
    Junit(Junit),
}

/// Results are first staged, and then sent, so that the caller can clear the terminal in between.
pub struct Writer {
    encoder: Encoder,
    staged: Vec<u8>,
    sink: Sink,
    is_terminal: bool,
}

impl Writer {
    pub fn new(command: &'static str, format: Format, destination: Destination) -> io::Result<Writer> {
        let Destination { out, is_terminal, has_colour } = destination;
        let encoder = match format {
            Format::Text => Encoder::Text { has_colour },
            Format::Json => Encoder::Json,
            Format::Csv => Encoder::Csv(Csv::default()),
            Format::Junit => Encoder::Junit(Junit::new(command)?),
        };
        Ok(Writer { encoder, staged: Vec::new(), sink: Sink::new(out, is_terminal), is_terminal })
    }

    /// `source` is none for a result that comes from no file.
    pub fn stage<R: Report>(&mut self, source: Option<&Source>, content: Result<&R, &Diagnostic>) -> io::Result<()> {
        let out = &mut self.staged;
        match &mut self.encoder {
            Encoder::Text { .. } => content.map_or(Ok(()), |report| report.write_text(source, out)),
            Encoder::Json => json::record(source, content, out),
            Encoder::Csv(csv) => csv.record(source, content, out),
            Encoder::Junit(junit) => junit.record(source, content),
        }
    }

    /// Whether [`Writer::send`] would write to a terminal.
    pub fn needs_terminal(&self) -> bool {
        self.is_terminal && !self.staged.is_empty()
    }

    pub fn send(&mut self) -> io::Result<()> {
        if self.staged.is_empty() {
            return Ok(());
        }
        if matches!(self.encoder, Encoder::Text { has_colour: false }) && self.staged.contains(&0x1b) {
            self.staged = anstream::adapter::strip_bytes(&self.staged).into_vec();
        }
        let sent = self.sink.put(&self.staged);
        self.staged.clear();
        sent
    }

    /// Writes out what was sent. A failure comes back from the next write.
    pub fn flush(&self) {
        let _ = self.sink.flush();
    }

    /// An error of the run as a whole, which must not leave a JUnit report green.
    pub fn run_error(&mut self, message: &str) {
        if let Encoder::Junit(junit) = &mut self.encoder {
            junit.run_error(message);
        }
    }

    pub fn finish(&mut self, summary: &impl Summary, is_complete: bool) -> io::Result<()> {
        match &mut self.encoder {
            Encoder::Text { .. } => summary.write_text(&mut self.staged)?,
            Encoder::Json => json::summary(summary, is_complete, &mut self.staged)?,
            Encoder::Csv(_) => {}
            Encoder::Junit(junit) => {
                let mut document = junit.document(&json::summary_fields(summary, is_complete)?)?;
                while document.by_ref().take(1 << 16).read_to_end(&mut self.staged)? > 0 {
                    self.sink.put(&std::mem::take(&mut self.staged))?;
                }
            }
        }
        self.send()?;
        self.sink.flush()
    }
}
