//! `plyforge perft --checkpoint`.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::bail;

use crate::backend::Watch;
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::jobs::deep::work::{Request, Worker};
use crate::jobs::deep::{Folder, checkpoint, merge, split};

/// Between looks at the units that other workers hold.
const PAUSE: Duration = Duration::from_millis(500);

pub fn run(args: &super::perft::Args, dir: &Path, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let folder = Folder(dir.to_owned());
    let mut console = Console::open("perft", &args.output, &[folder.plan_file()])?;
    let game = args.tree.game(&args.input, &console)?;
    let config = args.counting.config();
    // The plan keeps the divide even when it is not asked for, since `merge` may be run later.
    let (position, style) = (game.position, game.style);
    let request = split::Request { position, depth: args.tree.depth, style, divide: true, units: None, ply: None };
    console.follow(watch, "nodes");
    let plan = checkpoint::prepare(&request, &folder, &config, watch)?;
    if args.divide && plan.moves.is_none() && plan.depth > 0 {
        bail!("the plan in {} was made with --no-divide; drop --divide or choose another folder", dir.display());
    }

    let mut worker = Worker::new(&folder, &plan, Request::default(), &config)?;
    // Anew, so that the time left is told from the counting alone.
    console.follow(watch, "nodes");
    while super::work::drive(&mut worker, &mut console, watch, |_, _| Ok(()))? && worker.return_to_busy_units() {
        std::thread::sleep(PAUSE);
    }
    console.note(worker.summary(started).tally);

    let mut merged = merge::run(&folder, &plan, None, started)?;
    if let Some(total) = &mut merged.total {
        total.divide = total.divide.take().filter(|_| args.divide);
        total.warnings = game.warnings.iter().map(ToString::to_string).collect();
    }
    super::merge::report(merged, console)
}
