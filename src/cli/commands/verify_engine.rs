//! `plyforge verify --engine`.

use std::time::Instant;

use super::verify::Args;
use crate::backend::{Counter, Watch};
use crate::cli::exit::Exit;
use crate::cli::suites::SuiteFile;
use crate::input::{Claims, Entries, ExpectedCount, Record, write_epd};
use crate::jobs::Ran;
use crate::jobs::bisect::Oracle;
use crate::jobs::pipeline::Input;
use crate::jobs::resume::Earlier;
use crate::jobs::verify::refuse_wrong_stats;
use crate::jobs::verify_engine::{self, Case, CheckSummary, Request, Totals, built_in_suite};
use crate::report::Report;

const DEFAULT_DEPTH: u8 = 3;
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
    let mut totals = Totals::default();
    let cases = cases(args, dialect.knows_chess960, &mut failed, watch);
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
        jobs: args.engine.engine.common.jobs.map_or(cores.min(MOST_DEFAULT_JOBS), usize::from),
        may_cut_short: args.files.is_empty() && args.engine.depth.is_none(),
        earlier,
        subject: args.subject(),
    }
}

fn cases(args: &Args, with_chess960: bool, failed: &mut SuiteFile, watch: &Watch) -> Input<Case> {
    if args.files.is_empty() {
        let suite = built_in_suite(with_chess960, args.engine.depth);
        let length = suite.len() as u64;
        return failed.follow(Input::of_list(suite.into_iter(), length), |case| Record {
            position: case.stated.position,
            claims: Claims { stated_en_passant: case.stated.passed, ..Claims::default() },
        });
    }
    let depth = args.engine.depth.unwrap_or(DEFAULT_DEPTH);
    let entries = Entries::from_paths(&args.files, args.input.read_options());
    refuse_wrong_stats(failed.follow(entries.into(), Record::clone), args.caps(), args.counting.config(), watch)
        .map(move |_, record| Case::of(record, depth))
}
