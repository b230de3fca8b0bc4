//! `conform`: whether a UCI engine does what scoring and tournaments rely on.

mod checks;
mod info;

use plyforge_core::backend::{Stop, Watch};
use serde::Serialize;

use super::verify::{Status, Tally};
use crate::diagnosis::Trouble;
use crate::engine::process::{Engine, Interface, Launch};
use checks::{CHECKS, Outcome};

#[derive(Debug, Serialize)]
pub struct Conformance {
    pub check: &'static str,
    pub status: Status,
    /// What the engine must do.
    pub requirement: &'static str,
    /// Why it failed, or could not be checked.
    pub message: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct ConformSummary {
    pub engine: String,
    #[serde(flatten)]
    pub tally: Tally,
    pub seconds: f64,
}

/// Gives `emit` the result of each check, and returns the engine's name.
pub fn run<E: From<Stop>>(
    launch: &Launch,
    watch: &Watch,
    mut emit: impl FnMut(Conformance) -> Result<(), E>,
) -> Result<String, E> {
    let opened = Trouble::sort(Engine::open(launch, watch))?;
    if let Some(engine) = opened.as_ref().ok().filter(|engine| engine.interface() != Interface::Uci) {
        return Err(
            Stop::Usage(format!("{} speaks the xboard protocol, and `conform` checks UCI", engine.name())).into()
        );
    }
    let (mut engine, mut start_fault) = match opened {
        Ok(engine) => (Some(engine), None),
        Err(fault) => (None, Some(fault)),
    };
    for (check, requirement, test) in CHECKS {
        let outcome = match (&mut engine, start_fault.take()) {
            (Some(engine), _) => Trouble::sort(engine.start(watch).and_then(|()| test(engine, watch)))?,
            (None, Some(fault)) => Err(fault),
            (None, None) => Ok(Outcome::Unknown("has not got through its handshake".to_owned())),
        };
        let (status, message) = match outcome {
            Ok(Outcome::Holds) => (Status::Pass, None),
            Ok(Outcome::Unknown(why)) => (Status::Skipped, Some(why)),
            Ok(Outcome::Fails(how)) => (Status::Fail, Some(how)),
            Err(fault) => (Status::Fail, Some(fault.message)),
        };
        if status != Status::Pass {
            engine.iter_mut().for_each(Engine::kill);
        }
        emit(Conformance { check, status, requirement, message: message.map(|text| format!("the engine {text}")) })?;
    }
    Ok(engine.map_or(launch.command.program.clone(), |engine| engine.name().to_owned()))
}
