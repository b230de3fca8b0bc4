//! Errors could cancel in a total, so each position is looked at alone.

use std::collections::BTreeSet;
use std::convert::Infallible;

use crate::backend::Stats;
use crate::backend::cpu::simd::{Block, FILL, InstructionSet, KindCounts, TwoPlyKinds};
use crate::backend::cpu::totals::PlyCounts;
use crate::chess::Position;
use crate::chess::random::{self, Rng};
use crate::frontier::{Families, Packed, Side};
use crate::notation::fen;
use crate::reference::Mailbox;

/// Sixteen pieces can go to d4; the most moves; en passant uncovers two checks, and mates; castling in place checks.
const EXTREMES: [&str; 6] = [
    "6k1/5ppp/2N1N3/1NBRBN2/2R1R3/1NBRBN2/2N1N3/7K b - - 0 1",
    "kBQQQQQQ/BR5Q/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1",
    "8/3p4/4k3/4P3/8/1B6/8/K3R3 b - - 0 1",
    "8/3p4/4kp2/4Pp2/B7/1B4B1/8/K3R3 b - - 0 1",
    "8/pp6/8/8/8/8/8/k3KR2 b F - 0 1",
    "r3k2r/1P4P1/8/8/8/8/1p4p1/R3K2R b KQkq - 0 1",
];

/// `position`, and those in which the side to move has moved again and again while the other stood still.
fn group_around(position: &Position, size: usize, rng: &mut Rng) -> Vec<Packed> {
    let waiting = Side::both(&position.into()).0;
    let mut group = vec![*position];
    for _ in 0..4 * size {
        let earlier = group[rng.below(group.len())];
        let again = rng.pick(&earlier.legal_moves()).and_then(|played| earlier.after(played).after_pass());
        group.extend(again.filter(|again| group.len() < size && Side::both(&again.into()).0 == waiting));
    }
    group.iter().map(Packed::from).collect()
}

/// Checks the families of some groups, and says how many positions those had.
fn assert_families(seed: u64, groups: usize, mut oracle: impl FnMut(&Position) -> [Stats; 2]) -> usize {
    let (mut rng, mut families, mut positions) = (Rng::new(seed), Families::default(), 0);
    let mut leaves =
        Vec::from_iter(InstructionSet::available().iter().map(|set| (set.clone(), set.kernels.sliced_leaf())));
    let (mut block, mut made, mut open, mut answers) = (Block::default(), Block::default(), Vec::new(), Vec::new());
    let starts = EXTREMES.into_iter().map(fen::position).chain(random::assorted(seed).step_by(2));
    for (start, size) in starts.take(groups).zip([20, 3, 1, 60, 8, 2, 300].into_iter().cycle()) {
        let parents = group_around(&start, size, &mut rng);
        assert_eq!(families.make(&parents, usize::MAX, 0), parents.len());
        let mut counts = vec![PlyCounts::default(); families.children()];
        let mut kinds = vec![TwoPlyKinds::default(); families.children()];
        let (mut found, most) = (Vec::new(), leaves[rng.below(leaves.len())].1.most());
        let Ok(()) = families.for_each(most, |family| {
            let members = Vec::from_iter((0..family.members.len()).map(|index| family.position(index)));
            let expected = Vec::from_iter(members.iter().map(|member| oracle(&member.unpack())));
            for (set, leaf) in leaves.iter_mut().filter(|(_, leaf)| members.len() <= leaf.most()) {
                leaf.count(family, &mut counts);
                family.members.iter().for_each(|&member| kinds[member as usize] = TwoPlyKinds::default());
                open.clear();
                leaf.kinds(family, &mut kinds, &mut open);
                for children in open.chunks(FILL) {
                    block.fill(children.iter().map(|child| child.position));
                    set.kernels.kinds(&block, &mut made, &mut answers);
                    for (child, &answer) in children.iter().zip(&answers) {
                        kinds[child.member as usize].add_replies(answer, child.question);
                    }
                }
                for ((&member, position), expected) in family.members.iter().zip(&members).zip(&expected) {
                    let ([_, _, moves, replies], kinds) = (counts[member as usize].by_ply(), kinds[member as usize]);
                    let found = ([moves, replies].map(u128::from), [kinds.moves.stats(), kinds.stats_of_replies()]);
                    let fen = || fen::write(&position.unpack());
                    assert_eq!(found, (expected.map(|it| it.nodes), *expected), "{}: {}", set.name, fen());
                }
            }
            found.extend(members);
            Ok::<_, Infallible>(())
        });
        positions += found.len();

        let children = |parent: &Packed| {
            let parent = parent.unpack();
            parent.legal_moves().into_iter().map(move |played| Packed::from(&parent.after(played)))
        };
        let distinct = BTreeSet::from_iter(&found);
        assert_eq!(distinct.len(), found.len());
        let canonical = BTreeSet::from_iter(found.iter().map(|child| child.canonical()));
        assert_eq!(canonical, parents.iter().flat_map(children).collect(), "{}", fen::write(&start));
        let mut sums = Vec::new();
        families.sum_by_parent(&counts, &mut sums);
        for (parent, sum) in parents.iter().zip(sums) {
            assert_eq!(
                sum.by_ply()[1],
                u64::from(parent.unpack().count_legal_moves()),
                "{}",
                fen::write(&parent.unpack())
            );
        }
    }
    positions
}

fn by_reference(position: &Position) -> [Stats; 2] {
    [1, 2].map(|depth| Stats::by_reference_at(&Mailbox::from(position), depth))
}

/// The kernel with a position in each lane shares no code with the sliced one, and is checked by the reference too.
fn by_lanes() -> impl FnMut(&Position) -> [Stats; 2] {
    let kernels = InstructionSet::available().remove(0).kernels;
    let ([mut parent, mut children, mut made], mut kinds) = (<[Block; 3]>::default(), Vec::new());
    move |position| {
        parent.fill([Packed::from(position)].into_iter());
        kernels.expand(&parent, 0, &mut children);
        [&parent, &children].map(|block| {
            let mut sum = KindCounts::default();
            kernels.kinds(block, &mut made, &mut kinds);
            kinds.iter().for_each(|&kinds| sum += kinds);
            sum.stats()
        })
    }
}

fn on_two_threads(count: impl Fn(u64) -> usize + Sync) -> usize {
    std::thread::scope(|scope| {
        let other = scope.spawn(|| count(27));
        count(28) + other.join().unwrap()
    })
}

/// With `PLYFORGE_TEST_GROUPS=2500` it takes millions, and minutes.
#[test]
fn each_position_of_a_family_matches_the_reference() {
    let groups = std::env::var("PLYFORGE_TEST_GROUPS").map_or(30, |groups| groups.parse().unwrap());
    assert!(on_two_threads(|seed| assert_families(seed, groups, by_reference)) > 800 * groups);
}

#[test]
fn each_of_millions_matches_the_moves_that_are_made() {
    assert!(on_two_threads(|seed| assert_families(seed, 2500, by_lanes())) > 2_000_000);
}
