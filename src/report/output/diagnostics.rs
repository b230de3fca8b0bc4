//! Errors and warnings about records, as standard error shows them.

use std::fmt::Write;
use std::ops::RangeInclusive;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::text::{counted, printable};
use crate::input::Source;
use crate::notation::{Diagnostic, Excerpt};

/// How many warnings of one kind a file shows before the others are only counted.
const SHOWN_PER_KIND: u64 = 3;
/// After this many, each error takes one line.
const ERRORS_WITH_EXCERPTS: u64 = 20;
const LISTED_RUNS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// A warning takes one line.
    #[default]
    Brief,
    /// The first warning of each kind points into its line.
    Excerpts,
    /// Nothing is grouped, and everything points into its line.
    Everything,
}

/// Gives the text to show, in colour, and keeps count of what it leaves out.
#[derive(Default)]
pub struct Diagnostics {
    pub detail: Detail,
    errors: u64,
    file: Arc<str>,
    groups: Vec<Group>,
}

/// The warnings of one kind in the present file.
struct Group {
    kind: &'static str,
    count: u64,
    /// The first one left out, and the lines of all those.
    example: String,
    runs: Vec<RangeInclusive<u64>>,
}

impl Diagnostics {
    /// What to show for a record, in whole lines.
    pub fn of_record(&mut self, source: &Source, error: Option<&Diagnostic>) -> String {
        let mut text = String::new();
        if !source.warnings.is_empty() && self.file != source.file {
            text = self.left_out();
            self.file = source.file.clone();
        }
        for warning in &source.warnings {
            let earlier = if self.detail == Detail::Everything { 0 } else { self.tally(warning, source) };
            if earlier < SHOWN_PER_KIND {
                text += &render(Level::WARNING, source, warning, earlier == 0 && self.detail != Detail::Brief);
            }
        }
        if let Some(error) = error {
            self.errors += 1;
            text += &render(
                Level::ERROR,
                source,
                error,
                self.errors <= ERRORS_WITH_EXCERPTS || self.detail == Detail::Everything,
            );
        }
        text
    }

    /// A line for each kind of warning that was not shown every time.
    pub fn left_out(&mut self) -> String {
        let groups = self.groups.drain(..).filter(|group| group.count > SHOWN_PER_KIND);
        let line = |group: Group| {
            let more = counted(group.count - SHOWN_PER_KIND, "more warning");
            let (lines, example) = (group.lines(), &group.example);
            let message = format!("{}: {more} like this, of {} in all, on {lines}: {example}", self.file, group.count);
            Diagnostics::warning(&format!("{message} (`plyforge lint --all` shows each)"))
        };
        groups.map(line).collect()
    }

    pub fn warning(message: &str) -> String {
        plain(Level::WARNING, message)
    }

    pub fn error(message: &str) -> String {
        plain(Level::ERROR, message)
    }

    /// Counts `warning`, and gives the number of earlier ones of its kind.
    fn tally(&mut self, warning: &Diagnostic, source: &Source) -> u64 {
        let place = self.groups.iter().position(|group| group.kind == warning.kind).unwrap_or_else(|| {
            self.groups.push(Group { kind: warning.kind, count: 0, example: String::new(), runs: Vec::new() });
            self.groups.len() - 1
        });
        let group = &mut self.groups[place];
        if group.count == SHOWN_PER_KIND {
            group.example.clone_from(&warning.message);
        }
        if group.count >= SHOWN_PER_KIND {
            group.add_line(source.line.unwrap_or(0));
        }
        group.count += 1;
        group.count - 1
    }
}

impl Group {
    fn add_line(&mut self, line: u64) {
        let has_room = self.runs.len() <= LISTED_RUNS;
        match self.runs.last_mut() {
            Some(run) if (*run.end()..=run.end() + 1).contains(&line) => *run = *run.start()..=line,
            _ if has_room => self.runs.push(line..=line),
            _ => {}
        }
    }

    /// Such as `lines 4-9, 12 and others`.
    fn lines(&self) -> String {
        let is_one = matches!(&self.runs[..], [run] if run.start() == run.end());
        let mut text = if is_one { "line" } else { "lines" }.to_owned();
        for (index, run) in self.runs.iter().take(LISTED_RUNS).enumerate() {
            let _ = write!(text, "{} {}", if index > 0 { "," } else { "" }, run.start());
            if run.end() > run.start() {
                let _ = write!(text, "-{}", run.end());
            }
        }
        text + if self.runs.len() > LISTED_RUNS { " and others" } else { "" }
    }
}

fn plain(level: Level, message: &str) -> String {
    let (name, colour) = match level == Level::ERROR {
        true => ("error", anstyle::AnsiColor::BrightRed),
        false => ("warning", anstyle::AnsiColor::Yellow),
    };
    let style = colour.on_default().bold();
    format!("{style}{name}{style:#}: {}\n", printable(message))
}

/// The first line names the place and the cause, so that it is enough for `grep`.
fn render(level: Level, source: &Source, diagnostic: &Diagnostic, with_excerpt: bool) -> String {
    let heading = plain(level.clone(), &format!("{}: {diagnostic}", source.label()));
    match diagnostic.excerpt.as_deref().filter(|_| with_excerpt) {
        Some(excerpt) => heading + &pointer(level, excerpt) + "\n",
        None => heading,
    }
}

fn pointer(level: Level, excerpt: &Excerpt) -> String {
    let shown = |part: &str| printable(&part.replace('\t', " ")).into_owned();
    let (text, span) = (&excerpt.text, &excerpt.span);
    let before = format!("{}{}", if excerpt.is_cut { "..." } else { "" }, shown(&text[..span.start]));
    let fault = shown(&text[span.clone()]);
    let annotation = AnnotationKind::Primary.span(before.len()..before.len() + fault.len());
    let line = format!("{before}{fault}{}", shown(&text[span.end..]));
    let snippet = Snippet::source(line).line_start(excerpt.line as usize).annotation(annotation);
    Renderer::styled().render(&[annotate_snippets::Group::with_level(level).element(snippet)])
}
