//! The suite for a user who has nothing but an engine. It is designed against what engines get wrong.

mod games;
mod written;

use std::iter;

use super::generator::Oracle;
use super::question::{Question, StatedPosition};
use super::rare::{Variant, rare_positions};
use crate::backend::{Stop, Watch};
use crate::chess::random::{Rng, chess960_start};
use crate::chess::{CastlingMode, Position};
use crate::notation::{fen, named};
use games::Aim;

/// Each position is counted as deep as a number of nodes allows.
const SHALLOW: u128 = 15_000;
const MIDDLING: u128 = 120_000;
const DEEP: u128 = 1_500_000;
const DEEPEST: u8 = 9;
/// A misplayed move shows in the replies of either side.
const AFTER_A_GAME: u8 = 2;
/// Those of `named::POSITIONS`, at some millions of nodes.
const STANDARD_DEPTHS: [u8; 6] = [5, 4, 5, 4, 4, 4];

/// What a check is aimed at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum Area {
    Rules,
    Fens,
    Capacity,
    Games,
    Transpositions,
    Chess960,
    /// No check is for this alone: it goes with each, where the engine shows its FEN or key.
    Clocks,
    Rights,
    Keys,
}

impl Area {
    pub fn name(self) -> &'static str {
        match self {
            Area::Rules => "the rules",
            Area::Fens => "FENs",
            Area::Capacity => "many moves and pieces",
            Area::Games => "replayed games",
            Area::Transpositions => "transpositions",
            Area::Chess960 => "Chess960",
            Area::Clocks => "the clocks",
            Area::Rights => "rights and en passant as shown",
            Area::Keys => "hash keys",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Check {
    pub area: Area,
    pub theme: &'static str,
    /// It is asked at the last depth, up to its own, that has at most `most_nodes`.
    pub question: Question,
    pub most_nodes: u128,
}

impl Check {
    fn of(area: Area, theme: &'static str, start: StatedPosition, most_nodes: u128) -> Check {
        Check { area, theme, question: Question::of(start, DEEPEST), most_nodes }
    }

    fn replay(area: Area, theme: &'static str, question: Question) -> Check {
        Check { area, theme, question: question.at_depth(AFTER_A_GAME), most_nodes: u128::MAX }
    }

    pub fn needs_chess960(&self) -> bool {
        self.question.start.position.is_chess960()
    }
}

/// The same on every run. The cheapest and likeliest come first, and every area has some before any goes deep.
pub fn checks() -> Vec<Check> {
    let rng = &mut Rng::new(1);
    let mut rare = rare_checks(1, Variant::Standard, SHALLOW);
    let standard = named::POSITIONS.into_iter().zip(STANDARD_DEPTHS).filter_map(|((name, text), depth)| {
        let question = Question::of(fen::parse(text, CastlingMode::Standard).ok()?.0.into(), depth);
        Some(Check { area: Area::Transpositions, theme: name, question, most_nodes: u128::MAX })
    });
    let mut checks = Vec::from_iter(rare.by_ref().take(70));
    checks.extend(written::positions(written::RULES, Area::Rules, SHALLOW));
    checks.extend(written::positions(written::FENS, Area::Fens, SHALLOW));
    checks.extend(written::every_set_of_rights(SHALLOW));
    checks.extend(written::every_en_passant_square(SHALLOW));
    checks.extend(written::positions(written::CAPACITY, Area::Capacity, SHALLOW));
    checks.extend(written::lines(written::LINES, Area::Games));
    checks.extend(written::openings());
    checks.extend([40, 80, 160, 300, 500].into_iter().flat_map(|plies| played(rng, plies, SHALLOW)));
    checks.extend(written::positions(written::CHESS960, Area::Chess960, SHALLOW));
    checks.extend(written::lines(written::CHESS960_LINES, Area::Chess960));
    checks.extend(rare_checks(1, Variant::DoubleChess960, SHALLOW).take(60));
    checks.extend(rare.take(280));
    checks.extend(written::positions(written::LOST_RIGHTS, Area::Rules, MIDDLING));
    checks.extend((0..4).flat_map(|_| played(rng, 120, MIDDLING)));
    checks.extend(written::positions(written::TRANSPOSITIONS, Area::Transpositions, DEEP));
    checks.extend(standard);
    checks
}

/// What follows [`checks`] while there is time: endless rounds with new seeds, each deeper than the last.
pub fn further_checks() -> impl Iterator<Item = Check> {
    (2..).flat_map(|round: u64| {
        let (most_nodes, rng) = (SHALLOW << round.min(12), &mut Rng::new(round));
        let mut checks = Vec::from_iter(rare_checks(round, Variant::Standard, most_nodes).take(140));
        checks.extend(rare_checks(round, Variant::DoubleChess960, most_nodes).take(20));
        checks.extend([60, 200, 500].into_iter().flat_map(|plies| played(rng, plies, 4 * most_nodes)));
        checks
    })
}

fn rare_checks(seed: u64, variant: Variant, most_nodes: u128) -> impl Iterator<Item = Check> {
    let area = if variant == Variant::Standard { Area::Rules } else { Area::Chess960 };
    let checks = rare_positions(seed, variant).map(move |(theme, start)| Check::of(area, theme, start, most_nodes));
    checks.filter(move |check| check.needs_chess960() == (area == Area::Chess960))
}

/// Games to replay, and positions from them, which are crowded and certain to be reachable.
fn played(rng: &mut Rng, plies: usize, most_nodes: u128) -> Vec<Check> {
    let shuffled = iter::repeat_with(|| chess960_start(rng, true)).find(Position::is_chess960);
    let mut checks = Vec::new();
    for (start, aim, theme) in [
        (Position::start(), Aim::SpecialMoves, "a game"),
        (Position::start(), Aim::Promotions, "a game with many promotions"),
        (shuffled.unwrap_or_else(Position::start), Aim::SpecialMoves, "a game of Chess960"),
    ] {
        let game = games::play(start, plies, aim, rng);
        let area = |standard| if start.is_chess960() { Area::Chess960 } else { standard };
        let at = |quarter: usize| game.first(game.moves.len() * quarter / 4);
        checks.extend([2, 4].map(|quarter| Check::replay(area(Area::Games), theme, at(quarter))));
        checks.push(Check::replay(area(Area::Games), theme, game.last(game.moves.len() / 2)));
        let crowded = if aim == Aim::Promotions { Area::Capacity } else { Area::Rules };
        checks.extend([1, 2, 3, 4].map(|quarter| Check::of(area(crowded), theme, at(quarter).end(), most_nodes)));
    }
    // With its rights gone, a position of Chess960 tests nothing of that.
    checks.retain(|check| check.needs_chess960() == (check.area == Area::Chess960));
    checks
}

/// Our counts from depth 1 on, for as long as `is_wanted` says so of a depth and its count.
pub fn counts(
    position: &Position,
    deepest: u8,
    is_wanted: impl Fn(u8, u128) -> bool,
    oracle: &dyn Oracle,
    watch: &Watch,
) -> Result<Vec<(u8, u128)>, Stop> {
    let mut counts = Vec::new();
    for depth in 1..=deepest {
        let nodes = oracle.nodes(position, depth, watch)?;
        if !is_wanted(depth, nodes) {
            break;
        }
        counts.push((depth, nodes));
        if nodes == 0 {
            break;
        }
    }
    Ok(counts)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_suite_reaches_the_extremes_and_holds_nothing_irregular() {
        let checks = checks();
        let starts = Vec::from_iter(checks.iter().map(|check| check.question.start));
        for start in &starts {
            assert_eq!(fen::parse(&start.fen(), CastlingMode::Auto).unwrap().1, [], "{}", start.fen());
        }
        let most = |measure: fn(&Position) -> u32| starts.iter().map(|start| measure(&start.position)).max().unwrap();
        assert_eq!((most(Position::count_legal_moves), most(Position::halfmove_clock)), (218, 100));
        assert!(starts.iter().filter(|start| start.position.board().occupied().len() >= 20).count() > 80);
        let standard = starts.iter().filter(|start| !start.position.is_chess960());
        assert_eq!(HashSet::<_>::from_iter(standard.map(|start| start.position.castling_rooks().0)).len(), 16);
        assert!(checks.iter().filter(|check| check.question.moves.len() == 500).count() >= 2);
    }
}
