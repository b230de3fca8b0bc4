//! Options that several commands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::console::Console;
use crate::backend::{BackendChoice, Config, CrossCheck, Kernel};
use crate::chess::{CastlingMode, MAX_DEPTH, Position};
use crate::input::ReadOptions;
use crate::jobs::resume::Earlier;
use crate::notation::uci::CastlingStyle;
use crate::notation::{fen, moves};
use crate::report::output::Format;

const MAX_THREADS: usize = 4096;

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
        // Naming an adapter is asking for it.
        let wants_gpu = self.backend == BackendChoice::Auto && self.adapter.is_some();
        Config {
            backend: if wants_gpu { BackendChoice::Gpu } else { self.backend },
            adapter: self.adapter.clone(),
            threads: self.threads,
            memory: self.memory,
            cross_check: self.cross_check,
            ..Config::default()
        }
    }
}

/// [`BackendArgs`], and what only matters when trees are counted.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Backend")]
pub struct CountingArgs {
    #[command(flatten)]
    pub backend: BackendArgs,
    /// Do not merge transpositions: raw move-generation speed
    #[arg(long)]
    pub no_merge: bool,
    /// How the shaders count slider moves
    #[arg(long, value_enum, default_value_t)]
    pub kernel: Kernel,
}

impl CountingArgs {
    pub fn config(&self) -> Config {
        Config { merge: !self.no_merge, kernel: self.kernel, ..self.backend.config() }
    }
}

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// How KQkq is read when the king or the rook is off its standard square
    #[arg(long, value_enum, default_value_t)]
    pub castling: CastlingMode,
    /// Warnings about input become errors
    #[arg(long)]
    pub strict: bool,
}

/// A position from the command line, and the game that led to it.
pub struct Game {
    /// The position after the last move.
    pub position: Position,
    /// The positions before it, oldest first.
    pub history: Vec<Position>,
    pub style: CastlingStyle,
    pub warnings: Vec<crate::notation::Diagnostic>,
}

impl InputArgs {
    pub fn read_options(&self) -> ReadOptions {
        ReadOptions { castling: self.castling, strict: self.strict }
    }

    /// Reads POSITION and plays `--moves` in it. Warnings go to the console.
    pub fn game(&self, position: &str, moves: Option<&str>, console: &Console) -> anyhow::Result<Game> {
        self.quiet_game(position, moves).inspect(|game| game.warnings.iter().for_each(|warning| console.warn(warning)))
    }

    /// The same, for a caller that shows the warnings itself.
    pub fn quiet_game(&self, position: &str, moves: Option<&str>) -> anyhow::Result<Game> {
        let (start, warnings) =
            fen::parse(position, self.castling).with_context(|| format!("cannot read '{position}'"))?;
        if let Some(warning) = warnings.first().filter(|_| self.strict) {
            bail!("{warning} (an error under --strict)");
        }
        let mut game =
            Game { position: start, history: Vec::new(), style: CastlingStyle::of(&start, self.castling), warnings };
        for played in moves::parse_line(&start, moves.unwrap_or_default()).context("cannot play --moves")? {
            game.history.push(game.position);
            game.position = game.position.after(played);
        }
        Ok(game)
    }
}

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// The form of the results
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Write the results to FILE instead of standard output
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

/// The run that `--resume` names. It may be the output file, so it is read before that is opened.
pub fn earlier_run<T: serde::de::DeserializeOwned>(path: Option<&Path>) -> anyhow::Result<Earlier<T>> {
    let load = |path: &Path| Earlier::load(path).with_context(|| format!("cannot resume from {}", path.display()));
    Ok(path.map(load).transpose()?.unwrap_or_default())
}

pub fn parse_depth(text: &str) -> Result<u8, String> {
    text.parse()
        .ok()
        .filter(|&depth| depth <= MAX_DEPTH)
        .ok_or(format!("a depth is a whole number from 0 to {MAX_DEPTH}"))
}

pub fn parse_threads(text: &str) -> Result<NonZeroUsize, String> {
    let threads = text.parse().ok().filter(|threads: &NonZeroUsize| threads.get() <= MAX_THREADS);
    threads.ok_or(format!("expected a whole number from 1 to {MAX_THREADS}"))
}

/// Bytes, or a number with K, M, G or T, each 1024 times the one before.
fn parse_size(text: &str) -> Result<u64, String> {
    let upper = text.trim().to_ascii_uppercase();
    let unit_start = upper.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(upper.len());
    let (number, unit) = upper.split_at(unit_start);
    let power = ["", "K", "M", "G", "T"].iter().position(|&known| known == unit.trim_end_matches(['I', 'B']));
    let bytes = power.zip(number.trim().parse::<f64>().ok()).map(|(power, number)| number * 1024f64.powi(power as i32));
    match bytes {
        Some(bytes) if (1.0..=2f64.powi(60)).contains(&bytes) => Ok(bytes as u64),
        _ => Err("expected a size such as 512M or 8G".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_binary_units() {
        assert_eq!(parse_size("512M"), Ok(512 << 20));
        assert_eq!(parse_size("1.5gib"), Ok(3 << 29));
        assert_eq!(parse_size("4096"), Ok(4096));
        for bad in ["", "0", "-1G", "8X", "G", "nan", "99999999999T"] {
            assert!(parse_size(bad).is_err(), "{bad}");
        }
    }
}
