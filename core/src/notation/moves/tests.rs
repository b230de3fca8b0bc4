use super::*;
use crate::chess::random;
use crate::notation::fen::position;
use crate::notation::uci::{self, CastlingStyle};

const CASTLES: &str = "4k3/8/8/8/8/8/8/R3K2R w KQ -";
const PROMOTES: &str = "3r4/4P3/8/8/8/k7/8/4K3 w - -";
const PASSES: &str = "4k3/8/8/3pP3/8/8/8/4K3 w - d6";
const BISHOP_OR_PAWN: &str = "4k3/8/8/8/8/2p5/1P6/4BK2 w - -";

fn uci_of(fen: &str, text: &str) -> Result<String, Diagnostic> {
    parse(&position(fen), text).map(|played| uci::write(played, CastlingStyle::Standard))
}

#[test]
fn every_move_round_trips_in_san_and_uci() {
    for position in random::assorted(5).take(1200) {
        let style = CastlingStyle::of(&position, Default::default());
        for played in position.legal_moves() {
            for text in [san::write(&position, played), uci::write(played, style)] {
                assert_eq!(parse(&position, &text), Ok(played), "{position:?}");
            }
        }
    }
}

#[test]
fn looking_back_from_the_target_finds_what_the_list_of_moves_does() {
    let mut rng = random::Rng::new(6);
    let mut found = 0;
    for position in random::assorted(6).take(1500) {
        for _ in 0..200 {
            let [from, to] = [0; 2].map(|_| crate::chess::Square::new(rng.below(64) as u8).to_string());
            let piece = ["", "", "", "K", "Q", "R", "B", "N"][rng.below(8)];
            let origin = ["", "", &from[..1], &from[1..], &from][rng.below(5)];
            let text = format!("{piece}{origin}{to}{}", ["", "", "", "", "=Q", "=K"][rng.below(6)]);
            let pattern = Pattern::read(&text);
            if let Some(played) = pattern.and_then(|pattern| pattern.find_quickly(&position)) {
                assert_eq!(find_among_all(&position, Word::whole(&text), pattern), Ok(played), "{text} {position:?}");
                found += 1;
            }
        }
    }
    assert!(found > 2000, "{found}");
}

#[test]
fn spellings_of_one_move_are_one_move() {
    for (fen, expected, spellings) in [
        ("startpos", "g1f3", "Nf3|Ngf3|N1f3|Ng1f3|Ng1-f3|g1-f3|g1f3|G1F3|nf3|Nf3+|Nf3#|Nf3!?|Nf3 + |♘f3"),
        ("startpos", "b1c3", "b1c3|B1C3"),
        ("startpos", "e2e4", "e4|Pe4|e2-e4|e4!!"),
        (CASTLES, "e1c1", "O-O-O|0-0-0|o-o-o|OOO|e1c1|e1a1|Ke1-c1|0-0-0+"),
        (CASTLES, "e1g1", "O-O|0-0|e1g1|e1h1"),
        (PROMOTES, "e7e8q", "e8=Q|e8Q|e8q|e7e8q|e8(Q)|e8/Q|e8 = Q +|e7-e8Q"),
        (PROMOTES, "e7d8b", "exd8=B|ed8B|e7xd8B+|e7d8b"),
        (PASSES, "e5d6", "exd6|exd6e.p.|exd6 e.p.|exd6ep|e5:d6|ed6"),
        (BISHOP_OR_PAWN, "b2c3", "bxc3"),
        (BISHOP_OR_PAWN, "e1c3", "Bxc3|Bc3"),
        ("4k3/8/8/8/1b6/2N5/8/4K1N1 w - - 0 1", "g1e2", "Nge2|Ne2"),
    ] {
        for text in spellings.split('|') {
            assert_eq!(uci_of(fen, text).as_deref(), Ok(expected), "{text}");
        }
    }
}

#[test]
fn in_chess960_a_step_of_the_king_comes_before_castling() {
    let position = position("4k3/8/8/8/8/8/8/5K1R w H -");
    assert_eq!(parse(&position, "f1g1").unwrap().wing(), None);
    assert_eq!(parse(&position, "f1h1"), parse(&position, "O-O"));
}

#[test]
fn a_bad_move_lists_the_candidates() {
    for (fen, text, message) in [
        ("4k3/8/8/8/8/8/4K3/R6R w - -", "Rd1", "'Rd1' is ambiguous; candidates: Rad1, Rhd1"),
        (PROMOTES, "e8", "'e8' is ambiguous; candidates: e8=B, e8=N, e8=Q, e8=R"),
        ("startpos", "Nf4", "'Nf4' is an illegal move; candidates: Na3, Nc3, Nf3, Nh3, f4"),
        ("startpos", "Nz9", "'Nz9' is not a move; candidates: Na3, Nc3, Nf3, Nh3"),
        (PASSES, "d6", "'d6' is an illegal move; candidates: exd6"),
        ("k7/2Q5/8/8/8/8/8/K7 b - -", "Kb8", "'Kb8' is an illegal move; black has no legal move"),
    ] {
        assert_eq!(uci_of(fen, text).unwrap_err().message, message);
    }
    assert!(uci_of("startpos", "e2e4q").is_err());
}

#[test]
fn a_line_may_have_numbers_commas_marks_and_a_result() {
    let line = |text| parse_line(&Position::start(), text);
    assert_eq!(line("1. e4 e5, 2.Nf3 ! 2... Nc6 1-0"), line("e2e4 e7e5 g1f3 b8c6"));
    assert_eq!(line("e4 e5 Nf3").unwrap().len(), 3);
    assert_eq!(line("e4 e4").unwrap_err().span, Some(3..5));
}
