//! A UCI engine as the player.

use plyforge_core::backend::{Description, Watch};

use super::{Follow, Player, Team};
use crate::chess::Position;
use crate::diagnosis::{FaultKind, Generator, Question, StatedPosition, Trouble, Wait};
use crate::engine::perft::{self, Client};
use crate::engine::player;
use crate::engine::player::limits::{Limit, refuse_if_ignored};
use crate::engine::process::{Engine, Interface, Launch};
use crate::input::Claims;
use crate::jobs::score::results::{EngineSetup, Terms};
use crate::notation::uci::CastlingStyle;
use crate::search::play::{Limits, Thought};

impl Team {
    /// Starts the first of `jobs` engines, to learn its name and options.
    pub fn of_engines(launch: &Launch, jobs: usize, limits: Limits, watch: &Watch) -> Result<Team, Trouble> {
        let first = Engine::open(launch, watch)?;
        let (player, warnings, plays_chess960) = (first.name().to_owned(), first.warnings(), first.offers_chess960());
        let others: Vec<Engine> = (1..jobs).map(|_| first.twin()).collect();
        let recruit = |engine| {
            Box::new(EnginePlayer { engine, counter: None, limits, plays_chess960, is_probed: false })
                as Box<dyn Player>
        };
        let setup = EngineSetup {
            command: launch.command.to_string(),
            options: launch.options.iter().map(ToString::to_string).collect(),
            init: launch.init.clone(),
            build: Some(launch.fingerprint()),
        };
        let device = format!("{jobs} process{}", if jobs == 1 { "" } else { "es" });
        Ok(Team {
            players: std::iter::once(first).chain(others).take(jobs).map(recruit).collect(),
            batch_size: 1,
            terms: Terms { player, engine: Some(setup), limits, ..Terms::default() },
            description: Description { backend: "engine".to_owned(), device, software: false },
            warnings,
        })
    }
}

struct EnginePlayer {
    engine: Engine,
    /// A second process, started by the first perft record.
    counter: Option<Client>,
    limits: Limits,
    plays_chess960: bool,
    /// Whether it has been found out how the engine keeps its limits.
    is_probed: bool,
}

impl EnginePlayer {
    /// A search may end early for a good reason, such as a mate or an only move, so this is no more than a suspicion.
    fn has_missed_its_limits(&self, answer: &Thought) -> bool {
        let is_short = !Limit::each_of(&self.limits).any(|limit| limit.is_neared_by(answer));
        is_short && answer.depth.is_some() || answer.depth.is_none() && player::is_past(&self.limits, answer)
    }
}

impl Player for EnginePlayer {
    fn plays_chess960(&self) -> bool {
        self.plays_chess960
    }

    fn new_game(&mut self, style: CastlingStyle, watch: &Watch) -> Result<(), Trouble> {
        player::new_game(&mut self.engine, style == CastlingStyle::KingTakesRook, watch)
    }

    fn ask(
        &mut self,
        position: &Position,
        mate_in: Option<u32>,
        watch: &Watch,
        on_thought: Follow,
    ) -> Result<Option<Thought>, Trouble> {
        let mut was_cut = false;
        let mut follow = |thought: &Thought| {
            let flow = on_thought(thought);
            was_cut |= flow.is_break();
            flow
        };
        let answer = player::best_move(&mut self.engine, position, &self.limits, mate_in, watch, &mut follow);
        let is_suspect = match &answer {
            Ok(answer) => !was_cut && self.has_missed_its_limits(answer),
            Err(trouble) => matches!(trouble, Trouble::Fault(fault) if fault.kind == FaultKind::Hang),
        };
        if is_suspect && self.engine.interface() == Interface::Uci && !std::mem::replace(&mut self.is_probed, true) {
            refuse_if_ignored(&self.engine, &self.limits, watch)?;
        }
        answer.map(Some)
    }

    fn count(&mut self, position: &Position, claims: &Claims, watch: &Watch) -> Result<Option<Vec<u128>>, Trouble> {
        let client = match &mut self.counter {
            Some(client) => client,
            unstarted => unstarted.insert(perft::detect(self.engine.launch(), None, false, watch)?),
        };
        let start = StatedPosition::stated(*position, claims.stated_en_passant);
        let mut numbers = Vec::new();
        for count in &claims.counts {
            // Engines do not agree on what `perft 0` means.
            let nodes = match count.depth {
                0 => 1,
                depth => client.ask(&Question::of(start, depth), count.nodes, Wait::Full, watch)?.nodes,
            };
            numbers.push(nodes);
            if nodes != count.nodes {
                break;
            }
        }
        Ok(Some(numbers))
    }
}
