//! The shared shader code against the reference generator.

use super::device;
use crate::chess::{CastlingMode, Color, Move, MoveKind, Position, Role, Square, random};
use crate::frontier::Packed;
use crate::gpu::testing::{assert_layout, assert_portable};
use crate::gpu::{Access, shader_source};
use crate::notation::fen;
use crate::reference::Mailbox;

const ROOM: usize = 272;

const LIST: &str = "
#import shared/count shared/make shared/moves shared/proof
@group(0) @binding(0) var<storage, read> positions: array<Packed>;
@group(0) @binding(1) var<storage, read_write> facts: array<vec2<u32>>;
@group(0) @binding(2) var<storage, read_write> moves: array<u32>;
@group(0) @binding(3) var<storage, read_write> children: array<Packed>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn list(id: Invocation) {
    let item = item_index(id);
    if item >= proof.end { return; }
    let position = positions[item];
    let legality = find_legality(position);
    facts[item] = vec2(count_moves(position), u32(is_in_check(position)));
    var cursor = list_moves(position);
    for (var readback = item * ROOM; ; readback++) {
        let played = next_move(position, legality, &cursor);
        if played == NO_MOVE { break; }
        moves[readback] = played;
        children[readback] = make_move(position, played);
    }
    finish_item();
}";

fn source() -> String {
    shader_source(&[("ROOM", ROOM as u32)], LIST)
}

/// The move that `shared/moves.wgsl` means by `word` when `turn` is to move; none if it names no piece.
fn decode_move(word: u32, turn: Color) -> Option<Move> {
    use Role::*;
    let square = |bits: u32| Square::at(bits as u8 & 7, turn.rank(bits as u8 >> 3 & 7));
    let by_code = [None, Some(Bishop), Some(Rook), Some(Queen), Some(Pawn), Some(Knight), None, Some(King)];
    let arriving = by_code[word as usize >> 12 & 7]?;
    let (role, kind) = match word >> 15 & 3 {
        0 => (arriving, MoveKind::Plain),
        1 => (Pawn, MoveKind::Promotion(arriving)),
        2 => (arriving, MoveKind::EnPassant),
        _ => (arriving, MoveKind::Castle),
    };
    Some(Move { from: square(word), to: square(word >> 6), role, kind })
}

/// Random positions, and the cases that random ones seldom hit.
pub fn awkward_positions(seed: u64, count: usize) -> Vec<Position> {
    let rare = [
        "kBQQQQQQ/BR5Q/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1",
        "8/3p4/8/K3P2r/8/8/8/7k b - - 0 1",
        "8/8/8/1k6/3Pp3/8/8/4KQ2 b - d3 0 1",
        "rnbqk1nr/bb3p1p/1q2r3/2pPp3/3P4/7P/1PP1NpPP/R1BQKBNR w KQkq c6 0 1",
        "1k1q1r2/8/8/6n1/8/5Kq1/8/8 w - - 0 1",
        "4k3/8/8/8/8/8/8/4RRK1 b F - 0 1",
        "4k3/8/8/8/8/8/8/rR2K3 w B - 0 1",
    ];
    let rare = rare.map(|text| fen::parse(text, CastlingMode::Chess960).unwrap().0);
    rare.into_iter().chain(random::assorted(seed)).take(count).collect()
}

#[test]
fn the_shared_code_is_portable_and_laid_out_as_on_the_host() {
    assert_portable(&source());
    assert_layout!(&source(), Packed { ours, diagonal, straight, special });
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_portable_move_lists_match_the_reference() {
    let positions = awkward_positions(11, 12_000);
    let count = positions.len();
    let device = device();
    let mut kernel =
        device.compile(&source(), "list", &[Access::Read, Access::Write, Access::Write, Access::Write]).unwrap();
    let input = device.upload(&positions.iter().map(Packed::from).collect::<Vec<_>>()).unwrap();
    let facts = device.buffer::<[u32; 2]>(count).unwrap();
    let moves = device.buffer::<u32>(count * ROOM).unwrap();
    let children = device.buffer::<Packed>(count * ROOM).unwrap();
    kernel.run(&[&input, &facts, &moves, &children], count as u32).unwrap();
    let facts: Vec<[u32; 2]> = device.read(&facts, 0..count).unwrap();
    let moves: Vec<u32> = device.read(&moves, 0..count * ROOM).unwrap();
    let children: Vec<Packed> = device.read(&children, 0..count * ROOM).unwrap();

    for (item, position) in positions.iter().enumerate() {
        let name = fen::write(position);
        let mut expected: Vec<_> = Mailbox::from(position).successors().iter().map(|&(played, _)| played).collect();
        let mut listed = Vec::new();
        for readback in item * ROOM..(item + 1) * ROOM {
            let Some(played) = decode_move(moves[readback], position.turn()) else { break };
            assert!(expected.contains(&played), "{name}: {played:?}");
            assert!(
                children[readback].unpack_as(!position.turn()).repeats(&position.after(played)),
                "{name}: {played:?}"
            );
            listed.push(played);
        }
        listed.sort();
        expected.sort();
        assert_eq!(listed, expected, "{name}");
        assert_eq!(facts[item], [expected.len() as u32, u32::from(position.is_check())], "{name}");
    }
}
