// The full-width search keeps its tree in one buffer, used as a stack: the children of a run of
// nodes go on top, are given their values, pass them up, and make room for the next run.
#import shared/position shared/proof

struct SearchNode {
    position: Packed,
    parent: u32,
    // For the side to move: its static value, raised by each child that is backed up.
    value: atomic<i32>,
    halfmove_clock: u32,
    // Where the move that led here ended, as the side to move sees it.
    last_target: u32,
}

// One dispatch, over the nodes from `first` on.
struct Step {
    // The next free node. It goes on counting past `limit`, which tells the host how much was needed.
    top: atomic<u32>,
    limit: u32,
    first: u32,
    ply: u32,
    // The plies left to the depth; negative past it.
    depth: i32,
}

@group(0) @binding(0) var<storage, read_write> nodes: array<SearchNode>;
@group(0) @binding(1) var<storage, read_write> work: Step;

// Passes the values of finished nodes to their parents.
@compute @workgroup_size(WORKGROUP_SIZE)
fn back_up(id: Invocation) {
    let item = item_index(id);
    if item >= proof.end { return; }
    let index = work.first + item;
    atomicMax(&nodes[nodes[index].parent].value, -atomicLoad(&nodes[index].value));
    finish_item();
}
