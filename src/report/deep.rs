//! How `deep` is reported.
