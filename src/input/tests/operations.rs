//! EPD operations.

use super::*;

#[track_caller]
fn assert_cleans(cases: &[(&str, &str)]) {
    for (operations, clean) in cases {
        assert_reads(&format!("@S {operations}"), &[&format!("@S {clean}")]);
    }
}

#[test]
fn semicolons_and_quotes_may_be_missing_or_extra() {
    for operations in [
        "bm e4; id \"a b\";",
        "; bm e4;; id a b",
        "bm e4 id \"a b\"",
        "id \"a b\" bm e4",
        "id a b bm e4",
        "id \"a b; bm e4;",
        "id a b\"; bm e4;",
        "bm bm e4; - id “a b”",
        "BM e4 + ; ID \"a b\"",
    ] {
        assert_cleans(&[(operations, "bm e4; id \"a b\";")]);
    }
    assert_cleans(&[
        ("id \"a; bm d4\"; bm e4;", "bm e4; id \"a; bm d4\";"),
        ("id \"a; c0 \"b\"; bm e4", "bm e4; id \"a\"; c0 \"b\";"),
        ("id \"the \"best\" one\"; bm e4", r#"bm e4; id "the \"best\" one";"#),
        ("id I am here", "id \"I am here\";"),
    ]);
}

#[test]
fn lists_of_moves() {
    assert_cleans(&[
        ("bm e4, d2d4 Ng1-f3!? e4; am c4", "bm e4 d4 Nf3; am c4;"),
        ("bm c4 c3 c0 \"two\"", "bm c4 c3; c0 \"two\";"),
        ("bm e4 # the usual", "bm e4;"),
        ("bm e4 wins", "bm e4; [ignored-text]"),
        ("bm e4; c4;", "bm e4 c4; [guessed-opcode]"),
        ("e4 dm 9", "bm e4; dm 9; [guessed-opcode]"),
        ("bm; id a", "id \"a\"; [unchecked-play]"),
        ("pv 1. d4 d5 2. c4", "pv d4 d5 c4;"),
        ("pv e4 e4 d4; D1 20", ";D1 20 ;pv e4 [pv-cut-short]"),
    ]);
    assert_reads("1k6/P7/8/8/8/8/8/K7 b - - bm Ka8 + ? Kb7", &["1k6/P7/8/8/8/8/8/K7 b - - bm Ka8 Kb7;"]);
    assert_reads("8/P7/8/8/8/k7/8/7K w - - bm a8 = Q + a8 = R +", &["8/P7/8/8/8/k7/8/7K w - - bm a8=Q+ a8=R+;"]);
}

#[test]
fn a_bad_best_move_is_an_error_that_keeps_the_id_and_points_at_the_move() {
    let [Entry { source, content }] = &read("\n@S bm e4 e5; id x")[..] else { panic!() };
    let excerpt = content.as_ref().unwrap_err().excerpt.as_ref().unwrap();
    assert_eq!((source.label().as_str(), &excerpt.text[excerpt.span.clone()]), ("suite:2 (x)", "e5"));
    assert_reads("@S am Zz9\n@S bm e4 Qh", &["error illegal-move at 1", "error illegal-move at 2"]);
}

#[test]
fn mates() {
    assert_cleans(&[
        ("bm #3;", "dm 3;"),
        ("bm #-3;", "dm -3;"),
        ("bm e4 dm 26", "bm e4; dm 26;"),
        ("ce +M2;", "dm 2;"),
        ("ce -M2; dm -2", "dm -2;"),
        ("ce 35;", "ce 35;"),
        ("bm #2; e4; 00:01;", "dm 2; note \"e4\"; note \"00:01\";"),
    ]);
    assert_reads("@S dm x\n@S dm 2; bm #3", &["error mate at 1", "error mate at 2"]);
}

#[test]
fn points() {
    let clean = "c0 \"e4=10, Nf3=3\"; c8 \"10 3\"; c9 \"e2e4 g1f3\";";
    assert_cleans(&[
        ("c0 \"e4=10, Nf3+=3\"", clean),
        ("c0 \"positional scores are: e4=10 Nf3 = 3\"", clean),
        ("c7 \"e4 Nf3\"; c8 \"10 3\"; c9 \"e2e4 g1f3\"", clean),
        ("c0 \"e4=10, e5=7, Nf3=3\"", &format!("{clean} [points-dropped]")),
        ("c0 \"e4=10, Nf3=3\"; c8 \"10\"; c9 \"e2e4 g1f3\"", &format!("{clean} [points-dropped]")),
        ("c0 \"eval=10\"; c9 \"1-0\"", "c0 \"eval=10\"; c9 \"1-0\";"),
    ]);
    let promotion = read("8/P7/8/8/8/k7/8/7K w - - c0 \"a8=Q+=10, a8=N=1\"").remove(0).content.unwrap();
    assert_eq!(promotion.claims.points.iter().map(|&(_, points)| points).collect::<Vec<_>>(), [10, 1]);
}

#[test]
fn clocks_and_free_text() {
    assert_reads("@K hmvc 12; fmvn 13;\n@K 12 13", &["@K hmvc 12; fmvn 13;"; 2]);
    assert_reads("@K hmvc x", &["error clock at 1"]);
    assert_cleans(&[
        ("; PV length: 4", "note \"PV length: 4\";"),
        ("; v=-467", "note \"v=-467\";"),
        ("bm e4; D45 Semi-Slav, 1972", "bm e4; note \"D45 Semi-Slav, 1972\";"),
    ]);
}

#[test]
fn an_extra_dash_warns_and_strict_makes_that_an_error() {
    let line = "4k3/8/8/8/8/8/8/R3K3 w Q - - bm Ra8+;";
    assert_reads(line, &["4k3/8/8/8/8/8/8/R3K3 w Q - bm Ra8+; [extra-dash]"]);
    let strict = Entries::from_bytes("suite", line.into(), ReadOptions { strict: true, ..ReadOptions::default() });
    assert_eq!(outline(&strict.collect::<Vec<_>>()), ["error extra-dash at 1"]);
}

#[test]
fn an_en_passant_square_that_nothing_can_take_is_kept_beside_the_position() {
    let line = "8/8/8/K2pP2r/8/8/8/7k w - d6";
    assert_eq!(read(line)[0].source.position.unwrap().en_passant(), None);
    assert_reads(line, &[line]);
}
