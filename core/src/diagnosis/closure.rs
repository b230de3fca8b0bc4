//! A move generator in this process.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use super::fault::{Fault, FaultKind, Trouble};
use super::generator::{Answer, Generator, Wait};
use super::question::Question;
use crate::backend::Watch;
use crate::notation::uci::CastlingStyle;

/// From a FEN and a depth to the count; none if that is no count, as a negative number is not.
pub struct Closure<F>(pub F);

impl<F: FnMut(&str, u8) -> Option<u128>> Generator for Closure<F> {
    fn ask(&mut self, question: &Question, _: u128, _: Wait, _: &Watch) -> Result<Answer, Trouble> {
        let (kind, message, last_lines) = match catch_quietly(|| self.0(&question.end().fen(), question.depth)) {
            Ok(Some(nodes)) => return Ok(Answer { nodes, divide: None }),
            Ok(None) => (FaultKind::Nonsense, "gave a number that is no count", Vec::new()),
            Err(report) => (FaultKind::Crash, "panicked", report.lines().map(str::to_owned).collect()),
        };
        Err(Fault { kind, message: message.to_owned(), last_lines }.into())
    }

    fn plays_moves(&self) -> bool {
        false
    }

    fn restart(&mut self) {}

    fn style(&self, question: &Question) -> CastlingStyle {
        CastlingStyle::of(&question.start.position, Default::default())
    }

    fn by_hand(&self, question: &Question) -> Vec<String> {
        vec![format!("perft({:?}, {})", question.end().fen(), question.depth)]
    }

    fn reproduction(&self, _: &Question) -> String {
        String::new()
    }
}

thread_local! {
    /// What the last panic would have printed; none unless this thread is in [`catch_quietly`].
    static PANIC_REPORT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Shrinking meets the same panic hundreds of times, and each would be printed. So a hook keeps
/// the report instead, and passes every other panic on to the hook that was there before.
fn catch_quietly<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    if !std::thread::panicking() {
        HOOK.call_once(|| {
            let earlier = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                let keep = |report: &RefCell<Option<String>>| {
                    report.borrow_mut().as_mut().map(|report| *report = info.to_string())
                };
                if PANIC_REPORT.try_with(keep).ok().flatten().is_none() {
                    earlier(info);
                }
            }));
        });
    }
    let outer = PANIC_REPORT.replace(Some(String::new()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    let report = PANIC_REPORT.replace(outer);
    outcome.map_err(|_| report.unwrap_or_default())
}
