//! Starting an engine that plays, whichever protocol it speaks.

use std::time::Duration;

use super::child::Deadline;
use super::engine::{Engine, while_starting};
use super::interface::Interface;
use super::launch::Launch;
use super::output::Output;
use crate::backend::Watch;
use crate::diagnosis::Trouble;

/// The silence after `uci` at which the xboard protocol is tried as well.
const UCI_QUIET: Duration = Duration::from_millis(300);
const XBOARD_QUIET: Duration = Duration::from_secs(2);

impl Engine {
    /// A running engine. One that speaks both protocols is spoken to in UCI, unless it is very slow to answer that.
    pub fn open(launch: &Launch, watch: &Watch) -> Result<Engine, Trouble> {
        let mut uci = Engine::new(launch.clone());
        let limit = Deadline::after(uci.start_time());
        let mut choose = || {
            uci.greet()?;
            // Some xboard engines end at a command that they do not know.
            let answer = Trouble::sort(uci.read_introduction(UCI_QUIET, limit, watch))?;
            if answer == Ok(true) {
                return Ok(None);
            }
            let mut xboard = Engine::speaking(launch.clone(), Interface::Xboard, Output::Terminal);
            xboard.greet()?;
            let speaks_xboard = Trouble::sort(xboard.read_introduction(XBOARD_QUIET, limit, watch))? == Ok(true);
            let rest = if speaks_xboard { Deadline::after(Duration::from_millis(1)) } else { limit };
            let answer =
                if answer.is_ok() { Trouble::sort(uci.read_introduction(Duration::MAX, rest, watch))? } else { answer };
            match answer {
                Ok(true) => Ok(None),
                _ if speaks_xboard => Ok(Some(xboard)),
                Ok(false) => Err(uci.overdue(limit).into()),
                Err(fault) => Err(fault.into()),
            }
        };
        let mut engine = choose().map_err(while_starting)?.unwrap_or(uci);
        engine.configure(watch).map_err(while_starting)?;
        Ok(engine)
    }
}
