//! The search's shaders, and what they share with the host.

use bytemuck::{Pod, Zeroable};

use crate::chess::Role;
use crate::frontier::Packed;
use crate::gpu::shader_source;
use crate::search::play::eval::{self, Weight};
use crate::search::play::thought::{INFINITE, MATE};
use crate::search::play::tree::CAPTURE_PLIES;

/// Its fields are explained in `search_node.wgsl`, as are those of [`Step`].
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct SearchNode {
    pub position: Packed,
    pub parent: u32,
    pub value: i32,
    pub halfmove_clock: u32,
    pub last_target: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Step {
    pub top: u32,
    pub limit: u32,
    pub first: u32,
    pub ply: u32,
    pub depth: i32,
}

pub fn module() -> String {
    shader_source(&[], &(declarations() + "#import analysis/search_expand"))
}

fn declarations() -> String {
    let numbers = [
        ("MATE", MATE),
        ("INFINITE", INFINITE),
        ("CAPTURE_PLIES", CAPTURE_PLIES),
        ("MAX_PRESSURE", eval::MAX_PRESSURE),
        ("TEMPO", eval::TEMPO),
        ("FULL_PHASE", eval::FULL_PHASE),
        ("WINNING_LEAD", eval::WINNING_LEAD),
        ("MAX_EVALUATION", eval::MAX_EVALUATION),
    ];
    let weights = [
        ("PASSED_PAWN", eval::PASSED_PAWN),
        ("KING_PROXIMITY", eval::KING_PROXIMITY),
        ("ISOLATED_PAWN", eval::ISOLATED_PAWN),
        ("SHELTER_PAWN", eval::SHELTER_PAWN),
        ("ROOK_ON_OPEN_FILE", eval::ROOK_ON_OPEN_FILE),
        ("BISHOP_PAIR", eval::BISHOP_PAIR),
        ("PAWN_THREAT", eval::PAWN_THREAT),
    ];
    let spelled = |Weight(middlegame, endgame)| format!("Weight({middlegame}, {endgame})");
    let by_role = Role::ALL.map(|role| {
        let tables =
            [eval::MATERIAL, eval::CENTRE, eval::MOBILITY].map(|table| spelled(table[role.index()])).join(", ");
        let name = role.to_string().to_uppercase();
        format!("const {name}_WEIGHTS = RoleWeights({tables}, {});\n", eval::PRESSURE[role.index()])
    });
    let numbers = numbers.map(|(name, number)| format!("const {name}: i32 = {number};\n"));
    let weights = weights.map(|(name, weight)| format!("const {name} = {};\n", spelled(weight)));
    [numbers.concat(), weights.concat(), by_role.concat()].concat()
}
