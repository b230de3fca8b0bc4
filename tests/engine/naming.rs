//! With nothing but an engine, each fault is found and named.

use crate::common::plyforge;
use crate::{faulty, pieces};

/// The whole suite, not only its first failure, must give the fault this one name.
fn is_named(fault: &str, title: &str, most_pieces: usize) {
    let run = plyforge(&format!("verify --max-nodes 3000 -j 1 --format json {}", faulty(&format!("--fault {fault}"))))
        .exits(1);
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
    fen_en_passant: "reading a FEN: missing en passant capture", 4;
    castle_through_check: "generation: extra castling through check", 4;
    right_after_capture: "make: a castling right is", 4;
    underpromotion: "generation: missing underpromotion", 3;
    list_64: "capacity: ", 8;
    short_line: "moves: a long game is misplayed", 32;
    history_256: "crash: the engine ends in a long game", 32;
    stale_rights: "history: ", 32;
    hang: "hang: ", 9;
    flood: "flood: ", 9;
    nonsense: "nonsense: ", 9;
}

#[test]
fn the_default_check_finds_each_planted_fault_and_names_its_part() {
    let planted = Vec::from_iter(include_str!("planted.txt").lines().skip(1));
    assert!(planted.len() >= 60);
    let mut misnamed = Vec::new();
    for row in planted {
        let [fault, part, fen, moves, depth] = Vec::from_iter(row.split('|').map(str::trim))[..] else {
            panic!("{row}")
        };
        let engine = faulty(&format!("--fault {fault}"));
        let shown = plyforge(&format!("bisect '{fen}' --moves '{moves}' -d {depth} {engine}"));
        let summary = plyforge(&format!("verify --fail-fast -j 1 --threads 1 --format json {engine}")).summary();
        let title = summary["faults"][0]["title"].as_str().unwrap_or("no fault").to_owned();
        if shown.status != 1 || !title.starts_with(&format!("{part}: ")) {
            misnamed.push((fault, shown.status, title));
        }
    }
    assert_eq!(misnamed, []);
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
        let line = format!(
            "verify --max-nodes 500 --format json {}",
            faulty(&format!("--dialect {dialect} --fault omits-zeros"))
        );
        let summary = plyforge(&line).exits(0).summary();
        assert_eq!(summary["protocol"], protocol);
        assert_eq!(summary["passed"], summary["records"]);
        assert_eq!(summary["covered"]["chess960"].is_u64(), has_chess960, "{dialect}");
        assert_eq!(summary["not_tested"]["keys"].is_null(), dialect == "stockfish", "{dialect}");
    }
}
