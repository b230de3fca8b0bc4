//! The shape of the tree: imports run one way, and there is one package.

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 12] =
    ["chess", "notation", "input", "reference", "frontier", "backend", "search", "uci", "jobs", "report", "api", "cli"];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

fn assert_no_import(folder: &str, forbidden: &[&str]) {
    for path in sources(&Path::new("src").join(folder)) {
        let text = fs::read_to_string(&path).unwrap();
        for other in forbidden {
            assert!(!text.contains(&format!("crate::{other}")), "{} imports from {other}", path.display());
        }
    }
}

#[test]
fn each_folder_imports_only_from_those_above_it() {
    for (index, folder) in LAYERS.iter().enumerate() {
        assert_no_import(folder, &LAYERS[index + 1..]);
    }
}

#[test]
fn the_reference_uses_no_fast_path() {
    for path in sources(Path::new("src/reference")).iter().filter(|path| !path.ends_with("tests.rs")) {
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
