//! Choosing units: ranges, shards and the sample that is counted twice.

use std::str::FromStr;

use plyforge_core::backend::Stop;

use super::Plan;

/// `A-B` with both ends, `A-` to the last unit, or one unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    first: usize,
    last: usize,
}

impl FromStr for Range {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Range, Self::Err> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let last = if last.is_empty() { Ok(usize::MAX) } else { last.parse() };
        match (first.parse(), last) {
            (Ok(first), Ok(last)) if first <= last => Ok(Range { first, last }),
            _ => Err("expected a unit or a range of them, such as 7, 0-99 or 100-"),
        }
    }
}

/// `K/N`: every Nth unit. `N/N` is `0/N`, so that jobs may be numbered from 0 or from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    remainder: usize,
    shards: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        match text.split_once('/').map(|(index, shards)| (index.parse::<usize>(), shards.parse())) {
            Some((Ok(index), Ok(shards @ 1..))) if index <= shards => Ok(Shard { remainder: index % shards, shards }),
            _ => Err("expected K/N with K from 0 to N, such as 3/8"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Selection {
    pub range: Option<Range>,
    pub shard: Option<Shard>,
}

impl Selection {
    pub fn units(&self, plan: &Plan) -> Result<Vec<usize>, Stop> {
        let units = plan.units.len();
        let Range { first, last } = self.range.unwrap_or(Range { first: 0, last: usize::MAX });
        if first >= units && self.range.is_some() {
            return Err(Stop::Usage(format!(
                "--range starts at {first}, but the plan has {units} units, numbered from 0"
            )));
        }
        let in_shard = |unit: &usize| self.shard.is_none_or(|shard| unit % shard.shards == shard.remainder);
        Ok((first..units.min(last.saturating_add(1))).filter(in_shard).collect())
    }
}

/// `all`, or a percentage of the units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Percentage {
    percent: f64,
}

impl FromStr for Percentage {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Percentage, Self::Err> {
        let percent = if text == "all" { Some(100.0) } else { text.strip_suffix('%').and_then(|n| n.parse().ok()) };
        let percent = percent.filter(|&percent| percent > 0.0 && percent <= 100.0);
        percent.map(|percent| Percentage { percent }).ok_or("expected `all` or a percentage such as 5%")
    }
}

impl Percentage {
    /// Drawn by the plan's hash: all workers agree on it, and a larger one holds a smaller one.
    pub fn sample(self, plan: &Plan) -> Vec<usize> {
        let mut units: Vec<usize> = (0..plan.units.len()).collect();
        units.sort_by_cached_key(|unit| *blake3::hash(format!("{} {unit}", plan.hash).as_bytes()).as_bytes());
        units.truncate((units.len() as f64 * self.percent / 100.0).ceil().max(1.0) as usize);
        units.sort_unstable();
        units
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_are_read_or_refused() {
        assert_eq!("7".parse(), Ok(Range { first: 7, last: 7 }));
        assert_eq!("7-".parse(), Ok(Range { first: 7, last: usize::MAX }));
        assert_eq!("8/8".parse::<Shard>(), "0/8".parse());
        assert_eq!("all".parse::<Percentage>(), "100%".parse());
        assert!(["", "-", "-3", "5-4", "a"].iter().all(|bad| bad.parse::<Range>().is_err()));
        assert!(["", "3", "0/0", "9/8"].iter().all(|bad| bad.parse::<Shard>().is_err()));
        assert!(["", "5", "0%", "101%", "nan%"].iter().all(|bad| bad.parse::<Percentage>().is_err()));
    }
}
