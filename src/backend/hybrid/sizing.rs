//! How large a piece a device gets.

/// Shorter pieces are mostly latency; longer ones would make a failure dear, and gain nothing.
const SHORTEST_SECONDS: f64 = 0.01;
const LONGEST_SECONDS: f64 = 1.0;
/// A piece is held on the host at 48 bytes a position.
const MOST_POSITIONS: u64 = 1 << 19;
/// Positions differ in cost, so one piece says only so much about the next.
const FASTEST_GROWTH: u64 = 16;
/// The first piece of a level is this part of the device's expected share.
const FIRST_PIECE: f64 = 1.0 / 32.0;

/// A device's last piece of this level.
#[derive(Clone, Copy, Debug)]
pub struct Lap {
    pub positions: u64,
    pub seconds: f64,
}

impl Lap {
    pub fn rate(self) -> f64 {
        self.positions as f64 / self.seconds.max(1e-9)
    }
}

/// `share` is the device's part of everyone's speed, as far as that is known. Pieces shrink as the level runs out, so
/// that all takers end together.
pub fn beside_host(left: u64, share: f64, last: Option<Lap>) -> u64 {
    let fair = left as f64 * share;
    let size = last.map_or((fair * FIRST_PIECE) as u64, |lap| {
        let timely = (fair / 2.0).clamp(lap.rate() * SHORTEST_SECONDS, lap.rate() * LONGEST_SECONDS);
        (timely.min(fair) as u64).min(lap.positions * FASTEST_GROWTH)
    });
    size.clamp(1, MOST_POSITIONS)
}

/// For a level near the roots, below which devices merge for themselves. Nothing is merged between such pieces, so a
/// merged count has few.
pub fn near_the_roots(left: u64, total: u64, share: f64, merge: bool) -> u64 {
    let (part, least) = if merge { (0.6, total / 16) } else { (0.3, total / 128) };
    (((left as f64 * part).max(least as f64) * share) as u64).max(1)
}

#[test]
fn a_piece_never_outlasts_the_level_or_a_second() {
    let lap = Some(Lap { positions: 10_000, seconds: 0.1 });
    assert_eq!(beside_host(1 << 30, 0.5, lap), 100_000);
    assert_eq!(beside_host(40_000, 0.5, lap), 10_000);
    assert_eq!(beside_host(1200, 0.5, lap), 600);
    assert_eq!(beside_host(6400, 0.5, None), 100);
    assert_eq!(beside_host(3, 0.01, None), 1);
}
