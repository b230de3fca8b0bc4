//! `plyforge mate`.

mod common;

use common::{Run, START, corpus, plyforge, plyforge_with_input, word};
use serde_json::{Value, json};

/// Morphy's mate in two, whose only key is Ra6.
const MORPHY: &str = "kbK5/pp6/1P6/8/8/8/8/R7 w - -";
const TWO_ROOKS: &str = "6k1/5ppp/8/8/8/8/8/RR4K1 w - -";
/// From a random game: a mate that is found in milliseconds, and far too long to be shown the shortest.
const LONG_CHASE: &str = "rnb1kbnr/p5pN/2p2p1p/1p1pp3/1Q3BP1/2PPP2B/PP3P1P/RN2K1R1 w Qkq -";
const ASSORTED: [&str; 7] = [
    MORPHY,
    "kbK5/pp6/RP6/8/8/8/8/8 b - -",
    "7k/5Q2/6K1/8/8/8/8/8 b - -",
    "R3k3/8/4K3/8/8/8/8/8 b - -",
    "8/8/8/8/8/8/7R/k3K2R w K -",
    "4k3/8/8/4K3/8/8/8/R7 w - -",
    "4k3/8/8/8/8/8/8/4K2R w K -",
];

fn solve(options: &str, lines: &[&str]) -> Run {
    plyforge_with_input(&format!("mate - --format json {options}"), lines.join("\n"))
}

fn column(run: &Run, field: &str) -> Value {
    run.records().iter().map(|record| record[field].clone()).collect()
}

fn findings(run: Run) -> [Value; 4] {
    ["status", "mate", "keys", "pv"].map(|field| column(&run, field))
}

#[test]
fn lengths_keys_and_lines_are_given_for_both_sides() {
    let run = solve("--max-moves 2", &ASSORTED[..5]).exits(0);
    assert_eq!(column(&run, "status"), json!(["mate", "mate", "none", "mate", "mate"]));
    assert_eq!(column(&run, "mate"), json!([2, -1, null, 0, 1]));
    let records = run.records();
    assert_eq!(records[0]["keys"], json!(["a1a6"]));
    assert_eq!(records[0]["pv"], json!(["a1a6", "b7a6", "b6b7"]));
    assert_eq!(records[1]["keys"].as_array().unwrap().len(), 7);
    assert_eq!(records[4]["keys"], json!(["e1g1"]));
    assert_eq!([&run.summary()["records"], &run.summary()["errors"], &run.summary()["mates"]], [5, 0, 4]);
}

#[test]
fn one_position_takes_moves_and_reads_as_san() {
    let run = plyforge("mate --moves 'f3 e5 g4' --max-moves 3").exits(0);
    assert_eq!(run.stdout, "mate in 1; key Qh4#; 2... Qh4#\n");
    assert!(run.stderr.contains("cpu on"), "{}", run.stderr);
    assert_eq!(plyforge(&format!("mate '{MORPHY}' --max-moves 1")).exits(0).stdout, "no mate within 1\n");
}

#[test]
fn claims_are_judged() {
    for (claims, max_moves, verdict, status) in [
        ("dm 2; bm Ra6;", 2, "holds", 0),
        ("dm 2;", 1, "unchecked", 4),
        ("dm 3;", 2, "wrong_length", 1),
        ("dm 1;", 1, "wrong_length", 1),
        ("bm #-2;", 2, "wrong_length", 1),
        ("dm 0;", 2, "wrong_length", 1),
        ("dm 2; bm Ra5;", 2, "wrong_key", 1),
    ] {
        let run = solve(&format!("--max-moves {max_moves}"), &[&format!("{MORPHY} {claims}")]).exits(status);
        assert_eq!(column(&run, "claim"), json!([verdict]), "{claims}");
    }
}

