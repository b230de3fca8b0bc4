//! What a child's standard output is connected to.

use std::io::{self, Read};
use std::process::{Command, Stdio};

/// Where a child's standard output goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Pipe,
    /// A pseudo-terminal, to which C's `printf` flushes each line. A pipe where there is none.
    Terminal,
    /// One pipe for standard output and standard error.
    WithErrors,
}

impl Output {
    /// Sets the command's standard output and standard error, and returns our end of the first.
    pub(super) fn connect(self, command: &mut Command) -> io::Result<Box<dyn Read + Send>> {
        command.stderr(Stdio::piped());
        #[cfg(unix)]
        if self == Output::Terminal
            && let Ok((ours, theirs)) = open_terminal()
        {
            command.stdout(theirs);
            return Ok(Box::new(ours));
        }
        let (ours, theirs) = io::pipe()?;
        if self == Output::WithErrors {
            command.stderr(theirs.try_clone()?);
        }
        command.stdout(theirs);
        Ok(Box::new(ours))
    }
}

#[cfg(unix)]
fn open_terminal() -> io::Result<(std::fs::File, std::os::fd::OwnedFd)> {
    use rustix::fs::{Mode, OFlags};
    use rustix::pty::{self, OpenptFlags};

    let ours = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&ours, rustix::io::FdFlags::CLOEXEC)?;
    pty::grantpt(&ours)?;
    pty::unlockpt(&ours)?;
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let theirs = rustix::fs::open(pty::ptsname(&ours, Vec::new())?, flags, Mode::empty())?;
    Ok((ours.into(), theirs))
}
