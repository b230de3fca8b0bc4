//! The built-in search on a device, with alpha-beta on the CPU as its cross-check.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::{Player, Team};
use crate::backend::{Config, CrossCheck, Disagreement, Stop, Watch};
use crate::chess::Position;
use crate::engine::process::Trouble;
use crate::jobs::score::Terms;
use crate::notation::fen;
use crate::notation::uci::{self, CastlingStyle};
use crate::search::play::device::FullWidth;
use crate::search::play::{Thought, exact};

/// Of the time on the device, for checks beyond the first of each batch.
const SAMPLED_SHARE: f64 = 0.03;

pub fn team(terms: Terms, depth: u8, config: &Config) -> Result<Team, Stop> {
    let search = FullWidth::open(config)?;
    let description = search.description();
    let player = OnDevice { search, depth, cross_check: config.cross_check, answers: HashMap::new() };
    // Enough records for some millions of leaves, and few enough that results keep coming.
    let batch_size = [256, 256, 32, 2].get(usize::from(depth) - 1).copied().unwrap_or(1);
    Ok(Team { players: vec![Box::new(player)], batch_size, terms, description, warnings: Vec::new() })
}

struct OnDevice {
    search: FullWidth,
    depth: u8,
    cross_check: CrossCheck,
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
        let allowed = match self.cross_check {
            CrossCheck::Off => Duration::ZERO,
            CrossCheck::Sample => took.mul_f64(SAMPLED_SHARE),
            CrossCheck::Full => Duration::MAX,
        };
        let checking = Instant::now();
        for (position, answer) in positions.iter().zip(&answers).filter(|_| !allowed.is_zero()) {
            check(position, self.depth, answer.as_ref(), watch)?;
            if checking.elapsed() > allowed {
                break;
            }
        }
        self.answers = positions.iter().copied().zip(answers).collect();
        Ok(())
    }

    fn ask(&mut self, position: &Position, _: &Watch, _: &mut dyn FnMut(&Thought)) -> Result<Option<Thought>, Trouble> {
        let answer = self.answers.get(position).cloned().flatten();
        let missing = || Stop::Device(format!("the device gave no move for {}", fen::write(position)));
        Ok(Some(answer.ok_or_else(missing)?))
    }
}

fn check(position: &Position, depth: u8, answer: Option<&Thought>, watch: &Watch) -> Result<(), Stop> {
    let gist = |answer: Option<&Thought>| match answer {
        Some(Thought { favourite, evaluation: Some(evaluation), .. }) => {
            format!("{} ({evaluation})", uci::write(*favourite, CastlingStyle::KingTakesRook))
        }
        _ => "no move".to_owned(),
    };
    let (answer, checked_answer) = (gist(answer), gist(exact::search(position, depth, watch, &mut |_| {})?.as_ref()));
    if answer == checked_answer {
        return Ok(());
    }
    Err(Stop::Disagreement(Box::new(Disagreement {
        fen: fen::write(position),
        what: format!("the value at depth {depth}"),
        backend: "gpu".to_owned(),
        answer,
        checker: "alpha-beta on the CPU",
        checked_answer,
    })))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::play::Evaluation;

    #[test]
    fn a_wrong_value_is_a_disagreement() {
        let (position, watch) = (Position::start(), Watch::default());
        let right = exact::search(&position, 2, &watch, &mut |_| {}).unwrap().unwrap();
        assert!(check(&position, 2, Some(&right), &watch).is_ok());
        let wrong = Thought { evaluation: Some(Evaluation::Cp(999)), ..right };
        assert!(matches!(check(&position, 2, Some(&wrong), &watch), Err(Stop::Disagreement(_))));
    }
}
