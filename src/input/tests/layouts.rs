//! Blocks, tables, JSON, and the lines around records.

use super::*;

const BOTH: [&str; 2] = ["@S ;D1 20 ;D2 400 ;id \"a\"", "@K ;D1 5 ;id \"b\""];

#[test]
fn blocks() {
    assert_reads("# suite\n\nid a\nepd @S\nperft 1 20\n# deeper\nperft 2 400\n\nid b\nepd @K\nperft 1 5\n", &BOTH);
    assert_reads("name a\nposition fen @S\nperft1 20\nperft2 400\nname b\nposition fen @K\nperft1 5", &BOTH);
    assert_reads("epd @S\nid a\nperft 1 20\n\nperft 2 400\nid b\n@K\nD1 5", &BOTH);
    assert_reads("position startpos moves Nf3 Nf6 Ng1 Ng8\nperft 1 20", &["@S 4 3 ;D1 20"]);
}

#[test]
fn a_damaged_line_fails_its_block() {
    for (block, error) in [
        ("id a\nepd @S\nperft 1 20\nperft 2", "error count at 4"),
        ("id a\nepd @S\nperft 1 20 oops", "error count at 3"),
        ("id a\nepd @S\nprft 1 20\nperft 2 400", "error block at 3"),
        ("id a\nedp @S\nperft 1 20", "error block at 2"),
        ("id a\nperft 1 20", "error no-position at 1"),
        ("perft 1 20\nperft 2 400", "error no-position at 1"),
    ] {
        assert_reads(&format!("{block}\n\nid b\nepd @K\nperft 1 5"), &[error, BOTH[1]]);
    }
    assert_reads("@S ;D1 20\n;D2 400", &["@S ;D1 20", "error no-position at 2"]);
}

#[test]
fn tables() {
    assert_reads("id,fen,D1,D2\na,@S,20,400\nb,\"@K\",5,\n", &BOTH);
    assert_reads("Perft 1\tPerft 2\tName\tFEN\n20\t400\ta\t@S\n5\t\tb\t@K", &BOTH);
    assert_reads("\"FEN\";\"id\";\"note\";1;2\n@S;a;\"x;\n\"\"y\"\"\";20;400\n;;;\n@K;b;;5", &BOTH);
    assert_reads("FEN; counts\n@S; D1 20", &["@S ;D1 20"]);
    assert_reads("depth,nodes,position\n3,\"8,902\",@S", &["@S ;D3 8902"]);
    assert_reads("name,fen,best move,depth,eval\n#1,@S,e2e4,20,35", &["@S bm e4; id \"#1\";"]);
    assert_reads("a,@S,20,400\nb,@K,5", &BOTH);
    assert_reads("\"@S\",\n12. @K", &["@S", "@K id \"12\";"]);
}

#[test]
fn markdown_tables() {
    let table = "| id | FEN | D1 | D2 |\n|:--|---|--:|--|\n| a | `@S` | 20 | **400** |\n";
    assert_reads(&format!("# Suite\n\n{table}\nAnd then:\n\nid | fen | 1\n--- | --- | ---\nb | @K | 5"), &BOTH);
    assert_reads(&format!("{table}startpo ;D1 20"), &[BOTH[0], "error fen at 4"]);
}

#[test]
fn the_wikis_columns_are_claims() {
    let clean = "@S ;D3 8902 ;captures 34 ;en_passant 0 ;discovered_checks 1";
    for text in [
        "fen,depth,nodes,Discovery Checks,E.p.,Captures,Checkmates\n@S,3,8902,1,0,34,-",
        r#"{"fen": "@S", "depth": 3, "nodes": 8902, "stats": {"captures": 34, "ep": 0, "discovered_checks": "1"}}"#,
        r#"{"fen": "@S", "results": {"3": {"nodes": 8902, "captures": 34, "enpassants": 0, "discoveredChecks": 1}}}"#,
        clean,
    ] {
        assert_reads(text, &[clean]);
    }
    let pasted = "@S\n\nDepth \tNodes \tCaptures\n1 \t20 \t0\n3 \t8,902 \t34\n@K";
    assert_reads(pasted, &["@S", "@S ;D1 20 ;captures 0", "@S ;D3 8902 ;captures 34", "@K"]);
    assert_reads("fen,depth,nodes,checks\n@S,3,8902,12.5\n@S,3,,12", &["error count at 2", "error count at 3"]);
}

#[test]
fn a_file_of_chess960_has_one_note() {
    let (odd, usual) = ("r2k3r/8/8/8/8/8/8/4K3 b kq -\n", "@S\n");
    let warnings = |text: String| read(&text).iter().map(|entry| entry.source.warnings.len()).sum::<usize>();
    assert_eq!(warnings([usual, odd, odd, odd].concat().repeat(100)), 1);
    assert_eq!(warnings([odd, usual, usual, usual].concat().repeat(100)), 200);
}

