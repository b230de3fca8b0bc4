//! The GPU backend and `devices`, as a user runs them.

#![cfg(feature = "gpu")]

mod common;

use common::{Run, command, corpus, plyforge, word};

/// Runs `line` with only these Vulkan drivers.
#[cfg(target_os = "linux")]
fn with_drivers(manifests: &str, line: &str) -> Run {
    Run::of(command(line).env("VK_ICD_FILENAMES", manifests).env("VK_DRIVER_FILES", manifests))
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_driver_there_is_advice_and_no_count() {
    let run = |line| with_drivers("/no/such/driver.json", line);
    let listed = run("devices").exits(0);
    assert!(listed.stdout.contains("No adapter was found") && listed.stdout.contains("VK_DRIVER_FILES is set"));
    assert_eq!(run("devices --self-test --format json").exits(3).summary()["adapters"], 0);

    let refused = run("perft -d 3 --backend gpu").exits(3);
    assert!(refused.stdout.is_empty() && refused.stderr.contains("plyforge devices"));
    assert!(run("perft -d 3").exits(0).stdout.contains("8902"));
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_every_adapter_passes_the_self_test() {
    let run = plyforge("devices --self-test --format json").exits(0);
    assert_eq!(run.summary()["failed"], 0);
    let first = &run.records()[0];
    assert_eq!((&first["index"], &first["self_test"]), (&0.into(), &"pass".into()));
    assert_eq!(first["checks"].as_array().unwrap().len(), 4);
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_an_adapter_is_chosen_by_name_or_refused() {
    let name = plyforge("devices --format json").records()[0]["name"].as_str().unwrap().to_owned();
    let part = shell_words::quote(&name[..4].to_uppercase()).into_owned();
    let run = plyforge(&format!("perft kiwipete -d 5 --divide --adapter {part} --format json")).exits(0);
    assert_eq!(run.records()[0]["nodes"], "193690690");
    assert!(run.summary()["device"].as_str().unwrap().contains(&name));

    let refused = plyforge("perft -d 1 --adapter 'no such card'").exits(3);
    assert!(refused.stderr.contains(&name));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_all_adapters_share_a_count() {
    // Under a second manifest, each driver's devices appear twice.
    let folder = tempfile::tempdir().unwrap();
    let mut manifests = Vec::new();
    for manifest in std::fs::read_dir("/usr/share/vulkan/icd.d").unwrap().map(Result::unwrap) {
        let copy = folder.path().join(manifest.file_name());
        std::fs::copy(manifest.path(), &copy).unwrap();
        manifests.extend([manifest.path(), copy].map(|path| path.display().to_string()));
    }
    let run = with_drivers(&manifests.join(":"), "perft -d 6 --adapter all --format json").exits(0);
    assert_eq!(run.records()[0]["nodes"], "119060324");
    let summary = run.summary();
    assert!(summary["software"] == false || summary["device"].as_str().unwrap().contains(" + "), "{summary}");
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_too_little_memory_names_the_flag() {
    let run = plyforge("perft -d 6 --backend gpu --memory 64K").exits(2);
    assert!(run.stderr.contains("--memory 1M"), "{}", run.stderr);
}

#[test]
#[ignore = "needs PLYFORGE_CORPUS"]
fn corpus_gpu_public_suites_pass_with_each_kernel() {
    let files = ["perft/perftsuite.epd", "perft/ethereal-fischer.epd"].map(|file| word(&corpus(file))).join(" ");
    for options in ["--kernel fills --max-nodes 2000000", "--kernel tables --no-merge --max-nodes 200000"] {
        let summary = plyforge(&format!("verify {files} --backend gpu {options} --format json")).exits(0).summary();
        assert!(summary["passed"].as_u64().unwrap() > 1000, "{summary}");
    }
}
