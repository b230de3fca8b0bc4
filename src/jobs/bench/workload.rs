//! What is timed. Any change here, or to the suite, needs a new [`VERSION`].

use serde::{Deserialize, Serialize};

use crate::chess::{CastlingMode, Position};
use crate::notation::fen;

pub const VERSION: u32 = 1;

/// Positions from random games, with their counts from depth 2 to 5.
const SUITE: &str = include_str!("suite.epd");

/// Counts from depth 4 on.
const START: &[u128] =
    &[197_281, 4_865_609, 119_060_324, 3_195_901_860, 84_998_978_956, 2_439_530_234_167, 69_352_859_712_417];
const KIWIPETE: &[u128] = &[4_085_603, 193_690_690, 8_031_647_685, 374_190_009_323];
const POSITION_3: &[u128] = &[43_238, 674_624, 11_030_083, 178_633_661, 3_009_794_393, 50_086_749_815, 860_322_602_309];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Size {
    /// Depths 5, 4 and 6 of the three positions
    Tiny,
    /// Depths 6, 5 and 7
    Small,
    /// Depths 7, 6 and 8
    Medium,
    /// Depths 8, 7 and 9
    Large,
    /// Depths 9, 7 and 10
    Huge,
}

impl Size {
    pub fn next(self) -> Option<Size> {
        [Size::Small, Size::Medium, Size::Large, Size::Huge].get(self as usize).copied()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Startpos,
    Kiwipete,
    Position3,
    /// 500 records, raw and merged
    Suite,
    /// The start position, merged
    Deep,
}

impl Subject {
    pub fn name(self) -> &'static str {
        ["startpos", "kiwipete", "position3", "suite", "deep"][self as usize]
    }
}

/// Each subject, and whether transpositions are merged in it.
pub const PARTS: [(Subject, bool); 6] = [
    (Subject::Startpos, false),
    (Subject::Kiwipete, false),
    (Subject::Position3, false),
    (Subject::Suite, false),
    (Subject::Suite, true),
    (Subject::Deep, true),
];

/// What one run counts.
#[derive(Clone, Debug, PartialEq)]
pub struct Work {
    pub subject: Subject,
    pub merged: bool,
    pub depth: u8,
    /// Each position with its right count.
    pub records: Vec<(Position, u128)>,
}

impl Work {
    pub fn new((subject, merged): (Subject, bool), size: Size) -> Work {
        let (name, counts, depths) = match subject {
            Subject::Startpos => ("startpos", START, [5, 6, 7, 8, 9]),
            Subject::Kiwipete => ("kiwipete", KIWIPETE, [4, 5, 6, 7, 7]),
            Subject::Position3 => ("position3", POSITION_3, [6, 7, 8, 9, 10]),
            Subject::Deep => ("startpos", START, [6, 7, 8, 9, 10]),
            Subject::Suite => {
                let depth = [2, 3, 4, 5, 5][size as usize];
                let records = SUITE.lines().filter_map(|line| suite_record(line, depth)).collect();
                return Work { subject, merged, depth, records };
            }
        };
        let depth = depths[size as usize];
        let records = position(name).map(|position| (position, counts[usize::from(depth) - 4]));
        Work { subject, merged, depth, records: Vec::from_iter(records) }
    }

    /// So little that it takes only what any count takes.
    pub fn trivial(merged: bool) -> Work {
        Work { subject: Subject::Startpos, merged, depth: 2, records: vec![(Position::start(), 400)] }
    }

    pub fn nodes(&self) -> u128 {
        self.records.iter().map(|(_, nodes)| nodes).sum()
    }
}

fn position(text: &str) -> Option<Position> {
    fen::parse(text, CastlingMode::Standard).ok().map(|(position, _)| position)
}

fn suite_record(line: &str, depth: u8) -> Option<(Position, u128)> {
    let (mut fields, label) = (line.split(" ;"), format!("D{depth} "));
    Some((position(fields.next()?)?, fields.find_map(|field| field.strip_prefix(&label))?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_workload_is_that_of_its_version() {
        let mut hasher = blake3::Hasher::new();
        for size in std::iter::successors(Some(Size::Tiny), |size| size.next()) {
            for work in PARTS.map(|part| Work::new(part, size)) {
                assert_eq!(work.records.len(), if work.subject == Subject::Suite { 500 } else { 1 });
                for (position, nodes) in &work.records {
                    hasher.update(
                        format!("{} {} {} {nodes}\n", fen::write(position), work.depth, work.merged).as_bytes(),
                    );
                }
            }
        }
        assert_eq!((VERSION, &hasher.finalize().to_hex()[..16]), (1, "f95c1a6691120534"));
    }
}
