//! The whole CPU backend against the reference, with every instruction set and with no memory.

use super::CpuBackend;
use super::simd::InstructionSet;
use crate::backend::plain::ReferenceBackend;
use crate::backend::{Audit, Backend, HostConfig, Identity, Metric, Root, Stop, Tree, Watch, distinct};
use crate::chess::{Position, random};
use crate::frontier::Packed;
use crate::notation::fen;

const BARE_KINGS: &str = "k7/8/8/8/8/8/8/7K w - - 0 1";
/// En passant uncovers two checks, and in the second that mates.
const TWICE_UNCOVERED: [&str; 2] =
    ["8/8/4k3/3pP3/8/1B6/8/K3R3 w - d6 0 1", "8/8/4kp2/3pPp2/B7/1B4B1/8/K3R3 w - d6 0 1"];

fn configs() -> impl Iterator<Item = HostConfig> {
    let choices = [(true, 1 << 30, 2), (false, 1 << 30, 3), (true, 1, 1), (true, 12 << 20, 3)];
    choices.into_iter().map(|(merge, memory, threads)| HostConfig { merge, memory, threads, disk: None })
}

fn count(backend: &mut dyn Backend, trees: &[Tree]) -> Result<Vec<Vec<u128>>, Stop> {
    backend.count(trees, &Watch::default(), &Audit::new(true))
}

fn reference() -> ReferenceBackend {
    ReferenceBackend::open(&HostConfig::default()).unwrap()
}

#[test]
fn a_mixed_batch_matches_the_reference_at_every_ply() {
    let mut trees: Vec<Tree> =
        (0..).zip(random::assorted(31).step_by(5).take(60)).map(|(n, p)| Tree::of(&p, n % 5)).collect();
    let weighted =
        (1..).zip(random::assorted(32).take(20)).map(|(n, p)| Root { position: (&p).into(), weight: n << 70 });
    trees.push(Tree { roots: weighted.collect(), depth: 3 });
    trees.push(Tree { roots: Vec::new(), depth: 4 });
    trees.push(trees[4].clone());
    trees.push(Tree::of(&fen::position("position3"), 5));
    let expected = count(&mut reference(), &trees).unwrap();
    for set in InstructionSet::available() {
        for config in configs() {
            let mut backend = CpuBackend::with_instructions(&config, &set).unwrap();
            assert_eq!(count(&mut backend, &trees).unwrap(), expected, "{} with {config:?}", set.name);
        }
    }
}

#[test]
fn little_memory_changes_no_count_and_progress_adds_up() {
    for config in configs() {
        let watch = Watch::default();
        let trees = [Tree::of(&Position::start(), 6), Tree::of(&fen::position("kiwipete"), 5)];
        let counts = CpuBackend::open(&config).unwrap().count(&trees, &watch, &Audit::new(false)).unwrap();
        assert_eq!(
            counts,
            [&[1, 20, 400, 8902, 197_281, 4_865_609, 119_060_324][..], &[1, 48, 2039, 97_862, 4_085_603, 193_690_690]]
        );
        let (fraction, nodes) = watch.progress();
        assert!((fraction - 1.0).abs() < 1e-6, "{fraction}");
        assert_eq!(nodes, 119_060_324.0 + 193_690_690.0);
    }
}

#[test]
fn counts_pass_2_to_the_64_and_never_wrap() {
    let kings = fen::position(BARE_KINGS);
    let mut paths = std::collections::HashMap::from([(Packed::from(&kings), 1u128)]);
    for _ in 0..40 {
        for (position, weight) in std::mem::take(&mut paths) {
            let position = position.unpack();
            position
                .legal_moves()
                .iter()
                .for_each(|&m| *paths.entry((&position.after(m)).into()).or_default() += weight);
        }
    }
    let expected: u128 = paths.values().sum();
    assert!(expected > 1 << 100);
    let mut backend = CpuBackend::open(&HostConfig::default()).unwrap();
    assert!(matches!(count(&mut backend, &[Tree::of(&kings, 64)]), Err(Stop::Overflow)));
    assert_eq!(count(&mut backend, &[Tree::of(&kings, 40)]).unwrap()[0][40], expected);
}

