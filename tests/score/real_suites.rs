//! The public suites.

use std::path::Path;

use crate::common::{corpus, plyforge, word};

pub fn stockfish() -> &'static str {
    if Path::new("/usr/games/stockfish").exists() { "/usr/games/stockfish" } else { "stockfish" }
}

#[test]
#[ignore = "needs PLYFORGE_CORPUS"]
fn corpus_mates_in_two_are_all_found() {
    let run = plyforge(&format!("score {} --depth 3 --format json", word(&corpus("mates/mate_in_2.epd")))).exits(0);
    assert_eq!([&run.summary()["solved"], &run.summary()["mates"]["shortest"]], [880, 880]);
}

#[test]
#[ignore = "needs PLYFORGE_CORPUS"]
fn corpus_sts_has_fifteen_themes_and_a_rating() {
    let summary =
        plyforge(&format!("score {} --nodes 200 --format json", word(&corpus("tactics/sts-v3.epd")))).summary();
    assert_eq!((summary["themes"].as_array().unwrap().len(), summary["max_points"].as_u64()), (15, Some(15_000)));
    assert!(summary["sts_rating"].is_i64() && summary["sts_caveat"].as_str().unwrap().contains("at 200 nodes"));
}

#[test]
#[ignore = "needs PLYFORGE_CORPUS and Debian's chess engines"]
fn corpus_real_engine_is_told_apart_at_two_limits_but_not_from_itself() {
    let (folder, suite) = (crate::common::Folder::new(), word(&corpus("tactics/wac-arasan.epd")));
    for (name, nodes) in [("a", 100), ("b", 100), ("c", 3000)] {
        let engine = format!("--engine {} --option Hash=1 --timeout 120 --jobs 2", stockfish());
        folder.run(&format!("score {suite} {engine} --nodes {nodes} --format json --output {name}.json")).exits(0);
    }
    let runs = folder.run("compare a.json b.json c.json --format json").exits(0).records();
    assert_eq!((runs[1]["p_value"].as_f64(), runs[1]["changed"].as_array().map(Vec::len)), (Some(1.0), Some(0)));
    assert!(runs[2]["p_value"].as_f64() < Some(0.001) && runs[2]["gained"].as_u64() > runs[2]["lost"].as_u64());
}

#[test]
#[ignore = "needs PLYFORGE_CORPUS and Debian's chess engines"]
fn corpus_real_engine_solves_the_first_bratko_kopec_position() {
    let suite = word(&corpus("tactics/bratko-kopec.epd"));
    let run =
        plyforge(&format!("score {suite} --engine {} --nodes 20000 --timeout 120 --format json", stockfish())).exits(0);
    let first = &run.records()[0];
    assert_eq!([&first["id"], &first["move"], &first["status"]], ["BK.01", "d6d1", "solved"]);
}
