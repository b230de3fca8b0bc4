//! Levels on a disk that works, fills, fails or lies, and levels that several takers share.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

use super::{CpuBackend, SharedLevel};
use crate::backend::{Audit, Backend, Counts, HostConfig, Metric, Query, Root, Roots, Stop, Tree, Watch};
use crate::chess::Position;
use crate::chess::random::Rng;
use crate::frontier::{Disk, ParcelQueue, SideOrder};
use crate::notation::fen;

/// Leaves levels about 1.5 MB.
const LITTLE_MEMORY: u64 = 11 << 20;
const START: [u128; 6] = [1, 20, 400, 8902, 197_281, 4_865_609];

#[derive(Debug, Default)]
struct TestDisk {
    limit: u64,
    is_read_only: bool,
    files: Mutex<Vec<File>>,
    /// Whether there was an error, for each time that it fell short.
    shortfalls: Mutex<Vec<bool>>,
}

impl Disk for TestDisk {
    fn limit(&self) -> u64 {
        self.limit
    }

    fn open(&self) -> io::Result<File> {
        if self.is_read_only {
            return File::open(std::env::current_exe()?);
        }
        let file = tempfile::tempfile()?;
        self.files.lock().unwrap().push(file.try_clone()?);
        Ok(file)
    }

    fn fell_short(&self, error: Option<&io::Error>) {
        self.shortfalls.lock().unwrap().push(error.is_some());
    }
}

fn backend_with(disk: TestDisk) -> (CpuBackend, Arc<TestDisk>) {
    let disk = Arc::new(disk);
    let config = HostConfig { threads: 2, memory: LITTLE_MEMORY, merge: true, disk: Some(disk.clone()) };
    (CpuBackend::open(&config).unwrap(), disk)
}

fn ample() -> TestDisk {
    TestDisk { limit: 1 << 30, ..TestDisk::default() }
}

/// The paths to ply 5 of the start position, as a taker adds them up, and in how many parts they came.
fn fifth_ply(backend: &CpuBackend, mut before: impl FnMut()) -> Result<(u128, usize), Stop> {
    let (mut paths, mut parts) = (0, 0);
    let mut add_up = |level: &SharedLevel| {
        before();
        parts += 1;
        while let Some(parcel) = level.parcels.take(5000, usize::MAX)? {
            paths += level.trees(&parcel)?[0].1.roots.iter().map(|root| root.weight).sum::<u128>();
        }
        Ok(())
    };
    let start = Tree::of(&Position::start(), 8);
    let query = Query { roots: Roots::Listed(&[&start.roots]), depth: 8, metric: Metric::Nodes };
    let counts = backend.count_shared(query, 3, &Watch::default(), &Audit::new(false), &mut add_up)?;
    assert_eq!(counts[0][..5], START[..5]);
    Ok((paths, parts))
}

#[test]
fn a_level_beyond_memory_stays_whole_on_disk() {
    let (mut backend, disk) = backend_with(ample());
    assert_eq!(fifth_ply(&backend, || ()).unwrap(), (START[5], 1));
    assert_eq!(
        backend
            .distinct(
                &Position::start(),
                6..=6,
                crate::backend::Identity::Positions,
                &Watch::default(),
                &Audit::new(false)
            )
            .unwrap(),
        [9_417_681]
    );
    assert!(disk.files.lock().unwrap().len() >= 2);
    assert!(disk.shortfalls.lock().unwrap().is_empty());
}

#[test]
fn a_small_or_unwritable_disk_is_reported_and_changes_no_count() {
    for (limit, is_read_only) in [(1, false), (1 << 20, false), (1 << 30, true)] {
        let (backend, disk) = backend_with(TestDisk { limit, is_read_only, ..TestDisk::default() });
        let (paths, parts) = fifth_ply(&backend, || ()).unwrap();
        assert!(paths == START[5] && parts > 1, "{paths} in {parts}");
        assert_eq!(disk.shortfalls.lock().unwrap()[0], is_read_only);
        assert!(disk.files.lock().unwrap().iter().all(|file| file.metadata().unwrap().len() <= limit));
    }
}

#[test]
fn a_damaged_scratch_file_gives_no_count() {
    let flip_last_bit = |mut file: &File| {
        let mut byte = [0];
        file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut byte))?;
        file.seek(SeekFrom::End(-1)).and_then(|_| file.write_all(&[byte[0] ^ 1]))
    };
    let cut_short = |file: &File| file.set_len(file.metadata()?.len() - 1);
    for damage in [flip_last_bit, cut_short] {
        let (backend, disk) = backend_with(ample());
        let outcome = fifth_ply(&backend, || damage(disk.files.lock().unwrap().last().unwrap()).unwrap());
        assert!(matches!(&outcome, Err(Stop::Device(text)) if text.contains("scratch file")), "{outcome:?}");
    }
}

