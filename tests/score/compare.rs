//! `compare`, the gate on a baseline, and the signature of a run.

use serde_json::{Value, json};

use crate::common::{Folder, Run};
use crate::{BACK_RANK, FORK, TWO_ROOKS, column, score};

/// A saved run, in the form of the first release, with a record for each of `points`.
fn saved(points: &[u32], max_points: u32, limits: Value, options: &[&str]) -> String {
    let record = |(index, &points): (usize, &u32)| {
        let effort = json!({"seconds": 0.01 * (index + 1) as f64, "depth": 3, "nodes": "100"});
        let is_solved = points == max_points;
        json!({"type": "record", "format_version": 1, "file": "suite.epd", "line": index + 1, "id": "<b>|*x*",
            "fen": format!("{FORK} 0 {}", index + 1), "warnings": [], "status": if is_solved { "solved" } else { "failed" },
            "move": if is_solved { "d5c7" } else { "e2e4" }, "points": points, "max_points": max_points,
            "expected": {"best": ["d5c7"]}, "evaluation": null, "pv": [], "searched": effort,
            "solved_at": is_solved.then_some(&effort), "player": "An <engine>",
            "engine": {"command": "engine", "options": options}, "limits": limits})
    };
    let summary = json!({"type": "summary", "format_version": 1, "complete": true});
    points.iter().enumerate().map(record).chain([summary]).map(|object| format!("{object}\n")).collect()
}

fn folder_of(runs: &[&[u32]], max_points: u32) -> Folder {
    let folder = Folder::new();
    for (name, points) in ["a.json", "b.json", "c.json"].iter().zip(runs) {
        folder.write(name, &saved(points, max_points, json!({"depth": 3}), &[]));
    }
    folder
}

