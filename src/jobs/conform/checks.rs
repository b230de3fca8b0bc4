//! The checks of `conform`. Their waits are generous, so that a busy machine fails no sound engine.

use std::time::Duration;

use plyforge_core::backend::Watch;

use super::info;
use crate::diagnosis::Trouble;
use crate::engine::player::limits::{Keeping, Limit};
use crate::engine::player::transcript::{MIDDLEGAME, Transcript};
use crate::engine::process::Engine;

/// For what should come at once.
const PROMPT: Duration = Duration::from_secs(2);
/// For the answer to a short search.
const SEARCH_TIME: Duration = Duration::from_secs(10);
/// How long a search with no limit runs before it is disturbed.
const WARMING: Duration = Duration::from_millis(300);
/// What a tournament gives, which every engine takes.
const SHORT_SEARCH: &str = "go wtime 3000 btime 3000";
/// They have special moves to be read, a single legal move, or only promotions.
const POSITIONS: [&str; 7] = [
    "startpos",
    "startpos moves e2e4 a7a6 e4e5 d7d5 e5d6 g8f6 g1f3 e7e6 f1e2 f8d6 e1g1",
    "fen 7k/8/8/8/8/8/1r6/K6r w - - 0 1",
    "fen 7k/8/8/8/8/7r/1r6/K7 b - - 0 1 moves h3h1",
    "fen 8/6p1/6k1/5P2/8/8/8/K7 b - - 0 1 moves g6h6 a1a2 g7g5",
    "fen 8/P7/8/8/8/6b1/5k2/7K w - - 0 1",
    "fen 7k/5K2/6B1/8/8/8/1p6/8 b - - 0 1",
];

pub enum Outcome {
    Holds,
    /// The text continues "the engine".
    Fails(String),
    Unknown(String),
}

type Test = fn(&mut Engine, &Watch) -> Result<Outcome, Trouble>;

/// A name, what is required, and the test, which gets a running engine.
pub const CHECKS: [(&str, &str, Test); 16] = [
    ("handshake", "`uci` gets `id name` and `uciok`, and `isready` gets `readyok`", handshake),
    ("options", "each `option` has a name and a type, and a default within its range", options),
    ("new_game", "it is ready after `ucinewgame`", |engine, watch| engine.new_game(watch).map(|()| Outcome::Holds)),
    ("unknown_command", "a command that it does not know is passed over", unknown_command),
    ("bestmove", "`bestmove` is legal, from `startpos` and a FEN, with and without moves", bestmove),
    ("info", "`info` is well formed, and has a score and a legal line", info_lines),
    ("nodes", "`go nodes` is kept", |engine, watch| limit(Limit::USUAL[0], engine, watch)),
    ("depth", "`go depth` is kept", |engine, watch| limit(Limit::USUAL[1], engine, watch)),
    ("movetime", "`go movetime` is kept", |engine, watch| limit(Limit::USUAL[2], engine, watch)),
    ("white_clock", "it moves before `wtime` runs out", |engine, watch| {
        clock("", "wtime 1500 btime 900000 winc 0 binc 9000", engine, watch)
    }),
    ("black_clock", "it moves before `btime` runs out", |engine, watch| {
        clock(" moves h4h5", "wtime 900000 btime 1500 winc 9000 binc 0", engine, watch)
    }),
    ("increment", "it does not spend an increment that it has not got yet", |engine, watch| {
        clock("", "wtime 1500 btime 1500 winc 9000 binc 9000", engine, watch)
    }),
    ("isready_in_search", "`isready` is answered while it searches, and the search goes on", isready_in_search),
    ("stop", "`go infinite` lasts until `stop`, which brings `bestmove`", stop),
    ("quit", "`quit` ends it", |engine, _| Ok(quits(engine))),
    ("quit_in_search", "`quit` ends it while it searches", quit_in_search),
];

fn outcome(flaw: Option<impl Into<String>>) -> Outcome {
    flaw.map_or(Outcome::Holds, |flaw| Outcome::Fails(flaw.into()))
}

fn handshake(engine: &mut Engine, _: &Watch) -> Result<Outcome, Trouble> {
    Ok(outcome(engine.introduction().name.is_none().then_some("sends no `id name`")))
}

fn options(engine: &mut Engine, _: &Watch) -> Result<Outcome, Trouble> {
    let flawed = engine.introduction().option_lines.iter().find_map(|line| Some((line, info::flaw_in_option(line)?)));
    Ok(outcome(flawed.map(|(line, flaw)| format!("sends an option with {flaw}: {line}"))))
}

fn unknown_command(engine: &mut Engine, watch: &Watch) -> Result<Outcome, Trouble> {
    engine.send("xyzzy 1 2")?;
    engine.synchronize(watch).map(|()| Outcome::Holds)
}

