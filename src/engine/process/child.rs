//! A child process that is spoken to in lines, and never waited for without a limit.

use std::io::{self, Read};
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use plyforge_core::backend::{Stop, Watch};

use super::group::{Group, lock};
use super::input::Input;
use super::launch::{CommandLine, is_one_line};
use super::lines::{LineBuffer, Tail};
use super::log::Log;
use super::output::Output;
use crate::diagnosis::{Fault, FaultKind, Trouble};

/// How often a wait looks at the watch and at whether the child lives.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const SHORT_POLL: Duration = Duration::from_millis(2);
/// How long a process that is ending has to finish, and its last lines to arrive.
const EXIT_TIME: Duration = Duration::from_millis(500);
const LONGEST_LINE: usize = 1 << 20;
const LONGEST_ANSWER: usize = 16 << 20;
const CHUNK: usize = 16 << 10;
const CHUNKS_AHEAD: usize = 16;
const LATE_POLLS: usize = CHUNKS_AHEAD + 4;

/// When an answer is overdue.
#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    started: Instant,
    allowed: Duration,
}

impl Deadline {
    /// `Duration::MAX` is never.
    pub fn after(allowed: Duration) -> Deadline {
        Deadline { started: Instant::now(), allowed }
    }

    /// This deadline, or `allowed` from now if that is sooner.
    pub fn at_most(self, allowed: Duration) -> Deadline {
        Deadline { allowed: self.allowed.min(self.started.elapsed().saturating_add(allowed)), ..self }
    }

    pub fn remaining(&self) -> Duration {
        self.allowed.saturating_sub(self.started.elapsed())
    }

    pub fn has_passed(&self) -> bool {
        self.remaining().is_zero()
    }

    /// Continues "the engine".
    pub fn complaint(&self) -> String {
        format!("gave no answer in {:.1} s", self.allowed.as_secs_f64())
    }

    /// Looks at `condition` until it holds or time is up.
    fn wait_for(&self, mut condition: impl FnMut() -> bool) {
        while !condition() && !self.has_passed() {
            std::thread::sleep((self.started.elapsed() / 4).clamp(Duration::from_micros(100), POLL_INTERVAL));
        }
    }
}

pub(super) enum Polled {
    Line(String),
    Nothing,
    End,
}

/// Threads work the three pipes, so a child that neither reads nor writes blocks nobody.
pub struct Process {
    group: Group,
    input: Input,
    output: Receiver<Vec<u8>>,
    buffer: LineBuffer,
    bytes_since_question: usize,
    late_polls: usize,
    has_written: bool,
    stdout_tail: Tail,
    stderr_tail: Arc<Mutex<Tail>>,
    stderr_reader: Option<JoinHandle<()>>,
    log: Option<Log>,
}

impl Process {
    pub fn spawn(command: &CommandLine, output: Output, log: Option<&Log>) -> Result<Process, Stop> {
        let log = log.map(Log::next_process);
        log.iter().try_for_each(|log| log.write('$', &command.to_string()))?;
        Process::try_spawn(command, output, log).map_err(|error| {
            let program = &command.program;
            let is_here = !program.contains(std::path::is_separator) && std::path::Path::new(program).is_file();
            let hint =
                if is_here { format!("; for the file in this folder, write ./{program}") } else { String::new() };
            Stop::Usage(format!("cannot start --engine '{program}': {error}{hint}"))
        })
    }

    fn try_spawn(line: &CommandLine, output: Output, log: Option<Log>) -> io::Result<Process> {
        let mut command = Command::new(&line.program);
        let input = Input::connect(command.args(&line.arguments))?;
        let stdout = output.connect(&mut command)?;
        let group = Group::spawn(&mut command)?;

        let (chunks, output) = mpsc::sync_channel(CHUNKS_AHEAD);
        in_background(move || each_chunk(stdout, |chunk| chunks.send(chunk.to_vec()).is_ok()))?;
        let stderr_tail = Arc::new(Mutex::default());
        let (tail, stderr_log) = (Arc::clone(&stderr_tail), log.clone());
        let stderr = group.with_child(|child| child.stderr.take());
        let stderr_reader = stderr.map(|pipe| in_background(move || keep_tail(pipe, &tail, stderr_log))).transpose()?;
        Ok(Process {
            group,
            input,
            output,
            buffer: LineBuffer::default(),
            bytes_since_question: 0,
            late_polls: 0,
            has_written: false,
            stdout_tail: Tail::default(),
            stderr_tail,
            stderr_reader,
            log,
        })
    }

    /// Sends one line, and refuses anything that is more. A dead child shows at the next read.
    pub fn send(&mut self, line: &str) -> Result<(), Stop> {
        if !is_one_line(line) {
            return Err(Stop::Usage(format!("cannot send {line:?} to an engine: it is not one line")));
        }
        self.log.iter().try_for_each(|log| log.write('>', line))?;
        self.bytes_since_question = 0;
        self.input.send(line);
        Ok(())
    }

    pub(super) fn pace_input(&self) {
        self.input.pace();
    }

    pub fn close_input(&mut self) {
        self.input.close();
    }

    /// Whether the child has yet to read something that it was sent: it is starting, or busy.
    pub fn has_unread_input(&self) -> bool {
        self.input.is_unread()
    }

    pub fn has_said_anything(&self) -> bool {
        self.has_written || !self.stderr_lines().is_empty()
    }

    /// The last few lines of standard error.
    pub fn stderr_lines(&self) -> Vec<String> {
        lock(&self.stderr_tail).lines()
    }

    /// As [`Process::stderr_lines`], for a process that has done its work.
    pub fn last_stderr_lines(&mut self) -> Vec<String> {
        self.group.kill();
        Deadline::after(EXIT_TIME).wait_for(|| self.stderr_reader.as_ref().is_none_or(JoinHandle::is_finished));
        self.stderr_lines()
    }

