//! However an engine wants to be asked, a sound one is cleared and a faulty one diagnosed.

use serde_json::{Value, json};

use crate::common::{KIWIPETE, Run, START, plyforge, plyforge_with_input, word};
use crate::faulty;

const RANK_PIN: &str = "8/8/8/K2pP2r/8/8/8/7k w - d6 0 1";
const STALEMATE: &str = "7k/5Q2/8/8/8/8/8/K7 b - - 0 1";
const PROMOTIONS: &str = "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1";

fn verify(flags: &str, engine: &str, suite: &str) -> Run {
    plyforge_with_input(&format!("verify - --jobs 2 --format json {flags} {}", faulty(engine)), suite)
}

fn is_judged_rightly(engine: &str, flags: &str, protocol: &str) {
    let suite = format!("{KIWIPETE} ;D1 48 ;D3 97862\n{STALEMATE} ;D1 0\n{PROMOTIONS} ;D2 496\n{RANK_PIN} ;D3 528\n");
    let summary = verify(flags, engine, &suite).exits(0).summary();
    assert_eq!((&summary["passed"], &summary["protocol"]), (&json!(4), &json!(protocol)));

    let run =
        verify(flags, &format!("{engine} --fault en-passant-rank"), "8/3p4/8/K3P2r/8/8/8/7k b - - 0 1 ;D2 72").exits(1);
    let diagnosis = &run.records()[0]["diagnosis"];
    let title = "generation: extra en passant capture that exposes the king along a rank";
    assert!(diagnosis["title"].as_str().unwrap().starts_with(title), "{diagnosis:#}");
    assert_eq!(diagnosis["minimal"]["fen"], RANK_PIN);
}

macro_rules! dialects {
    ($($test:ident: $protocol:literal;)*) => {
        $(#[test]
        fn $test() {
            is_judged_rightly(&format!("--dialect {}", stringify!($test).replace('_', "-")), "", $protocol);
        })*
    };
}

dialects! {
    bare: "perft";
    no_total: "perft";
    no_handshake: "go-perft";
    perftree: "perftree";
    new_game: "perft";
    fen_last: "perft-fen";
    fen_first: "perft-fen";
    perft_depth: "perft-depth";
    info: "perft";
    drops_ping: "perft";
    unflushed: "go-perft";
    flushes_when_ready: "perft";
    each_depth: "perft";
    dots: "perft";
    spaces: "perft";
    chatty: "perft";
    rounds: "perft";
    stderr: "perft";
    odd_spelling: "perft";
    xboard: "xboard";
    console: "perft";
}

#[test]
fn a_late_total_for_a_stalemate_is_not_taken_for_the_next_answer() {
    let line = format!("verify - --jobs 1 --format json {}", faulty("--dialect unflushed"));
    let run = plyforge_with_input(&line, format!("{STALEMATE} ;D1 0\n{PROMOTIONS} ;D2 496\n"));
    assert_eq!(run.exits(0).summary()["passed"], 2);
}

#[cfg(unix)]
#[test]
fn a_script_that_ends_only_after_the_greeting_was_given_up_on_is_still_tried_with_arguments() {
    let script = format!(
        "[ $# = 0 ] && read -r line && sleep 0.3; exec {} --dialect perftree \"$@\"",
        word(&crate::FAULTY_ENGINE)
    );
    let engine = shell_words::join(["sh", "-c", &script, "sh"]);
    let line = format!("verify - --format json --engine {}", shell_words::quote(&engine));
    assert_eq!(plyforge_with_input(&line, RANK_PIN).exits(0).summary()["protocol"], "perftree");
}

#[test]
fn a_command_with_placeholders_is_run_for_each_question() {
    is_judged_rightly("--dialect flags --fen {fen} --depth {depth}", "", "command");
    let cause = |moves: &str| {
        let engine =
            faulty(&format!("--dialect flags --fen {{fen}} --depth {{depth}} {moves} --fault right-after-capture"));
        let run = plyforge(&format!("bisect '4k2r/5N2/8/8/8/8/8/4K3 w k - 0 1' -d 2 --format json {engine}")).exits(1);
        run.records()[0]["cause"].clone()
    };
    assert_eq!([cause("--moves {moves}"), cause("")], ["make", "make_or_unmake"]);
}

#[test]
fn flags_give_what_cannot_be_found_out_and_come_back_in_the_report() {
    let flags = "--init 'debug on' --ask 'tally {depth} from {fen}'";
    is_judged_rightly("--dialect private", flags, "ask");
    let record = verify(flags, "--dialect private --fault en-passant-rank", RANK_PIN).records().remove(0);
    assert_eq!(record["diagnosis"]["commands"], json!(["debug on", format!("tally 1 from {RANK_PIN}")]));
    assert!(record["engine"].as_str().unwrap().contains("tally {depth}"), "{record:#}");
    let again = record["diagnosis"]["reproduce"].as_str().unwrap().strip_prefix("plyforge ").unwrap();
    assert!(plyforge(again).exits(1).stdout.contains("Extra:      e5d6"));
}

