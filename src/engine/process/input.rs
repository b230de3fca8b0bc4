//! A child's standard input, written by a thread so that a child which does not read blocks nobody.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

const FIRST_PAUSE: Duration = Duration::from_micros(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);
/// A write that takes longer is blocked, on a system that does not show what a pipe holds.
const WRITE_TIME: Duration = Duration::from_secs(1);

pub(super) struct Input {
    lines: Option<Sender<String>>,
    shared: Arc<Shared>,
}

struct Shared {
    /// The child's end of the pipe, kept to see whether it reads.
    pipe: PipeReader,
    /// The lines that have been sent and are not in the pipe yet.
    queued: AtomicUsize,
    is_paced: AtomicBool,
}

impl Input {
    pub fn connect(command: &mut Command) -> io::Result<Input> {
        let (pipe, writer) = io::pipe()?;
        command.stdin(pipe.try_clone()?);
        let shared = Arc::new(Shared { pipe, queued: AtomicUsize::new(0), is_paced: AtomicBool::new(false) });
        let ((sender, lines), weak) = (mpsc::channel(), Arc::downgrade(&shared));
        std::thread::Builder::new().stack_size(256 << 10).spawn(move || write_all(&lines, writer, &weak))?;
        Ok(Input { lines: Some(sender), shared })
    }

    /// Holds each line back until the one before has been read. An engine that polls its input and
    /// then reads through a buffer does not notice a second line that came with the first.
    pub fn pace(&self) {
        self.shared.is_paced.store(true, SeqCst);
    }

    pub fn send(&self, line: &str) {
        self.shared.queued.fetch_add(1, SeqCst);
        let _ = self.lines.as_ref().map(|lines| lines.send(format!("{line}\n")));
    }

    pub fn close(&mut self) {
        self.lines = None;
    }

    pub fn is_unread(&self) -> bool {
        let started = Instant::now();
        // The child may have read and answered a line that the writer has not counted yet.
        while self.shared.queued.load(SeqCst) > 0 {
            if holds_bytes(&self.shared.pipe) || started.elapsed() > WRITE_TIME {
                return true;
            }
            std::thread::sleep(FIRST_PAUSE);
        }
        holds_bytes(&self.shared.pipe)
    }
}

/// It does not keep the pipe's other end open, so it ends once the child and its [`Input`] are gone.
fn write_all(lines: &Receiver<String>, mut writer: PipeWriter, shared: &Weak<Shared>) -> Option<()> {
    for line in lines {
        let mut pause = FIRST_PAUSE;
        while shared.upgrade().map(|shared| shared.is_paced.load(SeqCst) && holds_bytes(&shared.pipe))? {
            std::thread::sleep(pause);
            pause = LONGEST_PAUSE.min(2 * pause);
        }
        writer.write_all(line.as_bytes()).ok()?;
        shared.upgrade()?.queued.fetch_sub(1, SeqCst);
    }
    None
}

/// Whether bytes wait in the pipe; false where the system does not say.
#[cfg(unix)]
fn holds_bytes(pipe: &PipeReader) -> bool {
    rustix::io::ioctl_fionread(pipe).is_ok_and(|bytes| bytes > 0)
}

#[cfg(not(unix))]
fn holds_bytes(_: &PipeReader) -> bool {
    false
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn a_line_is_unread_until_it_is_read_and_never_after() {
        let input = Input::connect(&mut Command::new("unused")).unwrap();
        for _ in 0..2000 {
            input.send("isready");
            (&input.shared.pipe).read_exact(&mut [0; 8]).unwrap();
            assert!(!input.is_unread());
        }
        input.send("isready");
        assert!(input.is_unread());
    }
}
