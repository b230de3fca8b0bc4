//! Exit statuses.

use crate::backend::Stop;

/// The highest that applies wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Holds = 0,
    /// A count or claim does not hold, or an engine under test is at fault.
    Fails = 1,
    /// Bad usage, a record that could not be read, no record at all, or work units missing.
    BadInput = 2,
    /// No adapter, a device fault, or backends that disagree.
    Untrusted = 3,
    Interrupted = 130,
    /// Nobody reads our output any more; what a shell reports for `SIGPIPE`.
    ClosedPipe = 141,
}

impl Exit {
    pub fn of_stop(stop: &Stop) -> Exit {
        match stop {
            Stop::Interrupted => Exit::Interrupted,
            Stop::Overflow | Stop::Usage(_) => Exit::BadInput,
            Stop::Device(_) | Stop::Disagreement(_) => Exit::Untrusted,
        }
    }

    pub fn of_error(error: &anyhow::Error) -> Exit {
        if is_closed_pipe(error) {
            return Exit::ClosedPipe;
        }
        error.chain().find_map(|cause| cause.downcast_ref()).map_or(Exit::BadInput, Exit::of_stop)
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<std::io::Error>());
    io_errors.any(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
}
