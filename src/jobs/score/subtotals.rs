//! Where a player is weak: its results by file, theme, length of mate and rating.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use super::results::{Scored, Status};
use super::statistics::PuzzleRating;
use crate::input::Source;

/// Ids that name more themes than this are not naming themes.
const MAX_THEMES: usize = 100;
const RATING_BAND: u16 = 200;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Sum {
    pub records: u64,
    pub solved: u64,
    pub points: u64,
    pub max_points: u64,
}

impl Sum {
    fn add(&mut self, scored: &Scored) {
        self.records += 1;
        self.solved += u64::from(scored.status == Status::Solved);
        self.points += u64::from(scored.points);
        self.max_points += u64::from(scored.max_points);
    }
}

/// The sum for one name. `by` is what its JSON field is called.
#[derive(Clone, Debug, Serialize)]
pub struct Subtotal {
    #[serde(flatten)]
    pub by: Group,
    #[serde(flatten)]
    pub sum: Sum,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Group {
    File(String),
    Theme(String),
    /// In moves; negative for being mated.
    Mate(i32),
    /// The lowest and the highest rating of a band.
    Ratings([u16; 2]),
}

/// Each list is left out when it is empty.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Subtotals {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<Subtotal>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub themes: Vec<Subtotal>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mate_lengths: Vec<Subtotal>,
    /// The weakest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub puzzle_themes: Vec<Subtotal>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rating_bands: Vec<Subtotal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub puzzle_rating: Option<PuzzleRating>,
}

/// The sums while a run goes on.
#[derive(Clone, Debug, Default)]
pub struct Sums {
    files: IndexMap<String, Sum>,
    /// By [`theme_key`], with the first name that was met.
    themes: IndexMap<String, (String, Sum)>,
    mate_lengths: BTreeMap<(bool, u32), Sum>,
    puzzle_themes: BTreeMap<String, Sum>,
    rating_bands: BTreeMap<u16, Sum>,
    /// Failed and solved, at each rating.
    ratings: BTreeMap<u16, [u64; 2]>,
}

impl Sums {
    pub fn add(&mut self, source: &Source, scored: &Scored) {
        self.files.entry(source.file.to_string()).or_default().add(scored);
        if let Some(name) = source.id.as_deref().and_then(theme_of).filter(|_| !scored.expected.points.is_empty())
            && (self.themes.len() < MAX_THEMES || self.themes.contains_key(theme_key(name)))
        {
            self.themes
                .entry(theme_key(name).to_owned())
                .or_insert_with(|| (name.to_owned(), Sum::default()))
                .1
                .add(scored);
        }
        if let Some(moves) = scored.expected.mate {
            self.mate_lengths.entry((moves < 0, moves.unsigned_abs())).or_default().add(scored);
        }
        for theme in &scored.themes {
            if self.puzzle_themes.len() < MAX_THEMES || self.puzzle_themes.contains_key(theme) {
                self.puzzle_themes.entry(theme.clone()).or_default().add(scored);
            }
        }
        if let Some(rating) = scored.rating {
            self.rating_bands.entry(rating - rating % RATING_BAND).or_default().add(scored);
            self.ratings.entry(rating).or_default()[usize::from(scored.status == Status::Solved)] += 1;
        }
    }

    pub fn into_subtotals(self) -> Subtotals {
        fn listed<K>(sums: impl IntoIterator<Item = (K, Sum)>, group: impl Fn(K) -> Group) -> Vec<Subtotal> {
            sums.into_iter().map(|(key, sum)| Subtotal { by: group(key), sum }).collect()
        }
        let mut puzzle_themes = listed(self.puzzle_themes, Group::Theme);
        puzzle_themes
            .sort_by(|one, other| (one.sum.solved * other.sum.records).cmp(&(other.sum.solved * one.sum.records)));
        let signed =
            |(is_mated, moves): (bool, u32)| Group::Mate((moves as i32).wrapping_mul(if is_mated { -1 } else { 1 }));
        Subtotals {
            files: listed(self.files, Group::File),
            themes: listed(self.themes.into_values(), Group::Theme),
            mate_lengths: listed(self.mate_lengths, signed),
            puzzle_themes,
            rating_bands: listed(self.rating_bands, |lowest| {
                Group::Ratings([lowest, lowest.saturating_add(RATING_BAND - 1)])
            }),
            puzzle_rating: PuzzleRating::fit(&self.ratings),
        }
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
