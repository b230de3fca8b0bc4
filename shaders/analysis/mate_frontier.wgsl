// The kernels of the mate prover that go down a ply, and back up.
#import shared/attacks shared/bits shared/count shared/legality shared/make shared/moves shared/position shared/proof
#import analysis/mate_leaves analysis/mate_node

// Every move of the attacker must be refuted, so the best defences leave it few, and free the king.
fn defence_score(child: Packed) -> u32 {
    let room = king_attacks(their_king(child)) & ~their_pieces(child) & ~guardable_squares(child);
    return 1024u + 3u * population(room) - count_moves(child);
}

// For defenders with four plies or more to go.
@compute @workgroup_size(WORKGROUP_SIZE)
fn rank_defences(id: Invocation) {
    let node = node_of(id);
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
fn expand(id: Invocation) {
    let node = node_of(id);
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
fn back_up(id: Invocation) {
    let node = node_of(id);
    if node == NO_NODE { return; }
    succeed_if(is_open(node), nodes[node].parent);
    finish_item();
}
