//! The `deep` job.
