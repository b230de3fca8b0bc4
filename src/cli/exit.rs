//! Exit statuses.

use plyforge_core::backend::Stop;

/// The last that applies wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Holds,
    /// Nothing failed, but not all was checked.
    Unchecked,
    /// A count or claim does not hold, or an engine under test is at fault.
    Fails,
    /// Bad usage, a record that could not be read, no record at all, or work units missing.
    BadInput,
    /// No adapter, a device fault, or backends that disagree.
    Untrusted,
    Interrupted,
    /// Nobody reads our output any more.
    ClosedPipe,
}

impl Exit {
    pub fn status(self) -> u8 {
        match self {
            Exit::Holds => 0,
            Exit::Fails => 1,
            Exit::BadInput => 2,
            Exit::Untrusted => 3,
            Exit::Unchecked => 4,
            // What a shell reports for `SIGINT` and `SIGPIPE`.
            Exit::Interrupted => 130,
            Exit::ClosedPipe => 141,
        }
    }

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
