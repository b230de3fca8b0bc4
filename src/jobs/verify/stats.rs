//! Checking the columns of the Chess Programming Wiki's tables: captures, checks, mates and the rest.

use serde::{Deserialize, Serialize};

use super::results::Caps;
use crate::backend::{BackendChoice, Config, Counter, Disagreement, Stats, Stop, Tree, Watch};
use crate::chess::Position;
use crate::input::{Claims, ExpectedStat};
use crate::jobs::Count;
use crate::jobs::pipeline::Input;
use crate::notation::{Diagnostic, fen};

/// The most nodes whose columns the reference is asked to confirm: some seconds.
const REFERENCE_PATIENCE: u128 = 5_000_000;
const REFERENCE: &str = "reference";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckedStat {
    pub depth: u8,
    pub column: String,
    pub expected: Count,
    pub counted: Count,
}

impl CheckedStat {
    pub fn new(expected: &ExpectedStat, counted: u128) -> CheckedStat {
        let column = expected.stat.name().to_owned();
        CheckedStat { depth: expected.depth, column, expected: Count(expected.moves), counted: Count(counted) }
    }

    pub fn holds(&self) -> bool {
        self.expected == self.counted
    }
}

impl std::fmt::Display for CheckedStat {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let CheckedStat { depth, column, expected, counted } = self;
        let (sign, difference) = (if counted > expected { '+' } else { '-' }, counted.0.abs_diff(expected.0));
        write!(f, "depth {depth}, {column}: expected {expected}, counted {counted} ({sign}{difference})")
    }
}

/// The columns of the counts that `caps` admit.
pub fn wanted(claims: &Claims, caps: &Caps) -> Vec<ExpectedStat> {
    let is_admitted = |depth| claims.counts.iter().any(|count| count.depth == depth && caps.admit(count));
    claims.stats.iter().copied().filter(|expected| is_admitted(expected.depth)).collect()
}

/// Counts each column, with a traversal for each depth. Before the suite is blamed for the first that does not hold,
/// the reference must get what we got; its name is given if it did.
pub fn check(
    counter: &mut Counter,
    position: &Position,
    wanted: &[ExpectedStat],
    watch: &Watch,
) -> Result<(Vec<CheckedStat>, Option<&'static str>), Stop> {
    let (mut checked, mut confirmed_by) = (Vec::new(), None);
    for columns in wanted.chunk_by(|one, other| one.depth == other.depth) {
        let tree = Tree::of(position, columns[0].depth);
        let stats = if tree.depth == 0 { Stats::default() } else { counter.stats(&tree, watch)? };
        let held_so_far = checked.iter().all(CheckedStat::holds);
        checked.extend(columns.iter().map(|expected| CheckedStat::new(expected, expected.stat.of(&stats))));
        let backend = counter.description().backend;
        let can_confirm = (1..=REFERENCE_PATIENCE).contains(&stats.nodes) && backend != REFERENCE;
        if held_so_far && !checked.iter().all(CheckedStat::holds) && can_confirm {
            let mut reference = Counter::open(&Config { backend: BackendChoice::Reference, ..Config::default() })?;
            let recounted = reference.stats(&tree, watch)?;
            if recounted != stats {
                return Err(Stop::Disagreement(Box::new(Disagreement {
                    fen: fen::write(position),
                    what: format!("the kinds of move at depth {}", tree.depth),
                    backend,
                    answer: format!("{stats:?}"),
                    checker: REFERENCE,
                    checked_answer: format!("{recounted:?}"),
                })));
            }
            confirmed_by = Some(REFERENCE);
        }
    }
    Ok((checked, confirmed_by))
}

/// For a command that judges a player, who can be asked for nodes alone. The host checks the columns, and
/// a record with a wrong one becomes an error: it must not pass, and the player is not to blame.
pub fn refuse_wrong_stats(input: Input, caps: Caps, config: Config, watch: &Watch) -> Input {
    let config = Config { backend: BackendChoice::Cpu, adapter: None, ..config };
    let (mut counter, watch) = (None, watch.muted());
    input.try_map(move |_, record| {
        let wanted = wanted(&record.claims, &caps);
        if wanted.is_empty() {
            return Ok(record);
        }
        let mut check_all = || {
            let counter = match &mut counter {
                Some(counter) => counter,
                unopened => unopened.insert(Counter::open(&config)?),
            };
            check(counter, &record.position, &wanted, &watch)
        };
        let (checked, _) =
            check_all().map_err(|stop| Diagnostic::new("stats", format!("its columns are not checked: {stop}")))?;
        match checked.iter().find(|stat| !stat.holds()) {
            Some(wrong) => Err(Diagnostic::new("stats", format!("the file is wrong at {wrong}"))),
            None => Ok(record),
        }
    })
}
