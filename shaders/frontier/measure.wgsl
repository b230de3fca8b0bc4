// Counts the moves of a level: for the next ply's total, and by block, so that the host can cut
// the level into chunks whose children are sure to fit.
#import shared/count shared/proof frontier/step frontier/totals

@compute @workgroup_size(WORKGROUP_SIZE)
fn measure(id: Invocation) {
    let run = run_of(id);
    if run.first >= run.end { return; }
    var tally = Tally();
    var item = run.first;
    loop {
        let moves = count_moves(from_stored(positions[item]));
        atomicAdd(&report.blocks[(item - params.base) >> params.block_shift], moves);
        add_to_tally(&tally, id.group.x, labels[item], vec3(1u, moves, 0u));
        continuing {
            item += STRIDE;
            break if item >= run.end;
        }
    }
    flush_tally(tally, id.group.x);
    finish_items((item - run.first) / STRIDE);
}
