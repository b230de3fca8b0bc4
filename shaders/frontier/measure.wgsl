// Counts the moves of a level: for the next ply's total, and by block, so that the host can cut
// the level into chunks whose children are sure to fit.
#import shared/count shared/proof frontier/step frontier/totals

@compute @workgroup_size(WORKGROUP_SIZE)
fn measure(id: Invocation) {
    let run = run_of(id);
    if run.first >= run.end { return; }
    var sums = Sums();
    var item = run.first;
    loop {
        let position = from_stored(positions[item]);
        let moves = count_moves(position);
        atomicAdd(&report.blocks[(item - params.base) >> params.block_shift], moves);
        add_to_sums(&sums, id.group.x, labels[item], vec3(one_if_sound(position), moves, 0u));
        // It may never be expanded, so it gets its counts here. They read as a board with no moves too.
        if params.keeps_counts != 0u && moves == 0u {
            positions[item] = StoredPosition();
        }
        continuing {
            item += STRIDE;
            break if item >= run.end;
        }
    }
    flush_sums(sums, id.group.x);
    finish_items((item - run.first) / STRIDE);
}
