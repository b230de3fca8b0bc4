//! Whether a run has checked enough to earn status 0.

use std::sync::Arc;

use crate::input::{ClaimKind, Entry};
use crate::jobs::Account;
use crate::report::Report;
use crate::report::output::counted;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub struct ClaimArgs {
    /// Exit with 0, and not 4, when claims are left unchecked
    #[arg(long)]
    pub allow_unchecked: bool,
}

/// The account of a run's claims, as its results come.
#[derive(Default)]
pub struct Accountant {
    /// Those that the command checks; by default none.
    kinds: &'static [ClaimKind],
    /// What a file with no claim lacks; none if that is no fault.
    needed: Option<&'static str>,
    account: Account,
    first_unchecked: Option<String>,
    /// The file being read, as long as it has had no claim.
    bare_so_far: Option<Arc<str>>,
    file: Arc<str>,
    shortfalls: Vec<String>,
}

impl Accountant {
    pub fn new(kinds: &'static [ClaimKind], needed: Option<&'static str>) -> Accountant {
        Accountant { kinds, needed, ..Accountant::default() }
    }

    /// None for a command that checks no claims.
    pub fn account(&self) -> Option<Account> {
        (!self.kinds.is_empty()).then_some(self.account)
    }

    /// For claims that come with no record of a file.
    pub fn enter(&mut self, claims: Account) {
        self.account = self.account + claims;
    }

    pub fn add<R: Report>(&mut self, Entry { source, content }: &Entry<R>) {
        if self.file != source.file {
            self.end_file();
            self.file = source.file.clone();
            self.bare_so_far = Some(source.file.clone());
        }
        // An unreadable record has an error of its own.
        let Ok(report) = content else { return self.bare_so_far = None };
        let own = report.account() + Account::unchecked(source.unread_claims(self.kinds));
        if own.total() > 0 {
            self.bare_so_far = None;
        }
        if own.unchecked > 0 && self.first_unchecked.is_none() {
            self.first_unchecked = Some(source.label());
        }
        self.enter(own);
    }

    /// Notes a reason, besides the account, why the run has not checked all that it was asked to.
    pub fn falls_short(&mut self, reason: String) {
        self.shortfalls.push(reason);
    }

    /// Why a run that went through all its input has not earned a pass.
    pub fn shortfalls(&mut self) -> Vec<String> {
        self.end_file();
        let Account { capped, unchecked, .. } = self.account;
        if unchecked > 0 {
            let first = self.first_unchecked.as_ref().map(|label| format!(", the first at {label}"));
            self.falls_short(format!("{} left unchecked{}", counted(unchecked, "claim"), first.unwrap_or_default()));
        } else if capped > 0 && capped == self.account.total() {
            self.falls_short("nothing was checked: the caps leave out every claim".to_owned());
        }
        std::mem::take(&mut self.shortfalls)
    }

    fn end_file(&mut self) {
        if let Some((file, needed)) = self.bare_so_far.take().zip(self.needed) {
            self.falls_short(format!("nothing in {file} was checked: it has no {needed}"));
        }
    }
}
