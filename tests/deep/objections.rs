//! `merge` gives no total over results that are missing, damaged, foreign or in conflict.

use std::fs;

use serde_json::json;

use crate::{Job, PERFT_5, name, reseal, units};

/// Standard error of a merge that must give no total in any format.
#[track_caller]
fn objections(job: &Job, options: &str, status: i32) -> String {
    let json = job.run(&format!("merge {options} --format json")).exits(status);
    assert!(json.records().is_empty() && json.summary()["complete"] == false, "{json:?}");
    let text = job.run(&format!("merge {options} --format text")).exits(status);
    assert_eq!(text.stdout, "");
    text.stderr
}

#[test]
fn missing_units_are_named() {
    let job = Job::split("-d 5 --units 6");
    job.run("work --range 3-4").exits(0);
    assert!(objections(&job, "", 2).contains("missing units: 0-2, 5;"));
    assert_eq!(job.run("merge --format json").summary()["missing"], json!([0, 1, 2, 5]));
}

#[test]
fn damaged_results_are_named_and_counted_again() {
    let job = Job::finished();
    let files = job.files("results");
    let text = |index: usize| fs::read_to_string(&files[index]).unwrap();
    fs::write(&files[0], "").unwrap();
    fs::write(&files[1], &text(1)[..200]).unwrap();
    fs::write(&files[2], text(2).replacen("\n    \"", "\n    \"1", 1)).unwrap();
    reseal(&files[3], &files[3], |result| result["unit"] = 6.into());
    reseal(&files[4], &files[4], |result| result["nodes"] = json!(["1"]));
    let stderr = objections(&job, "", 2);
    assert!(files[..5].iter().all(|file| stderr.contains(&format!("damaged result {}", file.display()))), "{stderr}");

    assert_eq!(units(&job.run("work --format json").exits(0)), [0, 1, 2, 3, 4]);
    assert_eq!(job.files("rejected").len(), 5);
    assert!(job.run("merge").exits(0).stdout.ends_with(PERFT_5));
}

#[test]
fn a_foreign_result_is_named_even_beside_a_full_set() {
    let (job, other) = (Job::finished(), Job::split("-d 4 --units 6"));
    other.run("work --range 0").exits(0);
    fs::copy(&other.files("results")[0], job.path("results/stray.json")).unwrap();
    assert!(objections(&job, "", 2).contains("stray.json: it belongs to plan"));
    assert_eq!(job.run("merge --format json").summary()["rejected"][0]["flaw"], "foreign");
    job.run("work").exits(0);
    job.run("merge").exits(0);

    fs::write(job.path("results/stray.json"), "{}").unwrap();
    job.run("work").exits(0);
    assert_eq!(fs::read(job.path("rejected/stray.json")).unwrap(), fs::read(&other.files("results")[0]).unwrap());
    assert_eq!(job.files("rejected").len(), 2);
}

#[test]
fn equal_duplicates_are_counted_once_and_unequal_ones_conflict() {
    let job = Job::finished();
    let (original, copy) = (&job.files("results")[2], job.path("results/copy.json"));
    fs::copy(original, &copy).unwrap();
    assert!(job.run("merge").exits(0).stdout.ends_with(PERFT_5));

    // The same total, but another divide.
    reseal(original, &copy, |result| result["nodes"].as_array_mut().unwrap().swap(0, 9));
    let stderr = objections(&job, "", 3);
    assert!(["conflicting results for unit 2", "copy.json", name(original)].iter().all(|part| stderr.contains(part)));
    job.run("work").exits(0);
    objections(&job, "", 3);
}

