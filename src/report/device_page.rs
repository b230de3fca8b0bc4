//! The Markdown page of `devices --report`. It is meant to be sent on, so it holds no user or host name, and no path.

use std::io::{self, Write};

use super::Summary;
use super::output::{printable, with_prefix};
use crate::jobs::devices::{Check, ChosenMethod, DeviceResult, DevicesSummary, Measurements};

pub fn write(
    devices: &[DeviceResult],
    summary: &DevicesSummary,
    measured: &[Measurements],
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "# plyforge device report\n\nplyforge {} on {}.", summary.version, text(&summary.system))?;
    if summary.hardware == 0 {
        writeln!(out, "\nNo hardware GPU was found, so no figure here is that of a GPU.\n")?;
        summary.advice.iter().try_for_each(|line| writeln!(out, "- {line}"))?;
    }
    for device in devices {
        writeln!(out, "\n## Adapter {}: {}\n", device.index, text(&device.name))?;
        describe(device, out)?;
        measured.iter().filter(|found| found.index == device.index).try_for_each(|found| measurements(found, out))?;
    }
    Ok(())
}

fn describe(device: &DeviceResult, out: &mut dyn Write) -> io::Result<()> {
    let memory = device.memory.map_or("not told".to_owned(), |bytes| format!("{} MiB", bytes >> 20));
    let conformance = if device.conformant { "" } else { ", claims no conformance" };
    writeln!(out, "| Kind | Driver | API | Ids | Memory |\n|---|---|---|---|---|")?;
    let DeviceResult { kind, driver, api, vendor_id, device_id, .. } = device;
    writeln!(out, "| {kind} | {}{conformance} | {api} | {vendor_id:04x}:{device_id:04x} | {memory} |", text(driver))?;
    writeln!(out, "\n### Self-test\n\n| Check | Result | Seconds |\n|---|---|---|")?;
    device.checks.iter().try_for_each(|Check { name, seconds, failure }| {
        let result = failure.as_ref().map_or("pass".to_owned(), |failure| format!("FAIL: {}", text(failure)));
        writeln!(out, "| {name} | {result} | {seconds:.2} |")
    })
}

fn measurements(found: &Measurements, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n### What the trials chose\n")?;
    writeln!(
        out,
        "| Positions like | Kernel | Workgroup | Last level merged if it shrinks to | Raw nodes/s in the trial |"
    )?;
    writeln!(out, "|---|---|---|---|---|")?;
    for ChosenMethod { position, kernel, workgroup_size, most_unique, nodes_per_second } in &found.methods {
        let rate = with_prefix(*nodes_per_second);
        writeln!(out, "| {position} | {kernel} | {workgroup_size} | {:.0}% | {rate} |", 100.0 * most_unique)?;
    }
    if let Some(bench) = &found.bench {
        writeln!(out, "\n### Speeds and stage times\n\nEach is one run.\n\n~~~text")?;
        bench.write_text(out)?;
        writeln!(out, "~~~")?;
    }
    let failed = found.bench.iter().flat_map(|bench| &bench.measurements).flat_map(|run| &run.message);
    let troubles: Vec<_> = found.troubles.iter().chain(failed).collect();
    if !troubles.is_empty() {
        writeln!(out, "\n### Failures\n")?;
    }
    troubles.into_iter().try_for_each(|trouble| writeln!(out, "- {}", text(trouble)))
}

/// A driver's words, as text in Markdown.
fn text(words: &str) -> String {
    let escape = |c: char| "\\`*_[]<>|".contains(c).then_some('\\').into_iter().chain([c]);
    printable(words).chars().flat_map(escape).collect()
}
