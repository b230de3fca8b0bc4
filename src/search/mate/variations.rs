//! The play after a key, as problemists list it: the threats, each defence that parries one, and the fastest ways on.

use plyforge_core::backend::Stop;

use super::inquiry::{Mate, alphabetical};
use super::question::{Answer, Question, plies_of};
use crate::chess::{Move, Position};

/// A long mate may have millions.
const MOST_VARIATIONS: usize = 5000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variation {
    /// From the problem's position up to a defence. A pass, which shows a threat, is none.
    pub line: Vec<Option<Move>>,
    /// Every move that mates fastest from there.
    pub continuations: Vec<Move>,
}

impl Variation {
    /// Several threats are no dual.
    pub fn is_dual(&self) -> bool {
        self.continuations.len() > 1 && self.line.last().is_some_and(Option::is_some)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variations {
    /// Each is followed by those that branch from it.
    pub list: Vec<Variation>,
    pub is_complete: bool,
}

/// Answers questions that all have the same number of plies.
type Ask<'a> = &'a mut dyn FnMut(&[Question]) -> Result<Vec<Answer>, Stop>;

impl Variations {
    pub fn of(position: &Position, mate: &Mate, ask: Ask) -> Result<Variations, Stop> {
        let (mut lister, plies) = (Lister { ask, line: Vec::new(), list: Vec::new() }, plies_of(mate.moves) as u8);
        let listed = if mate.moves > 0 {
            lister.follow(position, &mate.keys, plies)
        } else {
            lister.defend(position, plies, &[], 0)
        };
        match listed {
            Err(Ended::Stopped(stop)) => Err(stop),
            _ => Ok(Variations { list: lister.list, is_complete: listed.is_ok() }),
        }
    }

    pub fn duals(&self) -> usize {
        self.list.iter().filter(|variation| variation.is_dual()).count()
    }
}

enum Ended {
    /// Out of time or room.
    Early,
    Stopped(Stop),
}

struct Lister<'a> {
    ask: Ask<'a>,
    line: Vec<Option<Move>>,
    list: Vec<Variation>,
}

impl Lister<'_> {
    /// Lists the play after each of `attacks`, which mate in `plies`.
    fn follow(&mut self, position: &Position, attacks: &[Move], plies: u8) -> Result<(), Ended> {
        for &attack in attacks.iter().filter(|_| plies > 1) {
            let after = position.after(attack);
            self.line.push(Some(attack));
            let (threats, threat_plies) = match after.after_pass() {
                Some(passed) => self.branch(None, &passed, plies - 2)?,
                None => (Vec::new(), 0),
            };
            self.defend(&after, plies - 1, &threats, threat_plies)?;
            self.line.pop();
        }
        Ok(())
    }

    /// Lists the defences that parry one of `threats`, or all if there are none.
    fn defend(&mut self, position: &Position, plies: u8, threats: &[Move], threat_plies: u8) -> Result<(), Ended> {
        for defence in in_order(position) {
            let after = position.after(defence);
            let mut carried_out = in_order(&after);
            carried_out.retain(|played| threats.contains(played));
            if threats.is_empty() || self.mating(&after, carried_out, threat_plies)?.len() < threats.len() {
                self.branch(Some(defence), &after, plies - 1)?;
            }
        }
        Ok(())
    }

    /// Lists the fastest mates within `most_plies` after `defence`, which led to `position`. Gives them and their plies.
    fn branch(&mut self, defence: Option<Move>, position: &Position, most_plies: u8) -> Result<(Vec<Move>, u8), Ended> {
        for plies in (1..=most_plies).step_by(2) {
            let continuations = self.mating(position, in_order(position), plies)?;
            if continuations.is_empty() {
                continue;
            }
            if self.list.len() == MOST_VARIATIONS {
                return Err(Ended::Early);
            }
            self.line.push(defence);
            self.list.push(Variation { line: self.line.clone(), continuations: continuations.clone() });
            self.follow(position, &continuations, plies)?;
            self.line.pop();
            return Ok((continuations, plies));
        }
        Ok((Vec::new(), 0))
    }

    /// Those of `moves` that mate within `plies`.
    fn mating(&mut self, position: &Position, moves: Vec<Move>, plies: u8) -> Result<Vec<Move>, Ended> {
        if moves.is_empty() {
            return Ok(moves);
        }
        let question = |&played: &Move| Question { position: position.after(played), plies: plies - 1 };
        let answers = (self.ask)(&moves.iter().map(question).collect::<Vec<_>>()).map_err(Ended::Stopped)?;
        let answers: Vec<bool> = answers.into_iter().collect::<Option<_>>().ok_or(Ended::Early)?;
        Ok(moves.into_iter().zip(answers).filter_map(|(played, mates)| mates.then_some(played)).collect())
    }
}

fn in_order(position: &Position) -> Vec<Move> {
    let mut moves = position.legal_moves().to_vec();
    moves.sort_unstable_by_key(|&played| alphabetical(played));
    moves
}
