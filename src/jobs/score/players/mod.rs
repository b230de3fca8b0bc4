//! Those who can be scored: an engine, or the built-in search on the CPU or on a device.

mod built_in;
#[cfg(feature = "gpu")]
mod device;
mod engine;

use plyforge_core::backend::{Description, Stop, Watch};

use super::Terms;
use crate::chess::Position;
use crate::diagnosis::Trouble;
use crate::engine::player::Follow;
use crate::input::Claims;
use crate::notation::uci::CastlingStyle;
use crate::search::play::Thought;

/// Players that are all alike, one for each position that is worked on at a time.
pub struct Team {
    pub players: Vec<Box<dyn Player>>,
    /// How many records a player is given at once.
    pub batch_size: usize,
    pub terms: Terms,
    pub description: Description,
    pub warnings: Vec<String>,
}

pub trait Player: Send {
    /// Tells of the positions that may be asked next, for a player that works in batches.
    fn prepare(&mut self, _positions: &[Position], _watch: &Watch) -> Result<(), Stop> {
        Ok(())
    }

    fn plays_chess960(&self) -> bool {
        true
    }

    fn new_game(&mut self, _style: CastlingStyle, _watch: &Watch) -> Result<(), Trouble> {
        Ok(())
    }

    /// None if the game is over. An engine is told to look for a mate in `mate_in` moves.
    fn ask(
        &mut self,
        position: &Position,
        mate_in: Option<u32>,
        watch: &Watch,
        on_thought: Follow,
    ) -> Result<Option<Thought>, Trouble>;

    /// The player's own numbers for the claimed counts, at least up to the first that differs;
    /// none if it leaves counting to a backend.
    fn count(&mut self, _position: &Position, _claims: &Claims, _watch: &Watch) -> Result<Option<Vec<u128>>, Trouble> {
        Ok(None)
    }
}
