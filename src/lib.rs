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
//! The `gpu` and `parquet` features are on by default. With `default-features = false` the crate builds
//! neither, and `plyforge-core` is smaller still: a position and a count.

#![cfg_attr(feature = "internals", allow(missing_docs, reason = "it makes private items reachable"))]
#![cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "some shared code serves only the GPU backend"))]

mod api;
mod backend;
#[doc(hidden)]
pub mod cli;
mod engine;
#[cfg(feature = "gpu")]
mod gpu;
mod input;
mod jobs;
mod report;
mod search;

pub use api::{Counter, Failure, Options, SuiteReport, Unreadable};
pub use backend::{BackendChoice as Backend, CrossCheck};
#[doc(inline)]
pub use plyforge_core::{Error, ErrorKind, Position};
use plyforge_core::{chess, diagnosis, frontier, notation, reference};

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

    open!(backend, chess, engine, frontier, input, jobs, notation, search);
}
