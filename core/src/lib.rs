//! Exact perft counts for standard chess and Chess960, with SIMD on the CPU.
//!
//! This is the core of the `plyforge` command. It builds quickly, and so suits a dev-dependency of an engine.
//!
//! ```
//! let kiwipete: plyforge_core::Position = "kiwipete".parse()?;
//! assert_eq!(plyforge_core::perft(&kiwipete, 4)?, 4_085_603);
//! assert!(plyforge_core::perft(&kiwipete, 65).is_err());
//! # Ok::<(), plyforge_core::Error>(())
//! ```
//!
//! Only what these pages show is stable. The hidden modules serve the `plyforge` crate of the same version.

mod api;
#[doc(hidden)]
pub mod backend;
#[doc(hidden)]
pub mod chess;
#[doc(hidden)]
pub mod diagnosis;
#[doc(hidden)]
pub mod frontier;
#[doc(hidden)]
pub mod notation;
#[doc(hidden)]
pub mod reference;

pub use api::*;
