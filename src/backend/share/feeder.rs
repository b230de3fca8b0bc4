//! A device's threads. One takes parcels and has all the host's threads unpack them into a hold, while the other has
//! the device count the hold before.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Instant;

use plyforge_core::backend::cpu::LAST_PLIES;
use plyforge_core::backend::{Audit, Description, Root, Stop};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::plan::Ability;
use super::roster::{Presence, Roster};
use super::round::{Brief, Loan};
use crate::backend::config::CrossCheck;
use crate::backend::device::{Cargo, Hold, Order, PerftDevice};
use crate::backend::direct::{self, Direct};
use crate::backend::dispute::narrow_sample;
use crate::frontier::{Parcel, WeightedPositions};
use crate::gpu::Attempts;

/// A first rate need only be rough, since each parcel is timed too.
const TRIAL_SECONDS: f64 = 0.004;
const TRIAL_ROOTS: usize = 512;
/// What a thread unpacks before it packs.
const UNPACKING_BYTES: usize = 1 << 16;

/// A device that has been found, and is not open yet.
pub struct Candidate {
    pub(super) description: Description,
    pub(super) serve: Box<dyn FnOnce(&Feeder) + Send>,
}

impl Candidate {
    /// `open` is told how gently to treat the device, after failures.
    pub fn new<D: PerftDevice + Send>(
        description: Description,
        open: impl Fn(u32) -> Result<D, Stop> + Send + 'static,
    ) -> Candidate {
        Candidate { description, serve: Box::new(move |feeder| feeder.serve(open)) }
    }
}

pub struct Feeder {
    pub roster: Arc<Roster>,
    pub member: usize,
    pub unpackers: Arc<ThreadPool>,
    /// The most nodes in a hold.
    pub hold: f64,
}

type Loaded<H> = (Loan, Arc<Brief>, Cargo<H>);

impl Feeder {
    /// Keeps the device at work until it is not wanted, or has failed too often.
    fn serve<D: PerftDevice + Send>(&self, open: impl Fn(u32) -> Result<D, Stop>) {
        let (roster, config) = (&*self.roster, &self.roster.config);
        // With a budget of its own, no device goes unsampled because the host's threads have spent it all.
        let (audit, mut attempts) = (Audit::new(config.cross_check == CrossCheck::Sample), Attempts::default());
        let failure = loop {
            let stop = match guarded(|| self.feed(&mut self.join(|| open(attempts.backoff))?, &audit, &mut attempts)) {
                Ok(()) | Err(Stop::Interrupted) => return,
                Err(stop) => stop,
            };
            if roster.shutdown.is_interrupted() && !matches!(stop, Stop::Disagreement(_)) {
                return config.warn.say(&format!("{stop}; the counts were finished without it"));
            }
            let is_first = attempts.backoff == 0;
            match attempts.after(stop) {
                Ok(warning) if is_first || roster.is_asked() => config.warn.say(&warning),
                Ok(warning) => log::info!("{warning}"),
                Err(stop) => break stop,
            }
        };
        let description = roster.lock().members[self.member].description.clone();
        let Stop::Disagreement(_) = failure else { return self.give_up(failure, &description) };
        // A wrong count is never passed over. The query has been stopped, and waits for this.
        let narrowed = guarded(|| {
            let mut device = Direct { device: open(0)?, description, merge: config.merge };
            Ok(narrow_sample(failure.clone(), &mut device, &audit, config, &roster.shutdown))
        });
        roster.change(|state| {
            (state.fault, state.is_narrowing) = (Some(narrowed.unwrap_or(failure)), false);
            state.set_presence(self.member, Presence::Gone);
        });
    }

    fn give_up(&self, failure: Stop, description: &Description) {
        let is_last = self.roster.change(|state| {
            state.last_failure = Some(failure.clone());
            state.set_presence(self.member, Presence::Gone);
            !state.has_hope()
        });
        if self.roster.has_host() || !is_last {
            let reason =
                if let Stop::Device(_) = failure { "it failed three times".to_owned() } else { failure.to_string() };
            self.roster.config.warn.say(&format!("the count goes on without {}: {reason}", description.device));
        }
    }

    /// Opens the device, compiles its kernels and times it.
    fn join<D: PerftDevice>(&self, open: impl FnOnce() -> Result<D, Stop>) -> Result<D, Stop> {
        let Roster { config, shutdown, .. } = &*self.roster;
        let trial = self.roster.change(|state| {
            state.starting += 1;
            state.trial.clone()
        });
        let timed = guarded(|| {
            let (trial, started) = (trial.ok_or(Stop::Interrupted)?, Instant::now());
            let mut device = shutdown.check().and_then(|()| open())?;
            let (depth, metric) = (LAST_PLIES, trial.metric);
            shutdown.check().and_then(|()| device.prepare(&trial, 0.0, shutdown))?;
            let order = Order { depth, metric, merge: config.merge, trees_overlap: false };
            let (mut roots, room) = (trial.roots(), device.room() as f64);
            roots.truncate(TRIAL_ROOTS);
            let mut time = |depth| direct::time(&mut device, &roots, Order { depth, ..order }, TRIAL_SECONDS, shutdown);
            let rate = time(depth)?.roots;
            // Without merging, only a tree too shallow to matter is handed out further down.
            let leaf_rate = if config.merge { time(depth - 1)?.roots } else { rate };
            let ability = Ability { rate, leaf_rate, room, hold: self.hold };
            Ok((device, ability, started.elapsed().as_secs_f64()))
        });
        self.roster.change(|state| {
            state.starting -= 1;
            let (device, ability @ Ability { rate, leaf_rate, room, .. }, seconds) = timed?;
            let member = &mut state.members[self.member];
            log::info!(
                "{} is ready after {seconds:.2} s: {rate:.2e} positions/s, {leaf_rate:.2e} a ply down, room for {room:.2e}",
                member.description.device
            );
            member.profile = device.profile();
            state.set_presence(self.member, Presence::Ready(ability));
            Ok(device)
        })
    }

