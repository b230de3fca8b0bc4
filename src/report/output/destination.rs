//! Opening the place that results go to. Nothing in it changes until there is a result.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, bail};
use same_file::Handle;

use crate::jobs::lock::{Lock, open_as_only_writer};
use crate::jobs::resume::Update;

pub struct Destination {
    pub out: Box<dyn Write + Send>,
    pub is_terminal: bool,
    pub has_colour: bool,
    pub old: Option<OldContent>,
}

/// What becomes of what the output file holds. The handle shares its position with [`Destination::out`].
pub enum OldContent {
    Replaced(File),
    Updated(File, Update),
}

impl Destination {
    /// No path, or `-`, is standard output. One of `inputs` is refused, and so is a file of a plan.
    pub fn open(path: Option<&Path>, inputs: &[PathBuf]) -> anyhow::Result<Destination> {
        let Some(path) = path.filter(|path| path.as_os_str() != "-") else {
            // With `>>`, a run would read its own results without end.
            let redirected = regular(Handle::stdout());
            refuse_inputs(inputs, |input| redirected.is_some() && identity(input) == redirected)?;
            let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
            let out: Box<dyn Write + Send> =
                if has_colour { Box::new(anstream::stdout()) } else { Box::new(io::stdout()) };
            return Ok(Destination { out, is_terminal: io::stdout().is_terminal(), has_colour, old: None });
        };
        refuse_inputs(inputs, |input| is_same_file(path, input))?;
        if belongs_to_a_plan(path) {
            bail!("{} is a file of a plan, and would be overwritten; choose another name", path.display());
        }
        let file =
            File::options().write(true).create(true).truncate(false).open(path).with_context(cannot_write(path))?;
        let has_content = file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0);
        let old = has_content.then(|| file.try_clone().map(OldContent::Replaced)).transpose()?;
        Ok(Destination { is_terminal: file.is_terminal(), out: Box::new(file), has_colour: false, old })
    }

    /// The same for a file that holds the run which is being resumed or compared with.
    pub fn update(path: &Path, inputs: &[PathBuf]) -> anyhow::Result<(Destination, Lock)> {
        let opened = Destination::open(Some(path), inputs)?;
        if !path.is_file() {
            return Ok((opened, Lock::Granted));
        }
        drop(opened);
        let (file, lock) = open_as_only_writer(path).with_context(cannot_write(path))?;
        if lock == Lock::HeldByAnother {
            bail!("cannot write {}: another plyforge is writing to it", path.display());
        }
        let update = Update::open(path).with_context(cannot_write(path))?;
        let (out, old) = (Box::new(file.try_clone()?), Some(OldContent::Updated(file, update)));
        Ok((Destination { out, is_terminal: false, has_colour: false, old }, lock))
    }
}

pub fn cannot_write(path: &Path) -> impl FnOnce() -> String {
    || format!("cannot write {}", path.display())
}

fn refuse_inputs(inputs: &[PathBuf], is_output: impl Fn(&Path) -> bool) -> anyhow::Result<()> {
    let Some(input) = inputs.iter().find(|input| is_output(input)) else { return Ok(()) };
    bail!("the results would overwrite the input or other output {}; choose another name", input.display())
}

/// Plans, units and results each name their format in their first bytes, wherever they were copied to.
fn belongs_to_a_plan(path: &Path) -> bool {
    let mut head = Vec::new();
    let _ = path.is_file().then(|| File::open(path)?.take(64).read_to_end(&mut head));
    let holds = |name: &str| memchr::memmem::find(&head, name.as_bytes()).is_some();
    head.starts_with(b"plyforge-unit ")
        || holds("\"format\"") && (holds("\"plyforge-plan\"") || holds("\"plyforge-result\""))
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
