//! The leaf kernel, move by move.

use bytemuck::{Pod, Zeroable};
use plyforge_core::backend::Stop;

use super::rules::awkward_positions;
use super::{Fixture, device, on_the_cpu, tree};
use crate::backend::Config;
use crate::backend::gpu::count::{Method, Stage};
use crate::chess::{Bitboard, Move, Position};
use crate::frontier::Packed;
use crate::gpu::Access;
use crate::gpu::faults::Fault;
use crate::gpu::testing::assert_portable;
use crate::notation::fen;

/// Classifies the moves between two squares, as the leaf does for all of a parent's moves at once.
const ONE_MOVE: &str = "
struct Probe { parent: Packed, origin: Bitboard, destination: Bitboard }
@group(0) @binding(3) var<storage, read> probes: array<Probe>;
@group(0) @binding(4) var<storage, read_write> outcomes: array<vec4<u32>>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn one_move(id: Invocation) {
    let item = item_index(id);
    if item >= proof.end { return; }
    let probe = probes[item];
    let classes = classify_moves(probe.parent, Movers(probe.origin, probe.origin), probe.destination);
    let counts = count_classified(after_pass(probe.parent), classes);
    outcomes[item] = vec4(counts, classes.list.for_all_replies, classes.list.for_king_replies);
    finish_item();
}";

/// The squares are seen from the side that replies.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Probe {
    parent: Packed,
    origin: u64,
    destination: u64,
}

fn probe(position: &Position, played: Move) -> Probe {
    let replier = !position.turn();
    let seen = |square: crate::chess::Square| {
        Bitboard::of(crate::chess::Square::at(square.file(), replier.rank(square.rank()))).0
    };
    Probe { parent: position.into(), origin: seen(played.from), destination: seen(played.to) }
}

#[test]
fn every_stage_is_portable() {
    for stage in Stage::ALL {
        assert_portable(&stage.source(true));
    }
    assert_portable(&Stage::LeafByFills.source_for(true, Method { list_in_workgroup: true, ..Method::PLAIN }));
}

/// Asserts the replies to each move, skipped or made, and gives the share that was skipped.
fn try_each_move(source: &str, positions: &[Position]) -> f64 {
    let moves_of = |position: &Position| {
        let mut moves = position.legal_moves().to_vec();
        moves.dedup_by_key(|played| (played.from, played.to));
        moves.into_iter().map(|played| (*position, played)).collect::<Vec<_>>()
    };
    let moves: Vec<(Position, Move)> = positions.iter().flat_map(moves_of).collect();
    let probes: Vec<Probe> = moves.iter().map(|(position, played)| probe(position, *played)).collect();

    let device = device();
    let layout = [Access::Write, Access::Write, Access::Write, Access::Read, Access::Write];
    let mut kernel = device.compile(&[source, ONE_MOVE].concat(), "one_move", &layout).unwrap();
    let (unused, input) = (device.buffer::<u32>(1).unwrap(), device.upload(&probes).unwrap());
    let output = device.buffer::<[u32; 4]>(probes.len()).unwrap();
    kernel.run(&[&unused, &unused, &unused, &input, &output], probes.len() as u32).unwrap();
    let outcomes: Vec<[u32; 4]> = device.read(&output, 0..probes.len()).unwrap();

    for ((position, played), outcome) in moves.iter().zip(&outcomes) {
        let variants =
            position.legal_moves().into_iter().filter(|other| (other.from, other.to) == (played.from, played.to));
        let replies: Vec<u32> = variants.map(|played| position.after(played).count_legal_moves()).collect();
        let (count, total) = (replies.len() as u32, replies.iter().sum());
        assert_eq!(outcome[..2], [count, total], "{}: {played:?} gives {outcome:?}", fen::write(position));
    }
    outcomes.iter().filter(|outcome| outcome[2..] == [0, 0]).count() as f64 / outcomes.len() as f64
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_each_skipped_move_has_the_replies_that_making_it_gives() {
    let skipped = try_each_move(&Stage::LeafByFills.source(false), &awkward_positions(21, 60_000));
    assert!(skipped > 0.3, "{skipped}");
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_the_branches_for_hardware_change_no_count() {
    try_each_move(&Stage::LeafByFills.source(true), &awkward_positions(22, 20_000));
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_more_moves_end_on_a_square_than_its_digits_hold() {
    let trees = [tree("3r3k/8/2N1N3/1N3N2/R7/1N3N2/2NPN3/K7 w - - 0 1", 2)];
    assert_eq!(Fixture::sound(&Config::default()).count(&trees).unwrap(), on_the_cpu(&trees));
    let unguarded = Fault::Miscompiles(" | has_seven_ends", "");
    assert!(matches!(Fixture::with(&Config::default(), unguarded).count(&trees), Err(Stop::Disagreement(_))));
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_a_full_list_takes_further_rounds() {
    let shortest = Fault::Miscompiles("LIST_CAPACITY = 14u", "LIST_CAPACITY = 5u");
    let counts = Fixture::with(&Config::default(), shortest).count(&[tree("kiwipete", 4)]).unwrap();
    assert_eq!(counts, [[1, 48, 2039, 97_862, 4_085_603]]);
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_portable_lanes_keep_their_lists_apart_in_workgroup_memory() {
    let mut fixture = Fixture::sound(&Config::default());
    fixture.card().device.method = Method { list_in_workgroup: true, ..Method::PLAIN };
    let trees = [tree("kiwipete", 4), tree("position4", 4)];
    assert_eq!(fixture.count(&trees).unwrap(), on_the_cpu(&trees));
}
