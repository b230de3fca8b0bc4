//! The facts on the shaders.

use bytemuck::{Pod, Zeroable};

use super::bitboards::{Facts, VALUES};
use crate::backend::gpu::{Access, Device, Pipeline, shader_source};
use crate::backend::{Config, Description, Stop};
use crate::chess::{Bitboard, Color, Position};
use crate::frontier::Packed;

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
    device: Device,
    pipeline: Pipeline,
}

impl Kernel {
    pub fn open(config: &Config) -> Result<Kernel, Stop> {
        let device = Device::open(config)?;
        Ok(Kernel { pipeline: device.compile(&source(), "find_facts", &[Access::Read, Access::Write])?, device })
    }

    pub fn description(&self) -> Description {
        self.device.description()
    }

    pub fn facts(&self, positions: &[Position]) -> Result<Vec<Facts>, Stop> {
        let input = self.device.upload(&positions.iter().map(Packed::from).collect::<Vec<_>>())?;
        let output = self.device.buffer::<RelativeFacts>(positions.len())?;
        self.device.run(&self.pipeline, &[&input, &output], positions.len() as u32)?;
        let seen: Vec<RelativeFacts> = self.device.read(&output, positions.len())?;
        Ok(seen.iter().zip(positions).map(|(seen, position)| seen.absolute(position.turn())).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::gpu::testing::{assert_layout, assert_portable};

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
