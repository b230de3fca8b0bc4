//! `verify --engine` on files.

use serde_json::{Value, json};

use crate::common::{Folder, KIWIPETE, Run, START, command, plyforge, plyforge_with_input, word};
use crate::faulty;

const EN_PASSANT: &str = "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1";
const CHESS960: &str = "4k3/8/8/8/8/8/8/5K1R w H - 0 1";

fn verify(arguments: &str, engine: &str, suite: &str) -> Run {
    plyforge_with_input(&format!("verify - --format json {arguments} {}", faulty(engine)), suite)
}

fn column(run: &Run, field: &str) -> Value {
    run.records().iter().map(|record| record[field].clone()).collect()
}

#[test]
fn records_come_in_order_with_the_fields_of_verify() {
    let suite =
        format!("{START} ;D0 1 ;D1 20 ;D2 400 ;D5 4865609\nnot a position\n{START} ;D6 119060324\n{CHESS960}\n");
    let run = verify("--jobs 3 --max-depth 4 --depth 2", "", &suite).exits(2);
    assert_eq!(column(&run, "status"), json!(["pass", "error", "skipped", "pass"]));
    assert_eq!(run.records()[0]["counts"][1], json!({"depth": 2, "expected": "400", "nodes": "400"}));
    assert_eq!(run.records()[3]["counts"].as_array().unwrap().len(), 2);
    let summary = run.summary();
    assert_eq!(["records", "passed", "skipped", "errors"].map(|field| summary[field].clone()), [4, 2, 1, 1]);
}

#[test]
fn a_wrong_count_in_the_file_is_not_blamed_on_the_engine() {
    let run = verify("", "", &format!("{START} ;D1 20 ;D4 197280\n")).exits(1);
    assert_eq!((column(&run, "blame"), column(&run, "diagnosis")), (json!(["suite"]), json!([null])));
    assert!(run.records()[0]["message"].as_str().unwrap().contains("the file is wrong"));
}

#[test]
fn an_en_passant_square_in_the_file_reaches_the_engine() {
    let run = verify("", "--fault en-passant-rank", "8/8/8/K2pP2r/8/8/8/7k w - d6 0 1 ;D3 528\n").exits(1);
    assert_eq!(run.records()[0]["diagnosis"]["extra"], json!(["e5d6"]));
}

#[test]
fn chess960_is_skipped_aloud_for_an_engine_without_it() {
    let line = format!("verify - {}", faulty("--dialect no-total"));
    let run = plyforge_with_input(&line, format!("{START}\n{CHESS960}\n")).exits(4);
    assert!(run.stdout.contains("1 record skipped: the engine has no option UCI_Chess960"), "{run:#?}");
    plyforge_with_input(&line, CHESS960).exits(4);
}

#[test]
fn the_run_goes_on_after_each_kind_of_misbehaviour() {
    let suite = format!("{EN_PASSANT} ;D1 7\n{START} ;D2 400\n");
    for (fault, last_line) in [("hang", "thinking"), ("crash", "assertion"), ("flood", "debug"), ("nonsense", "Nodes")]
    {
        let run = verify("--jobs 1 --timeout 1", &format!("--fault {fault}"), &suite).exits(1);
        assert_eq!(column(&run, "status"), json!(["fail", "pass"]), "{fault}");
        let diagnosis = &run.records()[0]["diagnosis"];
        assert_eq!((&diagnosis["cause"], &diagnosis["fen"]), (&json!(fault), &json!(EN_PASSANT)));
        assert!(diagnosis["fault"]["last_lines"].to_string().contains(last_line), "{diagnosis:#}");
    }
}

#[test]
fn an_engines_last_lines_cannot_steer_the_terminal() {
    let mut command = crate::common::command(&format!("verify - {}", faulty("--fault nonsense")));
    let run = Run::of(command.env("CLICOLOR_FORCE", "1").write_stdin(EN_PASSANT)).exits(1);
    assert!(run.stdout.contains("[2J") && !run.stdout.contains("\x1b[2J"), "{run:#?}");
}

