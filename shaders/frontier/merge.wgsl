// Merges a chunk of new nodes into one shard of a level, exactly and without locks.
//
// `claim` inserts each new node into the shard's hash table, or finds its duplicate there and adds
// its weight to that. `commit` then copies the nodes that are left into the shard. A table entry is
// one word, and any position that it points to was written by an earlier dispatch, so nothing is
// read half-written. An item is a bundle of BUNDLE consecutive nodes, with a bit for each in a mask.
//
// A level of several shards takes a pass of both for each. So that no pass reads every node's route, `route` first
// turns those of each bundle into one word for each bit of the shard's number.
#import shared/position shared/proof frontier/hash frontier/step

struct Label {
    tag: u32,
    weight: atomic<u32>,
}

@group(1) @binding(1) var<storage, read_write> labels: array<Label>;
// For each new node its shard, and below that its slot in the table or its duplicate's entry there. `commit` replaces
// a slot by the node's index in the level. After all of those come BUNDLE_WORDS for each bundle: the two masks of
// `insert`, and the six words of `route`.
@group(1) @binding(2) var<storage, read_write> routes: array<u32>;
@group(2) @binding(0) var<storage, read_write> level_positions: array<StoredPosition>;
@group(2) @binding(1) var<storage, read_write> level_labels: array<Label>;
@group(2) @binding(2) var<storage, read_write> table: array<atomic<u32>>;

// An entry is a fingerprint that is never 0, IS_NEW, and an index.
const SLOT_FIELD = (1u << SLOT_BITS) - 1u;
// A node that finds no free slot in this many probes is kept unmerged.
const MAX_PROBES = 32u;

fn fingerprint(hash: vec2<u32>) -> u32 {
    return max(hash.x >> SLOT_BITS, 1u) << SLOT_BITS;
}

fn masks_of(bundle: u32) -> u32 {
    return params.chunk + BUNDLE_WORDS * bundle;
}

fn is_duplicate(entry: u32, position: Packed, tag: u32) -> bool {
    let index = entry & (IS_NEW - 1u);
    if (entry & IS_NEW) != 0u {
        return labels[index].tag == tag && same_position(from_stored(positions[index]), position);
    }
    return level_labels[index].tag == tag && same_position(from_stored(level_positions[index]), position);
}

// Adds the node's weight to that of its duplicate, and says whether the sum wrapped. The node is then
// kept to hold the carry: a weight of 1 in the next higher limb.
fn add_weight(node: u32, tag: u32, entry: u32) -> bool {
    let index = entry & (IS_NEW - 1u);
    let weight = atomicLoad(&labels[node].weight);
    var before = 0u;
    if (entry & IS_NEW) != 0u {
        before = atomicAdd(&labels[index].weight, weight);
    } else {
        before = atomicAdd(&level_labels[index].weight, weight);
    }
    let wrapped = before > ~weight;
    if wrapped {
        labels[node].tag = tag + u32((tag & LIMBS) == 0u);
        atomicStore(&labels[node].weight, 1u);
    }
    return wrapped;
}

// Whether the node is kept, and whether it was entered in the table.
fn insert(node: u32) -> vec2<bool> {
    let position = from_stored(positions[node]);
    let tag = labels[node].tag;
    let hash = hash_node(position, tag);
    let print = fingerprint(hash);
    var probes = 0u;
    var entry = 0u;
    var slot = 0u;
    var is_inserted = false;
    var has_duplicate = false;
    loop {
        loop {
            slot = (hash.x + probes) & params.slot_mask;
            entry = atomicLoad(&table[slot]);
            continuing {
                probes += 1u;
                break if entry == 0u || (entry & ~SLOT_FIELD) == print || probes >= MAX_PROBES;
            }
        }
        if entry == 0u {
            let attempt = atomicCompareExchangeWeak(&table[slot], 0u, print | IS_NEW | node);
            is_inserted = attempt.exchanged;
            entry = attempt.old_value;
        }
        has_duplicate = (entry & ~SLOT_FIELD) == print && is_duplicate(entry, position, tag);
        continuing {
            break if is_inserted || has_duplicate || probes >= MAX_PROBES;
        }
    }
    routes[node] = (params.shard << SLOT_BITS) | select(entry & SLOT_FIELD, slot, is_inserted);
    return vec2(!has_duplicate || add_weight(node, tag, entry), is_inserted);
}

