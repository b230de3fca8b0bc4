//! `plyforge_core::check`, on the faulty engine's move generator and on cozy-chess.

use plyforge_core::check;

use crate::board::Board;
use crate::common::plyforge;
use crate::faults::Faults;
use crate::faulty;

fn with_fault(name: &str) -> impl Fn(&str, u8) -> u64 {
    let mut faults = Faults::default();
    faults.add(name);
    move |fen, depth| Board::from_fen(fen, faults, false).perft(depth.into())
}

fn cozy_perft(board: &cozy_chess::Board, depth: u8) -> usize {
    let mut nodes = 0;
    board.generate_moves(|moves| {
        for played in moves {
            let mut after = board.clone();
            after.play_unchecked(played);
            nodes += if depth > 1 { cozy_perft(&after, depth - 1) } else { 1 };
        }
        false
    });
    nodes
}

#[test]
fn a_sound_generator_passes() {
    check(|fen, depth| cozy_perft(&fen.parse().unwrap(), depth)).unwrap();
}

#[test]
fn each_fault_is_named_in_a_small_position() {
    for (fault, title, most_pieces) in [
        ("en-passant-rank", "generation: extra en passant capture that exposes the king along a rank", 5),
        ("fen-en-passant", "reading a FEN: missing en passant capture", 4),
        ("castle-through-check", "generation: extra castling through check", 4),
        ("underpromotion", "generation: missing underpromotion", 3),
        ("pinned-knight", "generation: extra move of a pinned piece", 4),
        ("list-128", "capacity", 12),
        ("fifty-moves", "clocks", 2),
        ("right-after-capture", "make or unmake: castling state", 4),
        ("unmake-promotion", "make or unmake: state around a promotion", 4),
    ] {
        let found = check(with_fault(fault)).unwrap_err();
        assert!(
            found.title().starts_with(title) && crate::pieces(&found.fen().into()) <= most_pieces,
            "{fault}: {found}"
        );
        assert_eq!(found.counted(), Some(with_fault(fault)(found.fen(), found.depth()).into()));
        assert_eq!(found.expected(), plyforge_core::perft(&found.fen().parse().unwrap(), found.depth()).unwrap());
    }
}

#[test]
fn the_report_is_the_one_that_the_command_prints() {
    let report = format!("{:?}", check(with_fault("castle-through-check")).unwrap_err());
    let run = plyforge(&format!(
        "verify --fail-fast -j 1 --ask 'position fen {{fen}}' --ask 'perft {{depth}}' {}",
        faulty("--dialect bare --fault castle-through-check")
    ));
    assert!(run.stdout.contains(report.split("  By hand").next().unwrap()), "{report}\n{}", run.stdout);
}

#[test]
fn a_panic_is_a_finding_and_hides_no_wrong_count() {
    let sound = |fen: &str, depth| Board::from_fen(fen, Faults::default(), false).perft(u32::from(depth));
    let found =
        check(|fen, depth| if fen.contains(" - 0 ") { sound(fen, depth) } else { panic!("no room for {depth}") })
            .unwrap_err();
    assert!(found.title().starts_with("crash") && found.counted().is_none(), "{found}");
    assert!(found.to_string().contains("library.rs") && found.to_string().contains("no room for 1"), "{found}");

    let short = |fen: &str, depth| if depth < 2 { sound(fen, depth) - 1 } else { panic!("too deep") };
    let found = check(short).unwrap_err();
    assert!(found.title().starts_with("generation") && found.to_string().contains("too deep"), "{found}");
    assert!(check(|_, _| -1).unwrap_err().title().starts_with("nonsense"));
}

#[test]
fn chess960_is_checked_on_request() {
    let perft = |faults| move |fen: &str, depth: u8| Board::from_fen(fen, faults, true).perft(depth.into());
    let mut faults = Faults::default();
    plyforge_core::check_chess960(perft(faults)).unwrap();
    faults.add("king-must-move");
    assert!(plyforge_core::check_chess960(perft(faults)).unwrap_err().title().contains("missing castling"));
}