#[test]
fn whole_levels_hold_the_published_positions_in_a_few_bytes_each() {
    let (backend, watch) = (CpuBackend::open(&HostConfig::default()).unwrap(), Watch::default());
    let (levels, root) = (backend.whole_levels(&watch), Tree::of(&Position::start(), 0));
    let mut level = levels.first(std::slice::from_ref(&root), SideOrder::from_root(&root.roots[0].position)).unwrap();
    for (&paths, positions) in START[1..].iter().zip([20, 400, 5362, 72_078, 822_518]) {
        level = levels.next(&level, &Audit::new(true), 0.0).unwrap().unwrap();
        let survey = levels.survey(&level, 0.0).unwrap();
        assert_eq!((survey.positions(), survey.paths), (positions, vec![paths]));
    }
    assert!(level.memory() < 6 * 822_518, "{}", level.memory());
}

/// One taker counts its parcels elsewhere, one gives its parcels back, and the host has the rest.
#[test]
fn takers_of_any_size_share_a_level_and_miss_nothing() {
    let trees = ["startpos", "position3", "position4"].map(|name| Tree::of(&fen::position(name), 5));
    let (watch, audit, mut rng) = (Watch::default(), Audit::new(false), Rng::new(9));
    let mut elsewhere = CpuBackend::open(&HostConfig::default()).unwrap();
    let expected = elsewhere.count(&trees, &Watch::default(), &audit).unwrap();
    for (merge, plies_left) in [(true, 1), (true, 3), (true, 4), (false, 3)] {
        watch.begin_step(0.0, 1.0);
        let mut taken = vec![vec![0; 6]; trees.len()];
        let mut share_out = |level: &SharedLevel| {
            let most = level.parcels.total() as usize / 8 + 1;
            while let Some(parcel) = level.parcels.take(1 + rng.below(most), 1 + rng.below(most))? {
                match rng.below(3) {
                    0 => level.parcels.give_back(parcel),
                    1 => level.count_on_cpu(&ParcelQueue::from(parcel))?,
                    _ => {
                        watch.advance(level.fraction(&parcel), 0.0);
                        for (index, tree) in level.trees(&parcel)? {
                            let counts = elsewhere.count(&[tree], &watch.muted(), &audit)?;
                            let plies = taken[index][5 - usize::from(level.plies_left)..].iter_mut();
                            plies.zip(&counts[0]).for_each(|(total, nodes)| *total += nodes);
                        }
                    }
                }
            }
            Ok(())
        };
        let backend = CpuBackend::open(&HostConfig { merge, ..HostConfig::default() }).unwrap();
        let roots = trees.each_ref().map(|tree| &tree.roots[..]);
        let query = Query { roots: Roots::Listed(&roots), depth: 5, metric: Metric::Nodes };
        let mut counts = backend.count_shared(query, plies_left, &watch, &audit, &mut share_out).unwrap();
        counts.iter_mut().flatten().zip(taken.iter().flatten()).for_each(|(total, nodes)| *total += nodes);
        assert_eq!(counts, expected, "{merge} {plies_left}");
        assert!((watch.progress().0 - 1.0).abs() < 1e-6);
    }
}

/// Few trees with small weights are summed as rows, and the others one by one, in lists of any length.
#[test]
fn trees_that_share_positions_keep_their_own_weights() {
    let root = fen::position("position3");
    let children: Vec<Position> = root.legal_moves().iter().map(|&played| root.after(played)).collect();
    let mut backend = CpuBackend::open(&HostConfig::default()).unwrap();
    let mut count = |trees: &[Tree]| backend.count(trees, &Watch::default(), &Audit::new(true)).unwrap();
    let alone: Vec<Counts> = children.iter().flat_map(|child| count(&[Tree::of(child, 6)])).collect();
    for (trees, heaviest) in [(14, 20), (64, 20), (65, 20), (30, u32::MAX.into()), (30, 1 << 32), (200, 1 << 90)] {
        let cases = || children.iter().zip(&alone).cycle().zip([heaviest, 1, 3].into_iter().cycle()).take(trees);
        let weighted = |((child, _), weight): ((&Position, _), u128)| Tree {
            roots: vec![Root { position: child.into(), weight }],
            depth: 6,
        };
        for (counts, ((_, alone), weight)) in count(&cases().map(weighted).collect::<Vec<_>>()).iter().zip(cases()) {
            assert_eq!(*counts, alone.iter().map(|nodes| nodes * weight).collect::<Counts>(), "{trees} {heaviest}");
        }
    }
}