#[test]
fn little_memory_costs_threads_before_it_costs_merging() {
    let kings = [Tree::of(&fen::position(BARE_KINGS), 40)];
    let expected = count(&mut CpuBackend::open(&HostConfig::default()).unwrap(), &kings).unwrap();
    for (memory, most_threads) in [(16 << 20, 8), (1, 1)] {
        let mut backend = CpuBackend::open(&HostConfig { memory, threads: 64, ..HostConfig::default() }).unwrap();
        assert!(backend.threads() <= most_threads);
        assert_eq!(count(&mut backend, &kings).unwrap(), expected);
    }
}

#[test]
fn an_interrupted_count_gives_no_total() {
    let watch = Watch::default();
    watch.interrupt();
    for config in configs() {
        let result =
            CpuBackend::open(&config).unwrap().count(&[Tree::of(&Position::start(), 20)], &watch, &Audit::new(false));
        assert!(matches!(result, Err(Stop::Interrupted)));
    }
}

#[test]
fn statistics_match_the_reference() {
    let (watch, audit) = (Watch::default(), Audit::new(true));
    let roots: Vec<Root> = random::assorted(33)
        .take(600)
        .chain(TWICE_UNCOVERED.map(fen::position))
        .map(|p| Root { position: (&p).into(), weight: 3 })
        .collect();
    let mut trees = Vec::from_iter((0..=2).map(|depth| Tree { roots: roots.clone(), depth }));
    trees.extend(["position3", "position4"].map(|name| Tree::of(&fen::position(name), 4)));
    let expected = reference().count_trees(&trees, Metric::Kinds, &watch, &audit).unwrap();
    let [first, second] = [1, 2].map(|ply| Metric::Kinds.at(&expected[2], ply));
    assert!(first.iter().zip(second).all(|(first, second)| first + second > 0), "{expected:?}");
    for config in configs() {
        let mut backend = CpuBackend::open(&config).unwrap();
        assert_eq!(backend.count_trees(&trees, Metric::Kinds, &watch, &audit).unwrap(), expected);
    }
}

fn distinct(config: &HostConfig, root: &Position, last: u8, identity: Identity) -> Vec<u128> {
    let watch = Watch::default();
    let counts = CpuBackend::open(config).unwrap().distinct(root, 0..=last, identity, &watch, &Audit::new(true));
    assert!((watch.progress().0 - 1.0).abs() < 0.1, "{:?}", watch.progress());
    counts.unwrap()
}

#[test]
fn distinct_positions_and_diagrams_match_the_published_series() {
    for memory in [1 << 30, 1] {
        let (config, start) = (HostConfig { memory, ..HostConfig::default() }, Position::start());
        assert_eq!(distinct(&config, &start, 5, Identity::Positions), [1, 20, 400, 5362, 72_078, 822_518]);
        assert_eq!(distinct(&config, &start, 5, Identity::Diagrams), [1, 20, 400, 5362, 71_852, 815_677]);
    }
}

/// The first has en passant squares that no pawn may use, and the second groups too large for the least memory.
#[test]
fn distinct_positions_and_diagrams_match_the_reference() {
    let named = [("position3", 4), ("k7/pp6/8/8/8/1Q3Q2/3Q4/2Q4K w - - 0 1", 3), ("kiwipete", 3), ("position4", 3)];
    let roots = named.map(|(name, ply)| (fen::position(name), ply));
    for (index, (root, ply)) in
        roots.into_iter().chain(random::assorted(34).step_by(19).take(20).map(|it| (it, 3))).enumerate()
    {
        for identity in [Identity::Positions, Identity::Diagrams] {
            let expected =
                distinct::by_reference(&root, ply, identity, if index == 2 { 0 } else { u64::MAX }, &Watch::default())
                    .unwrap();
            let config = HostConfig { memory: if index % 2 == 0 { 1 << 30 } else { 1 }, ..HostConfig::default() };
            assert_eq!(
                distinct(&config, &root, ply, identity).pop(),
                Some(expected),
                "{identity:?}: {}",
                fen::write(&root)
            );
        }
    }
}
