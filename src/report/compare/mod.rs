//! How `compare` is reported.

mod chart;

use std::io::{self, Write};

pub use chart::svg;

use super::output::{MOST_ROWS, Markup, Row, cell, counted, first_of, with_prefix};
use super::score::in_san;
use super::{Report, Summary};
use crate::chess::CastlingMode;
use crate::input::Source;
use crate::jobs::compare::{Changed, CompareSummary, Standing};
use crate::jobs::score::{Change, Status};
use crate::notation::fen;

impl Report for Standing {
    const COLUMNS: &'static [&'static str] = &[
        "run",
        "player",
        "records",
        "solved",
        "solved_interval",
        "points",
        "max_points",
        "points_interval",
        "solution_seconds",
        "solution_nodes",
        "gained",
        "lost",
        "p_value",
        "points_p_value",
    ];

    /// The summary's tables hold it.
    fn write_text(&self, _: Option<&Source>, _: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}

impl Summary for CompareSummary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_changes(Markup::Plain, usize::MAX, out)?;
        self.write_standings(Markup::Plain, out)
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_standings(Markup::Markdown, out)?;
        self.warnings.iter().try_for_each(|warning| Markup::Markdown.line(&format!("Warning: {warning}"), out))?;
        self.write_changes(Markup::Markdown, MOST_ROWS, out)
    }
}

impl CompareSummary {
    fn write_standings(&self, markup: Markup, out: &mut dyn Write) -> io::Result<()> {
        let title = format!("On {} in common, with 95% intervals", counted(self.records as u64, "record"));
        markup.table(&title, &Vec::from_iter(self.standings.iter().map(standing_row)), 3, out)?;
        writeln!(out)?;
        if self.standings.iter().any(|standing| standing.solution_seconds.is_some()) {
            markup.line(
                &format!(
                    "Time and nodes to solution are added up over the {} that every run solved.",
                    self.solved_by_all
                ),
                out,
            )?;
        }
        self.standings.iter().try_for_each(|Standing { run, conclusion, .. }| {
            conclusion.iter().try_for_each(|conclusion| {
                markup.line(&format!("{run} against {}, {conclusion}", self.standings[0].run), out)
            })
        })
    }

    /// What was lost comes first.
    fn write_changes(&self, markup: Markup, most: usize, out: &mut dyn Write) -> io::Result<()> {
        self.standings.iter().try_for_each(|standing| {
            let mut changed = Vec::from_iter(&standing.changed);
            changed.sort_by_key(|it| (it.before.status != Status::Solved, it.after.status != Status::Solved));
            let rows = Vec::from_iter(changed.iter().copied().take(most).map(changed_row));
            markup.table(&first_of(&format!("Changed in {}", standing.run), rows.len(), changed.len()), &rows, 5, out)
        })
    }
}

fn standing_row(standing: &Standing) -> Row {
    let with_interval = |value: u64, [low, high]: [f64; 2]| format!("{value} ({low:.0} to {high:.0})");
    let against_first = |text: String| standing.conclusion.as_ref().map(|_| text);
    vec![
        cell("run", standing.run.clone()),
        cell("player", standing.terms.player.clone()),
        cell("limits", standing.terms.limits_in_words()),
        cell("solved", with_interval(standing.solved as u64, standing.solved_interval)),
        cell(&format!("points of {}", standing.max_points), with_interval(standing.points, standing.points_interval)),
        cell("time", standing.solution_seconds.map(|seconds| format!("{seconds:.3} s"))),
        cell("nodes", standing.solution_nodes.map(|nodes| with_prefix(nodes.0 as f64))),
        cell("gained", against_first(standing.gained.to_string())),
        cell("lost", against_first(standing.lost.to_string())),
        cell(
            "p",
            against_first(if standing.p_value < 0.001 {
                "<0.001".to_owned()
            } else {
                format!("{:.3}", standing.p_value)
            }),
        ),
    ]
}

fn changed_row(Changed { file, line, id, fen, before, after }: &Changed) -> Row {
    let position = fen::parse(fen, CastlingMode::Chess960).ok().map(|(position, _)| position);
    let played = |change: &Change| change.played.as_ref().map(|played| in_san(played, position.as_ref()));
    let change = match (before.status, after.status) {
        (Status::Solved, Status::Failed) => "lost".to_owned(),
        (Status::Failed, Status::Solved) => "gained".to_owned(),
        _ => format!("{:+} points", i64::from(after.points) - i64::from(before.points)),
    };
    let source = Source { file: file.as_str().into(), line: *line, id: id.clone(), ..Source::default() };
    vec![
        cell("change", change),
        cell("record", source.label()),
        cell("was", played(before)),
        cell("now", played(after)),
        cell("FEN", fen.clone()),
    ]
}
