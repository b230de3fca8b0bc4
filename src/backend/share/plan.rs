//! Which level is handed out, and who takes part: a pure function of measured speeds and memory.
//!
//! The deeper the host goes, the longer the devices wait for it. The sooner it stops, the more transpositions fall
//! into two parcels and are counted twice. At its own last level next to none do.

use plyforge_core::backend::cpu::{LAST_PLIES, Outlook};

/// The host's place among the processors.
pub const HOST: usize = 0;
/// A failure costs a parcel, and progress shows only as parcels end.
pub const LONGEST_PARCEL_SECONDS: f64 = 4.0;
/// A smaller level says too little of the growth, and the host makes the next in a moment.
const FEWEST_POSITIONS: f64 = 4096.0;
/// If the growth was misjudged, a device's levels overflow, and each further ply multiplies what that costs.
const MOST_MERGED_PLIES: u8 = 8;
/// Measured on the start position: cutting a level into k parcels multiplies the work by about k to this power,
const LOSS_EXPONENT: f64 = 0.2;
/// and by at most this for each ply but the last two.
const MOST_LOSS_PER_PLY: f64 = 1.45;
/// Processors need about so many parcels each to end together.
const PARCELS_TO_BALANCE: f64 = 3.0;
/// A way that loses merging, or uses one more processor, must look this much faster: the figures are rough.
const CLEAR_GAIN: f64 = 1.03;

#[derive(Clone, Copy, Debug)]
pub struct Ability {
    /// Positions of the host's last level that it counts in a second.
    pub rate: f64,
    /// The same one ply further down, where it has nothing to merge.
    pub leaf_rate: f64,
    /// The nodes that its levels have room for.
    pub room: f64,
    /// The most positions that it can be handed at once.
    pub hold: f64,
}

#[derive(Clone, Debug)]
pub struct Machine {
    /// The host first; none for one that cannot count now, or may not.
    pub processors: Vec<Option<Ability>>,
    /// Positions a second, on all the host's threads: whose children are stored, and that are unpacked for devices.
    pub expanding: f64,
    pub unpacking: f64,
    /// The positions that the host's memory holds.
    pub storing: f64,
    /// Whether each processor was asked for, and so takes part however little it adds.
    pub uses_all: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Forecast {
    pub outlook: Outlook,
    pub merge: bool,
    /// Whether the host may store the ply below its own last level too, for a device that is slow to merge it.
    pub may_go_deeper: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SharePlan {
    pub plies_left: u8,
    /// Among the processors, the fastest first.
    pub takers: Vec<usize>,
    /// From the level in hand to the end.
    pub seconds: f64,
}

impl Forecast {
    /// What one position of that level is in positions of the last.
    fn cost(self, plies_left: u8) -> f64 {
        self.outlook.growth.powi(i32::from(plies_left) - i32::from(LAST_PLIES))
    }

    /// Positions of that level that a processor counts in a second.
    pub fn rate(self, plies_left: u8, ability: Ability) -> f64 {
        if plies_left < LAST_PLIES { ability.leaf_rate } else { ability.rate / self.cost(plies_left) }
    }

    /// The most positions of that level in one parcel: for its levels to fit, and for it to end in time.
    pub fn largest_parcel(self, plies_left: u8, ability: Ability) -> f64 {
        let fitting = if self.merge { ability.room / self.cost(plies_left + 1) } else { f64::MAX };
        fitting.min(ability.hold).min(self.rate(plies_left, ability) * LONGEST_PARCEL_SECONDS)
    }
}

/// The fastest way for `machine` to do `work`. None if nothing can count.
pub fn choose(machine: &Machine, work: Forecast) -> Option<SharePlan> {
    let own = LAST_PLIES.min(work.outlook.plies_left);
    let deeper = (own == LAST_PLIES && work.may_go_deeper).then(|| own - 1);
    let deeper = deeper.filter(|&plies_left| work.outlook.positions_at(plies_left) <= machine.storing);
    let levels = (own..=work.outlook.plies_left).chain(deeper);
    levels.filter_map(|plies_left| at_level(machine, work, plies_left)).reduce(|best, plan| {
        let margin = if work.merge && best.plies_left == own { CLEAR_GAIN } else { 1.0 };
        if plan.seconds * margin < best.seconds && can_stop(machine, work, &plan) { plan } else { best }
    })
}

/// The same for the level so many plies from the end.
pub fn at_level(machine: &Machine, work: Forecast, plies_left: u8) -> Option<SharePlan> {
    let mut able =
        Vec::from_iter((0..).zip(&machine.processors).filter_map(|(index, &ability)| Some((index, ability?))));
    able.sort_by(|(_, one), (_, other)| other.rate.total_cmp(&one.rate));
    let fewest = if machine.uses_all { able.len().max(1) } else { 1 };
    let plans = (fewest..=able.len()).map(|count| SharePlan {
        plies_left,
        takers: able[..count].iter().map(|&(index, _)| index).collect(),
        seconds: seconds(machine, work, plies_left, &able[..count]),
    });
    plans.reduce(|best, plan| if plan.seconds * CLEAR_GAIN < best.seconds { plan } else { best })
}

fn can_stop(machine: &Machine, work: Forecast, SharePlan { plies_left, takers, .. }: &SharePlan) -> bool {
    let takes_some =
        |&taker: &usize| machine.processors[taker].is_some_and(|it| work.largest_parcel(*plies_left, it) >= 8.0);
    work.outlook.positions_at(*plies_left) >= FEWEST_POSITIONS
        && (!work.merge || *plies_left <= MOST_MERGED_PLIES)
        && takers.iter().all(takes_some)
}

fn seconds(machine: &Machine, work: Forecast, plies_left: u8, takers: &[(usize, Ability)]) -> f64 {
    let positions = work.outlook.positions_at(plies_left);
    let parents = |from: u8, to: u8| (to + 1..=from).map(|plies| work.outlook.positions_at(plies)).sum::<f64>();
    let making = parents(work.outlook.plies_left, plies_left) / machine.expanding;

    let all_rates: f64 = takers.iter().map(|(_, ability)| ability.rate).sum();
    let loss = |ability: Ability| {
        let balanced = if takers.len() == 1 { 1.0 } else { PARCELS_TO_BALANCE * all_rates / ability.rate };
        let parcels = balanced.max(positions / work.largest_parcel(plies_left, ability));
        let most = MOST_LOSS_PER_PLY.powi(i32::from(plies_left) - 2);
        if work.merge && plies_left > LAST_PLIES { parcels.powf(LOSS_EXPONENT).min(most) } else { 1.0 }
    };
    // Whoever counts a parcel also merges its upper levels. A device takes about half as long for a position there.
    let upper = if work.merge { parents(plies_left, LAST_PLIES) } else { 0.0 };
    let alone = |&(index, ability): &(usize, Ability)| {
        let expanding = if index == HOST { machine.expanding } else { 2.0 * ability.rate };
        loss(ability) * (positions / work.rate(plies_left, ability) + upper / expanding)
    };
    let counting = 1.0 / takers.iter().map(|taker| 1.0 / alone(taker)).sum::<f64>();

    // The threads that unpack for the devices cannot count meanwhile.
    let of_host = takers.iter().find(|&&(index, _)| index == HOST).map_or(0.0, |(_, host)| host.rate / all_rates);
    let unpacking = positions * (1.0 - of_host) / machine.unpacking;
    // All may have to wait for the slowest to end one position.
    let tail = takers.last().map_or(0.0, |&(_, slowest)| 1.0 / work.rate(plies_left, slowest));
    making + (counting + unpacking * of_host).max(unpacking) + tail
}
