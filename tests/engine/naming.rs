//! With nothing but an engine, each fault is found and named.

use crate::common::plyforge;
use crate::{faulty, pieces};

/// The whole suite, not only its first failure, must give the fault this one name.
fn is_named(fault: &str, title: &str, most_pieces: usize) {
    let run = plyforge(&format!("verify --format json {}", faulty(&format!("--fault {fault}")))).exits(1);
    let summary = run.summary();
    let groups = summary["faults"].as_array().unwrap();
    assert!(!groups.is_empty());
    for group in groups {
        assert!(group["title"].as_str().unwrap().starts_with(title), "{fault}: {group:#}");
    }
    assert!(groups.iter().any(|group| pieces(&group["smallest"]["fen"]) <= most_pieces), "{fault}: {groups:#?}");
}

macro_rules! faults {
    ($($test:ident: $title:literal, $most_pieces:literal;)*) => {
        $(#[test]
        fn $test() {
            is_named(&stringify!($test).replace('_', "-"), $title, $most_pieces);
        })*
    };
}

faults! {
    en_passant_rank: "generation: extra en passant capture that exposes the king along a rank", 5;
    en_passant_in_check: "generation: missing en passant capture that answers a check", 4;
    en_passant_kept: "make: an en passant square is kept after the next move", 4;
    fen_en_passant: "reading a FEN: missing en passant capture", 4;
    castle_through_check: "generation: extra castling through check", 4;
    castle_out_of_check: "generation: extra castling out of check", 4;
    castle_rook_path: "generation: missing castling where only the rook's path is attacked", 4;
    right_after_capture: "make: a castling right is kept after the rook is captured", 3;
    right_after_king_move: "make: a castling right is kept after the king moves", 3;
    underpromotion: "generation: missing underpromotion", 3;
    duplicate_promotion: "generation: duplicated promotion", 3;
    pinned_knight: "generation: extra move of a pinned piece off its pin", 4;
    king_retreat: "generation: extra king move back along the line of a check", 3;
    pawn_jump: "generation: extra double pawn push that is not open", 4;
    unmake_rights: "unmake: ", 3;
    unmake_promotion: "unmake: ", 3;
    stale_rights: "history: ", 32;
    hang: "hang: ", 9;
    crash: "crash: ", 9;
    flood: "flood: ", 9;
    nonsense: "nonsense: ", 9;
}

#[test]
fn a_sound_engine_is_cleared_in_every_dialect() {
    for (dialect, protocol, has_chess960) in [
        ("stockfish", "go-perft", true),
        ("bare", "perft", true),
        ("divide", "divide", true),
        ("no-total", "perft", false),
        ("perftree", "perftree", false),
    ] {
        let line = format!("verify --max-nodes 2000 --format json {}", faulty(&format!("--dialect {dialect}")));
        let summary = plyforge(&line).exits(0).summary();
        assert_eq!(summary["protocol"], protocol);
        assert_eq!(summary["passed"], summary["records"]);
        assert_eq!(summary["records"], if has_chess960 { 424 } else { 364 }, "{dialect}");
    }
}
