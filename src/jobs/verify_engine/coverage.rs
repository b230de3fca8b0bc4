//! What a run of the built-in suite has covered, and what it could not.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::diagnosis::suite::Area;
use crate::engine::perft::Dialect;

#[derive(Debug, Default, Serialize)]
pub struct Coverage {
    /// The checks that passed, by what they are aimed at.
    pub covered: BTreeMap<Area, u64>,
    /// Why each of the others could not be made with this engine.
    pub not_tested: BTreeMap<Area, &'static str>,
    /// What the engine shows, which every check then covers.
    #[serde(skip)]
    shown: Vec<Area>,
}

impl Coverage {
    pub fn of(dialect: &Dialect) -> Coverage {
        let mut coverage = Coverage::default();
        let (fields, no_fen) = (dialect.shows.fields, "the engine does not show them");
        for (area, is_possible, lack) in [
            (Area::Games, dialect.plays_moves, "the engine cannot be given moves"),
            (Area::Chess960, dialect.knows_chess960, dialect.lack_of_chess960()),
            (Area::Clocks, fields[4], no_fen),
            (Area::Rights, fields[2] && fields[3], no_fen),
            (Area::Keys, dialect.shows.key, no_fen),
        ] {
            if !is_possible {
                coverage.not_tested.insert(area, lack);
            } else if area >= Area::Clocks {
                coverage.shown.push(area);
            }
        }
        coverage
    }

    pub fn add_pass(&mut self, area: Area) {
        self.shown.iter().chain([&area]).for_each(|&area| *self.covered.entry(area).or_default() += 1);
    }
}
