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

    let alone = run("perft -d 5 --backend hybrid --format json").exits(0);
    assert_eq!(alone.records()[0]["nodes"], "4865609");
    assert_eq!(alone.stderr.matches("warning: no GPU adapter was found").count(), 1, "{}", alone.stderr);
    let shares = &alone.summary()["shares"];
    assert_eq!((&shares[0]["backend"], &shares[0]["share"], shares.get(1)), (&"cpu".into(), &1.0.into(), None));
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
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_hybrid_names_each_part_and_its_share() {
    let run = plyforge("perft -d 7 --backend hybrid --threads 1 --format json").exits(0);
    assert_eq!(run.records()[0]["nodes"], "3195901860");
    let summary = run.summary();
    let [cpu, gpu] = &summary["shares"].as_array().unwrap()[..] else { panic!("{summary}") };
    assert_eq!(
        (&summary["backend"], &cpu["backend"], &gpu["backend"]),
        (&"cpu + gpu".into(), &"cpu".into(), &"gpu".into())
    );
    assert!((cpu["share"].as_f64().unwrap() + gpu["share"].as_f64().unwrap() - 1.0).abs() < 1e-9);
    assert!(run.stderr.contains("%, gpu "), "{}", run.stderr);
    plyforge("perft -d 1 --backend hybrid --adapter 'no such card'").exits(3);
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_verbose_says_what_was_chosen_and_changes_no_result() {
    let line = "perft '4k3/8/8/8/8/8/8/4K3 w - - 0 1' -d 40 --backend gpu --memory 4M --threads 16";
    let (quiet, verbose) = (plyforge(line).exits(0), plyforge(&format!("{line} -v")).exits(0));
    assert!(quiet.stdout == verbose.stdout && quiet.stdout.contains("1362487114548666224701972370664055"));
    for part in ["of the 16 threads", "] opening ", "workgroups of", " is ready after ", "] handing out ", " parcels "]
    {
        assert!(verbose.stderr.contains(part) && !quiet.stderr.contains(part), "{part}: {}", verbose.stderr);
    }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_the_report_is_one_page_with_no_name_in_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("card.md");
    let mut report = command(&format!("devices --report {} --size tiny", word(&path)));
    Run::of(report.env("USER", "someone-private").env("HOSTNAME", "somewhere-private")).exits(0);
    let page = std::fs::read_to_string(&path).unwrap();
    for part in
        ["| merging | pass |", "| position3 | ", "gpu-fills", "gpu-tables", "hybrid", "Merged:", "Time by stage"]
    {
        assert!(page.contains(part), "{part}: {page}");
    }
    assert!(page.contains("] handing out ") && page.contains(" is ready after "), "{page}");
    assert!(!page.contains("-private") && !page.contains(folder.path().to_str().unwrap()) && !page.contains("FAIL"));
}

#[test]
#[ignore = "needs PLYFORGE_CORPUS"]
fn corpus_gpu_public_suites_pass_with_each_kernel() {
    let files = ["perft/perftsuite.epd", "perft/ethereal-fischer.epd"].map(|file| word(&corpus(file))).join(" ");
    for options in [
        "--backend gpu --kernel fills --max-nodes 2000000",
        "--backend gpu --kernel tables --no-merge --max-nodes 200000",
        "--backend hybrid --max-nodes 5000000",
    ] {
        let summary = plyforge(&format!("verify {files} {options} --format json")).exits(0).summary();
        assert!(summary["passed"].as_u64().unwrap() > 1000, "{summary}");
    }
}
