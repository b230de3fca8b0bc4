//! Depths and node counts.

use super::{Diagnostic, Word};
use crate::chess::MAX_DEPTH;

const THOUSANDS_SEPARATORS: [char; 6] = [',', '.', '\'', '’', '_', ' '];

pub fn depth(word: Word) -> Result<u8, Diagnostic> {
    let digits = word.part(without_zero_fraction(word.text));
    match digits.parse() {
        _ if !digits.is_digits() => Err(word.fault("depth", format!("{word} is not a depth"))),
        Ok(depth) if depth <= MAX_DEPTH => Ok(depth),
        _ => Err(word.fault("depth", format!("depth {word} is beyond the limit of {MAX_DEPTH}"))),
    }
}

/// A whole number, whose digits may be grouped in threes.
pub fn count(word: Word) -> Result<u128, Diagnostic> {
    if !is_count(word) {
        let is_rounded = word.contains(['e', 'E']) && word.replace(',', ".").parse::<f64>().is_ok();
        let message = match word.text {
            "" => "the count is missing".to_owned(),
            _ if is_rounded => format!("{word} is not an exact count: write all its digits"),
            _ => format!("{word} is not a count"),
        };
        return Err(word.fault("count", message));
    }
    let mut digits = without_zero_fraction(word.text).chars().filter_map(|c| c.to_digit(10));
    let sum = digits.try_fold(0u128, |sum, digit| sum.checked_mul(10)?.checked_add(digit.into()));
    sum.ok_or_else(|| word.fault("count", format!("the count {word} passes 2^128")))
}

/// Whether `word` is written as a count, however large.
pub fn is_count(word: Word) -> bool {
    let text = without_zero_fraction(word.text);
    let Some(separator) = text.chars().find(|c| !c.is_ascii_digit()) else { return !text.is_empty() };
    let mut groups = text.split(separator).map(Word::whole);
    THOUSANDS_SEPARATORS.contains(&separator)
        && groups.next().is_some_and(|first| first.is_digits() && first.len() <= 3 && !first.starts_with('0'))
        && groups.all(|group| group.is_digits() && group.len() == 3)
}

/// Data frames write whole numbers as `20.0` in a column that has gaps.
fn without_zero_fraction(text: &str) -> &str {
    text.strip_suffix(".0").or(text.strip_suffix(".00")).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_may_be_grouped_in_threes() {
        for text in ["4865609", "4,865,609", "4.865.609", "4 865 609", "4'865'609", "4_865_609", "4865609.0"] {
            assert_eq!(count(Word::whole(text)), Ok(4_865_609), "{text}");
        }
        for text in ["", "-1", "+1", "48,65", "4865,609", "4,865.609", "0.500", "4.9E+06", "2O", "1,", "0x10"] {
            assert!(count(Word::whole(text)).is_err(), "{text}");
        }
    }

    #[test]
    fn nothing_wraps() {
        assert_eq!(count(Word::whole("340282366920938463463374607431768211455")), Ok(u128::MAX));
        assert!(count(Word::whole("340282366920938463463374607431768211456")).is_err());
        assert_eq!(depth(Word::whole("64")), Ok(64));
        for text in ["65", "257", "-1", "+1", ""] {
            assert!(depth(Word::whole(text)).is_err(), "{text}");
        }
    }
}
