//! Opening the place that results go to.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, bail};

use crate::report::output::Destination;

/// No path, or `-`, is standard output.
pub fn open(path: Option<&Path>, inputs: &[PathBuf]) -> anyhow::Result<Destination> {
    let Some(path) = path.filter(|path| path.as_os_str() != "-") else {
        // With `>>`, a run would read its own results without end.
        refuse_inputs(Path::new("/dev/stdout"), inputs)?;
        let is_terminal = io::stdout().is_terminal();
        return Ok(match AutoStream::choice(&io::stdout()) {
            ColorChoice::Never => Destination { out: Box::new(io::stdout()), is_terminal, has_colour: false },
            _ => Destination { out: Box::new(anstream::stdout()), is_terminal, has_colour: true },
        });
    };
    refuse_inputs(path, inputs)?;
    let file = File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Destination { is_terminal: file.is_terminal(), out: Box::new(file), has_colour: false })
}

fn refuse_inputs(output: &Path, inputs: &[PathBuf]) -> anyhow::Result<()> {
    let written = identity(output);
    for input in inputs {
        let read = identity(if input.as_os_str() == "-" { Path::new("/dev/stdin") } else { input });
        if written.is_some() && read == written || input == output && !output.exists() {
            bail!("the results would overwrite the input {}; choose another --output", input.display());
        }
    }
    Ok(())
}

/// What all the names of one regular file have in common.
#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|path| path.is_file())
}
