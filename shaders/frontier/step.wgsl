// What every stage of a count shares: its parameters, its input, and its report to the host.
#import shared/position shared/proof

struct Params {
    // The items of this dispatch.
    first: u32,
    end: u32,
    // How many of them an invocation takes.
    run: u32,
    // Workgroup g takes the items of g * shuffle, modulo their number. Software drivers give each
    // thread consecutive workgroups, and permuting them evens the load.
    shuffle: u32,
    // Always 2: see `loops_ran_in_full`.
    two: u32,
    // Where in `totals` the columns begin that this dispatch adds to.
    first_total: u32,
    // A column has `stripes` rows for each tree, to spread the atomic additions. With none, sums are dropped.
    rows: u32,
    stripes: u32,
    // The counters in `report` are never reset; this value of one stands for index 0.
    base: u32,
    // The nodes that the destination has room for.
    capacity: u32,
    // The shard that is merged into, how many the level has (0 if it is not merged), and the size of its hash
    // table less 1.
    shard: u32,
    shards: u32,
    slot_mask: u32,
    // `measure` sums the moves of 2^block_shift nodes at a time.
    block_shift: u32,
    // Every so many workgroups, one lane reports its last result.
    sample_stride: u32,
    sample_lane: u32,
    // The nodes of the chunk that is being merged.
    chunk: u32,
    // Each node is left with its own counts, as `frontier/gather` describes.
    keeps_counts: u32,
    children_are_last: u32,
}

// Marks an index as that of a node in the chunk that is being merged, and not of one in the level.
const IS_NEW = 1u << (SLOT_BITS - 1u);
const LIMB_FIELD = (1u << LIMB_BITS) - 1u;

// A position as two 16-byte loads.
struct StoredPosition {
    low: vec4<u32>,
    high: vec4<u32>,
}

struct Sample {
    position: StoredPosition,
    counts: array<vec4<u32>, 4>,
}

struct Report {
    finished: atomic<u32>,
    written: atomic<u32>,
    kept: array<atomic<u32>, MAX_SHARDS>,
    samples: array<Sample, SAMPLES>,
    blocks: array<atomic<u32>, BLOCKS>,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> report: Report;
@group(1) @binding(0) var<storage, read_write> positions: array<StoredPosition>;

fn from_stored(stored: StoredPosition) -> Packed {
    return Packed(stored.low.xy, stored.low.zw, stored.high.xy, stored.high.zw);
}

fn to_stored(position: Packed) -> StoredPosition {
    return StoredPosition(vec4(position.ours, position.diagonal), vec4(position.straight, position.special));
}

// Neighbouring lanes take neighbouring items, which are siblings, and each lane's own items are
// this far apart. Software runs eight lanes at a time, and those then read memory in order.
const STRIDE = select(8u, WORKGROUP_SIZE, HARDWARE == 1u);

// The items of one invocation: from `first` up to `end`, in steps of STRIDE.
struct Run {
    first: u32,
    end: u32,
}

fn run_of(id: Invocation) -> Run {
    let first_lane = id.group.x * params.shuffle % id.groups.x * WORKGROUP_SIZE + id.lane / STRIDE * STRIDE;
    let start = params.first + first_lane * params.run;
    return Run(start + id.lane % STRIDE, min(start + STRIDE * params.run, params.end));
}

fn finish_items(items: u32) {
    if loops_ran_in_full(params.two) {
        atomicAdd(&report.finished, items);
    }
}

// Hands the cross-check a result that went into the totals.
fn offer_sample(id: Invocation, item: u32, counts: array<vec4<u32>, 4>) {
    if id.lane == params.sample_lane && id.group.x % params.sample_stride == 0u {
        report.samples[id.group.x / params.sample_stride] = Sample(positions[item], counts);
    }
}
