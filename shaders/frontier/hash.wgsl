// Where a node belongs in a level. A hash only picks the slot: merging compares whole positions.
#import shared/position frontier/step

fn hash_round(state: vec2<u32>, words: vec2<u32>) -> vec2<u32> {
    let product = (state ^ words) * vec2(0x9e3779b1u, 0x85ebca6bu);
    let folded = product ^ (product >> vec2(15u));
    return vec2(folded.y, folded.x + folded.y);
}

// The first word chooses the slot, and the second the shard.
fn hash_node(position: Packed, tag: u32) -> vec2<u32> {
    var state = hash_round(vec2(tag * 0xc2b2ae35u, 0x27d4eb2fu), position.ours);
    state = hash_round(state, position.diagonal);
    state = hash_round(state, position.straight);
    state = hash_round(state, position.special);
    return hash_round(hash_round(state, vec2(0u)), vec2(0u));
}

fn shard_of(hash: vec2<u32>) -> u32 {
    return ((hash.y >> 16u) * params.shards) >> 16u;
}
