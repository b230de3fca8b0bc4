//! `generate`.

use cozy_chess::Board;

use crate::common::{START, plyforge, plyforge_with_input};

fn outside_perft(board: &Board, depth: u8) -> u64 {
    let mut nodes = u64::from(depth == 0);
    board.generate_moves(|moves| {
        for played in moves.into_iter().filter(|_| depth > 0) {
            let mut next = board.clone();
            next.play_unchecked(played);
            nodes += outside_perft(&next, depth - 1);
        }
        false
    });
    nodes
}

#[test]
fn given_positions_get_their_counts_and_keep_their_ids() {
    let input = format!("{START} ;D1 999 ;id \"first\"\nrubbish\n8/8/8/K2pP2r/8/8/8/7k w - d6\n");
    let run = plyforge_with_input("generate - --depth 3", input).exits(2);
    let lines: Vec<&str> = run.stdout.lines().collect();
    assert_eq!(lines[0], format!("{START} ;D1 20 ;D2 400 ;D3 8902 ;id \"first\""));
    assert!(lines[1].contains(" w - d6 ") && lines[1].ends_with(";D3 528") && lines.len() == 2, "{run:#?}");
}

#[test]
fn every_mode_writes_a_regular_suite_that_an_outside_generator_confirms() {
    for variant in ["standard", "chess960", "double-chess960"] {
        for mode in ["", "--rare"] {
            let suite =
                plyforge(&format!("generate --random 70 --seed 5 --variant {variant} {mode} -d 2")).exits(0).stdout;
            assert_eq!(suite.lines().count(), 70);
            plyforge_with_input("verify - --strict", suite.clone()).exits(0);
            for line in suite.lines() {
                let board: Board = line.split(" ;").next().unwrap().parse().expect(line);
                assert!(format!("{line} ").contains(&format!(";D2 {} ", outside_perft(&board, 2))), "{line}");
            }
        }
    }
}

#[test]
fn the_seed_decides_the_positions() {
    let suite = |arguments: &str| plyforge(&format!("generate --rare -d 1 {arguments}")).exits(0).stdout;
    assert!(suite("--random 30 --seed 1 --threads 1").starts_with(&suite("--random 20 --seed 1")));
    assert_ne!(suite("--random 20 --seed 1"), suite("--random 20 --seed 2"));
}

#[test]
fn the_two_chess960_variants_differ_in_symmetry() {
    let mirrored = |variant: &str| {
        let suite = plyforge(&format!("generate --random 20 --plies 0 --variant {variant} -d 1")).exits(0).stdout;
        suite.lines().filter(|line| line[..8].eq_ignore_ascii_case(&line[35..43])).count()
    };
    assert_eq!((mirrored("chess960"), mirrored("double-chess960")), (20, 0));
}

#[test]
fn it_needs_one_source_of_positions() {
    for line in ["generate -d 2", "generate - --random 3 -d 2", "generate - --rare -d 2", "generate --random 0 -d 2"] {
        plyforge(line).exits(2);
    }
}
