//! From a sample that the reference did not confirm to the smallest position that shows the fault.

use plyforge_core::backend::narrow::Comparison;
use plyforge_core::backend::plain::{PlainBoard, ReferenceBackend};
use plyforge_core::backend::{Audit, Backend, Stop, Watch};

use super::config::Config;
use crate::reference::Mailbox;

/// A disputed sample stands as it is when its fault does not repeat. Any other reason to stop is passed on.
pub fn narrow_sample(stop: Stop, backend: &mut dyn Backend, audit: &Audit, config: &Config, watch: &Watch) -> Stop {
    let Stop::Disagreement(mut sample) = stop else { return stop };
    if sample.backend == Audit::UNNAMED {
        sample.backend = backend.description().backend;
    }
    let narrowed = audit.take_disputed().and_then(|tree| {
        let mut reference = ReferenceBackend::open(&config.host()).ok()?;
        Comparison { backends: [backend, &mut reference], checker: Mailbox::NAME, watch: watch.muted() }
            .try_narrow::<u128>(&tree)
    });
    narrowed.unwrap_or(Stop::Disagreement(sample))
}
