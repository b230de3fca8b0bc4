//! `mate`: the shortest mate of each position, set against what its file claims.

#[cfg(feature = "gpu")]
mod device;
mod host;
mod progress;
mod result;

use std::ops::RangeInclusive;
use std::time::Duration;

use progress::Progress;
pub use result::{Claim, MateResult, MateSummary, Tally};

use super::pipeline::{self, Batching, Done, Emit, Halt, Input};
use crate::backend::{BackendChoice, Config, Description, Stop, Watch};
use crate::chess::{CastlingMode, Move, Position};
use crate::input::{Entry, Record};
use crate::notation::uci::CastlingStyle;
use crate::search::mate::{Checker, Inquiry, Question};

const WORTH_SHOWING: Duration = Duration::from_millis(2);

pub struct Request {
    pub max_moves: u8,
    /// For each position.
    pub movetime: Option<Duration>,
    /// Skips the records that claim no mate of such a length, for either side.
    pub claimed: Option<RangeInclusive<u32>>,
    pub castling: CastlingMode,
    /// For a single position, the one that its game began with.
    pub root: Option<Position>,
}

impl Request {
    fn selects(&self, record: &Record) -> bool {
        let claims = |lengths: &RangeInclusive<u32>| {
            record.claims.mate.is_some_and(|mate| lengths.contains(&mate.unsigned_abs()))
        };
        self.claimed.as_ref().is_none_or(claims)
    }
}

/// A line claims nothing unless a mate is claimed.
fn solution_of(record: &Record) -> &[Move] {
    if record.claims.mate.is_some() { &record.claims.line } else { &[] }
}

/// An inquiry, and the time that has gone into it.
struct Problem<'a> {
    inquiry: Inquiry,
    spent: Duration,
    /// Where its record stands in the input, and what it is called.
    place: &'a (u64, String),
    progress: &'a Progress<'a>,
}

impl Problem<'_> {
    /// Each round of questions takes about ten times as long as the last, so a slow one is seen coming.
    fn next_questions(&self) -> Vec<Question> {
        if self.spent >= WORTH_SHOWING {
            self.progress.show(self.place.0, &self.place.1, &self.inquiry);
        }
        self.inquiry.questions()
    }
}

/// A record, with its place in the input and its label.
type Task = (Record, (u64, String));

/// A backend, as this job drives it.
trait Solver: Sync {
    fn description(&self) -> Description;

    /// How many threads call [`Solver::solve`], and how many records each takes at a time.
    fn workers_and_batch(&self, max_moves: u8) -> (usize, usize);

    /// Works until every inquiry is over; none may spend more than `movetime`.
    fn solve(
        &self,
        problems: &mut [Problem],
        movetime: Option<Duration>,
        checker: &Checker,
        watch: &Watch,
    ) -> Result<(), Stop>;
}

pub struct Job {
    solver: Box<dyn Solver>,
    checker: Checker,
}

impl Job {
    /// `auto` takes the CPU, whose table and ordering leave it a small part of the shaders' work.
    pub fn open(config: &Config) -> Result<Job, Stop> {
        let solver: Box<dyn Solver> = match config.backend {
            #[cfg(feature = "gpu")]
            BackendChoice::Gpu => Box::new(crate::search::mate::gpu::Prover::open(config)?),
            #[cfg(not(feature = "gpu"))]
            BackendChoice::Gpu => return Err(crate::backend::no_gpu_build()),
            _ => Box::new(host::Host::new(config)),
        };
        Ok(Job { solver, checker: Checker::new(config) })
    }

    pub fn description(&self) -> Description {
        self.solver.description()
    }

    /// How many of the backend's answers the cross-check has confirmed.
    pub fn cross_checked(&self) -> u64 {
        self.checker.checked()
    }

    pub fn run(&self, input: Input, request: &Request, watch: &Watch, emit: Emit<MateResult>) -> Result<(), Halt> {
        let (workers, batch_size) = self.solver.workers_and_batch(request.max_moves);
        let (progress, mut places) = (Progress { watch, slow: Default::default() }, 0..);
        let input = input.map(move |source, record| (record, (places.next().unwrap_or_default(), source.label())));
        let work =
            |(): &mut (), batch, watch: &Watch, done: Done<_>| self.solve(batch, request, &progress, watch, done);
        pipeline::run(input, Batching::Records(batch_size), vec![(); workers], watch, work, &mut |mut entry: Entry<
            MateResult,
        >| {
            if let Ok(result) = &mut entry.content {
                result.is_line_cut = entry.source.is_line_cut();
            }
            emit(entry)
        })
    }

    fn solve(
        &self,
        batch: Vec<Task>,
        request: &Request,
        progress: &Progress,
        watch: &Watch,
        done: Done<MateResult>,
    ) -> Result<(), Halt> {
        let (batch, places): (Vec<Record>, Vec<_>) = batch.into_iter().unzip();
        let selected = batch.iter().zip(&places).filter(|(record, _)| request.selects(record));
        let pose = |(record, place): (&Record, _)| Problem {
            inquiry: Inquiry::new(record.position, request.max_moves).with_solution(solution_of(record)),
            spent: Duration::ZERO,
            place,
            progress,
        };
        let mut problems: Vec<Problem> = selected.map(pose).collect();
        self.solver.solve(&mut problems, request.movetime, &self.checker, watch)?;
        problems
            .iter()
            .filter(|problem| problem.spent >= WORTH_SHOWING)
            .for_each(|problem| progress.forget(problem.place.0));

        let mut problems = problems.into_iter();
        let conclude = |record: Record| {
            let problem = if request.selects(&record) { problems.next() } else { None };
            MateResult {
                style: CastlingStyle::of(&request.root.unwrap_or(record.position), request.castling),
                max_moves: request.max_moves,
                seconds: problem.as_ref().map_or(0.0, |problem| problem.spent.as_secs_f64()),
                finding: problem.map(|problem| problem.inquiry.finding()),
                record,
                is_line_cut: false,
            }
        };
        batch.into_iter().map(conclude).map(Ok).try_for_each(done)
    }
}
