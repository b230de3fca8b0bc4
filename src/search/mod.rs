//! Analysis: facts about positions, the mate prover, and the built-in player.

pub mod facts;
pub mod mate;
pub mod play;
