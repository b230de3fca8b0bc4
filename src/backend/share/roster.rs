//! What the host's thread and the devices' threads share: who is there, and the round in progress.

use std::time::Instant;

use parking_lot::{Condvar, Mutex, MutexGuard};
use plyforge_core::backend::{Description, Profile, Stop, Watch};

use super::plan::{Ability, HOST, Machine};
use super::round::Round;
use crate::backend::config::{BackendChoice, Config};
use crate::backend::trial::Trial;

/// Of one thread, in positions a second, and generous. It is measured before any device joins, so this only decides
/// when `auto` looks for one.
const COUNTING_RATE: f64 = 2e6;
/// As `benches/scheduler.rs` finds it.
const UNPACKING_RATE: f64 = 2e7;
/// The host counts about so many positions one ply further down in the time of one of its last level.
const HOST_LEAVES: f64 = 4.0;
/// In a level, with the room that the levels above it take.
const BYTES_PER_POSITION: f64 = 8.0;

#[derive(Clone, Copy, Debug)]
pub enum Presence {
    /// For the first time, or after a failure.
    Opening,
    Ready(Ability),
    /// Its parcels were taken back, and it has not answered since.
    Overdue(Ability),
    Gone,
}

pub struct Member {
    pub description: Description,
    pub presence: Presence,
    /// The nodes of the last ply that it has added to totals. The host's are the rest.
    pub nodes: f64,
    pub profile: Profile,
}

/// The query that the host is working on.
pub struct Current {
    pub since: Instant,
    /// How long the host alone would take from its last level on, by a generous guess.
    pub host_seconds: f64,
    /// A fault that ends the count interrupts it.
    pub watch: Watch,
}

pub struct State {
    /// The host first.
    pub members: Vec<Member>,
    /// The host's, in positions a second.
    pub expanding: f64,
    pub current: Option<Current>,
    /// Of the latest query.
    pub trial: Option<Trial>,
    pub round: Option<Round>,
    /// That earlier queries took.
    pub seconds: f64,
    /// Whether adapters may yet be found.
    pub is_scouting: bool,
    /// The threads that are still running, and those of them that are in a driver's start-up or compiler.
    pub threads: usize,
    pub starting: usize,
    /// A wrong count or an overflow, which ends the query.
    pub fault: Option<Stop>,
    /// Whether a device is still looking for the smallest position that shows that fault.
    pub is_narrowing: bool,
    /// Why the last device to go did.
    pub last_failure: Option<Stop>,
}

pub struct Roster {
    state: Mutex<State>,
    pub changed: Condvar,
    pub config: Config,
    pub host_threads: usize,
    pub host_memory: u64,
    /// Interrupted when the devices are no longer wanted.
    pub shutdown: Watch,
}

impl Roster {
    pub fn new(host: Description, host_threads: usize, host_memory: u64, config: &Config) -> Roster {
        let rate = COUNTING_RATE * host_threads as f64;
        let presence =
            if config.backend == BackendChoice::Gpu { Presence::Gone } else { Presence::Ready(host_ability(rate)) };
        let state = State {
            members: vec![Member::new(host, presence)],
            expanding: rate,
            current: None,
            trial: None,
            round: None,
            seconds: 0.0,
            is_scouting: true,
            threads: 0,
            starting: 0,
            fault: None,
            is_narrowing: false,
            last_failure: None,
        };
        let (changed, shutdown) = Default::default();
        Roster { state: Mutex::new(state), changed, config: config.clone(), host_threads, host_memory, shutdown }
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Changes the state, and wakes all who wait for that.
    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let outcome = change(&mut self.lock());
        self.changed.notify_all();
        outcome
    }

    pub fn has_host(&self) -> bool {
        self.config.backend != BackendChoice::Gpu
    }

    /// Whether the user asked for the devices.
    pub fn is_asked(&self) -> bool {
        self.config.backend != BackendChoice::Auto
    }

    pub fn machine(&self, state: &State) -> Machine {
        Machine {
            processors: state.members.iter().map(Member::ability).collect(),
            expanding: state.expanding,
            unpacking: UNPACKING_RATE * self.host_threads as f64,
            storing: self.host_memory as f64 / BYTES_PER_POSITION,
            uses_all: self.is_asked(),
        }
    }
}

/// The host's levels go to disk, and it takes its parcels as they are stored.
pub fn host_ability(rate: f64) -> Ability {
    Ability { rate, leaf_rate: HOST_LEAVES * rate, room: f64::MAX, hold: f64::MAX }
}

impl Member {
    pub fn new(description: Description, presence: Presence) -> Member {
        Member { description, presence, nodes: 0.0, profile: Profile::default() }
    }

    pub fn ability(&self) -> Option<Ability> {
        if let Presence::Ready(ability) = self.presence { Some(ability) } else { None }
    }
}

impl State {
    pub fn devices(&self) -> &[Member] {
        &self.members[HOST + 1..]
    }

    /// Whether any device is at work or may be later.
    pub fn has_hope(&self) -> bool {
        self.is_scouting || self.devices().iter().any(|device| !matches!(device.presence, Presence::Gone))
    }

    pub fn is_opening(&self) -> bool {
        self.is_scouting || self.devices().iter().any(|device| matches!(device.presence, Presence::Opening))
    }

    /// A member that is ready takes part in the round at once. Any other hands its parcels back.
    pub fn set_presence(&mut self, member: usize, presence: Presence) {
        self.members[member].presence = presence;
        match (&mut self.round, presence) {
            (Some(round), Presence::Ready(ability)) => round.admit(member, ability, false),
            (Some(round), _) => round.dismiss(member),
            (None, _) => {}
        }
    }

    pub fn end_with(&mut self, fault: Stop) {
        self.fault.get_or_insert(fault);
        if let Some(current) = &self.current {
            current.watch.interrupt();
        }
    }
}