#[test]
fn fail_fast_stops_at_the_first_failure() {
    let run = verify("--fail-fast", "--fault crash", &format!("{START}\n{EN_PASSANT}\n{START}\n")).exits(1);
    assert_eq!(column(&run, "status"), json!(["pass", "fail"]));
}

#[test]
fn the_engine_is_sent_options_and_positions_and_nothing_from_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    let suite = format!("{CHESS960} ;D1 13 ;id \"x\\nquit\u{2028}marker\"\n{START} ;D1 20\n");
    let run = verify("--jobs 1 --option 'Hash Size=1 $HOME'", &format!("--log {}", word(&log)), &suite);
    assert!(run.stderr.contains("lists no option 'Hash Size'"), "{run:#?}");
    let log = std::fs::read_to_string(log).unwrap();
    assert!(log.contains("setoption name Hash Size value 1 $HOME\n") && !log.contains("marker"), "{log}");
    for (value, fen) in [(true, CHESS960), (false, START)] {
        assert!(log.contains(&format!("setoption name UCI_Chess960 value {value}\nposition fen {fen}\n")), "{log}");
    }
    verify("--option 'Hash=1\nquit'", "", START).exits(2);
}

#[test]
fn resume_keeps_only_what_the_same_engine_passed() {
    let folder = tempfile::tempdir().unwrap();
    let (suite, results) = (folder.path().join("suite.epd"), word(&folder.path().join("run.json")));
    std::fs::write(&suite, format!("{START} ;D2 400\n{EN_PASSANT}\n")).unwrap();
    let resumed = |engine: &str, depth: u8, status: i32| {
        let output = format!("--format json --resume {results} --output {results}");
        plyforge(&format!("verify {} -d {depth} {output} {}", word(&suite), faulty(engine))).exits(status);
        let text = std::fs::read_to_string(folder.path().join("run.json")).unwrap();
        serde_json::from_str::<Value>(text.lines().last().unwrap()).unwrap()["resumed"].clone()
    };
    assert_eq!([resumed("", 1, 0), resumed("", 1, 0), resumed("", 2, 0), resumed("--fault crash", 2, 1)], [0, 2, 1, 0]);
}

#[test]
fn an_engine_that_cannot_start_is_shown_with_its_last_words() {
    let run = verify("", "--fault unheard-of", START).exits(1);
    assert!(run.stderr.contains("while starting") && run.stderr.contains("  | "), "{run:#?}");
    assert_eq!(run.summary()["records"], 0);
    if cfg!(unix) {
        crate::common::plyforge("verify --engine \"sh -c 'echo Usage: perft FEN DEPTH; exit 1'\"").exits(2);
    }
}

#[test]
fn junit_and_csv_name_the_fault() {
    for format in ["junit", "csv"] {
        let line = format!("verify - --format {format} {}", faulty("--fault fen-en-passant"));
        let run = plyforge_with_input(&line, EN_PASSANT).exits(1);
        assert!(run.stdout.contains("reading a FEN: missing en passant capture"), "{run:#?}");
    }
}

#[test]
fn an_engine_and_a_file_that_agree_are_still_counted() {
    // What the faulty engine counts, and well above the size at which a divide costs next to nothing.
    let (engine, fen) = (faulty("--fault castle-through-check"), KIWIPETE);
    let mut faults = crate::faults::Faults::default();
    faults.add("castle-through-check");
    let wrong = crate::board::Board::from_fen(fen, faults, false).perft(4);
    let suite = format!("{fen} ;D4 {wrong}");
    let run = plyforge_with_input(&format!("verify - {engine} --format json"), suite.as_str()).exits(1);
    assert_eq!(run.records()[0]["blame"], "engine");
    assert!(plyforge_with_input(&format!("score - {engine}"), suite).exits(2).stderr.contains("the file is wrong"));
}

