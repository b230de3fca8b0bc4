// Merges a chunk of new nodes into one shard of a level, exactly and without locks.
//
// `claim` seats each new node in the shard's table, or finds its twin there and gives it its
// weight. `commit` then moves the survivors into the shard. A table entry is one word, and any
// position that it points to was written by an earlier dispatch, so nothing is read half-written.
// An item is a bundle of BUNDLE consecutive nodes, with one bit for each in a mask.

struct Label {
    tag: u32,
    weight: atomic<u32>,
}

@group(1) @binding(1) var<storage, read_write> labels: array<Label>;
// For each new node its shard and slot; after all of those, two masks for each bundle.
@group(1) @binding(2) var<storage, read_write> routes: array<u32>;
@group(2) @binding(0) var<storage, read_write> residents: array<Stored>;
@group(2) @binding(1) var<storage, read_write> resident_labels: array<Label>;
@group(2) @binding(2) var<storage, read_write> table: array<atomic<u32>>;

// An entry is a fingerprint that is never 0, this flag, and an index.
const IS_NEW = 1u << (SLOT_BITS - 1u);
const SLOT_FIELD = (1u << SLOT_BITS) - 1u;
// A node that finds no seat this near is kept unmerged.
const MAX_PROBES = 32u;

fn fingerprint(hash: vec2<u32>) -> u32 {
    return max(hash.x >> SLOT_BITS, 1u) << SLOT_BITS;
}

fn masks_of(bundle: u32) -> u32 {
    return arrayLength(&positions) + 2u * bundle;
}

fn is_twin(entry: u32, position: Packed, tag: u32) -> bool {
    let index = entry & (IS_NEW - 1u);
    if (entry & IS_NEW) != 0u {
        return labels[index].tag == tag && same_position(unstore(positions[index]), position);
    }
    return resident_labels[index].tag == tag && same_position(unstore(residents[index]), position);
}

// Whether the twin's weight wrapped. The node then lives on as the carry, one limb up.
fn give_weight(node: u32, tag: u32, entry: u32) -> bool {
    let index = entry & (IS_NEW - 1u);
    let weight = atomicLoad(&labels[node].weight);
    var before = 0u;
    if (entry & IS_NEW) != 0u {
        before = atomicAdd(&labels[index].weight, weight);
    } else {
        before = atomicAdd(&resident_labels[index].weight, weight);
    }
    let wrapped = before > ~weight;
    if wrapped {
        labels[node].tag = tag + u32((tag & LIMBS) == 0u);
        atomicStore(&labels[node].weight, 1u);
    }
    return wrapped;
}

// Whether the node survives, and whether it has a seat in the table.
fn seat(node: u32) -> vec2<bool> {
    let position = unstore(positions[node]);
    let tag = labels[node].tag;
    let hash = hash_node(position, tag);
    let print = fingerprint(hash);
    var probes = 0u;
    var entry = 0u;
    var slot = 0u;
    var is_seated = false;
    var has_twin = false;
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
            is_seated = attempt.exchanged;
            entry = attempt.old_value;
        }
        has_twin = (entry & ~SLOT_FIELD) == print && is_twin(entry, position, tag);
        continuing {
            break if is_seated || has_twin || probes >= MAX_PROBES;
        }
    }
    if is_seated {
        routes[node] = (params.shard << SLOT_BITS) | slot;
    }
    return vec2(!has_twin || give_weight(node, tag, entry), is_seated);
}

// The nodes of a bundle that belong to this shard. `params.capacity` is the size of the chunk.
fn members(bundle: u32) -> u32 {
    let first = bundle * BUNDLE;
    let count = min(BUNDLE, params.capacity - first);
    if params.shards == 1u {
        return 0xffffffffu >> (32u - count);
    }
    var mask = 0u;
    var offset = 0u;
    loop {
        mask |= u32(routes[first + offset] >> SLOT_BITS == params.shard) << offset;
        continuing {
            offset += 1u;
            break if offset >= count;
        }
    }
    return mask;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn claim(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let bundle = run_of(group.x, groups.x, lane).first;
    if bundle >= params.end {
        return;
    }
    var waiting = members(bundle);
    var masks = vec2(0u);
    if waiting != 0u {
        loop {
            let offset = firstTrailingBit(waiting);
            masks |= vec2<u32>(seat(bundle * BUNDLE + offset)) << vec2(offset);
            continuing {
                waiting &= waiting - 1u;
                break if waiting == 0u;
            }
        }
    }
    routes[masks_of(bundle)] = masks.x;
    routes[masks_of(bundle) + 1u] = masks.y;
    finish_items(1u);
}

fn move_in(node: u32, index: u32, is_seated: bool) {
    let stored = positions[node];
    let tag = labels[node].tag;
    residents[index] = stored;
    resident_labels[index].tag = tag;
    atomicStore(&resident_labels[index].weight, atomicLoad(&labels[node].weight));
    if is_seated {
        atomicStore(&table[routes[node] & SLOT_FIELD], fingerprint(hash_node(unstore(stored), tag)) | index);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn commit(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let bundle = run_of(group.x, groups.x, lane).first;
    if bundle >= params.end {
        return;
    }
    var survivors = routes[masks_of(bundle)];
    let seated = routes[masks_of(bundle) + 1u];
    var index = atomicAdd(&report.kept[params.shard], countOneBits(survivors)) - params.base;
    if survivors != 0u && index + countOneBits(survivors) <= params.capacity {
        loop {
            let offset = firstTrailingBit(survivors);
            move_in(bundle * BUNDLE + offset, index, ((seated >> offset) & 1u) != 0u);
            continuing {
                index += 1u;
                survivors &= survivors - 1u;
                break if survivors == 0u;
            }
        }
    }
    finish_items(u32(survivors == 0u));
}
