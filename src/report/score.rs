//! How `score` is reported.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::output::printable;
use super::{Report, Summary, Verdict};
use crate::chess::Position;
use crate::input::Source;
use crate::jobs::score::{Expected, MateFindings, ScoreSummary, Scored, Status, Tally};
use crate::notation::{san, uci};

const STS_CAVEAT: &str =
    "The rating is a straight-line fit to other engines' results at a short time per move. It moves
with the time and the machine, and is no measure of playing strength.";

impl Report for Scored {
    const COLUMNS: &'static [&'static str] = &[
        "status",
        "move",
        "points",
        "max_points",
        "evaluation",
        "depth",
        "nodes",
        "seconds",
        "solved_at_seconds",
        "baseline_points",
        "note",
        "player",
    ];

    fn is_new(&self) -> bool {
        self.status != Status::Skipped && !self.resumed
    }

    fn verdict(&self) -> Verdict {
        let why = || remarks(self, None).join("; ");
        match self.status {
            Status::Solved => Verdict::Holds,
            Status::Failed if self.fault.is_some() => Verdict::Fails(why()),
            Status::Failed => Verdict::Misses(
                self.played.iter().map(|played| format!("played {played}; ")).collect::<String>() + &why(),
            ),
            Status::Skipped => Verdict::Skipped(why()),
        }
    }

    fn write_text(&self, source: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        let (word, colour) = status_word(self.status);
        let style = Style::new().fg_color(Some(colour.into()));
        let position = source.and_then(|source| source.position.as_ref());
        let answer = self.played.as_ref().map(|played| {
            let evaluation = self.evaluation.map(|evaluation| format!(" ({evaluation})")).unwrap_or_default();
            format!("{}{evaluation}", in_san(played, position))
        });
        let details = Vec::from_iter(answer.into_iter().chain(remarks(self, position)).chain(timing(self))).join("; ");
        let label = source.map(Source::label).unwrap_or_default();
        writeln!(out, "{style}{word:<7}{style:#} {}: {}", printable(&label), printable(&details))?;
        let last_lines = self.fault.iter().flat_map(|fault| &fault.last_lines);
        last_lines.into_iter().try_for_each(|line| writeln!(out, "        | {}", printable(line)))
    }

    fn rows(&self) -> Option<Vec<Vec<String>>> {
        fn cell(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        Some(vec![vec![
            status_word(self.status).0.to_owned(),
            cell(self.played.as_ref()),
            self.points.to_string(),
            self.max_points.to_string(),
            cell(self.evaluation),
            cell(self.searched.and_then(|effort| effort.depth)),
            cell(self.searched.and_then(|effort| effort.nodes)),
            cell(self.searched.map(|effort| format!("{:.6}", effort.seconds))),
            cell(self.solved_at.map(|effort| format!("{:.6}", effort.seconds))),
            cell(self.change.as_ref().map(|before| before.points)),
            remarks(self, None).join("; "),
            self.terms.player.clone(),
        ]])
    }
}

fn status_word(status: Status) -> (&'static str, AnsiColor) {
    match status {
        Status::Solved => ("solved", AnsiColor::Green),
        Status::Failed => ("failed", AnsiColor::Red),
        Status::Skipped => ("skipped", AnsiColor::Yellow),
    }
}

/// Stays in UCI without a position.
fn in_san(played: &str, position: Option<&Position>) -> String {
    position.and_then(|position| Some(san::write(position, uci::find(position, played)?))).unwrap_or(played.to_owned())
}

/// All that there is to say besides the move.
fn remarks(scored: &Scored, position: Option<&Position>) -> Vec<String> {
    let mut remarks = Vec::from_iter(scored.reason.clone());
    remarks.extend(scored.fault.as_ref().map(ToString::to_string));
    if let Some((puzzle, wrong)) = scored.puzzle.as_ref().and_then(|puzzle| Some((puzzle, puzzle.wrong_move.as_ref()?)))
    {
        let right = scored.expected.puzzle.get(puzzle.found.saturating_mul(2)).map_or("", String::as_str);
        remarks.push(format!("move {} of {} is {right}, not {wrong}", puzzle.found.saturating_add(1), puzzle.moves));
    } else if scored.status == Status::Failed && scored.played.is_some() {
        remarks.push(format!("expected {}", expectation(&scored.expected, position)));
    }
    if !scored.expected.points.is_empty() {
        remarks.push(format!("{} of {} points", scored.points, scored.max_points));
    }
    remarks.extend(scored.mate.iter().flat_map(mate_flaws).map(str::to_owned));
    match scored.counts.iter().find(|count| !count.holds()) {
        Some(count) => remarks.push(format!("perft {} is {}, expected {}", count.depth, count.nodes, count.expected)),
        None => remarks.extend(scored.counts.last().map(|count| format!("the counts hold to depth {}", count.depth))),
    }
    remarks.extend(change(scored, position));
    remarks
}

