//! Levels on a disk that works, fills, fails or lies, and levels that several processors share.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

use super::{CpuBackend, Outlook, SharedLevel, Sharer};
use crate::backend::{
    Audit, Backend, Counts, HostConfig, Metric, Query, Root, Roots, Stop, Tree, Watch, for_each_root,
};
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

/// Hands out the level that is so many plies from the end.
struct At<F>(u8, F);

impl<F: Fn(&SharedLevel) -> Result<(), Stop> + Sync> Sharer for At<F> {
    fn plies_left(&self, _: Outlook) -> Option<u8> {
        Some(self.0)
    }

    fn count(&self, level: &SharedLevel) -> Result<(), Stop> {
        self.1(level)
    }
}

/// The paths to ply 5 of the start position, as another processor adds them up, and in how many parts they came.
fn fifth_ply(backend: &CpuBackend, before: impl Fn() + Sync) -> Result<(u128, usize), Stop> {
    let found = Mutex::new((0, 0));
    let add_up = |level: &SharedLevel| {
        before();
        let (paths, parts) = &mut *found.lock().unwrap();
        *parts += 1;
        while let Some(parcel) = level.parcels().take(5000, usize::MAX)? {
            for_each_root(&parcel, |_, root| *paths += root.weight)?;
        }
        Ok(())
    };
    let start = Tree::of(&Position::start(), 8);
    let query = Query { roots: Roots::Listed(&[&start.roots]), depth: 8, metric: Metric::Nodes };
    let counts = backend.count_shared(query, &At(3, add_up), &Watch::default(), &Audit::new(false))?;
    assert_eq!(counts[0][..5], START[..5]);
    Ok(found.into_inner().unwrap())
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

/// One processor counts its parcels elsewhere, one gives its parcels back, and the host has the rest.
#[test]
fn parcels_of_any_size_make_up_a_level() {
    let trees = ["startpos", "position3", "position4"].map(|name| Tree::of(&fen::position(name), 5));
    let (roots, audit) = (trees.each_ref().map(|tree| &tree.roots[..]), Audit::new(false));
    let open = |merge| CpuBackend::open(&HostConfig { merge, ..HostConfig::default() }).unwrap();
    let cases = [(true, 1), (true, 3), (true, 4), (false, 3), (false, 4)].map(|case| (Metric::Nodes, case));
    for (metric, (merge, plies_left)) in cases.into_iter().chain([(Metric::Kinds, (true, 3))]) {
        let share_out = |level: &SharedLevel| {
            let (parcels, depth) = (level.parcels(), level.outlook().plies_left);
            let (most, mut rng, mut elsewhere) = (parcels.total() as usize / 8 + 1, Rng::new(9), open(true));
            while let Some(parcel) = parcels.take(1 + rng.below(most), 1 + rng.below(most))? {
                match rng.below(3) {
                    0 => parcels.give_back(parcel),
                    1 => level.count_on_cpu(&ParcelQueue::from(parcel))?,
                    _ => {
                        level.progress().advance(parcel.size() as f64, 0.0);
                        let mut trees = vec![Tree { roots: Vec::new(), depth }; trees.len()];
                        for_each_root(&parcel, |tree, root| trees[tree].roots.push(root))?;
                        level.add(&elsewhere.count_trees(&trees, metric, &Watch::default(), &audit)?.concat())?;
                    }
                }
            }
            Ok(())
        };
        let (query, watch) = (Query { roots: Roots::Listed(&roots), depth: 5, metric }, Watch::default());
        let counts = open(merge).count_shared(query, &At(plies_left, share_out), &watch, &audit).unwrap();
        assert_eq!(counts, open(true).answer(query, &Watch::default(), &audit).unwrap(), "{merge} {plies_left}");
        assert!((watch.progress().0 - 1.0).abs() < 1e-6);
    }
}

/// Wants the host's own level, until the host has begun on the one after ply 4.
struct LateCard {
    asked_at_ply_4: Mutex<u32>,
    levels: Mutex<Vec<u8>>,
}

impl Sharer for LateCard {
    fn plies_left(&self, outlook: Outlook) -> Option<u8> {
        let mut asked = self.asked_at_ply_4.lock().unwrap();
        *asked += u32::from(outlook.plies_left == 4);
        (*asked > 1).then_some(4)
    }

    fn count(&self, level: &SharedLevel) -> Result<(), Stop> {
        self.levels.lock().unwrap().push(level.outlook().plies_left);
        while let Some(parcel) = level.parcels().take(5000, usize::MAX)? {
            let mut counts = vec![0; usize::from(level.outlook().plies_left) + 1];
            for_each_root(&parcel, |_, root| counts[0] += root.weight)?;
            level.add(&counts)?;
        }
        Ok(())
    }
}

#[test]
fn a_plan_that_changes_in_mid_level_gets_the_rest_of_that_level() {
    let backend = CpuBackend::open(&HostConfig { threads: 1, ..HostConfig::default() }).unwrap();
    let card = LateCard { asked_at_ply_4: 0.into(), levels: Mutex::default() };
    let kiwipete = Tree::of(&fen::position("kiwipete"), 8);
    let query = Query { roots: Roots::Listed(&[&kiwipete.roots]), depth: 8, metric: Metric::Nodes };
    let counts = backend.count_shared(query, &card, &Watch::default(), &Audit::new(false)).unwrap();
    assert_eq!((counts[0][4], card.levels.into_inner().unwrap()), (4_085_603, vec![3, 4]));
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
