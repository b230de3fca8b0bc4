//! Joining WGSL files, and the constants that they share with the host, into one module.

use super::moves;

pub const WORKGROUP_SIZE: u32 = 64;

const SHARED: [&str; 8] = [
    include_str!("../../../shaders/shared/bits.wgsl"),
    include_str!("../../../shaders/shared/position.wgsl"),
    include_str!("../../../shaders/shared/attacks.wgsl"),
    include_str!("../../../shaders/shared/legality.wgsl"),
    include_str!("../../../shaders/shared/moves.wgsl"),
    include_str!("../../../shaders/shared/make.wgsl"),
    include_str!("../../../shaders/shared/count.wgsl"),
    include_str!("../../../shaders/shared/proof.wgsl"),
];

/// A whole module: `constants` as `u32` declarations, all of `shaders/shared`, then `parts`.
pub fn shader_source(constants: &[(&str, u32)], parts: &[&str]) -> String {
    let shared = moves::constants().chain([("WORKGROUP_SIZE", WORKGROUP_SIZE)]);
    let declare = |(name, value): (&str, u32)| format!("const {name} = {value}u;\n");
    let declarations: String = shared.map(declare).chain(constants.iter().copied().map(declare)).collect();
    [&[declarations.as_str()], &SHARED[..], parts].concat().join("\n")
}
