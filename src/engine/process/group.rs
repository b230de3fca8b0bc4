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

/// A child and, on Unix, its descendants. Dropping it ends them.
pub(super) struct Group(Arc<Mutex<Members>>);

struct Members {
    child: Child,
    /// Leads the process group, and kills it if this process dies without doing so.
    watchdog: Option<Child>,
    killed: bool,
}

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<Group> {
        let mut groups = lock(&GROUPS);
        let mut watchdog = system::watchdog_for(command);
        let child = command.spawn().inspect_err(|_| watchdog.iter_mut().for_each(end))?;
        let members = Arc::new(Mutex::new(Members { child, watchdog, killed: false }));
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
        // Once the leader is reaped, its number may pass to a stranger.
        if !std::mem::replace(&mut self.killed, true) {
            system::kill_group(self.watchdog.as_mut().unwrap_or(&mut self.child));
            self.watchdog.iter_mut().chain([&mut self.child]).for_each(end);
        }
    }
}

fn end(child: &mut Child) {
    let _ = child.kill();
    let _ = child.wait();
}

#[cfg(unix)]
mod system {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process_group, setpgid};

    /// Waits for the end of its input, which comes when we die, even of SIGKILL. The text is
    /// fixed: the shell never sees a word of the user's.
    const WATCHDOG_SCRIPT: &str = "trap '' HUP INT TERM; read -r line; kill -s KILL 0";

    /// Gives `command` a process group of its own, which also hides the terminal's Ctrl-C from it.
    pub fn watchdog_for(command: &mut Command) -> Option<Child> {
        let mut watchdog = Command::new("/bin/sh");
        watchdog.args(["-c", WATCHDOG_SCRIPT]).env_clear().process_group(0);
        let watchdog = watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok();
        // Under an emulator such as QEMU, `spawn` may return before the watchdog has made its group.
        watchdog.iter().map(Pid::from_child).for_each(|leader| _ = setpgid(Some(leader), Some(leader)));
        command.process_group(watchdog.as_ref().map_or(0, |watchdog| watchdog.id().cast_signed()));
        watchdog
    }

    pub fn kill_group(leader: &mut Child) {
        let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    /// It hides the console's Ctrl-C from the engine, whose end would otherwise pass for a crash.
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

    pub fn watchdog_for(command: &mut Command) -> Option<Child> {
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
        None
    }

    pub fn kill_group(leader: &mut Child) {
        // It is slow to start, and finds no tree below a process that has ended.
        if let Ok(Some(_)) = leader.try_wait() {
            return;
        }
        let mut command = Command::new("taskkill");
        command.args(["/F", "/T", "/PID", &leader.id().to_string()]);
        let _ = command.stdout(Stdio::null()).stderr(Stdio::null()).status();
    }
}
