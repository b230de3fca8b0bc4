//! `plyforge devices`.

use std::path::PathBuf;

use plyforge_core::backend::Watch;

use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::OutputArgs;
use crate::cli::verbose;
use crate::jobs::bench::{Size, Status};
use crate::jobs::devices::{self, DevicesSummary};
use crate::report::device_page;

const EXAMPLES: &str = "Examples:
  plyforge devices
  plyforge devices --self-test
  plyforge devices --report my-card.md";

/// List the GPU adapters, or say what to install
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Check each adapter against the reference generator, and print what a bug report needs
    #[arg(long)]
    self_test: bool,
    /// Also time each GPU beside the CPU, for about two minutes, and write it all as one Markdown page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// How much work --report times [default: scaled to each contender]
    #[arg(long, value_enum, requires = "report")]
    size: Option<Size>,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let mut console = Console::open("devices", &args.output, &[])?;
    let page = console.open_page(args.report.as_deref(), "--report")?;
    let is_tested = args.self_test || args.report.is_some();
    let mut found = devices::list();
    let mut summary = DevicesSummary::of(&found);
    for device in &mut found {
        if is_tested && let Err(stop) = devices::self_test(device, watch) {
            console.stopped(&stop);
            return console.finish(&summary);
        }
        console.record(device)?;
    }
    if is_tested {
        summary.failed = Some(found.iter().filter(|device| device.self_test == Some("fail")).count());
        if found.is_empty() || summary.failed != Some(0) {
            console.raise(Exit::Untrusted);
        }
    }
    if let Some(page) = page {
        console.follow(watch, "nodes");
        let is_sound = |index: usize| found[index].self_test == Some("pass");
        let (measured, log) = verbose::kept(|| devices::measure(args.size, is_sound, watch));
        let measured = match measured {
            Ok(measured) => measured,
            Err(stop) => {
                console.stopped(&stop);
                return console.finish(&summary);
            }
        };
        let mut runs = measured.iter().flat_map(|adapter| &adapter.bench).flat_map(|bench| &bench.measurements);
        if runs.any(|run| run.status == Status::Fail) || measured.iter().any(|adapter| !adapter.troubles.is_empty()) {
            console.error(Exit::Untrusted, "an adapter failed while it was timed; the report says how");
        }
        let mut text = Vec::new();
        device_page::write(&found, &summary, &measured, &log, &mut text)?;
        console.write_page(page, text)?;
    }
    console.finish(&summary)
}
