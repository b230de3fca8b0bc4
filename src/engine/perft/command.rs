//! A program that is run once for each question.

use std::time::Duration;

use plyforge_core::backend::Watch;

use super::form::Values;
use crate::diagnosis::Trouble;
use crate::engine::process::{CommandLine, Deadline, Launch, Output, Process};

/// Fills in `template`, runs it to its end and returns its lines. The process is kept for its
/// last lines, in case the caller finds fault with them.
pub fn run_command(
    template: &CommandLine,
    values: &Values,
    launch: &Launch,
    output: Output,
    allowed: Duration,
    watch: &Watch,
) -> Result<(Vec<String>, Process), Trouble> {
    let mut process = Process::spawn(&values.command(template), output, launch.log.as_ref())?;
    launch.init.iter().try_for_each(|line| process.send(line))?;
    process.close_input();
    let (deadline, mut lines) = (Deadline::after(allowed), Vec::new());
    while let Some(line) = process.read_line(deadline, watch)? {
        lines.extend((!line.is_empty()).then_some(line));
    }
    if process.wait_for_exit().is_some_and(|status| !status.success()) {
        return Err(process.crash().into());
    }
    Ok((lines, process))
}
