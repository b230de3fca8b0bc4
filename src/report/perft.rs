//! How `perft` is reported.

use std::io::{self, Write};

use super::output::with_prefix;
use super::{Report, Summary};
use crate::input::Source;
use crate::jobs::Ran;
use crate::jobs::perft::{Divide, PerftResult, PerftSummary, named_stats};

/// What ran and how fast. A merged count's rate is never passed off as raw speed.
pub fn rate_note(ran: &Ran, nodes: u128, merged: bool) -> String {
    let kind = if merged { "with transpositions merged" } else { "raw" };
    format!("{ran}, {} nodes/s {kind}", with_prefix(nodes as f64 / ran.seconds.max(1e-9)))
}

fn write_divide(divide: &Divide, out: &mut dyn Write) -> io::Result<()> {
    divide.iter().try_for_each(|(played, nodes)| writeln!(out, "{played}: {nodes}"))
}

impl Report for PerftResult {
    const COLUMNS: &'static [&'static str] = &[
        "fen",
        "depth",
        "move",
        "nodes",
        "unique",
        "captures",
        "en_passant",
        "castles",
        "promotions",
        "checks",
        "discovered_checks",
        "double_checks",
        "checkmates",
        "direct_checks",
        "single_discovered_checks",
        "direct_discovered_checks",
        "double_discovered_checks",
        "direct_mates",
        "single_discovered_mates",
        "direct_discovered_mates",
        "double_discovered_mates",
    ];

    fn write_text(&self, _: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        if let Some(divide) = &self.divide {
            write_divide(divide, out)?;
            writeln!(out)?;
        }
        writeln!(out, "Nodes searched: {}", self.nodes)?;
        if let Some(unique) = self.unique {
            writeln!(out, "Distinct positions: {unique}")?;
        }
        for (name, count) in self.stats.iter().flat_map(named_stats) {
            let (initial, rest) = name.split_at(1);
            writeln!(out, "{}{}: {count}", initial.to_uppercase(), rest.replace('_', " "))?;
        }
        Ok(())
    }

    /// A row for each move of a divide, then one for the total.
    fn rows(&self) -> Option<Vec<Vec<String>>> {
        let row = |cells: Vec<String>| {
            let mut row = [vec![self.fen.clone(), self.depth.to_string()], cells].concat();
            row.resize(Self::COLUMNS.len(), String::new());
            row
        };
        let mut total = vec![String::new(), self.nodes.to_string()];
        total.push(self.unique.map(|unique| unique.to_string()).unwrap_or_default());
        total.extend(self.stats.iter().flat_map(named_stats).map(|(_, count)| count.to_string()));
        let by_move = self.divide.iter().flatten().map(|(played, nodes)| vec![played.clone(), nodes.to_string()]);
        Some(by_move.chain([total]).map(row).collect())
    }
}

impl Summary for PerftSummary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        write_divide(&self.finished_moves, out)
    }
}
