//! The totals of a run.

use serde::Serialize;

use super::{Scored, Status, Terms};
use crate::input::Entry;
use crate::jobs::Ran;

const STS_THEMES: usize = 15;
const STS_POSITIONS_PER_THEME: u64 = 100;
const STS_POINTS_PER_THEME: u64 = 1000;
/// Ids that name more themes than this are not naming themes.
const MAX_THEMES: usize = 100;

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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub themes: Vec<Theme>,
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
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Theme {
    pub theme: String,
    pub records: u64,
    pub solved: u64,
    pub points: u64,
    pub max_points: u64,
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
        if let Some(name) = entry.source.id.as_deref().and_then(theme_of).filter(|_| !scored.expected.points.is_empty())
        {
            self.add_to_theme(name, scored);
        }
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
    }

    fn add_to_theme(&mut self, name: &str, scored: &Scored) {
        let is_same = |theme: &Theme| theme_key(&theme.theme) == theme_key(name);
        if self.themes.len() < MAX_THEMES && !self.themes.iter().any(is_same) {
            self.themes.push(Theme { theme: name.to_owned(), ..Theme::default() });
        }
        if let Some(theme) = self.themes.iter_mut().find(|theme| is_same(theme)) {
            theme.records += 1;
            theme.solved += u64::from(scored.status == Status::Solved);
            theme.points += u64::from(scored.points);
            theme.max_points += u64::from(scored.max_points);
        }
    }

    pub fn scored(&self) -> u64 {
        self.solved + self.failed
    }

    /// None when nothing was scored.
    pub fn percent(&self) -> Option<f64> {
        (self.max_points > 0).then(|| 100.0 * self.points as f64 / self.max_points as f64)
    }

    /// Only for the whole Strategic Test Suite and nothing else, which is what the line was fitted to.
    fn sts_rating(&self) -> Option<i32> {
        let is_whole =
            |theme: &Theme| (theme.records, theme.max_points) == (STS_POSITIONS_PER_THEME, STS_POINTS_PER_THEME);
        let is_the_suite = self.themes.len() == STS_THEMES
            && self.themes.iter().all(is_whole)
            && self.themes.iter().any(|theme| theme.theme.starts_with("STS"))
            && self.scored() == STS_THEMES as u64 * STS_POSITIONS_PER_THEME;
        self.percent().filter(|_| is_the_suite).map(|percent| (44.523 * percent - 242.85).round() as i32)
    }
}

/// An id without its running number: `STS(v1.0) Undermine` of `STS(v1.0) Undermine.001`.
fn theme_of(id: &str) -> Option<&str> {
    let (theme, number) = id.rsplit_once('.')?;
    (!theme.is_empty() && number.trim().parse::<u32>().is_ok()).then_some(theme.trim())
}

/// `STS(v3` for all of theme 3, whose name the suite spells in two ways.
fn theme_key(name: &str) -> &str {
    name.split_once('.').filter(|_| name.starts_with("STS(v")).map_or(name, |(number, _)| number)
}

#[derive(Debug, Serialize)]
pub struct ScoreSummary {
    #[serde(flatten)]
    pub tally: Tally,
    pub percent: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sts_rating: Option<i32>,
    #[serde(flatten)]
    pub terms: Terms,
    #[serde(flatten)]
    pub ran: Ran,
}

impl ScoreSummary {
    pub fn new(tally: Tally, terms: Terms, ran: Ran) -> ScoreSummary {
        ScoreSummary { percent: tally.percent(), sts_rating: tally.sts_rating(), tally, terms, ran }
    }
}
