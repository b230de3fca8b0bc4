//! Learning how an engine's answers read, from positions so plain that even a faulty one gets most right.

use std::time::Duration;

use plyforge_core::backend::{Stop, Watch};

use super::client::Client;
use super::form::Form;
use super::line::Grouping;
use super::listen::{Reply, Waits, listen};
use super::miss::{Miss, Reason};
use super::reading::{Ending, Reading, Total, places_of, stated_total};
use crate::chess::CastlingMode;
use crate::diagnosis::{Question, count_small};
use crate::notation::{fen, uci};

/// The sides never meet in these, and each needs few rules, so that one fault cannot spoil them all.
/// No count is 8 or less, as the ranks of a printed board are.
const PROBES: [(&str, u8); 7] = [
    ("4k3/8/8/p7/P7/8/8/4K3 w - - 0 1", 2),
    ("k7/3n4/8/7p/7P/4N3/8/1K6 w - - 0 1", 2),
    ("7k/8/8/8/8/8/8/KR6 w - - 0 1", 1),
    ("8/1k6/8/7p/7P/4p3/8/K7 b - - 0 1", 1),
    ("6bk/8/8/p7/P7/8/8/KB6 b - - 0 1", 2),
    ("k7/7p/8/3n4/8/8/8/7K b - - 0 1", 1),
    ("k7/8/2p2p2/8/8/1P2P1P1/8/7K w - - 0 1", 2),
];
const PROBES_NEEDED: usize = 3;
/// How long an engine that has given one count gets for the next.
pub(super) const NEXT_COUNT: Duration = Duration::from_secs(2);

pub(super) fn question(text: &str, depth: u8) -> Result<(Question, u128), Stop> {
    let (position, _) = fen::parse(text, CastlingMode::Auto).map_err(|error| Stop::Usage(error.to_string()))?;
    Ok((Question::of(position.into(), depth), count_small(&position, depth)))
}

pub(super) struct Sample {
    pub question: Question,
    pub expected: u128,
    pub reply: Reply,
}

/// How many of the moves in a divide are legal, and whether it is just the legal ones.
pub(super) fn legal_among(divide: &[(String, u128)], question: &Question) -> (usize, bool) {
    let position = question.end().position;
    let is_listed = |&played: &_| divide.iter().any(|(text, _)| uci::find(&position, text) == Some(played));
    let legal = position.legal_moves();
    let found = legal.iter().filter(|played| is_listed(played)).count();
    (found, found == legal.len() && found == divide.len())
}

impl Sample {
    /// What its total should be. A divide that is mostly ours shows the position to be understood
    /// and the engine to be wrong, so then its own sum will do.
    pub fn target(&self) -> u128 {
        let counts = Reading::whole(Total::SumOfDivide).counts(&self.reply.lines);
        let (legal, is_right) = legal_among(&counts.moves, &self.question);
        let all_moves = counts.moves.len().max(self.question.end().position.legal_moves().len());
        let is_faulty = !is_right && 2 * legal >= all_moves && !self.shows_right_count();
        counts.sum(self.question.depth).filter(|&sum| is_faulty && is_near(sum, self.expected)).unwrap_or(self.expected)
    }

    fn shows_right_count(&self) -> bool {
        places_of(self.expected, &self.reply.lines).next().is_some()
    }

    pub fn bears_out(&self, reading: &Reading) -> bool {
        let (counts, depth) = (reading.counts(&self.reply.lines), self.question.depth);
        // With no total to confirm it, a wrong divide may be one that we have misread.
        let wanted = if reading.total == Total::SumOfDivide { self.expected } else { self.target() };
        reading.nodes(&counts, depth) == Some(wanted)
            && reading.totals_needed(depth).is_none_or(|needed| needed == counts.totals.len())
    }

    fn totals(&self) -> impl Iterator<Item = Total> {
        places_of(self.target(), &self.reply.lines).map(Total::At)
    }

    fn miss(&self, client: &Client) -> Miss {
        let remark = format!("does not give this count, which is {}", self.expected);
        Miss::new(Reason::WrongCounts, client.lines_for(&self.question), &self.reply.lines, remark)
    }
}

/// Closer than a count of another depth, or one with digits lost, could be.
pub(super) fn is_near(nodes: u128, expected: u128) -> bool {
    (expected / 3..=expected * 3).contains(&nodes)
}

pub(super) struct Learned {
    /// The likeliest first.
    pub readings: Vec<Reading>,
    pub samples: Vec<Sample>,
}

