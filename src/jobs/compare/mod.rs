//! `compare`: saved runs of `score` side by side, on the records that all of them have.

use serde::Serialize;

use super::score::statistics::{SIGNIFICANCE, share_interval, sign_test};
use super::score::{Change, Effort, SavedResult, SavedRun, Status, Terms};
use super::{Account, Count};

/// One run, on the shared records.
#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    /// The run's file.
    pub run: String,
    #[serde(flatten)]
    pub terms: Terms,
    pub records: usize,
    pub solved: usize,
    /// In records.
    pub solved_interval: [f64; 2],
    pub points: u64,
    pub max_points: u64,
    /// In points.
    pub points_interval: [f64; 2],
    /// Added up over the records that every run solved. None if there are none, or a player did not tell.
    pub solution_seconds: Option<f64>,
    pub solution_nodes: Option<Count>,
    /// This and what follows are against the first run.
    pub gained: u64,
    pub lost: u64,
    pub p_value: f64,
    /// The records that earned more points, and fewer.
    pub better: u64,
    pub worse: u64,
    pub points_p_value: f64,
    pub conclusion: Option<String>,
    pub changed: Vec<Changed>,
    /// When each solved record was solved, in rising order.
    #[serde(skip)]
    pub solution_times: Vec<f64>,
}

/// A record whose status or points differ from the first run's.
#[derive(Clone, Debug, Serialize)]
pub struct Changed {
    pub file: String,
    pub line: Option<u64>,
    pub id: Option<String>,
    pub fen: String,
    pub before: Change,
    pub after: Change,
}

#[derive(Debug, Serialize)]
pub struct CompareSummary {
    pub runs: usize,
    /// Those that every run scored.
    pub records: usize,
    pub solved_by_all: usize,
    /// What differs besides the players.
    pub warnings: Vec<String>,
    /// Each result of each run is a claim: held if it is solved, and unchecked if it could not be compared.
    #[serde(skip)]
    pub account: Account,
    /// In JSON these are the records.
    #[serde(skip)]
    pub standings: Vec<Standing>,
}

/// A record's FEN, and each run's result for it.
type Shared<'a> = (&'a str, Vec<&'a SavedResult>);

/// None if the runs have no record in common.
pub fn run(runs: &[(String, SavedRun)]) -> Option<CompareSummary> {
    let (first_name, first) = runs.first()?;
    let in_all = |key| runs.iter().map(|(_, run)| run.results.get(key)).collect::<Option<Vec<_>>>();
    let shared: Vec<Shared> = first.results.keys().filter_map(|key| Some((key.0.as_str(), in_all(key)?))).collect();
    let solved_by_all =
        Vec::from_iter(shared.iter().filter(|(_, results)| results.iter().all(|result| is_solved(result))));
    let mut warnings = Vec::new();
    let mut account = Account::of(shared.iter().flat_map(|(_, results)| results).map(|result| is_solved(result)));
    for (name, run) in runs {
        account.unchecked += (run.results.len() - shared.len()) as u64 + run.damaged + run.unscored;
        warnings.extend(run.caveats(name, first_name, &first.terms));
        if let own @ 1.. = run.results.len() - shared.len() {
            warnings.push(format!(
                "the suites differ: {own} of the {} records of {name} are not in every run, and are left out",
                run.results.len()
            ));
        }
    }
    let standing = |(index, (name, run)): (usize, &(String, SavedRun))| {
        let efforts = || solved_by_all.iter().filter_map(|(_, results)| results[index].solved_at);
        let nodes = efforts().try_fold(0u128, |sum, effort| sum.checked_add(effort.nodes?.0));
        let is_timed = efforts().next().is_some();
        Standing {
            solution_seconds: is_timed.then(|| efforts().map(|effort| effort.seconds).sum()),
            solution_nodes: nodes.filter(|_| is_timed).map(Count),
            ..Standing::of(name, &run.terms, index, &shared)
        }
    };
    let standings = runs.iter().enumerate().map(standing).collect();
    (!shared.is_empty()).then_some(CompareSummary {
        runs: runs.len(),
        records: shared.len(),
        solved_by_all: solved_by_all.len(),
        warnings,
        account,
        standings,
    })
}

fn is_solved(result: &SavedResult) -> bool {
    result.outcome.status == Status::Solved
}

impl Standing {
    fn of(name: &str, terms: &Terms, index: usize, shared: &[Shared]) -> Standing {
        let own = || shared.iter().map(|(_, results)| results[index]);
        let changed = shared.iter().filter_map(|(fen, results)| {
            let (before, SavedResult { file, line, id, outcome: after, .. }) = (&results[0].outcome, results[index]);
            ((before.status, before.points) != (after.status, after.points)).then(|| {
                let (file, id, fen) = (file.clone(), id.clone(), (*fen).to_owned());
                Changed { file, line: *line, id, fen, before: before.clone(), after: after.clone() }
            })
        });
        let changed = Vec::from_iter(changed);
        let count = |applies: fn(&Change, &Change) -> bool| {
            changed.iter().filter(|it| applies(&it.before, &it.after)).count() as u64
        };
        let gained = count(|before, after| before.status != after.status && after.status == Status::Solved);
        let lost = count(|before, after| before.status != after.status && before.status == Status::Solved);
        let (better, worse) =
            (count(|before, after| after.points > before.points), count(|before, after| after.points < before.points));
        let max_points: u64 = own().map(|result| u64::from(result.max_points)).sum();
        let seconds = |result: &SavedResult| result.solved_at.map_or(0.0, |effort: Effort| effort.seconds);
        let mut solution_times = Vec::from_iter(own().filter(|result| is_solved(result)).map(seconds));
        solution_times.sort_by(f64::total_cmp);
        let points = own().map(|result| (result.outcome.points.min(result.max_points), result.max_points));
        Standing {
            run: name.to_owned(),
            terms: terms.clone(),
            records: shared.len(),
            solved: solution_times.len(),
            solved_interval: share_interval(own().map(|result| (is_solved(result).into(), 1)))
                .map(|share| share * shared.len() as f64),
            points: points.clone().map(|(points, _)| u64::from(points)).sum(),
            max_points,
            points_interval: share_interval(points).map(|share| share * max_points as f64),
            solution_seconds: None,
            solution_nodes: None,
            gained,
            lost,
            p_value: sign_test(gained, lost),
            better,
            worse,
            points_p_value: sign_test(better, worse),
            conclusion: (index > 0).then(|| {
                let by_points = ((better, worse) != (gained, lost))
                    .then(|| format!(" In points, {better} better and {worse} worse: {}", conclusion(better, worse)));
                format!(
                    "{gained} gained and {lost} lost: {}{}",
                    conclusion(gained, lost),
                    by_points.unwrap_or_default()
                )
            }),
            changed,
            solution_times,
        }
    }
}

/// Whether so many changes for the better and for the worse could be chance, as the end of a sentence.
pub fn conclusion(better: u64, worse: u64) -> String {
    let p_value = sign_test(better, worse);
    let shown = if p_value < 0.001 { "p < 0.001".to_owned() } else { format!("p = {p_value:.3}") };
    match (better + worse, p_value < SIGNIFICANCE) {
        (0, _) => "there is no difference.".to_owned(),
        (_, false) => format!("the difference could be chance ({shown})."),
        (_, true) => format!(
            "it is {}, and that is unlikely to be chance ({shown}).",
            if better > worse { "better" } else { "worse" }
        ),
    }
}
