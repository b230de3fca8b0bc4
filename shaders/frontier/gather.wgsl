// Passes counts up from a level that is merged across trees, so that each tree gets its own.
//
// A node that has been expanded holds, in place of its position: the slot of its first child and its moves, the
// nodes two and three plies below it, and in 64 bits each those four and five plies below. The leaf leaves the
// moves and replies of the last level in its labels.
#import shared/proof frontier/step frontier/totals

@group(2) @binding(0) var<storage, read_write> children: array<StoredPosition>;
@group(2) @binding(1) var<storage, read_write> child_labels: array<vec2<u32>>;
// For each slot of the parents' chunk, as `claim` and `commit` have left them.
@group(2) @binding(2) var<storage, read_write> routes: array<u32>;

// The nodes two to five plies below a parent. Fewer than 2^10 moves a ply keep them from wrapping.
struct Below {
    two: u32,
    three: u32,
    four: U64,
    five: U64,
}

// The shard and the index of the node that the child in `slot` has become.
fn route_of(slot: u32) -> u32 {
    let route = routes[slot];
    // A duplicate is in the same shard, so another shard's is not looked up.
    if (route & IS_NEW) != 0u && route >> SLOT_BITS == params.shard {
        return routes[route & (IS_NEW - 1u)];
    }
    return route;
}

fn add_child(below: ptr<function, Below>, index: u32) {
    var counts = StoredPosition();
    if params.children_are_last != 0u {
        counts.low = vec4(0u, child_labels[index], 0u);
    } else {
        counts = children[index];
    }
    (*below).two += counts.low.y;
    (*below).three += counts.low.z;
    (*below).four = add_u64((*below).four, U64(counts.low.w, 0u));
    (*below).five = add_u64((*below).five, counts.high.xy);
}

// Adds each word of `below`, times the parent's weight, to its tree. A high word counts as the next limb.
fn add_to_tree(group: u32, label: vec2<u32>, below: Below) {
    var words = array(below.two, 0u, below.three, 0u, below.four.x, below.four.y, below.five.x, below.five.y);
    var word = 0u;
    loop {
        add_to_total(group, label.x + (word & 1u), word / 2u, mul_u64(label.y, words[word]));
        continuing {
            word += 1u;
            break if word == 8u;
        }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn gather(id: Invocation) {
    let item = run_of(id).first;
    if item >= params.end { return; }
    let own = positions[item];
    // A parent that keeps its counts has those from the shards before this one.
    var below = Below(own.low.z, own.low.w, own.high.xy, own.high.zw);
    var slot = own.low.x;
    let end = slot + min(own.low.y, MOST_MOVES);
    if slot < end {
        loop {
            let route = route_of(slot);
            if route >> SLOT_BITS == params.shard {
                add_child(&below, route & (IS_NEW - 1u));
            }
            continuing {
                slot += 1u;
                break if slot >= end;
            }
        }
    }
    if params.keeps_counts != 0u {
        positions[item] = StoredPosition(vec4(own.low.xy, below.two, below.three), vec4(below.four, below.five));
    } else {
        add_to_tree(id.group.x, labels[item], below);
    }
    finish_items(1u);
}
