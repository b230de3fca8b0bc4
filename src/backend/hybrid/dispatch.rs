//! Handing out the pieces of one batch, and seeing them back.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::batch::Batch;
use super::level::{self, PieceSource, Rows, WorkPiece};
use super::sizing;
use super::takers::Takers;
use crate::backend::gpu::count::Metric;
use crate::backend::trial::Trial;
use crate::backend::{Audit, Backend, Stop, Tree, Watch};

/// `auto` looks for devices when the host has about this long to go, which is what opening one takes.
pub const SECONDS_WORTH_OPENING: f64 = 1.5;
/// A level's progress says something of the time left after this long.
const SECONDS_TO_JUDGE: f64 = 0.05;
/// How often progress is passed on, and an interrupt noticed.
pub const TICK: Duration = Duration::from_millis(20);

pub struct Dispatcher<'a, 'b> {
    pub takers: &'a mut Takers,
    pub batch: Batch<'b>,
}

impl Dispatcher<'_, '_> {
    /// Takes in results and progress, and gives idle devices the pieces that a failed one has left.
    pub fn step(&mut self, patience: Duration) -> Result<(), Stop> {
        self.takers.poll(patience, |piece, rows| self.batch.close(piece, rows))?;
        for (piece, progress) in self.takers.joined.iter().flat_map(|taker| &taker.job) {
            self.batch.report(piece, progress.progress());
        }
        for index in self.idle() {
            if let Some(piece) = self.batch.open_pieces().find(|piece| !self.takers.is_out(piece)) {
                self.takers.give(index, piece.clone());
            }
        }
        self.batch.watch.check()
    }

    fn idle(&self) -> Vec<usize> {
        let takers = &self.takers.joined;
        (0..takers.len()).filter(|&index| takers[index].is_sound() && takers[index].job.is_none()).collect()
    }

    /// Runs `work` on another thread, and `attend` after each event meanwhile. If that fails, `cancel` is interrupted.
    fn during<T: Send>(
        &mut self,
        work: impl FnOnce() -> Result<T, Stop> + Send,
        cancel: &Watch,
        mut attend: impl FnMut(&mut Self) -> Result<(), Stop>,
    ) -> Result<T, Stop> {
        let (is_over, wake) = (&AtomicBool::new(false), self.takers.waker());
        let work = move || {
            let outcome = work();
            is_over.store(true, Ordering::Release);
            wake();
            outcome
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work);
            let thread =
                thread.map_err(|error| Stop::Usage(format!("cannot start a thread ({error}); use --backend cpu")))?;
            while !is_over.load(Ordering::Acquire) && !thread.is_finished() {
                attend(self).and_then(|()| self.step(TICK)).inspect_err(|_| cancel.interrupt())?;
            }
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    pub fn share_with_host(&mut self, level: &dyn PieceSource, trees: &[Tree], host_watch: &Watch) -> Result<(), Stop> {
        // The host's merging is done, so a device that joins now does better to help than to start again.
        self.takers.offer_handover(None);
        self.takers.forget_laps();
        let (started, mut given) = (Instant::now(), 0);
        let attend = |run: &mut Self| {
            let seconds = started.elapsed().as_secs_f64();
            let host_rate = (level.total() - level.left() - given) as f64 / seconds.max(1e-9);
            if seconds > SECONDS_TO_JUDGE && level.left() as f64 > host_rate * SECONDS_WORTH_OPENING {
                run.takers.launch(|| Trial::of(trees));
            }
            for index in run.idle() {
                let taker = &run.takers.joined[index];
                let share = match taker.lap {
                    Some(lap) => {
                        let rates = run.takers.sound().map(|it| it.lap.map_or(it.speed * host_rate, |lap| lap.rate()));
                        lap.rate() / (host_rate + rates.sum::<f64>())
                    }
                    None => taker.speed / (1.0 + run.takers.sound().map(|it| it.speed).sum::<f64>()),
                };
                if let Some(piece) = level.take(sizing::beside_host(level.left(), share, taker.lap), Metric::Nodes)? {
                    given += piece.size;
                    run.takers.give(index, run.batch.open(piece));
                }
            }
            Ok(())
        };
        self.during(|| level.count_on_host(), host_watch, attend)
    }

    /// `indices` says which trees of the batch the level was made from.
    pub fn share_among_devices(&mut self, level: &dyn PieceSource, indices: &[usize], merge: bool) -> Result<(), Stop> {
        let metric = self.batch.metric;
        let take = |size| {
            let renumber = |piece: WorkPiece| WorkPiece {
                indices: piece.indices.iter().map(|&index| indices[index]).collect(),
                ..piece
            };
            Ok::<_, Stop>(level.take(size, metric)?.map(renumber))
        };
        while level.left() > 0 {
            if self.takers.sound().next().is_none() {
                take(level.left())?.map(|piece| self.batch.open(piece));
            }
            for index in self.idle() {
                let speed = self.takers.joined[index].speed;
                let everyone = self.takers.sound().map(|it| it.speed).sum::<f64>() + self.takers.opening as f64 * speed;
                if let Some(piece) = take(sizing::near_the_roots(level.left(), level.total(), speed / everyone, merge))?
                {
                    self.takers.give(index, self.batch.open(piece));
                }
            }
            self.step(if level.left() > 0 { TICK } else { Duration::ZERO })?;
        }
        Ok(())
    }

    /// Sees the open pieces through. Where `host_helps`, the host counts them too, and the first result stands: so a
    /// device that is slow or hangs holds nothing up.
    pub fn finish(
        mut self,
        host: &mut dyn Backend,
        audit: &Audit,
        host_helps: impl Fn(&Takers) -> bool,
    ) -> Result<Rows, Stop> {
        self.step(Duration::ZERO)?;
        loop {
            let Some(piece) = self.batch.open_pieces().min_by_key(|piece| self.takers.is_out(piece)).cloned() else {
                return Ok(self.batch.totals);
            };
            if host_helps(self.takers) {
                self.race(host, &piece, audit)?;
            } else if self.takers.sound().next().is_some() {
                self.step(TICK)?;
            } else {
                return Err(self.takers.last_failure.clone().unwrap_or(Stop::Device("no adapter opened".to_owned())));
            }
        }
    }

    fn race(&mut self, host: &mut dyn Backend, piece: &Arc<WorkPiece>, audit: &Audit) -> Result<(), Stop> {
        let watch = self.batch.watch.muted().child();
        let attend = |run: &mut Self| {
            run.batch.report(piece, watch.progress());
            if !run.batch.open_pieces().any(|open| Arc::ptr_eq(open, piece)) {
                watch.interrupt();
            }
            Ok(())
        };
        match self.during(|| level::count(host, piece.metric, &piece.trees, &watch, audit), &watch, attend) {
            Err(Stop::Interrupted) => self.batch.watch.check(),
            rows => self.batch.close(piece, Ok(rows?)).map(drop),
        }
    }
}
