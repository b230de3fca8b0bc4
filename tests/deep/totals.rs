//! However a count is cut, it adds up to the direct count.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use crate::common::{plyforge, word};
use crate::{Job, PERFT_5, name, reseal, units};

#[test]
fn the_merged_divide_is_the_direct_one() {
    let cases = [
        ("startpos -d 5", "--units 50"),
        ("kiwipete -d 4", "--units 7 --ply 3"),
        ("position3 -d 7", ""),
        ("position4 -d 3", "--ply 3"),
        ("position5 --moves 'O-O' -d 2", "--units 300"),
        ("'bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - 2 9' -d 5", "--units 1"),
        ("'1r2k2r/8/8/8/8/8/8/1R2K2R w HBhb - 0 1' -d 5", "--memory 4K"),
        ("'kBQQQQQQ/BR5Q/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1' -d 1", ""),
        ("'7k/5Q2/6K1/8/8/8/8/8 b - - 0 1' -d 6", ""),
        ("startpos -d 0", ""),
    ];
    for (question, options) in cases {
        let job = Job::split(&format!("{question} {options}"));
        job.run("work").exits(0);
        let direct = plyforge(&format!("perft {question} --divide --format json")).exits(0).records();
        let merged = job.run("merge --format json").exits(0).records();
        for field in ["fen", "depth", "nodes", "divide"] {
            assert_eq!(merged[0][field], direct[0][field], "{question} {options}");
        }
    }
}

#[test]
fn a_plan_holds_each_distinct_position_once_and_is_the_same_on_any_machine() {
    let plan =
        |threads| Job::empty().run(&format!("split -d 7 --units 30 --threads {threads} --format json --dir")).records();
    let record = &plan(1)[0];
    assert_eq!((&record["ply"], &record["positions"], &record["units"]), (&4.into(), &72_078.into(), &30.into()));
    assert_eq!(record["paths"], "197281");
    assert_eq!(record["plan"], plan(3)[0]["plan"]);
}

#[test]
fn a_plan_is_the_same_in_memory_and_through_the_disk() {
    let plan = |memory: &str, uses_disk: bool| {
        let job = Job::empty();
        let options = format!("--memory {memory} --threads 2 --scratch {}", word(&job.path("scratch")));
        let run = job.run(&format!("split -d 8 --ply 5 --units 9 {options} --format json --dir")).exits(0);
        assert_eq!(run.stderr.contains("go to disk"), uses_disk, "{run:?}");
        run.records()[0]["plan"].as_str().unwrap().to_owned()
    };
    assert_eq!(plan("14M", true), plan("1G", false));
}

#[test]
fn without_the_disk_a_plan_stops_at_the_ply_that_fits() {
    let little = "split -d 8 --memory 11M --threads 2 --scratch-limit 0";
    assert!(Job::empty().run(&format!("{little} --dir")).exits(0).stdout.starts_with("Ply 4: 72078 "));
    assert!(Job::empty().run(&format!("{little} --ply 5 --dir")).exits(2).stderr.contains("lower --ply"));
}

#[test]
fn without_the_divide_there_is_only_a_total() {
    let job = Job::split("-d 5 --no-divide");
    job.run("work").exits(0);
    assert_eq!(job.run("merge").exits(0).stdout, PERFT_5);
    assert!(job.run("perft -d 5 --divide --checkpoint").exits(2).stderr.contains("--no-divide"));
}

#[test]
fn ranges_and_shards_take_their_units_and_skip_what_is_done() {
    let job = Job::split("-d 5 --units 10");
    assert_eq!(units(&job.run("work --range 2-4 --format json").exits(0)), [2, 3, 4]);
    assert_eq!(units(&job.run("work --shard 3/3 --format json").exits(0)), [0, 6, 9]);
    assert_eq!(units(&job.run("work --shard 1/3 --range 5- --format json").exits(0)), [7]);
    assert!(job.run("work --range 10").exits(2).stderr.contains("10 units"));
    assert!(job.run("work").exits(0).stdout.ends_with("10 units: 3 counted, 7 already done\n"));
    assert!(job.run("merge").exits(0).stdout.ends_with(PERFT_5));
}

/// Paths by ply over every distinct position, with an outside move generator.
fn outside_count(fen: &str, depth: u8) -> u128 {
    let mut level = HashMap::from([(fen.parse::<cozy_chess::Board>().unwrap(), 1u128)]);
    for _ in 0..depth {
        let mut next = HashMap::new();
        for (board, paths) in level {
            board.generate_moves(|moves| {
                for played in moves {
                    let mut child = board.clone();
                    child.play_unchecked(played);
                    child.set_halfmove_clock(0);
                    *next.entry(child).or_default() += paths;
                }
                false
            });
        }
        level = next;
    }
    level.values().sum()
}

