// Counts the last two plies below each node of a level.

@compute @workgroup_size(WORKGROUP_SIZE)
fn leaf(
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
    var counts = vec2(0u);
    var last_counts = vec2(0u);
    var movers = Movers(FULL, FULL);
    loop {
        let parent = unstore(positions[item]);
        let sorted = sort_moves(parent, movers, FULL);
        counts += vec2(sorted.moves, sorted.replies + count_listed(after_pass(parent), sorted));
        // A parent whose moves overflow the list takes another round.
        movers = sorted.unsorted;
        if is_empty(movers.straight | movers.others) {
            tally_up(&tally, group.x, labels[item], vec3(1u, counts));
            last_counts = counts;
            counts = vec2(0u);
            movers = Movers(FULL, FULL);
            item += STRIDE;
        }
        continuing {
            break if item >= run.end;
        }
    }
    hand_in(tally, group.x);
    offer_sample(group.x, lane, item - STRIDE, array(vec4(last_counts, 0u, 0u), vec4(0u), vec4(0u)));
    finish_items((item - run.first) / STRIDE);
}
