//! The account of claims: status 0 is for a run that has checked what it was given.

use serde_json::json;

use crate::common::*;
use crate::{BACK_RANK, FORK, TWO_ROOKS, column, score};

const KINGS: &str = "4k3/8/8/8/8/8/8/4K3 w - - 0 1";
/// Its only key is Ra6.
const MORPHY: &str = "kbK5/pp6/1P6/8/8/8/8/R7 w - -";

/// Held, failed, capped and unchecked.
pub fn account(run: &Run) -> [u64; 4] {
    ["held", "failed", "capped", "unchecked"].map(|end| run.summary()["claims"][end].as_u64().unwrap())
}

#[test]
fn every_claim_ends_in_one_of_four_ways() {
    let unread = format!("fen,depth,nodes,checking_moves\n{KINGS},1,5,0\n");
    for (line, suite, status, expected) in [
        ("verify --max-depth 2", format!("{KINGS} ;D1 5 ;captures 0 ;D2 26 ;D3 170 ;checks 0"), 1, [2, 1, 2, 0]),
        ("verify --max-depth 0", format!("{KINGS} ;D1 5"), 4, [0, 0, 1, 0]),
        ("verify", format!("{KINGS} ;D1 5\n{KINGS}"), 0, [1, 0, 0, 0]),
        ("verify", KINGS.to_owned(), 4, [0; 4]),
        ("verify", unread.clone(), 4, [1, 0, 0, 1]),
        ("verify", unread.replace(",5,", ",6,"), 1, [0, 1, 0, 1]),
        ("mate --max-moves 2", KINGS.to_owned(), 0, [0; 4]),
        ("mate --max-moves 1", format!("{MORPHY} dm 2;"), 4, [0, 0, 1, 0]),
        ("mate --max-moves 1", format!("{MORPHY} dm 2;\n{BACK_RANK} dm 1;"), 0, [1, 0, 1, 0]),
        ("mate --max-moves 2 --claimed 1", format!("{MORPHY} dm 2;"), 4, [0, 0, 1, 0]),
        ("mate --max-moves 20 --movetime 1", format!("{START} dm 20;"), 4, [0, 0, 0, 1]),
        ("mate --max-moves 2", format!("{MORPHY} dm 2; pv Ra6 Kb7;"), 4, [0, 0, 0, 1]),
        ("mate --max-moves 2", format!("{MORPHY} dn 2;"), 4, [0, 0, 0, 1]),
        ("score -d 1", format!("{BACK_RANK} bm Ra8;\n{BACK_RANK} bm Ra7;\n{KINGS}"), 0, [1, 1, 0, 0]),
        ("score -d 1", format!("{BACK_RANK} bm Ra8;\n{BACK_RANK} bn Ra8;"), 4, [1, 0, 0, 1]),
        ("score -d 1", format!("{BACK_RANK} bm Ra8;\n{BACK_RANK} bm ;"), 4, [1, 0, 0, 1]),
        ("score -d 1 --min-score 100%", format!("{BACK_RANK} bm Ra8;\n{BACK_RANK} pm Ra8;"), 4, [1, 0, 0, 1]),
        ("score -d 1 --min-score 100%", format!("{BACK_RANK} bm Ra8;\n{BACK_RANK} bn Ra8;"), 4, [1, 0, 0, 1]),
        ("score -d 1 --max-depth 1", format!("{KINGS} ;D1 5 ;D2 25"), 0, [1, 0, 1, 0]),
        ("score -d 1", KINGS.to_owned(), 4, [0; 4]),
    ] {
        let run = |more: &str| plyforge_with_input(&format!("{line} - --format json {more}"), suite.as_str());
        assert_eq!(account(&run("").exits(status)), expected, "{line} on {suite}");
        run("--allow-unchecked").exits(status % 4);
    }
}

#[test]
fn a_file_with_no_claim_is_named_and_fails_a_report() {
    let folder = Folder::new();
    folder.write("counts.epd", &format!("{KINGS} ;D1 5"));
    folder.write("bare.epd", KINGS);
    for line in ["verify counts.epd bare.epd", "score bare.epd counts.epd"] {
        let run = folder.run(&format!("{line} --format junit")).exits(4);
        assert!(run.stderr.contains("nothing in bare.epd") && run.stdout.contains("errors=\"1\""), "{run:#?}");
    }
    let text = folder.run("verify counts.epd").exits(0).stdout;
    assert!(text.starts_with("Claims: 1 held, 0 failed, 0 left out by the caps, 0 unchecked\n"), "{text}");
}

