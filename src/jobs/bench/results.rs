//! What a benchmark finds. Its JSON is also the format of saved runs.

use std::collections::BTreeMap;
use std::time::SystemTime;

use plyforge_core::backend::Description;
use serde::{Deserialize, Serialize};

use super::ratio::Ratio;
use super::workload::{self, Size, Subject};
use crate::jobs::Count;

pub const PEER_BACKEND: &str = "peer";

/// One run of one piece of work.
pub struct Lap {
    pub seconds: f64,
    /// The count for each record.
    pub nodes: Vec<u128>,
    pub profile: Option<plyforge_core::backend::Profile>,
}

/// One of our backends with one kernel, or a peer.
#[derive(Clone, Debug, Serialize)]
pub struct Contender {
    pub name: String,
    /// A peer's backend is `peer`, and its device is its command.
    #[serde(flatten)]
    pub on: Description,
    pub driver: Option<String>,
    /// None for a peer that cannot be told how many to use.
    pub threads: Option<usize>,
    pub startup_seconds: f64,
    pub compile_seconds: f64,
}

impl Contender {
    pub fn is_peer(&self) -> bool {
        self.on.backend == PEER_BACKEND
    }

    pub fn label(&self) -> String {
        label(&self.name, &self.on)
    }

    pub fn threads_in_words(&self) -> String {
        self.threads.map_or("threads not set".to_owned(), plyforge_core::backend::cpu::threads_in_words)
    }
}

/// What a reader is told that a contender is.
pub fn label(name: &str, on: &Description) -> String {
    let program = if on.backend == PEER_BACKEND { "" } else { "plyforge " };
    format!("{program}{name}{}", if on.software { " (software)" } else { "" })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
}

/// One contender on one piece of work.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measurement {
    pub workload_version: u32,
    pub contender: String,
    #[serde(flatten)]
    pub on: Description,
    pub work: Subject,
    pub size: Size,
    pub depth: u8,
    pub records: usize,
    pub merged: bool,
    pub nodes: Count,
    pub status: Status,
    /// What went wrong.
    pub message: Option<String>,
    /// None unless every count of every run was right.
    #[serde(flatten)]
    pub timing: Option<Timing>,
    /// This rate over that of the saved run.
    pub over_baseline: Option<f64>,
    pub over_baseline_interval: Option<[f64; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timing {
    /// Each run's seconds, without start-up and compiling.
    pub runs: Vec<f64>,
    pub median_seconds: f64,
    pub min_seconds: f64,
    pub max_seconds: f64,
    pub nodes_per_second: f64,
    /// This and what follows are of the median run.
    pub host_seconds: Option<f64>,
    /// The share of the time in which the device worked.
    pub device_busy: Option<f64>,
    pub stages: BTreeMap<String, f64>,
}

impl Measurement {
    pub fn is_same_work(&self, other: &Measurement) -> bool {
        (self.work, self.depth, self.merged) == (other.work, other.depth, other.merged)
    }

    pub fn is_peer(&self) -> bool {
        self.on.backend == PEER_BACKEND
    }

    /// How many times as fast as `other`, if both have a time.
    pub fn speed_over(&self, other: &Measurement) -> Option<Ratio> {
        let (ours, theirs) = (self.timing.as_ref()?, other.timing.as_ref()?);
        let interval = [theirs.min_seconds / ours.max_seconds, theirs.max_seconds / ours.min_seconds];
        let is_known = ours.runs.len() > 1 && theirs.runs.len() > 1;
        Some(Ratio { value: theirs.median_seconds / ours.median_seconds, interval: is_known.then_some(interval) })
    }
}

impl Timing {
    pub(super) fn of(mut laps: Vec<Lap>, nodes: u128) -> Option<Timing> {
        let runs = laps.iter().map(|lap| lap.seconds).collect();
        laps.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let (min_seconds, max_seconds) = (laps.first()?.seconds, laps.last()?.seconds);
        let middle = &laps[(laps.len() - 1) / 2];
        let median_seconds = middle.seconds.midpoint(laps[laps.len() / 2].seconds);
        let profile = middle.profile.as_ref();
        Some(Timing {
            runs,
            median_seconds,
            min_seconds,
            max_seconds,
            nodes_per_second: nodes as f64 / median_seconds,
            host_seconds: profile.map(|profile| profile.host_seconds).filter(|&seconds| seconds > 0.0),
            device_busy: profile.and_then(|profile| profile.device_seconds).map(|busy| busy / middle.seconds),
            stages: profile.map(|profile| profile.stages.clone()).unwrap_or_default(),
        })
    }

    /// From the fastest run to the slowest, as a share of the median.
    pub fn spread(&self) -> f64 {
        (self.max_seconds - self.min_seconds) / self.median_seconds
    }
}

#[derive(Debug, Serialize)]
pub struct BenchSummary {
    pub workload_version: u32,
    /// The version of the program.
    pub plyforge: &'static str,
    pub processor: String,
    pub system: String,
    /// Those that this process may use.
    pub cores: usize,
    /// In UTC.
    pub date: String,
    pub command: String,
    /// Whether the tables give the time of each stage.
    #[serde(skip)]
    pub shows_stages: bool,
    pub contenders: Vec<Contender>,
    pub seconds: f64,
    /// In JSON these are the records.
    #[serde(skip)]
    pub measurements: Vec<Measurement>,
}

impl BenchSummary {
    pub(super) fn new(
        contenders: Vec<Contender>,
        measurements: Vec<Measurement>,
        seconds: f64,
        shows_stages: bool,
    ) -> BenchSummary {
        let processor = processor().unwrap_or_else(|| "an unknown processor".to_owned());
        let system = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
        let (workload_version, plyforge) = (workload::VERSION, env!("CARGO_PKG_VERSION"));
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let date = format!("{:.10}", humantime::format_rfc3339_seconds(SystemTime::now()).to_string());
        let arguments = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        let command = format!("plyforge {}", shell_words::join(arguments));
        BenchSummary {
            workload_version,
            plyforge,
            processor,
            system,
            cores,
            date,
            command,
            shows_stages,
            contenders,
            seconds,
            measurements,
        }
    }
}

fn processor() -> Option<String> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_cpu_list(sysinfo::CpuRefreshKind::nothing());
    Some(system.cpus().first()?.brand().trim().to_owned()).filter(|brand| !brand.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_is_of_an_odd_or_an_even_number_of_runs() {
        let timing = |runs: &[f64]| {
            Timing::of(runs.iter().map(|&seconds| Lap { seconds, nodes: Vec::new(), profile: None }).collect(), 600)
        };
        let odd = timing(&[9.0, 1.0, 2.0]).unwrap();
        assert_eq!((odd.median_seconds, odd.nodes_per_second, odd.spread()), (2.0, 300.0, 4.0));
        assert_eq!(odd.runs, [9.0, 1.0, 2.0]);
        assert_eq!(timing(&[9.0, 1.0, 2.0, 4.0]).unwrap().median_seconds, 3.0);
        assert!(timing(&[]).is_none());
    }
}
