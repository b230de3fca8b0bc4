//! Intervals and tests. Each is at 95%, and takes the records for independent draws.

use std::collections::BTreeMap;

use serde::Serialize;

/// The normal quantile of 97.5%.
const Z: f64 = 1.959_963_984_540_054;
pub const SIGNIFICANCE: f64 = 0.05;
/// Ratings are looked for between these.
const RATINGS: [f64; 2] = [-4000.0, 9000.0];

/// Wilson's interval for the share of points earned, from each record's points and most points.
/// Partial points vary less than all or nothing, which counts as that many more records.
pub fn share_interval(records: impl Iterator<Item = (u32, u32)> + Clone) -> [f64; 2] {
    let records = records.map(|(points, most)| (f64::from(points), f64::from(most)));
    let (points, most) = records.clone().fold((0.0, 0.0), |sum, record| (sum.0 + record.0, sum.1 + record.1));
    if most == 0.0 {
        return [0.0, 1.0];
    }
    let share = points / most;
    let variance = records.clone().map(|(points, own)| ((points - share * own) / most).powi(2)).sum::<f64>();
    let size = if variance > 1e-24 { share * (1.0 - share) / variance } else { records.count() as f64 };
    let half = Z * (share * (1.0 - share) / size + (Z / size / 2.0).powi(2)).sqrt();
    [-half, half].map(|half| ((share + Z * Z / size / 2.0 + half) / (1.0 + Z * Z / size)).clamp(0.0, 1.0))
}

/// The exact two-sided sign test, which on solved and failed is McNemar's: the chance of a split at
/// least this uneven, were each change as likely to go either way.
pub fn sign_test(gained: u64, lost: u64) -> f64 {
    let (fewer, changed) = (gained.min(lost), (gained + lost) as f64);
    if gained.abs_diff(lost) <= 1 {
        return 1.0;
    }
    // Each binomial term over the one before; the sum is taken relative to the last and largest.
    let ratios = (1..=fewer).map(|k| (changed - k as f64 + 1.0) / k as f64);
    let ln_last = ratios.clone().map(f64::ln).sum::<f64>() - changed * std::f64::consts::LN_2;
    (2.0 * ratios.fold(1.0, |sum, ratio| 1.0 + sum / ratio) * ln_last.exp()).min(1.0)
}

/// The Elo rating that makes the results on rated puzzles likeliest. What the results do not bound is none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PuzzleRating {
    pub rating: Option<i32>,
    /// The likelihood-ratio interval.
    pub interval: [Option<i32>; 2],
    pub puzzles: u64,
}

impl PuzzleRating {
    /// `results` has the puzzles failed and solved at each rating.
    pub fn fit(results: &BTreeMap<u16, [u64; 2]>) -> Option<PuzzleRating> {
        let at = |own: f64| {
            results.iter().map(move |(&rating, &[failed, solved])| {
                let odds = 10f64.powf((own - f64::from(rating)) / 400.0);
                (odds, failed as f64, solved as f64)
            })
        };
        let surplus = |own| at(own).map(|(odds, failed, solved)| (solved - failed * odds) / (1.0 + odds)).sum::<f64>();
        let likelihood = |own| {
            -at(own).map(|(odds, failed, solved)| solved * odds.recip().ln_1p() + failed * odds.ln_1p()).sum::<f64>()
        };
        let best = crossing(surplus, RATINGS);
        let peak = best.unwrap_or(RATINGS[usize::from(surplus(RATINGS[1]) > 0.0)]);
        let floor = likelihood(peak) - Z * Z / 2.0;
        let rounded = |rating: f64| rating.round() as i32;
        let interval = RATINGS.map(|end| crossing(|own| likelihood(own) - floor, [peak, end]).map(rounded));
        let puzzles = results.values().flatten().sum();
        (puzzles > 0).then_some(PuzzleRating { rating: best.map(rounded), interval, puzzles })
    }
}

/// Where `value` changes its sign between two ends, if it does.
fn crossing(value: impl Fn(f64) -> f64, mut ends: [f64; 2]) -> Option<f64> {
    let starts_above = value(ends[0]) > 0.0;
    (starts_above != (value(ends[1]) > 0.0)).then(|| {
        for _ in 0..40 {
            let middle = ends[0].midpoint(ends[1]);
            ends[usize::from((value(middle) > 0.0) != starts_above)] = middle;
        }
        ends[0]
    })
}

/// The expected values are SciPy's: `binomtest`, its Wilson interval, and `brentq` on the likelihood.
#[cfg(test)]
mod tests {
    use super::*;

    fn assert_close(ours: f64, expected: f64) {
        assert!(
            (ours - expected).abs() <= 1e-8 * expected.abs() + 1e-15 * f64::from(expected == 0.0),
            "{ours}, not {expected}"
        );
    }

    #[test]
    fn the_sign_test_is_exact() {
        for (gained, lost, expected) in [
            (0, 0, 1.0),
            (3, 3, 1.0),
            (1, 0, 1.0),
            (6, 0, 3.1250000000e-02),
            (2, 9, 6.5429687500e-02),
            (40, 21, 2.0414713800e-02),
            (300, 12, 3.5791016208e-73),
            (50300, 49700, 5.8197353110e-02),
        ] {
            assert_close(sign_test(gained, lost), expected);
        }
    }

    #[test]
    fn solved_shares_get_wilsons_interval() {
        for (solved, records, expected) in [
            (0, 20, [0.0, 1.6112515805e-01]),
            (20, 20, [8.3887484195e-01, 1.0]),
            (1, 3, [6.1491944720e-02, 7.9234039920e-01]),
            (281, 300, [9.0320868751e-01, 9.5908311762e-01]),
            (61234, 100000, [6.0931599715e-01, 6.1535537219e-01]),
        ] {
            let interval = share_interval((0..records).map(|index| (u32::from(index < solved), 1)));
            interval.into_iter().zip(expected).for_each(|(ours, expected)| assert_close(ours, expected));
        }
    }

    #[test]
    fn intervals_for_partial_points_cover_as_often_as_they_claim() {
        let (mut rng, points) = (crate::chess::random::Rng::new(5), [10, 10, 10, 7, 4, 3, 0, 0]);
        let covers = |_: &u32| {
            let records = Vec::from_iter((0..100).map(|_| (points[rng.below(8)], 10)));
            let [low, high] = share_interval(records.into_iter());
            (low..high).contains(&0.55)
        };
        assert!((3740..3860).contains(&(0..4000).filter(covers).count()));
    }

    #[test]
    fn a_rating_is_fitted_or_only_bounded() {
        let fit = |results: &[(u16, [u64; 2])]| {
            PuzzleRating::fit(&results.iter().copied().collect()).map(|fit| (fit.rating, fit.interval))
        };
        assert_eq!(
            fit(&[(800, [1, 30]), (1500, [8, 22]), (2100, [20, 9]), (2700, [14, 1])]),
            Some((Some(1826), [Some(1704), Some(1948)]))
        );
        assert_eq!(fit(&[(1500, [0, 10])]), Some((None, [Some(1770), None])));
        assert_eq!(fit(&[(1500, [10, 0])]), Some((None, [None, Some(1230)])));
        assert_eq!(fit(&[]), None);
    }
}