#[test]
fn each_move_of_a_solution_must_keep_the_mate() {
    let ladder = "8/7k/R7/8/8/8/8/1R2K3";
    for (record, claim) in [
        (format!("{MORPHY} dm 2; pv Ra6 bxa6 b7;"), "holds"),
        (format!("{MORPHY} dm 2; pv Ra6 Bc7 Rxa7;"), "holds"),
        (format!("{MORPHY} dm 2; pv Ra2 a6 Ra3;"), "wrong_key"),
        (format!("{MORPHY} dm 2; pv Ra6 bxa6 Kd7;"), "wrong_line"),
        (format!("{MORPHY} dm 2; pv Ra6 Bc7 Kxc7 axb6;"), "wrong_line"),
        (format!("{ladder} b - - dm -2; pv Kh8 Rb7 Kg8 Ra8;"), "holds"),
        (format!("{ladder} b - - dm -2; pv Kh8 Rb2;"), "wrong_line"),
    ] {
        let run = plyforge_with_input("mate - --max-moves 3 --format json", record.as_str());
        assert_eq!(column(&run.exits((claim != "holds").into()), "/claim"), json!([claim]), "{record}");
    }
}

fn with_baseline() -> Folder {
    let folder = Folder::new();
    folder.write("suite.epd", &format!("{BACK_RANK} bm Ra8;\n{TWO_ROOKS} dm 2;\n{FORK} bm Nc7+;\n"));
    folder.run("score suite.epd -d 3 --format json --output base.json").exits(0);
    folder
}

#[test]
fn a_run_with_gaps_passes_no_gate_and_no_comparison() {
    let folder = with_baseline();
    let whole = folder.read("base.json");
    let lines = Vec::from_iter(whole.split_inclusive('\n'));
    let gate = "score suite.epd -d 3 --max-lost 0 --baseline other.json";
    for (content, status) in [
        (whole.clone(), 0),
        (lines[0].to_owned(), 4),
        (whole.replace(lines[1], ""), 4),
        (whole.replace(lines[1], &format!("{}\n", &lines[1][..90])), 4),
        (whole.replace(lines[1], &lines[1].replace("\"solved\"", "\"sovled\"")), 4),
    ] {
        folder.write("other.json", &content);
        folder.run(gate).exits(status);
        folder.run("compare base.json other.json").exits(status);
        folder.run("compare other.json other.json").exits(status);
    }
    folder.write("other.json", &whole);
    for rest in [String::new(), format!("{TWO_ROOKS} c0 \"later\";")] {
        folder.write("suite.epd", &format!("{BACK_RANK} bm Ra8;\n{rest}"));
        folder.run(gate).exits(4);
    }
}

#[test]
fn a_gate_that_fails_leaves_its_baseline() {
    let folder = with_baseline();
    let before = folder.read("base.json");
    let gate = "score suite.epd --max-lost 0 --baseline base.json --format json --output base.json";
    for more in ["", "", "--resume base.json"] {
        assert!(folder.run(&format!("{gate} --nodes 1 {more}")).exits(1).stderr.contains("base.json.plyforge-new"));
        assert_eq!(folder.read("base.json"), before);
    }
    folder.run(&format!("{gate} -d 4")).exits(0);
    assert!(folder.read("base.json").contains(r#""depth":4"#) && !folder.path("base.json.plyforge-new").exists());
}

#[test]
fn repeats_of_a_position_are_paired_in_order() {
    let folder = Folder::new();
    let (saved, record) = (word(&folder.path("run.json")), format!("{BACK_RANK} bm Ra8;\n"));
    score(&format!("-d 1 --output {saved}"), &record.repeat(3)).exits(0);
    for (repeats, status) in [(2, 4), (3, 0), (5, 0)] {
        let run = score(&format!("-d 1 --baseline {saved} --max-lost 0"), &record.repeat(repeats)).exits(status);
        assert_eq!(run.summary()["baseline"]["compared"], repeats);
    }
}

#[test]
fn a_summary_has_no_line_for_a_record() {
    let run =
        plyforge_with_input("score - -d 1 --summary", format!("{BACK_RANK} bm Ra8;\n{BACK_RANK} bm Ra7;")).exits(0);
    assert!(run.stdout.contains("Solved: 1 of 2") && !run.stdout.contains("<stdin>"), "{run:#?}");
}
