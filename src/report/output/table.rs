//! Tables for people, as plain text or as Markdown.

use std::io::{self, Write};

use comfy_table::{CellAlignment, presets};

use super::text::printable;

/// Cells under their headings, which are the same in every row of a table.
pub type Row = Vec<(String, Option<String>)>;

pub fn cell(heading: &str, text: impl Into<Option<String>>) -> (String, Option<String>) {
    (heading.to_owned(), text.into())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    Plain,
    Markdown,
}

impl Markup {
    /// `text` in a form that neither a terminal nor a renderer will act on.
    pub fn inert(self, text: &str) -> String {
        let text = printable(text);
        if self == Markup::Plain {
            return text.into_owned();
        }
        let escaped = |text: &str| {
            let with_backslash = |c| "\\`*_[]<>|&~$#@!".contains(c).then_some('\\').into_iter().chain([c]);
            String::from_iter(text.chars().flat_map(with_backslash))
        };
        // No escape keeps an address from becoming a link, but a code span does. One cannot hold these three.
        let is_break = |c: char| c.is_whitespace() || "`|\\".contains(c);
        let inert_word = |piece: &str| match piece.trim_end_matches(is_break) {
            word if may_be_linked(word) => format!("`{word}`{}", escaped(&piece[word.len()..])),
            _ => escaped(piece),
        };
        text.split_inclusive(is_break).map(inert_word).collect()
    }

    /// One statement, which Markdown must not run together with the next.
    pub fn line(self, text: &str, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}{}", if self == Markup::Markdown { "- " } else { "" }, self.inert(text))
    }

    /// Leaves out the columns that are empty. Those after the first `labels` hold numbers.
    pub fn table(self, title: &str, rows: &[Row], labels: usize, out: &mut dyn Write) -> io::Result<()> {
        let Some(first) = rows.first() else { return Ok(()) };
        let shown = Vec::from_iter((0..first.len()).filter(|&column| rows.iter().any(|row| row[column].1.is_some())));
        let headings = shown.iter().map(|&column| self.inert(&first[column].0));
        let cells = |row: &Row| {
            Vec::from_iter(shown.iter().map(|&column| self.inert(row[column].1.as_deref().unwrap_or_default())))
        };
        if self == Markup::Markdown {
            let rules = shown.iter().map(|&column| if column < labels { "---" } else { "---:" }.to_owned());
            writeln!(out, "\n**{}**\n", self.inert(title))?;
            let mut lines = [headings.collect(), rules.collect()].into_iter().chain(rows.iter().map(cells));
            return lines.try_for_each(|line| writeln!(out, "| {} |", line.join(" | ")));
        }
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(headings).add_rows(rows.iter().map(cells));
        for (column, _) in table.column_iter_mut().zip(&shown).filter(|&(_, &index)| index >= labels) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        writeln!(out, "\n{}\n{}", self.inert(title), table.trim_fmt())
    }
}

/// An address, a mention, or a reference to an issue or a merge request.
fn may_be_linked(word: &str) -> bool {
    let is_reference = |pair: &[u8]| matches!(pair[0], b'#' | b'!') && pair[1].is_ascii_digit();
    let word = word.to_ascii_lowercase();
    ["://", "www.", "@"].iter().any(|sign| word.contains(sign)) || word.as_bytes().windows(2).any(is_reference)
}
