//! The cross-check of a prover's answers.

use super::question::{Answer, Limit, Question};
use super::{cpu, plain};
use crate::backend::{BackendChoice, Config, Coverage, Sample, Sampler, Stop, Watch};

/// The deepest questions that each checker answers in about a millisecond.
const QUICK_FOR_REFERENCE: u8 = 3;
const QUICK_FOR_CPU: u8 = 6;

/// Answers questions again. The reference generator checks the CPU; it also checks the shaders'
/// shallow answers, and the CPU their deep ones.
pub struct Checker {
    sampler: Sampler,
    checks_the_gpu: bool,
    memory: cpu::Allowance,
}

impl Checker {
    pub fn new(config: &Config) -> Checker {
        let checks_the_gpu = config.backend == BackendChoice::Gpu;
        Checker { sampler: config.sampler(), checks_the_gpu, memory: cpu::Allowance::new(config.host_memory()) }
    }

    /// How many answers have been confirmed.
    pub fn checked(&self) -> u64 {
        self.sampler.confirmed()
    }

    pub fn check(&self, questions: &[Question], answers: &[Answer], watch: &Watch) -> Result<(), Stop> {
        let deepest = if self.checks_the_gpu { QUICK_FOR_CPU } else { QUICK_FOR_REFERENCE };
        let is_affordable = |plies| plies <= deepest || self.sampler.coverage == Coverage::Full;
        let answered = questions.iter().zip(answers).filter_map(|(question, &answer)| Some((question, answer?)));
        // Proofs of mate are the rare answers, and the ones that matter most, so they go first.
        let ordered = answered.clone().filter(|pair| pair.1).chain(answered.filter(|pair| !pair.1));
        let mut sampled = ordered.take_while(|(question, _)| is_affordable(question.plies) && self.sampler.is_due());
        sampled.try_for_each(|(question, answer)| self.compare(question, answer, Limit::after(None, watch)))
    }

    fn compare(&self, question: &Question, answer: bool, limit: Limit) -> Result<(), Stop> {
        let by_cpu = self.checks_the_gpu && question.plies > QUICK_FOR_REFERENCE;
        let sample = Sample {
            position: &question.position,
            what: &format_args!("mate within {} plies", question.plies),
            backend: if self.checks_the_gpu { "gpu" } else { "cpu" },
            checker: if by_cpu { "cpu" } else { "reference" },
        };
        let recompute = || {
            let on_cpu = || cpu::Search::new(&cpu::Table::new(&self.memory, 1)).answer(question, limit);
            if by_cpu { on_cpu() } else { plain::answer(question, limit) }.ok_or(Stop::Interrupted)
        };
        self.sampler.compare(sample, answer, recompute, |is_mate| if is_mate { "mate" } else { "no mate" }.to_owned())
    }
}
