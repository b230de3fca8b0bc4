//! Solving on the host: a thread for each problem, joined by others when cores fall idle.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use plyforge_core::backend::cpu::threads_in_words;
use plyforge_core::backend::{Description, Stop, Watch};

use super::{BATCH, Problem, Solver};
use crate::backend::{BackendChoice, Config};
use crate::search::mate::cpu::{Allowance, Pause, Scout, Search, Table};
use crate::search::mate::{Answer, Checker, Limit, Question, plain};

/// Work that has taken this long is likely to repay starting a thread.
const WORTH_SHARING: Duration = Duration::from_millis(1);
/// Reading a move from the table takes microseconds, unless the table has lost it.
const TO_NAME_A_MOVE: Duration = Duration::from_millis(50);

pub struct Host {
    is_reference: bool,
    threads: usize,
    busy: AtomicUsize,
    memory: Allowance,
}

/// Questions that several threads take in turn.
struct Round<'a> {
    questions: &'a [Question],
    answers: Vec<OnceLock<bool>>,
    /// After this answer, no more questions are taken.
    suffices: Option<bool>,
    taken: AtomicUsize,
    helpers: AtomicUsize,
    limit: Limit<'a>,
    /// Set when a mate for the other side has made the questions needless.
    is_moot: AtomicBool,
}

impl<'a> Round<'a> {
    fn new(questions: &'a [Question], suffices: Option<bool>, limit: Limit<'a>) -> Round<'a> {
        let answers = vec![OnceLock::new(); questions.len()];
        Round { questions, answers, suffices, taken: 0.into(), helpers: 0.into(), limit, is_moot: false.into() }
    }

    fn goes_on(&self) -> bool {
        !self.is_moot.load(Relaxed) && !self.limit.is_reached()
    }
}

impl Host {
    pub fn new(config: &Config) -> Host {
        Host {
            is_reference: config.backend == BackendChoice::Reference,
            threads: config.thread_count(),
            busy: AtomicUsize::new(0),
            memory: Allowance::new(config.host_memory()),
        }
    }

    fn solve_one(&self, problem: &mut Problem, checker: &Checker, watch: &Watch) -> Result<(), Stop> {
        let (record, table) = (&problem.task.record, Table::new(&self.memory, self.threads));
        let mut search = Search::new(&table);
        let mut scout = Scout::new(&table, &record.position, problem.task.max_moves.unwrap_or(0), record.claims.mate);
        while !problem.inquiry.is_over() {
            let (started, known) = (Instant::now(), scout.at_most());
            let questions = problem.next_questions();
            let round = Round::new(&questions, problem.inquiry.suffices(), Limit::after(problem.time_left(), watch));
            let scouting = problem.inquiry.seeks().filter(|_| !self.is_reference).map(|plies| (&mut scout, plies));
            let answers = self.answer(round, &mut search, &table, scouting);
            problem.spent += started.elapsed();
            if let Some(plies) = scout.at_most().filter(|&plies| Some(plies) != known) {
                checker.check(
                    &[Question { position: record.position, plies }],
                    &[Some(true)],
                    Some(&mut search),
                    watch,
                )?;
                problem.inquiry.learn(plies)?;
            }
            checker.check(&questions, &answers, Some(&mut search), watch)?;
            problem.inquiry.absorb(&answers)?;
        }
        if let Some(plies) =
            problem.inquiry.at_most().filter(|plies| plies % 2 == 1 && problem.inquiry.mate().is_none())
        {
            let (question, limit) =
                (Question { position: record.position, plies }, Limit::after(Some(TO_NAME_A_MOVE), watch));
            problem.first_move = search.succeeding_move(&question, limit).flatten().map(|(played, _)| played);
        }
        drop(scout);
        problem.list_variations(|questions, time_left| {
            let started = Instant::now();
            let answers =
                self.answer(Round::new(questions, None, Limit::after(time_left, watch)), &mut search, &table, None);
            let took = started.elapsed();
            checker.check(questions, &answers, Some(&mut search), watch).map(|()| (answers, took))
        })?;
        watch.check()
    }

