//! Text for people to read.

use std::borrow::Cow;

/// `text` with its control characters escaped, so that it cannot steer a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) || !text.contains(is_terminal_control) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_terminal_control(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    Cow::Owned(escaped)
}

/// Control characters, the marks that reverse the direction of text, and the two that XML forbids.
pub(super) fn is_terminal_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `1 record` or `2 records`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Three digits and a decimal prefix, such as `1.25 G`.
pub fn with_prefix(value: f64) -> String {
    let prefixes = ["", " k", " M", " G", " T", " P", " E"];
    let power = ((value.max(1.0).log10() / 3.0) as usize).min(prefixes.len() - 1);
    let scaled = value / 1000f64.powi(power as i32);
    let decimals = if scaled < 10.0 { 2 } else { usize::from(scaled < 100.0) };
    format!("{scaled:.decimals$}{}", prefixes[power])
}
