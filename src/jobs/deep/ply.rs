//! Choosing the ply of a plan, and merging the tree down to it.

use std::num::NonZeroUsize;
use std::sync::Arc;

use plyforge_core::backend::cpu::{CpuBackend, LAST_PLIES, LevelSurvey};
use plyforge_core::backend::{Audit, Stop, Tree, Watch};

use crate::backend::{Config, CrossCheck};
use crate::chess::Position;
use crate::frontier::{Level, Room, SideOrder};

/// What a position takes in a unit's file, and in memory while that is written.
const FILE_BYTES: f64 = 6.0;
const WRITING_BYTES: f64 = 40.0;
/// Surveying a level and writing its units, over making it.
const SURVEY_COST: f64 = 0.12;
const WRITING_COST: f64 = 0.6;

/// The positions that have totals of their own.
pub struct Branches {
    pub positions: Vec<Position>,
    pub ply: u8,
    order: SideOrder,
}

impl Branches {
    /// The root alone or, for a divide, each of its children.
    pub fn of(root: &Position, divide: bool) -> Branches {
        let order = SideOrder::from_root(&root.into());
        if !divide {
            return Branches { positions: vec![*root], ply: 0, order };
        }
        let positions = root.legal_moves().iter().map(|&played| root.after(played)).collect();
        Branches { positions, ply: 1, order: order.flipped() }
    }

    pub fn trees(&self, depth: u8) -> Vec<Tree> {
        self.positions.iter().map(|branch| Tree::of(branch, depth)).collect()
    }
}

/// What bears on the choice.
pub struct Wishes {
    pub depth: u8,
    pub last_ply: u8,
    pub ply: Option<u8>,
    pub units: Option<NonZeroUsize>,
    /// What the units' files may take.
    pub folder_bytes: u64,
    /// What the units that are being written may take.
    pub writing_bytes: u64,
}

pub struct MergedPly {
    pub ply: u8,
    pub level: Arc<Level>,
    pub survey: LevelSurvey,
    /// The factor by which a ply multiplies the distinct positions here.
    growth: f64,
    /// How much of the planning is done.
    pub done: f64,
}

impl MergedPly {
    /// All of the planning is `fraction` of the watch's job.
    pub fn below(
        branches: &Branches,
        wishes: &Wishes,
        config: &Config,
        watch: &Watch,
        fraction: f64,
    ) -> Result<MergedPly, Stop> {
        let mut ply = branches.ply;
        if wishes.ply.is_some_and(|wanted| !(ply..=wishes.last_ply).contains(&wanted)) {
            return Err(Stop::Usage(format!("--ply must be from {ply} to {}", wishes.last_ply)));
        }
        let (cpu, audit) = (CpuBackend::open(&config.host())?, Audit::new(config.cross_check != CrossCheck::Off));
        let levels = cpu.whole_levels(watch);
        let mut level = levels.first(&branches.trees(0), branches.order)?;
        let (mut earlier_sizes, mut done, mut step) = ([1, 1], 0.0, 0.0);
        loop {
            let survey = levels.survey(&level, SURVEY_COST / (1.0 + SURVEY_COST))?;
            let growth = (survey.positions() as f64 / earlier_sizes[0].max(1) as f64).sqrt();
            earlier_sizes = [earlier_sizes[1], survey.positions()];
            done += step;
            let here = MergedPly { ply, level, survey, growth, done };
            let to_go = here.plies_to_go(wishes, levels.room_beside(&here.level));
            if to_go == 0 {
                return Ok(here);
            }
            step = (1.0 - done) / (1..to_go).fold(1.0 + WRITING_COST, |rest, _| 1.0 + growth * rest);
            watch.begin_step(done * fraction, step * fraction);
            watch.set_stage(format!("planning: merging ply {}", ply + 1));
            (level, ply) = match levels.next(&here.level, &audit, 1.0 / (1.0 + SURVEY_COST))? {
                Some(next) => (next, ply + 1),
                None if wishes.ply.is_none() => return Ok(here),
                None => {
                    let mend = "lower --ply, or raise --memory or --scratch-limit";
                    return Err(Stop::Usage(format!("ply {} fits neither memory nor disk; {mend}", ply + 1)));
                }
            };
        }
    }

    /// Larger jobs get both more units and larger ones, since transpositions across units are lost.
    /// Only when memory is short does it decide.
    pub fn default_units(&self, wishes: &Wishes) -> usize {
        let positions = self.survey.positions() as f64;
        let plies_left = wishes.depth.saturating_sub(self.ply + LAST_PLIES);
        let millions_of_positions = (0..plies_left).fold(positions / 1e6, |size, _| size * self.growth);
        let for_memory = (positions * WRITING_BYTES / wishes.writing_bytes as f64).ceil();
        (millions_of_positions.powf(2.0 / 3.0).max(for_memory) as usize).clamp(8, 20_000)
    }

    /// How many of so many `units` can be written at once.
    pub fn units_at_once(&self, units: usize, wishes: &Wishes) -> usize {
        (wishes.writing_bytes as f64 * units as f64 / WRITING_BYTES / self.survey.positions() as f64) as usize
    }

    /// How many more plies pay, and look as if they would fit.
    fn plies_to_go(&self, wishes: &Wishes, room: Room) -> u8 {
        if let Some(ply) = wishes.ply {
            return ply - self.ply;
        }
        let fitting = |plies: &u8| {
            let factor = self.growth.powi((*plies).into());
            let positions = self.survey.positions() as f64 * factor;
            let level_bytes = (self.level.memory() as f64 + self.level.disk() as f64) * factor;
            let units = wishes.units.map_or(20_000, NonZeroUsize::get) as f64;
            level_bytes <= room.memory as f64 + room.disk as f64
                && positions * FILE_BYTES <= wishes.folder_bytes as f64
                && positions / units * WRITING_BYTES <= wishes.writing_bytes as f64
        };
        let is_too_small = self.survey.positions() < wishes.units.map_or(0, NonZeroUsize::get) as u64;
        // The backends merge the ply below that within groups, which units keep whole. So a later ply gains nothing.
        let paying = wishes.depth.saturating_sub(self.ply + LAST_PLIES);
        (1..=paying.max((is_too_small && self.ply < wishes.last_ply).into())).take_while(fitting).count() as u8
    }
}
