//! Several engines at work on one stream, with the results in its order.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::Duration;

use super::group::lock;
use crate::backend::{Stop, Watch};

/// How far the others may run ahead of one slow item, for each worker.
const ITEMS_AHEAD: usize = 128;
const GLANCE: Duration = Duration::from_millis(20);

type Task<T, R> = (T, SyncSender<Result<R, Stop>>);

/// Runs `work` on each item, on one thread for each of `workers`, and gives the results to `emit`
/// in the order of the items. `items` and `emit` stay on the calling thread.
///
/// The first `Stop` or `Break` ends the run. The watch that `work` is given is interrupted then,
/// and when `watch` is; progress is for `emit` to report.
pub fn in_order<W: Send, T: Send, R: Send, B>(
    workers: Vec<W>,
    items: impl Iterator<Item = T>,
    watch: &Watch,
    work: impl Fn(&mut W, T, &Watch) -> Result<R, Stop> + Sync,
    emit: impl FnMut(R) -> ControlFlow<B>,
) -> Result<ControlFlow<B>, Stop> {
    let window = workers.len() * ITEMS_AHEAD;
    let (tasks, queue) = mpsc::channel::<Task<T, R>>();
    let (queue, halt) = (Mutex::new(queue), Watch::default());
    let serve = |mut worker: W| {
        let next_task = || lock(&queue).recv().ok();
        while let Some((item, result)) = next_task() {
            let _ = result.send(halt.check().and_then(|()| work(&mut worker, item, &halt)));
        }
    };
    std::thread::scope(|scope| {
        let started = workers.into_iter().try_for_each(|worker| {
            let thread = std::thread::Builder::new().spawn_scoped(scope, || serve(worker));
            thread.map(drop).map_err(|error| Stop::Usage(format!("cannot start a thread ({error}); lower --jobs")))
        });
        let results = items.map(move |item| {
            let (result, receiver) = mpsc::sync_channel(1);
            let _ = tasks.send((item, result));
            receiver
        });
        let outcome = started.and_then(|()| emit_in_order(results, window, watch, emit));
        halt.interrupt();
        outcome
    })
}

/// Taking from `results` is what hands an item to the workers.
fn emit_in_order<R, B>(
    results: impl Iterator<Item = Receiver<Result<R, Stop>>>,
    window: usize,
    watch: &Watch,
    mut emit: impl FnMut(R) -> ControlFlow<B>,
) -> Result<ControlFlow<B>, Stop> {
    let (mut results, mut pending) = (results.fuse(), VecDeque::new());
    loop {
        let has_room = pending.len() < window && !watch.is_interrupted();
        let was_fed = has_room && results.next().map(|receiver| pending.push_back(receiver)).is_some();
        let Some(first) = pending.front() else { return watch.check().map(ControlFlow::Continue) };
        match first.recv_timeout(if was_fed { Duration::ZERO } else { GLANCE }) {
            Ok(result) => {
                pending.pop_front();
                if let ControlFlow::Break(reason) = emit(result?) {
                    return Ok(ControlFlow::Break(reason));
                }
            }
            Err(RecvTimeoutError::Timeout) => watch.check()?,
            Err(RecvTimeoutError::Disconnected) => return Err(Stop::Interrupted),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_the_order_of_the_items() {
        let work = |(): &mut (), item: u64, _: &Watch| {
            std::thread::sleep(Duration::from_micros(item % 7 * 50));
            Ok(item * 2)
        };
        let mut results = Vec::new();
        let outcome = in_order(vec![(); 3], 0..1000, &Watch::default(), work, |result| {
            results.push(result);
            ControlFlow::<()>::Continue(())
        });
        assert!(outcome.unwrap().is_continue());
        assert_eq!(results, (0..1000).map(|item| item * 2).collect::<Vec<_>>());
    }

    #[test]
    fn a_break_halts_busy_workers_and_an_endless_stream() {
        let work = |(): &mut (), item: u64, halt: &Watch| {
            while item > 5 && !halt.is_interrupted() {
                std::thread::sleep(Duration::from_millis(1));
            }
            Ok(item)
        };
        let emit = |item| if item == 5 { ControlFlow::Break(item) } else { ControlFlow::Continue(()) };
        assert_eq!(in_order(vec![(); 2], 0.., &Watch::default(), work, emit).unwrap(), ControlFlow::Break(5));
    }
}
