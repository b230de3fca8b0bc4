//! The host's side of a shared count: the one loop.

use std::time::{Duration, Instant};

use plyforge_core::backend::cpu::{LAST_PLIES, Outlook, SharedLevel, Sharer};
use plyforge_core::backend::{Metric, Stop, Watch};

use super::plan::{self, Ability, Forecast, HOST, SharePlan};
use super::roster::{Presence, Roster, State};
use super::round::{Brief, Round};
use crate::backend::device::Order;
use crate::backend::trial::Trial;
use crate::frontier::ParcelQueue;

/// How often a host that waits notices an interrupt.
pub const TICK: Duration = Duration::from_millis(20);
/// What a processor did for this long on a last level says more than its trial.
const SECONDS_TO_REPLACE_A_TRIAL: f64 = 0.1;

/// One query.
pub struct SharedQuery<'a> {
    pub roster: &'a Roster,
    pub order: Order,
    pub trial: Trial,
    pub watch: &'a Watch,
}

impl SharedQuery<'_> {
    fn work(&self, outlook: Outlook) -> Forecast {
        let Order { merge, metric, trees_overlap, .. } = self.order;
        // A device would count a position there again for each tree that has it.
        let may_go_deeper = merge && metric == Metric::Nodes && !trees_overlap;
        Forecast { outlook, merge, may_go_deeper }
    }

    pub fn host_seconds(&self, state: &State, outlook: Outlook) -> f64 {
        let positions = outlook.positions_at(LAST_PLIES);
        state.members[HOST].ability().map_or(f64::MAX, |host| positions / host.rate)
    }

    fn begin_round(&self, state: &mut State, level: &SharedLevel) {
        let (work, depth) = (self.work(level.outlook()), level.outlook().plies_left);
        let plan = plan::at_level(&self.roster.machine(state), work, depth);
        let SharePlan { takers, seconds, .. } =
            plan.unwrap_or(SharePlan { plies_left: depth, takers: Vec::new(), seconds: 0.0 });
        let Outlook { positions, growth, .. } = work.outlook;
        log::info!(
            "handing out {positions} positions {depth} plies from the end, where levels grow {growth:.1} times: about {seconds:.3} s for {}",
            Vec::from_iter(takers.iter().map(|&taker| &*state.members[taker].description.device)).join(" + "),
        );
        let trees = level.parcels().level().kind().trees;
        let brief = Brief { order: Order { depth, ..self.order }, trees, trial: self.trial.clone() };
        let round = state.round.insert(Round::new(brief, level, work));
        for (index, member) in state.members.iter().enumerate() {
            if let Some(ability) = member.ability() {
                round.admit(index, ability, !takers.contains(&index));
            }
        }
    }

    /// Counts the host's share of the round, and waits for the rest.
    fn take_part(&self, level: &SharedLevel) -> Result<(), Stop> {
        let roster = self.roster;
        loop {
            self.watch.check()?;
            let mut state = roster.lock();
            let can_count = roster.has_host() || state.has_hope();
            let Some(round) = state.round.as_mut().filter(|round| !round.is_over()) else { return Ok(()) };
            if !can_count {
                return Err(state.last_failure.clone().unwrap_or(Stop::Device("no adapter opened".to_owned())));
            }
            if round.is_lossy {
                if let Some(loan) = round.lend(HOST)? {
                    drop(state);
                    let started = Instant::now();
                    loan.slices.iter().try_for_each(|slice| level.count_on_cpu(&ParcelQueue::from(slice.clone())))?;
                    let seconds = started.elapsed().as_secs_f64();
                    roster.change(|state| state.round.as_mut().map(|round| round.settle(&loan, None, seconds)));
                    continue;
                }
            } else if let Some(share) = round.share(HOST).filter(|_| level.parcels().left() > 0) {
                drop(state);
                level.count_on_cpu(&level.parcels().with_share(share))?;
                continue;
            }
            let (late, seconds) = round.next_overdue().unwrap_or((HOST, f64::MAX));
            match state.members[late].ability().filter(|_| seconds <= 0.0) {
                Some(ability) => {
                    log::info!("taking back the parcels of {}, which is late", state.members[late].description.device);
                    state.set_presence(late, Presence::Overdue(ability));
                    roster.changed.notify_all();
                }
                None => {
                    _ = roster
                        .changed
                        .wait_for(&mut state, Duration::from_secs_f64(seconds.clamp(0.0, TICK.as_secs_f64())))
                }
            }
        }
    }

    /// Gives what the devices counted.
    fn end_round(&self, state: &mut State) -> Vec<u128> {
        let Some(round) = state.round.take() else { return Vec::new() };
        let is_last_level = round.brief.order.depth == LAST_PLIES;
        for (taker, (parcels, positions, seconds)) in round.records() {
            let member = &mut state.members[taker];
            log::info!(
                "  {}: {positions} positions in {parcels} parcels and {seconds:.3} s",
                member.description.device
            );
            if let Presence::Ready(ability) = &mut member.presence
                && is_last_level
                && positions > 0
                && seconds >= SECONDS_TO_REPLACE_A_TRIAL
            {
                let rate = positions as f64 / seconds;
                *ability = Ability { rate, leaf_rate: ability.leaf_rate * rate / ability.rate, ..*ability };
            }
        }
        round.totals
    }
}

impl Sharer for SharedQuery<'_> {
    fn plies_left(&self, outlook: Outlook) -> Option<u8> {
        let mut state = self.roster.lock();
        let host_seconds = self.host_seconds(&state, outlook);
        state.current.as_mut()?.host_seconds = host_seconds;
        let plan = plan::choose(&self.roster.machine(&state), self.work(outlook))?;
        (plan.takers != [HOST]).then_some(plan.plies_left)
    }

    fn count(&self, level: &SharedLevel) -> Result<(), Stop> {
        self.roster.change(|state| self.begin_round(state, level));
        let outcome = self.take_part(level);
        let totals = self.roster.change(|state| self.end_round(state));
        outcome.and_then(|()| level.add(&totals))
    }

    fn host_counts(&self) -> bool {
        self.roster.has_host()
    }
}
