//! The intervals against known counts.

use std::num::NonZeroUsize;

use super::*;
use crate::notation::fen;

fn estimator(threads: usize) -> Estimator {
    Estimator::open(&Config { threads: NonZeroUsize::new(threads), memory: Some(1 << 30), ..Config::default() })
        .unwrap()
}

fn estimate(estimator: &Estimator, position: &str, depth: u8, samples: u64, seed: u64) -> Estimate {
    let position = fen::parse(position, crate::chess::CastlingMode::Auto).unwrap().0;
    estimator.run(&Request { position, depth, effort: Effort::Samples(samples), seed }, &Watch::default()).unwrap()
}

/// Each bound is over three standard deviations from what honest intervals give.
#[test]
fn intervals_cover_known_counts_as_often_as_they_claim() {
    const RUNS: u64 = 100;
    let cases = [
        ("startpos", 9, 2_439_530_234_167_u64, 3000),
        ("startpos", 13, 1_981_066_775_000_396_239, 1000),
        ("kiwipete", 7, 374_190_009_323, 2000),
        ("position3", 8, 3_009_794_393, 5000),
        ("position4", 6, 706_045_033, 2000),
        ("position6", 7, 287_188_994_746, 1000),
    ];
    let estimator = estimator(2);
    let mut errors = Vec::new();
    for (case, (position, depth, count, samples)) in (0..).zip(cases) {
        let first = errors.len();
        for seed in case * RUNS..(case + 1) * RUNS {
            let Estimate { estimate, standard_error, .. } = estimate(&estimator, position, depth, samples, seed);
            errors.extend(standard_error.map(|error| (estimate - count as f64) / error));
        }
        assert!(errors.len() - first >= 95, "{position} at depth {depth} is seldom given an error");
        let bias = errors[first..].iter().sum::<f64>() / RUNS as f64;
        assert!(bias.abs() < 0.4, "{position} at depth {depth} is off by {bias} standard errors on average");
    }
    let within = |limit: f64| errors.iter().filter(|error| error.abs() < limit).count() as f64 / errors.len() as f64;
    assert!((0.62..0.745).contains(&within(1.0)), "{} within one standard error", within(1.0));
    assert!((0.92..0.98).contains(&within(1.96)), "{} within the 95% interval", within(1.96));
}

#[test]
fn the_threads_do_not_change_a_seed_s_result() {
    let [one, three] = [1, 3].map(|threads| estimate(&estimator(threads), "kiwipete", 16, 20_001, 5));
    assert_eq!((one, one.samples), (three, 20_001));
    assert_ne!(one, estimate(&estimator(1), "kiwipete", 16, 20_001, 6));
}

#[test]
fn games_that_end_leave_no_nodes() {
    for depth in [2, 3, 64] {
        let found = estimate(&estimator(1), "k7/8/1Q6/8/8/8/8/7K b - - 0 1", depth, 100, 0);
        assert_eq!(found, Estimate { estimate: 0.0, standard_error: Some(0.0), samples: 0 });
    }
}

#[test]
fn small_levels_are_followed_exactly() {
    let found = estimate(&estimator(1), "7k/8/8/8/8/p7/P7/7K w - - 0 1", 24, 100_000, 1);
    assert!((found.estimate / 6_044_557_605_912_188_488.0 - 1.0).abs() < 1e-12, "{found:?}");
    assert_eq!((found.standard_error, found.samples), (Some(0.0), 0));
}

#[test]
fn no_error_is_stated_where_it_would_not_cover() {
    for (position, depth, samples) in [("position3", 30, 30_000), ("startpos", 13, 5)] {
        assert_eq!(estimate(&estimator(1), position, depth, samples, 0).standard_error, None, "{position}");
    }
}
