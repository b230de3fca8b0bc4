//! The account of claims, which every command that gives a verdict keeps in the same way.

use std::fmt;
use std::ops::Add;

use serde::Serialize;

/// How claims ended. Each claim of a kind that the command checks is in exactly one of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Account {
    pub held: u64,
    pub failed: u64,
    /// Left out by a cap that the user set.
    pub capped: u64,
    pub unchecked: u64,
}

impl Account {
    /// Of claims that were checked, given whether each holds.
    pub fn of(outcomes: impl IntoIterator<Item = bool>) -> Account {
        let one = |holds: bool| Account { held: holds.into(), failed: (!holds).into(), ..Account::default() };
        outcomes.into_iter().map(one).fold(Account::default(), Account::add)
    }

    pub fn capped(claims: usize) -> Account {
        Account { capped: claims as u64, ..Account::default() }
    }

    pub fn unchecked(claims: usize) -> Account {
        Account { unchecked: claims as u64, ..Account::default() }
    }

    pub fn total(&self) -> u64 {
        self.held + self.failed + self.capped + self.unchecked
    }
}

impl Add for Account {
    type Output = Account;

    fn add(self, other: Account) -> Account {
        Account {
            held: self.held + other.held,
            failed: self.failed + other.failed,
            capped: self.capped + other.capped,
            unchecked: self.unchecked + other.unchecked,
        }
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Account { held, failed, capped, unchecked } = self;
        write!(f, "Claims: {held} held, {failed} failed, {capped} left out by the caps, {unchecked} unchecked")
    }
}
