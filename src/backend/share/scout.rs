//! Finding and opening the devices in the background, when the work looks long enough to repay that.

use std::sync::Arc;
use std::time::Duration;

use plyforge_core::backend::{HostConfig, Stop};

use super::feeder::{Candidate, Feeder, guarded};
use super::plan::HOST;
use super::roster::{Member, Presence, Roster, State, host_ability};
use crate::backend::device::Label;
use crate::frontier::Packed;

/// `auto` looks for devices when the host has about this long to go, which is what opening one takes,
pub const SECONDS_WORTH_OPENING: f64 = 1.5;
/// or when its work so far has added up to this.
const SECONDS_OF_SHORT_WORK: f64 = 6.0;
/// Sparse positions merge so well that work which looks long may be over by then, and no driver is loaded.
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
/// The devices' holds get this part of the host's memory.
pub const PART_FOR_HOLDS: u64 = 16;
/// A larger hold would gain nothing, and its last level would not fit one buffer.
const HOLD_NODES: (f64, f64) = (4096.0, (1 << 21) as f64);

pub type Finder = Box<dyn FnOnce() -> Result<Vec<Candidate>, Stop> + Send>;

pub fn send_out(roster: &Arc<Roster>, finder: Finder) {
    let scout = move |roster: &Arc<Roster>| {
        let outcome = guarded(|| wait_for_long_work(roster).and_then(|()| recruit(roster, finder)));
        end_search(roster, outcome.err());
    };
    if let Err(stop) = spawn(roster, scout) {
        end_search(roster, Some(stop));
    }
}

fn end_search(roster: &Roster, failure: Option<Stop>) {
    let failure = failure.filter(|stop| !matches!(stop, Stop::Interrupted));
    if let Some(stop) = failure.as_ref().filter(|_| roster.has_host()) {
        roster.config.warn.say(&format!("{stop}; the count goes on without it"));
    }
    roster.change(|state| {
        state.is_scouting = false;
        state.last_failure = failure.or(state.last_failure.take());
    });
}

fn wait_for_long_work(roster: &Roster) -> Result<(), Stop> {
    let mut state = roster.lock();
    while !roster.is_asked() && !is_long(&state) {
        roster.shutdown.check()?;
        if state.current.is_some() {
            roster.changed.wait_for(&mut state, BETWEEN_LOOKS);
        } else {
            roster.changed.wait(&mut state);
        }
    }
    Ok(())
}

fn is_long(state: &State) -> bool {
    let (elapsed, guess) =
        state.current.as_ref().map_or((Duration::ZERO, 0.0), |it| (it.since.elapsed(), it.host_seconds));
    let so_far = state.seconds + elapsed.as_secs_f64();
    let to_go = state.round.as_ref().and_then(|round| round.host_seconds()).unwrap_or(0.0).max(guess);
    let is_long = so_far >= SECONDS_OF_SHORT_WORK || elapsed >= BETWEEN_LOOKS && to_go >= SECONDS_WORTH_OPENING;
    if is_long {
        log::info!("looking for GPUs after {so_far:.2} s, with about {to_go:.1} s to go on the CPU");
    }
    is_long
}

/// Times the host, and starts a feeder for each device that is found.
fn recruit(roster: &Arc<Roster>, finder: Finder) -> Result<(), Stop> {
    roster.lock().starting += 1;
    let candidates = guarded(finder);
    let trial = roster.change(|state| {
        state.starting -= 1;
        state.trial.clone()
    });
    let candidates = candidates?;
    let Some(trial) = trial.filter(|_| !candidates.is_empty()) else {
        log::info!("no GPU suits this count");
        return Ok(());
    };
    let rates = trial.time_a_thread(roster.config.merge, roster.has_host(), &roster.shutdown)?;
    let threads = roster.host_threads;
    roster.change(|state| {
        state.expanding = rates.expanding * threads as f64;
        log::info!("the CPU stores the children of {:.2e} positions/s", state.expanding);
        if let Some(counting) = rates.counting.map(|rate| rate * threads as f64) {
            log::info!("the CPU counts {counting:.2e} positions/s, three plies from the end");
            state.set_presence(HOST, Presence::Ready(host_ability(counting)));
        }
    });
    let unpackers = Arc::new(HostConfig { threads, ..HostConfig::default() }.thread_pool()?);
    let bytes_each = roster.host_memory / PART_FOR_HOLDS / (2 * candidates.len() as u64);
    let hold = (bytes_each as f64 / size_of::<(Packed, Label)>() as f64).clamp(HOLD_NODES.0, HOLD_NODES.1);
    for Candidate { description, serve } in candidates {
        let member = roster.change(|state| {
            state.members.push(Member::new(description, Presence::Opening));
            state.members.len() - 1
        });
        let feeder = Feeder { roster: roster.clone(), member, unpackers: unpackers.clone(), hold };
        if let Err(stop) = spawn(roster, move |_| serve(&feeder)) {
            roster.change(|state| state.set_presence(member, Presence::Gone));
            return Err(stop);
        }
    }
    Ok(())
}

/// A driver may block for ever, so these threads are counted, and never joined.
fn spawn(roster: &Arc<Roster>, work: impl FnOnce(&Arc<Roster>) + Send + 'static) -> Result<(), Stop> {
    let (own, mut state) = (roster.clone(), roster.lock());
    let run = move || {
        work(&own);
        own.change(|state| state.threads -= 1);
    };
    let spawned = std::thread::Builder::new().stack_size(8 << 20).spawn(run);
    spawned.map_err(|error| Stop::Device(format!("cannot start a thread for a GPU: {error}")))?;
    state.threads += 1;
    Ok(())
}
