//! Solving on the shaders: the questions of many problems go to the device together.

use std::time::{Duration, Instant};

use plyforge_core::backend::{Description, Stop, Watch};

use super::{Problem, Solver};
use crate::search::mate::gpu::Prover;
use crate::search::mate::{Checker, Limit, Question};

/// Under a time limit, deeper questions are asked for one problem at a time, so that none is
/// charged for another's work.
const DEEPEST_SHARED: u8 = 5;

struct Asking<'a, 'p> {
    problem: &'a mut Problem<'p>,
    questions: Vec<Question>,
}

impl Asking<'_, '_> {
    fn plies(&self) -> Option<u8> {
        self.questions.first().map(|question| question.plies)
    }
}

impl Solver for Prover {
    fn description(&self) -> Description {
        Prover::description(self)
    }

    fn workers(&self) -> usize {
        1
    }

    /// A batch ends all at once, so deep ones are small: a few such problems fill the device.
    fn weight(&self) -> fn(u8) -> usize {
        |max_moves| match max_moves {
            ..=3 => 1,
            4 => 8,
            _ => 64,
        }
    }

    fn solve(&self, problems: &mut [Problem], checker: &Checker, watch: &Watch) -> Result<(), Stop> {
        let movetime = problems.first().and_then(|problem| problem.request.movetime);
        let go_together = |one: &Asking, other: &Asking| {
            one.plies() == other.plies() && (movetime.is_none() || one.plies() <= Some(DEEPEST_SHARED))
        };
        while problems.iter().any(|problem| !problem.inquiry.is_over()) {
            let open = problems.iter_mut().filter(|problem| !problem.inquiry.is_over());
            let mut round: Vec<Asking> =
                open.map(|problem| Asking { questions: problem.next_questions(), problem }).collect();
            round.sort_by_key(Asking::plies);
            round.chunk_by_mut(go_together).try_for_each(|group| ask(self, group, movetime, checker, watch))?;
        }
        let ask = |questions: &[Question], time_left| {
            let started = Instant::now();
            let answers = self.answer(questions, Limit::after(time_left, watch))?;
            let took = started.elapsed();
            watch.check()?;
            checker.check(questions, &answers, None, watch).map(|()| (answers, took))
        };
        problems.iter_mut().try_for_each(|problem| problem.list_variations(ask))
    }
}

/// The group pools its time, and shares the cost evenly.
fn ask(
    prover: &Prover,
    group: &mut [Asking],
    movetime: Option<Duration>,
    checker: &Checker,
    watch: &Watch,
) -> Result<(), Stop> {
    let (started, members) = (Instant::now(), group.len() as u32);
    let spent: Duration = group.iter().map(|asking| asking.problem.spent).sum();
    let limit = Limit::after(movetime.map(|each| each.saturating_mul(members).saturating_sub(spent)), watch);
    let questions: Vec<Question> = group.iter().flat_map(|asking| &asking.questions).copied().collect();
    let answers = prover.answer(&questions, limit)?;
    let share = started.elapsed() / members;
    watch.check()?;
    checker.check(&questions, &answers, None, watch)?;

    let mut answers = &answers[..];
    for Asking { problem, questions } in group {
        problem.spent += share;
        problem.inquiry.absorb(answers.split_off(..questions.len()).unwrap_or_default())?;
    }
    Ok(())
}