/// What is wrong with the end of a search that has had its time.
fn flaw_in_answer(search: &Transcript) -> Option<String> {
    let illegal = search.illegal_answer.as_ref().map(|word| format!("plays '{word}', which is no legal move"));
    illegal.or((!search.is_over).then(|| format!("gives no `bestmove` in {:.1} s", search.seconds())))
}

fn searched(set_up: &str, go: &str, time: Duration, engine: &mut Engine, watch: &Watch) -> Result<Transcript, Trouble> {
    let mut search = Transcript::start(engine, set_up, go, watch)?;
    search.read(engine, time, |_| false, watch)?;
    search.end(engine);
    Ok(search)
}

fn bestmove(engine: &mut Engine, watch: &Watch) -> Result<Outcome, Trouble> {
    for set_up in POSITIONS {
        if let Some(flaw) = flaw_in_answer(&searched(set_up, SHORT_SEARCH, SEARCH_TIME, engine, watch)?) {
            return Ok(Outcome::Fails(format!("{flaw}, after `position {set_up}`")));
        }
    }
    Ok(Outcome::Holds)
}

fn info_lines(engine: &mut Engine, watch: &Watch) -> Result<Outcome, Trouble> {
    let search = searched(MIDDLEGAME, SHORT_SEARCH, SEARCH_TIME, engine, watch)?;
    let flawed = search.lines.iter().find_map(|line| Some((line, info::flaw_in_info(line, &search.position)?)));
    let flaw = flawed.map(|(line, flaw)| format!("sends {flaw}: {line:.200}"));
    let has_score = search.lines.iter().any(|line| line.starts_with("info") && line.contains(" score "));
    Ok(outcome(flaw.or((!has_score).then(|| "sends no `info` with a score".to_owned()))))
}

fn limit(limit: Limit, engine: &mut Engine, watch: &Watch) -> Result<Outcome, Trouble> {
    Ok(match limit.probe(engine, watch)? {
        Keeping::Kept => Outcome::Holds,
        Keeping::StopsEarly(how) | Keeping::RunsOn(how) => Outcome::Fails(how),
        Keeping::Unknown(why) => Outcome::Unknown(why),
    })
}

/// The side to move has a second and a half.
fn clock(moves: &str, clocks: &str, engine: &mut Engine, watch: &Watch) -> Result<Outcome, Trouble> {
    let go = format!("go {clocks}");
    // An engine may use nearly all of its time, and the pipe may be slow.
    let search = searched(&format!("{MIDDLEGAME}{moves}"), &go, Duration::from_millis(1800), engine, watch)?;
    Ok(outcome(flaw_in_answer(&search).map(|flaw| format!("{flaw}, after `{go}`"))))
}

fn endless_search(engine: &mut Engine, watch: &Watch) -> Result<Transcript, Trouble> {
    let mut search = Transcript::start(engine, MIDDLEGAME, "go infinite", watch)?;
    search.read(engine, WARMING, |_| false, watch).map(|_| search)
}

const ENDS_UNASKED: &str = "ends `go infinite` before `stop`";

fn isready_in_search(engine: &mut Engine, watch: &Watch) -> Result<Outcome, Trouble> {
    let mut search = endless_search(engine, watch)?;
    if search.is_over {
        return Ok(Outcome::Unknown(ENDS_UNASKED.to_owned()));
    }
    engine.ping()?;
    let is_ready = search.read(
        engine,
        PROMPT,
        |so_far| so_far.lines.last().is_some_and(|line| line.ends_with("readyok")),
        watch,
    )?;
    search.read(engine, WARMING, |_| false, watch)?;
    search.end(engine);
    Ok(outcome(
        search.is_over.then_some("ends its search at `isready`").or((!is_ready).then_some("gives no `readyok`")),
    ))
}

fn stop(engine: &mut Engine, watch: &Watch) -> Result<Outcome, Trouble> {
    let mut search = endless_search(engine, watch)?;
    if search.is_over {
        return Ok(Outcome::Fails(ENDS_UNASKED.to_owned()));
    }
    engine.send("stop")?;
    search.read(engine, PROMPT, |_| false, watch)?;
    Ok(outcome(flaw_in_answer(&search).map(|flaw| format!("{flaw}, in spite of `stop`"))))
}

fn quit_in_search(engine: &mut Engine, watch: &Watch) -> Result<Outcome, Trouble> {
    endless_search(engine, watch)?;
    Ok(quits(engine))
}

fn quits(engine: &mut Engine) -> Outcome {
    outcome((!engine.quits_within(PROMPT)).then_some("is still running after `quit`"))
}
