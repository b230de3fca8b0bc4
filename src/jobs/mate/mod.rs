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

use plyforge_core::backend::{Description, Stop, Watch};

use super::pipeline::{self, Batching, Done, Emit, Halt, Input};
use crate::backend::{BackendChoice, Config};
use crate::chess::{CastlingMode, Move, Position};
use crate::input::{Entry, Record};
use crate::notation::Diagnostic;
use crate::notation::uci::CastlingStyle;
use crate::search::mate::{Answer, Checker, Inquiry, MAX_MOVES, Question, Variations};

const WORTH_SHOWING: Duration = Duration::from_millis(2);
/// The most records that go to a worker at once.
const BATCH: usize = 1024;

#[derive(Clone)]
pub struct Request {
    /// Without it, each record is searched as far as it claims.
    pub max_moves: Option<u8>,
    /// For each position.
    pub movetime: Option<Duration>,
    /// Skips the records that claim no mate of such a length, for either side.
    pub claimed: Option<RangeInclusive<u32>>,
    /// Whether to list the variations of each mate.
    pub duals: bool,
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

    /// The longest mate to look for; none if the record is skipped.
    fn reach(&self, record: &Record) -> Result<Option<u8>, Diagnostic> {
        if !self.selects(record) {
            return Ok(None);
        }
        let claimed = record.claims.mate.map(|moves| moves.unsigned_abs().clamp(1, MAX_MOVES.into()) as u8);
        let unbounded = || Diagnostic::new("max_moves", "no mate is claimed here; give --max-moves");
        self.max_moves.or(claimed).map(Some).ok_or_else(unbounded)
    }
}

/// A line claims nothing unless a mate is claimed.
fn solution_of(record: &Record) -> &[Move] {
    if record.claims.mate.is_some() { &record.claims.line } else { &[] }
}

/// A record, and how to treat it.
struct Task {
    record: Record,
    /// None for a record that is skipped.
    max_moves: Option<u8>,
    /// How many quick records it counts as.
    weight: usize,
    /// Where it stands in the input, and what it is called if it may be slow.
    place: u64,
    label: Option<String>,
}

/// An inquiry, and the time that has gone into it.
struct Problem<'a> {
    task: &'a Task,
    request: &'a Request,
    inquiry: Inquiry,
    /// The first move of a mate whose inquiry was left unfinished.
    first_move: Option<Move>,
    variations: Option<Variations>,
    spent: Duration,
    progress: &'a Progress<'a>,
}

impl Problem<'_> {
    /// Each round of questions takes about ten times as long as the last, so a slow one is seen coming.
    fn next_questions(&self) -> Vec<Question> {
        if let Some(label) = self.task.label.as_ref().filter(|_| self.spent >= WORTH_SHOWING) {
            self.progress.show(self.task.place, label, &self.inquiry);
        }
        self.inquiry.questions()
    }

    fn time_left(&self) -> Option<Duration> {
        self.request.movetime.map(|allowed| allowed.saturating_sub(self.spent))
    }

    /// Lists the variations, if they are wanted. `ask` gets the time that is left, and gives the time that it took.
    fn list_variations(
        &mut self,
        mut ask: impl FnMut(&[Question], Option<Duration>) -> Result<(Vec<Answer>, Duration), Stop>,
    ) -> Result<(), Stop> {
        let Some(mate) = self.inquiry.mate().filter(|_| self.request.duals).cloned() else { return Ok(()) };
        let variations = Variations::of(&self.task.record.position, &mate, &mut |questions| {
            let (answers, took) = ask(questions, self.time_left())?;
            self.spent += took;
            Ok(answers)
        });
        self.variations = Some(variations?);
        Ok(())
    }
}

/// A backend, as this job drives it.
trait Solver: Sync {
    fn description(&self) -> Description;

    /// How many threads call [`Solver::solve`].
    fn workers(&self) -> usize;

    /// By the moves to look through, how much of a [`BATCH`] a record takes up.
    fn weight(&self) -> fn(u8) -> usize;

    /// Works until every inquiry is over or out of time.
    fn solve(&self, problems: &mut [Problem], checker: &Checker, watch: &Watch) -> Result<(), Stop>;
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

    /// How many of the backend's answers the cross-check has gone over.
    pub fn cross_checked(&self) -> u64 {
        self.checker.checked()
    }

    pub fn run(&self, input: Input, request: &Request, watch: &Watch, emit: Emit<MateResult>) -> Result<(), Halt> {
        let (progress, mut places) = (Progress { watch, slow: Default::default() }, 0..);
        let (asked, weigh) = (request.clone(), self.solver.weight());
        let tasks = input.try_map(move |source, record| {
            let max_moves = asked.reach(&record)?;
            let (weight, place) = (max_moves.map_or(1, weigh), places.next().unwrap_or_default());
            Ok(Task { record, max_moves, weight, place, label: (max_moves > Some(2)).then(|| source.label()) })
        });
        let batching = Batching::Weighed(BATCH, |task: &Task| (task.weight - 1) as f64);
        let work =
            |(): &mut (), batch, watch: &Watch, done: Done<_>| self.solve(batch, request, &progress, watch, done);
        let mut emit = |mut entry: Entry<MateResult>| {
            if let Ok(result) = &mut entry.content {
                result.is_line_cut = entry.source.is_line_cut();
            }
            emit(entry)
        };
        pipeline::run(tasks, batching, vec![(); self.solver.workers()], watch, work, &mut emit)
    }

    fn solve(
        &self,
        batch: Vec<Task>,
        request: &Request,
        progress: &Progress,
        watch: &Watch,
        done: Done<MateResult>,
    ) -> Result<(), Halt> {
        let posed = batch.iter().filter_map(|task| {
            let inquiry = Inquiry::new(task.record.position, task.max_moves?).with_solution(solution_of(&task.record));
            Some(Problem {
                task,
                request,
                inquiry,
                first_move: None,
                variations: None,
                spent: Duration::ZERO,
                progress,
            })
        });
        let mut problems: Vec<Problem> = posed.collect();
        self.solver.solve(&mut problems, &self.checker, watch)?;
        let close = |problem: Problem| {
            if problem.spent >= WORTH_SHOWING {
                progress.forget(problem.task.place);
            }
            (Some(problem.inquiry.finding()), problem.first_move, problem.variations, problem.spent)
        };
        let mut outcomes = problems.into_iter().map(close).collect::<Vec<_>>().into_iter();

        let conclude = |Task { record, max_moves, .. }| {
            let (finding, first_move, variations, spent) = max_moves.and_then(|_| outcomes.next()).unwrap_or_default();
            MateResult {
                style: CastlingStyle::of(&request.root.unwrap_or(record.position), request.castling),
                max_moves: max_moves.unwrap_or_default(),
                is_capped: request.max_moves.is_some(),
                seconds: spent.as_secs_f64(),
                finding,
                first_move,
                variations,
                record,
                is_line_cut: false,
            }
        };
        batch.into_iter().map(conclude).map(Ok).try_for_each(done)
    }
}
