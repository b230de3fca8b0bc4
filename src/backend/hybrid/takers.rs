//! The devices' threads. A driver may block for ever, so nothing here waits for one without a limit.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::level::{self, Rows, WorkPiece};
use super::sizing::Lap;
use crate::backend::config::{Config, CrossCheck};
use crate::backend::dispute::narrow_sample;
use crate::backend::trial::Trial;
use crate::backend::{Audit, Backend, Description, Profile, Stop, Watch};

/// Making and handing out a merged level takes the host about an eighth of the time of counting it all. A device that
/// is more than so many times as fast would wait for that, and does better to merge for itself.
const SPEED_TO_TAKE_OVER: f64 = 8.0;
/// At the end, how long an interrupted device may take to answer, and one that is still compiling. A process that
/// exits while a thread is in a driver's compiler may crash.
const PATIENCE_WHEN_COUNTING: Duration = Duration::from_secs(3);
const PATIENCE_WHEN_OPENING: Duration = Duration::from_secs(20);

/// Opens a device, and gives it with its speed over the host's. The watch says when it is no longer wanted.
pub type Opener = Box<dyn FnOnce(&Trial, &Watch) -> Result<(Box<dyn Backend>, f64), Stop> + Send>;
pub type Finder = Box<dyn FnOnce(&Watch) -> Result<Vec<Opener>, Stop> + Send>;

enum Event {
    Found(usize),
    Joined(Box<Taker>),
    NotOpened(Stop),
    Counted {
        id: usize,
        rows: Result<Rows, Stop>,
        seconds: f64,
        profile: Profile,
    },
    /// The host has finished something.
    Wake,
}

pub struct Taker {
    id: usize,
    pub description: Description,
    /// Over the host's, in a trial.
    pub speed: f64,
    /// None once it has failed.
    jobs: Option<Sender<(Arc<WorkPiece>, Watch)>>,
    /// The piece in hand, and its progress.
    pub job: Option<(Arc<WorkPiece>, Watch)>,
    /// Whether that piece is of the present level, and the last that was.
    is_timed: bool,
    pub lap: Option<Lap>,
    /// The nodes of the last ply that it has added to totals.
    pub nodes: f64,
    pub profile: Profile,
}

impl Taker {
    pub fn is_sound(&self) -> bool {
        self.jobs.is_some()
    }
}

/// What a device's thread shares with the scheduler.
#[derive(Clone)]
struct Link {
    events: Sender<Event>,
    shutdown: Watch,
    /// A count that the host gives up if a much faster device joins.
    handover: Arc<Mutex<Option<Watch>>>,
    config: Config,
}

pub struct Takers {
    /// The fastest first.
    pub joined: Vec<Taker>,
    /// Devices that may yet join. The search for adapters counts as one.
    pub opening: usize,
    pub last_failure: Option<Stop>,
    /// Until the search begins.
    finder: Option<Finder>,
    link: Link,
    events: Receiver<Event>,
    /// Who counts a failed device's pieces, for the warning.
    heir: &'static str,
}

impl Takers {
    pub fn new(finder: Finder, config: &Config, heir: &'static str) -> Takers {
        let (sender, events) = mpsc::channel();
        let link =
            Link { events: sender, shutdown: Watch::default(), handover: Arc::default(), config: config.clone() };
        Takers { joined: Vec::new(), opening: 0, last_failure: None, finder: Some(finder), link, events, heir }
    }

    pub fn is_launched(&self) -> bool {
        self.finder.is_none()
    }

    /// Whether any device is at work or may be later.
    pub fn has_hope(&self) -> bool {
        !self.is_launched() || self.opening > 0 || self.sound().next().is_some()
    }

    pub fn sound(&self) -> impl Iterator<Item = &Taker> {
        self.joined.iter().filter(|taker| taker.is_sound())
    }

    pub fn can_take_over(&self) -> bool {
        self.sound().any(|taker| taker.speed >= SPEED_TO_TAKE_OVER)
    }

    /// Begins to find and open the devices, in the background.
    pub fn launch(&mut self, trial: impl FnOnce() -> Trial) {
        let Some(finder) = self.finder.take() else { return };
        let trial = trial();
        self.opening = 1;
        self.link.spawn(move |link| {
            let openers = finder(&link.shutdown)?;
            link.send(Event::Found(openers.len()));
            for (id, opener) in openers.into_iter().enumerate() {
                let trial = trial.clone();
                link.spawn(move |link| link.serve(id, opener, &trial));
            }
            Ok(())
        });
    }

    /// From now on a device that joins and can take over interrupts `watch`.
    pub fn offer_handover(&self, watch: Option<Watch>) {
        *self.link.handover.lock().unwrap_or_else(PoisonError::into_inner) = watch;
    }

    /// Calling the result ends a wait in [`Takers::poll`].
    pub fn waker(&self) -> impl FnOnce() + Send + use<> {
        let events = self.link.events.clone();
        move || drop(events.send(Event::Wake))
    }

    pub fn forget_laps(&mut self) {
        self.joined.iter_mut().for_each(|taker| (taker.is_timed, taker.lap) = (false, None));
    }

    pub fn is_out(&self, piece: &Arc<WorkPiece>) -> bool {
        self.joined.iter().flat_map(|taker| &taker.job).any(|(held, _)| Arc::ptr_eq(held, piece))
    }

    pub fn give(&mut self, index: usize, piece: Arc<WorkPiece>) {
        let (taker, job) = (&mut self.joined[index], (piece, self.link.shutdown.muted()));
        taker.jobs.take_if(|jobs| jobs.send(job.clone()).is_err());
        (taker.job, taker.is_timed) = (taker.is_sound().then_some(job), true);
    }

