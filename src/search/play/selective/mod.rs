//! The search against a clock or a node budget. It deepens iteratively, looks furthest at forcing
//! play and prunes what seems hopeless, so its values are estimates. Its mates are real.

mod pvs;
mod quiescence;
mod root;
mod searcher;
mod table;

pub use searcher::Searcher;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{Position, random};
    use crate::notation::{fen, uci};
    use crate::search::play::{Evaluation, Limits, Thought, exact};
    use plyforge_core::backend::Watch;

    fn answer(position: &Position, nodes: u64) -> Option<Thought> {
        let mut searcher = Searcher::new(Limits { nodes: Some(nodes), ..Limits::default() }, 1 << 20);
        searcher.search(position, &Watch::default(), &mut |_| {}).unwrap()
    }

    #[test]
    fn lines_are_legal_and_mates_are_real() {
        let mut mates = 0;
        for position in random::assorted(11).step_by(5).take(300) {
            let Some(thought) = answer(&position, 2000) else { continue };
            assert!(thought.nodes <= Some(2000));
            thought.line.iter().fold(position, |reached, played| {
                assert!(reached.legal_moves().contains(played), "{}", fen::write(&position));
                reached.after(*played)
            });
            if let Some(Evaluation::Mate(moves @ -1..=2)) = thought.evaluation {
                let proven = exact::search(&position, 3, &Watch::default(), &mut |_| {}).unwrap().unwrap();
                let is_real = matches!(proven.evaluation, Some(Evaluation::Mate(best)) if best * moves > 0);
                assert!(is_real, "{}", fen::write(&position));
                mates += 1;
            }
        }
        assert!(mates > 5);
    }

    #[test]
    fn both_searches_know_the_draws() {
        for (why, text, saving_move) in [
            ("stalemate", "k7/2Q5/8/r7/8/8/PP6/KB6 b - - 0 1", Some("a5a2")),
            ("material", "8/8/8/3k4/8/8/1r6/K6n w - - 0 1", Some("a1b2")),
            ("repetition", "6k1/6p1/8/7Q/8/8/qrr3PP/7K w - - 0 1", Some("h5e8")),
            ("fifty moves", "8/8/8/3k4/8/8/2r5/K7 w - - 99 90", None),
        ] {
            let position = fen::position(text);
            let fixed = exact::search(&position, 6, &Watch::default(), &mut |_| {}).unwrap();
            for thought in [fixed.unwrap(), answer(&position, 50_000).unwrap()] {
                assert_eq!(thought.evaluation, Some(Evaluation::Cp(0)), "{why}");
                assert!(saving_move.is_none_or(|text| uci::find(&position, text) == Some(thought.favourite)), "{why}");
            }
        }
    }
}
