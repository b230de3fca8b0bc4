//! The shape of the tree: imports run one way, and only one package has a program.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const CORE_LAYERS: [&str; 7] = ["chess", "notation", "reference", "frontier", "backend", "diagnosis", "api"];
const LAYERS: [&str; 9] = ["input", "gpu", "backend", "search", "engine", "jobs", "report", "api", "cli"];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

#[test]
fn each_folder_imports_only_from_those_above_it() {
    for (root, layers) in [("core/src", &CORE_LAYERS[..]), ("src", &LAYERS)] {
        for path in sources(Path::new(root)) {
            let Some(layer) = layers.iter().position(|layer| path.starts_with(Path::new(root).join(layer))) else {
                continue;
            };
            let text = fs::read_to_string(&path).unwrap();
            for other in &layers[layer + 1..] {
                assert!(!text.contains(&format!("crate::{other}")), "{} imports from {other}", path.display());
            }
        }
    }
}

/// The names that `text` takes from `prefix`, as in `prefix::Name` or `prefix::{Name, other::Name}`.
fn names_after<'a>(text: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    let first_word =
        |path: &'a str| path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    text.split(prefix).skip(1).flat_map(move |rest| {
        let group = rest.strip_prefix('{').map_or(first_word(rest), |group| group.split(';').next().unwrap());
        group.split(',').map(first_word)
    })
}

/// For each file or subfolder of `folder`, the siblings that it imports from, also through `mod.rs`.
fn sibling_imports(folder: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let index = fs::read_to_string(folder.join("mod.rs")).unwrap_or_default();
    let stem = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let members: Vec<PathBuf> = paths.filter(|path| !["mod", "tests"].contains(&stem(path).as_str())).collect();
    let owner = |name: &str| {
        let exports = |member: &String| names_after(&index, &format!("use {member}::")).any(|export| export == name);
        members.iter().map(|path| stem(path)).find(|member| member == name || exports(member))
    };
    let modules = folder.iter().map(|part| part.to_str().unwrap()).skip_while(|&part| part != "src").skip(1);
    let absolute = format!("crate::{}::", modules.collect::<Vec<_>>().join("::"));
    let imports = |member: &PathBuf| {
        let mut found = BTreeSet::new();
        for file in if member.is_dir() { sources(member) } else { vec![member.clone()] } {
            let text = fs::read_to_string(&file).unwrap();
            let text = Vec::from_iter(text.lines().filter(|line| !line.trim_start().starts_with("//"))).join("\n");
            let text = if file.to_str().unwrap().contains("tests") {
                ""
            } else {
                text.split("#[cfg(test)]\nmod tests {").next().unwrap()
            };
            let relative = (file == *member || file == member.join("mod.rs")).then(|| names_after(text, "super::"));
            found.extend(relative.into_iter().flatten().chain(names_after(text, &absolute)).filter_map(owner));
        }
        found.remove(&stem(member));
        (stem(member), found)
    };
    members.iter().map(imports).collect()
}

#[test]
fn the_files_of_a_folder_form_no_circle() {
    let files = ["core/src", "src"].into_iter().flat_map(|root| sources(Path::new(root)));
    let folders: BTreeSet<PathBuf> =
        files.filter(|file| file.ends_with("mod.rs")).map(|file| file.parent().unwrap().to_owned()).collect();
    let circles = folders.iter().filter_map(|folder| {
        let mut imports = sibling_imports(folder);
        // Whatever has no import left, or no importer, is in no circle.
        while let Some(name) = imports.keys().find(|name| {
            !imports[*name].iter().any(|other| imports.contains_key(other))
                || !imports.values().any(|names| names.contains(*name))
        }) {
            imports.remove(&name.clone());
        }
        (!imports.is_empty()).then(|| format!("{}: {imports:?}", folder.display()))
    });
    assert_eq!(circles.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_core_builds_few_crates() {
    let arguments = "tree --locked --offline --package plyforge-core --all-features --edges normal,build --prefix none";
    let tree = std::process::Command::new(env!("CARGO")).args(arguments.split(' ')).output().unwrap();
    let tree = String::from_utf8(tree.stdout).unwrap();
    let crates: BTreeSet<&str> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    assert!((2..=25).contains(&crates.len()), "{crates:#?}");
}

#[test]
fn the_reference_uses_no_fast_path() {
    for path in sources(Path::new("core/src/reference")).iter().filter(|path| !path.ends_with("tests.rs")) {
        let text = fs::read_to_string(path).unwrap();
        for name in ["attacks::", "legal_moves", "visit_moves", ".after(", "Bitboard", ".destinations("] {
            assert!(!text.contains(name), "{} uses {name}", path.display());
        }
    }
}

#[test]
fn cargo_install_finds_no_second_package() {
    let is_hidden = |path: &&PathBuf| path.iter().any(|part| part.to_string_lossy().starts_with('.'));
    let files = sources(Path::new("tests"));
    assert_eq!(files.iter().filter(|path| !is_hidden(path)).find(|path| path.ends_with("Cargo.toml")), None);
}
