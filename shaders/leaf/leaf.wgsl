// Counts the last two plies below each node of a level.
#import shared/bits shared/position shared/proof frontier/step frontier/totals leaf/classify leaf/replies

@compute @workgroup_size(WORKGROUP_SIZE)
fn leaf(id: Invocation) {
    let run = run_of(id);
    if run.first >= run.end { return; }
    list_lane = id.lane;
    var sums = Sums();
    var item = run.first;
    var counts = vec2(0u);
    var last_counts = vec2(0u);
    var movers = Movers(FULL, FULL);
    loop {
        let classes = classify_moves(from_stored(positions[item]), movers, FULL);
        // On hardware a second load is cheaper than the registers that would hold the parent meanwhile.
        // The offset is 0, but keeps the compiler from reusing the first.
        let parent = from_stored(positions[item + HARDWARE * (params.two - 2u)]);
        counts += count_classified(after_pass(parent), classes);
        // A parent whose moves overflow the list takes another round.
        movers = classes.left_over;
        if is_empty(movers.straight | movers.others) {
            add_to_sums(&sums, id.group.x, labels[item], vec3(one_if_sound(parent), counts));
            if params.keeps_counts != 0u {
                labels[item] = counts;
            }
            last_counts = counts;
            counts = vec2(0u);
            movers = Movers(FULL, FULL);
            item += STRIDE;
        }
        continuing {
            break if item >= run.end;
        }
    }
    flush_sums(sums, id.group.x);
    offer_sample(id, item - STRIDE, array(vec4(last_counts, 0u, 0u), vec4(0u), vec4(0u), vec4(0u)));
    finish_items((item - run.first) / STRIDE);
}
