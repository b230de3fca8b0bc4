// Proof that work was done. A device can drop a dispatch, or cut its loops short, and report
// nothing; so each item says that it finished, and the host compares the count.

struct Proof {
    // The items of this dispatch.
    first: u32,
    end: u32,
    // Always 2. It comes from a buffer, so that no compiler can unroll `loops_ran_in_full`.
    two: u32,
    finished: atomic<u32>,
}

@group(1) @binding(0) var<storage, read_write> proof: Proof;

struct Invocation {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
}

// It may be `proof.end` or more, and then there is nothing to do.
fn item_index(id: Invocation) -> u32 {
    return proof.first + id.group.x * WORKGROUP_SIZE + id.lane;
}

// Mesa 22's lavapipe allows 65,535 loop iterations in all, shared by every loop of a shader and by
// eight neighbouring invocations. After that each loop runs once, and so does this one.
fn loops_ran_in_full(two: u32) -> bool {
    var rounds = 0u;
    var trace = 0u;
    loop {
        rounds += 1u;
        trace = trace * 3u + rounds;
        continuing {
            break if rounds >= two;
        }
    }
    return trace == 5u;
}

// The last call of an invocation that had an item.
fn finish_item() {
    if loops_ran_in_full(proof.two) {
        atomicAdd(&proof.finished, 1u);
    }
}
