//! Chess perft and analysis in bulk.

#![allow(dead_code, unused_imports)]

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

/// Private modules, for this crate's own benchmarks and fuzz targets. Nothing here is stable.
#[cfg(feature = "internals")]
#[doc(hidden)]
#[allow(missing_docs)]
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
