//! Chess perft in bulk, with SIMD on the CPU or with shaders on a GPU, cross-checked by an
//! independent move generator.
//!
//! The library is the counting half of the `plyforge` command: parse a [`Position`], choose a
//! backend with [`Options`], and have a [`Counter`] count a batch or verify a suite.
//!
//! ```
//! use plyforge::{Counter, Options, Position};
//!
//! let mut counter = Counter::new(&Options::default())?;
//! let kiwipete: Position = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -".parse()?;
//! assert_eq!(counter.perft(&kiwipete, 4)?, 4_085_603);
//! # Ok::<(), plyforge::Error>(())
//! ```
//!
//! The `gpu` feature is on by default. To test a move generator against the CPU side alone, depend
//! on the crate with `default-features = false`, which builds no graphics code.

#![cfg_attr(feature = "internals", allow(missing_docs, reason = "it makes private items reachable"))]
#![cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "some shared code serves only the GPU backend"))]

mod api;
mod backend;
mod chess;
#[doc(hidden)]
pub mod cli;
mod frontier;
mod input;
mod jobs;
mod notation;
mod reference;
mod report;
mod search;
mod uci;

pub use api::{Counter, Error, ErrorKind, Failure, Options, Position, SuiteReport, Unreadable};
pub use backend::{BackendChoice as Backend, CrossCheck};

/// Private modules, for this crate's own benchmarks and fuzz targets. Nothing here is stable.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! open {
        ($($module:ident),*) => {
            $(pub mod $module {
                pub use crate::$module::*;
            })*
        };
    }

    open!(backend, chess, frontier, input, jobs, notation, search, uci);
}
