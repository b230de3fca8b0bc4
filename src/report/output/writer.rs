//! One run's results, in one format.

use std::io::{self, Write};
use std::path::PathBuf;

use super::csv::Csv;
use super::destination::Destination;
use super::json::{self, LastObject};
use super::junit::Junit;
use super::markdown::Markdown;
use super::old_content::OldContent;
#[cfg(feature = "parquet")]
use super::parquet::Parquet;
use super::rows::Rows;
use super::sink::{Sink, unwritable};
use crate::input::Source;
use crate::jobs::Account;
use crate::jobs::resume::Kept;
use crate::notation::Diagnostic;
use crate::report::{Report, Summary};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Csv,
    Junit,
    Markdown,
    #[cfg(feature = "parquet")]
    Parquet,
}

/// That of Parquet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Compression {
    #[default]
    Zstd,
    Snappy,
}

enum Encoder {
    Text {
        has_colour: bool,
    },
    Json,
    Csv(Rows<Csv>),
    #[cfg(feature = "parquet")]
    Parquet(Rows<Parquet>),
    Junit(Junit),
    Markdown(Markdown),
}

/// How much of its input a run went through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extent {
    #[default]
    Whole,
    /// It stopped where it was told to.
    FailedFast,
    /// An interrupt or a fault ended it.
    Stopped,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ending {
    pub extent: Extent,
    /// For a command that checks claims.
    pub claims: Option<Account>,
    pub has_passed: bool,
}

/// Where a run's results are in the end.
pub enum Placed {
    InOutput(Kept),
    /// The output is as it was, and they are in this file.
    Beside(PathBuf),
    /// There were none, and the output is as it was.
    Nowhere,
}

/// Results are first staged, and then sent, so that the caller can clear the terminal in between.
pub struct Writer {
    encoder: Encoder,
    staged: Vec<u8>,
    /// Whether losing what is staged would lose work.
    is_new: bool,
    sink: Sink,
    is_terminal: bool,
    old: Option<OldContent>,
    has_begun: bool,
}

impl Writer {
    pub fn new(command: &'static str, format: Format, destination: Destination) -> io::Result<Writer> {
        let Destination { out, is_terminal, has_colour, old, .. } = destination;
        let encoder = match format {
            Format::Text => Encoder::Text { has_colour },
            Format::Json => Encoder::Json,
            Format::Csv => Encoder::Csv(Rows::default()),
            #[cfg(feature = "parquet")]
            Format::Parquet if is_terminal => {
                return Err(io::Error::other("Parquet is not for a terminal; name a file with --output"));
            }
            #[cfg(feature = "parquet")]
            Format::Parquet => Encoder::Parquet(Rows::default()),
            Format::Junit => Encoder::Junit(Junit::new(command)?),
            Format::Markdown => Encoder::Markdown(Markdown::new(command)),
        };
        let sink = Sink::new(out, is_terminal);
        Ok(Writer { encoder, staged: Vec::new(), is_new: false, sink, is_terminal, old, has_begun: false })
    }

    #[cfg_attr(not(feature = "parquet"), expect(unused_variables, unused_mut))]
    pub fn compressed(mut self, compression: Compression) -> Writer {
        #[cfg(feature = "parquet")]
        if let Encoder::Parquet(rows) = &mut self.encoder {
            rows.table.uses_snappy = compression == Compression::Snappy;
        }
        self
    }

    /// Says that the run is under way. Until then, a file that holds something is left as it is.
    pub fn begin(&mut self) {
        self.has_begun = true;
    }

    /// Whether the output still holds what it held, and will unless the run begins.
    fn spares_old_content(&self) -> bool {
        self.old.is_some() && !self.has_begun
    }

    /// `source` is none for a result that comes from no file.
    pub fn stage<R: Report>(&mut self, source: Option<&Source>, content: Result<&R, &Diagnostic>) -> io::Result<()> {
        self.has_begun |= content.is_ok() || source.is_some_and(|source| source.line.is_some());
        self.is_new = content.is_ok_and(Report::is_new);
        let out = &mut self.staged;
        match &mut self.encoder {
            Encoder::Text { .. } => content.map_or(Ok(()), |report| report.write_text(source, out)),
            Encoder::Json => json::record(source, content, out),
            Encoder::Csv(rows) => rows.record(source, content, out),
            #[cfg(feature = "parquet")]
            Encoder::Parquet(rows) => rows.record(source, content, out),
            Encoder::Junit(junit) => junit.record(source, content),
            Encoder::Markdown(markdown) => {
                markdown.record(source, content);
                Ok(())
            }
        }
    }

