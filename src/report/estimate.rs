//! How `estimate` is reported.

use std::io::{self, Write};

use super::{Report, Summary};
use crate::input::Source;
use crate::jobs::estimate::{Estimate, EstimateResult, EstimateSummary};

/// More would make a small estimate look like a count.
const MAX_DECIMALS: f64 = 5.0;

impl Report for EstimateResult {
    const COLUMNS: &'static [&'static str] = &["fen", "depth", "estimate", "standard_error", "samples", "seed"];

    fn write_text(&self, _: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        let Estimate { estimate, standard_error, samples } = self.estimate;
        let Some(standard_error) = standard_error else {
            return writeln!(
                out,
                "Estimated nodes: about {estimate:.1e}\nStandard error: not known, from {samples} samples"
            );
        };
        // Down to the second digit of the error.
        let decimals = (estimate.log10().floor() - standard_error.log10().floor() + 1.0).min(MAX_DECIMALS) as usize;
        writeln!(out, "Estimated nodes: about {estimate:.decimals$e}")?;
        match samples {
            0 => writeln!(out, "Standard error: none, since the tree is small; `plyforge perft` gives its count"),
            _ => {
                let share = standard_error / estimate;
                let decimals = (-share.log10().floor() - 1.0) as usize;
                writeln!(
                    out,
                    "Standard error: {standard_error:.1e} ({:.decimals$}%), from {samples} samples",
                    100.0 * share
                )
            }
        }
    }
}

impl Summary for EstimateSummary {}
