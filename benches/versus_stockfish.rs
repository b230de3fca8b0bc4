//! Whole processes, timed beside one thread of Stockfish in the same run.
//!
//! `cargo bench --bench versus_stockfish -- [cpu] [gpu] [suite]`; all parts by default. `suite`
//! needs `PLYFORGE_CORPUS`. `STOCKFISH` names the engine if it is not in `/usr/games` or on `PATH`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

const SHORT_REPEATS: usize = 11;
const LONG_REPEATS: usize = 3;

struct Work {
    name: &'static str,
    depth: u8,
    nodes: u64,
}

const POSITIONS: [Work; 3] = [
    Work { name: "startpos", depth: 7, nodes: 3_195_901_860 },
    Work { name: "kiwipete", depth: 6, nodes: 8_031_647_685 },
    Work { name: "position3", depth: 8, nodes: 3_009_794_393 },
];
const START_5: Work = Work { name: "startpos", depth: 5, nodes: 4_865_609 };
const START_8: Work = Work { name: "startpos", depth: 8, nodes: 84_998_978_956 };
const START_9: Work = Work { name: "startpos", depth: 9, nodes: 2_439_530_234_167 };

/// The seconds that `command` took, and its standard output and error.
fn time(command: &mut Command, input: &str) -> Result<(f64, String, String)> {
    let started = Instant::now();
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.with_context(|| format!("cannot start {command:?}"))?;
    child.stdin.take().context("no pipe")?.write_all(input.as_bytes())?;
    let output = child.wait_with_output()?;
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    ensure!(output.status.success(), "{command:?} failed: {stderr}");
    Ok((started.elapsed().as_secs_f64(), stdout, stderr))
}

fn time_count(command: &mut Command, input: &str, work: &Work) -> Result<(f64, String)> {
    let (seconds, stdout, stderr) = time(command, input)?;
    ensure!(stdout.contains(&format!("Nodes searched: {}\n", work.nodes)), "{command:?} gave a wrong count");
    Ok((seconds, stderr))
}

fn stockfish(work: &Work) -> Result<f64> {
    let debian = Path::new("/usr/games/stockfish");
    let usual = if debian.exists() { debian } else { Path::new("stockfish") };
    let program = std::env::var_os("STOCKFISH").map_or(usual.to_owned(), PathBuf::from);
    let position: plyforge::Position = work.name.parse()?;
    Ok(time_count(&mut Command::new(program), &format!("position fen {position}\ngo perft {}\n", work.depth), work)?.0)
}

fn plyforge(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_plyforge"));
    command.args(arguments.split(' '));
    command
}

/// Prints and returns the median time of a count with each of `flags`. They take turns, so that a
/// machine whose speed drifts treats them alike.
fn medians<const N: usize>(work: &Work, flags: [&str; N], repeats: usize) -> Result<[f64; N]> {
    let lines = flags.map(|flags| format!("perft {} -d {} {flags}", work.name, work.depth));
    let mut runs = [(); N].map(|()| Vec::new());
    for _ in 0..repeats {
        for (line, runs) in lines.iter().zip(&mut runs) {
            runs.push(time_count(&mut plyforge(line), "", work)?);
        }
    }
    Ok(std::array::from_fn(|index| {
        let runs = &mut runs[index];
        runs.sort_by(|one, other| one.0.total_cmp(&other.0));
        let (median, note) = &runs[repeats / 2];
        let device = note.lines().last().and_then(|line| line.rsplit_once(": ")).map_or("", |(device, _)| device);
        println!("{}: {median:.3} s ({:.3} to {:.3}); {device}", lines[index], runs[0].0, runs[repeats - 1].0);
        *median
    }))
}

fn ratio(what: &str, slower: f64, faster: f64) {
    println!("  {what}: {:.2}×", slower / faster);
}

fn main() -> Result<()> {
    let parts: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|given| given == part);

    let mut theirs = Vec::new();
    for work in &POSITIONS {
        let seconds = stockfish(work)?;
        println!("Stockfish, {} depth {}: {seconds:.2} s", work.name, work.depth);
        theirs.push(seconds);
        if wants("cpu") {
            let flags = ["--backend cpu --no-merge --threads 1", "--backend cpu --no-merge --threads 2"];
            let [one, two] = medians(work, flags, SHORT_REPEATS)?;
            ratio("one thread over Stockfish", seconds, one);
            ratio("two threads over one", one, two);
        }
        if wants("gpu") {
            ratio("the shaders over Stockfish", seconds, medians(work, ["--backend gpu --no-merge"], LONG_REPEATS)?[0]);
        }
    }
    if wants("cpu") {
        let [merged] = medians(&START_9, ["--backend cpu --threads 2 --memory 8G"], LONG_REPEATS)?;
        ratio("its time over Stockfish's at depth 7", merged, theirs[0]);
        medians(&START_5, ["--backend auto"], SHORT_REPEATS)?;
    }
    if wants("gpu") {
        let [unmerged, merged] = medians(&START_8, ["--backend gpu --no-merge", "--backend gpu"], LONG_REPEATS)?;
        ratio("merged over unmerged", unmerged, merged);
    }
    if let (true, Some(corpus)) = (wants("suite"), std::env::var_os("PLYFORGE_CORPUS")) {
        let stockfish_rate = POSITIONS.iter().map(|work| work.nodes as f64).sum::<f64>() / theirs.iter().sum::<f64>();
        suite(&Path::new(&corpus).join("perft/cw-perft-marcel.epd"), stockfish_rate)?;
    }
    Ok(())
}

/// Stockfish would take hours, so its time is worked out from its rate on the three positions.
fn suite(path: &Path, stockfish_rate: f64) -> Result<()> {
    let (seconds, stdout, _) = time(plyforge("verify --backend cpu --format json").arg(path), "")?;
    let summary: serde_json::Value = serde_json::from_str(stdout.lines().last().unwrap_or_default())?;
    let nodes: f64 = summary["nodes"].as_str().context("no node count")?.parse()?;
    let ratio = nodes / stockfish_rate / seconds;
    println!(
        "verify, {} records, {nodes:.3e} nodes, merged: {seconds:.1} s, {ratio:.0}× Stockfish's rate",
        summary["passed"]
    );
    Ok(())
}
