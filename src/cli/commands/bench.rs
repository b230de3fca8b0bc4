//! `plyforge bench`.

use std::num::{NonZeroU16, NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use plyforge_core::backend::{Stop, Watch};

use crate::backend::{Config, Kernel};
use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::cli::options::{BackendArgs, OutputArgs};
use crate::jobs::bench::{Peer, Request, SavedRun, Series, Size, Status, Subject};
use crate::report::bench::{progress_note, svg};
use crate::report::output::{Format, Writer};

const EXAMPLES: &str = "With --backend auto, the CPU and the GPU are each timed. With peers, all count on one thread,
unless you give --threads or every peer has {threads} in its command.

Examples:
  plyforge bench --save before.json --svg chart.svg
  plyforge bench --baseline before.json
  plyforge bench --peer stockfish=stockfish --peer 'mine=./perft {fen} {depth}'";

/// Time a fixed workload on plyforge and on other programs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How much work [default: scaled to each contender]
    #[arg(long, value_enum)]
    size: Option<Size>,
    /// Only these parts of the workload
    #[arg(long, value_enum, value_name = "PART", value_delimiter = ',')]
    only: Vec<Subject>,
    /// How often each part is timed
    #[arg(long, value_name = "N", default_value = "5")]
    runs: NonZeroU16,
    /// The kernels to time on the GPU
    #[arg(long, value_enum, value_delimiter = ',', default_value = "auto")]
    kernel: Vec<Kernel>,
    /// Also show the time of each stage
    #[arg(long)]
    stages: bool,
    /// Also time a UCI engine, or a command with {fen} and {depth}, on the raw work; no shell runs it
    #[arg(long, value_name = "NAME=COMMAND")]
    peer: Vec<Peer>,
    /// The same for a program with a hash table, on the merged work
    #[arg(long, value_name = "NAME=COMMAND")]
    merging_peer: Vec<Peer>,
    /// How long a peer may take over one count
    #[arg(long, value_name = "SECONDS", default_value = "600")]
    timeout: NonZeroU64,
    /// Compare with a run that --save or --format json wrote, at its sizes
    #[arg(long, value_name = "RUN.json")]
    baseline: Option<PathBuf>,
    /// Also write the run as JSON
    #[arg(long, value_name = "RUN.json")]
    save: Option<PathBuf>,
    /// Also draw the rates as a chart
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    backend: BackendArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    fn request(&self) -> anyhow::Result<Request> {
        let baseline = self
            .baseline
            .as_deref()
            .map(|path| SavedRun::load(path).with_context(|| format!("cannot use --baseline {}", path.display())));
        let peers = |list: &[Peer], merges| list.iter().map(|peer| (peer.clone(), merges)).collect::<Vec<_>>();
        let is_race_of_cores = !self.peer.iter().chain(&self.merging_peer).all(Peer::takes_threads);
        let threads = self.backend.threads.or(is_race_of_cores.then_some(NonZeroUsize::MIN));
        Ok(Request {
            // Here an adapter chooses among the GPUs, and does not rule out the other backends.
            config: Config { backend: self.backend.backend, threads, ..self.backend.config() },
            kernels: self.kernel.clone(),
            with_hybrid: false,
            peers: [peers(&self.peer, false), peers(&self.merging_peer, true)].concat(),
            peer_timeout: Duration::from_secs(self.timeout.get()),
            size: self.size,
            only: self.only.clone(),
            runs: self.runs,
            shows_stages: self.stages,
            baseline: baseline.transpose()?.unwrap_or_default(),
        })
    }
}

pub fn run(args: &Args, watch: &Watch) -> anyhow::Result<Exit> {
    let request = args.request()?;
    let mut series = Series::open(&request, watch)?;
    let mut console = Console::open("bench", &args.output, args.baseline.as_slice())?;
    // These are written at the end, but a bad name should show before the work.
    let saved = args.save.as_deref().map(|path| console.open_another(path, "bench json")).transpose()?;
    let chart = console.open_page(args.svg.as_deref(), "bench --svg")?;

    introduce(args, &series, &request, &console);
    console.follow(watch, "nodes");
    if let Err(stop) = measure(&mut series, &mut console, watch)? {
        console.stopped(&stop);
    }
    let summary = series.into_summary();
    if let Some(saved) = saved.filter(|_| !summary.measurements.is_empty()) {
        let mut writer = Writer::new("bench", Format::Json, saved)?;
        summary.measurements.iter().try_for_each(|measurement| writer.stage(None, Ok(measurement)))?;
        console.finish_another(writer, &summary)?;
    }
    if let Some(chart) = chart.filter(|_| !summary.measurements.is_empty()) {
        console.write_page(chart, svg(&summary)?)?;
    }
    console.finish(&summary)
}

fn introduce(args: &Args, series: &Series, request: &Request, console: &Console) {
    if let Some(reason) = &series.no_gpu {
        console.note(format_args!("the gpu backend is left out: {reason}"));
    }
    for contender in series.contenders() {
        console.note(format_args!("{} is {}", contender.name, contender.on));
        if let (None, threads @ 2..) = (contender.threads, request.config.thread_count()) {
            console.warn(format_args!(
                "{} cannot be told to count on {threads} threads, as plyforge does",
                contender.name
            ));
        }
        match request.baseline.device_of(&contender.name) {
            Some(device) if device != contender.on.device => {
                console.warn(format_args!("the baseline's {} ran on {device}", contender.name));
            }
            None if args.baseline.is_some() => console.warn(format_args!("the baseline has no {}", contender.name)),
            _ => {}
        }
    }
}

fn measure(series: &mut Series, console: &mut Console, watch: &Watch) -> std::io::Result<Result<(), Stop>> {
    if let Err(stop) = series.scale(watch) {
        return Ok(Err(stop));
    }
    loop {
        let measurement = match series.step(watch) {
            Ok(Some(measurement)) => measurement,
            ended => return Ok(ended.map(drop)),
        };
        let note = progress_note(measurement);
        match measurement.status {
            Status::Pass => console.note(note),
            Status::Fail => console.error(if measurement.is_peer() { Exit::Fails } else { Exit::Untrusted }, note),
        }
        console.record(measurement)?;
    }
}
