//! An engine's move list beside ours.

use super::pseudo_legal;
use super::question::StatedPosition;
use super::rule::{self, NO_PIECE, Rule};
use crate::chess::{Move, MoveKind, Wing};
use crate::notation::uci::{self, CastlingStyle};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum MoveError {
    Extra,
    Missing,
    Duplicated,
}

impl MoveError {
    pub fn name(self) -> &'static str {
        ["extra", "missing", "duplicated"][self as usize]
    }
}

/// They sort so that the most telling comes first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct WrongMove {
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub rule: Rule,
    pub error: MoveError,
    #[cfg_attr(feature = "serde", serde(rename = "move"))]
    pub text: String,
}

impl WrongMove {
    pub fn new(stated: &StatedPosition, played: Move, error: MoveError, style: CastlingStyle) -> WrongMove {
        let rule = if error == MoveError::Extra {
            rule::of_illegal(stated, played)
        } else {
            rule::of_legal(&stated.position, played)
        };
        WrongMove { rule, error, text: uci::write(played, style) }
    }
}

pub struct Comparison {
    pub wrong: Vec<WrongMove>,
    /// The legal moves that the engine listed, in its order, each with its count.
    pub matched: Vec<(Move, u128)>,
}

pub fn compare(stated: &StatedPosition, divide: &[(String, u128)], style: CastlingStyle) -> Comparison {
    let legal = stated.position.legal_moves();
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
        wrong.push(match (legal.iter().find(is_named), pseudo_legal::read(&stated.position, text)) {
            (Some(&played), _) => WrongMove::new(stated, played, MoveError::Duplicated, style),
            (None, Some(attempt)) => {
                let extra = WrongMove::new(stated, attempt, MoveError::Extra, style);
                // A move that has no name of ours keeps the engine's.
                if spellings(attempt)[2] == *text { extra } else { WrongMove { text: text.to_lowercase(), ..extra } }
            }
            (None, None) => WrongMove { rule: NO_PIECE, error: MoveError::Extra, text: text.to_lowercase() },
        });
    }
    wrong.extend(unclaimed.iter().map(|&(played, _)| WrongMove::new(stated, played, MoveError::Missing, style)));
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

    fn errors(text: &str, moves: &str) -> Vec<String> {
        let divide: Vec<_> = moves.split(' ').map(|played| (played.to_owned(), 1)).collect();
        let wrong = compare(&fen::position(text).into(), &divide, CastlingStyle::KingTakesRook).wrong;
        wrong.iter().map(|wrong| format!("{} {}", wrong.error.name(), wrong.text)).collect()
    }

    #[test]
    fn castling_may_be_spelled_as_the_step_that_it_resembles() {
        let (text, steps) = ("k7/8/8/8/8/4p2p/4P2P/5K1R w H - 0 1", "f1e1 f1g1 h1g1");
        for castling in ["f1h1", "f1g1", "O-O"] {
            assert!(errors(text, &format!("{steps} {castling}")).is_empty(), "{castling}");
        }
        assert_eq!(errors(text, steps), ["missing f1h1"]);
    }

    #[test]
    fn errors_that_cancel_in_the_total_are_all_found() {
        let found = errors("7k/P7/8/8/8/8/r7/7K w - - 0 1", "a7a8Q a7a8r a7a8r h1g1 h1h2");
        assert_eq!(found, ["missing a7a8b", "missing a7a8n", "duplicated a7a8r", "extra h1h2"]);
    }
}
