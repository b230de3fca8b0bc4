// Exact totals from 32-bit atomics.
//
// A node's label is its tag and a 32-bit weight. The tag holds its tree and a limb, and the node
// stands for weight * 2^(32 * limb) paths. A total is four words, and a fifth that marks overflow.
#import shared/bits shared/position frontier/step

@group(0) @binding(2) var<storage, read_write> totals: array<atomic<u32>>;
@group(1) @binding(1) var<storage, read_write> labels: array<vec2<u32>>;

// Low word first.
alias U64 = vec2<u32>;

fn add_u64(one: U64, other: U64) -> U64 {
    let low = one.x + other.x;
    return U64(low, one.y + other.y + u32(low < one.x));
}

fn mul_u64(one: u32, other: u32) -> U64 {
    let a = vec2(one & 0xffffu, one >> 16u);
    let b = vec2(other & 0xffffu, other >> 16u);
    let cross = a * b.yx;
    let middle = add_u64(U64(cross.x << 16u, cross.x >> 16u), U64(cross.y << 16u, cross.y >> 16u));
    return add_u64(a * b, middle);
}

// Whoever sees a word wrap carries one into the next, so no lock is needed. `amount`'s high word must
// have room for that.
fn add_to_total(group: u32, tag: u32, column: u32, amount: U64) {
    let row = (tag >> LIMB_BITS) * params.stripes + (group & (params.stripes - 1u));
    let total = (params.first_total + column * params.rows + row) * TOTAL_WORDS;
    var word = tag & LIMB_FIELD;
    var rest = only_if(params.stripes != 0u, amount);
    loop {
        if word >= LIMBS && has_any(rest) {
            atomicStore(&totals[total + LIMBS], 1u);
            rest = U64();
        }
        var carry = 0u;
        if rest.x != 0u {
            carry = u32(atomicAdd(&totals[total + word], rest.x) > ~rest.x);
        }
        rest = U64(rest.y + carry, 0u);
        word += 1u;
        continuing {
            break if rest.x == 0u;
        }
    }
}

// What an invocation has counted under one tag: its nodes, their moves and the replies to those.
struct Sums {
    tag: u32,
    nodes: U64,
    moves: U64,
    replies: U64,
}

// What a node adds to the paths of its ply. A position that was never written, or was read out of bounds,
// has no moves and so would pass the host's check of paths; it adds none, and fails that check.
fn one_if_sound(position: Packed) -> u32 {
    return u32(has_several(all_kings(position)));
}

fn add_to_sums(sums: ptr<function, Sums>, group: u32, label: vec2<u32>, counts: vec3<u32>) {
    if label.x != (*sums).tag {
        flush_sums(*sums, group);
        *sums = Sums(label.x, U64(), U64(), U64());
    }
    (*sums).nodes = add_u64((*sums).nodes, U64(label.y * counts.x, 0u));
    (*sums).moves = add_u64((*sums).moves, mul_u64(label.y, counts.y));
    (*sums).replies = add_u64((*sums).replies, mul_u64(label.y, counts.z));
}

fn flush_sums(sums: Sums, group: u32) {
    var column = 0u;
    loop {
        let amount = select(select(sums.replies, sums.moves, column == 1u), sums.nodes, column == 0u);
        add_to_total(group, sums.tag, column, amount);
        continuing {
            column += 1u;
            break if column == 3u;
        }
    }
}