#[test]
fn a_rebuilt_engine_is_checked_again() {
    let folder = Folder::new();
    let (copy, suite) = (folder.path("engine.exe"), format!("{KIWIPETE} ;D1 48"));
    std::fs::copy(&*crate::FAULTY_ENGINE, &copy).unwrap();
    folder.write("suite.epd", &suite);
    folder.write("weights", "1");
    let line =
        format!("verify suite.epd --engine {} --format json --option EvalFile=weights --resume run.json", word(&copy));
    let resumed = || folder.run(&line).exits(0).summary()["resumed"].clone();
    folder.run(&format!("{line} --output run.json")).exits(0);
    assert_eq!(resumed(), 1);
    folder.write("weights", "2");
    assert_eq!(resumed(), 0);
    folder.write("weights", "1");
    std::fs::write(&copy, [std::fs::read(&copy).unwrap(), vec![0]].concat()).unwrap();
    assert_eq!(resumed(), 0);
}

#[cfg(unix)]
#[test]
fn an_engine_behind_a_wrapper_is_checked_again_when_what_it_starts_has_changed() {
    let folder = Folder::new();
    let build = |arguments| folder.write("engine.sh", &format!("exec {} {arguments}", word(&crate::FAULTY_ENGINE)));
    folder.write("wrapper.sh", "name=engine; . ./$name.sh");
    folder.write("suite.epd", "4k3/P7/8/8/8/8/8/4K3 w - - ;D2 41");
    let line = "verify suite.epd --engine 'sh wrapper.sh' --format json --resume run.json";
    build("");
    folder.run(&format!("{line} --output run.json")).exits(0);
    assert_eq!(folder.run(line).exits(0).summary()["resumed"], 1);
    build("--fault underpromotion");
    folder.run(line).exits(1);
}

#[cfg(unix)]
#[test]
#[ignore = "needs python3"]
fn language_python_is_checked_again_when_an_installed_package_has_changed() {
    let (folder, packages) = (Folder::new(), Folder::new());
    let install = |arguments| {
        let start = format!("exec {} {arguments}", word(&crate::FAULTY_ENGINE));
        packages.write("rules.py", &format!("import os; os.execvp('sh', ['sh', '-c', {start:?}])"));
    };
    folder.write("engine.py", "import rules");
    folder.write("suite.epd", "4k3/P7/8/8/8/8/8/4K3 w - - ;D2 41");
    let line = "verify suite.epd --engine 'python3 engine.py' --format json --resume run.json";
    let run = |line: &str| Run::of(command(line).current_dir(folder.path(".")).env("PYTHONPATH", packages.path(".")));
    install("");
    run(&format!("{line} --output run.json")).exits(0);
    assert_eq!(run(line).exits(0).summary()["resumed"], 1);
    install("--fault underpromotion");
    run(line).exits(1);
}

#[test]
fn a_failed_game_can_be_run_again_and_is_tried_first_after_a_rebuild() {
    let folder = Folder::new();
    let line = |engine: &str| format!("verify --max-nodes 100 -j 1 --fail-fast --format json {}", faulty(engine));
    folder.run(&format!("{} --failed failed.epd --output run.json", line("--fault always-queens"))).exits(1);
    folder.run(&format!("{} failed.epd", line("--fault always-queens"))).exits(1);
    folder.run(&format!("{} failed.epd", line(""))).exits(0);
    let again =
        folder.run(&format!("{} --resume run.json", line("--fault always-queens --fault omits-zeros"))).exits(1);
    assert_eq!(again.records().len(), 1);
}

#[test]
fn time_is_a_cap_or_else_is_used_up() {
    let run = |time: &str| plyforge(&format!("verify --max-nodes 50 --format json {time} {}", faulty("")));
    let whole = run("").exits(0).summary();
    let none = run("--time 0.000001").summary();
    assert!(none["claims"]["capped"].as_u64() > Some(500) && none["records"] == whole["records"], "{none}");
    let longer =
        |seconds| run(&format!("--time {seconds}")).exits(0).summary()["passed"].as_u64() > whole["passed"].as_u64();
    assert!([2, 10, 60].into_iter().any(longer));
}

#[test]
fn bisect_sends_its_moves() {
    let line = "bisect --moves 'e4 a6 e5 d5 exd6' --depth 1";
    let run = plyforge(&format!("{line} {}", faulty("--fault en-passant-read-as-plain"))).exits(1);
    assert!(run.stdout.starts_with("moves: "), "{run:#?}");
    plyforge(&format!("{line} {}", faulty("--dialect fen-last"))).exits(4);
}
