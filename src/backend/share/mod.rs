//! One count, shared between the host's threads and any number of devices.
//!
//! The host merges down to the level that [`plan`] picks. That level is then a [`round`]: every processor takes parcels
//! of it from one queue. Each device has a [`feeder`] for that, and [`run`] is the host's side.

mod adapters;
mod crew;
mod feeder;
mod plan;
mod roster;
mod round;
mod run;
mod scout;
#[cfg(test)]
mod tests;

pub use adapters::open;
#[cfg(any(test, feature = "internals"))]
pub use {crew::Crew, feeder::Candidate};
