//! The ways of asking that are tried on an engine, in their order.

use std::collections::VecDeque;

use super::form::{DEPTH, Form, InputLine, Protocol, has_placeholders, mentions};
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
}

/// The error says which flag is wrong.
pub(super) fn first_tries(launch: &Launch, hints: &Hints) -> Result<VecDeque<Trial>, String> {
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
