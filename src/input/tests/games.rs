//! PGN, and games in the cells of tables.

use super::*;
use crate::chess::Position;
use crate::chess::random::Rng;
use crate::notation::san;

/// After 1. e4 e5.
const OPEN: &str = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - hmvc 0; fmvn 2;";
/// After 1. d4.
const CLOSED: &str = "rnbqkbnr/pppppppp/8/8/3P4/8/PPP1PPPP/RNBQKBNR b KQkq -";
const BACK_RANK: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w - -";
const MATED: &str = "R5k1/5ppp/8/8/8/8/8/4K3 b - - hmvc 1; fmvn 1;";

fn read_with(text: &str, pgn_positions: Option<PgnPositions>, puzzles: bool) -> Vec<String> {
    let purpose = if puzzles { Purpose::Solving } else { Purpose::Counting };
    let options = ReadOptions { pgn_positions, purpose, ..ReadOptions::default() };
    outline(&Entries::from_bytes("suite", expand(text).into(), options).collect::<Vec<_>>())
}

#[test]
fn every_way_of_writing_a_game_gives_its_last_position() {
    for game in [
        "[Event \"?\"]\n[Result \"*\"]\n\n1. e4 e5 *",
        "[Event \"?\"] [ Result \"1-0\" ] 1.e4 1...e5 1-0",
        "[Event \"?\"]\n\n[Date \"????.??.??\"]\n1 e4\n\n1. ... e5",
        "1. e4 e5",
        "e2e4 e7e5",
        "% escaped\n; remark\n{ before }\n[Event \"?\"]\n{ first } 1. e4 e5 ½-½ { after }",
        "1. e4! $1 {a (comment\n[%clk 0:03:00] 1-0; } 1... e5?!$14 +- ; rest { of line\n%2. d4\n1/2-1/2",
        "1. e4 (1. d4 d5 {)} (1... Nf6 1-0) 2. c4) (1.Zz9)e5(1...c5)*",
        "[Annotator \"a \\\"] b\"]\n[Source \"\\\"]\n[Title \"\"quoted\"\"]\n\n1. e4 e5 0-1",
    ] {
        assert_reads(game, &[OPEN]);
    }
}

#[test]
fn games_end_without_results_or_tags() {
    for games in [
        "[Result \"*\"]\n1. e4 e5\n[Result \"*\"]\n1. d4",
        "[Result \"*\"]\n1. e4 e5 *[Result \"*\"] 1. d4 *",
        "1. e4 e5 1-0 1. d4 0-1",
        "1. e4\ne5\n1. d4",
        "[Result \"*\"]\n\n1. e4 e5\n\n1. d4",
        "e4 e5\nd4",
    ] {
        assert_reads(games, &[OPEN, CLOSED]);
    }
    assert_reads("[FEN \"@K\"]\n[FEN \"@S\"]\n[Event \"?\"]\n\n[Event \"?\"]\n*", &["@K", "@S", "@S"]);
}

#[test]
fn a_fault_fails_its_game_on_its_line_and_the_next_is_read() {
    for (game, error) in [
        ("\n1. e4 e5\n2. Ke3 {\n[%eval 1]} Nf6 1-0", "error illegal-move at 4"),
        ("1. Nf3 a6 2. d3 a5 3. Nd2", "error ambiguous-move at 2"),
        ("1. e4 { never closed\ne5 *", "error pgn at 2"),
        ("1. e4 ( 1. d4 *", "error pgn at 1"),
        ("1. e4 ) e5 *", "error illegal-move at 2"),
        ("[Site \"cut\n1. e4 *", "error pgn at 2"),
        ("[FEN \"8/8 w\"]\n1. e4 *", "error fen at 2"),
        ("[Variant \"Atomic\"]\n1. e4 *", "error variant at 2"),
        ("1. e4 f5 2. Qh5+ -- *", "error illegal-move at 2"),
        (&"Nf3 Nf6 Ng1 Ng8 ".repeat(5001), "error limit at 2"),
    ] {
        assert_reads(&format!("[Event \"?\"]\n{game}\n\n[Event \"?\"]\n1. d4 *"), &[error, CLOSED]);
    }
}

