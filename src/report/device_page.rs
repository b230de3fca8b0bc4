//! The Markdown page of `devices --report`. It is meant to be sent on, so it holds no user or host name, and no path.

use std::io::{self, Write};

use super::bench::tables;
use super::output::{Markup, cell, printable, with_prefix};
use crate::jobs::devices::{Check, ChosenMethod, DeviceResult, DevicesSummary, Measurements};

const MARKDOWN: Markup = Markup::Markdown;

pub fn write(
    devices: &[DeviceResult],
    summary: &DevicesSummary,
    measured: &[Measurements],
    log: &[String],
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "# plyforge device report\n\nplyforge {} on {}.", summary.version, MARKDOWN.inert(&summary.system))?;
    if summary.hardware == 0 {
        writeln!(out, "\nNo hardware GPU was found, so no figure here is that of a GPU.\n")?;
        summary.advice.iter().try_for_each(|line| MARKDOWN.line(line, out))?;
    }
    for device in devices {
        writeln!(out, "\n## Adapter {}: {}", device.index, MARKDOWN.inert(&device.name))?;
        describe(device, out)?;
        measured.iter().filter(|found| found.index == device.index).try_for_each(|found| measurements(found, out))?;
    }
    if !log.is_empty() {
        writeln!(out, "\n## What was chosen, as `--verbose` says it\n")?;
    }
    log.iter().try_for_each(|line| writeln!(out, "    {}", printable(line)))
}

fn describe(device: &DeviceResult, out: &mut dyn Write) -> io::Result<()> {
    let identity = vec![
        cell("kind", device.kind.to_owned()),
        cell("driver", format!("{} ({})", device.driver, device.api)),
        cell("conformance", (!device.conformant).then(|| "none claimed".to_owned())),
        cell("ids", format!("{:04x}:{:04x}", device.vendor_id, device.device_id)),
        cell("memory", device.memory.map(|bytes| format!("{} MiB", bytes >> 20))),
    ];
    MARKDOWN.table("The adapter", &[identity], 4, out)?;
    let row = |Check { name, seconds, failure }: &Check| {
        let result = failure.as_ref().map_or("pass".to_owned(), |failure| format!("FAIL: {failure}"));
        vec![cell("check", (*name).to_owned()), cell("result", result), cell("seconds", format!("{seconds:.2}"))]
    };
    MARKDOWN.table("Self-test", &Vec::from_iter(device.checks.iter().map(row)), 2, out)
}

fn measurements(found: &Measurements, out: &mut dyn Write) -> io::Result<()> {
    let row = |method: &ChosenMethod| {
        vec![
            cell("positions like", method.position.to_owned()),
            cell("kernel", method.kernel.to_owned()),
            cell("workgroup", method.workgroup_size.to_string()),
            cell("list of moves", if method.list_in_workgroup { "workgroup" } else { "private" }.to_owned()),
            cell("raw nodes/s in the trial", with_prefix(method.nodes_per_second)),
        ]
    };
    MARKDOWN.table("What the trials chose", &Vec::from_iter(found.methods.iter().map(row)), 2, out)?;
    if let Some(bench) = &found.bench {
        writeln!(out, "\n### Speeds and stage times, from one run each\n")?;
        // Without the command line, which may hold a path.
        tables::write(bench, MARKDOWN, out)?;
    }
    let failed = found.bench.iter().flat_map(|bench| &bench.measurements).flat_map(|run| &run.message);
    let rows = found.troubles.iter().chain(failed).map(|trouble| vec![cell("what happened", trouble.clone())]);
    MARKDOWN.table("Failures", &Vec::from_iter(rows), 1, out)
}
