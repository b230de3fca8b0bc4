//! The result for one record, in words.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::chess::Position;
use crate::input::Source;
use crate::jobs::Account;
use crate::jobs::score::{Expected, MateFindings, Scored, Status};
use crate::notation::{san, uci};
use crate::report::output::printable;
use crate::report::{Report, Verdict};
use crate::search::play::Evaluation;

impl Report for Scored {
    const COLUMNS: &'static [&'static str] = &[
        "status",
        "move",
        "points",
        "max_points",
        "cp",
        "mate",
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

    fn account(&self) -> Account {
        self.account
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
            cell(self.evaluation.and_then(Evaluation::cp)),
            cell(self.evaluation.and_then(Evaluation::mate)),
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
pub fn in_san(played: &str, position: Option<&Position>) -> String {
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
        (mate.unproved, "no sound line to the mate"),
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
