//! Whole counts against the host's.

use plyforge_core::backend::{Metric, Root, Stop, Tree, Watch};

use super::rules::awkward_positions;
use super::{Fixture, divide, host, on_the_cpu, tree};
use crate::backend::trial::Trial;
use crate::backend::{BackendChoice, Config, Kernel};
use crate::chess::Position;
use crate::gpu::faults::Fault;

const START: [u128; 7] = [1, 20, 400, 8902, 197_281, 4_865_609, 119_060_324];
const BARE_KINGS: &str = "4k3/8/8/8/8/8/8/4K3 w - - 0 1";

/// Trees of every depth up to `deepest`, in one batch.
fn mixed_trees(seed: u64, count: usize, deepest: u8) -> Vec<Tree> {
    let depths = (0..=deepest).rev().cycle();
    awkward_positions(seed, count).iter().zip(depths).map(|(position, depth)| Tree::of(position, depth)).collect()
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_portable_each_kernel_counts_a_batch_as_the_reference_does() {
    let trees = mixed_trees(31, 400, 3);
    let expected = host(BackendChoice::Reference).count(&trees, &Watch::default()).unwrap();
    for kernel in [Kernel::Fills, Kernel::Tables] {
        assert_eq!(Fixture::sound(&Config { kernel, ..Config::default() }).count(&trees).unwrap(), expected);
    }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_each_tree_gets_its_own_counts_with_the_kernels_for_hardware() {
    let mut trees = mixed_trees(32, 60, 5);
    trees.drain(..6);
    trees.extend_from_within(..12);
    trees.extend(divide("position3", 7));
    for kernel in [Kernel::Fills, Kernel::Tables] {
        let as_on_hardware = Fault::Miscompiles("HARDWARE = 0u", "HARDWARE = 1u");
        let mut fixture = Fixture::with(&Config { kernel, ..Config::default() }, as_on_hardware);
        assert_eq!(fixture.count(&trees).unwrap(), on_the_cpu(&trees));
    }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_the_device_has_work_while_the_host_learns_of_a_level() {
    // So little memory that levels are measured and filled many times over.
    let config = Config { memory: Some(4 << 20), merge: false, ..Config::default() };
    let mut fixture = Fixture::with(&config, Fault::SmallBindings(1 << 27));
    assert_eq!(fixture.count(&[tree("startpos", 7)]).unwrap()[0][7], 3_195_901_860);
    let [idle, queued] = fixture.faults.idle_and_queued();
    assert!(2 * idle < queued, "{idle} submissions found the device idle, and {queued} busy");
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_portable_tiny_buffers_split_the_work() {
    let cases =
        [(true, 400 << 10, 1 << 27), (false, 400 << 10, 1 << 27), (true, 64 << 20, 1 << 18), (true, 3 << 20, 1 << 16)];
    for (merge, memory, binding) in cases {
        let config = Config { merge, memory: Some(memory), ..Config::default() };
        let mut fixture = Fixture::with(&config, Fault::SmallBindings(binding));
        assert_eq!(fixture.count(&[tree("startpos", 6)]).unwrap(), [START], "{merge} {memory} {binding}");
        assert_eq!(fixture.retries, 0);
    }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_a_failed_allocation_shrinks_the_level() {
    let config = Config { memory: Some(32 << 20), ..Config::default() };
    let mut fixture = Fixture::with(&config, Fault::ScarceMemory(2 << 20));
    assert_eq!(fixture.count(&[tree("startpos", 6)]).unwrap(), [START]);
    assert_eq!(fixture.retries, 0);

    let mut starved = Fixture::sound(&Config { memory: Some(50 << 10), ..Config::default() });
    assert!(matches!(starved.count(&[tree("startpos", 6)]), Err(Stop::Usage(_))));
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_portable_weights_carry_past_64_bits_and_never_wrap() {
    let mut fixture = Fixture::sound(&Config::default());
    let deep = [tree(BARE_KINGS, 30)];
    let counts = fixture.count(&deep).unwrap();
    assert!(counts[0][30] > 1 << 64);
    assert_eq!(counts, on_the_cpu(&deep));

    let weighted = |weight| {
        let Tree { roots, depth } = tree("startpos", 5);
        [Tree { roots: vec![Root { weight, ..roots[0] }; 2], depth }]
    };
    let most = u128::MAX / START[5] / 2;
    assert_eq!(fixture.count(&weighted(most)).unwrap()[0][5], most * 2 * START[5]);
    assert!(matches!(fixture.count(&weighted(most + 1)), Err(Stop::Overflow)));
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_the_deepest_trees_overflow_or_end() {
    let mut fixture = Fixture::sound(&Config { memory: Some(64 << 20), ..Config::default() });
    let caged = tree("kb6/p1p5/P1P5/8/8/5p1p/5P1P/6BK w - - 0 1", 64);
    let trees = [caged, tree("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", 64), Tree { roots: Vec::new(), depth: 64 }];
    assert_eq!(fixture.count(&trees).unwrap(), on_the_cpu(&trees));
    assert!(matches!(fixture.count(&[tree(BARE_KINGS, 64)]), Err(Stop::Overflow)));
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_portable_kinds_of_move_match_the_reference() {
    let (mut fixture, mut reference) = (Fixture::sound(&Config::default()), host(BackendChoice::Reference));
    let roots =
        (1..).zip(awkward_positions(33, 6000)).map(|(weight, position)| Root { position: (&position).into(), weight });
    let many = Tree { roots: roots.collect(), depth: 1 };
    let mut trees = vec![many, tree("kiwipete", 0), tree("kiwipete", 3), tree("position3", 5)];
    trees.extend(divide("position4", 4));
    let expected = reference.count_trees(&trees, Metric::Kinds, &Watch::default()).unwrap();
    assert_eq!(fixture.count_trees(&trees, Metric::Kinds).unwrap(), expected);
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_trials_try_each_shape_and_change_no_count() {
    let trees = mixed_trees(34, 40, 4);
    let mut fixture = Fixture::sound(&Config { kernel: Kernel::Fills, ..Config::default() });
    let measured = fixture.card().device.tune(&Trial::below(&Position::start()), &Watch::default()).unwrap();
    assert!(!measured.method.by_tables && measured.nodes_per_second > 0.0);
    assert_eq!(fixture.count(&trees).unwrap(), on_the_cpu(&trees));
    assert_eq!(fixture.retries, 0);
}
