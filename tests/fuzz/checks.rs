//! What the targets for whole records hold true of any input.

use plyforge::internals::input::{Entries, Entry, ReadOptions, write_epd};
use plyforge::internals::notation::Diagnostic;

/// A few bytes of compressed input can stand for any number of records.
const MOST_RECORDS: usize = 200;

/// Every file gives an entry, every excerpt can be shown, and every record reads back from its clean form.
pub fn file(bytes: &[u8]) {
    file_with(bytes, ReadOptions::default());
}

pub fn file_with(bytes: &[u8], options: ReadOptions) {
    let entries = read(bytes.to_vec(), options);
    assert!(!entries.is_empty());
    for Entry { source, content } in entries {
        source.warnings.iter().chain(content.as_ref().err()).for_each(excerpt);
        let Ok(mut record) = content else { continue };
        // EPD says nothing of the game that led to a position.
        record.claims.occurrences = None;
        let line = write_epd(&record.position, source.id.as_deref(), &record.claims);
        let [again] = &read(line.clone().into(), ReadOptions::default())[..] else { panic!("not one record: {line}") };
        assert_eq!((&again.content, &again.source.id), (&Ok(record), &source.id), "{line}");
    }
}

fn read(bytes: Vec<u8>, options: ReadOptions) -> Vec<Entry> {
    Entries::from_bytes("fuzz", bytes, options).take(MOST_RECORDS).collect()
}

fn excerpt(diagnostic: &Diagnostic) {
    assert!(diagnostic.excerpt.as_ref().is_none_or(|excerpt| excerpt.text.get(excerpt.span.clone()).is_some()));
}
