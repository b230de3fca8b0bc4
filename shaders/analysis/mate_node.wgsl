// The AND/OR frontiers of the mate prover, which lie one above another in `nodes`.
//
// A mover succeeds by mating, or as the defender by not being mated. Either way a node succeeds
// as soon as one of its children does not, and is then settled: no later pass expands it.
#import shared/position shared/proof

struct ProofNode {
    position: Packed,
    // The most promising defences, best first, and NO_MOVE where there are no more.
    ranked: vec4<u32>,
    parent: u32,
    succeeds: atomic<u32>,
}

struct Pass {
    // The node of item 0.
    first: u32,
    // Which children to make: the ranked defences from `lowest_rank` up to `rank_limit`, or if
    // those are equal every move that is not ranked.
    lowest_rank: u32,
    rank_limit: u32,
    // Where children go, and how many fit.
    children: u32,
    room: u32,
    // How many were asked for. If that is more than `room`, the pass is run again on fewer nodes.
    wanted: atomic<u32>,
}

@group(0) @binding(0) var<storage, read_write> nodes: array<ProofNode>;
@group(0) @binding(1) var<storage, read_write> this_pass: Pass;

const NO_NODE = 0xffffffffu;

fn node_of(id: Invocation) -> u32 {
    let item = item_index(id);
    return select(NO_NODE, this_pass.first + item, item < proof.end);
}

fn is_open(node: u32) -> bool {
    return atomicLoad(&nodes[node].succeeds) == 0u;
}

fn succeed_if(condition: bool, node: u32) {
    if condition {
        atomicStore(&nodes[node].succeeds, 1u);
    }
}
