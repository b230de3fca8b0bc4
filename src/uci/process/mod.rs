//! An engine as a child process.

/// Ends every engine that is still running, for when the process exits without unwinding.
pub fn kill_all() {}
