//! The shape of the tree: imports run one way, and there is one package.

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
