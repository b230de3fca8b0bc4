//! The options that make `score` a gate.

use std::fmt;

use crate::cli::console::Console;
use crate::cli::exit::Exit;
use crate::jobs::Account;
use crate::jobs::score::{Baseline, Tally};
use crate::report::output::counted;

#[derive(clap::Args)]
pub struct GateArgs {
    /// Exit with 1 under this many points, or under a share such as 80%
    #[arg(long, value_name = "SCORE", value_parser = parse_min_score)]
    min_score: Option<MinScore>,
    /// Exit with 1 when more than N records that the baseline solved are lost
    #[arg(long, value_name = "N", requires = "baseline")]
    max_lost: Option<u64>,
}

impl GateArgs {
    pub fn is_set(&self) -> bool {
        self.min_score.is_some() || self.max_lost.is_some()
    }

    pub fn judge(&self, tally: &Tally, baseline: Option<&Baseline>, console: &mut Console) {
        if let (Some(most), Some(baseline), Some(since)) = (self.max_lost, baseline, tally.baseline) {
            if since.compared == 0 && tally.scored() > 0 {
                let cause = "the baseline has no record in common with this run";
                console.error(Exit::BadInput, format_args!("{cause}, so --max-lost checks nothing"));
            } else if since.lost > most {
                let lost = since.lost;
                console.error(Exit::Fails, format_args!("{lost} lost since the baseline, more than --max-lost {most}"));
            }
            let gone = baseline.solved_and_gone();
            console.accountant.enter(Account::unchecked(gone + baseline.run.damaged as usize));
            let gone = (gone > 0)
                .then(|| format!("the baseline solved {} that this run lacks", counted(gone as u64, "record")));
            for gap in baseline.run.gaps("the baseline").into_iter().chain(gone) {
                console.accountant.falls_short(format!("--max-lost cannot see every loss: {gap}"));
            }
        }
        if let Some(least) = self.min_score.filter(|least| !least.is_met_by(tally)) {
            let score = format!("{} of {} points", tally.points, tally.max_points);
            console.error(Exit::Fails, format_args!("the score, {score}, is under --min-score {least}"));
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum MinScore {
    Points(u64),
    Percent(f64),
}

impl MinScore {
    fn is_met_by(self, tally: &Tally) -> bool {
        match self {
            MinScore::Points(least) => tally.points >= least,
            MinScore::Percent(least) => tally.percent().unwrap_or_default() >= least,
        }
    }
}

impl fmt::Display for MinScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            MinScore::Points(points) => write!(f, "{points}"),
            MinScore::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

fn parse_min_score(text: &str) -> Result<MinScore, &'static str> {
    let parsed = match text.strip_suffix('%') {
        Some(number) => number.trim().parse().ok().filter(|share| (0.0..=100.0).contains(share)).map(MinScore::Percent),
        None => text.parse().ok().map(MinScore::Points),
    };
    parsed.ok_or("expected whole points such as 240, or a share from 0% to 100%")
}
