//! `plyforge perft --checkpoint`.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::bail;
use plyforge_core::backend::Watch;

use crate::backend::Counter;
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::jobs::deep::work::{WorkRequest, Worker};
use crate::jobs::deep::{Folder, checkpoint, merge, split};
use crate::jobs::perft;

/// Between looks at the units that other workers hold.
const PAUSE: Duration = Duration::from_millis(500);

pub fn run(args: &super::perft::Args, dir: &Path, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let folder = Folder(dir.to_owned());
    let mut console = Console::open("perft", &args.output, &[folder.plan_file()])?;
    let game = args.root.game(&args.input, &console)?;
    let config = args.counting.config();
    // The plan keeps the divide even when it is not asked for, since `merge` may be run later.
    let (position, style, depth) = (game.position, game.style, *args.depth.end());
    let request =
        split::SplitRequest { position, depth, style, divide: true, stats: args.stats, units: None, ply: None };
    console.follow(watch, "nodes");
    let plan =
        checkpoint::prepare(&request, &folder, &config, watch).inspect_err(|_| say_how_to_go_on(&console, watch))?;
    if args.divide && plan.moves.is_none() && plan.depth > 0 {
        bail!("the plan in {} was made with --no-divide; drop --divide or choose another folder", dir.display());
    }

    let mut worker = Worker::new(&folder, &plan, WorkRequest::default(), &config)?;
    // Anew, so that the time left is told from the counting alone.
    watch.begin_step(worker.fraction_done(), 0.0);
    console.follow(watch, "nodes");
    while super::work::drive(&mut worker, &mut console, watch, |_, _| Ok(()))? && worker.return_to_busy_units() {
        std::thread::sleep(PAUSE);
    }
    console.note(worker.summary(started).tally);
    drop(worker);

    let mut merged = merge::run(&folder, &plan, None, started)?;
    let mut results = Vec::new();
    if merged.total.is_some() && *args.depth.start() < depth {
        // These take a tenth of the time, and are not kept.
        let (plies, divide, stats) = (*args.depth.start()..=depth - 1, args.divide, args.stats);
        let request = perft::Request { position, plies, style, divide, stats, distinct: Vec::new() };
        watch.begin_step(0.0, 1.0);
        console.follow(watch, "nodes");
        match perft::run(&request, &mut Counter::open(&config)?, watch, &mut Default::default()) {
            Ok(earlier) => results = earlier,
            Err(stop) => {
                console.stopped(&stop);
                merged.total = None;
            }
        }
    }
    if merged.total.is_none() && watch.is_interrupted() {
        say_how_to_go_on(&console, watch);
        return console.finish(&merged.summary);
    }
    merged.total = merged.total.map(|total| total.only(args.divide, args.stats));
    for result in results.iter_mut().chain(&mut merged.total) {
        result.warnings = game.warnings.iter().map(ToString::to_string).collect();
    }
    super::merge::report(merged, results, console)
}

fn say_how_to_go_on(console: &Console, watch: &Watch) {
    if watch.is_interrupted() {
        console.note("the units that are done are kept; run the same command again to go on");
    }
}
