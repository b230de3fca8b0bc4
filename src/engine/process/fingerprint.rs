//! Telling one build of an engine from another, so that a stored result never speaks for code that has changed.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use super::launch::Launch;

/// The extensions of what a compiled program loads from its own folder,
const LIBRARIES: &str = "so dll dylib pyd jar nnue nn onnx";
/// and of what a script or a build tool may use.
const SOURCES: &str = "sh bash bat cmd ps1 py js mjs cjs ts wasm rb pl pm php lua jl r tcl ex exs erl beam lisp scm \
                       rkt clj hs ml java class kt scala cs fs go rs zig nim dart swift c cc cpp h hpp exe";
/// The words of a command that look for code in the working folder.
const PROJECT_TOOLS: &str =
    "-m cargo zig java gradle gradlew mvn sbt lein dotnet npm npx deno bun uv poetry cabal dune";
/// Those that start code in a container or on another machine.
const REMOTE_TOOLS: &str = "ssh plink wsl adb docker docker-compose podman kubectl apptainer singularity flatpak";
const PYTHONS: &str = "python pypy py python.exe python3.exe pypy3.exe py.exe";
/// A wrapper says what it starts within this many bytes.
const SCRIPT_OPENING: u64 = 4096;
/// A folder of builds is too large to read, so its larger files are told by their size and time.
const MOST_BYTES_READ: u64 = 1 << 20;
const MOST_FILES: usize = 100_000;

impl Launch {
    /// A hash of the files that the engine is told of, and of the code that it can find by itself.
    pub fn fingerprint(&self) -> String {
        let program = which::which(&self.command.program).unwrap_or_else(|_| self.command.program.clone().into());
        let arguments = Vec::from_iter(self.command.arguments.iter().flat_map(|word| paths_in(word)));
        let values = self.options.iter().filter_map(|option| option.value.as_deref());
        let settings = values.chain(self.init.iter().flat_map(|line| line.split_whitespace())).flat_map(paths_in);
        let named = [program.clone()].into_iter().chain(arguments.clone()).chain(settings);
        let named = Vec::from_iter(named.filter_map(|path| path.canonicalize().ok()).filter(|path| path.is_file()));

        let mut code = Code::default();
        code.add_libraries_beside(&program);
        // A script on the PATH may be a project's entry point, installed for editing.
        let is_installed = !self.command.program.contains(std::path::is_separator);
        if is_installed && arguments.is_empty() && script_opening(&program).is_some() {
            code.add_folder(Path::new("."));
        }
        code.add_word(Path::new(&self.command.program));
        for path in &arguments {
            if path.is_dir() { code.add_folder(path) } else { code.add_word(path) }
        }
        let Some(found) = code.into_files() else {
            // What cannot be told apart is never taken for the same.
            return hash_of(|hasher| _ = hasher.update(format!("{:?}", SystemTime::now()).as_bytes()));
        };
        hash_of(|hasher| {
            named.iter().for_each(|path| add_file(hasher, path, u64::MAX));
            for path in found.iter().filter(|path| !named.contains(path)) {
                hasher.update(path.file_name().unwrap_or_default().as_encoded_bytes());
                add_file(hasher, path, MOST_BYTES_READ);
            }
        })
    }
}

/// Where an engine's code may be. Its other files are left out, since logs and results change with every run.
#[derive(Default)]
struct Code {
    files: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
    is_remote: bool,
}

impl Code {
    /// One of the command, or of a script that it starts.
    fn add_word(&mut self, word: &Path) {
        if is_among(PROJECT_TOOLS, word.file_stem()) {
            self.add_folder(Path::new("."));
        }
        self.is_remote |= is_among(REMOTE_TOOLS, word.file_stem());
        self.add_python_packages(word);
        let Ok(path) = word.canonicalize() else { return };
        if !(is_code(&path) || is_executable(&path)) || !self.files.insert(path.clone()) {
            return;
        }
        self.add_libraries_beside(&path);
        let (Some(opening), Some(folder)) = (script_opening(&path), path.parent()) else { return };
        self.add_folder(folder);
        // The interpreter of the `#!` line is no part of the engine, but its packages are.
        let interpreter = opening.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default();
        interpreter.split_whitespace().for_each(|word| self.add_python_packages(Path::new(word)));
        let lines = opening.lines().filter(|line| !line.starts_with('#'));
        for word in lines.flat_map(|line| line.split([' ', '\t', '"', '\'', '=', ')', '}'])) {
            self.add_word(Path::new(word));
            self.add_word(&folder.join(word.trim_start_matches("%~dp0").trim_start_matches(['/', '\\'])));
        }
    }

    fn add_folder(&mut self, folder: &Path) {
        self.folders.extend(folder.canonicalize());
    }

    /// Only the interpreter knows where they are, after virtual environments, `PYTHONPATH` and `.pth` files.
    fn add_python_packages(&mut self, word: &Path) {
        if !is_among(PYTHONS, unversioned_name(word).file_name()) {
            return;
        }
        let ask = ["-X", "utf8", "-c", "import sys; print(*sys.path, sep=chr(10))"];
        let Ok(answer) = Command::new(word).args(ask).output() else { return };
        String::from_utf8_lossy(&answer.stdout).lines().for_each(|folder| self.add_folder(Path::new(folder)));
    }

    fn add_libraries_beside(&mut self, program: &Path) {
        let entries = program.canonicalize().and_then(|path| path.with_file_name("").read_dir());
        let beside = entries.into_iter().flatten().flatten().map(|entry| entry.path());
        self.files.extend(beside.filter(|path| is_library(path)));
    }

