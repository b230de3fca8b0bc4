//! Counting, as the library's users see it.

use std::collections::BTreeMap;
use std::path::Path;

use plyforge_core::backend::{Tree, Watch};
use plyforge_core::{Error, Position, checked_depth};

use super::{Options, SuiteReport};
use crate::backend::{self};
use crate::input::{Entries, ReadOptions};
use crate::jobs::perft;

/// An open backend. Opening a GPU takes a while, so keep one for many counts.
pub struct Counter(backend::Counter);

impl Counter {
    /// Opens the backend that `options` choose.
    pub fn new(options: &Options) -> Result<Counter, Error> {
        backend::Counter::open(&options.0.clone().following_adapter()).map(Counter).map_err(Error::stopped)
    }

    /// The number of move sequences of `depth` plies, which may be 64 at most.
    pub fn perft(&mut self, position: &Position, depth: u8) -> Result<u128, Error> {
        Ok(self.perft_batch(&[(*position, depth)])?[0])
    }

    /// The count of each position at its depth. One batch fills the cores or the device however
    /// small its counts are.
    ///
    /// ```
    /// use plyforge::{Counter, Options, Position};
    ///
    /// let mut counter = Counter::new(&Options::default())?;
    /// let batch = [(Position::start(), 4), ("kiwipete".parse()?, 2)];
    /// assert_eq!(counter.perft_batch(&batch)?, [197_281, 2039]);
    /// assert!(counter.perft(&Position::start(), 65).is_err());
    /// # Ok::<(), plyforge::Error>(())
    /// ```
    pub fn perft_batch(&mut self, batch: &[(Position, u8)]) -> Result<Vec<u128>, Error> {
        let trees = batch.iter().map(|(position, depth)| Ok(Tree::of(&position.0, checked_depth(*depth)?)));
        let trees = trees.collect::<Result<Vec<Tree>, Error>>()?;
        let counts = self.0.count(&trees, &Watch::default()).map_err(Error::stopped)?;
        Ok(counts.iter().zip(&trees).map(|(counts, tree)| counts[usize::from(tree.depth)]).collect())
    }

    /// The count below each legal move, by its name in [`Position::legal_moves`].
    ///
    /// ```
    /// use plyforge::{Counter, Options, Position};
    ///
    /// let divide = Counter::new(&Options::default())?.divide(&Position::start(), 3)?;
    /// assert_eq!(divide["e2e4"], 600);
    /// # Ok::<(), plyforge::Error>(())
    /// ```
    pub fn divide(&mut self, position: &Position, depth: u8) -> Result<BTreeMap<String, u128>, Error> {
        let divide = perft::divide(
            &position.0,
            checked_depth(depth)?,
            position.castling_style(),
            &mut self.0,
            &Watch::default(),
        );
        Ok(divide.map_err(Error::stopped)?.into_iter().map(|(played, nodes)| (played, nodes.0)).collect())
    }

    /// Checks every count of a suite in any dialect that `plyforge verify` reads. A file that
    /// cannot be opened is listed in the report as unreadable.
    pub fn verify_file(&mut self, path: impl AsRef<Path>) -> Result<SuiteReport, Error> {
        SuiteReport::of(Entries::from_paths(&[path.as_ref().to_owned()], ReadOptions::default()), &mut self.0)
    }

    /// The same for a suite in memory.
    ///
    /// ```
    /// use plyforge::{Counter, Options};
    ///
    /// let suite = "4k3/8/8/8/8/8/8/4K3 w - - ;D1 5 ;D2 25\n4k3/8/8/8/8/8/8/4K3 b - - ;D1 6";
    /// let report = Counter::new(&Options::default())?.verify(suite)?;
    /// assert!(!report.holds());
    /// assert_eq!((report.passed, report.failures[0].line, report.failures[0].nodes), (1, 2, 5));
    /// # Ok::<(), plyforge::Error>(())
    /// ```
    pub fn verify(&mut self, suite: impl Into<Vec<u8>>) -> Result<SuiteReport, Error> {
        SuiteReport::of(Entries::from_bytes("suite", suite.into(), ReadOptions::default()), &mut self.0)
    }

    /// What has done the counting, in words for people.
    pub fn description(&self) -> String {
        self.0.description().to_string()
    }
}

impl std::fmt::Debug for Counter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Counter({})", self.description())
    }
}