#[test]
fn games_and_other_records_may_share_a_file() {
    assert_reads("@K\n[Round \"?\"]\n1. d4 {\n@S } *\n@K", &["@K", CLOSED, "@K"]);
    assert_reads("a\nb\nc\nd\n[Round \"?\"]\n1. d4", &["error fen at 4 [title] [title] [title]", CLOSED]);
    assert_reads("[Round \"?\"]\n@K", &["error pgn at 2", "@K"]);
}

#[test]
fn a_null_move_passes_the_turn() {
    let passed = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR b KQkq - hmvc 1; fmvn 1; [null-move]";
    assert_reads("[Round \"?\"] 1. -- *\n[Round \"?\"] 1. Z0 *", &[passed, passed]);
}

#[test]
fn the_variant_may_follow_the_fen() {
    let game = "[FEN \"1r2k3/8/8/8/8/8/8/4KR2 w Kq - 0 1\"]\n[Variant \"fischerandom\"]\n1. O-O O-O-O *";
    assert_reads(game, &["2kr4/8/8/8/8/8/8/5RK1 w - - hmvc 2; fmvn 2;"]);
}

#[test]
fn the_id_comes_from_the_tags_that_are_known() {
    let id = |tags: &str| read(&format!("\n{tags}\n*")).remove(0).source.label();
    let tags = r#"[Event "E \"1\""] [Site "?"] [Date "2001.??.??"] [Round "3"] [White "A"] [Black "B"] [ECO "C20"]"#;
    assert_eq!(id(tags), "suite:2 (A - B, E \"1\", 2001, round 3)");
    assert_eq!(id(r#"[White "?"] [Eco "C20"] [Opening "King's pawn"]"#), "suite:2 (C20, King's pawn)");
}

#[test]
fn the_option_chooses_the_positions() {
    assert_eq!(read_with("1. d4 *", Some(PgnPositions::First), false), ["@S"]);
    let all = read_with("[Event \"a\"] 1. d4 *\n1. e9 *\n[FEN \"@K\"]", Some(PgnPositions::All), false);
    let second = format!("{CLOSED} id \"a, ply 1\";");
    assert_eq!(all, ["@S id \"a, ply 0\";", &second, "error illegal-move at 2", "@K id \"ply 0\";"]);
}

#[test]
fn a_set_up_position_is_a_puzzle_for_those_who_solve_them() {
    let game = format!("[FEN \"{BACK_RANK}\"] 1. Ra8# *");
    assert_eq!(read_with(&game, None, true), [format!("{BACK_RANK} bm Ra8#; dm 1; pv Ra8#; puzzle;")]);
    assert_eq!(read_with(&game, Some(PgnPositions::Last), true), [MATED]);
    assert_eq!(read_with(&game, None, false), [MATED]);
    assert_eq!(read_with("[FEN \"@S\"] 1. d4 *", None, true), [CLOSED]);
    let rated = read_with("[PuzzleRating \"900\"] [Themes \"fork, pin\"] [FEN \"@K\"] Kd1 *", None, true);
    assert_eq!(rated, ["@K bm Kd1; pv Kd1; puzzle; rating 900; themes \"fork pin\";"]);
    let key_only = read_with("[White \"Mate in two\"] [FEN \"@K\"] 1. Kd1 *", None, true);
    assert_eq!(key_only, ["@K bm Kd1; dm 2; pv Kd1; puzzle; id \"Mate in two\";"]);
}

#[test]
fn a_position_knows_how_often_it_has_occurred() {
    let options = ReadOptions { pgn_positions: Some(PgnPositions::All), ..ReadOptions::default() };
    let entries = Entries::from_bytes("suite", "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8 e4".into(), options);
    let occurrences: Vec<u32> = entries.filter_map(|entry| entry.content.unwrap().claims.occurrences).collect();
    assert_eq!(occurrences, [1, 1, 1, 1, 2, 2, 2, 2, 3, 1]);
}

#[test]
fn random_games_are_read_back() {
    let mut rng = Rng::new(16);
    for _ in 0..100 {
        let (mut position, mut text) = (Position::start(), "[Event \"?\"]\n".to_owned());
        while let Some(played) = rng.pick(&position.legal_moves()).filter(|_| !rng.one_in(150)) {
            text += &san::write(&position, played);
            text += [" ", "\n", " {e4\n} ", "(a3 (h3))", "!? $3 ", " 7. "][rng.below(6)];
            position = position.after(played);
        }
        let [entry] = &read(&text)[..] else { panic!("{text}") };
        assert_eq!(entry.content.as_ref().map(|record| record.position), Ok(position), "{text}");
    }
}

#[test]
fn a_column_of_moves_with_no_fen_is_a_game() {
    let named = format!("{CLOSED} id \"a\";");
    assert_reads("eco\tname\tpgn\nX00\ta\t1. d4\nX01\tSan\t1. d5", &[&named, "error illegal-move at 3"]);
    assert_reads("white,uci\nSan,e2e4 e7e5", &[OPEN]);
    assert_reads("moves\nd2d4", &[CLOSED]);
    assert_reads(r#"[{"name": "a", "moves": ["d4"]}, {"pgn": "[Round \"?\"]\n1. e4 e5 *"}]"#, &[&named, OPEN]);
    assert_reads("moves,depth,nodes\n,1,20\nd4,1,20", &["@S ;D1 20", &format!("{CLOSED} 0 1 ;D1 20")]);
}

#[test]
fn moves_beside_a_fen_are_never_dropped_in_silence() {
    let counted = format!("{CLOSED} 0 1 ;D1 20");
    assert_reads("fen,moves,depth,nodes\n@S,d2d4,1,20\n@S,d2d5,1,20", &[&counted, "error illegal-move at 3"]);
    assert_reads(r#"{"fen": "@S", "moves": ["d2d4"], "perft": [20]}"#, &[&counted]);
    assert_reads(r#"{"fen": "@S", "moves": "d2d4", "data": {"D1": 20}}"#, &[&counted]);
    assert_reads("fen,moves,bm\n@S,d4,d5", &[&format!("{CLOSED} bm d5;")]);
    assert_reads("fen,moves\n@S,d4\n@S,d5\n@S,20", &[CLOSED, "@S [unchecked-play]", "@S [unchecked-play]"]);
    // These are the moves that led to the FEN.
    assert_reads(&format!("pgn,epd\n1. d4 d5,{CLOSED}"), &[CLOSED]);
    assert_reads(r#"{"fen": "@K", "legal_moves": 2, "moves": ["e1d1", "e1f1"]}"#, &["@K"]);
}

#[test]
fn a_mate_that_is_stated_is_claimed() {
    let solved = format!("{BACK_RANK} bm Ra8#; dm 1; pv Ra8#; puzzle;");
    for rest in
        [r#""type": "Mate in One", "moves": "a1-a8""#, r#""mate_in": 1, "moves": ["Ra8"]"#, r#""solution": "Ra8""#]
    {
        assert_reads(&format!(r#"{{"problems": [{{"fen": "{BACK_RANK}", {rest}}}]}}"#), &[&solved]);
    }
    for (text, claim) in [
        ("checkmate in 3", " dm 3;"),
        ("short mateIn2", " dm 2;"),
        ("Black mates in four", " dm -4;"),
        ("Mate in 2 or 3", ""),
        ("stalemate in 2", ""),
        ("mate in time", ""),
    ] {
        assert_reads(&format!(r#"{{"fen": "@K", "title": "{text}"}}"#), &[&format!("@K{claim}")]);
    }
    assert_reads(r#"{"fen": "@K", "title": "Help-mate in 2"}"#, &["error stipulation at 1"]);
    assert_reads(r#"{"fen": "@K", "eval": {"mate": 3}}"#, &["@K [unchecked-field]"]);
    assert_reads(r#"{"type": "Mate in 2", "fens": ["@K"]}"#, &["@K [unchecked-field]"]);
}

#[test]
fn a_caption_and_a_solution_belong_to_the_fen_between_them() {
    let solved = |id: &str| format!("{BACK_RANK} bm Ra8#; dm 1; pv Ra8#; puzzle;{id}");
    let text = format!(
        "A vs B, 2001\n{BACK_RANK}\n1. Ra8#\n\nWhite mates in 1\nC\n{BACK_RANK}\n\nSolution: Ra8\n{BACK_RANK}\nRa8"
    );
    assert_reads(&text, &[&solved(" id \"A vs B, 2001\";"), &solved(" id \"White mates in 1, C\";"), &solved("")]);
    assert_reads(
        "A\n@K\n1. Kd1 Kd8\n2. Kd3\nB\n@K\nKd1",
        &["error illegal-move at 4", "@K bm Kd1; pv Kd1; puzzle; id \"B\";"],
    );
}
