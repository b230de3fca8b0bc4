// Writes the children of a chunk of parents, siblings side by side.
#import shared/bits shared/count shared/legality shared/make shared/moves shared/position shared/proof frontier/hash
#import frontier/step

@group(1) @binding(1) var<storage, read_write> labels: array<vec2<u32>>;
@group(2) @binding(0) var<storage, read_write> children: array<StoredPosition>;
@group(2) @binding(1) var<storage, read_write> child_labels: array<vec2<u32>>;
@group(2) @binding(2) var<storage, read_write> routes: array<u32>;

// Whether the children fitted, and were as many as set-wise counting says.
fn write_children(item: u32) -> bool {
    let position = from_stored(positions[item]);
    var label = labels[item];
    let legality = find_legality(position);
    let count = count_legal_moves(position, legality);
    var slot = atomicAdd(&report.written, count) - params.base;
    let end = slot + count;
    if params.keeps_counts != 0u {
        // The children belong to no one tree, and their counts come back through these slots.
        label.x &= LIMB_FIELD;
        positions[item] = StoredPosition(vec4(slot, count, 0u, 0u), vec4(0u));
    }
    var pieces = only_if(slot <= end && end <= params.capacity, our_pieces(position));
    loop {
        var moves = piece_moves(position, legality, lowest_bit(pieces));
        if has_any(moves.targets) {
            loop {
                let child = make_move(position, take_move(position, &moves));
                children[slot] = to_stored(child);
                child_labels[slot] = label;
                if params.shards > 1u {
                    routes[slot] = shard_of(hash_node(child, label.x)) << SLOT_BITS;
                }
                continuing {
                    slot += 1u;
                    break if is_empty(moves.targets);
                }
            }
        }
        continuing {
            pieces = without_lowest(pieces);
            break if is_empty(pieces);
        }
    }
    return slot == end;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn expand(id: Invocation) {
    let run = run_of(id);
    if run.first >= run.end { return; }
    var finished = 0u;
    var item = run.first;
    loop {
        finished += u32(write_children(item));
        continuing {
            item += STRIDE;
            break if item >= run.end;
        }
    }
    finish_items(finished);
}
