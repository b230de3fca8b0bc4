//! JSON of any shape.

use super::*;

#[test]
fn records_are_found_at_any_nesting() {
    for text in [
        r#"{"meta": {"count": 2, "tags": ["x"]}, "groups": [{"a": {"fens": ["@S"]}}, [[{"FEN": "@K"}]]]}"#,
        "{\n\"fen\": \"@S\"\n}\n{\n\"board\": \"@K\"\n}",
        r#"{"fen": "@S", "children": [{"fen": "@K"}]}"#,
    ] {
        assert_reads(text, &["@S", "@K"]);
    }
    assert_reads(r#"{"a": "@S", "version": "1", "b": "@K"}"#, &["@S id \"a\";", "@K id \"b\";"]);
    assert_reads(r#"{"startpos": {"fen": "@S", "D1": 20}}"#, &["@S ;D1 20 ;id \"startpos\""]);
    assert_reads(r#"{"@S": [20], "@K": {"depth": 1, "nodes": 5}}"#, &["@S ;D1 20", "@K ;D1 5"]);
    assert_reads(r#"{"fen": "@S", "tags": ["startpos", "easy"]}"#, &["@S"]);
    assert_reads(r#"{"position": {"fen": "@S"}, "perft": {"1": 20}}"#, &["@S ;D1 20"]);
}

#[test]
fn counts_are_found_in_maps_and_lists() {
    for counts in [
        r#""depths": {"1": "20", "2": "400"}"#,
        r#""counts": [20, 400]"#,
        r#""nodes": ["20", "400"], "depth": 2"#,
        r#""depths": [2, 1], "nodes": [400, 20]"#,
        r#""perft": [[1, 20], [2, 400]]"#,
        r#""results": ["D1 20", "D2 400"]"#,
        r#""expected": {"1": {"nodes": 20}, "2": {"nodes": 400}}"#,
        r#""results": {"perft": {"d1": 20, "d2": 400}}"#,
        r#""a": {"b": [{"depth": 1, "nodes": 20}, {"c": {"perft2": 400}}]}"#,
        r#""line": "D1 20; D2 400", "search": {"depth": 30, "nodes": 7}"#,
    ] {
        assert_reads(&format!(r#"{{"fen": "@S", {counts}}}"#), &["@S ;D1 20 ;D2 400"]);
    }
}

#[test]
fn keys_from_zero_are_depths_or_places_as_the_first_count_shows() {
    assert_reads(r#"{"fen": "@S", "depths": {"0": 20, "1": 400}}"#, &["@S ;D1 20 ;D2 400 [guessed-layout]"]);
    assert_reads(r#"{"fen": "@S", "depths": {"0": 1, "1": 20}}"#, &["@S ;D0 1 ;D1 20"]);
    assert_reads(r#"{"fen": "@S", "counts": [1, 20]}"#, &["@S ;D0 1 ;D1 20"]);
    let one_move = "k7/8/1K6/8/8/8/8/8 b - - 0 1";
    let shifted = format!("{one_move} ;D1 1 ;D2 5 [guessed-layout]");
    assert_reads(&format!(r#"{{"fen": "{one_move}", "depths": {{"0": 1, "1": 5}}}}"#), &[&shifted]);
}

#[test]
fn what_looks_like_a_claim_and_is_not_read_is_named() {
    for (text, name) in [
        (r#"{"fen": "@S", "data": {"1": 20}}"#, "'data'"),
        (r#"{"fen": "@S", "totals": [20, 400]}"#, "'totals'"),
        (r#"{"fen": "@S", "answer": {"bm": "e4"}}"#, "'answer'"),
        (r#"{"fen": "@S", "D1": 20, "divide": {"e2e4": 1}}"#, "'divide'"),
        (r#"{"fen": "@S", "D1": 20, "cross_checks": 0}"#, "'cross_checks'"),
        (r#"{"fen": "@S", "D1": 20, "D2": 400, "captures": 0}"#, "'captures'"),
        (r#"{"a": {"fen": "@S", "D1": 20}, "b": {"D1": 5}}"#, "'b'"),
        (r#"{"fens": ["@S"], "nodes": [20]}"#, "'nodes'"),
        (r#"{"fen": "@S", "counts": [20, "many"]}"#, "'counts'"),
        (r#"{"fen": "@S", "mate": "1 0"}"#, "'mate'"),
        ("fen,depth,total\n@S,1,20", "'total'"),
        ("fen,depth,move,nodes\n@S,1,e2e4,1", "'move'"),
        ("fen,counts\n@S,20 400", "'counts'"),
    ] {
        let [Entry { source, content }] = &read(text)[..] else { panic!("{text}") };
        let said = content.as_ref().err().or(source.warnings.first()).unwrap_or_else(|| panic!("{text}"));
        assert!(said.message.contains(name), "{text}: {said}");
    }
}

#[test]
fn a_comment_is_named_as_the_cause() {
    for text in ["// suite\n[\n{\"fen\": \"@S\"},\n\"@K\"\n]", "[\n// suite\n\"@K\"\n]"] {
        let [entry] = &read(text)[..] else { panic!("{text}") };
        assert!(entry.content.as_ref().unwrap_err().message.contains("comment") && entry.source.line == Some(2));
    }
}

#[test]
fn lists_and_nesting_are_bounded() {
    assert_reads(&format!("[{}0]", "0,".repeat(100_000)), &["error no-record at 0"]);
    assert_reads(&format!(r#"{{"fen": "@S", "counts": [{}0]}}"#, "0,".repeat(5000)), &["error limit at 1"]);
    let nested = |inside: &str| format!("{}{inside}{}", "[".repeat(100_000), "]".repeat(100_000));
    assert_reads(&nested("\"@S\""), &["error limit at 1"]);
    assert_reads(&format!(r#"{{"fen": "@S", "a": {}}}"#, nested("1")), &["error limit at 1"]);
}