    /// For an output that has no records.
    pub fn stage_text(&mut self, text: &[u8]) {
        self.has_begun = true;
        self.staged.extend(text);
    }

    /// Whether [`Writer::send`] would write to a terminal.
    pub fn needs_terminal(&self) -> bool {
        self.is_terminal && !self.staged.is_empty()
    }

    pub fn send(&mut self) -> io::Result<()> {
        if self.staged.is_empty() || self.spares_old_content() {
            return Ok(());
        }
        if matches!(self.encoder, Encoder::Text { has_colour: false }) && self.staged.contains(&0x1b) {
            self.staged = anstream::adapter::strip_bytes(&self.staged).into_vec();
        }
        self.start_new_content()?;
        let is_wanted = match &mut self.old {
            Some(OldContent::Updated(file, update)) => {
                update.record(&self.staged, self.is_new, file).map_err(unwritable)?
            }
            _ => true,
        };
        let sent = if is_wanted { (&self.sink).write_all(&self.staged) } else { Ok(()) };
        self.staged.clear();
        sent
    }

    /// Writes out what was sent. A failure comes back from the next write.
    pub fn flush(&self) {
        let _ = (&self.sink).flush();
    }

    /// An error of the run as a whole.
    pub fn run_error(&mut self, message: &str) {
        if let Encoder::Junit(Junit { run_errors, .. }) | Encoder::Markdown(Markdown { run_errors, .. }) =
            &mut self.encoder
        {
            run_errors.push(message.to_owned());
        }
    }

    pub fn finish(mut self, summary: &impl Summary, ending: Ending) -> io::Result<Placed> {
        if self.spares_old_content() {
            return Ok(Placed::Nowhere);
        }
        self.send().and_then(|()| self.start_new_content())?;
        let (is_whole, complete) = (ending.extent == Extent::Whole, ending.extent != Extent::Stopped);
        let last = LastObject { summary, claims: ending.claims, complete, kept: None };
        let last_line =
            |kept: &Kept| json::summary(&LastObject { kept: Some(kept.in_place).filter(|&kept| kept > 0), ..last });
        // A page that gives a verdict must not outlive a run that could not give it again.
        let may_replace = complete || matches!(self.encoder, Encoder::Junit(_) | Encoder::Markdown(_));
        let kept = match self.old.take() {
            None => self.write_summary(&last).map(|()| Kept::default()),
            Some(OldContent::Updated(file, update)) => {
                self.sink.close()?;
                update.finish(is_whole, file, last_line).map_err(unwritable)
            }
            Some(OldContent::Replaced(old)) if !may_replace || old.is_gating() && !ending.has_passed => {
                self.write_summary(&last)?;
                return Ok(old.waiting_file().map_or(Placed::Nowhere, Placed::Beside));
            }
            Some(OldContent::Replaced(old)) if old.needs_merging(is_whole) => {
                self.sink.close()?;
                old.merge(is_whole, last_line).map_err(unwritable)
            }
            Some(OldContent::Replaced(old)) => {
                self.write_summary(&last)?;
                old.commit().map(|()| Kept::default()).map_err(unwritable)
            }
        };
        kept.map(Placed::InOutput)
    }

    fn write_summary<S: Summary>(&mut self, last: &LastObject<S>) -> io::Result<()> {
        // A search of one position with no claim has no account worth a line.
        let claims = last.claims.filter(|claims| claims.total() > 0);
        match &mut self.encoder {
            Encoder::Text { .. } => last.summary.write_text_with(claims, &mut self.staged)?,
            Encoder::Json => self.staged = json::summary(last)?,
            Encoder::Csv(_) => {}
            #[cfg(feature = "parquet")]
            Encoder::Parquet(rows) => rows.table.finish(&mut self.staged)?,
            Encoder::Markdown(markdown) => markdown.write_document(last.summary, claims, &mut self.staged)?,
            Encoder::Junit(junit) => junit.write_document(&serde_json::to_value(last)?, &self.sink)?,
        }
        self.send().and_then(|()| self.sink.close())
    }

    fn start_new_content(&mut self) -> io::Result<()> {
        if let Some(OldContent::Replaced(old)) = &mut self.old
            && let Some(out) = old.start().map_err(unwritable)?
        {
            self.sink = Sink::new(out, false);
        }
        Ok(())
    }
}
