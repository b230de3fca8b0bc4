//! The outcome of verifying a suite.

use plyforge_core::backend::Watch;
use plyforge_core::{Error, Position};

use crate::backend::Counter;
use crate::input::{ClaimKind, Entries, Entry};
use crate::jobs::Count;
use crate::jobs::pipeline::Halt;
use crate::jobs::resume::Earlier;
use crate::jobs::verify::{self, Caps, Status, Subject, Verified};

/// What verifying a suite found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SuiteReport {
    /// The records whose counts all hold.
    pub passed: u64,
    /// The records that have no count.
    pub skipped: u64,
    /// The fields that look like counts, and could not be read as such.
    pub unchecked: u64,
    /// Each count that does not hold.
    pub failures: Vec<Failure>,
    /// Each record that could not be read.
    pub unreadable: Vec<Unreadable>,
}

/// A count of a suite that differs from ours.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The line on which its record starts, from 1.
    pub line: u64,
    /// The record's position.
    pub position: Position,
    /// In plies.
    pub depth: u8,
    /// The suite's count.
    pub expected: u128,
    /// Our count.
    pub nodes: u128,
    /// The column that differs, such as `captures`, whose counts the two are; none where they are of nodes.
    pub column: Option<String>,
}

/// A record, or a whole suite, that could not be read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unreadable {
    /// From 1; none when the whole suite is at fault.
    pub line: Option<u64>,
    /// The cause.
    pub message: String,
}

impl SuiteReport {
    /// Whether every record and count was read, some count was checked, and all counts hold.
    pub fn holds(&self) -> bool {
        self.passed > 0 && self.unchecked == 0 && self.failures.is_empty() && self.unreadable.is_empty()
    }

    pub(super) fn of(entries: Entries, counter: &mut Counter) -> Result<SuiteReport, Error> {
        let mut report = SuiteReport::default();
        let mut add = |entry| {
            report.add(entry);
            Ok(())
        };
        match verify::run(
            entries.into(),
            Caps::default(),
            Subject::default(),
            Earlier::default(),
            counter,
            &Watch::default(),
            &mut add,
        ) {
            Ok(()) => Ok(report),
            Err(Halt::Stopped(stop)) => Err(Error::stopped(stop)),
            Err(other) => Err(Error::input(other)),
        }
    }

    fn add(&mut self, Entry { source, content }: Entry<Verified>) {
        self.unchecked += source.unread_claims(&[ClaimKind::Count]) as u64;
        match content {
            Ok(verified) if verified.checked.status == Status::Pass => self.passed += 1,
            Ok(verified) if verified.checked.status == Status::Skipped => self.skipped += 1,
            Ok(verified) => {
                let failure = |depth, expected: Count, nodes: Count, column| Failure {
                    line: source.line.unwrap_or(1),
                    position: source.position.map_or_else(Position::start, Position),
                    depth,
                    expected: expected.0,
                    nodes: nodes.0,
                    column,
                };
                let counts = verified.checked.counts.iter().filter(|count| !count.holds());
                self.failures.extend(counts.map(|count| failure(count.depth, count.expected, count.nodes, None)));
                let stats = verified.checked.stats.into_iter().filter(|stat| !stat.holds());
                self.failures
                    .extend(stats.map(|stat| failure(stat.depth, stat.expected, stat.counted, Some(stat.column))));
            }
            Err(error) => self.unreadable.push(Unreadable { line: source.line, message: error.to_string() }),
        }
    }
}