const KINGS: &str = "8/8/4k3/8/8/4K3/8/8 w - - 0 1";

#[test]
fn sums_and_single_weights_pass_64_bits() {
    for (depth, least) in [(24, 1 << 64), (36, 1 << 90)] {
        let right = outside_count(KINGS, depth);
        assert!(right > least, "{right}");
        let job = Job::split(&format!("'{KINGS}' -d {depth}"));
        job.run("work").exits(0);
        assert_eq!(job.run("merge --format json").exits(0).records()[0]["nodes"], right.to_string());
    }
}

#[test]
fn a_count_past_128_bits_is_an_error() {
    let run = Job::empty().run(&format!("perft '{KINGS}' -d 60 --checkpoint")).exits(2);
    assert!(run.stderr.contains("2^128") && run.stdout.is_empty(), "{run:?}");
}

/// A copy of a plan in three units, of which the first two are done.
fn stored_job(version: &str) -> Job {
    let (fixture, job) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/deep").join(version), Job::empty());
    fs::copy(fixture.join("plan.json"), job.path("plan.json")).unwrap();
    for folder in ["units", "results"] {
        fs::create_dir(job.path(folder)).unwrap();
        for file in fs::read_dir(fixture.join(folder)).unwrap().map(|entry| entry.unwrap().path()) {
            fs::copy(&file, job.path(folder).join(name(&file))).unwrap();
        }
    }
    job
}

#[test]
fn a_folder_in_format_1_is_finished_and_restored() {
    let job = stored_job("v1");
    assert!(job.run("perft kiwipete -d 4 --stats --checkpoint").exits(2).stderr.contains("without statistics"));
    assert_eq!(units(&job.run("work --format json").exits(0)), [2]);
    assert_eq!(job.run("merge --format json").exits(0).records()[0]["nodes"], "4085603");
    job.run("split kiwipete -d 4 --dir").exits(0);
}

#[test]
fn a_folder_in_format_2_is_finished_and_restored() {
    let job = stored_job("v2");
    assert_eq!(units(&job.run("work --format json").exits(0)), [2]);
    let direct = plyforge("perft position4 -d 4 --stats --divide --format json").exits(0).records();
    assert_eq!(job.run("merge --format json").exits(0).records(), direct);
    job.run("split position4 -d 4 --stats --dir").exits(0);
}

#[test]
fn statistics_in_units_are_those_of_a_direct_count() {
    for depth in ["0", "1", "2", "3", "5", "1-4"] {
        for options in ["--stats", "--stats --divide"] {
            let command = format!("perft position4 -d {depth} {options} --format json");
            let kept = Job::empty().run(&format!("{command} --checkpoint")).exits(0).records();
            assert_eq!(kept, plyforge(&command).exits(0).records(), "{command}");
        }
    }
    Job::empty().run("split -d 3 --ply 3 --stats --dir").exits(2);
}

#[test]
fn results_that_differ_only_in_a_statistic_or_lack_them_give_no_total() {
    let job = Job::split("position4 --depth 3 --stats --no-divide --units 2");
    job.run("work").exits(0);
    let (result, other) = (&job.files("results")[0], job.path("results/other.json"));
    reseal(result, &other, |result| result["stats"][0][11] = "1".into());
    job.run("merge").exits(3);
    reseal(result, &other, |result| result["stats"] = serde_json::Value::Null);
    assert!(job.run("merge").exits(2).stderr.contains("statistics are not the plan's"));
}

#[test]
fn merge_names_each_backend_once() {
    let job = Job::finished();
    let result = &job.files("results")[0];
    reseal(result, result, |result| result["backend"] = "cpu + gpu".into());
    assert_eq!(job.run("merge --format json").exits(0).summary()["backend"], "cpu + gpu");
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_results_confirm_those_of_the_cpu() {
    let job = Job::finished();
    assert_eq!(job.run("work --confirm all --backend gpu --format json").exits(0).records().len(), 6);
    let merged = job.run("merge --confirm all").exits(0);
    assert!(merged.stdout.ends_with(PERFT_5) && merged.stderr.contains("cpu + gpu"), "{merged:?}");
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_every_backend_gives_a_unit_the_same_branches() {
    let direct = plyforge("perft position3 -d 6 --divide --format json").exits(0).records();
    for ply in [2, 4] {
        for options in ["--backend gpu", "--backend hybrid", "--backend reference", "--cross-check full", "--no-merge"]
        {
            let job = Job::split(&format!("position3 -d 6 --ply {ply} --units 2"));
            job.run(&format!("work {options}")).exits(0);
            let merged = job.run("merge --format json").exits(0).records();
            assert_eq!(merged[0]["divide"], direct[0]["divide"], "{ply} {options}");
        }
    }
}
