//! `plyforge verify --engine`.

use std::time::Instant;

use plyforge_core::backend::Watch;

use super::verify::Args;
use crate::backend::Counter;
use crate::cli::exit::Exit;
use crate::cli::suites::SuiteFile;
use crate::engine::perft::Dialect;
use crate::engine::process::Deadline;
use crate::input::{Entries, ExpectedCount, Record, Source, write_epd};
use crate::jobs::Ran;
use crate::jobs::bisect::Oracle;
use crate::jobs::pipeline::Input;
use crate::jobs::resume::Earlier;
use crate::jobs::verify::refuse_wrong_stats;
use crate::jobs::verify_engine::{self, Case, CheckSummary, Coverage, Request, Totals, built_in_suite};
use crate::report::Report;

const DEFAULT_DEPTH: u8 = 3;
/// The records among which earlier failures are looked for, since they are held in memory.
const MOST_REORDERED: usize = 100_000;
/// Each engine may take a table of its own, so a large machine is not filled unasked.
const MOST_DEFAULT_JOBS: usize = 8;

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let (mut console, earlier) = args.open()?;
    let request = request(args, earlier);
    let mut failed = args.failed.open(&mut console)?;
    let oracle = Oracle::new(Counter::open(&args.counting.config())?);
    let engine = &args.engine.engine;
    let Some(client) = engine.connect(args.input.castling, &mut console, watch)? else {
        let about = engine.summary(None, Ran::since(started, oracle.description()), &console);
        return console.finish(&CheckSummary { totals: Totals::default(), about });
    };
    let dialect = client.dialect().clone();

    console.follow(watch, "records");
    let mut totals = Totals { coverage: args.files.is_empty().then(|| Coverage::of(&dialect)), ..Totals::default() };
    let cases = cases(args, &dialect, &request.earlier, &mut failed, watch);
    let outcome = verify_engine::run(cases, request, client, &oracle, watch, &mut |mut entry| {
        totals.add(&mut entry);
        failed.add(&entry, |mut record, check| {
            // Our counts, so that running it again goes as deep as the failure.
            let ours = check.iter().flat_map(|check| &check.checked.counts).filter(|_| record.claims.counts.is_empty());
            let ours = Vec::from_iter(ours.map(|count| ExpectedCount { depth: count.depth, nodes: count.expected.0 }));
            record.claims.counts.extend(ours);
            check
                .is_none_or(Report::is_unsettled)
                .then(|| write_epd(&record.position, entry.source.id.as_deref(), &record.claims))
        })?;
        console.entry(&entry).and(args.go_on(&totals.tally))
    });
    if console.conclude(outcome)? {
        console.close_account(&args.claims);
    }
    let about = engine.summary(Some(&dialect), Ran::since(started, oracle.description()), &console);
    failed.finish(&console)?;
    console.finish(&CheckSummary { totals, about })
}

fn request(args: &Args, earlier: Earlier) -> Request {
    let cores = args.counting.config().thread_count();
    Request {
        caps: args.caps(),
        deadline: args.engine.time.map(Deadline::after),
        jobs: args.engine.engine.common.jobs.map_or(cores.min(MOST_DEFAULT_JOBS), usize::from),
        may_cut_short: args.files.is_empty() && args.engine.depth.is_none(),
        earlier,
        subject: args.subject(),
    }
}

/// After a rebuild, what failed last time is what the user wants to hear of first.
fn cases(args: &Args, dialect: &Dialect, earlier: &Earlier, failed: &mut SuiteFile, watch: &Watch) -> Input<Case> {
    let failures = &earlier.failures;
    let has_failed = |source: &Source| failures.contains(&(source.file.to_string(), source.line.unwrap_or(0)));
    let last_failure = failures.iter().map(|&(_, line)| line as usize).max().unwrap_or(0);
    if args.files.is_empty() {
        let (suite, length) = built_in_suite(dialect, args.engine.depth, args.engine.time.is_some());
        let input = Input::of_list(suite, if args.engine.time.is_some() { u64::MAX } else { length });
        return failed.follow(input.reordered(last_failure.min(MOST_REORDERED), has_failed), Case::record);
    }
    let depth = args.engine.depth.unwrap_or(DEFAULT_DEPTH);
    let input = Input::from(Entries::from_paths(&args.files, args.input.read_options()));
    let input = input.reordered(if failures.is_empty() { 0 } else { MOST_REORDERED }, has_failed);
    refuse_wrong_stats(failed.follow(input, Record::clone), args.caps(), args.counting.config(), watch)
        .map(move |_, record| Case::of(record, depth))
}
