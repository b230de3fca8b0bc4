//! Pieces that the results of several jobs share.

use std::fmt;
use std::time::Instant;

use plyforge_core::backend::Description;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::backend::Counter;

/// A node count. In JSON it is a decimal string, because counts pass 2^53.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Count(pub u128);

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Count, D::Error> {
        deserializer.deserialize_str(Digits)
    }
}

/// Reads a count with no copy of its text, of which a stored run has millions.
struct Digits;

impl serde::de::Visitor<'_> for Digits {
    type Value = Count;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Count, E> {
        text.parse().map(Count).map_err(E::custom)
    }
}

/// What ran and for how long. Summaries take it in with `#[serde(flatten)]`.
#[derive(Clone, Debug, Serialize)]
pub struct Ran {
    #[serde(flatten)]
    pub on: Description,
    pub seconds: f64,
    /// For a count: each processor that had a part in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shares: Vec<Share>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Share {
    pub backend: String,
    pub device: String,
    /// Of the nodes of the last ply, from 0 to 1.
    pub share: f64,
}

impl Ran {
    pub fn since(started: Instant, on: Description) -> Ran {
        Ran { on, seconds: started.elapsed().as_secs_f64(), shares: Vec::new() }
    }

    pub fn counting(started: Instant, counter: &Counter) -> Ran {
        let share = |(Description { backend, device, .. }, share)| Share { backend, device, share };
        Ran { shares: counter.shares().into_iter().map(share).collect(), ..Ran::since(started, counter.description()) }
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shares: Vec<_> = self.shares.iter().map(|it| format!("{} {:.0}%", it.backend, 100.0 * it.share)).collect();
        let shares = if shares.len() > 1 { format!(" ({})", shares.join(", ")) } else { String::new() };
        write!(f, "{}{shares}: {:.3} s", self.on, self.seconds)
    }
}
