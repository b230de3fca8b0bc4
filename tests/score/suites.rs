//! Subtotals, and the suites that a run writes back.

use serde_json::json;

use crate::common::{Folder, START};
use crate::{BACK_RANK, FORK, TWO_ROOKS, column};

/// In the second puzzle the solution is a poor move, which no search finds.
const PUZZLES: &str = "PuzzleId,FEN,Moves,Rating,Themes
one,7k/5ppp/8/8/8/8/8/R3K3 b - - 0 1,h8g8 a1a8,700,backRankMate short
two,q2k4/8/8/3N4/8/8/4P3/4K3 b - - 0 1,d8e8 e1d1,1900,quietMove short
";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("puzzles.csv", PUZZLES);
    let suite = format!(
        "{TWO_ROOKS} dm 2; acd 99;\n{BACK_RANK} dm 1; id \"a; b\";\n{FORK} bm e4; pv e4 Kd7;\n{START} ;D1 20 ;D2 401\n"
    );
    folder.write("suite.epd", &suite);
    folder
}

#[test]
fn subtotals_show_where_a_player_is_weak() {
    let folder = folder();
    let summary = folder.run("score suite.epd puzzles.csv --depth 3 --format json").exits(0).summary();
    let listed = |list: &str, name: &str| {
        json!(Vec::from_iter(summary[list].as_array().unwrap().iter().map(|it| [
            &it[name],
            &it["solved"],
            &it["records"]
        ])))
    };
    assert_eq!(listed("files", "file"), json!([["suite.epd", 2, 4], ["puzzles.csv", 1, 2]]));
    assert_eq!(listed("mate_lengths", "mate"), json!([[1, 1, 1], [2, 1, 1]]));
    assert_eq!(listed("puzzle_themes", "theme"), json!([["quietMove", 0, 1], ["short", 1, 2], ["backRankMate", 1, 1]]));
    assert_eq!(listed("rating_bands", "ratings"), json!([[[600, 799], 1, 1], [[1800, 1999], 0, 1]]));
    assert_eq!(summary["puzzle_rating"]["rating"], 1300);
    let text = folder.run("score suite.epd puzzles.csv --depth 3").exits(0).stdout;
    assert!(
        ["\nFile ", "\nmate in 2 ", "\nquietMove ", "\n600-799 ", "Puzzle rating: 1300 (95%: "]
            .iter()
            .all(|part| text.contains(part)),
        "{text}"
    );
}

#[test]
fn an_annotated_suite_keeps_its_claims() {
    let folder = folder();
    let first = folder.run("score suite.epd puzzles.csv --depth 3 --annotate once.epd --format json").exits(0);
    let text = folder.read("once.epd");
    let lines = Vec::from_iter(text.lines());
    assert!(
        lines[0].starts_with(&format!("{TWO_ROOKS} dm 2; pv Re8+ Rxe8 Rxe8#; pm Re8+; ce 32764; acd 3; acn ")),
        "{text}"
    );
    assert!(lines[2].contains("pv Nc7+") && lines[2].contains("the suite's pv: e4 Kd7"), "{text}");
    assert!(
        lines[3].ends_with("KQkq - D1 20; D2 401;") && lines[5].contains("pv Kd1;") && lines[5].contains("pm Nc7+;"),
        "{text}"
    );

    let again = folder.run("score once.epd --strict --depth 3 --annotate twice.epd --format json").exits(0);
    assert!(
        ["/fen", "/id", "/expected", "/rating", "/themes"]
            .iter()
            .all(|field| column(&again, field) == column(&first, field))
    );
    assert_eq!(folder.read("twice.epd"), text);
    folder.run("score once.epd --annotate once.epd").exits(2);
    folder.run("score once.epd --annotate same.epd --failed same.epd").exits(2);
}

#[test]
fn what_failed_can_be_run_again() {
    let folder = folder();
    folder.write("mates.epd", &format!("{TWO_ROOKS} dm 1;\n{BACK_RANK} dm 1;\nnonsense 8/8 w\n{FORK} dm 9;\n"));
    // Wine keeps no marks on files.
    let force = if cfg!(windows) { "--force" } else { "" };
    for (command, files, failures) in [
        ("score --depth 3", "suite.epd puzzles.csv", vec![2, 3, 5]),
        ("verify", "suite.epd", vec![3]),
        ("mate --max-moves 2", "mates.epd", vec![0, 3]),
    ] {
        let first = folder.run(&format!("{command} {files} --failed failed.epd {force} --format json")).records();
        let again = folder.run(&format!("{command} failed.epd --strict --format json")).records();
        assert_eq!(again.len(), failures.len(), "{}", folder.read("failed.epd"));
        for (again, index) in again.iter().zip(failures) {
            assert!(
                ["fen", "id", "status", "expected", "counts", "claim"]
                    .iter()
                    .all(|&field| again[field] == first[index][field]),
                "{again}"
            );
        }
    }
    folder.run("verify sutie.epd --failed failed.epd").exits(2);
    assert_ne!(folder.read("failed.epd"), "");
    folder.run(&format!("verify suite.epd --max-depth 1 --failed failed.epd {force}")).exits(0);
    assert_eq!(folder.read("failed.epd"), "");
}

#[test]
fn the_built_in_search_stops_early_only_on_a_right_move() {
    let run = crate::score("--depth 5 --early-stop 2", &format!("{BACK_RANK} bm Ra8;\n{FORK} bm e4;\n")).exits(0);
    assert_eq!(
        (column(&run, "/status"), column(&run, "/searched/depth")),
        (json!(["solved", "failed"]), json!([2, 5]))
    );
}