/// Asks probes until some readings give answers that follow the position and the depth.
pub(super) fn learn(client: &mut Client, first_waits: Waits, watch: &Watch) -> Result<Result<Learned, Miss>, Stop> {
    let limit = first_waits.limit.max(NEXT_COUNT);
    let (mut samples, mut misses, mut waits) = (Vec::<Sample>::new(), Vec::new(), first_waits);
    let is_command = matches!(client.dialect.form, Form::Command(_));
    for (text, depth) in PROBES {
        let (question, expected) = question(text, depth)?;
        let may_hold_banner =
            !is_command && !client.engine.can_ping() && (samples.is_empty() || client.engine.process().is_none());
        let mut reply = listen(client, &question, expected, waits, watch)?;
        if reply.is_ok() {
            waits = Waits { quiet: limit, limit };
            if may_hold_banner {
                reply = listen(client, &question, expected, waits, watch)?;
            }
        }
        match reply {
            Ok(reply) => samples.push(Sample { question, expected, reply }),
            // A crash may be a fault that this probe happens to meet.
            Err(miss) if misses.is_empty() && (miss.reason == Reason::Failed || !samples.is_empty()) => {
                misses.push(miss)
            }
            Err(miss) => return Ok(Err(miss)),
        }
        let readings = readings(&samples, is_command, client.can_ping());
        if !readings.is_empty() {
            return Ok(Ok(Learned { readings, samples }));
        }
        if is_hopeless(&samples) {
            break;
        }
    }
    let shown = samples.iter().find(|sample| !sample.shows_right_count()).or(samples.first());
    Ok(Err(shown
        .map(|sample| sample.miss(client))
        .or(misses.pop())
        .unwrap_or_else(|| Miss::new(Reason::NoCount, Vec::new(), &[], "gives no count"))))
}

/// No sense in three answers, or in fewer if a total is further out than a fault would put it.
fn is_hopeless(samples: &[Sample]) -> bool {
    let makes_sense =
        |sample: &Sample| sample.totals().next().is_some() || sample.bears_out(&Reading::whole(Total::SumOfDivide));
    let is_wild =
        |sample: &Sample| stated_total(&sample.reply.lines).is_some_and(|total| !is_near(total, sample.expected));
    (samples.len() >= PROBES_NEEDED || samples.iter().any(is_wild)) && !samples.iter().any(makes_sense)
}

fn readings(samples: &[Sample], is_command: bool, can_ping: bool) -> Vec<Reading> {
    let is_borne_out = |reading: &Reading| {
        let depths: Vec<u8> =
            samples.iter().filter(|sample| sample.bears_out(reading)).map(|sample| sample.question.depth).collect();
        depths.len() >= PROBES_NEEDED && depths.contains(&1) && depths.contains(&2)
    };
    // At depth 1, the number of moves is no sign of a total.
    let has_totals = samples.iter().any(|sample| sample.question.depth > 1 && sample.shows_right_count());
    let mut totals = [Total::Labelled, Total::Bare]
        .into_iter()
        .chain(samples.iter().flat_map(Sample::totals))
        .chain((!has_totals).then_some(Total::SumOfDivide));
    let readings_for = |total: Total| {
        let whole = Reading::whole(total);
        let counted = samples.iter().filter(|_| !is_command && whole.total != Total::SumOfDivide).flat_map(|sample| {
            let (lines, depth) = (whole.counts(&sample.reply.lines).totals.len(), usize::from(sample.question.depth));
            let by_depth = lines.checked_sub(depth).map(|lines| Ending::Totals { lines, for_each_depth: true });
            by_depth.into_iter().chain([Ending::Totals { lines, for_each_depth: false }])
        });
        let counted = counted
            .map(|ending| Reading { ending, total: whole.total.clone(), grouping: Grouping::Plain })
            .find(is_borne_out);
        let pinged = Some(whole).filter(|whole| (is_command || can_ping) && is_borne_out(whole));
        // An engine that never answered before a ping may flush its output only for one.
        let is_prompt = samples.iter().any(|sample| sample.reply.is_prompt);
        let readings: Vec<Reading> =
            if is_prompt { [counted, pinged] } else { [pinged, counted] }.into_iter().flatten().collect();
        (!readings.is_empty()).then_some(readings)
    };
    totals.find_map(readings_for).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn readings_of(answer: impl Fn(u8, &[u128]) -> String) -> Vec<Reading> {
        let sample = |&(text, depth): &(&str, u8)| {
            let (question, expected) = question(text, depth).unwrap();
            let by_depth: Vec<u128> = (0..=depth).map(|depth| count_small(&question.start.position, depth)).collect();
            let lines = answer(depth, &by_depth).lines().map(str::to_owned).collect();
            Sample { question, expected, reply: Reply { lines, is_prompt: true } }
        };
        readings(&PROBES.iter().map(sample).collect::<Vec<_>>(), false, true)
    }

    #[test]
    fn no_probe_has_a_count_that_a_board_or_another_probe_could_show() {
        let counts = PROBES.map(|(text, depth)| question(text, depth).unwrap().1);
        assert!(
            counts.iter().all(|count| *count > 8 && counts.iter().filter(|&other| other == count).count() == 1),
            "{counts:?}"
        );
    }

    #[test]
    fn the_total_is_found_whatever_it_is_called() {
        let found =
            readings_of(|depth, counts| format!("Tiefe {depth}: {} Knoten\nTotal: 3", counts[usize::from(depth)]));
        assert_eq!(found[0].nodes(&found[0].counts(&["Tiefe 3: 8902 Knoten".to_owned()]), 3), Some(8902));
    }

    #[test]
    fn numbers_that_are_not_the_leaves_are_not_understood() {
        assert_eq!(readings_of(|_, _| "8 r n b q k b n r\n6\nNodes: 25".to_owned()), []);
        assert_eq!(readings_of(|_, counts| format!("Nodes: {}", counts[1])), []);
        assert_eq!(readings_of(|_, counts| format!("Nodes: {}", counts[1..].iter().sum::<u128>())), []);
    }
}
