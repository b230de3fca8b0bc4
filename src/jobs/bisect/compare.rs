//! An engine's move list beside ours.

use serde::Serialize;

use super::attempts;
use super::nature::{self, NO_PIECE, Nature};
use crate::chess::{Move, MoveKind, Wing};
use crate::engine::perft::Posed;
use crate::notation::uci::{self, CastlingStyle};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Slip {
    Extra,
    Missing,
    Duplicated,
}

impl Slip {
    pub fn name(self) -> &'static str {
        ["extra", "missing", "duplicated"][self as usize]
    }
}

/// They sort so that the most telling comes first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct WrongMove {
    #[serde(flatten)]
    pub nature: Nature,
    #[serde(rename = "error")]
    pub slip: Slip,
    #[serde(rename = "move")]
    pub text: String,
}

impl WrongMove {
    pub fn new(posed: &Posed, played: Move, slip: Slip, style: CastlingStyle) -> WrongMove {
        let nature = if slip == Slip::Extra {
            nature::of_illegal(posed, played)
        } else {
            nature::of_legal(&posed.position, played)
        };
        WrongMove { nature, slip, text: uci::write(played, style) }
    }
}

pub struct Comparison {
    pub wrong: Vec<WrongMove>,
    /// The legal moves that the engine listed, in its order, each with its count.
    pub matched: Vec<(Move, u128)>,
}

pub fn compare(posed: &Posed, divide: &[(String, u128)], style: CastlingStyle) -> Comparison {
    let legal = posed.position.legal_moves();
    let mut unclaimed: Vec<(Move, [String; 3])> = legal.iter().map(|&played| (played, spellings(played))).collect();
    let (mut wrong, mut matched) = (Vec::new(), Vec::new());
    for (text, nodes) in divide {
        // In Chess960 `f1g1` may be a king's step, and then, a second time, castling.
        let claim =
            (0..3).find_map(|way| unclaimed.iter().position(|(_, names)| names[way].eq_ignore_ascii_case(text)));
        if let Some(index) = claim {
            matched.push((unclaimed.swap_remove(index).0, *nodes));
            continue;
        }
        let is_named = |&&played: &&Move| spellings(played).iter().any(|name| name.eq_ignore_ascii_case(text));
        wrong.push(match (legal.iter().find(is_named), attempts::read(&posed.position, text)) {
            (Some(&played), _) => WrongMove::new(posed, played, Slip::Duplicated, style),
            (None, Some(attempt)) => {
                let extra = WrongMove::new(posed, attempt, Slip::Extra, style);
                // A move that has no name of ours keeps the engine's.
                if spellings(attempt)[2] == *text { extra } else { WrongMove { text: text.to_lowercase(), ..extra } }
            }
            (None, None) => WrongMove { nature: NO_PIECE, slip: Slip::Extra, text: text.to_lowercase() },
        });
    }
    wrong.extend(unclaimed.iter().map(|&(played, _)| WrongMove::new(posed, played, Slip::Missing, style)));
    wrong.sort();
    Comparison { wrong, matched }
}

fn spellings(played: Move) -> [String; 3] {
    let exact = uci::write(played, CastlingStyle::KingTakesRook);
    if played.kind != MoveKind::Castle {
        return [exact, String::new(), String::new()];
    }
    let by_name = if played.wing() == Some(Wing::Kingside) { "O-O" } else { "O-O-O" };
    [exact, uci::write(played, CastlingStyle::Standard), by_name.to_owned()]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::fen;

    fn slips(text: &str, moves: &str) -> Vec<String> {
        let divide: Vec<_> = moves.split(' ').map(|played| (played.to_owned(), 1)).collect();
        let wrong = compare(&fen::position(text).into(), &divide, CastlingStyle::KingTakesRook).wrong;
        wrong.iter().map(|wrong| format!("{} {}", wrong.slip.name(), wrong.text)).collect()
    }

    #[test]
    fn castling_may_be_spelled_as_the_step_that_it_resembles() {
        let (text, steps) = ("k7/8/8/8/8/4p2p/4P2P/5K1R w H - 0 1", "f1e1 f1g1 h1g1");
        for castling in ["f1h1", "f1g1", "O-O"] {
            assert!(slips(text, &format!("{steps} {castling}")).is_empty(), "{castling}");
        }
        assert_eq!(slips(text, steps), ["missing f1h1"]);
    }

    #[test]
    fn errors_that_cancel_in_the_total_are_all_found() {
        let found = slips("7k/P7/8/8/8/8/r7/7K w - - 0 1", "a7a8Q a7a8r a7a8r h1g1 h1h2");
        assert_eq!(found, ["missing a7a8b", "missing a7a8n", "duplicated a7a8r", "extra h1h2"]);
    }
}