fn nodes_of(bundle: u32) -> u32 {
    return min(BUNDLE, params.chunk - bundle * BUNDLE);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn route(id: Invocation) {
    let bundle = run_of(id).first;
    if bundle >= params.end { return; }
    var low = vec3(0u);
    var high = vec3(0u);
    var offset = 0u;
    loop {
        let shard = vec3(routes[bundle * BUNDLE + offset] >> SLOT_BITS);
        low |= ((shard >> vec3(0u, 1u, 2u)) & vec3(1u)) << vec3(offset);
        high |= ((shard >> vec3(3u, 4u, 5u)) & vec3(1u)) << vec3(offset);
        continuing {
            offset += 1u;
            break if offset >= nodes_of(bundle);
        }
    }
    let bits = masks_of(bundle) + 2u;
    routes[bits] = low.x;
    routes[bits + 1u] = low.y;
    routes[bits + 2u] = low.z;
    routes[bits + 3u] = high.x;
    routes[bits + 4u] = high.y;
    routes[bits + 5u] = high.z;
    finish_items(1u);
}

// The nodes of a bundle that belong to this shard.
fn nodes_in_shard(bundle: u32) -> u32 {
    var mask = 0xffffffffu >> (32u - nodes_of(bundle));
    if params.shards > 1u {
        var bit = 0u;
        loop {
            mask &= routes[masks_of(bundle) + 2u + bit] ^ (((params.shard >> bit) & 1u) - 1u);
            continuing {
                bit += 1u;
                break if (params.shards - 1u) >> bit == 0u;
            }
        }
    }
    return mask;
}

fn claim_bundle(bundle: u32) {
    var waiting = nodes_in_shard(bundle);
    var masks = vec2(0u);
    if waiting != 0u {
        loop {
            let offset = firstTrailingBit(waiting);
            masks |= vec2<u32>(insert(bundle * BUNDLE + offset)) << vec2(offset);
            continuing {
                waiting &= waiting - 1u;
                break if waiting == 0u;
            }
        }
    }
    routes[masks_of(bundle)] = masks.x;
    routes[masks_of(bundle) + 1u] = masks.y;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn claim(id: Invocation) {
    let run = run_of(id);
    if run.first >= run.end { return; }
    var bundle = run.first;
    loop {
        claim_bundle(bundle);
        continuing {
            bundle += STRIDE;
            break if bundle >= run.end;
        }
    }
    finish_items((bundle - run.first) / STRIDE);
}

fn copy_to_level(node: u32, index: u32, is_inserted: bool) {
    let stored = positions[node];
    let tag = labels[node].tag;
    level_positions[index] = stored;
    level_labels[index].tag = tag;
    atomicStore(&level_labels[index].weight, atomicLoad(&labels[node].weight));
    if is_inserted {
        atomicStore(&table[routes[node] & SLOT_FIELD], fingerprint(hash_node(from_stored(stored), tag)) | index);
    }
    routes[node] = (params.shard << SLOT_BITS) | index;
}

// Copies the nodes that are kept to the level, from `first` on. Returns the index after them.
fn commit_bundle(bundle: u32, first: u32) -> u32 {
    var survivors = routes[masks_of(bundle)];
    let inserted = routes[masks_of(bundle) + 1u];
    var index = first;
    if survivors != 0u && index + countOneBits(survivors) <= params.capacity {
        loop {
            let offset = firstTrailingBit(survivors);
            copy_to_level(bundle * BUNDLE + offset, index, ((inserted >> offset) & 1u) != 0u);
            continuing {
                index += 1u;
                survivors &= survivors - 1u;
                break if survivors == 0u;
            }
        }
    }
    return index;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn commit(id: Invocation) {
    let run = run_of(id);
    if run.first >= run.end { return; }
    var kept = 0u;
    var bundle = run.first;
    loop {
        kept += countOneBits(routes[masks_of(bundle)]);
        continuing {
            bundle += STRIDE;
            break if bundle >= run.end;
        }
    }
    var index = atomicAdd(&report.kept[params.shard], kept) - params.base;
    let end = index + kept;
    bundle = run.first;
    loop {
        index = commit_bundle(bundle, index);
        continuing {
            bundle += STRIDE;
            break if bundle >= run.end;
        }
    }
    finish_items(select(0u, (bundle - run.first) / STRIDE, index == end));
}