#[test]
fn a_damaged_row_fails_alone() {
    for (row, error) in [
        ("@S,3,8,902", "error table at 2"),
        ("@S,3", "error count at 2"),
        ("@S,,20", "error count at 2"),
        ("@S,1,\"20", "error count at 2"),
        (",1,20", "error no-position at 2"),
    ] {
        assert_reads(&format!("fen,depth,nodes\n{row}\n@K,1,5"), &[error, "@K ;D1 5"]);
    }
    assert_reads("fen,D1,\n@S,20,400", &["error table at 2"]);
    assert_reads("1,20,@S", &["error fen at 1"]);
}

#[test]
fn a_lichess_puzzle_starts_after_the_opponents_move() {
    let header = "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl\n";
    let row = "p1,7k/8/6K1/8/8/8/8/R7 b - - 0 1,h8g8 a1a8,600,80,90,10,mate mateIn1,url\n";
    let puzzle = "6k1/8/6K1/8/8/8/8/R7 w - - bm Ra8#; dm 1; pv Ra8#; puzzle; id \"p1\"; rating 600; themes \"mate mateIn1\"; hmvc 1; fmvn 2;";
    assert_reads(&format!("{header}{row}{header}{row}"), &[puzzle, puzzle]);
    assert_reads(row, &[puzzle]);
    assert_reads(&format!("{header}{}", row.replace("a1a8", "a1b8")), &["error illegal-move at 2"]);
    assert_reads(&format!("{header}{row}{}", row.replace(" a1a8", "")), &[puzzle, "error puzzle at 3"]);
}

#[test]
fn json() {
    let list =
        "[\n {\"depth\": 1, \"nodes\": 20, \"fen\": \"@S\"},\n {\"fen\": \"@K\", \"depth\": 1, \"nodes\": \"5\"}\n]";
    assert_reads(list, &["@S ;D1 20", "@K ;D1 5"]);
    assert_eq!(read(list).iter().map(|entry| entry.source.line).collect::<Vec<_>>(), [Some(2), Some(3)]);
    let results = r#"{"position_name": "a", "position_fen": "@S", "unique_positions": [1, 20], "results": [
        {"position": 0, "depth": 14, "nodes": 61885021521585529237, "contributors": [{"id": 1, "nodes": 7}]}]}"#;
    assert_reads(results, &["@S ;D14 61885021521585529237 ;id \"a\""]);
    let lines = "{\"id\":\"a\",\"fen\":\"@S\",\"perft\":{\"1\":20,\"2\":400}}\n{\"id\":\"b\",\"fen\":\"@K\",\"D1\":5}";
    assert_reads(lines, &BOTH);
    assert_reads(
        r#"{"tests": [{"fen": "4k3\/8\/8\/8\/8\/8\/8\/4K3 w - -", "bm": ["Kd1", "e1f1"]}]}"#,
        &["@K bm Kd1 Kf1;"],
    );
    assert_reads(r#"["@S", "@K"]"#, &["@S", "@K"]);
}

#[test]
fn damaged_json() {
    for (object, error) in [
        (r#"{"fen": "@S", "depth": 1}"#, "count"),
        (r#"{"fen": "@S", "depth": 1, "nodes": 2e1}"#, "count"),
        (r#"{"fen": "@S", "depth": 1, "nodes": 20, "nodes": 21}"#, "count"),
        (r#"{"fen": "@S", "depth": 1, "depth": 2, "nodes": 20}"#, "depth"),
        (r#"{"fen": "@S", "counts": [20, -400]}"#, "count"),
        (r#"{"fen": "@S", "results": [{"depth": 1}]}"#, "count"),
        (r#"{"depth": 1, "nodes": 20}"#, "no-position"),
        ("7", "json"),
    ] {
        assert_reads(&format!("[\n{object},\n\"@K\"]"), &[&format!("error {error} at 2"), "@K"]);
    }
    assert_reads("[\n\"@K\",\n{\"fen\": ", &["error json at 3"]);
    assert_reads("[]", &["error no-record at 0"]);
}

#[test]
fn comments_are_silent_and_a_title_warns() {
    assert_reads("# @K\n// b\n% c\n; d\n\n \t\n@S", &["@S"]);
    assert_reads(
        "Perft suite 2, from https://example.org/a/b/c/d/e/f/g\n@S\nThe end",
        &["@S [title]", "error fen at 3"],
    );
    assert_reads("FEN\n@S", &["@S"]);
    assert_reads("Only a title", &["error no-record at 0"]);
    assert_reads("1. e4 openings\n@S", &["@S [title]"]);
}

#[test]
fn a_damaged_first_record_is_no_title() {
    for first in [
        "rnbqkbnr/pppppppp",
        "rnbqkbnr/pppppppp/8/8 w KQkq - 0 1",
        "rnbqkbnr pppppppp 8 8 8 8 PPPPPPPP RNBQKBNR w KQkq -",
        "startpo ;D1 20",
        "startpo,20,400",
        "garbage bm e4;",
        "x@S",
        "8902",
    ] {
        assert_reads(&format!("{first}\n@K"), &["error fen at 1", "@K"]);
    }
}