    /// With a scout go the plies of the mate that the round looks for.
    fn answer(
        &self,
        round: Round,
        search: &mut Search,
        table: &Table,
        mut scouting: Option<(&mut Scout, u8)>,
    ) -> Vec<Answer> {
        let mut scout = || {
            let Some((scout, plies)) = &mut scouting else { return false };
            let has_worked = scout.keep_up(*plies);
            round.is_moot.store(scout.at_most().is_some_and(|found| found % 2 != *plies % 2), Relaxed);
            has_worked
        };
        if self.threads == 1 || round.questions.len() == 1 {
            let mut pause = || {
                scout();
                round.goes_on()
            };
            while self.answer_next(&round, search, &mut pause) {}
        } else {
            self.share(&round, search, table, &mut scout);
        }
        round.answers.into_iter().map(OnceLock::into_inner).collect()
    }

    fn share(&self, round: &Round, search: &mut Search, table: &Table, scout: &mut dyn FnMut() -> bool) {
        let leave = || {
            self.busy.fetch_sub(1, Relaxed);
            round.helpers.fetch_sub(1, Relaxed);
        };
        let help = || {
            let mut search = Search::new(table);
            while self.busy.load(Relaxed) <= self.threads
                && self.answer_next(round, &mut search, &mut || round.goes_on())
            {}
            leave();
        };
        let started = Instant::now();
        std::thread::scope(|scope| {
            let recruit = || {
                let is_worth_help =
                    || round.taken.load(Relaxed) < round.questions.len() && started.elapsed() > WORTH_SHARING;
                while is_worth_help() && self.claim_idle_core() {
                    round.helpers.fetch_add(1, Relaxed);
                    if std::thread::Builder::new().spawn_scoped(scope, help).is_err() {
                        return leave();
                    }
                }
            };
            let mut pause = || {
                recruit();
                scout();
                round.goes_on()
            };
            while self.answer_next(round, search, &mut pause) {
                recruit();
            }
            while round.helpers.load(Relaxed) > 0 && round.goes_on() && scout() {}
        });
    }

    fn claim_idle_core(&self) -> bool {
        self.busy.fetch_update(Relaxed, Relaxed, |busy| (busy < self.threads).then_some(busy + 1)).is_ok()
    }

    /// False when no question is left, or no time.
    fn answer_next(&self, round: &Round, search: &mut Search, pause: Pause) -> bool {
        let index = round.taken.fetch_add(1, Relaxed);
        let Some(question) = round.questions.get(index) else { return false };
        let answer = if self.is_reference {
            plain::answer(question, round.limit)
        } else {
            search.answer_pausing(question, pause)
        };
        if answer == round.suffices {
            round.taken.store(round.questions.len(), Relaxed);
        }
        answer.is_some_and(|answer| round.answers[index].set(answer).is_ok())
    }
}

impl Solver for Host {
    fn description(&self) -> Description {
        let backend = if self.is_reference { "reference" } else { "cpu" }.to_owned();
        Description { backend, device: threads_in_words(self.threads), software: false }
    }

    fn workers(&self) -> usize {
        self.threads
    }

    /// A batch takes a few milliseconds, or has one record.
    fn weight(&self) -> fn(u8) -> usize {
        if self.is_reference {
            return |_| BATCH;
        }
        |max_moves| match max_moves {
            ..=1 => 1,
            2 => 2,
            3 => 16,
            4 => 128,
            _ => BATCH,
        }
    }

    fn solve(&self, problems: &mut [Problem], checker: &Checker, watch: &Watch) -> Result<(), Stop> {
        self.busy.fetch_add(1, Relaxed);
        let outcome = problems.iter_mut().try_for_each(|problem| self.solve_one(problem, checker, watch));
        self.busy.fetch_sub(1, Relaxed);
        outcome
    }
}
