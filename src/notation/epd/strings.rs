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

/// `text` as an operand.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The text that the inside of a string stands for.
pub fn unescape(inside: &str) -> String {
    let parts: Vec<String> = inside.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect();
    parts.join("\\")
}
