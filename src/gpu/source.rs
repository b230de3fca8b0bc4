//! Joining WGSL files, and the constants that they share with the host, into one module.

use include_dir::{Dir, include_dir};

pub const WORKGROUP_SIZE: u32 = 64;

static SHADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");

/// A whole module: `constants` as `u32` declarations (they may override `WORKGROUP_SIZE`), then `text` with all that it imports. A line such as
/// `#import shared/bits leaf/axes` names files under `shaders/`, and each is taken once.
pub fn shader_source(constants: &[(&str, u32)], text: &str) -> String {
    let declare = |(name, value): &(&str, u32)| format!("const {name} = {value}u;\n");
    let default_size =
        constants.iter().all(|(name, _)| *name != "WORKGROUP_SIZE").then_some(&("WORKGROUP_SIZE", WORKGROUP_SIZE));
    let mut module: String = constants.iter().chain(default_size).map(declare).collect();
    append(text, &mut Vec::new(), &mut module);
    module
}

fn append<'a>(text: &'a str, taken: &mut Vec<&'a str>, module: &mut String) {
    for line in text.lines() {
        let Some(names) = line.strip_prefix("#import ") else {
            module.extend([line, "\n"]);
            continue;
        };
        for name in names.split_whitespace() {
            if !taken.contains(&name) {
                taken.push(name);
                // The name of a file that is not there stays, for the compiler to point at.
                let file = SHADERS.get_file(format!("{name}.wgsl")).and_then(|file| file.contents_utf8());
                append(file.unwrap_or(name), taken, module);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shader_imports_the_functions_that_it_calls() {
        let files: Vec<_> = SHADERS.dirs().flat_map(Dir::files).collect();
        let lines = files.iter().flat_map(|file| file.contents_utf8().unwrap().lines());
        let functions: Vec<&str> = lines.filter_map(|line| line.strip_prefix("fn ")?.split('(').next()).collect();
        assert!(functions.len() > 100);
        for file in files {
            let text = file.contents_utf8().unwrap();
            let module = shader_source(&[], text);
            let before_brackets = text.lines().flat_map(|line| line.split('(').rev().skip(1));
            let calls =
                before_brackets.filter_map(|part| part.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
            // The comment of replies.wgsl declares the three that its importer defines.
            for name in calls.filter(|name| functions.contains(name)) {
                assert!(module.contains(&format!("fn {name}(")), "{} calls {name}", file.path().display());
            }
        }
    }
}
