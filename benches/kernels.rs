//! The CPU kernels, for each instruction set that this machine has. `cargo bench --bench kernels --features internals`.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::hint::black_box;

use criterion::{Criterion, Throughput};
use plyforge::internals::chess::random::Rng;
use plyforge::internals::chess::{CastlingMode, Position};
use plyforge::internals::frontier::{Distinct, Families, Packed};
use plyforge::internals::notation::fen;
use plyforge_core::backend::cpu::simd::{Block, FILL, InstructionSet, TwoPlies};

/// Enough positions that the branch predictor cannot learn them by heart.
const PARENTS: usize = 64 * FILL;

/// Neighbouring positions some plies below `name`, as a leaf meets them.
fn parents(name: &str) -> Vec<Packed> {
    let mut level = vec![fen::parse(name, CastlingMode::Auto).expect("a known name").0];
    while level.len() < PARENTS {
        let children =
            |parent: &Position| parent.legal_moves().iter().map(|&played| parent.after(played)).collect::<Vec<_>>();
        level = level.iter().flat_map(children).collect();
    }
    level[..PARENTS].iter().map(Packed::from).collect()
}

fn kernels(criterion: &mut Criterion, name: &str) {
    let parents = parents(name);
    let (mut block, mut children, mut counts) = (Block::default(), Block::default(), TwoPlies::default());
    let mut rng = Rng::new(0);
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(PARENTS as u64));
    for InstructionSet { name, kernels } in InstructionSet::available() {
        group.bench_function(format!("two plies/{name}"), |bencher| {
            bencher.iter(|| {
                for positions in parents.chunks(FILL) {
                    block.fill(positions.iter().copied());
                    kernels.two_plies(&block, &mut children, black_box(&mut counts));
                }
            });
        });
        group.bench_function(format!("play one/{name}"), |bencher| {
            bencher.iter(|| {
                for positions in parents.chunks(FILL) {
                    block.fill(positions.iter().copied());
                    let mut choices = std::array::from_fn(|_| rng.next_u64());
                    kernels.play_one(&block, &mut choices, black_box(&mut children));
                }
            });
        });
        group.bench_function(format!("expand/{name}"), |bencher| {
            bencher.iter(|| {
                for positions in parents.chunks(FILL) {
                    block.fill(positions.iter().copied());
                    let mut next = 0;
                    while next < block.len() {
                        next = kernels.expand(&block, next, black_box(&mut children));
                    }
                }
            });
        });
    }
    let mut distinct = Distinct::default();
    group.bench_function("merge", |bencher| {
        bencher.iter(|| {
            distinct.reset(PARENTS);
            parents.iter().map(|&position| distinct.number(position)).sum::<usize>()
        });
    });
}

/// The positions that the side to move at `name` reaches by two quiet moves, while the other stands still.
fn group(name: &str) -> Vec<Packed> {
    let again = |parent: &Position| {
        let quiet = parent.legal_moves().into_iter().filter(|&played| parent.captured_by(played).is_none());
        Vec::from_iter(quiet.filter_map(|played| parent.after(played).after_pass()))
    };
    let group = again(&fen::position(name)).iter().flat_map(again).map(|it| Packed::from(&it)).collect::<BTreeSet<_>>();
    Vec::from_iter(group)
}

/// The rates are of distinct children, with their gathering into families.
fn sliced(criterion: &mut Criterion, name: &str) {
    let (parents, mut families) = (group(name), Families::default());
    families.make(&parents, usize::MAX, 0);
    let (mut counts, mut kinds) =
        (vec![Default::default(); families.children()], vec![Default::default(); families.children()]);
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(families.children() as u64));
    group.bench_function("number children", |bencher| bencher.iter(|| families.make(&parents, usize::MAX, 0)));
    for InstructionSet { name, kernels } in InstructionSet::available() {
        let mut leaf = kernels.sliced_leaf();
        for (what, has_kinds) in [("sliced two plies", false), ("sliced kinds", true)] {
            group.bench_function(format!("{what}/{name}"), |bencher| {
                bencher.iter(|| {
                    families.for_each(leaf.most(), |family| {
                        if has_kinds {
                            leaf.kinds(family, &mut kinds, &mut Vec::new())
                        } else {
                            leaf.count(family, &mut counts)
                        }
                        Ok::<_, Infallible>(())
                    })
                });
            });
        }
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for name in ["startpos", "kiwipete", "position3"] {
        kernels(&mut criterion, name);
        sliced(&mut criterion, name);
    }
    criterion.final_summary();
}
