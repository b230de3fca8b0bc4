//! What a player says of each position.

use std::ops::ControlFlow;

use plyforge_core::backend::Watch;
use serde::{Deserialize, Serialize};

use super::{Analysis, Request, Subject};
use crate::diagnosis::{Fault, Trouble};
use crate::jobs::pipeline::{self, Batching, Done, Emit, Halt, Input};
use crate::jobs::resume::{Earlier, Keyed};
use crate::jobs::score::{Player, Team, Terms, written};
use crate::notation::uci::{self, CastlingStyle};
use crate::search::facts::Finder;
use crate::search::play::Thought;

/// One line of play, with its evaluation for the side to move. It is empty where the game is over.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Line {
    pub best: Option<String>,
    pub cp: Option<i32>,
    pub mate: Option<i32>,
    pub pv: Vec<String>,
    pub depth: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Label {
    #[serde(flatten)]
    pub first: Line,
    /// All the lines, the best first, if the player gave several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<Line>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    /// Why the player was not asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(flatten)]
    pub terms: Terms,
    #[serde(skip)]
    pub is_resumed: bool,
}

impl Keyed for Label {
    fn covers(&self, other: &Label) -> bool {
        self.terms == other.terms
    }
}

pub struct Labelled {
    pub analysis: Analysis,
    pub label: Label,
}

impl Line {
    fn of(thought: &Thought, style: CastlingStyle) -> Line {
        let (cp, mate) = thought.evaluation.map_or((None, None), |it| (it.cp(), it.mate()));
        let best = Some(uci::write(thought.favourite, style));
        Line { best, cp, mate, pv: written(&thought.line, style), depth: thought.depth }
    }
}

impl Label {
    fn ask(&mut self, player: &mut dyn Player, analysis: &Analysis, watch: &Watch) -> Result<(), Trouble> {
        let Analysis { position, style, .. } = analysis;
        if self.is_resumed || !position.has_legal_move() {
            return Ok(());
        }
        if position.is_chess960() && !player.plays_chess960() {
            self.reason = Some("the engine does not play Chess960".to_owned());
            return Ok(());
        }
        // A label then depends neither on the order of the records nor on which of the players got it.
        player.new_game(*style, watch)?;
        let answer = player.ask(position, None, watch, &mut |_| ControlFlow::Continue(()))?;
        watch.check()?;
        if let Some(answer) = answer {
            self.first = Line::of(&answer, *style);
            if !answer.others.is_empty() {
                self.lines = std::iter::once(&answer).chain(&answer.others).map(|it| Line::of(it, *style)).collect();
            }
        }
        Ok(())
    }
}

pub fn run(
    input: Input,
    request: &Request,
    finder: &Finder,
    (team, mut earlier): (Team, Earlier),
    watch: &Watch,
    emit: Emit<Labelled>,
) -> Result<(), Halt> {
    let Team { players, terms, batch_size, .. } = team;
    let unasked = Label { terms, ..Label::default() };
    let tasks = input.map(move |source, record| {
        let stored = earlier.find(source, &unasked, |stored: &Label| stored.fault.is_none());
        let label = stored.map_or_else(|| unasked.clone(), |stored| Label { is_resumed: true, ..stored });
        (Subject::of(source, &record), label)
    });
    let work = |player: &mut Box<dyn Player>, tasks: Vec<(Subject, Label)>, watch: &Watch, done: Done<_>| {
        let open = tasks.iter().filter(|(subject, label)| !label.is_resumed && subject.position.has_legal_move());
        player.prepare(&Vec::from_iter(open.map(|(subject, _)| subject.position)), watch)?;
        let (subjects, labels): (Vec<Subject>, Vec<Label>) = tasks.into_iter().unzip();
        for (analysis, mut label) in request.analyse(&subjects, finder)?.zip(labels) {
            label.fault = Trouble::sort(label.ask(player.as_mut(), &analysis, watch))?.err();
            done(Ok(Labelled { analysis, label }))?;
        }
        Ok(())
    };
    pipeline::run(tasks, Batching::Records(batch_size), players, watch, work, emit)
}