    /// Takes in what has happened, waiting at most `patience` for the first of it. `accept` is given each piece that
    /// has been counted, and says how many nodes that added.
    pub fn poll(
        &mut self,
        patience: Duration,
        mut accept: impl FnMut(&Arc<WorkPiece>, Result<Rows, Stop>) -> Result<f64, Stop>,
    ) -> Result<(), Stop> {
        let mut next = self.events.recv_timeout(patience).ok();
        while let Some(event) = next {
            match event {
                Event::Found(count) => self.opening = self.opening + count - 1,
                Event::Joined(taker) => {
                    self.opening -= 1;
                    self.joined.push(*taker);
                    self.joined.sort_by(|one, other| other.speed.total_cmp(&one.speed));
                }
                Event::NotOpened(stop) => {
                    self.opening -= 1;
                    self.give_up(stop)?;
                }
                Event::Counted { id, rows, seconds, profile } => {
                    let Some(taker) = self.joined.iter_mut().find(|taker| taker.id == id) else { break };
                    let Some((piece, _)) = taker.job.take() else { break };
                    taker.profile = profile;
                    match rows {
                        Ok(_) | Err(Stop::Overflow) => {
                            taker.lap = taker.is_timed.then_some(Lap { positions: piece.size, seconds });
                            taker.nodes += accept(&piece, rows)?;
                        }
                        Err(stop) => {
                            taker.jobs = None;
                            self.give_up(stop)?;
                        }
                    }
                }
                Event::Wake => {}
            }
            next = self.events.try_recv().ok();
        }
        Ok(())
    }

    /// A wrong count is never passed over.
    fn give_up(&mut self, stop: Stop) -> Result<(), Stop> {
        if let Stop::Disagreement(_) = stop {
            return Err(stop);
        }
        self.link.config.warn.say(&format!("{stop}; {} on without it", self.heir));
        self.last_failure = Some(stop);
        Ok(())
    }
}

impl Drop for Takers {
    fn drop(&mut self) {
        self.link.shutdown.interrupt();
        self.joined.iter_mut().for_each(|taker| taker.jobs = None);
        // The threads hold the other senders, so the channel closes as the last of them ends.
        self.link.events = mpsc::channel().0;
        let deadline = Instant::now() + if self.opening > 0 { PATIENCE_WHEN_OPENING } else { PATIENCE_WHEN_COUNTING };
        loop {
            match self.events.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(Event::Counted { id, rows, .. }) => {
                    self.joined.retain(|taker| taker.id != id);
                    rows.err().into_iter().for_each(|stop| self.warn_late(&stop));
                }
                Ok(Event::NotOpened(stop)) => self.warn_late(&stop),
                Ok(_) => {}
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
        for taker in self.joined.iter().filter(|taker| taker.job.is_some()) {
            self.warn_late(&Stop::Device(format!("{}: the device did not answer", taker.description.device)));
        }
    }
}

impl Takers {
    /// For a failure that shows only after the last count.
    fn warn_late(&self, stop: &Stop) {
        if !matches!(stop, Stop::Interrupted | Stop::Overflow) {
            self.link.config.warn.say(&format!("{stop}; the counts were finished without it"));
        }
    }
}

impl Link {
    fn send(&self, event: Event) {
        let _ = self.events.send(event);
    }

    /// An error of `work`, which comes before it joins, is that of a device that did not open.
    fn spawn(&self, work: impl FnOnce(&Link) -> Result<(), Stop> + Send + 'static) {
        let link = self.clone();
        let run = move || guarded(|| work(&link)).unwrap_or_else(|stop| link.send(Event::NotOpened(stop)));
        if let Err(error) = std::thread::Builder::new().stack_size(8 << 20).spawn(run) {
            self.send(Event::NotOpened(Stop::Device(format!("cannot start a thread for a GPU: {error}"))));
        }
    }

    fn serve(&self, id: usize, opener: Opener, trial: &Trial) -> Result<(), Stop> {
        self.shutdown.check()?;
        let (mut backend, speed) = opener(trial, &self.shutdown)?;
        let (sender, jobs) = mpsc::channel();
        let (description, profile) = (backend.description(), backend.profile());
        let taker = Taker {
            id,
            description,
            speed,
            jobs: Some(sender),
            job: None,
            is_timed: false,
            lap: None,
            nodes: 0.0,
            profile,
        };
        self.send(Event::Joined(Box::new(taker)));
        if speed >= SPEED_TO_TAKE_OVER {
            self.handover.lock().unwrap_or_else(PoisonError::into_inner).iter().for_each(Watch::interrupt);
        }
        // With a budget of its own, no device goes unsampled because the host's threads have spent it all.
        let audit = Audit::new(self.config.cross_check == CrossCheck::Sample);
        for (piece, watch) in jobs {
            let started = Instant::now();
            let rows = guarded(|| level::count(&mut *backend, piece.metric, &piece.trees, &watch, &audit))
                .map_err(|stop| narrow_sample(stop, &mut *backend, &audit, &self.config, &watch));
            self.send(Event::Counted {
                id,
                rows,
                seconds: started.elapsed().as_secs_f64(),
                profile: backend.profile(),
            });
        }
        Ok(())
    }
}

/// wgpu answers some faults of a driver with a panic.
fn guarded<T>(work: impl FnOnce() -> Result<T, Stop>) -> Result<T, Stop> {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    outcome.unwrap_or_else(|_| Err(Stop::Device("a GPU's thread failed".to_owned())))
}
