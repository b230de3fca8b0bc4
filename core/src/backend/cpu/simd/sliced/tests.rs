//! Errors could cancel in a total, so each position is looked at alone.

use std::collections::BTreeSet;
use std::convert::Infallible;

use crate::backend::Stats;
use crate::backend::cpu::simd::{InstructionSet, KindCounts};
use crate::backend::cpu::totals::PlyCounts;
use crate::chess::Position;
use crate::chess::random::{self, Rng};
use crate::frontier::{Families, Packed, Side};
use crate::notation::fen;
use crate::reference::{self, Mailbox};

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
fn assert_families(seed: u64, groups: usize, oracle: impl Fn(&Position) -> ([u64; 2], Stats)) -> usize {
    let (mut rng, mut families, mut positions) = (Rng::new(seed), Families::default(), 0);
    let mut leaves =
        Vec::from_iter(InstructionSet::available().iter().map(|set| (set.name, set.kernels.sliced_leaf())));
    let starts = EXTREMES.into_iter().map(fen::position).chain(random::assorted(seed).step_by(2));
    for (start, size) in starts.take(groups).zip([20, 3, 1, 60, 8, 2, 300].into_iter().cycle()) {
        let parents = group_around(&start, size, &mut rng);
        assert_eq!(families.make(&parents, usize::MAX), parents.len());
        let mut counts = vec![PlyCounts::default(); families.children()];
        let mut kinds = vec![KindCounts::default(); families.children()];
        let (mut found, most) = (Vec::new(), *leaves[rng.below(leaves.len())].1.sizes().end());
        let Ok(()) = families.for_each(most, |family| {
            let members = Vec::from_iter((0..family.members.len()).map(|index| family.position(index)));
            let expected = Vec::from_iter(members.iter().map(|member| oracle(&member.unpack())));
            for (name, leaf) in leaves.iter_mut().filter(|(_, leaf)| members.len() <= *leaf.sizes().end()) {
                leaf.count(family, &mut counts);
                leaf.kinds(family, &mut kinds);
                for ((&member, position), expected) in family.members.iter().zip(&members).zip(&expected) {
                    let ([_, _, moves, replies], kinds) = (counts[member as usize].by_ply(), kinds[member as usize]);
                    assert_eq!(
                        ([moves, replies], kinds.stats()),
                        *expected,
                        "{name}: {}",
                        fen::write(&position.unpack())
                    );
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

fn by_reference(position: &Position) -> ([u64; 2], Stats) {
    ([1, 2].map(|depth| reference::perft(position, depth) as u64), Stats::by_reference(&Mailbox::from(position)))
}

fn by_rules(position: &Position) -> ([u64; 2], Stats) {
    let moves = position.legal_moves();
    let replies = moves.iter().map(|&played| u64::from(position.after(played).count_legal_moves())).sum();
    ([moves.len() as u64, replies], Stats::by_rules(position))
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
fn each_of_millions_matches_the_host_generator() {
    assert!(on_two_threads(|seed| assert_families(seed, 2500, by_rules)) > 2_000_000);
}
