//! The estimate and its standard error, from independent batches in each stratum.

/// The count is the sum of the strata's means, so its variance is the sum of theirs.
pub struct Strata(Vec<Moments>);

/// Welford's running mean and sum of squared deviations.
#[derive(Clone, Default)]
struct Moments {
    batches: f64,
    mean: f64,
    squares: f64,
}

impl Strata {
    pub fn new(strata: usize) -> Strata {
        Strata(vec![Moments::default(); strata])
    }

    pub fn add(&mut self, stratum: usize, estimate: f64) {
        let moments = &mut self.0[stratum];
        let deviation = estimate - moments.mean;
        moments.batches += 1.0;
        moments.mean += deviation / moments.batches;
        moments.squares += deviation * (estimate - moments.mean);
    }

    /// The estimate and its standard error, once every stratum has two batches.
    pub fn total(&self) -> Option<(f64, f64)> {
        let variance_of_mean = |moments: &Moments| moments.squares / (moments.batches - 1.0) / moments.batches;
        self.0.iter().all(|moments| moments.batches >= 2.0).then(|| {
            (self.0.iter().map(|moments| moments.mean).sum(), self.0.iter().map(variance_of_mean).sum::<f64>().sqrt())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_between_strata_are_no_error() {
        let mut strata = Strata::new(2);
        [(0, 7.0), (1, 996.0), (0, 13.0)].into_iter().for_each(|(stratum, estimate)| strata.add(stratum, estimate));
        assert_eq!(strata.total(), None);
        strata.add(1, 1004.0);
        assert_eq!(strata.total(), Some((1010.0, 5.0)));
    }
}
