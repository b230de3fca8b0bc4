//! `plyforge devices`.

use crate::backend::Watch;
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::OutputArgs;
use crate::jobs::devices::{self, DevicesSummary};

const EXAMPLES: &str = "Examples:
  plyforge devices
  plyforge devices --self-test";

/// List the GPU adapters, or say what to install
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Check each adapter against the reference generator, and print what a bug report needs
    #[arg(long)]
    self_test: bool,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let mut console = Console::open("devices", &args.output, &[])?;
    let mut found = devices::list();
    let mut summary = DevicesSummary::of(&found);
    for device in &mut found {
        if args.self_test
            && let Err(stop) = devices::self_test(device, watch)
        {
            console.stopped(&stop);
            return console.finish(&summary);
        }
        console.record(device)?;
    }
    if args.self_test {
        summary.failed = Some(found.iter().filter(|device| device.self_test == Some("fail")).count());
        if found.is_empty() || summary.failed != Some(0) {
            console.raise(Exit::Untrusted);
        }
    }
    console.finish(&summary)
}
