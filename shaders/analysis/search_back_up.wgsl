// Passes the values of finished nodes to their parents.

@compute @workgroup_size(WORKGROUP_SIZE)
fn back_up(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>,
           @builtin(local_invocation_index) lane: u32) {
    let item = item_index(group, groups, lane);
    if item >= proof.items {
        return;
    }
    let index = work.first + item;
    atomicMax(&nodes[nodes[index].parent].value, -atomicLoad(&nodes[index].value));
    finish_item();
}
