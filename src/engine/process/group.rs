//! Seeing to it that no engine, and nothing that it starts, outlives this process.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// Every group that may be alive.
static GROUPS: Mutex<Vec<Weak<Mutex<Members>>>> = Mutex::new(Vec::new());

/// Ends every engine that is still running, for when the process exits without unwinding.
pub fn kill_all() {
    lock(&GROUPS).iter().filter_map(Weak::upgrade).for_each(|members| lock(&members).kill());
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A child and its descendants. Dropping it ends them.
pub(super) struct Group(Arc<Mutex<Members>>);

struct Members {
    child: Child,
    guard: Option<system::Guard>,
}

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<Group> {
        let mut groups = lock(&GROUPS);
        let (child, guard) = system::spawn(command)?;
        let members = Arc::new(Mutex::new(Members { child, guard }));
        groups.retain(|group| group.strong_count() > 0);
        groups.push(Arc::downgrade(&members));
        Ok(Group(members))
    }

    pub fn with_child<T>(&self, action: impl FnOnce(&mut Child) -> T) -> T {
        action(&mut lock(&self.0).child)
    }

    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.with_child(|child| child.try_wait().ok().flatten())
    }

    pub fn kill(&self) {
        lock(&self.0).kill();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Members {
    fn kill(&mut self) {
        self.guard = None;
        end(&mut self.child);
    }
}

fn end(child: &mut Child) {
    let _ = child.kill();
    let _ = child.wait();
}

#[cfg(unix)]
mod system {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process_group, setpgid};

    /// Waits for the end of its input, which comes when we die, even of SIGKILL. The text is
    /// fixed: the shell never sees a word of the user's.
    const WATCHDOG_SCRIPT: &str = "trap '' HUP INT TERM; read -r line; kill -s KILL 0";

    /// The leader of the engine's process group, which kills it if this process dies without doing so.
    pub struct Guard {
        leader: Pid,
        /// Where there is no shell, the engine leads its group itself.
        watchdog: Option<Child>,
    }

    /// A process group of its own also hides the terminal's Ctrl-C from the engine.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Option<Guard>)> {
        let mut watchdog = Command::new("/bin/sh");
        watchdog.args(["-c", WATCHDOG_SCRIPT]).env_clear().process_group(0);
        let watchdog = watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok();
        let guard = watchdog.map(|watchdog| Guard { leader: Pid::from_child(&watchdog), watchdog: Some(watchdog) });
        // Under an emulator such as QEMU, `spawn` may return before the watchdog has made its group.
        guard.iter().for_each(|guard| _ = setpgid(Some(guard.leader), Some(guard.leader)));
        let child = command.process_group(Pid::as_raw(guard.as_ref().map(|guard| guard.leader))).spawn()?;
        let guard = guard.unwrap_or_else(|| Guard { leader: Pid::from_child(&child), watchdog: None });
        Ok((child, Some(guard)))
    }

    impl Drop for Guard {
        fn drop(&mut self) {
            let _ = kill_process_group(self.leader, Signal::KILL);
            self.watchdog.iter_mut().for_each(super::end);
        }
    }
}

#[cfg(windows)]
mod system {
    use std::io;
    use std::os::windows::io::AsRawHandle;
    use std::os::windows::process::CommandExt;
    use std::process::{Child, Command};

    use win32job::{ExtendedLimitInfo, Job};

    /// It hides the console's Ctrl-C from the engine, whose end would otherwise pass for a crash.
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

    /// The system ends every process of the job when this handle is closed, as it is however we end.
    pub type Guard = Job;

    pub fn spawn(command: &mut Command) -> io::Result<(Child, Option<Guard>)> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())
            .map_err(io::Error::other)?;
        let child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
        // A process that has already ended cannot join.
        let has_joined = job.assign_process(child.as_raw_handle() as isize).is_ok();
        Ok((child, has_joined.then_some(job)))
    }
}
