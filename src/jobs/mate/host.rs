//! Solving on the host: a thread for each problem, joined by others when cores fall idle.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::{Problem, Solver};
use crate::backend::cpu::threads_in_words;
use crate::backend::{BackendChoice, Config, Description, Stop, Watch};
use crate::search::mate::cpu::{Allowance, Search, Table};
use crate::search::mate::{Answer, Checker, Limit, Question, plain};

/// Work that has taken this long is likely to repay starting a thread.
const WORTH_SHARING: Duration = Duration::from_millis(1);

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
    taken: AtomicUsize,
    limit: Limit<'a>,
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

    fn solve_one(
        &self,
        problem: &mut Problem,
        movetime: Option<Duration>,
        checker: &Checker,
        watch: &Watch,
    ) -> Result<(), Stop> {
        let table = Table::new(&self.memory, self.threads);
        let mut search = Search::new(&table);
        while !problem.inquiry.is_over() {
            let started = Instant::now();
            let limit = Limit::after(movetime.map(|allowed| allowed.saturating_sub(problem.spent)), watch);
            let questions = problem.next_questions();
            let answers = self.answer(&questions, &mut search, &table, limit);
            problem.spent += started.elapsed();
            checker.check(&questions, &answers, watch)?;
            problem.inquiry.absorb(&answers)?;
        }
        watch.check()
    }

    fn answer(&self, questions: &[Question], search: &mut Search, table: &Table, limit: Limit) -> Vec<Answer> {
        let round =
            Round { questions, answers: vec![OnceLock::new(); questions.len()], taken: AtomicUsize::new(0), limit };
        let help = || {
            let mut search = Search::new(table);
            while self.busy.load(Relaxed) <= self.threads && self.answer_next(&round, &mut search) {}
            self.busy.fetch_sub(1, Relaxed);
        };
        let started = Instant::now();
        std::thread::scope(|scope| {
            while self.answer_next(&round, search) {
                let is_worth_help =
                    || round.taken.load(Relaxed) + 1 < questions.len() && started.elapsed() > WORTH_SHARING;
                while is_worth_help() && self.claim_idle_core() {
                    if std::thread::Builder::new().spawn_scoped(scope, help).is_err() {
                        self.busy.fetch_sub(1, Relaxed);
                        break;
                    }
                }
            }
        });
        round.answers.into_iter().map(OnceLock::into_inner).collect()
    }

    fn claim_idle_core(&self) -> bool {
        self.busy.fetch_update(Relaxed, Relaxed, |busy| (busy < self.threads).then_some(busy + 1)).is_ok()
    }

    /// False when no question is left, or no time.
    fn answer_next(&self, round: &Round, search: &mut Search) -> bool {
        let index = round.taken.fetch_add(1, Relaxed);
        let Some(question) = round.questions.get(index) else { return false };
        let answer =
            if self.is_reference { plain::answer(question, round.limit) } else { search.answer(question, round.limit) };
        answer.is_some_and(|answer| round.answers[index].set(answer).is_ok())
    }
}

impl Solver for Host {
    fn description(&self) -> Description {
        let backend = if self.is_reference { "reference" } else { "cpu" }.to_owned();
        Description { backend, device: threads_in_words(self.threads), software: false }
    }

    fn workers_and_batch(&self, _: u8) -> (usize, usize) {
        (self.threads, 1)
    }

    fn solve(
        &self,
        problems: &mut [Problem],
        movetime: Option<Duration>,
        checker: &Checker,
        watch: &Watch,
    ) -> Result<(), Stop> {
        self.busy.fetch_add(1, Relaxed);
        let outcome = problems.iter_mut().try_for_each(|problem| self.solve_one(problem, movetime, checker, watch));
        self.busy.fetch_sub(1, Relaxed);
        outcome
    }
}
