//! Each way in which a device can go wrong without saying so.

use super::{Sabotage, backend_on, count, sabotaged, tree};
use crate::backend::gpu::count::Stage;
use crate::backend::gpu::{Access, Device, WORKGROUP_SIZE, shader_source};
use crate::backend::{Audit, Backend, Config, Kernel, Stop, Watch};

const SPIN: &str = "
#import shared/proof
@group(0) @binding(0) var<storage, read_write> cells: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn spin(id: Invocation) {
    let item = item_index(id);
    if item >= proof.items { return; }
    var state = 0u;
    for (var round = cells[item]; round > 0u; round--) { state = state * 31u + round; }
    cells[item] = state;
    finish_item();
}";

fn fills() -> Config {
    Config { kernel: Kernel::Fills, ..Config::default() }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_a_silent_failure_is_noticed_and_the_piece_is_counted_again() {
    use Sabotage::*;
    use Stage::*;
    let failures = [
        DropDispatch(Commit),
        CutLoops(LeafByFills),
        Overrun(Measure),
        TearNode(Claim),
        KillSubmission(LeafByFills),
        LoseDevice(Expand),
    ];
    for failure in failures {
        let mut backend = sabotaged(&fills(), &[failure]);
        assert_eq!(count(&mut backend, &[tree("startpos", 5)]).unwrap()[0][5], 4_865_609, "{failure:?}");
        assert_eq!(backend.workers[0].backoff, 1, "{failure:?}");
    }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_a_device_that_keeps_failing_gives_no_count() {
    for failure in [Sabotage::DropDispatch(Stage::Measure), Sabotage::LoseDevice(Stage::Measure)] {
        let outcome = count(&mut sabotaged(&fills(), &[failure; 3]), &[tree("startpos", 3)]);
        assert!(matches!(outcome, Err(Stop::Device(_))), "{failure:?}: {outcome:?}");
    }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_the_cross_check_catches_a_wrong_count() {
    let miscount = Sabotage::Patch("return NullMove(passed, replies + 1u,", "return NullMove(passed, replies,");
    let outcome = count(&mut sabotaged(&fills(), &[miscount]), &[tree("startpos", 4)]);
    assert!(matches!(&outcome, Err(Stop::Disagreement(found)) if found.what == "perft 2"), "{outcome:?}");
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_merging_is_exact_when_every_hash_collides() {
    let collide =
        Sabotage::Patch("return hash_round(hash_round(state, vec2(0u)), vec2(0u));", "return state & vec2(3u);");
    let counts = count(&mut sabotaged(&fills(), &[collide]), &[tree("startpos", 5)]).unwrap();
    assert_eq!(counts[0][5], 4_865_609);
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_an_interrupt_ends_a_count_that_would_never_end() {
    let (mut backend, watch) = (backend_on(1, &fills()), Watch::default());
    std::thread::scope(|scope| {
        let counting = scope.spawn(|| backend.count(&[tree("startpos", 20)], &watch, &Audit::new(false)));
        std::thread::sleep(std::time::Duration::from_millis(200));
        watch.interrupt();
        assert!(matches!(counting.join().unwrap(), Err(Stop::Interrupted)));
    });
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_portable_long_loops_and_wide_grids_are_right_or_refused() {
    const ROUNDS: u32 = 100_000;
    let device = Device::open(&Config::default()).unwrap();
    let kernel = device.compile(&shader_source(&[], SPIN), "spin", &[Access::Write]).unwrap();

    // Mesa 22's lavapipe really does cut this loop short.
    let cells = device.upload(&[ROUNDS]).unwrap();
    let finished = device.run(&kernel, &[&cells], 1).is_ok();
    let expected = (1..=ROUNDS).rev().fold(0, |state: u32, round| state.wrapping_mul(31).wrapping_add(round));
    assert_eq!(finished, device.read::<u32>(&cells, 1).unwrap() == [expected]);

    let items = 65_536 * WORKGROUP_SIZE + 1;
    let cells = device.upload(&vec![2u32; items as usize]).unwrap();
    device.run(&kernel, &[&cells], items).unwrap();
    assert!(device.read::<u32>(&cells, items as usize).unwrap().iter().all(|&cell| cell == 63));
}