fn gets_no_verdict(flags: &str, engine: &str, expected: &[&str]) {
    let run = verify(flags, engine, START).exits(2);
    assert_eq!((run.records().len(), &run.summary()["protocol"]), (0, &Value::Null));
    assert!(expected.iter().all(|text| run.stderr.contains(text)), "{}", run.stderr);
}

#[test]
fn an_engine_with_no_perft_is_offered_the_scaffold() {
    gets_no_verdict("", "--dialect no-perft", &["> go perft 2", "It starts a search", "plyforge scaffold", "--ask"]);
}

#[test]
fn a_silent_program_gets_no_verdict() {
    gets_no_verdict("", "--dialect silent", &["It gives no count", "`uci`"]);
}

#[test]
fn counts_that_do_not_follow_the_position_the_depth_or_the_digits_get_no_verdict() {
    for (dialect, shown) in
        [("ignores-position", "searched: 400"), ("inner-nodes", "Nodes: 30"), ("always-rounds", "10 k")]
    {
        gets_no_verdict(
            "--protocol perft",
            &format!("--dialect {dialect}"),
            &["> position fen", shown, "does not give this count"],
        );
    }
}

#[test]
fn a_command_that_lacks_its_placeholders_is_told_of_them() {
    gets_no_verdict("", "--dialect flags", &["usage:", "--depth {depth}"]);
}

#[test]
fn bad_flags_are_refused_before_the_engine_is_asked() {
    gets_no_verdict("--ask perft", "", &["--ask needs {depth}"]);
    gets_no_verdict("", "--dialect flags --fen {fen}", &["both {fen} and {depth}"]);
    assert!(verify("--init 'a\nquit'", "", START).exits(2).stderr.contains("line break"));
}

#[test]
fn a_fault_that_shows_in_the_start_position_or_everywhere_is_still_diagnosed() {
    for (engine, title) in [
        ("--fault no-double-push", "generation: missing double pawn push"),
        ("--dialect bare --fault no-double-push", "generation: missing double pawn push"),
        ("--fault king-twice", "generation: duplicated king move"),
    ] {
        assert_eq!(verify("", engine, START).exits(1).records()[0]["diagnosis"]["title"], title);
    }
}

#[test]
fn a_crash_deeper_down_does_not_hide_a_wrong_move_list() {
    for counts in [";D3 528", ";D1 6 ;D2 78 ;D3 528"] {
        let run =
            verify("", "--fault en-passant-rank --fault crash-at-depth-3", &format!("{RANK_PIN} {counts}")).exits(1);
        let diagnosis = &run.records()[0]["diagnosis"];
        assert_eq!((&diagnosis["extra"], &diagnosis["also"]["cause"]), (&json!(["e5d6"]), &json!("crash")));
        assert_eq!(run.summary()["faults"].as_array().unwrap().len(), 2);
    }
    let text =
        plyforge(&format!("bisect '{RANK_PIN}' -d 3 {}", faulty("--fault en-passant-rank --fault crash-at-depth-3")));
    assert!(text.stdout.starts_with("generation: ") && text.stdout.contains("Also, deeper down: crash"), "{text:#?}");
}

#[test]
fn a_script_that_cannot_castle_in_chess960_is_not_blamed_for_it() {
    let run = verify("", "--dialect perftree", &format!("{START}\n4k3/8/8/8/8/8/8/5K1R w H - 0 1")).exits(4);
    assert_eq!(run.records()[1]["status"], "skipped");
}

#[test]
fn the_log_has_the_whole_conversation_and_replaces_only_a_log() {
    let folder = tempfile::tempdir().unwrap();
    let (log, suite) = (folder.path().join("log"), folder.path().join("suite.epd"));
    for _ in 0..2 {
        plyforge(&format!("bisect '{RANK_PIN}' -d 1 --log {} {}", word(&log), faulty("--fault en-passant-rank")))
            .exits(1);
    }
    let text = std::fs::read_to_string(log).unwrap();
    assert_eq!(text.matches("\n1 $ ").count(), 1);
    for line in ["\n1 > uci\n", "\n1 < uciok\n", &format!(" > position fen {RANK_PIN}\n"), "\n2 $ ", " < e5d6: 1\n"] {
        assert!(text.contains(line), "{line}\n{text}");
    }
    std::fs::write(&suite, START).unwrap();
    let run = plyforge(&format!("verify {0} --log {0} {1}", word(&suite), faulty(""))).exits(2);
    assert!(run.stderr.contains("would overwrite") && std::fs::read_to_string(suite).unwrap() == START, "{run:#?}");
}
