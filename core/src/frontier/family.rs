//! Positions that differ only in the men beside one king, and gathering them from a list of children.

use super::men::Men;
use super::packed::Packed;
use super::successors::Successor;
use crate::chess::{Bitboard, Square, attacks};

/// Legal positions that share the side to move, and the square of the other king.
#[derive(Clone, Copy)]
pub struct Family<'a> {
    pub mover: Men,
    pub en_passant: Bitboard,
    /// The numbers of the positions among the children.
    pub members: &'a [u32],
    /// The three bitboards of the side that waits in each, with the last repeated to a multiple of [`Family::PADDING`].
    pub waiting: [&'a [u64]; 3],
}

impl Family<'_> {
    /// For the widest vector.
    pub const PADDING: usize = 8;
    pub const MOST_MEMBERS: usize = 1024;

    #[inline(always)]
    pub fn position(&self, index: usize) -> Packed {
        let [diagonal, straight, special] = self.waiting;
        self.mover.to_move_against(Men([diagonal[index], straight[index], special[index]]), self.en_passant)
    }
}

/// A child's number, and its side that waits.
#[derive(Clone, Copy, Default)]
struct Member {
    child: u32,
    side: Successor,
}

const ROOM: usize = Family::MOST_MEMBERS + Family::PADDING;

/// Scratch space.
#[derive(Default)]
pub(super) struct Gatherer {
    /// Those with the first one's king, the others, and those sorted by king.
    lists: [Vec<Member>; 3],
    members: Vec<u32>,
    waiting: Vec<u64>,
}

/// The children of one mover: the sides that wait in them, and the first one's number.
#[derive(Clone, Copy)]
pub(super) struct Siblings<'a> {
    pub mover: Men,
    pub en_passant: Bitboard,
    pub children: &'a [Successor],
    pub first: usize,
    pub sides: &'a [Men],
}

impl Gatherer {
    /// Each legal one of `siblings` is in one family. Those of one king come in parts of about one size, up to `most`.
    pub fn for_each<E>(
        &mut self,
        siblings: Siblings,
        most: usize,
        visit: &mut impl FnMut(Family) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(usual_king) = siblings.children.first().map(|side| side.king()) else { return Ok(()) };
        let len = siblings.children.len();
        self.members.resize(ROOM, 0);
        self.waiting.resize(3 * ROOM, 0);
        let [usual, others, sorted] = self.lists.each_mut().map(|list| {
            list.resize(list.len().max(len), Member::default());
            &mut list[..len]
        });
        // Counting into one place again and again is slow, so the square that most share is set apart first.
        let mut usual_len = 0;
        for (index, &side) in siblings.children.iter().enumerate() {
            let member = Member { child: (siblings.first + index) as u32, side };
            (usual[usual_len], others[index - usual_len]) = (member, member);
            usual_len += usize::from(side.king() == usual_king);
        }
        let (others, mut kings, mut ends) = (&others[..len - usual_len], Bitboard::EMPTY, [0; 64]);
        for member in others {
            ends[member.side.king().index()] += 1;
            kings |= Bitboard::of(member.side.king());
        }
        kings.into_iter().fold(0u32, |start, king| start + std::mem::replace(&mut ends[king.index()], start));
        for &member in others {
            let end = &mut ends[member.side.king().index()];
            sorted[*end as usize] = member;
            *end += 1;
        }

        let mut buffers = Buffers { members: &mut self.members, waiting: &mut self.waiting, most };
        buffers.visit(siblings, usual_king, &usual[..usual_len], visit)?;
        let mut start = 0;
        for king in kings {
            let end = ends[king.index()] as usize;
            buffers.visit(siblings, king, &sorted[std::mem::replace(&mut start, end)..end], visit)?;
        }
        Ok(())
    }
}

struct Buffers<'a> {
    members: &'a mut [u32],
    waiting: &'a mut [u64],
    most: usize,
}

impl Buffers<'_> {
    #[inline(always)]
    fn visit<E>(
        &mut self,
        Siblings { mover, en_passant, sides, .. }: Siblings,
        king: Square,
        all: &[Member],
        visit: &mut impl FnMut(Family) -> Result<(), E>,
    ) -> Result<(), E> {
        if mover.leapers_on(king).any() {
            return Ok(());
        }
        let ([diagonal, straight, special], _) = self.waiting.as_chunks_mut::<ROOM>() else { unreachable!() };
        let (members, sliders) = (&mut self.members[..ROOM], mover.sliders_on(king, mover.occupied()));
        for part in all.chunks(all.len().div_ceil(all.len().div_ceil(self.most))) {
            let part = &part[..part.len().min(Family::MOST_MEMBERS)];
            // Fetched in a loop of their own, the cache misses overlap.
            std::hint::black_box(part.iter().fold(0, |all, member| all | sides[member.side.index()].0[1]));
            for (index, member) in part.iter().enumerate() {
                Men([diagonal[index], straight[index], special[index]]) = sides[member.side.index()];
                members[index] = member.child;
            }
            let mut len = part.len();
            for slider in sliders {
                let between = attacks::between(king, slider);
                for index in 0..std::mem::take(&mut len) {
                    let men = [diagonal[index], straight[index], special[index]];
                    ([diagonal[len], straight[len], special[len]], members[len]) = (men, members[index]);
                    len += usize::from((Men(men).occupied() & between).any());
                }
            }
            if len > 0 {
                let waiting = [&mut *diagonal, straight, special].map(|words| {
                    let last = words[len - 1];
                    words[len..][..Family::PADDING].fill(last);
                    &words[..len.next_multiple_of(Family::PADDING)]
                });
                visit(Family { mover, en_passant, members: &members[..len], waiting })?;
            }
        }
        Ok(())
    }
}
