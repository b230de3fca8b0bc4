//! The facts on the shaders.

use std::sync::{Mutex, PoisonError};

use bytemuck::{Pod, Zeroable};
use plyforge_core::backend::{Description, Stop};

use super::bitboards::{Facts, VALUES};
use crate::backend::Config;
use crate::backend::gpu::{describe, session};
use crate::chess::{Bitboard, Color, Position};
use crate::frontier::Packed;
use crate::gpu::{Access, Adapter, Device, Pipeline, Session, shader_source};

/// [`Facts`] as the side to move sees them.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct RelativeFacts {
    checkers: u64,
    pinned: u64,
    passed_pawns: u64,
    legal_moves: u32,
    our_material: u32,
    their_material: u32,
    open_files: u32,
    is_insufficient: u32,
    is_two_knights: u32,
}

impl RelativeFacts {
    fn absolute(&self, turn: Color) -> Facts {
        let squares = |seen: u64| Bitboard(if turn == Color::White { seen } else { seen.swap_bytes() });
        Facts {
            legal_moves: self.legal_moves,
            checkers: squares(self.checkers),
            pinned: squares(self.pinned),
            passed_pawns: squares(self.passed_pawns),
            open_files: Bitboard(self.open_files.into()),
            material: Color::ALL.map(|color| if color == turn { self.our_material } else { self.their_material }),
            is_insufficient: self.is_insufficient != 0,
            is_two_knights: self.is_two_knights != 0,
        }
    }
}

fn source() -> String {
    let names = ["PAWN_VALUE", "KNIGHT_VALUE", "BISHOP_VALUE", "ROOK_VALUE", "QUEEN_VALUE"];
    let values: Vec<_> = names.into_iter().zip(VALUES).collect();
    shader_source(&values, "#import analysis/facts")
}

pub struct Kernel {
    session: Mutex<Session<(Pipeline, Device)>>,
    pub description: Description,
}

impl Kernel {
    pub fn open(adapter: Adapter, config: &Config) -> Result<Kernel, Stop> {
        let prepare =
            |device: Device, _| Ok((device.compile(&source(), "find_facts", &[Access::Read, Access::Write])?, device));
        Ok(Kernel { description: describe(&adapter.identity), session: Mutex::new(session(adapter, config, prepare)?) })
    }

    pub fn facts(&self, positions: &[Position]) -> Result<Vec<Facts>, Stop> {
        let packed: Vec<Packed> = positions.iter().map(Packed::from).collect();
        let seen = self.session.lock().unwrap_or_else(PoisonError::into_inner).run(|(pipeline, device)| {
            let (input, output) = (device.upload(&packed)?, device.buffer::<RelativeFacts>(packed.len())?);
            pipeline.run(&[&input, &output], packed.len() as u32)?;
            device.read::<RelativeFacts>(&output, 0..packed.len())
        })?;
        Ok(seen.iter().zip(positions).map(|(seen, position)| seen.absolute(position.turn())).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::testing::{assert_layout, assert_portable};

    #[test]
    fn the_shader_is_portable_and_laid_out_as_on_the_host() {
        assert_portable(&source());
        assert_layout!(
            &source(),
            RelativeFacts {
                checkers,
                pinned,
                passed_pawns,
                legal_moves,
                our_material,
                their_material,
                open_files,
                is_insufficient,
                is_two_knights
            }
        );
    }
}
