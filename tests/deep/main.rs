//! `split`, `work`, `merge` and `perft --checkpoint`.

#[path = "../common/mod.rs"]
mod common;
mod crashes;
mod objections;
mod totals;

use std::fs;
use std::path::{Path, PathBuf};

use common::{Run, plyforge, word};
use serde_json::Value;

const PERFT_5: &str = "Nodes searched: 4865609\n";

/// A folder for one plan.
struct Job {
    scratch: tempfile::TempDir,
}

impl Job {
    fn empty() -> Job {
        Job { scratch: tempfile::tempdir().unwrap() }
    }

    fn split(arguments: &str) -> Job {
        let job = Job::empty();
        job.run(&format!("split {arguments} --dir")).exits(0);
        job
    }

    /// perft(5) of the start position in six units, all counted on the CPU.
    fn finished() -> Job {
        let job = Job::split("--depth 5 --units 6");
        job.run("work --backend cpu").exits(0);
        job
    }

    /// A command whose last argument is the folder.
    fn run(&self, command: &str) -> Run {
        plyforge(&format!("{command} {}", word(self.scratch.path())))
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.scratch.path().join(relative)
    }

    fn files(&self, folder: &str) -> Vec<PathBuf> {
        let mut files: Vec<_> =
            fs::read_dir(self.path(folder)).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
        files.retain(|path| !name(path).starts_with('.'));
        files.sort();
        files
    }
}

fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

fn units(run: &Run) -> Vec<u64> {
    run.records().iter().map(|record| record["unit"].as_u64().unwrap()).collect()
}

/// Writes a changed plan or result with a right checksum, made as the manual says.
fn reseal(from: &Path, to: &Path, change: impl FnOnce(&mut Value)) {
    let mut object: Value = serde_json::from_slice(&fs::read(from).unwrap()).unwrap();
    object.as_object_mut().unwrap().shift_remove("checksum");
    change(&mut object);
    object["checksum"] = blake3::hash(object.to_string().as_bytes()).to_string().into();
    fs::write(to, object.to_string()).unwrap();
}
