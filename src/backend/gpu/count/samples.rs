//! Handing the device's own results to the cross-check.

use plyforge_core::backend::{Audit, Metric, Stats, Stop};

use super::layout::Sample;
use crate::chess::Bitboard;
use crate::frontier::Packed;
use crate::gpu::Device;

/// Checks as many of `samples` as there is time for.
pub fn audit(samples: &[Sample], metric: Metric, audit: &Audit, device: &Device) -> Result<(), Stop> {
    // The order jumps about, so that the first few are already a spread.
    let scattered = (0..samples.len()).map(|index| &samples[index * 37 % samples.len()]);
    for Sample { position, counts } in scattered.take_while(|_| audit.is_due()) {
        if !is_playable(position) {
            return Err(device.failure("a position on the device is corrupt"));
        }
        match metric {
            Metric::Nodes => {
                audit.check(position, 1, counts[0].into())?;
                audit.check(position, 2, counts[1].into())?;
            }
            Metric::Kinds => {
                audit.check_stats(position, &Stats::from_columns(std::array::from_fn(|index| counts[index].into())))?;
            }
        }
    }
    Ok(())
}

/// Whether the host's generators can be given `position`, which may be garbage.
fn is_playable(position: &Packed) -> bool {
    let Packed { ours, diagonal, straight, special } = *position;
    let kings = diagonal & straight & special;
    let pawns = special & !diagonal & !straight;
    let marks = ours & !(diagonal | straight | special);
    let is_sound = (kings & ours).count_ones() == 1
        && (kings & !ours).count_ones() == 1
        && pawns & Bitboard::BACK_RANKS.0 == 0
        && marks & !(Bitboard::rank(5).0 & (pawns & !ours) << 8) == 0;
    is_sound && {
        let position = position.unpack();
        let (board, turn) = (position.board(), position.turn());
        board.attackers(position.king(!turn), turn, board.occupied()).is_empty()
    }
}