    fn feed<D: PerftDevice>(&self, device: &mut D, audit: &Audit, attempts: &mut Attempts) -> Result<(), Stop> {
        let ((to_loader, empty), (to_device, loaded)) = (mpsc::channel(), mpsc::channel());
        for _ in 0..2 {
            let _ = to_loader.send(device.hold());
        }
        std::thread::scope(|scope| {
            let load = move || empty.iter().map_while(|hold| to_device.send(self.load(hold).transpose()?).ok()).count();
            let loader = std::thread::Builder::new().spawn_scoped(scope, load);
            loader.map_err(|error| Stop::Device(format!("cannot start a thread for a GPU: {error}")))?;
            let outcome = guarded(|| {
                for loaded in &loaded {
                    let _ = to_loader.send(self.count(device, loaded?, audit)?);
                    attempts.note_progress();
                }
                Ok(())
            });
            // That also sends the loader home.
            drop(to_loader);
            self.roster.change(|state| {
                if let Err(wrong @ Stop::Disagreement(_)) = &outcome {
                    state.end_with(wrong.clone());
                    state.is_narrowing = true;
                }
                state.set_presence(self.member, Presence::Opening);
            });
            outcome
        })
    }

    /// Waits for a parcel, and unpacks it. None when the device is to get no more.
    fn load<H: Hold>(&self, hold: H) -> Result<Option<Loaded<H>>, Stop> {
        let mut state = self.roster.lock();
        let (loan, brief) = loop {
            if self.roster.shutdown.is_interrupted() || matches!(state.members[self.member].presence, Presence::Opening)
            {
                return Ok(None);
            }
            match state.round.as_mut().map(|round| (round.lend(self.member), round.brief.clone())) {
                Some((Ok(Some(loan)), brief)) => break (loan, brief),
                Some((Err(unreadable), _)) => state.end_with(unreadable),
                _ => {}
            }
            self.roster.changed.wait(&mut state);
        };
        drop(state);
        let cargo = Cargo::new(hold, brief.trees);
        guarded(|| self.unpackers.install(|| unpack(&loan.slices, &cargo)))?;
        Ok(Some((loan, brief, cargo)))
    }

    /// Gives the hold back, empty.
    fn count<D: PerftDevice>(&self, device: &mut D, loaded: Loaded<D::Hold>, audit: &Audit) -> Result<D::Hold, Stop> {
        let (shutdown, (mut loan, brief, mut cargo)) = (&self.roster.shutdown, loaded);
        // A device that hangs must not keep the level in memory.
        loan.slices.clear();
        device.prepare(&brief.trial, loan.seconds_to_go, shutdown)?;
        let (started, compiled) = (Instant::now(), device.profile().compile_seconds);
        let counted = match cargo.count_on(device, brief.order, shutdown, audit) {
            Err(Stop::Overflow) => Err(Stop::Overflow),
            counted => Ok(counted?),
        };
        let profile = device.profile();
        let seconds = started.elapsed().as_secs_f64() - (profile.compile_seconds - compiled);
        self.roster.change(|state| {
            let round = state.round.as_mut().filter(|round| round.is_out(&loan));
            match round.map(|round| round.settle(&loan, Some(&counted?), seconds)) {
                Some(Ok(nodes)) => state.members[self.member].nodes += nodes,
                Some(Err(overflow)) => state.end_with(overflow),
                None => {}
            }
            state.members[self.member].profile = profile;
            if let Presence::Overdue(ability) = state.members[self.member].presence {
                state.set_presence(self.member, Presence::Ready(ability));
            }
        });
        Ok(cargo.hold)
    }
}

/// On all the threads of the pool. They take the slices in order, so that positions that may merge stay close.
fn unpack<H: Hold>(slices: &[Parcel], cargo: &Cargo<H>) -> Result<(), Stop> {
    let next = AtomicUsize::new(0);
    (0..slices.len().min(rayon::current_num_threads())).into_par_iter().try_for_each(|_| {
        let (mut packer, mut batch) = (cargo.packer(), WeightedPositions::default());
        while let Some(slice) = slices.get(next.fetch_add(1, Relaxed)) {
            slice.read(&mut batch, UNPACKING_BYTES, |batch| {
                for (&position, paths) in batch.iter() {
                    paths
                        .iter()
                        .try_for_each(|it| packer.push(it.tree as usize, Root { position, weight: it.count }))?;
                }
                Ok::<(), Stop>(())
            })?;
        }
        packer.flush()
    })
}

/// wgpu answers some faults of a driver with a panic.
pub fn guarded<T>(work: impl FnOnce() -> Result<T, Stop>) -> Result<T, Stop> {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    outcome.unwrap_or_else(|_| Err(Stop::Device("a GPU's thread failed".to_owned())))
}
