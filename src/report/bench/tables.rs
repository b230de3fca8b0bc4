//! A benchmark as tables.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::{SECTIONS, by_work, contender_label, heading, rate, work_label};
use crate::jobs::bench::{BenchSummary, Contender, Measurement, Ratio, Timing};
use crate::report::output::{Markup, Row, cell, with_prefix};

const METHOD: [&str; 3] = [
    "A node is a legal sequence of moves of the given depth, and every count was checked.",
    "plyforge sums most moves of the last two plies without making them, so its rate is not that of making moves.",
    "Times are medians, without the start-up of plyforge or of a UCI engine. A ratio's range sets the extreme runs against each other.",
];

pub fn write(summary: &BenchSummary, markup: Markup, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", markup.inert(&heading(summary)))?;
    markup.table("Contenders", &Vec::from_iter(summary.contenders.iter().map(contender_row)), 5, out)?;
    for (merged, title) in SECTIONS {
        let groups = by_work(summary, merged);
        let rows = groups.iter().flat_map(|group| group.iter().map(|one| rate_row(one, group, summary)));
        markup.table(title, &Vec::from_iter(rows), 2, out)?;
    }
    writeln!(out)?;
    METHOD.iter().try_for_each(|line| markup.line(line, out))?;
    if summary.shows_stages { write_stages(summary, markup, out) } else { Ok(()) }
}

fn write_stages(summary: &BenchSummary, markup: Markup, out: &mut dyn Write) -> io::Result<()> {
    let mut backends: Vec<&str> = summary.contenders.iter().map(|contender| contender.on.backend.as_str()).collect();
    backends.dedup();
    for backend in backends {
        let own: Vec<_> = summary.measurements.iter().filter(|one| one.on.backend == backend).collect();
        let stages: BTreeSet<&String> =
            own.iter().flat_map(|one| &one.timing).flat_map(|it| it.stages.keys()).collect();
        let rows = own.iter().filter_map(|one| stage_row(one, &stages));
        markup.table(&format!("Time by stage on the {backend}, in the median run"), &Vec::from_iter(rows), 2, out)?;
    }
    Ok(())
}

fn contender_row(contender: &Contender) -> Row {
    vec![
        cell("name", contender.label()),
        cell("device or command", contender.on.device.clone()),
        cell("threads", contender.threads.map_or("not set".to_owned(), |threads| threads.to_string())),
        cell("driver or version", contender.driver.clone()),
        cell("kind", contender.on.software.then(|| "software, not a GPU".to_owned())),
        cell("start-up", time(contender.startup_seconds)),
        cell("compile", (contender.compile_seconds > 0.0).then(|| time(contender.compile_seconds))),
    ]
}

fn rate_row(one: &Measurement, group: &[&Measurement], summary: &BenchSummary) -> Row {
    let timing = one.timing.as_ref();
    let mut row = vec![
        cell("work", work_label(one)),
        cell("contender", contender_label(one)),
        cell("nodes", with_prefix(one.nodes.0 as f64)),
        cell("median", timing.map_or("FAILED".to_owned(), |timing| time(timing.median_seconds))),
        cell("spread", timing.filter(|timing| timing.runs.len() > 1).map(Timing::spread).map(percent)),
        cell("nodes/s", rate(one)),
        cell(
            "over baseline",
            one.over_baseline.map(|value| Ratio { value, interval: one.over_baseline_interval }.to_string()),
        ),
    ];
    for Contender { name, .. } in &summary.contenders {
        let peer = group.iter().find(|other| other.contender == *name && other.is_peer() && *name != one.contender);
        row.push(cell(
            &format!("over {name}"),
            peer.and_then(|peer| one.speed_over(peer)).map(|ratio| ratio.to_string()),
        ));
    }
    row
}

fn stage_row(one: &Measurement, stages: &BTreeSet<&String>) -> Option<Row> {
    let timing = one.timing.as_ref().filter(|timing| !timing.stages.is_empty() || timing.device_busy.is_some())?;
    let mut row = vec![
        cell("work", format!("{} {}", work_label(one), if one.merged { "merged" } else { "raw" })),
        cell("contender", contender_label(one)),
        cell("device busy", timing.device_busy.map(percent)),
        cell("host", timing.host_seconds.map(time)),
    ];
    row.extend(stages.iter().map(|&stage| cell(stage, timing.stages.get(stage).copied().map(time))));
    Some(row)
}

fn time(seconds: f64) -> String {
    let (number, unit) = if seconds < 1.0 { (seconds * 1e3, "ms") } else { (seconds, "s") };
    format!("{number:.*} {unit}", (2.0 - number.log10().floor()).min(3.0) as usize)
}

fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}
