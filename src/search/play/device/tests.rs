//! The shaders against alpha-beta on the CPU.

use super::source::{SearchNode, Step, module};
use super::*;
use crate::chess::random;
use crate::gpu::faults::{Fault, Faults};
use crate::gpu::testing::{adapter_with, assert_layout, assert_portable};
use crate::notation::fen;
use crate::search::play::exact;

fn assert_agree(search: &mut FullWidth, roots: &[Position], depth: u8) {
    let watch = Watch::default();
    let move_and_value = |answer: Option<Thought>| answer.map(|thought| (thought.favourite, thought.evaluation));
    let answers = search.search(roots, depth, &watch).unwrap();
    assert_eq!(answers.len(), roots.len());
    for (root, answer) in roots.iter().zip(answers) {
        let expected = exact::search(root, depth, &watch, &mut |_| {}).unwrap();
        assert_eq!(move_and_value(answer), move_and_value(expected), "depth {depth} of {}", fen::write(root));
    }
}

#[test]
fn the_search_is_portable_and_laid_out_as_on_the_host() {
    assert_portable(&module());
    assert_layout!(&module(), SearchNode { position, parent, value, halfmove_clock, last_target });
    assert_layout!(&module(), Step { top, limit, first, ply, depth });
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_full_width_and_alpha_beta_agree_though_the_device_is_lost() {
    let faults = Faults::new(Fault::IsLost, 9, 1);
    let mut search = FullWidth::on(adapter_with(&faults), &Config::default()).unwrap();
    for (depth, count) in [(1u8, 2000), (2, 100), (3, 6)] {
        let roots: Vec<_> = random::assorted(depth.into()).step_by(depth.pow(3).into()).take(count).collect();
        assert_agree(&mut search, &roots, depth);
    }
    faults.assert_struck();
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_portable_search_knows_the_draws_in_little_memory() {
    let mut search = FullWidth::open(&Config { memory: Some(1 << 20), ..Config::default() }).unwrap();
    for (text, depth) in [
        ("4Q3/6pk/8/8/8/ppp3K1/rrp5/qn6 w - - 0 1", 4),
        ("8/8/8/3k4/8/8/2r5/K7 w - - 97 90", 4),
        ("k7/8/1K6/8/8/8/8/7R w - - 99 90", 2),
        ("8/8/8/3k4/8/8/1r6/K6n w - - 0 1", 3),
        ("k7/8/1Q6/8/8/8/8/K7 w - - 0 1", 3),
        ("8/3p4/8/K3P2r/8/8/8/7k b - - 0 1", 3),
        ("kBQQQQQQ/BR5Q/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1", 2),
        ("k7/2Q5/8/8/8/8/8/K7 b - - 0 1", 2),
    ] {
        assert_agree(&mut search, &[fen::position(text)], depth);
    }
}
