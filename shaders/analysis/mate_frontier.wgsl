// The AND/OR frontiers of the mate prover, which lie one above another in `nodes`.
//
// A mover succeeds by mating, or as the defender by not being mated. Either way a node succeeds
// as soon as one of its children does not, and is then settled: no later pass expands it.

struct Node {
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

@group(0) @binding(0) var<storage, read_write> nodes: array<Node>;
@group(0) @binding(1) var<storage, read_write> this_pass: Pass;

struct Invocation {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
}

const NO_NODE = 0xffffffffu;

fn node_of(invocation: Invocation) -> u32 {
    let item = item_index(invocation.group, invocation.groups, invocation.lane);
    return select(NO_NODE, this_pass.first + item, item < proof.items);
}

fn is_open(node: u32) -> bool {
    return atomicLoad(&nodes[node].succeeds) == 0u;
}

fn succeed_if(condition: bool, node: u32) {
    if condition {
        atomicStore(&nodes[node].succeeds, 1u);
    }
}

// Every move of the attacker must be refuted, so the best defences leave it few, and free the king.
fn defence_score(child: Packed) -> u32 {
    let room = king_attacks(their_king(child)) & ~their_pieces(child) & ~guardable_squares(child);
    return 1024u + 3u * population(room) - count_moves(child);
}

// For defenders with four plies or more to go.
@compute @workgroup_size(WORKGROUP_SIZE)
fn rank_defences(invocation: Invocation) {
    let node = node_of(invocation);
    if node == NO_NODE { return; }
    let position = nodes[node].position;
    let legality = find_legality(position);
    var cursor = list_moves(position);
    var best = vec4(NO_MOVE);
    loop {
        let played = next_move(position, legality, &cursor);
        if played == NO_MOVE { break; }
        let scored = (defence_score(make_move(position, played)) << 20u) | played;
        best = max(best, min(vec4(scored), vec4(scored, best.xyz)));
    }
    nodes[node].ranked = best & vec4(0xfffffu);
    succeed_if(best.x == NO_MOVE && is_empty(legality.checkers), node);
    finish_item();
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn expand(invocation: Invocation) {
    let node = node_of(invocation);
    if node == NO_NODE { return; }
    if is_open(node) {
        if this_pass.lowest_rank < this_pass.rank_limit {
            add_ranked_children(node);
        } else {
            add_other_children(node);
        }
    }
    finish_item();
}

fn add_ranked_children(node: u32) {
    for (var rank = this_pass.lowest_rank; rank < this_pass.rank_limit; rank++) {
        let played = nodes[node].ranked[rank];
        if played != NO_MOVE {
            add_child(node, make_move(nodes[node].position, played), atomicAdd(&this_pass.wanted, 1u));
        }
    }
}

fn add_other_children(node: u32) {
    let position = nodes[node].position;
    let ranked = nodes[node].ranked;
    let legality = find_legality(position);
    let count = count_legal_moves(position, legality) - dot(min(ranked, vec4(1u)), vec4(1u));
    var slot = atomicAdd(&this_pass.wanted, count);
    var cursor = list_moves(position);
    loop {
        let played = next_move(position, legality, &cursor);
        if played == NO_MOVE { break; }
        if all(ranked != vec4(played)) {
            add_child(node, make_move(position, played), slot);
            slot++;
        }
    }
}

fn add_child(parent: u32, position: Packed, slot: u32) {
    if slot < this_pass.room {
        let child = this_pass.children + slot;
        nodes[child].position = position;
        nodes[child].ranked = vec4(NO_MOVE);
        nodes[child].parent = parent;
        atomicStore(&nodes[child].succeeds, 0u);
    }
}

// For children whose search is over.
@compute @workgroup_size(WORKGROUP_SIZE)
fn back_up(invocation: Invocation) {
    let node = node_of(invocation);
    if node == NO_NODE { return; }
    succeed_if(is_open(node), nodes[node].parent);
    finish_item();
}