#[test]
fn confirming_takes_a_second_backend() {
    let job = Job::finished();
    assert!(objections(&job, "--confirm all", 2).contains("unconfirmed units: 0-5"));
    assert!(job.run("work --confirm all --backend cpu --threads 1").exits(2).stderr.contains("another --backend"));

    let sample = job.run("merge --confirm 30% --format json").summary()["unconfirmed"].clone();
    assert_eq!(json!(units(&job.run("work --confirm 30% --backend reference --format json").exits(0))), sample);
    assert_eq!(job.run("merge --confirm 30% --format json").exits(0).summary()["confirmed"], 2);
    objections(&job, "--confirm all", 2);

    assert_eq!(units(&job.run("work --confirm all --backend reference --format json").exits(0)).len(), 4);
    assert!(job.run("merge --confirm all").exits(0).stdout.ends_with(PERFT_5));
}

#[test]
fn confirming_catches_a_wrong_result_whose_checksum_is_right() {
    let job = Job::finished();
    let file = &job.files("results")[1];
    reseal(file, file, |result| result["nodes"][0] = "7".into());
    assert!(job.run("work --range 1 --confirm all --backend reference").exits(3).stderr.contains("conflicting"));
    objections(&job, "", 3);
}

#[test]
fn a_damaged_unit_spares_the_others_and_split_restores_it() {
    let job = Job::split("-d 5 --units 6");
    fs::copy(job.path("units/000000.unit"), job.path("units/000001.unit")).unwrap();
    let run = job.run("work --format json").exits(2);
    assert!(run.stderr.contains("000001.unit is missing or damaged"));
    assert_eq!(units(&run), [0, 2, 3, 4, 5]);
    job.run("split -d 5 --dir").exits(0);
    assert_eq!(units(&job.run("work --format json").exits(0)), [1]);
    assert!(job.run("merge").exits(0).stdout.ends_with(PERFT_5));
}

#[test]
fn a_unit_that_goes_wrong_after_some_positions_gets_no_result() {
    let job = Job::split("-d 6 --ply 4 --units 2");
    let (plan, unit) = (job.path("plan.json"), job.path("units/000000.unit"));
    let mut bytes = fs::read(&unit).unwrap();
    bytes.pop();
    fs::write(&unit, &bytes).unwrap();
    reseal(&plan, &plan, |plan| plan["units"][0] = blake3::hash(&bytes).to_string().into());
    let run = job.run("work --memory 1M --format json").exits(2);
    assert!(run.stderr.contains("unit 0 is not a list of valid positions"), "{run:?}");
    assert_eq!((units(&run), job.files("results").len()), (vec![1], 1));
}

#[test]
fn a_folder_keeps_its_plan() {
    let job = Job::finished();
    let stored = || job.files("units").iter().map(|unit| fs::read(unit).unwrap()).collect::<Vec<_>>();
    let before = stored();
    for other in [
        "split -d 6 --dir",
        "split -d 5 --no-divide --dir",
        "split -d 5 --ply 3 --dir",
        "split -d 5 --units 7 --dir",
        "perft kiwipete -d 5 --checkpoint",
    ] {
        assert!(job.run(other).exits(2).stderr.contains("holds another plan"), "{other}");
    }
    assert_eq!(stored(), before);
    assert!(job.run("merge").exits(0).stdout.ends_with(PERFT_5));
}

#[test]
fn a_plan_that_is_absent_edited_or_too_new_is_refused() {
    assert!(Job::empty().run("merge").exits(2).stderr.contains("has no plan.json"));
    let job = Job::finished();
    let (plan, result) = (job.path("plan.json"), &job.files("results")[0]);
    reseal(result, result, |result| result["version"] = 3.into());
    assert!(job.run("work").exits(2).stderr.contains("needs a later plyforge"));
    assert!(result.exists());

    fs::write(&plan, fs::read_to_string(&plan).unwrap().replace("\"depth\": 5", "\"depth\": 6")).unwrap();
    assert!(job.run("merge").exits(2).stderr.contains("checksum is wrong"));
    reseal(&plan, &plan, |plan| plan["ply"] = 9.into());
    assert!(job.run("work").exits(2).stderr.contains("out of range"));
}
