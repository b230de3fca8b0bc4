//! Finding where, and why, a move generator is wrong.

mod cause;
mod closure;
mod compare;
mod descend;
mod diagnose;
mod examiner;
mod fault;
mod findings;
mod generator;
mod pseudo_legal;
mod question;
pub mod rare;
mod rule;
mod shrink;
mod state;
pub mod suite;
mod text;
mod title;
mod totals;

pub use closure::Closure;
pub use diagnose::diagnose;
pub use examiner::{Examiner, Mismatch};
pub use fault::{Fault, FaultKind, Trouble};
pub use findings::{Cause, Diagnosis, FailingPosition, spell};
pub use generator::{Answer, Generator, Oracle, Shown, SmallCounts, Wait, count_small};
pub use question::{Question, StatedPosition};
pub use rule::Kind;
pub use shrink::{FULL_SHRINKING_TIME, ShrinkBudget};
pub use text::{ALSO, field};
