//! The cross-check of a prover's answers.

use std::time::Duration;

use plyforge_core::backend::{Coverage, Sample, Sampler, Stop, Watch};

use super::question::{Answer, Limit, Question};
use super::walk::Walk;
use super::{cpu, plain};
use crate::backend::{BackendChoice, Config};

/// The deepest questions that each checker answers in about a millisecond.
const QUICK_FOR_REFERENCE: u8 = 3;
const QUICK_FOR_CPU: u8 = 6;
/// A sample of a longer proof is as much of it as can be walked in this time.
const SAMPLE_OF_A_PROOF: Duration = Duration::from_millis(3);

/// Goes over answers again. The reference generator answers the shallow questions itself, and walks the CPU's proofs
/// of the others. The CPU answers the shaders' deep questions.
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

    /// How many answers it has gone over.
    pub fn checked(&self) -> u64 {
        self.sampler.confirmed()
    }

    /// `prover` is the search that gave the answers, if the CPU did.
    pub fn check(
        &self,
        questions: &[Question],
        answers: &[Answer],
        mut prover: Option<&mut cpu::Search>,
        watch: &Watch,
    ) -> Result<(), Stop> {
        let is_affordable =
            |plies| !self.checks_the_gpu || plies <= QUICK_FOR_CPU || self.sampler.coverage == Coverage::Full;
        let answered = questions.iter().zip(answers).filter_map(|(question, &answer)| Some((question, answer?)));
        // Proofs of mate are the rare answers, and the ones that matter most, so they go first.
        let ordered = answered.clone().filter(|pair| pair.1).chain(answered.filter(|pair| !pair.1));
        let mut sampled = ordered.take_while(|(question, _)| is_affordable(question.plies) && self.sampler.is_due());
        sampled.try_for_each(|(question, answer)| self.compare(question, answer, prover.as_deref_mut(), watch))
    }

    fn compare(
        &self,
        question: &Question,
        answer: bool,
        prover: Option<&mut cpu::Search>,
        watch: &Watch,
    ) -> Result<(), Stop> {
        let is_deep = question.plies > QUICK_FOR_REFERENCE;
        let sample = Sample {
            position: &question.position,
            what: &format_args!("mate within {} plies", question.plies),
            backend: if self.checks_the_gpu { "gpu" } else { "cpu" },
            checker: if is_deep && prover.is_none() { "cpu" } else { "reference" },
        };
        let unhurried = Limit::after(None, watch);
        let recompute = || {
            let checked = match prover {
                _ if !is_deep => plain::answer(question, unhurried),
                None => cpu::Search::new(&cpu::Table::new(&self.memory, 1)).answer(question, unhurried),
                Some(prover) => {
                    let time = (self.sampler.coverage == Coverage::Sample).then_some(SAMPLE_OF_A_PROOF);
                    let walked = Walk::new(prover, answer, self.checked(), Limit::after(time, watch)).of(question);
                    watch.check()?;
                    // A sample ends before the proof does.
                    walked.or(Some(answer))
                }
            };
            checked.ok_or(Stop::Interrupted)
        };
        self.sampler.compare(sample, answer, recompute, |is_mate| if is_mate { "mate" } else { "no mate" }.to_owned())
    }
}
