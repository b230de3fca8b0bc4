//! Trying a reading in earnest, and learning what else the engine can do.

use plyforge_core::backend::{Stop, Watch};

use super::client::Client;
use super::form::Form;
use super::line::{Grouping, Line};
use super::miss::{Miss, Reason};
use super::probe::{Sample, is_near, legal_among, question};
use super::reading::{Reading, Total};
use crate::diagnosis::{FaultKind, Generator, Question, Trouble, Wait, count_small};
use crate::engine::process::{Interface, PositionCommand};
use crate::notation::uci;

/// Some locales group digits only from five on. The second is for an engine that gets the first wrong.
const LARGE_PROBES: [(&str, u8); 2] =
    [("1n2k3/8/8/p6p/P6P/8/8/1N2K1N1 w - - 0 1", 4), ("k7/1p6/1P3p2/8/8/3P4/8/5RBK w - - 0 1", 5)];
const LEAST_LARGE_COUNT: u128 = 10_000;
/// White can castle, promote, capture and give check here, which shows how the engine spells each.
const SPELLING_PROBE: &str = "1n6/P7/3k4/8/8/8/8/R3K2R w KQ - 0 1";
const MOVES_PROBE: (&str, [&str; 2]) = ("4k3/8/8/p7/P7/8/8/1N2K3 w - - 0 1", ["b1c3", "e8d8"]);
const CHESS960_PROBE: &str = "4k3/8/8/8/8/8/8/1R3K1R w HB - 0 1";

/// Sets the client up for `reading`, unless that fails when questions are put as they will be from now on.
pub(super) fn confirm(
    client: &mut Client,
    reading: Reading,
    samples: &[Sample],
    watch: &Watch,
) -> Result<Result<(), Miss>, Stop> {
    let small = samples.iter().find(|sample| sample.question.depth > 1 && sample.bears_out(&reading));
    client.dialect.reading = reading;
    client.dialect.first_question = small.map(|sample| (sample.question.clone(), sample.target()));
    let mut outcome = small.map_or(Ok(Ok(())), |sample| repeat_small(client, sample, watch))?;
    for step in [learn_grouping, learn_spelling] {
        outcome = if outcome.is_ok() { step(client, watch)? } else { outcome };
    }
    if outcome.is_ok() {
        // One that has a name offers to play games, and is held to their moves. A bare generator only has to count.
        let is_player = client.engine.interface() == Interface::Uci && client.engine.introduction().name.is_some();
        let must_play = is_player && client.dialect.form.takes_uci_position();
        if let (Form::Lines { position, .. }, true) = (&mut client.dialect.form, must_play) {
            *position = Some(PositionCommand::Startpos);
        }
        client.dialect.plays_moves =
            must_play || client.dialect.form.has_place_for_moves() && plays_moves(client, watch)?;
        client.learn_what_it_shows(watch)?;
        if matches!(client.dialect.form, Form::Command(_)) && !client.dialect.knows_chess960 {
            let (question, expected) = question(CHESS960_PROBE, 2)?;
            client.dialect.has_shown_chess960 = count(client, &question, expected, watch)? == Some(expected);
        }
    }
    Ok(outcome)
}

fn wrong_count(client: &Client, question: &Question, expected: u128, lines: &[String]) -> Miss {
    Miss::new(
        Reason::WrongCounts,
        client.lines_for(question),
        lines,
        format!("does not give this count, which is {expected}"),
    )
}

fn repeat_small(client: &mut Client, sample: &Sample, watch: &Watch) -> Result<Result<(), Miss>, Stop> {
    let Sample { question, expected, reply } = sample;
    let lines = match client.dialect.form {
        Form::Command(_) => Ok(reply.lines.clone()),
        Form::Lines { .. } => Trouble::sort(client.exchange(question, *expected, Wait::Full, watch))?,
    };
    let lines = match lines {
        Ok(lines) => lines,
        Err(fault) => return Ok(Err(Miss::of_fault(client.lines_for(question), &fault))),
    };
    let (counts, nodes) = (client.dialect.reading.counts(&lines), sample.target());
    if client.dialect.reading.nodes(&counts, question.depth) != Some(nodes) {
        return Ok(Err(wrong_count(client, question, *expected, &lines)));
    }
    let divide = counts.into_answer(nodes, question.depth).divide;
    client.dialect.divides = divide.is_some_and(|divide| nodes != *expected || legal_among(&divide, question).1);
    Ok(Ok(()))
}

