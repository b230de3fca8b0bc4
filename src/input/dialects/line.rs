//! Telling what a line is for.

use crate::notation::{Word, epd, fen, moves};

#[derive(Clone, Copy, Debug)]
pub enum LineKind<'a> {
    Blank,
    Comment,
    /// `text` starts with a FEN. What stands before it in a column of its own names it.
    Record {
        name: Option<Word<'a>>,
        text: Word<'a>,
    },
    /// `id NAME` or `name NAME`, in a block.
    Name(Word<'a>),
    /// `epd FEN` or `position fen FEN`, in a block.
    Position(Word<'a>),
    /// `perft 1 20`, in a block.
    Counts(Word<'a>),
    Json,
    Unknown,
}

impl<'a> LineKind<'a> {
    pub fn of(line: Word<'a>) -> LineKind<'a> {
        let text = line.skip(|c| c.is_whitespace() || matches!(c, ',' | ';'));
        if starts_with_fen(text) {
            return LineKind::Record { name: None, text };
        }
        if text.chars().all(|c| c.is_whitespace() || matches!(c, ',' | ';' | '"')) {
            return LineKind::Blank;
        }
        // The rule under the header of a Markdown table.
        if text.contains('-') && text.contains('|') && text.chars().all(|c| " \t|-:+".contains(c)) {
            return LineKind::Blank;
        }
        if text.unquoted().starts_with(['#', '%']) || text.starts_with("//") || text.starts_with("```") {
            return LineKind::Comment;
        }
        if text.after("{").is_some_and(|rest| rest.skip_spaces().starts_with(['"', '}'])) {
            return LineKind::Json;
        }
        // A line that starts with `;` is a comment, unless it is the wrapped end of a record.
        if line.skip_spaces().starts_with(';') && !resembles_record(text) {
            return LineKind::Comment;
        }
        LineKind::of_keyword(text).or_else(|| LineKind::of_named_record(text)).unwrap_or(LineKind::Unknown)
    }

    fn of_keyword(text: Word<'a>) -> Option<LineKind<'a>> {
        let after_position = text.after_keyword("position");
        let fen = ["epd", "fen"].into_iter().find_map(|word| after_position.unwrap_or(text).after_keyword(word));
        if let Some(fen) = fen.or(after_position).filter(|&fen| starts_with_fen(fen)) {
            return Some(LineKind::Position(fen));
        }
        if epd::count_claim(text).is_some() && fen::find_board(text).is_none() {
            return Some(LineKind::Counts(text));
        }
        let name = text.after_keyword("id").or(text.after_keyword("name"))?;
        fen::find_board(name).is_none().then(|| LineKind::Name(name.part(name.text.trim_end_matches(';')).unquoted()))
    }

    /// `name,FEN` or `12. FEN`.
    fn of_named_record(text: Word<'a>) -> Option<LineKind<'a>> {
        let lead = text.before(fen::find_board(text)?);
        let lead = lead.part(lead.text.trim_end_matches(['"', '\'']));
        let ends_cell = [',', ';', '\t'];
        let name = match lead.text.trim_end_matches(' ').strip_suffix(ends_cell) {
            Some(name) => lead.part(name).trimmed(),
            None => Some(lead.part(lead.text.trim_end().strip_suffix(['.', ')', ':'])?)).filter(|n| n.is_digits())?,
        };
        let is_one_cell = !name.contains(ends_cell) || name.starts_with('"') && name.matches('"').count() == 2;
        let record = LineKind::Record { name: Some(name.unquoted()), text: text.cut(lead.len()).1 };
        (is_one_cell && epd::count_claim(name).is_none()).then_some(record)
    }
}

fn starts_with_fen(text: Word) -> bool {
    // The usual case is decided without decoding a character.
    if starts_with_plain_ranks(text.as_bytes()) {
        return true;
    }
    let text = text.skip(|c| matches!(c, '"' | '\'' | ' '));
    let word = text.until(|c| c.is_whitespace() || matches!(c, ',' | ';' | '"' | '\'')).0;
    word.eq_ignore_ascii_case("startpos") || !word.starts_with(['#', '%', '/', '{']) && fen::find_board(word).is_some()
}

/// Whether the first word is plain ASCII with seven slashes inside it. It takes a block of fixed
/// size and does not branch on its bytes, so that it compiles to a few vector instructions.
fn starts_with_plain_ranks(text: &[u8]) -> bool {
    const BLOCK: usize = 80;
    let first = &text[..memchr::memchr3(b' ', b',', b';', text).unwrap_or(text.len())];
    let mut block = [b'1'; BLOCK];
    let Some(start) = block.get_mut(..first.len()) else { return false };
    start.copy_from_slice(first);
    let is_odd = |byte: u8| !(b'/'..=b'z').contains(&byte) | (byte == b':');
    let has_odd = block.iter().fold(0, |any, &byte| any | u8::from(is_odd(byte))) != 0;
    let slashes: u8 = block.iter().map(|&byte| u8::from(byte == b'/')).sum();
    !has_odd && slashes == 7 && block[0] != b'/'
}

/// Whether `text` has any part of a record in it, so that it cannot pass for a title or a comment.
pub fn resembles_record(text: Word) -> bool {
    let words: Vec<&str> = text.text.split([' ', '\t', ',', ';', '"']).filter(|word| !word.is_empty()).collect();
    let is_ranks = |word: &&str| word.contains('/') && word.len() > 5 && word.chars().all(fen::is_board_character);
    let is_fields = |pair: &[&str]| matches!(pair[0], "w" | "b") && pair[1].chars().all(|c| "KQkq-".contains(c));
    let is_move = |pair: &[&str]| matches!(pair[0], "bm" | "am") && moves::is_move(Word::whole(pair[1]));
    let is_count = |operation| match operation {
        epd::Operation::Count(claim) => claim.nodes.starts_with_digit() || claim.depth.start > 0 && text.contains(';'),
        _ => false,
    };
    let cells = || text.text.split([',', ';', '\t']).map(|cell| Word::whole(cell.trim()));
    fen::find_board(text).is_some()
        || words.iter().any(is_ranks)
        || words.windows(2).any(|pair| is_fields(pair) || is_move(pair))
        || epd::operations(text, ';').any(is_count)
        || cells().filter(|cell| cell.is_digits()).count() >= 2
        || cells().all(|cell| cell.is_empty() || cell.is_digits())
}
