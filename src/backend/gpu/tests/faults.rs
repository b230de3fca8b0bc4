//! What the count adds to the device layer's defences: the check of paths, and the cross-check.

use plyforge_core::backend::{Audit, Backend, Stop, Watch};

use super::{Fixture, tree};
use crate::backend::{Config, Kernel};
use crate::gpu::faults::Fault;

fn fills() -> Config {
    Config { kernel: Kernel::Fills, ..Config::default() }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_a_silent_failure_is_noticed_and_the_work_is_counted_again() {
    let torn_weight =
        Fault::Miscompiles("child_labels[slot] = label;", "child_labels[slot] = label + vec2(0u, u32(slot == 7u));");
    let zeroed = Fault::Miscompiles("children[slot] = to_stored(child);", "children[slot] = StoredPosition();");
    let overrun = Fault::Miscompiles(
        "let position = from_stored(positions[item]);",
        "let position = from_stored(positions[item + 0x1000000u]);",
    );
    for fault in [
        Fault::DropsDispatch("commit"),
        Fault::CUTS_LOOPS,
        Fault::KillsSubmission,
        Fault::IsLost,
        torn_weight,
        zeroed,
        overrun,
    ] {
        let mut fixture = Fixture::with(&fills(), fault);
        assert_eq!(fixture.count(&[tree("startpos", 5)]).unwrap()[0][5], 4_865_609, "{fault:?}");
        assert_eq!(fixture.retries, 1, "{fault:?}");
    }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_the_cross_check_catches_a_wrong_count() {
    let miscount = Fault::Miscompiles("return NullMove(passed, replies + 1u,", "return NullMove(passed, replies,");
    let outcome = Fixture::with(&fills(), miscount).count(&[tree("startpos", 4)]);
    assert!(matches!(&outcome, Err(Stop::Disagreement(found)) if found.what == "perft 2"), "{outcome:?}");
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_merging_is_exact_when_every_hash_collides() {
    let collide =
        Fault::Miscompiles("return hash_round(hash_round(state, vec2(0u)), vec2(0u));", "return state & vec2(3u);");
    assert_eq!(Fixture::with(&fills(), collide).count(&[tree("startpos", 5)]).unwrap()[0][5], 4_865_609);
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_an_interrupt_ends_a_count_that_would_never_end() {
    let (mut fixture, watch) = (Fixture::sound(&fills()), Watch::default());
    std::thread::scope(|scope| {
        let counting = scope.spawn(|| fixture.card().stats(&tree("startpos", 20), &watch, &Audit::new(false)));
        std::thread::sleep(std::time::Duration::from_millis(200));
        watch.interrupt();
        assert!(matches!(counting.join().unwrap(), Err(Stop::Interrupted)));
    });
}