/// A faulty engine need only come near the count: that shows that no digit is lost.
fn learn_grouping(client: &mut Client, watch: &Watch) -> Result<Result<(), Miss>, Stop> {
    let mut outcome = Ok(());
    for (text, depth) in LARGE_PROBES {
        let (question, expected) = question(text, depth)?;
        // Whatever the grouping, this one finds some number in the line, and so the end of the answer.
        client.dialect.reading.grouping = Grouping::Dots;
        let exchanged = Trouble::sort(client.exchange(&question, expected, Wait::Full, watch))?;
        client.dialect.reading.grouping = Grouping::Plain;
        let lines = match exchanged {
            Ok(lines) => lines,
            // It has been understood so far, and the checks will find this fault again.
            Err(fault) if fault.kind != FaultKind::Nonsense => return Ok(Ok(())),
            Err(fault) => return Ok(Err(Miss::of_fault(client.lines_for(&question), &fault))),
        };
        let read = [Grouping::Plain, Grouping::Dots, Grouping::Spaces].map(|grouping| {
            let reading = Reading { grouping, ..client.dialect.reading.clone() };
            (reading.nodes(&reading.counts(&lines), depth).unwrap_or(0), reading)
        });
        let is_close = |nodes| nodes >= LEAST_LARGE_COUNT && is_near(nodes, expected);
        let best =
            read.into_iter().filter(|&(nodes, _)| is_close(nodes)).min_by_key(|(nodes, _)| nodes.abs_diff(expected));
        if let Some((_, reading)) = best {
            client.dialect.reading = reading;
            return Ok(Ok(()));
        }
        outcome = outcome.and(Err(wrong_count(client, &question, expected, &lines)));
    }
    Ok(outcome)
}

/// A fault here is left for the real questions to find.
fn learn_spelling(client: &mut Client, watch: &Watch) -> Result<Result<(), Miss>, Stop> {
    let (question, expected) = question(SPELLING_PROBE, 2)?;
    let is_sum = client.dialect.reading.total == Total::SumOfDivide;
    if !client.dialect.divides && !is_sum {
        return Ok(Ok(()));
    }
    let Ok(lines) = Trouble::sort(client.exchange(&question, expected, Wait::Full, watch))? else {
        return Ok(Ok(()));
    };
    let counts = client.dialect.reading.counts(&lines);
    let nodes = client.dialect.reading.nodes(&counts, 2).unwrap_or(0);
    // With no total, a move that we cannot read would count as missing.
    let is_move = |line: &String| matches!(Line::parse(line, Grouping::Plain), Line::Move(..));
    let listing =
        lines.iter().skip_while(|line| !is_move(line)).filter(|line| line.ends_with(|c: char| c.is_ascii_digit()));
    if is_sum && nodes != expected && listing.count() > counts.moves.len() {
        return Ok(Err(wrong_count(client, &question, expected, &lines)));
    }
    let mut divide = counts.into_answer(nodes, 2).divide.unwrap_or_default();
    let has = |wanted: &str| divide.iter().any(|(played, _)| played == wanted);
    client.dialect.king_takes_rook = has("e1h1") && !has("e1g1");
    client.dialect.capital_promotions = has("a7a8Q");
    for (played, _) in divide.iter_mut().filter(|(played, _)| played.starts_with('O')) {
        *played = if played == "O-O" { "e1g1" } else { "e1c1" }.to_owned();
    }
    // Other moves with the same counts below them are the same moves, in a spelling that we do not know.
    client.dialect.divides &= !divide.is_empty() && (nodes != expected || legal_among(&divide, &question).1);
    Ok(Ok(()))
}

fn plays_moves(client: &mut Client, watch: &Watch) -> Result<bool, Stop> {
    let (mut path, _) = question(MOVES_PROBE.0, 2)?;
    for text in MOVES_PROBE.1 {
        let played = uci::find(&path.end().position, text);
        path.moves.extend(played);
    }
    let expected = count_small(&path.end().position, 2);
    let Some(nodes) = count(client, &path, expected, watch)? else { return Ok(false) };
    Ok(nodes == expected || count(client, &Question::of(path.end(), 2), expected, watch)? == Some(nodes))
}

fn count(client: &mut Client, question: &Question, expected: u128, watch: &Watch) -> Result<Option<u128>, Stop> {
    Ok(Trouble::sort(client.ask(question, expected, Wait::Full, watch))?.ok().map(|answer| answer.nodes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_large_probes_have_five_digits() {
        let counts = LARGE_PROBES.map(|(text, depth)| question(text, depth).unwrap().1);
        assert!(
            (LEAST_LARGE_COUNT..20_000).contains(&counts[0]) && (20_000..100_000).contains(&counts[1]),
            "{counts:?}"
        );
    }
}
