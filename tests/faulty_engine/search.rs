//! A search that only counts, in a thread of its own, under the limits of UCI.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::board::Board;
use crate::faults::Fault;

/// Each iteration has twice the nodes of the last.
const FIRST_ITERATION: u64 = 40;

pub struct Search {
    stop: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

impl Search {
    pub fn start(mut board: Board, words: &[&str]) -> Search {
        let faults = board.faults;
        let value =
            |name: &str| words.windows(2).find(|pair| pair[0] == name).and_then(|pair| pair[1].parse::<u64>().ok());
        let unless = |fault, limit: Option<u64>| limit.filter(|_| !faults.has(fault));
        let side = if board.white || faults.has(Fault::AlwaysWhiteClock) { "w" } else { "b" };
        let increment = value(&format!("{side}inc")).filter(|_| faults.has(Fault::SpendsIncrement));
        let clock = value(&format!("{side}time")).map(|time| time / 100 + increment.unwrap_or(0));
        let time = unless(Fault::IgnoresMovetime, value("movetime")).or(clock).map(Duration::from_millis);
        let is_shallow = faults.has(Fault::NodesMeanDepth1) && value("nodes").is_some();
        let depth = unless(Fault::IgnoresDepth, value("depth")).or(is_shallow.then_some(1)).unwrap_or(40);
        let most_nodes = unless(Fault::IgnoresNodes, value("nodes")).unwrap_or(u64::MAX);
        let (stop, started) = (Arc::new(AtomicBool::new(false)), Instant::now());
        let is_told = stop.clone();
        let thread = std::thread::spawn(move || {
            let best = board.legal_moves()[0].text(board.chess960);
            let is_over = |nodes| {
                let is_stopped = is_told.load(Relaxed) && !faults.has(Fault::IgnoresStop);
                is_stopped || nodes >= most_nodes || time.is_some_and(|time| started.elapsed() >= time)
            };
            let mut nodes = 0;
            for iteration in 1..=depth {
                while nodes < FIRST_ITERATION << iteration && !is_over(nodes) {
                    nodes += FIRST_ITERATION;
                    // It stands for work, and leaves the processor to other tests.
                    std::thread::sleep(Duration::from_micros(20));
                }
                let score = if faults.has(Fault::ScoreInPawns) { "0.25" } else { "cp 25" };
                if !faults.has(Fault::SaysNothing) {
                    println!("info depth {iteration} score {score} nodes {nodes} pv {best}");
                }
                if is_over(nodes) {
                    break;
                }
            }
            println!("bestmove {}", if faults.has(Fault::PromotesWithoutLetter) { &best[..4] } else { &best });
        });
        Search { stop, thread }
    }

    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    pub fn wait(self) {
        self.thread.join().unwrap();
    }
}
