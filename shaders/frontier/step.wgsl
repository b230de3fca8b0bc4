// What every stage of a count shares: its parameters, its input, and its report to the host.

struct Params {
    // The items of this dispatch.
    first: u32,
    end: u32,
    // How many of them an invocation takes.
    run: u32,
    // Coprime to the number of workgroups. Software drivers give each thread one stretch of
    // workgroups, so these are dealt out to even the load.
    shuffle: u32,
    // Always 2: see `loops_ran_in_full`.
    two: u32,
    // The first column of `totals` that this dispatch adds to.
    column: u32,
    // A column has `stripes` rows for each tree, to spread the atomic additions.
    rows: u32,
    stripes: u32,
    // Counters only ever grow. This is the value that stands for index 0.
    base: u32,
    // The nodes that the destination has room for.
    capacity: u32,
    shard: u32,
    shards: u32,
    slot_mask: u32,
    block_shift: u32,
    // Every so many workgroups, one lane reports its last result.
    sample_stride: u32,
    sample_lane: u32,
}

// A position in two loads.
struct Stored {
    low: vec4<u32>,
    high: vec4<u32>,
}

struct Sample {
    position: Stored,
    counts: array<vec4<u32>, 3>,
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
@group(1) @binding(0) var<storage, read_write> positions: array<Stored>;

fn unstore(stored: Stored) -> Packed {
    return Packed(stored.low.xy, stored.low.zw, stored.high.xy, stored.high.zw);
}

fn to_stored(position: Packed) -> Stored {
    return Stored(vec4(position.ours, position.diagonal), vec4(position.straight, position.special));
}

// Neighbouring lanes take neighbouring items, which are siblings, and each lane's own items are
// this far apart. Software runs eight lanes at a time, and those then read memory in order.
const STRIDE = select(8u, WORKGROUP_SIZE, HARDWARE == 1u);

struct Run {
    first: u32,
    end: u32,
}

fn run_of(group: u32, groups: u32, lane: u32) -> Run {
    let first_lane = group * params.shuffle % groups * WORKGROUP_SIZE + lane / STRIDE * STRIDE;
    let start = params.first + first_lane * params.run;
    return Run(start + lane % STRIDE, min(start + STRIDE * params.run, params.end));
}

fn finish_items(items: u32) {
    if loops_ran_in_full(params.two) {
        atomicAdd(&report.finished, items);
    }
}

// Hands the cross-check a result that went into the totals.
fn offer_sample(group: u32, lane: u32, item: u32, counts: array<vec4<u32>, 3>) {
    if lane == params.sample_lane && group % params.sample_stride == 0u {
        report.samples[group / params.sample_stride] = Sample(positions[item], counts);
    }
}
