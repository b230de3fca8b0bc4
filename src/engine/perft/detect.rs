//! Finding out how an engine wants to be asked.

use std::time::Duration;

use super::answer::{Habits, Heard};
use super::dialect::Ending;
use super::{Client, Dialect, Generator, Protocol, Question, StatedPosition, Wait};
use crate::backend::{Stop, Watch};
use crate::chess::{CastlingMode, Position};
use crate::engine::process::{Deadline, Engine, FaultKind, Launch, Trouble};
use crate::notation::fen;

/// How long a count of 400 nodes is waited for: briefly for every protocol, then in earnest.
const WAITS: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(2500)];
const SCRIPT_WAIT: Duration = Duration::from_secs(10);
/// White can castle and promote here, which shows how the engine spells both.
const SPELLING_TEST: &str = "8/P7/4k3/8/8/8/8/4K2R w K - 0 1";

/// How a trial of one protocol went.
enum Trial {
    Understood,
    Refused,
    Silent,
    Failed(FaultKind),
}

/// Starts the engine and tries the protocols on it, or only the one that is `forced`.
/// With `chess960`, every position is given as Chess960.
pub fn detect(launch: &Launch, forced: Option<Protocol>, chess960: bool, watch: &Watch) -> Result<Client, Trouble> {
    let engine = Engine::new(launch.clone());
    let always_chess960 = chess960 || engine.always_plays_chess960();
    let dialect = Dialect {
        name: launch.command.program.clone(),
        protocol: Protocol::Perftree,
        divides: true,
        knows_chess960: always_chess960,
        always_chess960,
        ending: Ending::TotalAndReady,
        is_guess: false,
        habits: Habits::default(),
        king_takes_rook: false,
        capital_promotions: false,
    };
    let mut client = Client::new(engine, dialect);
    if forced == Some(Protocol::Perftree) {
        client.dialect.is_guess = Trouble::sort(try_script(&mut client, watch))?.is_err();
    } else {
        match client.engine.start(watch) {
            Ok(()) => choose_command(&mut client, forced, watch)?,
            // A script that is run with no arguments ends at once.
            Err(Trouble::Fault(fault)) if fault.kind == FaultKind::Crash && forced.is_none() => {
                Trouble::sort(try_script(&mut client, watch))?.map_err(|_| fault)?;
            }
            Err(Trouble::Fault(fault)) if fault.kind == FaultKind::Hang => {
                if !try_without_handshake(&mut client, forced, watch)? {
                    return Err(fault.into());
                }
            }
            Err(trouble) => return Err(trouble),
        }
    }
    learn_spelling(&mut client, watch)?;
    Ok(client)
}

fn trial_question() -> Question {
    Question::of(Position::start().into(), 2)
}

fn try_script(client: &mut Client, watch: &Watch) -> Result<(), Trouble> {
    let allowed = client.launch().timeout.unwrap_or_default().max(SCRIPT_WAIT);
    let started = std::time::Instant::now();
    client.dialect.divides = client.run_script(&trial_question(), allowed, watch)?.divide.is_some();
    client.note_overhead(started.elapsed());
    Ok(())
}

/// Takes the first command that gives a divide, or else the first that gives a total.
fn choose_command(client: &mut Client, forced: Option<Protocol>, watch: &Watch) -> Result<(), Trouble> {
    client.dialect.name = client.engine.name().to_owned();
    client.dialect.knows_chess960 |= client.engine.offers_chess960();
    let mut untried = commands_to_try(forced);
    let (mut totals_only, mut failed) = (None, None);
    for wait in [WAITS[0], WAITS[1].max(client.launch().timeout.unwrap_or_default())] {
        for protocol in std::mem::take(&mut untried) {
            match try_command(client, protocol, wait, watch)? {
                Trial::Understood if client.dialect.divides => return Ok(()),
                Trial::Understood => totals_only = totals_only.or_else(|| Some(client.dialect.clone())),
                Trial::Refused => {}
                Trial::Silent => untried.push(protocol),
                Trial::Failed(FaultKind::Hang) if wait == WAITS[0] => untried.push(protocol),
                Trial::Failed(_) => failed = failed.or(Some(protocol)),
            }
            if failed.is_some() && wait > WAITS[0] {
                break;
            }
        }
        if let Some(dialect) = totals_only {
            client.dialect = dialect;
            return Ok(());
        }
        // The command that it failed on is taken to be its own, and the failure is left to be found again.
        if let Some(protocol) = failed {
            let dialect = &mut client.dialect;
            (dialect.protocol, dialect.is_guess) = (protocol, true);
            return Ok(());
        }
    }
    Err(no_protocol(&client.dialect.name, forced).into())
}

