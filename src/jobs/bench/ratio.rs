//! How many times as fast one contender is as another, and how sure that is.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    /// Of the medians.
    pub value: f64,
    /// From our slowest run against the other's fastest, to the reverse. None unless both ran several times.
    pub interval: Option<[f64; 2]>,
}

/// Down to the first digit that the interval leaves in doubt, and to three digits at most.
impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first_place = self.value.log10().floor();
        let Some([low, high]) = self.interval else {
            return write!(f, "about {}x", rounded(self.value, first_place, f64::round));
        };
        let place = ((high - low) / 2.0).log10().floor().clamp(first_place - 2.0, first_place);
        let [low, high] = [rounded(low, place.min(low.log10().floor()), f64::floor), rounded(high, place, f64::ceil)];
        write!(f, "{}x ({low} to {high})", rounded(self.value, place, f64::round))
    }
}

fn rounded(number: f64, place: f64, round: fn(f64) -> f64) -> String {
    let unit = 10f64.powf(place);
    format!("{:.*}", -place as usize, round(number / unit) * unit)
}

#[cfg(test)]
#[test]
fn a_ratio_has_only_the_digits_that_its_interval_supports() {
    let shown = |value, interval| Ratio { value, interval }.to_string();
    assert_eq!(shown(56335.41, Some([41210.0, 70555.0])), "60000x (40000 to 80000)");
    assert_eq!(shown(57.34, Some([55.2, 60.1])), "57x (55 to 61)");
    assert_eq!(shown(1.0432, Some([1.0431, 1.0433])), "1.04x (1.04 to 1.05)");
    assert_eq!(shown(0.0234, None), "about 0.02x");
}
