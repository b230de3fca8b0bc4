//! An output replaces only an empty file, or an earlier output of its kind.

use std::fs;

use crate::common::*;

const KINGS: &str = "4k3/8/8/8/8/8/8/4K3 w - - 0 1";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("counts.epd", &format!("{KINGS} ;D1 5\n{KINGS} ;D1 6\n{KINGS} ;D2 25\n"));
    folder.write("mate.epd", "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8;\n");
    folder.run("score mate.epd --depth 1 --format json --output run.json").exits(0);
    folder
}

/// Each takes the name of a file, and has a purpose of its own.
const WRITERS: [(&str, i32); 11] = [
    ("verify counts.epd --failed", 1),
    ("verify counts.epd --output", 1),
    ("verify counts.epd --format json --output", 1),
    ("verify counts.epd --format junit --output", 1),
    ("score mate.epd --depth 1 --format json --output", 0),
    ("score mate.epd --depth 1 --annotate", 0),
    ("compare run.json run.json --svg", 0),
    ("perft --depth 1 --format json --output", 0),
    ("generate mate.epd --depth 1 --output", 0),
    ("lint mate.epd --output", 0),
    ("lint mate.epd --normalize --output", 0),
];

#[test]
fn a_file_of_the_user_needs_force() {
    let folder = folder();
    let unforced = ["bench --save", "bench --svg", "devices --report", "bisect --depth 1 --engine none --log"];
    for line in WRITERS.map(|(line, _)| line).into_iter().chain(unforced) {
        folder.write("mine", "my notes\n");
        assert!(folder.run(&format!("{line} mine")).exits(2).stderr.contains("--force"), "{line}");
        assert_eq!(folder.read("mine"), "my notes\n", "{line}");
    }
    for (line, status) in WRITERS {
        folder.write("mine", "my notes\n");
        folder.run(&format!("{line} mine --force")).exits(status);
        assert!(!folder.read("mine").contains("my notes"), "{line}");
    }
    folder.run("verify counts.epd --failed counts.epd --force").exits(2);
    folder.run("verify counts.epd --format json --resume mate.epd --output mate.epd").exits(2);
}

#[test]
fn an_output_replaces_its_own_kind_and_no_other() {
    let folder = folder();
    let keeps_marks =
        folder.run("perft --depth 1 --output probe").status + folder.run("perft --depth 1 --output probe").status == 0;
    for (index, (line, status)) in WRITERS.into_iter().enumerate() {
        folder.run(&format!("{line} {index}")).exits(status);
        if keeps_marks || line.contains("--format") {
            folder.run(&format!("{line} {index}")).exits(status);
        }
        let (other, _) = WRITERS[(index + 1) % WRITERS.len()];
        folder.run(&format!("{other} {index}")).exits(2);
    }
    folder.write("0", &(folder.read("0") + "# the one to look at\n"));
    folder.run(&format!("{} 0", WRITERS[0].0)).exits(2);
    assert!(
        fs::read_dir(&folder.0).unwrap().all(|entry| !entry.unwrap().path().to_string_lossy().contains("plyforge-"))
    );
}

#[test]
fn a_copy_of_a_run_tells_what_it_is() {
    let folder = folder();
    for (line, status) in [("verify counts.epd", 2), ("analyze mate.epd", 2), ("score mate.epd --depth 1", 0)] {
        folder.write("copy.json", &folder.read("run.json"));
        folder.run(&format!("{line} --format json --output copy.json")).exits(status);
    }
}

#[test]
fn a_run_that_stops_at_a_failure_keeps_what_it_did_not_reach() {
    let folder = folder();
    let line = "verify counts.epd --format json --output counts.json";
    folder.run(line).exits(1);
    folder.run(&format!("{line} --fail-fast")).exits(1);
    let resumed = folder.run("verify counts.epd --format json --resume counts.json").exits(1);
    assert_eq!(resumed.summary()["resumed"], 2);
}

#[test]
fn a_folder_of_the_user_gets_no_plan() {
    let folder = Folder::new();
    fs::create_dir(folder.path("results")).unwrap();
    folder.write("results/notes.txt", "my notes\n");
    for line in ["perft --depth 3 --checkpoint .", "split --depth 3 --dir .", "perft --depth 3 --checkpoint results"] {
        assert!(folder.run(line).exits(2).stderr.contains("new or empty folder"), "{line}");
    }
    assert_eq!((fs::read_dir(&folder.0).unwrap().count(), &*folder.read("results/notes.txt")), (1, "my notes\n"));
}

#[test]
fn junit_names_never_repeat() {
    let folder = Folder::new();
    let record = |nodes| format!(r#"{{"fen": "{KINGS}", "depth": 1, "nodes": {nodes}}}"#);
    folder.write("one.json", &format!("[{},{}]", record(6), record(5)));
    folder.write("two.epd", &format!("{KINGS} ;D1 5\n{KINGS} ;D1 5\n"));
    let run = folder.run("verify one.json two.epd two.epd one.json --format junit").exits(1);
    let document = roxmltree::Document::parse(&run.stdout).unwrap();
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    assert_eq!(std::collections::BTreeSet::from_iter(cases.map(|case| case.attribute("name"))).len(), 8);
}

#[test]
fn no_name_becomes_a_link_in_markdown() {
    let suite = format!("{KINGS} ;D1 6 ;id \"see https://a.example/x|www.b.example me@c.example #12 [d](e)\"");
    let run = plyforge_with_input("verify - --format markdown", suite).exits(1);
    let inert = r"see `https://a.example/x`\|`www.b.example` `me@c.example` `#12` \[d\](e)";
    assert!(run.stdout.contains(inert), "{run:#?}");
}
