//! Each form of input, read through [`Entries`].

mod archives;
mod bytes;
mod counts;
mod games;
mod json;
mod kept;
mod layouts;
mod operations;
mod properties;
mod sides;
mod told;

use super::*;

/// Reads `text`, in which `@S` stands for the start position's six fields and `@K` for two bare kings' four.
fn read(text: &str) -> Vec<Entry> {
    read_bytes(expand(text).into_bytes())
}

fn expand(text: &str) -> String {
    text.replace("@S", crate::notation::named::POSITIONS[0].1).replace("@K", "4k3/8/8/8/8/8/8/4K3 w - -")
}

fn read_as(text: &str, options: ReadOptions) -> Vec<Entry> {
    Entries::from_bytes("suite", expand(text).into(), options).collect()
}

fn read_bytes(bytes: Vec<u8>) -> Vec<Entry> {
    Entries::from_bytes("suite", bytes, ReadOptions::default()).collect()
}

/// Each entry as clean EPD with `@S` and `@K` put back, or as `error KIND at LINE`; then the kinds of its warnings.
fn outline(entries: &[Entry]) -> Vec<String> {
    let one = |Entry { source, content }: &Entry| {
        let text = match content {
            Ok(record) => write_epd(&record.position, source.id.as_deref(), &record.claims),
            Err(error) => format!("error {} at {}", error.kind, source.line.unwrap_or(0)),
        };
        let start = expand("@S");
        let text = text.replace(&start, "@S").replace(start.trim_end_matches(" 0 1"), "@S");
        let text = text.replace(&expand("@K 0 1"), "@K").replace(&expand("@K"), "@K");
        source.warnings.iter().fold(text, |text, warning| format!("{text} [{}]", warning.kind))
    };
    entries.iter().map(one).collect()
}

#[track_caller]
fn assert_reads(text: &str, expected: &[&str]) {
    assert_eq!(outline(&read(text)), expected, "{text}");
}