#[test]
fn runs_are_set_against_the_first() {
    let folder = folder_of(&[&[1, 1, 0, 0, 0, 0, 0, 0, 0], &[1; 9], &[1, 0, 1, 0, 0, 0, 0, 0, 0]], 1);
    let run = folder.run("compare a.json b.json c.json --format json").exits(0);
    assert_eq!(run.stderr, "");
    assert_eq!(
        ["/solved", "/gained", "/lost"].map(|field| column(&run, field)),
        [json!([2, 9, 2]), json!([0, 7, 1]), json!([0, 0, 1])]
    );
    assert!((run.records()[1]["p_value"].as_f64().unwrap() - 2.0 / 128.0).abs() < 1e-12);
    assert_eq!(
        (column(&run, "/solution_nodes"), &run.summary()["solved_by_all"]),
        (json!(["100", "100", "100"]), &json!(1))
    );

    let text = folder.run("compare a.json b.json c.json --svg plot.svg").exits(0).stdout;
    for part in [
        "2 (1 to 5)",
        "7 gained and 0 lost: it is better, and that is unlikely to be chance (p = 0.016)",
        "could be chance (p = 1.000)",
    ] {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
    let lost = text.lines().find(|line| line.trim_start().starts_with("lost")).unwrap();
    assert_eq!(Vec::from_iter(lost.split_whitespace().take(5)), ["lost", "suite.epd:2", "(<b>|*x*)", "Nc7+", "e4"]);
    let plot = folder.read("plot.svg");
    let plot = roxmltree::Document::parse(&plot).unwrap();
    assert_eq!(
        plot.descendants().filter(|node| node.is_text() && node.text().unwrap().contains("An <engine>")).count(),
        3
    );
}

#[test]
fn partial_points_are_tested_too() {
    let run = folder_of(&[&[3; 8], &[7; 8]], 10).run("compare a.json b.json --format json").exits(0);
    let second = &run.records()[1];
    assert_eq!((&second["gained"], &second["better"], &second["points"]), (&json!(0), &json!(8), &json!(56)));
    assert!(second["conclusion"].as_str().unwrap().contains("8 better and 0 worse: it is better"), "{second}");
}

#[test]
fn other_limits_options_and_suites_are_named() {
    let folder = folder_of(&[&[1, 1, 0]], 1);
    folder.write("b.json", &saved(&[1, 0], 1, json!({"movetime": 50}), &["Hash=1"]));
    let run = folder.run("compare a.json b.json --format json").exits(4);
    assert_eq!((column(&run, "/records"), run.summary()["warnings"].as_array().unwrap().len()), (json!([2, 2]), 3));
    folder.write("suite.epd", &format!("{FORK} 0 1 bm Nc7+;\n"));
    for run in [run, folder.run("score suite.epd --depth 2 --baseline b.json").exits(0)] {
        for part in ["the limits differ", "50 ms", "the options differ", "Hash=1", "the suites differ"] {
            assert!(run.stderr.contains(part), "no {part:?} in {run:#?}");
        }
    }
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let folder = folder_of(&[&[1]], 1);
    folder.write("other.json", &folder.read("a.json").replace("\"best\"", "\"avoid\""));
    folder.write("suite.epd", &format!("{FORK} ;D1 14\n"));
    folder.write("empty.json", "");
    folder.run("verify suite.epd --format json --output verify.json");
    for (second, cause) in [
        ("other.json", "no record in common"),
        ("suite.epd", "not from a run"),
        ("verify.json", "no result of `plyforge score"),
        ("empty.json", "no result of `plyforge score"),
        ("missing.json", "cannot compare missing.json"),
        ("a.json --output a.json", "overwrite"),
        ("a.json --svg a.json", "overwrite"),
        ("", "required"),
    ] {
        let run = folder.run(&format!("compare a.json {second}")).exits(2);
        assert!(run.stderr.contains(cause) && run.stdout.is_empty(), "{run:#?}");
    }
}

#[test]
fn a_run_of_the_first_release_compares() {
    let folder = Folder::new();
    let now = crate::common::word(&folder.path("now.json"));
    crate::common::plyforge(&format!("score tests/fixtures/score/suite.epd --depth 3 --format json --output {now}"))
        .exits(0);
    let run =
        crate::common::plyforge(&format!("compare tests/fixtures/score/run-v1.json {now} --format json")).exits(0);
    assert_eq!((column(&run, "/records"), column(&run, "/gained")), (json!([4, 4]), json!([0, 1])));
}

#[test]
fn markdown_keeps_text_from_becoming_markup() {
    let folder = folder_of(&[&[1, 1], &[1, 0]], 1);
    folder.write("suite.epd", &format!("{FORK} bm e4; id \"<b>|*x*\"; D1 1;\n"));
    for (line, status, total) in [
        ("compare a.json b.json", 0, "| a.json | An \\<engine\\> | depth 3 | 2 (1 to 2) |"),
        ("score suite.epd --depth 2", 0, "- Solved: 0 of 1"),
        ("verify suite.epd", 1, "- 1 record: 0 passed, 1 failed"),
    ] {
        let text = folder.run(&format!("{line} --format markdown")).exits(status).stdout;
        assert!(
            text.starts_with("### plyforge") && text.contains(total) && text.contains(r"(\<b\>\|\*x\*) |"),
            "{text}"
        );
    }
    folder.run("estimate --depth 1 --format markdown").exits(2);
}

#[test]
fn the_gate_closes_on_too_many_losses_or_on_nothing_compared() {
    let folder = Folder::new();
    folder.write("suite.epd", &format!("kbK5/pp6/1P6/8/8/8/8/R7 w - - dm 2;\n{BACK_RANK} bm Ra8;\n"));
    folder.write("other.epd", &format!("{FORK} bm Nc7+;\n"));
    folder.run("score suite.epd --depth 3 --format json --output run.json").exits(0);
    for (rest, status) in [
        ("suite.epd", 0),
        ("suite.epd --max-lost 1", 0),
        ("suite.epd --max-lost 0", 1),
        ("other.epd", 0),
        ("other.epd --max-lost 9", 2),
    ] {
        folder.run(&format!("score --nodes 30 --baseline run.json {rest}")).exits(status);
    }
    folder.run("score suite.epd --max-lost 0").exits(2);
}

#[test]
fn a_signature_follows_moves_and_nodes_and_nothing_else() {
    let suite = format!("{TWO_ROOKS} dm 2;\n{FORK} bm Nc7+;\n");
    let signature = |run: Run| run.exits(0).summary()["signature"].clone();
    let first = signature(score("--nodes 500", &suite));
    assert_eq!(first.as_str().unwrap().len(), 16);
    assert_eq!(signature(score("--nodes 500 --jobs 1", &format!("# moved down\n{suite}"))), first);
    assert_ne!(signature(score("--nodes 501", &suite)), first);
    assert_eq!(signature(score("--nodes 500 --movetime 1000", &suite)), Value::Null);
}