#[test]
fn a_claim_stands_in_for_max_moves() {
    let lines = [&format!("{MORPHY} dm 2;"), &format!("{MORPHY} dm 1;"), &format!("{} dm -1;", ASSORTED[1])];
    let run = solve("", &lines.map(String::as_str)).exits(1);
    assert_eq!(column(&run, "claim"), json!(["holds", "wrong_length", "holds"]));
    assert_eq!(column(&run, "at_most"), json!([2, null, -1]));
    assert!(solve("", &[MORPHY]).exits(2).stderr.contains("give --max-moves"));
    solve("--claimed 2", &[lines[0], MORPHY]).exits(0);
    // No cap of the user's left this one out.
    solve("", &[lines[0], &format!("{START} dm 0;")]).exits(4);
}

#[test]
fn a_mate_that_may_not_be_the_shortest_is_a_bound() {
    let run = solve("--movetime 1000 --max-moves 20", &[LONG_CHASE, &format!("{LONG_CHASE} dm 20;")]).exits(1);
    let record = &run.records()[0];
    assert_eq!(column(&run, "status"), json!(["unknown", "unknown"]));
    assert_eq!(column(&run, "claim"), json!([null, "wrong_length"]));
    assert!(record["mate"].is_null() && record["proven"].is_null() && record["first_move"].is_string());
    assert!(record["none_within"].as_i64().unwrap() + 1 < record["at_most"].as_i64().unwrap());
    assert_eq!(run.summary()["bounded"], 2);
}

#[test]
fn variations_are_listed_with_their_duals() {
    let run = plyforge(&format!("mate '{MORPHY}' --max-moves 2 --duals")).exits(0);
    assert_eq!(run.stdout.lines().count(), 8);
    assert!(run.stdout.contains("\n  1. Ra6 bxa6 2. b7#\n  1. Ra6 Bc7 2. Rxa7#\n"), "{}", run.stdout);
    assert!(!run.stdout.contains("dual"));

    // A defence need parry only one of two threats.
    let run = plyforge("mate '8/5Q2/8/8/8/8/4K2k/8 w - -' --max-moves 2 --duals").exits(0);
    assert!(run.stdout.ends_with("\n  1. Kf2 threatens 2. Qh5# or Qh7#\n  1. Kf2 Kh3 2. Qh5#\n"), "{}", run.stdout);

    // No move parries this threat.
    let lines = ["7k/p7/5K2/8/8/8/8/RR6 w - -", ASSORTED[1]];
    let run = solve("--max-moves 2 --duals", &lines).exits(0);
    let variations = &run.records()[0]["variations"];
    let after = |key: &str| -> Vec<&Value> {
        variations.as_array().unwrap().iter().filter(|variation| variation["line"][0] == key).collect()
    };
    assert_eq!(json!(after("f6f7")), json!([{"line": ["f6f7", "0000"], "continuations": ["b1h1"]}]));
    assert_eq!(column(&run, "variations_complete"), json!([true, true]));
    assert_eq!(run.records()[1]["variations"].as_array().unwrap().len(), 7);
    let run = solve("--max-moves 1 --duals", &["7k/8/6K1/8/8/8/8/RR6 b - -"]).exits(0);
    assert_eq!(run.records()[0]["variations"], json!([{"line": ["h8g8"], "continuations": ["a1a8", "b1b8"]}]));
    assert_eq!([&run.records()[0]["duals"], &run.summary()["duals"]], [1, 1]);
}

#[test]
fn second_solutions_are_flagged_and_do_not_fail() {
    let lines = ["dm 1;", "dm 1; bm Rb8#;", "dm 1; bm Ra8# Rb8#;"].map(|claims| format!("{TWO_ROOKS} {claims}"));
    let run = solve("--max-moves 1", &lines.each_ref().map(String::as_str)).exits(0);
    assert_eq!(column(&run, "second_solutions"), json!([["b1b8"], ["a1a8"], []]));
    assert_eq!(run.summary()["second_solutions"], 2);
}

