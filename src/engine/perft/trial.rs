//! The ways of asking that are tried on an engine, in their order.

use std::collections::VecDeque;

use super::form::{DEPTH, Form, InputLine, Protocol, has_placeholders, mentions};
use super::miss::Reason;
use crate::engine::process::{Interface, Launch, Output};

/// What the user has said about how to ask.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub protocol: Option<Protocol>,
    pub ask: Vec<InputLine>,
    /// Whether every position is given as Chess960.
    pub chess960: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Trial {
    pub interface: Interface,
    pub output: Output,
    pub protocol: Protocol,
    pub form: Form,
    /// Whether its question has already brought a count, though a wrong one.
    pub has_counted: bool,
}

impl Trial {
    pub(super) fn command(protocol: Protocol, form: Form) -> Trial {
        Trial { interface: Interface::Console, output: Output::Pipe, protocol, form, has_counted: false }
    }

    /// Adds the small changes that may mend what went wrong with this one.
    pub(super) fn add_variants(&self, reason: Reason, queue: &mut VecDeque<Trial>) {
        if reason == Reason::OnStandardError && self.output != Output::WithErrors {
            queue.push_front(Trial { output: Output::WithErrors, ..self.clone() });
        } else if reason == Reason::WrongCounts && self.output == Output::Terminal {
            let trial = Trial { has_counted: true, ..self.clone() };
            // A program may dress up what it prints to a terminal.
            queue.push_back(Trial { output: Output::Pipe, ..trial.clone() });
            let others = self.form.with_other_position_commands().into_iter().rev();
            for form in others.filter(|_| self.interface == Interface::Console) {
                queue.push_front(Trial { form, ..trial.clone() });
            }
        }
    }

    /// `other`, with what has been learned from this one, if it may give the divide that this one lacks.
    pub(super) fn sibling_that_may_divide(&self, other: &Trial) -> Option<Trial> {
        let (Form::Lines { position: found, .. }, Form::Lines { position, ask }) = (&self.form, &other.form) else {
            return None;
        };
        let form = Form::Lines { position: found.or(*position), ask: ask.clone() };
        let may_divide = ["perft {depth}", "divide {depth}"].contains(&ask[0].as_str()) && form != self.form;
        may_divide.then_some(Trial { form, output: self.output, ..*other })
    }
}

/// The error says which flag is wrong.
pub(super) fn first_tries(launch: &Launch, hints: &Hints) -> Result<Vec<Trial>, String> {
    if has_placeholders(&launch.command).map_err(|lack| format!("--engine: {lack}"))? {
        if hints.protocol.is_some() || !hints.ask.is_empty() {
            return Err("a command with placeholders takes neither --protocol nor --ask".to_owned());
        }
        return Ok([Trial::command(Protocol::Command, Form::Command(launch.command.clone()))].into());
    }
    if hints.protocol == Some(Protocol::Perftree) {
        return Ok([Trial::command(Protocol::Perftree, Form::perftree(&launch.command))].into());
    }
    if !hints.ask.is_empty() && !hints.ask.iter().any(|line| mentions(std::slice::from_ref(&line.0), DEPTH)) {
        return Err(format!("--ask needs {DEPTH}, as in --ask 'perft {DEPTH}'"));
    }
    let trials = [Interface::Uci, Interface::Xboard, Interface::Console].into_iter().flat_map(|interface| {
        let forms = Form::all_for(interface, &hints.ask).into_iter();
        forms.map(move |(protocol, form)| Trial {
            interface,
            output: Output::Terminal,
            protocol,
            form,
            has_counted: false,
        })
    });
    Ok(trials.filter(|trial| hints.protocol.is_none_or(|only| only == trial.protocol)).collect())
}
