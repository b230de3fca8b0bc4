//! Finding or making the plan for a count that is split, worked and merged in one go.

use plyforge_core::backend::{Stop, Watch};

use super::ledger::Ledger;
use super::{Folder, Plan, split};
use crate::backend::Config;

/// The folder's plan for `request`, with the file of every unit that is still to be counted.
pub fn prepare(request: &split::SplitRequest, folder: &Folder, config: &Config, watch: &Watch) -> Result<Plan, Stop> {
    let (mut request, _lock) = (*request, folder.lock_plan(watch)?);
    if let Some(plan) = request.existing_plan(folder)? {
        let ledger = Ledger::read(folder, &plan)?;
        if (0..plan.units.len()).all(|unit| ledger.is_done(unit) || folder.unit_bytes(&plan, unit).is_ok()) {
            return Ok(plan);
        }
        (request.divide, request.stats) = (plan.moves.is_some(), plan.stats);
    }
    // The counting that follows takes far longer, so no time left can be told from this.
    split::write(&request, folder, config, watch, 0.0)?;
    folder.plan()
}