#[test]
fn records_are_selected_by_their_claims() {
    let lines = [&format!("{MORPHY} dm 2;"), &format!("{TWO_ROOKS} dm 1;"), START];
    let run = solve("--max-moves 2 --claimed 2-9", &lines).exits(0);
    assert_eq!(column(&run, "status"), json!(["mate", "skipped", "skipped"]));
    assert!(solve("--max-moves 2 --claimed 3", &lines).exits(4).stderr.contains("the caps"));
}

fn assert_gives_up_and_goes_on(backend: &str) {
    let run = solve(&format!("--max-moves 127 --movetime 300 --backend {backend}"), &[START, ASSORTED[3]]).exits(0);
    assert_eq!(column(&run, "status")[0], "unknown");
    assert_eq!(column(&run, "mate"), json!([null, 0]));
}

#[test]
fn running_out_of_time_is_unknown() {
    assert_gives_up_and_goes_on("cpu");
    assert_gives_up_and_goes_on("reference");
}

#[test]
fn bad_input_stops_nothing_else() {
    let run = solve("--max-moves 2", &["8/8/8/8/8/8/8/8 w - -", MORPHY]).exits(2);
    assert_eq!(column(&run, "status"), json!(["error", "mate"]));
    for options in ["", "--max-moves 0", "--max-moves 128", "--max-moves 2 --claimed 4-1"] {
        plyforge(&format!("mate startpos {options}")).exits(2);
    }
}

#[test]
fn threads_memory_and_the_reference_change_nothing() {
    let expected = findings(solve("--max-moves 3 --threads 1", &ASSORTED).exits(0));
    for options in ["--threads 9 --memory 1K", "--backend reference", "--cross-check full"] {
        assert_eq!(findings(solve(&format!("--max-moves 3 {options}"), &ASSORTED).exits(0)), expected, "{options}");
    }
}

#[test]
fn idle_threads_join_a_single_problem() {
    let solve_with = |threads| {
        findings(solve(&format!("--max-moves 7 --threads {threads}"), &["8/8/4k3/8/8/8/8/R3K2R w - -"]).exits(0))
    };
    assert_eq!(solve_with(4), solve_with(1));
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_gives_the_same_and_keeps_to_its_time() {
    let run = solve("--max-moves 3 --backend gpu --cross-check full", &ASSORTED).exits(0);
    assert!(run.summary()["cross_checked"].as_u64() > Some(100));
    let variations =
        |backend| column(&solve(&format!("--max-moves 2 --duals --backend {backend}"), &ASSORTED), "variations");
    assert_eq!(variations("gpu"), variations("cpu"));
    assert_eq!(findings(run), findings(solve("--max-moves 3", &ASSORTED)));
    assert_gives_up_and_goes_on("gpu");
    assert!(solve("--max-moves 3 --backend gpu --memory 1K", &[MORPHY]).exits(2).stderr.contains("raise --memory"));
}

fn solve_corpus(file: &str, options: &str) -> Run {
    let run =
        plyforge(&format!("mate {} --format json {options}", word(&corpus(&format!("mates/{file}.epd"))))).exits(0);
    assert!(run.records().iter().all(|record| record["claim"] == "holds" || record["status"] == "skipped"), "{file}");
    run
}

#[test]
#[ignore = "needs PLYFORGE_CORPUS"]
fn corpus_claims_hold() {
    for (file, longest, mates) in
        [("mate_in_2", 2, 880), ("mate_in_3", 3, 1277), ("matetrack", 4, 111), ("matedtrack", 3, 111)]
    {
        assert_eq!(
            solve_corpus(file, &format!("--max-moves {longest} --claimed 1-{longest}")).summary()["mates"],
            mates
        );
    }
}

#[test]
#[ignore = "needs a GPU adapter and PLYFORGE_CORPUS; run scripts/test"]
fn gpu_corpus_findings_are_those_of_the_cpu() {
    for (file, longest) in [("mate_in_2", 2), ("matetrack", 3), ("matedtrack", 2)] {
        let on =
            |backend| solve_corpus(file, &format!("--max-moves {longest} --claimed 1-{longest} --backend {backend}"));
        assert!(findings(on("gpu")) == findings(on("cpu")), "{file}");
    }
}
