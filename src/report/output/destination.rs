//! Opening the place that results go to, under the one rule for every output: it replaces only an empty file, or one
//! that plyforge wrote for the same purpose. Nothing in it changes until there is a result.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, bail};
use same_file::Handle;

use super::old_content::{OldContent, Replaced};
use super::ownership::{Marked, was_written_for};
use crate::jobs::lock::{Lock, open_as_only_writer};
use crate::jobs::replace::{Replacement, folder_of, waiting_file};
use crate::jobs::resume::{Outdates, StoredRun, Update};

/// What a run may write over.
#[derive(Clone, Debug, Default)]
pub struct Permission {
    /// The files that the run reads or writes already. Not even `force` replaces one.
    pub in_use: Vec<PathBuf>,
    pub force: bool,
}

/// What the file that holds an earlier run is to this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Only in the way. If the run stops at a failure, the results that it did not reach stay.
    Superseded,
    /// Added to as results come.
    Resumed,
    /// The baseline of a gate: added to at the end, and only if the gate passes.
    Gating,
}

pub struct Destination {
    pub out: Box<dyn Write + Send>,
    pub is_terminal: bool,
    pub has_colour: bool,
    pub old: Option<OldContent>,
    pub has_lock: bool,
}

impl Destination {
    /// No path, or `-`, is standard output. `earlier` is for a job whose runs can be resumed.
    pub fn open(
        path: Option<&Path>,
        purpose: &str,
        permission: &Permission,
        earlier: Option<(Role, Outdates)>,
    ) -> anyhow::Result<Destination> {
        let Some(path) = path.filter(|path| path.as_os_str() != "-") else {
            // With `>>`, a run would read its own results without end.
            let redirected = regular(Handle::stdout());
            permission.refuse_in_use(|input| redirected.is_some() && identity(input) == redirected)?;
            let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
            let out: Box<dyn Write + Send> =
                if has_colour { Box::new(anstream::stdout()) } else { Box::new(io::stdout()) };
            return Ok(Destination { is_terminal: io::stdout().is_terminal(), has_colour, ..Destination::to(out) });
        };
        permission.refuse_in_use(|input| is_same_file(path, input) || is_same_file(&waiting_file(path), input))?;
        Destination::open_file(path, purpose, permission.force, earlier).with_context(cannot_write(path))
    }

    /// For an output that is written in place whatever becomes of the run, as a log is.
    pub fn into_stream(mut self) -> io::Result<Box<dyn Write + Send>> {
        match self.old.take() {
            Some(OldContent::Replaced(old)) => old.empty(),
            _ => Ok(self.out),
        }
    }

    fn to(out: Box<dyn Write + Send>) -> Destination {
        Destination { out, is_terminal: false, has_colour: false, old: None, has_lock: true }
    }

    fn open_file(
        path: &Path,
        purpose: &str,
        force: bool,
        earlier: Option<(Role, Outdates)>,
    ) -> anyhow::Result<Destination> {
        if path.exists() && !path.is_file() {
            // A pipe or a device holds nothing to lose.
            let stream = File::options().write(true).open(path)?;
            return Ok(Destination { is_terminal: stream.is_terminal(), ..Destination::to(Box::new(stream)) });
        }
        let (mut file, lock) = hold(path)?;
        let (out, old): (Box<dyn Write + Send>, _) = if let Some((Role::Resumed, outdates)) = earlier {
            if StoredRun::has_byte_order_mark(path)? {
                let mut utf8 = Replacement::hidden(path)?;
                io::copy(&mut StoredRun::open(path)?, &mut utf8.file)?;
                utf8.commit(|| drop(file))?;
                file = hold(path)?.0;
            }
            (Box::new(file.try_clone()?), Some(OldContent::Updated(file, Update::open(path, outdates)?)))
        } else if file.metadata()?.len() == 0 {
            (Box::new(Marked::new(file, path, purpose)), None)
        } else {
            let is_ours = matches!(earlier, Some((Role::Gating, _))) || was_written_for(purpose, path)?;
            if !is_ours && !force {
                bail!("it is not an earlier output of this kind; choose another name, or replace it with --force");
            }
            // The new content waits beside the old, so a folder that takes no files must show before the work.
            tempfile::tempfile_in(folder_of(&waiting_file(path)))?;
            let earlier = earlier.filter(|_| is_ours).map(|(role, outdates)| (role == Role::Gating, outdates));
            (Box::new(io::sink()), Some(OldContent::Replaced(Replaced::new(file, path, purpose, earlier))))
        };
        Ok(Destination { old, has_lock: lock == Lock::Granted, ..Destination::to(out) })
    }
}

/// Opens or makes the file, and keeps every other plyforge from writing to it.
fn hold(path: &Path) -> anyhow::Result<(File, Lock)> {
    loop {
        let (file, lock) = open_as_only_writer(path)?;
        if lock == Lock::HeldByAnother {
            bail!("another plyforge is writing to it");
        }
        // The run that had the lock may have just put a new file in its place.
        if Handle::from_file(file.try_clone()?)? == Handle::from_path(path)? {
            return Ok((file, lock));
        }
    }
}

fn cannot_write(path: &Path) -> impl FnOnce() -> String {
    || format!("cannot write {}", path.display())
}

impl Permission {
    fn refuse_in_use(&self, is_output: impl Fn(&Path) -> bool) -> anyhow::Result<()> {
        let Some(input) = self.in_use.iter().find(|input| is_output(input)) else { return Ok(()) };
        bail!("the results would overwrite the input or other output {}; choose another name", input.display())
    }
}

/// Whether both name one regular file, or will once it is made.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let absolute = |path| std::path::absolute(path).ok();
    identity(one)
        .map_or_else(|| !one.exists() && absolute(one) == absolute(other), |file| identity(other) == Some(file))
}

/// Of a regular file, or of the one behind standard input for `-`. Opening a pipe would block, or take its data.
fn identity(path: &Path) -> Option<Handle> {
    if path.as_os_str() == "-" {
        return regular(Handle::stdin());
    }
    path.is_file().then(|| Handle::from_path(path))?.ok()
}

fn regular(handle: io::Result<Handle>) -> Option<Handle> {
    handle.ok().filter(|handle| handle.as_file().metadata().is_ok_and(|metadata| metadata.is_file()))
}
