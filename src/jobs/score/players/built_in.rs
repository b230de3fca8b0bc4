//! The built-in search on the CPU.

use plyforge_core::backend::{Description, Stop, Watch};

#[cfg(feature = "gpu")]
use super::device::team as on_device;
use super::{Follow, Player, Team};
use crate::backend::{BackendChoice, Config};
use crate::chess::Position;
use crate::diagnosis::Trouble;
use crate::jobs::score::Terms;
use crate::search::play::selective::Searcher;
use crate::search::play::{Limits, Thought, exact};

/// It names the release that last changed the search, since stored results are resumed only for the same player.
const PLAYER: &str = "plyforge 0.1.0 built-in search";

impl Team {
    /// Only `--backend gpu` searches on a device: alpha-beta skips nearly all of the tree that a
    /// full-width search visits.
    pub fn built_in(limits: Limits, config: &Config) -> Result<Team, Stop> {
        let terms = Terms { player: PLAYER.to_owned(), limits, ..Terms::default() };
        if config.backend == BackendChoice::Gpu {
            let depth = limits.fixed_depth().ok_or_else(|| {
                Stop::Usage(
                    "--backend gpu searches to a fixed depth: give --depth, and no --movetime or --nodes".to_owned(),
                )
            })?;
            return on_device(terms, depth, config);
        }
        let threads = config.thread_count();
        let memory = config.host_memory() / threads as u64;
        let recruit = |_| -> Box<dyn Player> {
            match limits.fixed_depth() {
                Some(depth) => Box::new(FixedDepth(depth)),
                None => Box::new(Deepening { limits, memory, searcher: None }),
            }
        };
        let device = format!("{threads} thread{}, one for each position", if threads == 1 { "" } else { "s" });
        let description = Description { backend: "cpu".to_owned(), device, software: false };
        Ok(Team {
            players: (0..threads).map(recruit).collect(),
            batch_size: 1,
            terms,
            description,
            warnings: Vec::new(),
        })
    }
}

#[cfg(not(feature = "gpu"))]
fn on_device(_: Terms, _: u8, _: &Config) -> Result<Team, Stop> {
    Err(crate::backend::no_gpu_build())
}

/// Interrupts `search` at the thought that `on_thought` breaks at, which is then the answer.
fn until_break(
    watch: &Watch,
    on_thought: Follow,
    search: impl FnOnce(&Watch, &mut dyn FnMut(&Thought)) -> Result<Option<Thought>, Stop>,
) -> Result<Option<Thought>, Trouble> {
    let (own, mut enough) = (watch.child(), None);
    let outcome = search(&own, &mut |thought| {
        if enough.is_none() && on_thought(thought).is_break() {
            enough = Some(thought.clone());
            own.interrupt();
        }
    });
    Ok(if enough.is_some() { enough } else { outcome? })
}

struct FixedDepth(u8);

impl Player for FixedDepth {
    fn ask(
        &mut self,
        position: &Position,
        _: Option<u32>,
        watch: &Watch,
        on_thought: Follow,
    ) -> Result<Option<Thought>, Trouble> {
        until_break(watch, on_thought, |watch, on_thought| exact::search(position, self.0, watch, on_thought))
    }
}

struct Deepening {
    limits: Limits,
    memory: u64,
    /// Made by the first question, so that idle threads hold no table.
    searcher: Option<Searcher>,
}

impl Player for Deepening {
    fn ask(
        &mut self,
        position: &Position,
        _: Option<u32>,
        watch: &Watch,
        on_thought: Follow,
    ) -> Result<Option<Thought>, Trouble> {
        let searcher = self.searcher.get_or_insert_with(|| Searcher::new(self.limits, self.memory));
        until_break(watch, on_thought, |watch, on_thought| searcher.search(position, watch, on_thought))
    }
}