    /// The last few lines of standard output, then of standard error.
    pub fn last_lines(&self) -> Vec<String> {
        [self.stdout_tail.lines(), self.stderr_lines()].concat()
    }

    /// Keeps what has been read so far out of a later fault's last lines.
    pub fn forget_lines(&mut self) {
        self.stdout_tail = Tail::default();
        lock(&self.stderr_tail).mark();
    }

    /// The next line, trimmed; none at the end of the output.
    pub fn read_line(&mut self, deadline: Deadline, watch: &Watch) -> Result<Option<String>, Trouble> {
        if !deadline.has_passed() {
            self.late_polls = 0;
        }
        let mut polled = self.poll(deadline, watch)?;
        loop {
            match polled {
                Polled::Line(line) => return Ok(Some(line)),
                Polled::End => return Ok(None),
                // What has already arrived counts even when it is read late, as after Ctrl-Z.
                Polled::Nothing if self.late_polls < LATE_POLLS => self.late_polls += 1,
                Polled::Nothing if self.group.exit_status().is_some() => return Err(self.crash().into()),
                Polled::Nothing => return Err(self.fault(FaultKind::Hang, deadline.complaint()).into()),
            }
            polled = self.poll(Deadline::after(SHORT_POLL), watch)?;
        }
    }

    /// Waits until the child has read its input, and then for `quiet`, but not beyond `limit`.
    pub(super) fn poll_until_quiet(
        &mut self,
        quiet: Duration,
        limit: Deadline,
        watch: &Watch,
    ) -> Result<Polled, Trouble> {
        while self.has_unread_input() && !limit.has_passed() {
            match self.poll(limit.at_most(SHORT_POLL), watch)? {
                Polled::Nothing => {}
                polled => return Ok(polled),
            }
        }
        self.poll(limit.at_most(quiet), watch)
    }

    fn poll(&mut self, deadline: Deadline, watch: &Watch) -> Result<Polled, Trouble> {
        loop {
            watch.check()?;
            if let Some(line) = self.buffer.next_line() {
                return Ok(Polled::Line(self.note(line)?));
            }
            if self.buffer.waiting() > LONGEST_LINE || self.bytes_since_question > LONGEST_ANSWER {
                return Err(self.fault(FaultKind::Flood, "flooded its output").into());
            }
            if deadline.has_passed() {
                return Ok(Polled::Nothing);
            }
            match self.output.recv_timeout(deadline.remaining().min(POLL_INTERVAL)) {
                Ok(chunk) => {
                    self.has_written = true;
                    self.bytes_since_question += chunk.len();
                    self.buffer.push(&chunk);
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Ok(self
                        .buffer
                        .rest()
                        .map(|line| self.note(line))
                        .transpose()?
                        .map_or(Polled::End, Polled::Line));
                }
                // A grandchild may be holding the pipe open.
                Err(RecvTimeoutError::Timeout) if self.group.exit_status().is_some() => self.group.kill(),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn note(&mut self, line: String) -> Result<String, Stop> {
        self.stdout_tail.push(&line);
        self.log.iter().try_for_each(|log| log.write('<', &line))?;
        Ok(line)
    }

    /// Gives a process that is ending a moment to do so.
    pub fn wait_for_exit(&mut self) -> Option<ExitStatus> {
        self.ends_within(EXIT_TIME);
        self.group.exit_status()
    }

    /// What it still writes is dropped, so that a full pipe does not hold it up.
    pub(super) fn ends_within(&mut self, time: Duration) -> bool {
        Deadline::after(time).wait_for(|| {
            self.output.try_iter().take(CHUNKS_AHEAD).for_each(drop);
            self.group.exit_status().is_some()
        });
        self.group.exit_status().is_some()
    }

    /// The fault of a process whose output has ended too soon.
    pub fn crash(&mut self) -> Fault {
        let message = match self.wait_for_exit() {
            Some(status) if status.success() => "exited without an answer".to_owned(),
            Some(status) => format!("crashed ({status})"),
            None => "closed its output".to_owned(),
        };
        self.fault(FaultKind::Crash, message)
    }

    /// Ends the process and gathers its last lines.
    pub fn fault(&mut self, kind: FaultKind, message: impl Into<String>) -> Fault {
        self.last_stderr_lines();
        while let Some(line) = self.buffer.next_line().or_else(|| self.buffer.rest()) {
            let _ = self.note(line);
        }
        Fault { kind, message: message.into(), last_lines: self.last_lines() }
    }
}

fn in_background(work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    std::thread::Builder::new().stack_size(256 << 10).spawn(work)
}

/// Reads until the pipe ends or `take` says no more.
fn each_chunk(mut pipe: impl Read, mut take: impl FnMut(&[u8]) -> bool) {
    let mut chunk = [0; CHUNK];
    loop {
        match pipe.read(&mut chunk) {
            Ok(length) if length > 0 && take(&chunk[..length]) => {}
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return,
        }
    }
}

fn keep_tail(pipe: impl Read, tail: &Mutex<Tail>, log: Option<Log>) {
    let mut buffer = LineBuffer::default();
    let keep = |line: String| {
        lock(tail).push(&line);
        // A log that cannot be written stops the run at the next line that is sent.
        let _ = log.as_ref().map(|log| log.write('!', &line));
    };
    each_chunk(pipe, |chunk| {
        buffer.push(chunk);
        while let Some(line) = buffer.next_line().or_else(|| (buffer.waiting() > CHUNK).then(|| buffer.rest())?) {
            keep(line);
        }
        true
    });
    buffer.rest().into_iter().for_each(keep);
}
