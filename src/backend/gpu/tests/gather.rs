//! Levels that are merged across trees, whose counts are passed up to each.

use plyforge_core::backend::{Root, Roots, Stop, Tree};

use super::rules::awkward_positions;
use super::{Fixture, divide, on_the_cpu, tree};
use crate::backend::{Config, Kernel};
use crate::gpu::faults::Fault;

/// Many of its lines end in mate or stalemate.
const CORNERED: &str = "7k/8/5K2/8/8/8/Q7/8 w - - 0 1";

fn overlaps(trees: &[Tree]) -> bool {
    Roots::Listed(&Vec::from_iter(trees.iter().map(|tree| &tree.roots[..]))).overlap()
}

fn with_memory(bytes: u64) -> Config {
    Config { memory: Some(bytes), kernel: Kernel::Fills, ..Config::default() }
}

#[test]
fn the_trees_of_a_divide_overlap_and_strangers_do_not() {
    assert!(["startpos", "kiwipete", "position4", CORNERED].iter().all(|text| overlaps(&divide(text, 5))));
    assert!(!overlaps(&[tree("startpos", 5)]));
    assert!(!overlaps(&["startpos", "kiwipete", "position3", "position4"].map(|text| tree(text, 5))));
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_portable_a_divide_of_any_depth_gives_each_move_its_counts() {
    let mut trees: Vec<Tree> = (1..=9).flat_map(|depth| divide(CORNERED, depth)).collect();
    trees.extend(awkward_positions(35, 8).iter().flat_map(|position| [(); 3].map(|()| Tree::of(position, 3))));
    trees.push(Tree { roots: Vec::new(), depth: 6 });
    let mut fixture = Fixture::sound(&with_memory(64 << 20));
    assert_eq!(fixture.count(&trees).unwrap(), on_the_cpu(&trees));
    assert_eq!(fixture.retries, 0);
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_counts_are_passed_up_through_many_parts_and_shards() {
    let cases = [(500 << 10, 1 << 27), (64 << 20, 1 << 18), (3 << 20, 1 << 16)];
    for trees in [divide("position3", 7), divide(CORNERED, 8)] {
        let expected = on_the_cpu(&trees);
        for (memory, binding) in cases {
            let mut fixture = Fixture::with(&with_memory(memory), Fault::SmallBindings(binding));
            assert_eq!(fixture.count(&trees).unwrap(), expected, "{memory} {binding}");
            assert_eq!(fixture.retries, 0);
        }
    }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_portable_each_tree_may_come_near_128_bits() {
    let mut fixture = Fixture::sound(&with_memory(64 << 20));
    let deep = divide("4k3/8/8/8/8/8/8/4K3 w - - 0 1", 30);
    assert_eq!(fixture.count(&deep).unwrap(), on_the_cpu(&deep));

    let Tree { roots, depth } = tree("startpos", 5);
    let weighted = |weight| vec![Tree { roots: vec![Root { weight, ..roots[0] }], depth }; 3];
    let most = u128::MAX / 4_865_609;
    assert_eq!(fixture.count(&weighted(most)).unwrap(), on_the_cpu(&weighted(most)));
    assert!(matches!(fixture.count(&weighted(most + 1)), Err(Stop::Overflow)));
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_counts_that_go_astray_on_the_way_up_are_noticed() {
    let trees = divide("position3", 7);
    for fault in [
        Fault::DropsDispatch("gather"),
        Fault::Miscompiles("let route = routes[slot];", "let route = routes[slot & ~1u];"),
        Fault::Miscompiles("(*below).five, counts.high.xy", "(*below).five, counts.high.yx"),
    ] {
        let mut fixture = Fixture::with(&with_memory(64 << 20), fault);
        assert_eq!(fixture.count(&trees).unwrap(), on_the_cpu(&trees), "{fault:?}");
        assert_eq!(fixture.retries, 1, "{fault:?}");
    }
}
