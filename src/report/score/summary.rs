//! The totals of a run, in words.

use std::io::{self, Write};

use crate::jobs::compare::conclusion;
use crate::jobs::score::statistics::PuzzleRating;
use crate::jobs::score::{Group, ScoreSummary, Subtotal};
use crate::report::Summary;
use crate::report::output::{Markup, cell, printable};

const STS_CAVEAT: [&str; 2] = [
    "The rating is a straight-line fit to other engines' results at a short time per move. It moves",
    "with the time and the machine, and is no measure of playing strength.",
];

impl Summary for ScoreSummary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for (title, subtotals) in self.tables() {
            let names = Vec::from_iter(subtotals.iter().map(|subtotal| printable(&name(subtotal)).into_owned()));
            let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).clamp(title.len(), 80);
            writeln!(out, "\n{title:width$}  {:>9}  {:>11}", "Solved", "Points")?;
            for (name, [solved, points]) in names.iter().zip(subtotals.iter().map(fractions)) {
                writeln!(out, "{name:width$}  {solved:>9}  {points:>11}")?;
            }
        }
        writeln!(out)?;
        self.statements(&STS_CAVEAT).iter().try_for_each(|line| Markup::Plain.line(line, out))
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        let caveats = self.baseline_warnings.iter().map(|warning| format!("Warning: {warning}"));
        let mut lines = self.statements(&[&STS_CAVEAT.join(" ")]).into_iter().chain(caveats);
        lines.try_for_each(|line| Markup::Markdown.line(&line, out))?;
        self.tables().try_for_each(|(title, subtotals)| {
            let row = |subtotal: &Subtotal| {
                let [solved, points] = fractions(subtotal);
                vec![cell(title, name(subtotal)), cell("Solved", solved), cell("Points", points)]
            };
            Markup::Markdown.table(
                &format!("By {}", title.to_lowercase()),
                &Vec::from_iter(subtotals.iter().map(row)),
                1,
                out,
            )
        })
    }
}

impl ScoreSummary {
    /// One file or one length of mate is no subtotal.
    fn tables(&self) -> impl Iterator<Item = (&'static str, &[Subtotal])> {
        let all = &self.subtotals;
        let tables = [
            ("File", &all.files, 2),
            ("Theme", &all.themes, 1),
            ("Length of mate", &all.mate_lengths, 2),
            ("Puzzle theme", &all.puzzle_themes, 1),
            ("Rating", &all.rating_bands, 1),
        ];
        tables.into_iter().filter(|(_, rows, least)| rows.len() >= *least).map(|(title, rows, _)| (title, &rows[..]))
    }

    fn statements(&self, sts_caveat: &[&str]) -> Vec<String> {
        let tally = &self.tally;
        let aside = [(tally.faults, "engine faults"), (tally.skipped, "skipped"), (tally.errors, "errors")];
        let aside = aside.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("; {what}: {count}"));
        let mut lines = vec![
            format!("Player: {}, {}", self.terms.player, self.terms.limits_in_words()),
            format!("Solved: {} of {}{}", tally.solved, tally.scored(), aside.collect::<String>()),
        ];
        lines.extend(
            self.percent.map(|percent| format!("Points: {} of {} ({percent:.1}%)", tally.points, tally.max_points)),
        );
        if tally.solution_seconds > 0.0 && self.terms.limits.movetime.is_some() {
            lines.push(format!("Time to solution: {:.3} s in all", tally.solution_seconds));
        }
        lines.extend(tally.mates.map(|mates| {
            let found = format!("{} claimed, {} found, {} shortest", mates.claims, mates.found, mates.shortest);
            let flawed =
                format!("{} with the wrong sign, {} with an illegal line", mates.wrong_sign, mates.illegal_line);
            format!("Mates: {found}, {flawed}, {} refuted, {} unproved", mates.refuted, mates.unproved)
        }));
        lines.extend(self.subtotals.puzzle_rating.map(rating_in_words));
        if let Some(since) = tally.baseline {
            let compared =
                format!("points {:+} ({} of {} compared)", since.points_change, since.compared, tally.scored());
            lines.push(format!("Since the baseline: {} gained, {} lost, {compared}", since.gained, since.lost));
            lines.extend(
                (since.compared > 0).then(|| format!("In solved records, {}", conclusion(since.gained, since.lost))),
            );
        }
        lines.extend(self.signature.iter().map(|signature| format!("Signature: {signature}")));
        if let Some(rating) = self.sts_rating {
            lines.push(format!("STS rating: {rating}"));
            lines.extend(sts_caveat.iter().map(|&line| line.to_owned()).chain(self.sts_caveat.clone()));
        }
        lines
    }
}

fn name(subtotal: &Subtotal) -> String {
    match &subtotal.by {
        Group::File(name) | Group::Theme(name) => name.clone(),
        Group::Mate(moves) => format!("{} in {}", if *moves < 0 { "mated" } else { "mate" }, moves.unsigned_abs()),
        Group::Ratings([lowest, highest]) => format!("{lowest}-{highest}"),
    }
}

fn fractions(Subtotal { sum, .. }: &Subtotal) -> [String; 2] {
    [format!("{}/{}", sum.solved, sum.records), format!("{}/{}", sum.points, sum.max_points)]
}

fn rating_in_words(PuzzleRating { rating, interval, puzzles }: PuzzleRating) -> String {
    let fitted = match (rating, interval) {
        (Some(rating), [Some(low), Some(high)]) => format!("{rating} (95%: {low} to {high})"),
        (_, [Some(low), _]) => format!("above {low} (95%)"),
        (_, [_, Some(high)]) => format!("under {high} (95%)"),
        _ => "unknown".to_owned(),
    };
    format!("Puzzle rating: {fitted}, from {puzzles} rated")
}
