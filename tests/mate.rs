//! `plyforge mate`.

mod common;

use common::{Run, START, corpus, plyforge, plyforge_with_input, word};
use serde_json::{Value, json};

/// Morphy's mate in two, whose only key is Ra6.
const MORPHY: &str = "kbK5/pp6/1P6/8/8/8/8/R7 w - -";
const TWO_ROOKS: &str = "6k1/5ppp/8/8/8/8/8/RR4K1 w - -";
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
