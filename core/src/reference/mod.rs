//! A plain move generator, written to be obviously right.
//!
//! It works on an 8×8 array, tries every move and then looks whether the king is attacked. It
//! shares no table, no make-move code and no frontier with the fast generators; otherwise a
//! cross-check would prove nothing. It only reads where the pieces of a position stand.

mod mailbox;
mod rules;
#[cfg(test)]
mod tests;

pub use mailbox::Mailbox;

/// Adds the nodes at each ply below `board` to `nodes`, whose first entry is ply 1.
pub fn add_nodes_by_ply(board: &Mailbox, nodes: &mut [u128]) {
    if let Some((next_ply, deeper)) = nodes.split_first_mut() {
        board.for_each_successor(&mut |_, child| {
            *next_ply += 1;
            add_nodes_by_ply(child, deeper);
        });
    }
}

/// The number of move sequences of length `depth`.
pub fn perft(position: &crate::chess::Position, depth: u8) -> u128 {
    let mut nodes = vec![0; usize::from(depth)];
    add_nodes_by_ply(&Mailbox::from(position), &mut nodes);
    nodes.last().copied().unwrap_or(1)
}
