//! Small files in the shapes that people really use, each with its right result.

use serde_json::{Value, json};

use crate::common::*;

const BACK_RANK: &str = "2r3k1/5ppp/8/8/8/8/4RPPP/4R1K1 w - -";

fn run(line: &str) -> Run {
    Run::of(command(line).current_dir("tests/input/cases"))
}

fn fields(line: &str, status: i32, name: &str) -> Value {
    run(&format!("{line} --format json")).exits(status).records().iter().map(|record| record[name].clone()).collect()
}

#[test]
fn puzzles_are_scored_for_their_solver() {
    assert_eq!(fields("score opponent-first.pgn --depth 3", 0, "move"), json!(["e2e8"]));
    assert!(
        run("score opponent-first.pgn --depth 1").stderr.contains("the opponent moves first, by mates and results")
    );
    for file in ["pgn-beside-moves.csv", "pgn-hides-moves.csv", "lichess-api.json"] {
        let [record] = &run(&format!("score {file} --depth 1 --format json")).exits(0).records()[..] else { panic!() };
        assert_eq!(json!([record["id"], record["status"], record["move"]]), json!(["p1", "solved", "d8h4"]), "{file}");
    }
}

#[test]
fn a_mate_that_is_as_fast_solves_a_puzzle_and_a_slower_one_does_not() {
    assert_eq!(fields("score equal-mate.pgn --depth 5", 0, "status"), json!(["solved", "solved"]));
    let slow = plyforge_with_input(
        "score - --depth 1 --format json",
        "[FEN \"kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1\"] 1. Ra6 bxa6 2. b7# *",
    );
    assert_eq!(slow.records()[0]["status"], "failed");
}

#[test]
fn claims_of_mate_are_read_and_never_invented() {
    for (file, status, claims) in [
        ("solver-first.json", 0, json!(["holds"])),
        ("white-view-mate.csv", 0, json!(["holds"])),
        ("white-view-mate.csv --scores-from mover", 1, json!(["wrong_length"])),
        ("ce-mate.epd", 1, json!(["wrong_length"])),
        ("stipulation.pgn", 1, json!(["wrong_length", "wrong_length"])),
        ("unforced-line.pgn", 0, json!([null])),
    ] {
        assert_eq!(fields(&format!("mate {file} --max-moves 2"), status, "claim"), claims, "{file}");
    }
}

#[test]
fn what_cannot_be_meant_is_an_error_that_names_the_cause() {
    for (line, cause) in [
        ("mate selfmate.epd --max-moves 2", "the stipulation 's#2'"),
        ("score am-with-points.epd --depth 1", "has Re8+ both as the best move and as one to avoid"),
        ("lint moves-after-result.pgn", "follows the end of a game"),
        ("verify unread-members.json", "the variant 'atomic'"),
    ] {
        let run = run(line).exits(2);
        assert!(run.stderr.contains(cause), "{run:?}");
    }
    assert_eq!(fields("verify unread-members.json", 2, "status"), json!(["error", "fail"]));
}

#[test]
fn records_are_normalized_with_all_that_they_say() {
    let puzzle = format!("{BACK_RANK} bm Re8+; pv Re8+ Rxe8 Rxe8#; puzzle; id \"A caption\";");
    let rated =
        "bm Re8+; dm 2; pv Re8+ Rxe8 Rxe8#; puzzle; id \"p1\"; rating 1200; themes \"mateIn2\"; hmvc 1; fmvn 2;";
    let opened = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - id \"a\";";
    for (file, clean) in [
        ("pipes.fns", puzzle.as_str()),
        ("pipes-with-game.fns", &puzzle),
        ("move-column.csv", &format!("{BACK_RANK} bm Re8+;")),
        ("rating-with-point.csv", &format!("{BACK_RANK} {rated}")),
        ("standard-opcodes.epd", "4k3/8/8/8/8/8/8/4K2R w K - v9 \"a b\"; resign; tcgs 3;"),
        ("leading-comment.pgn", opened),
        ("bad-unused-tag.pgn", opened),
        ("split-tag.pgn", opened),
        ("unquoted-tags.pgn", "2r1R1k1/5ppp/8/8/8/8/5PPP/4R1K1 b - - id \"x\"; hmvc 1; fmvn 1;"),
    ] {
        assert_eq!(run(&format!("lint --normalize --strict {file}")).exits(0).stdout.trim_end(), clean, "{file}");
    }
}

#[test]
fn archives_are_read_whole_or_say_what_is_not() {
    for file in ["streamed.zip", "padded.epd.gz"] {
        assert_eq!(fields(&format!("verify {file}"), 0, "status"), json!(["pass"]));
    }
    let zip = std::fs::read("tests/input/cases/streamed.zip").unwrap();
    for rest in [&b"startpos ;D1 21\n"[..], &zip] {
        let run = plyforge_with_input("verify -", [&zip, rest].concat()).exits(2);
        assert!(run.stderr.contains("other data is joined to the zip"), "{run:?}");
    }
    let mut workbook = zip::ZipWriter::new_stream(Vec::new());
    for name in ["[Content_Types].xml", "xl/workbook.xml"] {
        workbook.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    }
    let run = plyforge_with_input("lint -", workbook.finish().unwrap().into_inner()).exits(2);
    assert!(run.stderr.lines().count() == 1 && run.stderr.contains("save it as CSV"), "{run:?}");
}

#[test]
fn an_unknown_shape_shows_the_flags_that_read_it() {
    for (file, counts) in [
        ("spaces-depth-count.txt", 1),
        ("ragged-counts.csv", 2),
        ("key-value.txt", 1),
        ("engine-log.txt", 1),
        ("count-before-fen.md", 1),
    ] {
        let refusal = run(&format!("verify {file}")).exits(2).stderr;
        let advice = refusal.split("a flag such as ").nth(1).and_then(|rest| rest.split(" reads other").next());
        let told = run(&format!("verify {file} {} --format json", advice.unwrap_or_else(|| panic!("{refusal}"))));
        assert_eq!(told.exits(0).summary()["counts_checked"], counts, "{refusal}");
    }
    let table = format!("pos,the move\n{START},e2e4\n");
    assert!(plyforge_with_input("lint -", table.clone()).stderr.contains("--columns 'fen=pos' reads it as a header"));
    let unread = plyforge_with_input("score - --depth 1 --columns fen=pos", table.clone()).exits(4);
    assert!(unread.stderr.contains("'the move' is not checked") && unread.stderr.contains("--columns 'bm=the move'"));
    plyforge_with_input("score - --depth 1 --columns 'fen=pos,bm=the move'", table).exits(0);
}
