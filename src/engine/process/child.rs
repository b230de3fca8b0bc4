//! A child process that is spoken to in lines, and never waited for without a limit.

use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::group::{Group, lock};
use super::launch::is_one_line;
use super::lines::Tail;
use super::{CommandLine, Fault, FaultKind, LineBuffer, Trouble};
use crate::backend::{Stop, Watch};

/// How often a wait looks at the watch and at whether the child lives.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How long a process that is ending has to finish, and its last words to arrive.
const EXIT_TIME: Duration = Duration::from_millis(500);
const LONGEST_LINE: usize = 1 << 20;
const LONGEST_ANSWER: usize = 16 << 20;
const CHUNK: usize = 16 << 10;
const CHUNKS_AHEAD: usize = 16;
const LATE_LOOKS: usize = 2 * CHUNKS_AHEAD;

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

    pub fn has_passed(&self) -> bool {
        self.started.elapsed() >= self.allowed
    }

    /// Looks at `condition` until it holds or time is up.
    fn wait_for(&self, mut condition: impl FnMut() -> bool) {
        while !condition() && !self.has_passed() {
            std::thread::sleep((self.started.elapsed() / 4).clamp(Duration::from_micros(100), POLL_INTERVAL));
        }
    }
}

/// Threads work the three pipes, so a child that neither reads nor writes blocks nobody.
pub struct Process {
    group: Group,
    input: Option<Sender<String>>,
    output: Receiver<Vec<u8>>,
    buffer: LineBuffer,
    bytes_since_question: usize,
    late_looks: usize,
    said: Tail,
    complaints: Arc<Mutex<Tail>>,
    complaint_reader: JoinHandle<()>,
}

impl Process {
    pub fn spawn(command: &CommandLine) -> Result<Process, Stop> {
        Process::try_spawn(command).map_err(|error| {
            let program = &command.program;
            let is_here = !program.contains(std::path::is_separator) && std::path::Path::new(program).is_file();
            let hint =
                if is_here { format!("; for the file in this folder, write ./{program}") } else { String::new() };
            Stop::Usage(format!("cannot start --engine '{program}': {error}{hint}"))
        })
    }

    fn try_spawn(line: &CommandLine) -> io::Result<Process> {
        let mut command = Command::new(&line.program);
        command.args(&line.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let group = Group::spawn(&mut command)?;
        let pipes = group.with_child(|child| Some((child.stdin.take()?, child.stdout.take()?, child.stderr.take()?)));
        let (mut stdin, stdout, stderr) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;

        let (input, questions) = mpsc::channel::<String>();
        in_background(move || drop(questions.iter().try_for_each(|line| stdin.write_all(line.as_bytes()))))?;
        let (chunks, output) = mpsc::sync_channel(CHUNKS_AHEAD);
        in_background(move || each_chunk(stdout, |chunk| chunks.send(chunk.to_vec()).is_ok()))?;
        let complaints = Arc::new(Mutex::default());
        let tail = Arc::clone(&complaints);
        let complaint_reader = in_background(move || keep_tail(stderr, &tail))?;
        Ok(Process {
            group,
            input: Some(input),
            output,
            buffer: LineBuffer::default(),
            bytes_since_question: 0,
            late_looks: 0,
            said: Tail::default(),
            complaints,
            complaint_reader,
        })
    }

    /// Sends one line, and refuses anything that is more. A dead child shows at the next read.
    pub fn send(&mut self, line: &str) -> Result<(), Stop> {
        if !is_one_line(line) {
            return Err(Stop::Usage(format!("cannot send {line:?} to an engine: it is not one line")));
        }
        self.bytes_since_question = 0;
        let _ = self.input.as_ref().map(|input| input.send(format!("{line}\n")));
        Ok(())
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Keeps what has been read so far out of a later fault's last lines.
    pub fn forget_lines(&mut self) {
        self.said.take();
    }

    /// The next line, trimmed; none at the end of the output.
    pub fn read_line(&mut self, deadline: Deadline, watch: &Watch) -> Result<Option<String>, Trouble> {
        loop {
            watch.check()?;
            if let Some(line) = self.buffer.next_line() {
                self.said.push(&line);
                return Ok(Some(line));
            }
            if self.buffer.waiting() > LONGEST_LINE || self.bytes_since_question > LONGEST_ANSWER {
                return Err(self.fault(FaultKind::Flood, "flooded its output").into());
            }
            // What has already arrived counts even when it is read late, as after Ctrl-Z.
            self.late_looks = if deadline.has_passed() { self.late_looks + 1 } else { 0 };
            if self.late_looks > LATE_LOOKS {
                return Err(self.overdue(deadline).into());
            }
            match self.output.recv_timeout(if self.late_looks > 1 { Duration::from_millis(1) } else { POLL_INTERVAL }) {
                Ok(chunk) => {
                    self.bytes_since_question += chunk.len();
                    self.buffer.push(&chunk);
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Ok(self.buffer.rest().inspect(|line| self.said.push(line)));
                }
                // A grandchild may be holding the pipe open.
                Err(RecvTimeoutError::Timeout) if self.group.exit_status().is_some() => self.group.kill(),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn overdue(&mut self, deadline: Deadline) -> Fault {
        if self.group.exit_status().is_some() {
            return self.crash();
        }
        self.fault(FaultKind::Hang, format!("gave no answer in {:.1} s", deadline.allowed.as_secs_f64()))
    }

    /// Gives a process that is ending a moment to do so.
    pub fn wait_for_exit(&mut self) -> Option<ExitStatus> {
        Deadline::after(EXIT_TIME).wait_for(|| self.group.exit_status().is_some());
        self.group.exit_status()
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
        self.group.kill();
        Deadline::after(EXIT_TIME).wait_for(|| self.complaint_reader.is_finished());
        while let Some(line) = self.buffer.next_line().or_else(|| self.buffer.rest()) {
            self.said.push(&line);
        }
        Fault { kind, message: message.into(), last_lines: [self.said.take(), lock(&self.complaints).take()].concat() }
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

fn keep_tail(pipe: impl Read, tail: &Mutex<Tail>) {
    let mut buffer = LineBuffer::default();
    each_chunk(pipe, |chunk| {
        buffer.push(chunk);
        let mut tail = lock(tail);
        while let Some(line) = buffer.next_line().or_else(|| (buffer.waiting() > CHUNK).then(|| buffer.rest())?) {
            tail.push(&line);
        }
        true
    });
    lock(tail).push(&buffer.rest().unwrap_or_default());
}