fn expectation(expected: &Expected, position: Option<&Position>) -> String {
    let list = |moves: Vec<&String>| Vec::from_iter(moves.iter().map(|played| in_san(played, position))).join(" or ");
    let most = expected.points.values().max();
    let by_points = expected.points.iter().filter(|&(_, points)| Some(points) == most).map(|(played, _)| played);
    let best: Vec<&String> =
        if expected.best.is_empty() { by_points.collect() } else { expected.best.iter().collect() };
    let parts = [
        (!best.is_empty()).then(|| list(best)),
        (!expected.avoid.is_empty()).then(|| format!("anything but {}", list(expected.avoid.iter().collect()))),
        expected.mate.map(|moves| format!("#{moves}")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

fn mate_flaws(mate: &MateFindings) -> impl Iterator<Item = &'static str> {
    let flaws = [
        (mate.found && !mate.shortest, "not the shortest mate"),
        (mate.wrong_sign, "a mate for the wrong side"),
        (mate.illegal_line, "an illegal line"),
        (mate.refuted, "the mate can be escaped"),
    ];
    flaws.into_iter().filter_map(|(applies, flaw)| applies.then_some(flaw))
}

fn change(scored: &Scored, position: Option<&Position>) -> Option<String> {
    let before = scored.change.as_ref()?;
    let word = match scored.was_solved() {
        Some(true) => "lost".to_owned(),
        Some(false) => "gained".to_owned(),
        None if before.points == scored.points => return None,
        None => format!("{:+} points", i64::from(scored.points) - i64::from(before.points)),
    };
    let played = before.played.as_ref().map(|played| format!(", which played {}", in_san(played, position)));
    Some(format!("{word} since the baseline{}", played.unwrap_or_default()))
}

/// Since when the answer stood, in the unit that limits the search.
fn timing(scored: &Scored) -> Option<String> {
    let (effort, limits) = (scored.solved_at?, scored.terms.limits);
    let by_nodes = effort.nodes.filter(|_| limits.nodes.is_some()).map(|nodes| format!("node {nodes}"));
    let by_depth = effort.depth.map(|depth| format!("depth {depth}"));
    let repeatable = by_nodes.or(by_depth).filter(|_| limits.movetime.is_none());
    Some(format!("since {}", repeatable.unwrap_or_else(|| format!("{:.3} s", effort.seconds))))
}

impl Summary for ScoreSummary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let tally = &self.tally;
        write_themes(tally, out)?;
        writeln!(out, "\nPlayer: {}, {}", printable(&self.terms.player), self.terms.limits)?;
        let aside = [(tally.faults, "engine faults"), (tally.skipped, "skipped"), (tally.errors, "errors")];
        let aside = aside.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("; {what}: {count}"));
        writeln!(out, "Solved: {} of {}{}", tally.solved, tally.scored(), aside.collect::<String>())?;
        if let Some(percent) = self.percent {
            writeln!(out, "Points: {} of {} ({percent:.1}%)", tally.points, tally.max_points)?;
        }
        if tally.solution_seconds > 0.0 && self.terms.limits.movetime.is_some() {
            writeln!(out, "Time to solution: {:.3} s in all", tally.solution_seconds)?;
        }
        if let Some(mates) = tally.mates {
            write!(out, "Mates: {} claimed, {} found, {} shortest, ", mates.claims, mates.found, mates.shortest)?;
            write!(out, "{} with the wrong sign, {} with an illegal line, ", mates.wrong_sign, mates.illegal_line)?;
            writeln!(out, "{} refuted", mates.refuted)?;
        }
        if let Some(baseline) = tally.baseline {
            write!(out, "Since the baseline: {} gained, {} lost, ", baseline.gained, baseline.lost)?;
            writeln!(
                out,
                "points {:+} ({} of {} compared)",
                baseline.points_change,
                baseline.compared,
                tally.scored()
            )?;
        }
        self.sts_rating.map_or(Ok(()), |rating| writeln!(out, "STS rating: {rating}\n{STS_CAVEAT}"))
    }
}

fn write_themes(tally: &Tally, out: &mut dyn Write) -> io::Result<()> {
    let Some(width) = tally.themes.iter().map(|theme| printable(&theme.theme).chars().count()).max() else {
        return Ok(());
    };
    let width = width.clamp("Theme".len(), 80);
    writeln!(out, "\n{:width$}  {:>9}  {:>11}", "Theme", "Solved", "Points")?;
    tally.themes.iter().try_for_each(|theme| {
        let solved = format!("{}/{}", theme.solved, theme.records);
        let points = format!("{}/{}", theme.points, theme.max_points);
        writeln!(out, "{:width$}  {solved:>9}  {points:>11}", printable(&theme.theme))
    })
}
