//! The files of a deep count. Each appears whole or not at all.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use plyforge_core::backend::{Stop, Watch};

use super::claim::{self, Attempt, Claim};
use super::{Plan, UnitResult, sealed};
use crate::jobs::replace::Replacement;

const PLAN: &str = "plan.json";
/// Between tries at a lock that another process holds.
const PAUSE: Duration = Duration::from_millis(50);

pub struct Folder(pub PathBuf);

impl Folder {
    pub fn plan_file(&self) -> PathBuf {
        self.0.join(PLAN)
    }

    /// None if no plan has been written.
    pub fn plan_if_any(&self) -> Result<Option<Plan>, Stop> {
        let path = self.plan_file();
        let Some(bytes) = read_if_present(&path)? else { return Ok(None) };
        Plan::parse(&bytes).map(Some).map_err(cannot("use", &path))
    }

    pub fn plan(&self) -> Result<Plan, Stop> {
        let absent = || Stop::Usage(format!("{} has no plan.json; make one with `plyforge split`", self.0.display()));
        self.plan_if_any()?.ok_or_else(absent)
    }

    pub fn write_plan(&self, text: &str) -> Result<(), Stop> {
        write_durably(&self.0, PLAN, text.as_bytes()).map(drop)
    }

    /// The bytes of a unit, if they are those that `plan` names.
    pub fn unit_bytes(&self, plan: &Plan, unit: usize) -> Result<Vec<u8>, Stop> {
        let path = self.0.join("units").join(unit_name(unit));
        let bytes = read_if_present(&path)?.filter(|bytes| sealed::hash(bytes) == plan.units[unit]);
        let mend = "is missing or damaged; the same `plyforge split` restores it";
        bytes.ok_or_else(|| Stop::Usage(format!("{} {mend}", path.display())))
    }

    pub fn write_unit(&self, unit: usize, bytes: &[u8]) -> Result<(), Stop> {
        write_durably(&self.0.join("units"), &unit_name(unit), bytes).map(drop)
    }

    pub fn write_result(&self, result: &UnitResult) -> Result<PathBuf, Stop> {
        let (name, text) = result.seal();
        write_durably(&self.0.join("results"), &name, text.as_bytes())
    }

    /// In order of name, without the hidden files that writes in flight leave.
    pub fn result_files(&self) -> Result<Vec<PathBuf>, Stop> {
        let results = self.0.join("results");
        let listing = fs::read_dir(&results).and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
        let mut entries = match listing {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            other => other.map_err(cannot("read", &results))?,
        };
        entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        Ok(entries.iter().map(fs::DirEntry::path).filter(|path| path.is_file()).collect())
    }

    /// Moves a result out of the sum, and keeps it for whoever wants to know what went wrong.
    pub fn set_aside(&self, file: &Path) -> Result<(), Stop> {
        let rejected = self.0.join("rejected");
        let mut target = rejected.join(file.file_name().unwrap_or_default());
        // An earlier one of this name may be all that is left of another plan's result.
        while target.exists() {
            target.as_mut_os_string().push("~");
        }
        match fs::create_dir_all(&rejected).and_then(|()| fs::rename(file, target)) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(cannot("move", file)(error)),
            _ => Ok(()),
        }
    }

    pub fn claim(&self, unit: usize) -> Result<Attempt, Stop> {
        self.try_lock(&format!("{unit:06}"))
    }

    /// Waits for the right to make the plan, so that two runs never mix their units. None where there are no locks.
    pub fn lock_plan(&self, watch: &Watch) -> Result<Option<Claim>, Stop> {
        self.refuse_if_foreign()?;
        loop {
            watch.check()?;
            match self.try_lock("plan")? {
                Attempt::Granted(claim) => return Ok(Some(claim)),
                Attempt::Unsupported => return Ok(None),
                Attempt::HeldByAnother => watch.set_stage("waiting for another run's plan"),
            }
            std::thread::sleep(PAUSE);
        }
    }

    /// A folder with no plan may hold only what the making of one leaves, and files with nothing to lose.
    fn refuse_if_foreign(&self) -> Result<(), Stop> {
        let is_own_file = |name: &str| name == "plan" || name.bytes().take_while(u8::is_ascii_digit).count() >= 6;
        let is_foreign = |entry: &fs::DirEntry| match &*entry.file_name().to_string_lossy() {
            "units" | "results" | "rejected" | "claims" => {
                !entry.path().is_dir()
                    || visible(&entry.path()).any(|it| !is_own_file(&it.file_name().to_string_lossy()))
            }
            PLAN | "lost+found" => false,
            _ => !entry.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == 0),
        };
        match visible(&self.0).find(is_foreign) {
            Some(entry) if self.plan_if_any()?.is_none() => Err(Stop::Usage(format!(
                "{} holds {}, and no plan; choose a new or empty folder",
                self.0.display(),
                entry.file_name().display()
            ))),
            _ => self.plan_if_any().map(drop),
        }
    }

    fn try_lock(&self, name: &str) -> Result<Attempt, Stop> {
        let path = self.0.join("claims").join(name);
        claim::attempt(&path).map_err(cannot("lock", &path))
    }
}

fn visible(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
}

fn unit_name(unit: usize) -> String {
    format!("{unit:06}.unit")
}

pub fn cannot<E: std::fmt::Display>(verb: &str, path: &Path) -> impl FnOnce(E) -> Stop {
    move |error| Stop::Usage(format!("cannot {verb} {}: {error}", path.display()))
}

pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, Stop> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(cannot("read", path)),
    }
}

fn write_durably(folder: &Path, name: &str, bytes: &[u8]) -> Result<PathBuf, Stop> {
    let path = folder.join(name);
    let write = || {
        fs::create_dir_all(folder)?;
        // A result's name ends with its hash. Its draft goes by the unit alone, so the next try reuses it.
        let draft = folder.join(format!(".{}.plyforge-draft", name.split('-').next().unwrap_or(name)));
        let mut replacement = Replacement::at(draft, path.clone(), false)?;
        replacement.file.write_all(bytes)?;
        replacement.commit(|| ())
    };
    write().map_err(cannot("write", &path))?;
    Ok(path)
}
