//! Statistics and distinct positions: by move, for a range of plies, and read back.

mod common;

use common::{corpus, plyforge, plyforge_with_input, word};
use serde_json::Value;

fn records(command: &str) -> Vec<Value> {
    plyforge(&format!("{command} --format json")).exits(0).records()
}

#[test]
fn a_range_gives_what_each_ply_gives_alone() {
    for options in ["--stats --unique --diagrams", "--stats --divide", "--divide --no-merge", "--stats --no-merge"] {
        let alone = (0..=4).flat_map(|depth| records(&format!("perft position4 -d {depth} {options}")));
        assert_eq!(records(&format!("perft position4 -d 0-4 {options}")), Vec::from_iter(alone), "{options}");
    }
    for bad in ["5-4", "1-65", "1-", "-3", "1-2-3"] {
        plyforge(&format!("perft --depth={bad}")).exits(2);
    }
}

#[test]
fn the_statistics_of_a_move_are_those_of_the_position_after_it() {
    let whole = &records("perft kiwipete -d 4 --stats --divide")[0];
    assert_eq!(whole["stats"], records("perft kiwipete -d 4 --stats")[0]["stats"]);
    assert_eq!(whole["divide_stats"]["e1g1"], records("perft kiwipete --moves O-O -d 3 --stats")[0]["stats"]);
    let first = &records("perft kiwipete -d 1 --stats --divide")[0];
    assert_eq!([&first["divide_stats"]["e1g1"]["castles"], &first["stats"]["captures"]], ["1", "8"]);
}

#[test]
fn verify_reads_a_table_back_and_names_a_wrong_cell() {
    for format in ["text", "markdown", "json", "csv"] {
        let table =
            plyforge(&format!("perft kiwipete -d 1-3 --stats --unique --diagrams --format {format}")).exits(0).stdout;
        let summary = plyforge_with_input("verify - --strict --format json", table.clone()).exits(0).summary();
        assert_eq!([&summary["counts_checked"], &summary["stats_checked"]], [3, 3 * 18], "{format}");
        for (right, column) in [("17102", "captures"), ("992", "direct_checks"), ("57548", "unique")] {
            let failed = plyforge_with_input("verify -", table.replacen(right, "7", 1)).exits(1).stdout;
            assert!(failed.contains(&format!("depth 3, {column}: expected 7")), "{format}: {failed}");
            assert!(failed.contains("reference"), "{failed}");
        }
    }
}

#[test]
fn distinct_positions_name_what_counted_them() {
    for (options, backend) in [("--backend reference", "reference"), ("--backend cpu --cross-check full", "cpu")] {
        let run = plyforge(&format!("perft -d 4 --unique --diagrams {options} --format json")).exits(0);
        assert_eq!([&run.records()[0]["unique"], &run.records()[0]["diagrams"]], ["72078", "71852"]);
        assert_eq!(run.summary()["backend"], backend);
    }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_tables_are_those_of_the_cpu_which_is_named_for_the_distinct_positions() {
    for fen in ["position4", "'8/3p4/4kp2/4Pp2/B7/1B4B1/8/K3R3 b - - 0 1'"] {
        let command = format!("perft {fen} -d 1-4 --stats --divide --unique --format json --backend");
        let run = plyforge(&format!("{command} gpu")).exits(0);
        assert_eq!(run.records(), plyforge(&format!("{command} cpu")).exits(0).records());
        assert_eq!(run.summary()["backend"], "cpu + gpu");
    }
}

#[test]
fn a_chess960_position_has_a_number() {
    assert_eq!(records("perft chess960:518 -d 2"), records("perft -d 2"));
    assert_eq!(records("perft 0 -d 3"), records("perft 'bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w HFhf -' -d 3"));
    assert!(plyforge("perft chess960:960 -d 1").exits(2).stderr.contains("from 0 to 959"));
    let all = records("generate --all --variant chess960 -d 1");
    assert_eq!(std::collections::BTreeSet::from_iter(all.iter().map(|record| record["fen"].to_string())).len(), 960);
    assert_eq!((&all[959]["id"], &all[959]["fen"]), (&"chess960:959".into(), &records("perft 959 -d 0")[0]["fen"]));
}

#[test]
#[ignore = "needs PLYFORGE_CORPUS"]
fn corpus_every_column_of_the_grand_chess_tree_is_checked() {
    for file in ["perft/gct-p0-results.json", "perft/gct-p1-results.json"] {
        let run = plyforge(&format!("verify {} --max-depth 5 --format json", word(&corpus(file)))).exits(0);
        assert_eq!(run.summary()["stats_checked"], 6 * 14, "{run:?}");
    }
}
