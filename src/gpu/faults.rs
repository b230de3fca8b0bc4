//! The ways in which a device fails, for tests to inject where this layer meets the driver.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    DoesNotOpen,
    DoesNotCompile,
    /// No buffer larger than this can be had.
    ScarceMemory(u64),
    /// A binding holds only this many bytes.
    SmallBindings(u64),
    /// Dispatches of this kernel run no workgroup, as an oversized indirect one does.
    DropsDispatch(&'static str),
    /// Submissions are killed and nobody is told, as by Metal's watchdog.
    KillsSubmission,
    IsLost,
    /// Submissions never come back.
    Hangs,
    /// Every shader has the first text replaced by the second.
    Miscompiles(&'static str, &'static str),
}

impl Fault {
    /// Loops run once, as lavapipe's do when its budget is spent.
    pub const CUTS_LOOPS: Fault = Fault::Miscompiles("break if rounds >= two;", "break if true;");
}

/// One fault of an adapter, or none. Clones share its state.
#[derive(Clone, Debug, Default)]
pub struct Faults(Option<Arc<Injection>>);

#[derive(Debug)]
struct Injection {
    fault: Fault,
    sound_submissions: AtomicU32,
    openings: AtomicU32,
    has_struck: AtomicBool,
    submissions: [AtomicU32; 2],
}

impl Faults {
    /// The next `openings` devices have `fault`, once the first has made `sound_submissions`.
    pub fn new(fault: Fault, sound_submissions: u32, openings: u32) -> Faults {
        let (sound_submissions, openings) = (sound_submissions.into(), openings.into());
        let (has_struck, submissions) = Default::default();
        Faults(Some(Arc::new(Injection { fault, sound_submissions, openings, has_struck, submissions })))
    }

    /// Makes the fault due after so many more submissions, and says how many it had still to wait.
    pub fn reschedule(&self, sound_submissions: u32) -> u32 {
        self.0.as_ref().map_or(0, |it| it.sound_submissions.swap(sound_submissions, Relaxed))
    }

    /// A test whose fault never strikes, such as a patch that matches nothing, has tested nothing.
    pub fn assert_struck(&self) {
        if let Some(it) = &self.0 {
            assert!(it.has_struck.load(Relaxed), "{:?} never struck", it.fault);
        }
    }

    /// How many of a stream's submissions found the device idle, and how many were queued behind another.
    pub fn idle_and_queued(&self) -> [u32; 2] {
        self.0.as_ref().map_or([0; 2], |it| it.submissions.each_ref().map(|count| count.load(Relaxed)))
    }

    pub(super) fn note_queueing(&self, is_queued: bool) {
        if let Some(it) = &self.0 {
            it.submissions[usize::from(is_queued)].fetch_add(1, Relaxed);
        }
    }

    pub(super) fn of_next_device(&self) -> Faults {
        Faults(self.0.clone().filter(|it| count_down(&it.openings)))
    }

    pub(super) fn note_submission(&self) {
        if let Some(it) = &self.0 {
            count_down(&it.sound_submissions);
        }
    }

    /// What `effect` makes of the fault, if that is due.
    pub(super) fn strike<T>(&self, effect: impl FnOnce(Fault) -> Option<T>) -> Option<T> {
        let due = self.0.as_ref().filter(|it| it.sound_submissions.load(Relaxed) == 0)?;
        effect(due.fault).inspect(|_| due.has_struck.store(true, Relaxed))
    }

    pub(super) fn strikes(&self, applies: impl FnOnce(Fault) -> bool) -> bool {
        self.strike(|fault| applies(fault).then_some(())).is_some()
    }
}

fn count_down(left: &AtomicU32) -> bool {
    left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok()
}
