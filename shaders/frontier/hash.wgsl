// Where a node belongs in a level. Hashes only steer: merging compares whole positions.

fn stir(state: vec2<u32>, words: vec2<u32>) -> vec2<u32> {
    let product = (state ^ words) * vec2(0x9e3779b1u, 0x85ebca6bu);
    let folded = product ^ (product >> vec2(15u));
    return vec2(folded.y, folded.x + folded.y);
}

// The first word chooses the slot, and the second the shard.
fn hash_node(position: Packed, tag: u32) -> vec2<u32> {
    var state = stir(vec2(tag * 0xc2b2ae35u, 0x27d4eb2fu), position.ours);
    state = stir(state, position.diagonal);
    state = stir(state, position.straight);
    state = stir(state, position.special);
    return stir(stir(state, vec2(0u)), vec2(0u));
}

fn shard_of(hash: vec2<u32>) -> u32 {
    return ((hash.y >> 16u) * params.shards) >> 16u;
}
