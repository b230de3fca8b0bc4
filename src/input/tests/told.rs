//! Files that the user explains, and the fields that nobody does.

use super::*;

fn with_columns(text: &str, columns: &str) -> Vec<String> {
    let columns = columns.split(',').map(|rename| parse_rename(rename).unwrap()).collect();
    outline(&read_as(text, ReadOptions { columns, ..ReadOptions::default() }))
}

fn with_patterns(text: &str, patterns: &[&str]) -> Vec<String> {
    let patterns = patterns.iter().map(|pattern| parse_pattern(pattern).unwrap()).collect();
    outline(&read_as(text, ReadOptions { patterns, ..ReadOptions::default() }))
}

#[test]
fn columns_name_the_fields_of_tables_and_json() {
    for text in ["pos;the move\n@S;e4", r#"{"pos": "@S", "the move": "e4"}"#, r#"[{"POS": "@S", "the move": ["e4"]}]"#]
    {
        assert_eq!(with_columns(text, "fen=pos,bm=the move"), ["@S bm e4;"], "{text}");
    }
    assert_eq!(with_columns(r#"{"a": {"p": "@S"}, "b": {"n": 20}}"#, "fen=a.p,D1=b.n"), ["@S ;D1 20"]);
    assert_eq!(with_columns(r#"{"games": [{"text": "Nf3 Nf6 Ng1 Ng8"}]}"#, "moves=text"), ["@S hmvc 4; fmvn 3;"]);
    assert_eq!(with_columns("fen,after,move\n@S,@K,Kd1", "fen=after,ignore=move"), ["@K"]);
    assert_eq!(with_columns("fen,best\n@S,e4\n@K,Kd1", "bm=bset"), ["error columns at 1"]);
    assert!(parse_rename("position").is_err() && parse_rename("colour=c").is_err());
}

#[test]
fn a_pattern_reads_any_line() {
    let pair = ["{fen} {depth} {nodes}"];
    assert_eq!(with_patterns("# suite\n@K\t1  5\n\n@S 2 400", &pair), ["@K ;D1 5", "@S ;D2 400"]);
    assert_eq!(
        with_patterns("@S 2 400\n@S\n@S 2\n@S 2 x", &pair)[1..],
        ["error pattern at 2", "error pattern at 3", "error count at 4"]
    );
    assert_eq!(
        with_patterns("Title\n{a b} <@S> e4 d4 (7)", &["{{{id}}} <{fen}> {bm} ({_})"]),
        ["@S bm e4 d4; id \"a b\"; [title]"]
    );
    let log = "go @S\n1: 20\nok\n2: 400\ngo @K\n1: 5";
    assert_eq!(with_patterns(log, &["go {fen}", "{depth}: {nodes}", "{_}"]), ["@S ;D1 20 ;D2 400", "@K ;D1 5"]);
    assert_eq!(
        with_patterns("n=20\n@S\nn=5\n@K\nn=1", &["n={D1}", "{fen}"]),
        ["@S ;D1 20", "@K ;D1 5", "error no-position at 5"]
    );
    assert!(["", "{fen", "{a}{b}"].iter().all(|pattern| parse_pattern(pattern).is_err()));
}

#[test]
fn a_line_that_nearly_fits_in_many_ways_is_given_up() {
    let line = format!("@S {}", "a ".repeat(100_000));
    assert_eq!(with_patterns(&line, &["{fen} {_} {_} {_} {_} {_} b"]), ["error pattern at 1"]);
}

#[test]
fn an_unused_field_that_looks_like_a_claim_is_named() {
    for (text, name, kind) in [
        ("fen,answer\n@S,Nf3", "'answer'", "unchecked-play"),
        (r#"{"fen": "@S", "line": ["e2e4", "e7e5"]}"#, "'line'", "unchecked-play"),
        ("fen,goal\n@S,#2", "'goal'", "unchecked-play"),
        ("fen,depth,nodes,game\n@S,1,20,Atomic", "'game'", "unchecked-field"),
        ("fen,variant\n@S,Najdorf", "'variant'", "unchecked-field"),
        ("puzzleid,fen,moves,solution\n1,@S,e4 e5,d5", "'solution'", "unchecked-play"),
        ("@S; #2", "'#2'", "unchecked-play"),
        ("@S|e2e4|35", "'e2e4'", "unchecked-play"),
    ] {
        let first_move = Some(FirstMove::Opponent);
        let [entry] = &read_as(text, ReadOptions { first_move, ..ReadOptions::default() })[..] else {
            panic!("{text}")
        };
        assert!(
            entry.source.warnings.iter().any(|it| it.kind == kind && it.message.contains(name)),
            "{text}: {entry:?}"
        );
    }
    assert_reads("fen,eco,player,square,variant\n@S,B05,Bob,e5,standard", &["@S"]);
}
