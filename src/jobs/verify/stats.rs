//! Checking the further columns of a perft table: captures, checks, mates, distinct positions and the rest.

use std::collections::BTreeMap;

use plyforge_core::backend::{Disagreement, Identity, Metric, Stats, Stop, Tree, Watch};
use serde::{Deserialize, Serialize};

use super::results::Caps;
use crate::backend::{BackendChoice, Config, Counter};
use crate::chess::Position;
use crate::input::{Claims, ExpectedStat, Quantity};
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
        CheckedStat { depth: expected.depth, column, expected: Count(expected.count), counted: Count(counted) }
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

/// How deep the one traversal goes that gives all the kinds of move among `wanted`.
pub fn kinds_depth(wanted: &[ExpectedStat]) -> Option<u8> {
    wanted.iter().rfind(|expected| matches!(expected.stat, Quantity::Moves(_))).map(|expected| expected.depth)
}

/// Compares each column with `kinds`, which that traversal gave, or with the distinct positions. Before the suite is
/// blamed for the first that does not hold, the reference must get what we got; its name is given if it did.
pub fn check(
    counter: &mut Counter,
    position: &Position,
    wanted: &[ExpectedStat],
    kinds: &[u128],
    watch: &Watch,
) -> Result<(Vec<CheckedStat>, Option<&'static str>), Stop> {
    let counts = count_columns(counter, position, wanted, kinds, watch)?;
    let checked = Vec::from_iter(wanted.iter().zip(counts).map(|(expected, count)| CheckedStat::new(expected, count)));
    let Some((&expected, wrong)) = wanted.iter().zip(&checked).find(|(_, column)| !column.holds()) else {
        return Ok((checked, None));
    };
    let (tree, backend) = ([Tree::of(position, expected.depth)], counter.description().backend);
    let nodes = match expected.stat {
        Quantity::Moves(_) => Metric::Kinds.nodes(kinds, expected.depth),
        Quantity::Distinct(_) => counter.count(&tree, watch)?[0][usize::from(expected.depth)],
    };
    if nodes > REFERENCE_PATIENCE || backend == REFERENCE {
        return Ok((checked, None));
    }
    let mut reference = Counter::open(&Config { backend: BackendChoice::Reference, ..Config::default() })?;
    let trees = &tree[..kinds_depth(&[expected]).iter().len()];
    let kinds = reference.count_trees(trees, Metric::Kinds, watch)?.concat();
    let recounted = count_columns(&mut reference, position, &[expected], &kinds, watch)?[0];
    if recounted == wrong.counted.0 {
        return Ok((checked, Some(REFERENCE)));
    }
    Err(Stop::Disagreement(Box::new(Disagreement {
        fen: fen::write(position),
        what: format!("{} at depth {}", wrong.column, wrong.depth),
        backend,
        answer: wrong.counted.to_string(),
        checker: REFERENCE,
        checked_answer: recounted.to_string(),
    })))
}

fn count_columns(
    counter: &mut Counter,
    position: &Position,
    wanted: &[ExpectedStat],
    kinds: &[u128],
    watch: &Watch,
) -> Result<Vec<u128>, Stop> {
    let mut distinct = BTreeMap::new();
    for identity in [Identity::Positions, Identity::Diagrams] {
        let depths = || wanted.iter().filter(|it| it.stat == Quantity::Distinct(identity)).map(|it| it.depth);
        if let Some((first, last)) = depths().min().zip(depths().max()) {
            let counts = counter.distinct(position, first..=last, identity, watch)?;
            distinct.extend((first..=last).map(|depth| (identity, depth)).zip(counts));
        }
    }
    let count = |&ExpectedStat { depth, stat, .. }: &ExpectedStat| match stat {
        Quantity::Moves(statistic) => statistic.of(&Stats::at(kinds, depth)),
        Quantity::Distinct(identity) => distinct[&(identity, depth)],
    };
    Ok(wanted.iter().map(count).collect())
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
            let trees = Vec::from_iter(kinds_depth(&wanted).map(|depth| Tree::of(&record.position, depth)));
            let kinds = counter.count_trees(&trees, Metric::Kinds, &watch)?.concat();
            check(counter, &record.position, &wanted, &kinds, &watch)
        };
        let (checked, _) =
            check_all().map_err(|stop| Diagnostic::new("stats", format!("its columns are not checked: {stop}")))?;
        match checked.iter().find(|stat| !stat.holds()) {
            Some(wrong) => Err(Diagnostic::new("stats", format!("the file is wrong at {wrong}"))),
            None => Ok(record),
        }
    })
}
