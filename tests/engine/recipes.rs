//! The commands of the manual's recipes, in a shell.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::FAULTY_ENGINE;
use crate::common::{BINARY, Folder, Run, word};

const RECIPES: &str = include_str!("../../docs/recipes.md");

fn blocks(language: &str) -> Vec<&'static str> {
    RECIPES.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split("```").next().unwrap()).collect()
}

impl Folder {
    fn add_engine(&self, name: &str, arguments: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        self.write(name, &format!("#!/bin/sh\nexec {} {arguments}\n", word(&FAULTY_ENGINE)));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn shell(&self, script: &str) -> Run {
        let mut shell = assert_cmd::Command::new("/bin/sh");
        shell.env("PATH", Path::new(BINARY).parent().unwrap()).env("GITHUB_STEP_SUMMARY", "summary.md");
        Run::of(shell.args(["-c", script]).current_dir(&self.0))
    }
}

#[test]
fn each_way_to_find_a_bug_names_it() {
    let folder = Folder::new();
    folder.add_engine("my-engine", "--fault castle-through-check");
    let scripts = Vec::from_iter(blocks("sh").into_iter().filter(|script| script.contains("./my-engine")));
    assert_eq!(scripts.len(), 3);
    for line in scripts.concat().lines() {
        assert!(folder.shell(line).exits(1).stdout.contains("castling through check"), "{line}");
    }
}

#[test]
fn the_workflow_passes_a_sound_engine_and_stops_one_that_solves_too_little_or_loses_too_much() {
    let workflow = blocks("yaml")[0].replace("\n          --", " --");
    let steps = Vec::from_iter(workflow.lines().filter_map(|line| Some(&line[line.find(" plyforge ")?..])));
    assert_eq!(steps.len(), 4);
    let folder = Folder::new();
    folder.add_engine("engine", "");
    folder.add_engine("base/engine", "");
    fs::create_dir(folder.path("tests")).unwrap();
    // The test engine plays its first legal move.
    let suite = |best| format!("6k1/5ppp/8/8/8/8/8/R3K3 w - - bm {best};\n");
    folder.write("tests/wac.epd", &suite("Ra2"));
    for step in &steps {
        folder.shell(step).exits(0);
    }
    assert!(folder.read("summary.md").contains("100.0%"));
    folder.write("tests/wac.epd", &suite("Ra8#"));
    folder.shell(steps[2]).exits(0);
    assert!(folder.shell(steps[3]).exits(1).stderr.contains("under --min-score"));

    // The new engine miscounts eleven records, which leaves it over --min-score.
    let promotion = "4k3/P7/8/8/8/8/8/4K3 w - - ;D1 9\n";
    folder.write("tests/wac.epd", &[promotion.repeat(11), suite("Ra2").repeat(40)].concat());
    folder.shell(steps[2]).exits(0);
    folder.add_engine("engine", "--fault underpromotion");
    assert!(folder.shell(steps[3]).exits(1).stderr.contains("--max-lost"));
}
