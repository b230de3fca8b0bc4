//! The built-in search on a device, with alpha-beta on the CPU as its cross-check.

use std::collections::HashMap;
use std::time::Instant;

use plyforge_core::backend::{Coverage, Sample, Sampler, Stop, Watch};

use super::{Follow, Player, Team};
use crate::backend::Config;
use crate::chess::Position;
use crate::diagnosis::Trouble;
use crate::jobs::score::Terms;
use crate::notation::fen;
use crate::notation::uci::{self, CastlingStyle};
use crate::search::play::device::FullWidth;
use crate::search::play::{Thought, exact};

pub fn team(terms: Terms, depth: u8, config: &Config) -> Result<Team, Stop> {
    let search = FullWidth::open(config)?;
    let description = search.description();
    let player = OnDevice { search, depth, sampler: config.sampler(), answers: HashMap::new() };
    // Enough records for some millions of leaves, and few enough that results keep coming.
    let batch_size = [256, 256, 32, 2].get(usize::from(depth) - 1).copied().unwrap_or(1);
    Ok(Team { players: vec![Box::new(player)], batch_size, terms, description, warnings: Vec::new() })
}

struct OnDevice {
    search: FullWidth,
    depth: u8,
    sampler: Sampler,
    answers: HashMap<Position, Option<Thought>>,
}

impl Player for OnDevice {
    fn prepare(&mut self, positions: &[Position], watch: &Watch) -> Result<(), Stop> {
        if positions.is_empty() {
            return Ok(());
        }
        let started = Instant::now();
        let mut answers = self.search.search(positions, self.depth, watch)?;
        let took = started.elapsed();
        answers.iter_mut().flatten().for_each(|answer| answer.seconds = took.as_secs_f64() / positions.len() as f64);
        // The first of each batch is checked whatever that costs.
        let is_due = |index| self.sampler.is_due() || index == 0 && self.sampler.coverage != Coverage::Off;
        for index in (0..positions.len()).take_while(|&index| is_due(index)) {
            check(&self.sampler, &positions[index], self.depth, answers[index].as_ref(), watch)?;
        }
        self.answers = positions.iter().copied().zip(answers).collect();
        Ok(())
    }

    fn ask(
        &mut self,
        position: &Position,
        _: Option<u32>,
        watch: &Watch,
        _: Follow,
    ) -> Result<Option<Thought>, Trouble> {
        let Some(answer) = self.answers.get(position).cloned() else {
            // The end of a line that is being completed. The CPU gives the same move, with no batch to wait for.
            return Ok(exact::search(position, self.depth, watch, &mut |_| {})?);
        };
        let missing = || Stop::Device(format!("the device gave no move for {}", fen::write(position)));
        Ok(Some(answer.ok_or_else(missing)?))
    }
}

fn check(
    sampler: &Sampler,
    position: &Position,
    depth: u8,
    answer: Option<&Thought>,
    watch: &Watch,
) -> Result<(), Stop> {
    let in_words = |answer: Option<&Thought>| match answer {
        Some(Thought { favourite, evaluation: Some(evaluation), .. }) => {
            format!("{} ({evaluation})", uci::write(*favourite, CastlingStyle::KingTakesRook))
        }
        _ => "no move".to_owned(),
    };
    let what = &format_args!("the value at depth {depth}");
    let sample = Sample { position, what, backend: "gpu", checker: "alpha-beta on the CPU" };
    let recompute = || Ok(in_words(exact::search(position, depth, watch, &mut |_| {})?.as_ref()));
    sampler.compare(sample, in_words(answer), recompute, std::convert::identity)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::play::Evaluation;

    #[test]
    fn a_wrong_value_is_a_disagreement() {
        let (position, watch, sampler) = (Position::start(), Watch::default(), Sampler::new(Coverage::Full));
        let right = exact::search(&position, 2, &watch, &mut |_| {}).unwrap().unwrap();
        assert!(check(&sampler, &position, 2, Some(&right), &watch).is_ok());
        let wrong = Thought { evaluation: Some(Evaluation::Cp(999)), ..right };
        assert!(matches!(check(&sampler, &position, 2, Some(&wrong), &watch), Err(Stop::Disagreement(_))));
    }
}
