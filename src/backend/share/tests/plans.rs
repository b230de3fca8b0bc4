//! The plan as a table of machines. Their figures are estimates, and no card's measurements.

use plyforge_core::backend::cpu::Outlook;

use crate::backend::share::plan::{Ability, Forecast, HOST, Machine, choose};

const GIB: f64 = (1u64 << 30) as f64;
const H100: Ability = card(1e8, 39.0);
const MIDRANGE: Ability = card(2.5e7, 4.0);
const WEAK_INTEGRATED: Ability = card(4e4, 1.0);
const GOOD_INTEGRATED: Ability = card(5e6, 2.0);

const fn card(rate: f64, gibibytes: f64) -> Ability {
    Ability { rate, leaf_rate: 16.0 * rate, room: gibibytes * GIB / 48.0, hold: (1 << 21) as f64 }
}

fn auto(threads: u32, devices: &[Ability]) -> Machine {
    let threads = f64::from(threads);
    let host = Ability { rate: 1e6 * threads, leaf_rate: 4e6 * threads, room: f64::MAX, hold: f64::MAX };
    let processors = [host].iter().chain(devices).copied().map(Some).collect();
    Machine {
        processors,
        expanding: 2e6 * threads,
        unpacking: 3e7 * threads,
        storing: 4.0 * GIB / 8.0,
        uses_all: false,
    }
}

fn hybrid(threads: u32, devices: &[Ability]) -> Machine {
    Machine { uses_all: true, ..auto(threads, devices) }
}

fn gpu(threads: u32, devices: &[Ability]) -> Machine {
    let mut machine = hybrid(threads, devices);
    machine.processors[HOST] = None;
    machine
}

/// A count of the start position, when the host holds ply 3.
fn start(depth: u8, merge: bool) -> Forecast {
    let (positions, growth) = if merge { (5362.0, 11.0) } else { (8902.0, 27.0) };
    Forecast { outlook: Outlook { positions, plies_left: depth - 3, growth }, merge, may_go_deeper: merge }
}

#[test]
fn each_machine_gets_the_level_and_the_processors_that_suit_it() {
    let kings = Forecast { outlook: Outlook { positions: 3612.0, plies_left: 30, growth: 1.0 }, ..start(9, true) };
    let everyone = Vec::from_iter(HOST..=8);
    let table: [(_, _, _, _, &[usize]); _] = [
        ("a weak integrated GPU adds nothing", auto(4, &[WEAK_INTEGRATED]), start(10, true), 3..=3, &[HOST]),
        ("unless it is asked for", hybrid(4, &[WEAK_INTEGRATED]), start(10, true), 3..=3, &[HOST, 1]),
        ("a good one helps at the last level", auto(8, &[GOOD_INTEGRATED]), start(10, true), 3..=3, &[HOST, 1]),
        ("a slow device alone leaves all merging to the host", gpu(2, &[card(2e5, 5.0)]), start(8, true), 2..=2, &[1]),
        ("unless that level would not fit there", gpu(2, &[card(2e5, 5.0)]), start(11, true), 3..=3, &[1]),
        ("a desktop", auto(16, &[MIDRANGE, WEAK_INTEGRATED]), start(11, true), 3..=3, &[1, HOST]),
        ("a fast card, while its levels fit", auto(4, &[H100]), start(9, true), 5..=6, &[1]),
        ("and when they nearly do", auto(4, &[H100]), start(10, true), 5..=7, &[1]),
        ("a deep count keeps all its merging", auto(16, &[H100]), start(12, true), 3..=3, &[1, HOST]),
        ("a card with little memory", auto(16, &[card(1e8, 0.1)]), start(10, true), 3..=3, &[1, HOST]),
        ("a host too weak to make the last level", auto(2, &[H100]), start(12, true), 4..=6, &[1]),
        ("a large server", auto(128, &[H100; 8]), start(12, true), 3..=3, &everyone),
        ("the same, raw", auto(128, &[H100; 8]), start(11, false), 5..=7, &everyone),
        ("raw, a level small parcels can be cut from", gpu(2, &[card(2e5, 5.0)]), start(11, false), 4..=6, &[1]),
        ("few positions stay with the host", gpu(2, &[card(1e8, 0.004)]), kings, 3..=3, &[1]),
        ("so does a shallow tree", gpu(16, &[H100]), start(5, true), 2..=2, &[1]),
    ];
    let misses = table.iter().filter_map(|(name, machine, work, plies, takers)| {
        let plan = choose(machine, *work).unwrap();
        (!plies.contains(&plan.plies_left) || plan.takers != *takers).then(|| format!("{name}: {plan:?}"))
    });
    assert_eq!(Vec::from_iter(misses), [""; 0]);
    assert_eq!(choose(&gpu(4, &[]), start(9, true)), None);
}

#[test]
fn a_further_device_never_makes_auto_look_slower() {
    for (threads, depth, merge) in
        [1, 16, 128].into_iter().flat_map(|n| (6..=13).flat_map(move |d| [(n, d, true), (n, d, false)]))
    {
        let seconds = |devices: &[Ability]| choose(&auto(threads, devices), start(depth, merge)).unwrap().seconds;
        for device in [WEAK_INTEGRATED, GOOD_INTEGRATED, MIDRANGE, H100] {
            assert!(seconds(&[device]) <= 1.07 * seconds(&[]), "{threads} {depth} {merge} {device:?}");
            assert!(seconds(&[H100, device]) <= 1.07 * seconds(&[H100]), "{threads} {depth} {merge} {device:?}");
        }
    }
}
