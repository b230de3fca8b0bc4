//! Finding out whether a UCI engine keeps a kind of limit.

use std::time::Duration;

use plyforge_core::backend::{Stop, Watch};

use super::search::{go_command, is_past};
use super::transcript::{MIDDLEGAME, Transcript};
use crate::diagnosis::Trouble;
use crate::engine::process::Engine;
use crate::search::play::{Limits, Thought};

/// How long a probe is watched. Even a script is done with the smallest limits by then.
const PROBE_TIME: Duration = Duration::from_secs(3);
/// An engine that reports only whole iterations may have done this many times what it last reported.
const NODES_UNREPORTED: u64 = 30;

/// One of the limits of a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Nodes(u64),
    Depth(u8),
    Movetime(u64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Keeping {
    Kept,
    /// The text continues "the engine".
    StopsEarly(String),
    RunsOn(String),
    /// It gives no legal move, or does not tell how far it got.
    Unknown(String),
}

impl Limit {
    pub const USUAL: [Limit; 3] = [Limit::Nodes(2000), Limit::Depth(3), Limit::Movetime(300)];

    pub fn each_of(limits: &Limits) -> impl Iterator<Item = Limit> {
        [limits.nodes.map(Limit::Nodes), limits.depth.map(Limit::Depth), limits.movetime.map(Limit::Movetime)]
            .into_iter()
            .flatten()
    }

    /// As UCI has it, and `score` after two dashes.
    pub fn name(self) -> &'static str {
        match self {
            Limit::Nodes(_) => "nodes",
            Limit::Depth(_) => "depth",
            Limit::Movetime(_) => "movetime",
        }
    }

    /// Whether `thought` is known to have come near it.
    pub fn is_neared_by(self, thought: &Thought) -> bool {
        match self {
            Limit::Nodes(nodes) => thought.nodes >= Some(nodes / 4),
            Limit::Depth(depth) => thought.depth >= Some(depth.into()),
            Limit::Movetime(time) => thought.seconds * 4e3 >= time as f64,
        }
    }

    fn alone(self) -> Limits {
        match self {
            Limit::Nodes(nodes) => Limits { nodes: Some(nodes), ..Limits::default() },
            Limit::Depth(depth) => Limits { depth: Some(depth), ..Limits::default() },
            Limit::Movetime(time) => Limits { movetime: Some(time), ..Limits::default() },
        }
    }

    /// Two searches: one with a small limit of this kind, which must end at it, and one with a limit well above
    /// this, which must get this far. A busy machine can fail neither by nodes or depth.
    pub fn probe(self, engine: &mut Engine, watch: &Watch) -> Result<Keeping, Stop> {
        let (small, large) = match self {
            Limit::Nodes(nodes) => (Limit::Nodes(500), Limit::Nodes(nodes.max(1000).saturating_mul(NODES_UNREPORTED))),
            Limit::Depth(depth) => (Limit::Depth(2), Limit::Depth(depth.saturating_add(2))),
            Limit::Movetime(_) => (Limit::Movetime(100), Limit::Movetime(1000)),
        };
        let is_reached = |thought: &Thought| match self {
            Limit::Nodes(nodes) => thought.nodes >= Some(nodes.max(1000)),
            Limit::Depth(_) => self.is_neared_by(thought),
            Limit::Movetime(_) => large.is_neared_by(thought),
        };
        // A late answer may be the machine's doing, so by the clock only a very late one counts.
        let bound = if small.name() == "movetime" { Limit::Movetime(800) } else { small }.alone();
        let mut searches = || {
            let short = search(engine, small, |thought| is_past(&bound, thought), watch)?;
            Ok((short, search(engine, large, is_reached, watch)?))
        };
        let (short, long) = match Trouble::sort(searches())? {
            Ok(searches) => searches,
            Err(fault) => return Ok(Keeping::Unknown(fault.message)),
        };
        let go = |limit: Limit| go_command(&limit.alone(), None);
        let (Some(near), far, None) = (&short.thought, &long.thought, short.illegal_answer.or(long.illegal_answer))
        else {
            let is_silent = !short.is_over;
            return Ok(if is_silent {
                Keeping::RunsOn(format!("does not end `{}`", go(small)))
            } else {
                Keeping::Unknown("plays an illegal move".to_owned())
            });
        };
        let is_told = |thought: &Thought| match self {
            Limit::Nodes(_) => thought.nodes.is_some(),
            Limit::Depth(_) => thought.depth.is_some(),
            Limit::Movetime(_) => true,
        };
        Ok(match far.as_ref().filter(|far| long.is_over && !is_reached(far)) {
            _ if is_past(&bound, near) || !short.is_over => {
                Keeping::RunsOn(format!("runs past `{}`, to {}", go(small), effort(near)))
            }
            // With no word of nodes, the depth shows whether more of them made a difference.
            Some(far) if is_told(far) || far.depth.is_some() && far.depth <= near.depth => {
                Keeping::StopsEarly(format!("ends `{}` at {}", go(large), effort(far)))
            }
            Some(far) if far.depth.is_none() => Keeping::Unknown(format!("does not report its {}", self.name())),
            _ => Keeping::Kept,
        })
    }
}

fn search(
    engine: &mut Engine,
    limit: Limit,
    is_enough: impl Fn(&Thought) -> bool,
    watch: &Watch,
) -> Result<Transcript, Trouble> {
    let mut transcript = Transcript::start(engine, MIDDLEGAME, &go_command(&limit.alone(), None), watch)?;
    transcript.read(engine, PROBE_TIME, |so_far| so_far.thought.as_ref().is_some_and(&is_enough), watch)?;
    transcript.end(engine);
    Ok(transcript)
}

fn effort(thought: &Thought) -> String {
    let parts =
        [thought.depth.map(|depth| format!("depth {depth}")), thought.nodes.map(|nodes| format!("{nodes} nodes"))];
    parts.into_iter().flatten().chain([format!("{:.2} s", thought.seconds)]).collect::<Vec<_>>().join(", ")
}

/// For an engine whose search did not end at `limits`: an error if it cannot be held to them.
pub fn refuse_if_ignored(engine: &Engine, limits: &Limits, watch: &Watch) -> Result<(), Stop> {
    let mut twin = engine.twin();
    for limit in Limit::each_of(limits) {
        let (Keeping::StopsEarly(how) | Keeping::RunsOn(how)) = limit.probe(&mut twin, watch)? else { continue };
        // One that keeps no limit at all has hung, or has a fixed effort, and is judged by its answers.
        for other in Limit::USUAL.into_iter().filter(|other| other.name() != limit.name()) {
            if other.probe(&mut twin, watch)? == Keeping::Kept {
                let (name, given, instead) = (engine.name(), limit.name(), other.name());
                return Err(Stop::Usage(format!(
                    "{name} does not keep --{given}: it {how}. Use --{instead} in its place"
                )));
            }
        }
    }
    Ok(())
}
