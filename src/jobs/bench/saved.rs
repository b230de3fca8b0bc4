//! An earlier run, to compare with.

use std::path::Path;

use anyhow::{anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::workload::{self, Size};
use super::{Measurement, Status};
use crate::jobs::resume::StoredRun;

/// The JSON output of `bench`.
#[derive(Debug, Default)]
pub struct SavedRun {
    measurements: Vec<Measurement>,
}

impl SavedRun {
    pub fn load(path: &Path) -> anyhow::Result<SavedRun> {
        let mut objects = Vec::new();
        let damaged = StoredRun::open(path)?.read_objects(|_, line, _| objects.push(serde_json::from_slice(line)))?;
        ensure!(damaged == 0, "it has a damaged line");
        let mut measurements = Vec::new();
        for object in objects {
            let object: Value = object?;
            if let Some(other) = object["workload_version"].as_u64().filter(|&v| v != u64::from(workload::VERSION)) {
                bail!("it timed workload {other}, and this is workload {}", workload::VERSION);
            }
            if object["type"] == "record" {
                measurements
                    .push(measurement(&object).map_err(|error| anyhow!("it is not a run of `bench` ({error})"))?);
            }
        }
        ensure!(!measurements.is_empty(), "it holds no measurement");
        Ok(SavedRun { measurements })
    }

    /// The same contender on the same work.
    pub(super) fn counterpart(&self, now: &Measurement) -> Option<&Measurement> {
        self.measurements.iter().find(|then| then.contender == now.contender && then.is_same_work(now))
    }

    pub(super) fn size_of(&self, contender: &str) -> Option<Size> {
        self.of(contender).map(|measurement| measurement.size).max()
    }

    pub fn device_of(&self, contender: &str) -> Option<&str> {
        self.of(contender).next().map(|measurement| measurement.on.device.as_str())
    }

    fn of(&self, contender: &str) -> impl Iterator<Item = &Measurement> {
        self.measurements.iter().filter(move |measurement| measurement.contender == contender)
    }
}

fn measurement(object: &Value) -> Result<Measurement, String> {
    let measurement = Measurement::deserialize(object).map_err(|error| error.to_string())?;
    let has_time = measurement.timing.as_ref().is_some_and(|timing| timing.median_seconds > 0.0);
    if has_time != (measurement.status == Status::Pass) {
        return Err(format!("the times of {} make no sense", measurement.contender));
    }
    Ok(measurement)
}
