//! How `perft` is reported.

use std::io::{self, Write};

use plyforge_core::backend::Statistic;
use serde::Serialize;

use super::output::with_prefix;
use super::{Report, Summary};
use crate::input::Source;
use crate::jobs::perft::{Divide, NamedStats, PerftResult, PerftSummary};
use crate::jobs::{Count, Ran};

/// What ran and how fast. A merged count's rate is never passed off as raw speed.
pub fn rate_note(ran: &Ran, nodes: u128, merged: bool) -> String {
    let kind = if merged { "with transpositions merged" } else { "raw" };
    format!("{ran}, {} nodes/s {kind}", with_prefix(nodes as f64 / ran.seconds.max(1e-9)))
}

fn write_divide(divide: &Divide, out: &mut dyn Write) -> io::Result<()> {
    divide.iter().try_for_each(|(played, nodes)| writeln!(out, "{played}: {nodes}"))
}

fn heading(statistic: Statistic) -> String {
    let (initial, rest) = statistic.name().split_at(1);
    initial.to_uppercase() + &rest.replace('_', " ")
}

fn headed(stats: Option<NamedStats>) -> impl Iterator<Item = (String, Count)> {
    stats.into_iter().flat_map(NamedStats::iter).map(|(statistic, count)| (heading(statistic), count))
}

fn distinct(result: &PerftResult) -> impl Iterator<Item = (String, Count)> {
    let counts = [("Distinct positions", result.unique), ("Diagrams", result.diagrams)];
    counts.into_iter().filter_map(|(heading, count)| Some((heading.to_owned(), count?)))
}

/// A label, the nodes, and further counts under their headings.
type Row = (String, Count, Vec<(String, Count)>);

/// A table that is Markdown, and lines up as text.
fn write_table(label: &str, rows: &[Row], out: &mut dyn Write) -> io::Result<()> {
    let Some((.., first)) = rows.first() else { return Ok(()) };
    let headings = [label, "Nodes"].into_iter().chain(first.iter().map(|(heading, _)| heading.as_str()));
    let mut lines = vec![Vec::from_iter(headings.map(str::to_owned))];
    lines.extend(rows.iter().map(|(label, nodes, counts)| {
        [label.clone(), nodes.to_string()]
            .into_iter()
            .chain(counts.iter().map(|(_, count)| count.to_string()))
            .collect()
    }));
    let widths = Vec::from_iter(
        (0..lines[0].len()).map(|column| lines.iter().map(|line| line[column].len()).fold(0, usize::max)),
    );
    lines.insert(1, widths.iter().map(|&width| "-".repeat(width - 1) + ":").collect());
    for line in lines {
        let cells = Vec::from_iter(line.iter().zip(&widths).map(|(cell, &width)| format!("{cell:>width$}")));
        writeln!(out, "| {} |", cells.join(" | "))?;
    }
    Ok(())
}

fn write_moves(result: &PerftResult, out: &mut dyn Write) -> io::Result<()> {
    let stats = |played: &String| result.divide_stats.as_ref().and_then(|by_move| by_move.get(played)).copied();
    let row = |(played, &nodes): (&String, &Count)| (played.clone(), nodes, headed(stats(played)).collect());
    write_table("Move", &Vec::from_iter(result.divide.iter().flatten().map(row)), out)
}

/// The result for a ply. Text has those of several plies as one [`Table`], at the end.
#[derive(Serialize)]
pub struct PlyRecord<'a> {
    #[serde(flatten)]
    pub result: &'a PerftResult,
    #[serde(skip)]
    pub is_alone: bool,
}

impl Report for PlyRecord<'_> {
    const COLUMNS: &'static [&'static str] = &{
        let first = ["fen", "depth", "move", "nodes", "unique"];
        let (mut columns, mut index) = (["diagrams"; 6 + Statistic::WRITTEN.len()], 0);
        while index < columns.len() - 1 {
            columns[index] =
                if index < first.len() { first[index] } else { Statistic::WRITTEN[index - first.len()].name() };
            index += 1;
        }
        columns
    };

    fn write_text(&self, _: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        let PlyRecord { result, is_alone: true } = *self else { return Ok(()) };
        if let Some(divide) = &result.divide {
            write_divide(divide, out)?;
            writeln!(out)?;
        }
        writeln!(out, "Nodes searched: {}", result.nodes)?;
        distinct(result)
            .chain(headed(result.stats))
            .try_for_each(|(heading, count)| writeln!(out, "{heading}: {count}"))?;
        if result.divide_stats.as_ref().is_some_and(|by_move| !by_move.is_empty()) {
            writeln!(out)?;
            write_moves(result, out)?;
        }
        Ok(())
    }

    /// A row for each move of a divide, then one for the total.
    fn rows(&self) -> Option<Vec<Vec<String>>> {
        let PerftResult { fen, depth, nodes, divide, unique, diagrams, stats, divide_stats, .. } = self.result;
        let cell = |count: Option<Count>| count.map(|count| count.to_string()).unwrap_or_default();
        let row = |played: &str, nodes: &Count, stats: Option<&NamedStats>, [unique, diagrams]: [Option<Count>; 2]| {
            let stats = Statistic::WRITTEN.map(|statistic| cell(stats.map(|stats| Count(statistic.of(&stats.0)))));
            let first = [fen.clone(), depth.to_string(), played.to_owned(), nodes.to_string(), cell(unique)];
            first.into_iter().chain(stats).chain([cell(diagrams)]).collect()
        };
        let of_move = |(played, nodes): (&String, _)| {
            row(played, nodes, divide_stats.as_ref().and_then(|by_move| by_move.get(played)), [None; 2])
        };
        let total = row("", nodes, stats.as_ref(), [*unique, *diagrams]);
        Some(divide.iter().flatten().map(of_move).chain([total]).collect())
    }
}

/// A summary, with the results as a table like the Wiki's, which `verify` reads.
#[derive(Serialize)]
pub struct Table<'a, S> {
    #[serde(skip)]
    pub results: &'a [PerftResult],
    #[serde(flatten)]
    pub summary: S,
}

impl<S: Summary> Table<'_, S> {
    fn write(&self, after_fen: &str, out: &mut dyn Write) -> io::Result<()> {
        let Some(first) = self.results.first() else { return Ok(()) };
        let row = |it: &PerftResult| (it.depth.to_string(), it.nodes, distinct(it).chain(headed(it.stats)).collect());
        write!(out, "{}{after_fen}", first.fen)?;
        write_table("Depth", &Vec::from_iter(self.results.iter().map(row)), out)?;
        for result in self.results.iter().filter(|result| result.divide.as_ref().is_some_and(|it| !it.is_empty())) {
            writeln!(out, "\n#### Depth {} by move\n", result.depth)?;
            write_moves(result, out)?;
        }
        Ok(())
    }
}

impl<S: Summary> Summary for Table<'_, S> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.results.len() > 1 {
            self.write("\n", out)?;
        }
        self.summary.write_text(out)
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write("\n\n", out)?;
        self.summary.write_markdown(out)
    }
}

impl Summary for PerftSummary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        write_divide(&self.finished_moves, out)
    }
}
