//! `plyforge verify --engine`.

use std::io;
use std::ops::ControlFlow;
use std::time::Instant;

use super::engine_args::{PerftEngineArgs, parse_plies};
use super::verify::Args;
use crate::backend::{Counter, Watch};
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::earlier_run;
use crate::input::{Entries, Entry};
use crate::jobs::Ran;
use crate::jobs::bisect::Oracle;

use crate::jobs::verify_engine::{self, Case, CheckSummary, Request, Totals, built_in_suite};

const DEFAULT_DEPTH: u8 = 3;
/// Each engine may take a table of its own, so a large machine is not filled unasked.
const MOST_DEFAULT_JOBS: usize = 8;

/// The options of `verify` that only matter with an engine.
#[derive(clap::Args)]
#[command(next_help_heading = "Engine", mut_arg("jobs", |arg| arg.requires("engine")))]
pub struct EngineCheckArgs {
    #[command(flatten)]
    engine: PerftEngineArgs,
    /// Check records that have no counts against ours, to this depth [default: 3]
    #[arg(long, short, value_name = "N", value_parser = parse_plies, requires = "engine")]
    depth: Option<u8>,
}

impl EngineCheckArgs {
    pub fn is_requested(&self) -> bool {
        self.engine.common.engine.is_some()
    }
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let request = request(args)?;
    let mut console = Console::open("verify", &args.output, &args.files)?;
    let oracle = Oracle::new(Counter::open(&args.counting.config())?);
    let engine = &args.engine.engine;
    let Some(client) = engine.connect(args.input.castling, &mut console, watch) else {
        let about = engine.summary(None, Ran::since(started, oracle.description()), &console);
        return console.finish(&CheckSummary { totals: Totals::default(), about });
    };
    let dialect = client.dialect().clone();

    console.follow(watch, "records");
    let mut totals = Totals::default();
    let outcome =
        verify_engine::run(cases(args, dialect.knows_chess960), request, client, &oracle, watch, |mut entry| {
            totals.add(&mut entry);
            match console.entry(&entry) {
                Ok(()) if !(args.fail_fast && totals.tally.failed > 0) => ControlFlow::Continue(()),
                written => ControlFlow::<io::Result<()>>::Break(written),
            }
        });
    match outcome {
        Ok(ControlFlow::Break(written)) => {
            written.map(|()| console.note("stopped at the first failure (--fail-fast)"))?
        }
        Ok(_) if totals.tally.checked_nothing() => console.error(Exit::BadInput, "no count was checked"),
        Ok(_) => {}
        Err(stop) => console.stopped(&stop),
    }
    let about = engine.summary(Some(&dialect), Ran::since(started, oracle.description()), &console);
    console.finish(&CheckSummary { totals, about })
}

/// The earlier run is read here, before the output, which may be the same file, is opened.
fn request(args: &Args) -> anyhow::Result<Request> {
    let cores = args.counting.config().thread_count();
    Ok(Request {
        caps: args.caps(),
        jobs: args.engine.engine.common.jobs.map_or(cores.min(MOST_DEFAULT_JOBS), usize::from),
        may_cut_short: args.files.is_empty() && args.engine.depth.is_none(),
        earlier: earlier_run(args.resume.as_deref())?,
    })
}

/// Each case, with the share of the input that it completes.
fn cases(args: &Args, with_chess960: bool) -> Box<dyn Iterator<Item = (Entry<Case>, Option<f64>)>> {
    if args.files.is_empty() {
        let suite = built_in_suite(with_chess960, args.engine.depth);
        let length = suite.len() as f64;
        return Box::new(suite.into_iter().zip(1..).map(move |(entry, done)| (entry, Some(f64::from(done) / length))));
    }
    let depth = args.engine.depth.unwrap_or(DEFAULT_DEPTH);
    let mut entries = Entries::from_paths(&args.files, args.input.read_options());
    Box::new(std::iter::from_fn(move || {
        Some((entries.next()?.map(|record| Case::of(record, depth)), entries.share_read()))
    }))
}
