//! `--baseline` and `--resume`, which read an earlier run.

use std::path::Path;

use serde_json::json;
use tempfile::TempDir;

use crate::common::{Run, command, word};
use crate::{BACK_RANK, FORK, TWO_ROOKS, column, score};

#[test]
fn a_baseline_shows_gains_and_losses_wherever_the_records_stand() {
    let folder = TempDir::new().unwrap();
    let saved = word(&folder.path().join("run.json"));
    let (found, avoided) = (format!("{TWO_ROOKS} dm 2;\n"), format!("{FORK} am Nc7+;\n"));
    score(&format!("--nodes 1 --output {saved}"), &format!("{found}{avoided}")).exits(0);

    let run =
        score(&format!("--depth 3 --baseline {saved}"), &format!("{BACK_RANK} bm Ra8;\n{avoided}{found}")).exits(0);
    assert_eq!(column(&run, "/baseline/status"), json!([null, "solved", "failed"]));
    assert_eq!(run.summary()["baseline"], json!({"compared": 2, "gained": 1, "lost": 1, "points_change": 0}));
}

#[test]
fn a_baseline_must_be_a_run_of_score() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("run.json");
    for content in [None, Some(""), Some("solved 1 of 1\n")] {
        content.inspect(|content| std::fs::write(&path, content).unwrap());
        let run = score(&format!("--baseline {}", word(&path)), &format!("{FORK} bm e4;")).exits(2);
        assert!(run.stderr.contains("as the baseline"), "{run:#?}");
    }
}

#[test]
fn a_result_is_resumed_only_for_the_same_question() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("run.json");
    let resume = |limit: &str, suite: &str| {
        let run = score(&format!("{limit} --resume {0} --output {0}", word(&path)), suite).exits(0);
        column(&Run { stdout: std::fs::read_to_string(&path).unwrap(), ..run }, "/resumed")
    };
    let suite = format!("{FORK} bm Nc7+;\n{FORK} bm e4;\n{BACK_RANK} dm 1;\n");
    assert_eq!(resume("--depth 2", &suite), json!([null, null, null]));

    let whole = std::fs::read_to_string(&path).unwrap();
    let third_line = whole.match_indices('\n').nth(1).unwrap().0;
    std::fs::write(&path, &whole[..third_line + 30]).unwrap();
    assert_eq!(resume("--depth 2", &suite), json!([true, true, null]));
    assert_eq!(resume("--depth 2", &suite.replace("e4", "e3")), json!([true, null, true]));
    assert_eq!(resume("--depth 3", &suite), json!([null, null, null]));

    std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace("built-in", "other")).unwrap();
    assert_eq!(resume("--depth 3", &suite), json!([null, null, null]));
}

#[test]
fn a_run_saved_by_the_first_version_still_serves() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/score");
    let in_fixtures = |line: &str| Run::of(command(line).current_dir(&fixtures)).exits(0);
    let run = in_fixtures("score suite.epd --depth 3 --baseline run-v1.json --format json");
    assert_eq!(run.summary()["baseline"], json!({"compared": 4, "gained": 1, "lost": 0, "points_change": 1}));

    let run = in_fixtures("score suite.epd --depth 1 --resume run-v1.json --format json");
    assert_eq!(run.summary()["resumed"], 4);

    let summary = in_fixtures("score suite.epd --nodes 20000 --format json").summary();
    let expected = json!(["plyforge 0.1.0 built-in search", "22dad197994b47c8"]);
    assert_eq!(json!([summary["player"], summary["signature"]]), expected, "a new search needs a new name");
}
