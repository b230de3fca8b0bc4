//! Operands in quotes.

use crate::notation::Word;

/// The inside of the string that starts `text`, and what follows it. None if it is never closed.
pub(super) fn quoted(text: Word) -> Option<(Word, Word)> {
    let inside = text.after("\"")?;
    let mut is_escaped = false;
    let end = inside.bytes().position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    })?;
    let (content, rest) = (inside.cut(end).0, inside.cut(end + 1).1);
    // In `id "a; c0 "b";` the second quote opens a string.
    let ends_operation = rest.skip_spaces().is_empty() || rest.skip_spaces().starts_with([';', ',']);
    let ends_word = rest.starts_with(char::is_whitespace) && !content.ends_with(char::is_whitespace);
    (ends_operation || ends_word).then_some((content, rest))
}

/// `text` as an operand. Control characters are written as `\u{1b}`.
pub fn quote(text: &str) -> String {
    let mut operand = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => operand.extend(['\\', c]),
            _ if c.is_control() => operand.extend(c.escape_unicode()),
            _ => operand.push(c),
        }
    }
    operand + "\""
}

/// The text that the inside of a string stands for. A backslash that starts no escape is itself.
pub fn unescape(mut inside: &str) -> String {
    let mut text = String::new();
    while let Some((plain, escape)) = inside.split_once('\\') {
        let (c, length) = escaped(escape).unwrap_or(('\\', 0));
        text.push_str(plain);
        text.push(c);
        inside = &escape[length..];
    }
    text + inside
}

/// The character that follows a backslash, and the length of its code.
fn escaped(code: &str) -> Option<(char, usize)> {
    if let Some(c @ ('"' | '\\')) = code.chars().next() {
        return Some((c, 1));
    }
    let (digits, _) = code[..code.floor_char_boundary(9)].strip_prefix("u{")?.split_once('}')?;
    Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, digits.len() + 3))
}