fn commands_to_try(forced: Option<Protocol>) -> Vec<Protocol> {
    forced.map_or(vec![Protocol::GoPerft, Protocol::Perft, Protocol::Divide], |only| vec![only])
}

fn try_without_handshake(client: &mut Client, forced: Option<Protocol>, watch: &Watch) -> Result<bool, Trouble> {
    client.engine.skip_handshake();
    client.dialect.knows_chess960 |= client.engine.offers_chess960();
    for protocol in commands_to_try(forced) {
        if let Trial::Understood = try_command(client, protocol, Duration::from_secs(1), watch)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn no_protocol(name: &str, forced: Option<Protocol>) -> Stop {
    Stop::Usage(match forced {
        Some(protocol) => format!("{name} gives no count with --protocol {protocol}; leave that out to try them all"),
        None => format!("{name} gives no count for `go perft 2`, `perft 2` or `divide 2`"),
    })
}

/// Unless it ends in a count, the process is ended: it may be searching, or about to answer late.
fn try_command(client: &mut Client, protocol: Protocol, wait: Duration, watch: &Watch) -> Result<Trial, Trouble> {
    let is_fenced = client.engine.shakes_hands();
    client.dialect.protocol = protocol;
    client.dialect.ending = if is_fenced { Ending::TotalAndReady } else { Ending::Total };
    client.engine.start(watch)?;
    client.put(&trial_question())?;
    let (mut heard, mut deadline) = (Heard::default(), Deadline::after(wait));
    heard.ready = !is_fenced;
    let (mut moves_before_ready, mut total_before_ready) = (0, false);
    while !(heard.ready && heard.total().is_some()) {
        let had_moves = !heard.moves.is_empty();
        match Trouble::sort(client.engine.read_line(deadline, watch))? {
            Ok(line) => heard.add(&line),
            Err(fault) if fault.kind != FaultKind::Hang || !heard.ready => return Ok(Trial::Failed(fault.kind)),
            Err(_) if had_moves && moves_before_ready == heard.moves.len() => break,
            Err(_) if !heard.noise.is_within(&Habits::default()) && wait > WAITS[0] => {
                return Ok(Trial::Failed(FaultKind::Nonsense));
            }
            Err(_) => return Ok(Trial::Silent),
        }
        if heard.refused && heard.total().is_none() {
            client.engine.fault(FaultKind::Nonsense, "refused");
            return Ok(Trial::Refused);
        }
        if heard.is_flood() {
            return Ok(Trial::Failed(client.engine.fault(FaultKind::Flood, "flooded its output").kind));
        }
        if !had_moves && !heard.moves.is_empty() {
            deadline = Deadline::after(wait.max(Duration::from_secs(1)));
        }
        if !heard.ready {
            (moves_before_ready, total_before_ready) = (heard.moves.len(), heard.total().is_some());
        }
    }
    adopt(&mut client.dialect, heard, total_before_ready);
    Ok(Trial::Understood)
}

fn adopt(dialect: &mut Dialect, heard: Heard, total_before_ready: bool) {
    dialect.ending = match heard.total() {
        None => Ending::Ready,
        Some(_) if total_before_ready => Ending::TotalAndReady,
        Some(_) => Ending::Total,
    };
    dialect.divides = !heard.moves.is_empty() && heard.total().is_none_or(|total| heard.sum(2) == Some(total));
    dialect.habits = heard.noise;
}

/// A fault here is left for the real questions to find.
fn learn_spelling(client: &mut Client, watch: &Watch) -> Result<(), Stop> {
    let Ok((position, _)) = fen::parse(SPELLING_TEST, CastlingMode::Standard) else { return Ok(()) };
    if !client.dialect.divides || client.dialect.is_guess {
        return Ok(());
    }
    let answer = Trouble::sort(client.ask(&Question::of(StatedPosition::from(position), 1), 0, Wait::Confirm, watch))?;
    let divide = answer.ok().and_then(|answer| answer.divide).unwrap_or_default();
    let has = |wanted: &str| divide.iter().any(|(played, _)| played == wanted);
    client.dialect.king_takes_rook = has("e1h1") && !has("e1g1");
    client.dialect.capital_promotions = has("a7a8Q");
    Ok(())
}
