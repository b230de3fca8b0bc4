//! The options that choose a backend and its limits.

use std::num::NonZeroUsize;

use crate::backend::{BackendChoice, Config, CrossCheck, Kernel, Warn};
use crate::cli::progress;
use crate::report::output::Diagnostics;

pub const MAX_THREADS: usize = 4096;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Backend")]
pub struct BackendArgs {
    /// What does the work
    #[arg(long, value_enum, default_value_t)]
    pub backend: BackendChoice,
    /// The GPU: an index, part of its name, a PCI bus id, or `all`
    #[arg(long, value_name = "X")]
    pub adapter: Option<String>,
    /// Host threads [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    pub threads: Option<NonZeroUsize>,
    /// The cap on working memory, such as 512M or 8G [default: a quarter of the host's free
    /// memory, half of a GPU's]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub memory: Option<u64>,
    /// How much of the work is done again by an independent generator
    #[arg(long, value_enum, default_value_t)]
    pub cross_check: CrossCheck,
}

impl BackendArgs {
    pub fn config(&self) -> Config {
        let BackendArgs { backend, adapter, threads, memory, cross_check } = self.clone();
        let warn = Warn::to(|text| progress::say(&Diagnostics::warning(text)));
        Config { backend, adapter, threads, memory, cross_check, warn, ..Config::default() }.following_adapter()
    }
}

/// [`BackendArgs`], and what only matters when trees are counted.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Backend")]
pub struct CountingArgs {
    #[command(flatten)]
    pub backend: BackendArgs,
    #[command(flatten)]
    pub scratch: super::ScratchArgs,
    /// Do not merge transpositions: raw move-generation speed
    #[arg(long)]
    pub no_merge: bool,
    /// How the shaders count slider moves
    #[arg(long, value_enum, default_value_t)]
    pub kernel: Kernel,
}

impl CountingArgs {
    pub fn config(&self) -> Config {
        Config { merge: !self.no_merge, kernel: self.kernel, scratch: self.scratch.scratch(), ..self.backend.config() }
    }
}

fn parse_threads(text: &str) -> Result<NonZeroUsize, String> {
    let threads = text.parse().ok().filter(|threads: &NonZeroUsize| threads.get() <= MAX_THREADS);
    threads.ok_or(format!("expected a whole number from 1 to {MAX_THREADS}"))
}

/// Bytes, or a number with K, M, G or T, each 1024 times the one before.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let size = parse_size::Config::new().with_binary().parse_size(text.trim());
    size.ok().filter(|bytes| (1..=1 << 60).contains(bytes)).ok_or("expected a size such as 512M or 8G".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_binary_units() {
        assert_eq!(parse_size("512M"), Ok(512 << 20));
        assert_eq!(parse_size("1.5gib"), Ok(3 << 29));
        assert_eq!(parse_size(" 2 GB"), Ok(2 << 30));
        assert_eq!(parse_size("4096"), Ok(4096));
        for bad in ["", "0", "-1G", "8X", "G", "nan", "99999999999T"] {
            assert!(parse_size(bad).is_err(), "{bad}");
        }
    }
}
