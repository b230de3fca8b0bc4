//! The totals of a run.

use serde::Serialize;

use super::results::{Scored, Status, Terms};
use super::statistics::sign_test;
use super::subtotals::{Group, Subtotal, Subtotals, Sums};
use crate::input::Entry;
use crate::jobs::Ran;
use crate::notation::fen;
use crate::search::play::Limits;

const STS_THEMES: usize = 15;
const STS_POSITIONS_PER_THEME: u64 = 100;
const STS_POINTS_PER_THEME: u64 = 1000;
/// The milliseconds a position that the STS rating was fitted at, on one thread.
const STS_MOVETIME: u64 = 200;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally {
    pub records: u64,
    pub solved: u64,
    pub failed: u64,
    pub skipped: u64,
    pub errors: u64,
    pub points: u64,
    pub max_points: u64,
    /// Failed records on which the engine hung, crashed or talked nonsense.
    pub faults: u64,
    pub resumed: u64,
    /// The times to solution, added up.
    pub solution_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mates: Option<MateTally>,
    #[serde(skip)]
    sums: Sums,
    #[serde(skip)]
    signature: blake3::Hasher,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<BaselineTally>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct MateTally {
    pub claims: u64,
    pub found: u64,
    pub shortest: u64,
    pub wrong_sign: u64,
    pub illegal_line: u64,
    pub refuted: u64,
    pub unproved: u64,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct BaselineTally {
    /// Records that both runs scored.
    pub compared: u64,
    pub gained: u64,
    pub lost: u64,
    /// Points now less points then, over the records compared.
    pub points_change: i64,
}

impl Tally {
    pub fn new(has_baseline: bool) -> Tally {
        Tally { baseline: has_baseline.then(BaselineTally::default), ..Tally::default() }
    }

    pub fn add(&mut self, entry: &Entry<Scored>) {
        self.records += 1;
        let Ok(scored) = &entry.content else { return self.errors += 1 };
        match scored.status {
            Status::Solved => self.solved += 1,
            Status::Failed => self.failed += 1,
            Status::Skipped => return self.skipped += 1,
        }
        self.points += u64::from(scored.points);
        self.max_points += u64::from(scored.max_points);
        self.faults += u64::from(scored.fault.is_some());
        self.resumed += u64::from(scored.resumed);
        self.solution_seconds += scored.solved_at.map_or(0.0, |effort| effort.seconds);
        if scored.expected.mate.is_some() {
            self.add_mate(scored);
        }
        self.sums.add(&entry.source, scored);
        self.sign(entry, scored);
        if let Some((tally, before)) = self.baseline.as_mut().zip(scored.change.as_ref()) {
            tally.compared += 1;
            tally.gained += u64::from(scored.was_solved() == Some(false));
            tally.lost += u64::from(scored.was_solved() == Some(true));
            tally.points_change += i64::from(scored.points) - i64::from(before.points);
        }
    }

    fn add_mate(&mut self, scored: &Scored) {
        let (tally, mate) = (self.mates.get_or_insert_default(), scored.mate.unwrap_or_default());
        tally.claims += 1;
        tally.found += u64::from(mate.found);
        tally.shortest += u64::from(mate.shortest);
        tally.wrong_sign += u64::from(mate.wrong_sign);
        tally.illegal_line += u64::from(mate.illegal_line);
        tally.refuted += u64::from(mate.refuted);
        tally.unproved += u64::from(mate.unproved);
    }

    /// The moves and node counts, and nothing that the clock or the file's name could change.
    fn sign(&mut self, entry: &Entry<Scored>, scored: &Scored) {
        let fen = entry.source.position.as_ref().map(fen::write);
        let nodes = scored.puzzle_nodes.or(scored.searched.and_then(|effort| effort.nodes));
        let _ =
            serde_json::to_writer(&mut self.signature, &(fen, &scored.played, nodes, &scored.puzzle, &scored.counts));
    }

    pub fn scored(&self) -> u64 {
        self.solved + self.failed
    }

    /// None when nothing was scored.
    pub fn percent(&self) -> Option<f64> {
        (self.max_points > 0).then(|| 100.0 * self.points as f64 / self.max_points as f64)
    }

    /// Only for the whole Strategic Test Suite and nothing else, which is what the line was fitted to.
    fn sts_rating(&self, themes: &[Subtotal]) -> Option<i32> {
        let is_whole = |theme: &Subtotal| {
            (theme.sum.records, theme.sum.max_points) == (STS_POSITIONS_PER_THEME, STS_POINTS_PER_THEME)
        };
        let is_the_suite = themes.len() == STS_THEMES
            && themes.iter().all(is_whole)
            && themes.iter().any(|theme| matches!(&theme.by, Group::Theme(name) if name.starts_with("STS")))
            && self.scored() == STS_THEMES as u64 * STS_POSITIONS_PER_THEME;
        self.percent().filter(|_| is_the_suite).map(|percent| (44.523 * percent - 242.85).round() as i32)
    }
}

/// None within a factor of two of the time that the rating was fitted at, with no other limit and one thread.
fn sts_caveat(terms: &Terms) -> Option<String> {
    let Limits { depth, movetime, nodes } = terms.limits;
    let is_timed_alike = movetime.is_some_and(|time| (STS_MOVETIME / 2..=STS_MOVETIME * 2).contains(&time));
    let mut options =
        terms.engine.iter().flat_map(|engine| &engine.options).filter_map(|option| option.split_once('='));
    let threads = options
        .rfind(|(name, _)| name.eq_ignore_ascii_case("Threads"))
        .map(|(_, threads)| threads)
        .filter(|&threads| threads != "1");
    (!is_timed_alike || depth.is_some() || nodes.is_some() || terms.early_stop.is_some() || threads.is_some()).then(|| {
        let ours = terms.limits_in_words() + &threads.map(|threads| format!(" on {threads} threads")).unwrap_or_default();
        format!("It was fitted at {STS_MOVETIME} ms on one thread; at {ours} it cannot be compared with published ratings.")
    })
}

#[derive(Debug, Serialize)]
pub struct ScoreSummary {
    #[serde(flatten)]
    pub tally: Tally,
    #[serde(flatten)]
    pub subtotals: Subtotals,
    pub percent: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sts_rating: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sts_caveat: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline_p_value: Option<f64>,
    /// What differs from the baseline besides the player.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub baseline_warnings: Vec<String>,
    #[serde(flatten)]
    pub terms: Terms,
    #[serde(flatten)]
    pub ran: Ran,
}

impl ScoreSummary {
    pub fn new(mut tally: Tally, terms: Terms, baseline_warnings: Vec<String>, ran: Ran) -> ScoreSummary {
        let subtotals = std::mem::take(&mut tally.sums).into_subtotals();
        let sts_rating = tally.sts_rating(&subtotals.themes);
        let is_repeatable = terms.limits.movetime.is_none() && tally.scored() > 0;
        ScoreSummary {
            percent: tally.percent(),
            sts_rating,
            sts_caveat: sts_rating.and_then(|_| sts_caveat(&terms)),
            signature: is_repeatable.then(|| tally.signature.finalize().to_hex()[..16].to_owned()),
            baseline_p_value: tally.baseline.map(|since| sign_test(since.gained, since.lost)),
            baseline_warnings,
            tally,
            subtotals,
            terms,
            ran,
        }
    }
}
