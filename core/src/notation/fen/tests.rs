use super::*;
use crate::chess::random;

const KINGS: &str = "4k3/8/8/8/8/8/8/4K3";

fn reading(text: &str) -> (String, Vec<&'static str>) {
    let (position, warnings) = parse(text, CastlingMode::Auto).unwrap();
    (write(&position), warnings.iter().map(|warning| warning.kind).collect())
}

/// The message, and the text that it points at.
fn refusal(text: &str) -> (String, &str) {
    let error = parse(text, CastlingMode::Auto).unwrap_err();
    (error.message, &text[error.span.unwrap()])
}

#[test]
fn random_positions_round_trip() {
    for position in random::assorted(3).take(5000) {
        assert_eq!(parse(&write(&position), CastlingMode::Auto).unwrap().0, position);
    }
}

#[test]
fn harmless_spelling_is_silent() {
    for (rest, clean) in [
        (" w - -", "w - - 0 1"),
        (" w - - 7", "w - - 7 1"),
        (" b - - 12 13", "b - - 12 13"),
        (" w - - 1 0", "w - - 1 1"),
        ("\tW  -\t- 3 4 ;", "w - - 3 4"),
        ("/ w ---- – 0 1", "w - - 0 1"),
    ] {
        assert_eq!(reading(&format!("{KINGS}{rest}")), (format!("{KINGS} {clean}"), vec![]));
    }
    assert_eq!(reading(&format!("position fen {KINGS} w - -")), reading(&format!("\"{KINGS} w - -\"")));
    assert_eq!(position("StartPos"), Position::start());
}

#[test]
fn guesses_warn() {
    let clean = format!("{KINGS} w - - 1 12");
    assert_eq!(reading(&format!("{KINGS} w - -1 12")), (clean.clone(), vec!["fields-run-together"]));
    assert_eq!(reading(&format!("{KINGS} w - - - 1 12")), (clean.clone(), vec!["extra-dash"]));
    assert_eq!(
        reading(&format!("{KINGS} w K e3 1 12")),
        (clean.clone(), vec!["castling-dropped", "en-passant-dropped"])
    );
    assert_eq!(reading(&format!("{clean} ;D1 5")), (clean, vec!["ignored-text"]));
    assert_eq!(reading(&format!("{KINGS} w - - 6 119060324")).1, ["odd-clock"]);
}

#[test]
fn errors_name_the_cause_and_point_at_it() {
    for (text, cause, place) in [
        ("4k3/8/8/8/8/8/7/4K3 w - -", "rank 2 of the FEN has 7 squares", "7"),
        ("4k3/8/8/8/8/8/88P/4K3 w - -", "rank 2 of the FEN has 17 squares", "88P"),
        ("4k3/8/8/8/8/8/4K3 w - -", "7 ranks", "4k3/8/8/8/8/8/4K3"),
        ("4k3/8/8/8/8/8/3é4/4K3 w - -", "neither a piece", "é"),
        ("4k3/8/8/8/8/8/8/4K3 x - -", "side to move", "x"),
        ("4k3/8/8/8/8/8/8/4K3 w KZ -", "castling", "KZ"),
        ("4k3/8/8/8/8/8/8/4K3 w - e9", "en passant", "e9"),
        ("4k3/8/8/8/8/8/8/4K3 w -", "ends before the en passant", ""),
        ("4k3/8/8/8/8/8/8/4K3 w - - -3 1", "negative", "-3"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 4294967296", "too large", "4294967296"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 1 moves e1e2", "unexpected", "moves e1e2"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 3+3 0 1", "three-check", "3+3"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 1 +0+0", "three-check", "+0+0"),
        ("4k3/8/8/8/8/8/8/4K3[Q] w - -", "crazyhouse", "4k3/8/8/8/8/8/8/4K3[Q]"),
        ("4k3/8/8/8/8/8/8/4K3/Qp w - -", "crazyhouse", "4k3/8/8/8/8/8/8/4K3/Qp"),
        ("P7/8/8/8/8/8/8/4K3 w - -", "black has no king; a pawn stands", "P7/8/8/8/8/8/8/4K3"),
    ] {
        let (message, pointed) = refusal(text);
        assert!(message.contains(cause), "{text}: {message}");
        assert_eq!(pointed, place);
    }
}
