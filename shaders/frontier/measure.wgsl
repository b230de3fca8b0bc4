// Counts the moves of a level: for the next ply's total, and by block, so that the host can cut
// the level into chunks whose children are sure to fit.

@compute @workgroup_size(WORKGROUP_SIZE)
fn measure(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let run = run_of(group.x, groups.x, lane);
    if run.first >= run.end {
        return;
    }
    var tally = Tally();
    var item = run.first;
    loop {
        let moves = count_moves(unstore(positions[item]));
        atomicAdd(&report.blocks[(item - params.base) >> params.block_shift], moves);
        tally_up(&tally, group.x, labels[item], vec3(1u, moves, 0u));
        continuing {
            item += STRIDE;
            break if item >= run.end;
        }
    }
    hand_in(tally, group.x);
    finish_items((item - run.first) / STRIDE);
}