    /// None if the code is out of sight, or a folder is too large to go through.
    fn into_files(mut self) -> Option<BTreeSet<PathBuf>> {
        if self.is_remote {
            log::info!("engine: one build cannot be told from another in a container or on another machine");
            return None;
        }
        let is_shown = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        for folder in &self.folders {
            let tree = WalkDir::new(folder).min_depth(1).follow_links(true).into_iter().filter_entry(is_shown);
            let mut paths = tree.flatten().map(DirEntry::into_path);
            self.files.extend(paths.by_ref().take(MOST_FILES).filter(|path| is_code(path)));
            if paths.next().is_some() {
                log::info!("engine: {} holds too many files to tell one build from another", folder.display());
                return None;
            }
        }
        Some(self.files)
    }
}

/// A name may follow an option's `=`, or stand in a class path.
fn paths_in(word: &str) -> impl Iterator<Item = PathBuf> {
    let parts = word.split(['=', ':', ';']).filter(move |&part| part != word);
    [word].into_iter().chain(parts).map(PathBuf::from)
}

fn script_opening(path: &Path) -> Option<String> {
    let mut opening = Vec::new();
    File::open(path).and_then(|file| file.take(SCRIPT_OPENING).read_to_end(&mut opening)).ok()?;
    let is_script = opening.starts_with(b"#!") || is_among(SOURCES, path.extension()) && !opening.contains(&0);
    is_script.then(|| String::from_utf8_lossy(&opening).into_owned())
}

fn is_code(path: &Path) -> bool {
    match path.extension() {
        None => is_executable(path),
        extension => (is_among(SOURCES, extension) || is_library(path)) && path.is_file(),
    }
}

fn is_library(path: &Path) -> bool {
    is_among(LIBRARIES, unversioned_name(path).extension())
}

/// A version may end a name, as in `librules.so.1.2` and `python3.12`.
fn unversioned_name(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit()).into()
}

/// Windows would run any file that has an extension, a log included.
fn is_executable(path: &Path) -> bool {
    cfg!(unix) && which::which(path).is_ok()
}

fn is_among(words: &str, name: Option<&OsStr>) -> bool {
    name.is_some_and(|name| words.split(' ').any(|word| name.eq_ignore_ascii_case(word)))
}

fn hash_of(fill: impl FnOnce(&mut blake3::Hasher)) -> String {
    let mut hasher = blake3::Hasher::new();
    fill(&mut hasher);
    hasher.finalize().to_hex()[..16].to_owned()
}

fn add_file(hasher: &mut blake3::Hasher, path: &Path, most_bytes_read: u64) {
    let Some(metadata) = path.metadata().ok().filter(|metadata| metadata.is_file()) else { return };
    // A program may be run and not read.
    if metadata.len() > most_bytes_read
        || File::open(path).and_then(|file| hasher.update_reader(file).map(drop)).is_err()
    {
        hasher.update(format!("{} {:?}", metadata.len(), metadata.modified().ok()).as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::engine::process::CommandLine;

    /// Whether a change to `changed` makes another build of the command, whose files are in one new folder.
    fn tells(command: &str, changed: &str) -> bool {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
        };
        write("src/engine.py", "import rules\nopen('engine.log', 'a')");
        write("bin/engine.exe", "\0");
        write("scripts/perft.sh", "exec \"$(dirname \"$0\")/../bin/engine.exe\"");
        write("classes/Main.class", "\0");
        let words = command.split(' ').map(|word| match word.contains('/') {
            true => folder.path().join(word).display().to_string(),
            false => word.to_owned(),
        });
        let mut arguments = Vec::from_iter(words);
        let launch = Launch::from(CommandLine { program: arguments.remove(0), arguments });
        let before = launch.fingerprint();
        write(changed, "\0changed");
        launch.fingerprint() != before
    }

    #[test]
    fn code_that_an_engine_finds_by_itself_is_part_of_its_build() {
        for (command, changed) in [
            ("interpreter src/engine.py", "src/rules.py"),
            ("interpreter src/engine.py", "src/rules/castling.PY"),
            ("bin/engine.exe", "bin/Engine.dll"),
            ("bin/engine.exe", "bin/default.nnue"),
            ("bin/engine.exe", "bin/librules.so.1.2"),
            ("interpreter src/engine.py", "src/native/librules.so.1"),
            ("shell scripts/perft.sh", "bin/engine.exe"),
            ("shell scripts/perft.sh", "bin/librules.so"),
            ("machine -cp classes/ Main", "classes/rules/Castling.class"),
        ] {
            assert!(tells(command, changed), "{command}: {changed}");
        }
    }

    #[test]
    fn an_engine_that_is_out_of_sight_is_never_the_same_build() {
        for command in ["ssh host engine", "docker run -i engine", "sudo podman run -i engine", "WSL.exe engine"] {
            assert!(tells(command, "src/engine.log"), "{command}");
        }
    }

    #[test]
    fn logs_results_and_other_programs_are_not() {
        for (command, changed) in [
            ("interpreter src/engine.py", "src/engine.log"),
            ("interpreter src/engine.py", "src/engine.log.1"),
            ("interpreter src/engine.py", "src/run.json"),
            ("interpreter src/engine.py", "src/__pycache__/rules.pyc"),
            ("interpreter src/engine.py", "src/.git/hook.sh"),
            ("bin/engine.exe", "bin/other.exe"),
            ("bin/engine.exe", "bin/unbuilt.cpp"),
        ] {
            assert!(!tells(command, changed), "{command}: {changed}");
        }
    }
}
