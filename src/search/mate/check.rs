//! The cross-check of a prover's answers.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use super::{Answer, Limit, Question, cpu, plain};
use crate::backend::{BackendChoice, Config, CrossCheck, Disagreement, Stop, Watch};
use crate::notation::fen;

/// The promise is 3%; the rest is room for the last sample.
const SHARE_OF_RUN_TIME: f64 = 0.02;
/// The deepest questions that each checker answers in about a millisecond.
const QUICK_FOR_REFERENCE: u8 = 3;
const QUICK_FOR_CPU: u8 = 6;

/// Answers questions again. The reference generator checks the CPU; it also checks the shaders'
/// shallow answers, and the CPU their deep ones.
pub struct Checker {
    mode: CrossCheck,
    checks_the_gpu: bool,
    memory: cpu::Allowance,
    started: Instant,
    spent_nanos: AtomicU64,
    checked: AtomicU64,
}

impl Checker {
    pub fn new(config: &Config) -> Checker {
        Checker {
            mode: if config.backend == BackendChoice::Reference { CrossCheck::Off } else { config.cross_check },
            checks_the_gpu: config.backend == BackendChoice::Gpu,
            memory: cpu::Allowance::new(config.host_memory()),
            started: Instant::now(),
            spent_nanos: AtomicU64::new(0),
            checked: AtomicU64::new(0),
        }
    }

    /// How many answers have been confirmed.
    pub fn checked(&self) -> u64 {
        self.checked.load(Relaxed)
    }

    pub fn check(&self, questions: &[Question], answers: &[Answer], watch: &Watch) -> Result<(), Stop> {
        let answered = questions.iter().zip(answers).filter_map(|(question, &answer)| Some((question, answer?)));
        // Proofs of mate are the rare answers, and the ones that matter most, so they go first.
        for (question, answer) in answered.clone().filter(|pair| pair.1).chain(answered.filter(|pair| !pair.1)) {
            if !self.wants(question) {
                break;
            }
            let started = Instant::now();
            self.compare(question, answer, watch)?;
            self.spent_nanos.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
        }
        Ok(())
    }

    fn wants(&self, question: &Question) -> bool {
        let deepest = if self.checks_the_gpu { QUICK_FOR_CPU } else { QUICK_FOR_REFERENCE };
        let is_due =
            || self.spent_nanos.load(Relaxed) as f64 <= self.started.elapsed().as_nanos() as f64 * SHARE_OF_RUN_TIME;
        self.mode == CrossCheck::Full || self.mode == CrossCheck::Sample && question.plies <= deepest && is_due()
    }

    fn compare(&self, question: &Question, answer: bool, watch: &Watch) -> Result<(), Stop> {
        let limit = Limit::after(None, watch);
        let (checker, checked_answer) = if self.checks_the_gpu && question.plies > QUICK_FOR_REFERENCE {
            ("cpu", cpu::Search::new(&cpu::Table::new(&self.memory, 1)).answer(question, limit))
        } else {
            ("reference", plain::answer(question, limit))
        };
        if checked_answer.ok_or(Stop::Interrupted)? == answer {
            self.checked.fetch_add(1, Relaxed);
            return Ok(());
        }
        let in_words = |is_mate: bool| if is_mate { "mate" } else { "no mate" }.to_owned();
        Err(Stop::Disagreement(Box::new(Disagreement {
            fen: fen::write(&question.position),
            what: format!("mate within {} plies", question.plies),
            backend: if self.checks_the_gpu { "gpu" } else { "cpu" }.to_owned(),
            answer: in_words(answer),
            checker,
            checked_answer: in_words(!answer),
        })))
    }
}
