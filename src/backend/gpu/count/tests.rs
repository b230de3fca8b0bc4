//! The parts of a device's count that need no device.

use std::mem::offset_of;

use plyforge_core::backend::Stop;

use super::blocks::{Blocks, Chunk};
use super::grid::Grid;
use super::kernels::Stage;
use super::layout::{Params, Report, Sample};
use super::pool::ShardSize;
use super::sizes::{HARDWARE_CHUNK, Sizes};
use super::tables::Tables;
use crate::backend::device::Label;
use crate::frontier::Packed;
use crate::gpu::MOST_WORKGROUPS;
use crate::gpu::testing::{assert_layout, layout_of};

#[test]
fn a_dispatch_covers_its_items_within_one_dimension() {
    for (is_software, size, longest_run) in [(true, 64, 16), (false, 64, 4), (false, 256, 4), (false, 64, 1)] {
        for wanted in [1, 64, 65, 2_097_151, 4_194_303, 4_194_304, u32::MAX] {
            let Grid { items, run, groups, .. } = Grid::new(wanted, size, 1..=longest_run, is_software);
            assert!(items > 0 && groups <= MOST_WORKGROUPS && groups * run * size >= items);
        }
    }
}

#[test]
fn chunks_fit_their_room_and_stay_in_one_shard() {
    let mut blocks = Blocks::new([9, 0, 2].into_iter(), 1);
    blocks.receive([10, 0].into_iter());
    assert!(!blocks.can_begin());
    blocks.receive([20].into_iter());
    assert!(blocks.can_begin() && !blocks.is_measured() && blocks.all_children() == 60);
    blocks.receive([30, 5, 7].into_iter());
    assert!(blocks.is_measured() && blocks.children() == 72 && blocks.all_children() == 72);
    assert_eq!(blocks.take(9), None);
    assert_eq!(blocks.take(59), Some(Chunk { shard: 0, parents: 0..6, children: 30 }));
    assert_eq!(blocks.take(99), Some(Chunk { shard: 0, parents: 6..9, children: 35 }));
    assert_eq!(blocks.take(99), Some(Chunk { shard: 2, parents: 0..2, children: 7 }));
    assert!(blocks.is_empty());
}

#[test]
fn the_shaders_lay_structs_out_as_the_host_does() {
    let source = &Stage::Claim.source(true);
    assert_layout!(source, Label { tag, weight });
    assert_layout!(source, Sample { position, counts });
    assert_layout!(source, Report { finished, written, kept, samples, blocks });
    assert_layout!(
        source,
        Params {
            first,
            end,
            run,
            shuffle,
            two,
            first_total,
            rows,
            stripes,
            base,
            capacity,
            shard,
            shards,
            slot_mask,
            block_shift,
            sample_stride,
            sample_lane,
            chunk,
            keeps_counts,
            children_are_last
        }
    );
    let halves = vec![("low".to_owned(), 0), ("high".to_owned(), offset_of!(Packed, straight))];
    assert_eq!(layout_of(source, "StoredPosition"), (size_of::<Packed>(), halves));
}

#[test]
fn levels_that_all_want_more_stay_within_the_budget() {
    for (budget, levels) in [(4 << 20, 63), (1 << 20, 7), (512 << 20, 9), (40 << 30, 11), (40 << 30, 63)] {
        let sizes = Sizes::new(HARDWARE_CHUNK, 1 << 25, budget, levels).unwrap();
        let mut available = budget;
        for below in (0..levels).rev() {
            let bytes: u64 =
                sizes.merged(u64::MAX, sizes.allowance(available, below)).iter().map(|size| size.bytes()).sum();
            available = available.checked_sub(bytes).unwrap();
        }
        assert!(available >= ShardSize::plain(sizes.chunk).bytes() + ShardSize::routes(sizes.chunk).bytes());
    }
    assert!(matches!(Sizes::new(HARDWARE_CHUNK, 1 << 25, 1 << 20, 63), Err(Stop::Usage(_))));
}

#[test]
fn a_level_that_fits_gets_what_it_wants_in_several_shards() {
    let sizes = Sizes::new(HARDWARE_CHUNK, 1 << 25, 40 << 30, 9).unwrap();
    let shard_sizes = sizes.merged(120_000_000, sizes.allowance(39 << 30, 1));
    assert_eq!(shard_sizes.len(), 4);
    assert!((30_000_000..34_000_000).contains(&shard_sizes[0].capacity));
}

#[test]
fn the_shader_lays_the_tables_out_as_the_host_does() {
    assert_layout!(&Stage::LeafByTables.source(true), Tables { diagonals, up_file, across });
}
