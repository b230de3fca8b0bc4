//! `plyforge perft`, as a user runs it.

mod common;

use common::{KIWIPETE, START, corpus, plyforge};
use serde_json::{Value, json};

/// FEN, the rest of the command line, the count, and part of the warning if there is one.
const CASES: [(&str, &str, u64, Option<&str>); 15] = [
    ("8/8/8/K2pP2r/8/8/8/7k w - d6 0 1", "-d 3", 528, None),
    ("8/8/8/1k6/3Pp3/8/8/4KQ2 b - d3 0 1", "-d 3", 711, Some("unreachable")),
    ("rnbqk1nr/bb3p1p/1q2r3/2pPp3/3P4/7P/1PP1NpPP/R1BQKBNR w KQkq c6 0 1", "-d 1", 2, Some("unreachable")),
    ("1k1q1r2/8/8/6n1/8/5Kq1/8/8 w - - 0 1", "-d 3", 177, Some("unreachable")),
    ("Qr1krb2/1bpp2pp/4q2n/pp2pp2/4PP2/2P3P1/PP1P3P/NRBKRB1N b Beb - 0 1", "-d 1", 42, None),
    ("4k3/8/8/8/8/8/8/4RRK1 b F - 0 1", "-d 4", 4908, None),
    ("r2k3r/8/8/8/8/8/8/4K3 b kq - 0 1", "-d 3 --castling standard", 2979, Some("dropped")),
    ("r2k3r/8/8/8/8/8/8/4K3 b kq - 0 1", "-d 3", 3211, Some("--castling standard")),
    ("4k3/8/8/8/8/8/8/4K2R w KQ - 0 1", "-d 3", 1197, Some("dropped")),
    ("b3k2r/5p2/4p3/1p5p/6p1/2PR2P1/BP3qNP/6QK b k - 2 28", "-d 3", 29573, None),
    (KIWIPETE, "-d 4", 4_085_603, None),
    ("3Q4/1Q4Q1/4Q3/2Q4R/Q4Q2/3Q4/1Q4Rp/1K1BBNNk w - - 0 1", "-d 1", 218, None),
    ("kBQQQQQQ/BR5Q/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1", "-d 1", 270, Some("material")),
    ("rnbqkbnr/pppp2pp/5p2/3Pp3/8/8/PPP1PPPP/RNBQKBNR w KQkq e5 0 1", "-d 1", 29, Some("en passant")),
    ("rnbqkbnr/pppppppp/8/8/P7/8/1PPPPPPP/RNBQKBNR w KQkq a3 0 1", "-d 2", 419, Some("en passant")),
];

fn assert_cases(backend: &str) {
    for (fen, arguments, nodes, warning) in CASES {
        let run = plyforge(&format!("perft '{fen}' {arguments} --backend {backend}")).exits(0);
        assert_eq!(run.stdout, format!("Nodes searched: {nodes}\n"), "{fen}");
        assert_eq!(run.stderr.contains("warning"), warning.is_some(), "{fen}: {}", run.stderr);
        assert!(run.stderr.contains(warning.unwrap_or_default()), "{fen}: {}", run.stderr);
        assert!(run.stderr.contains(&format!("{backend} on ")), "{}", run.stderr);
    }
}

#[test]
fn edge_cases_hold_on_the_host() {
    assert_cases("cpu");
    assert_cases("reference");
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_edge_cases_hold() {
    assert_cases("gpu");
}

#[test]
fn divide_is_written_as_stockfish_writes_it() {
    let run = plyforge("perft '4k3/8/8/8/8/8/8/4K2R w K -' --moves 'Rh2 e8d8 Rh1 Ke8' -d 1 --divide").exits(0);
    assert!(run.stdout.starts_with("e1d1: 1\ne1d2: 1\ne1e2: 1\ne1f1: 1\ne1f2: 1\nh1f1: 1\n"), "{}", run.stdout);
    assert!(run.stdout.ends_with("h1h8: 1\n\nNodes searched: 14\n"), "{}", run.stdout);
}

#[test]
fn castling_is_king_takes_rook_only_in_chess960() {
    let divide = |arguments: &str| plyforge(&format!("perft {arguments} -d 1 --divide")).exits(0).stdout;
    assert!(divide("kiwipete").contains("e1g1: 1\n"));
    assert!(divide("kiwipete --castling chess960").contains("e1h1: 1\n"));
    assert!(divide("'4k3/8/8/8/8/8/8/5K1R w H -'").contains("f1g1: 1\nf1g2: 1\nf1h1: 1\n"));
}

#[test]
fn json_has_counts_as_strings_and_a_summary() {
    let run = plyforge("perft -d 3 --divide --unique --format json --backend cpu").exits(0);
    let record = &run.records()[0];
    assert_eq!([&record["fen"], &record["depth"], &record["nodes"]], [&json!(START), &json!(3), &json!("8902")]);
    assert_eq!([&record["divide"]["e2e4"], &record["unique"]], ["600", "5362"]);
    let summary = run.summary();
    assert_eq!(summary["backend"], "cpu");
    assert!(summary["device"].is_string() && summary["seconds"].is_f64());
}

#[test]
fn depth_runs_from_0_to_64() {
    assert_eq!(plyforge("perft -d 0").exits(0).stdout, "Nodes searched: 1\n");
    assert_eq!(plyforge("perft -d 0 --divide").exits(0).stdout, "\nNodes searched: 1\n");
    assert_eq!(plyforge("perft '7k/5Q2/6K1/8/8/8/8/8 b - -' -d 64").exits(0).stdout, "Nodes searched: 0\n");
    for depth in ["65", "256", "99999999999999999999", "=-1"] {
        assert!(plyforge(&format!("perft -d{depth}")).exits(2).stderr.contains("0 to 64"));
    }
}

#[test]
fn a_count_beyond_2_to_the_128_is_refused() {
    let run = plyforge("perft 'k7/8/8/8/8/8/8/7K w - -' -d 64 --backend cpu").exits(2);
    assert!(run.stdout.is_empty() && run.stderr.contains("2^128"), "{run:?}");
}

#[test]
fn bad_positions_and_moves_are_refused_with_every_reason() {
    let stderr = plyforge("perft 'P7/8/8/8/8/8/8/KK6 w - -' -d 1").exits(2).stderr;
    for reason in ["white has 2 kings", "black has no king", "back rank"] {
        assert!(stderr.contains(reason), "{stderr}");
    }
    assert!(plyforge("perft --moves 'e4 e4' -d 1").exits(2).stderr.contains("e4"));
    plyforge("perft '4k3/8/8/8/8/8/8/4K2R w KQ -' -d 1 --strict").exits(2);
}

#[test]
fn the_gpu_backend_fails_without_an_adapter() {
    let mut command = common::command("perft -d 3 --backend gpu --adapter 'no such card'");
    assert!(common::Run::of(&mut command).exits(3).stdout.is_empty());
}

#[test]
fn mates_are_counted_apart_from_double_checks() {
    let stats = plyforge("perft kiwipete -d 5 --stats --format json").exits(0).records()[0]["stats"].clone();
    assert_eq!([&stats["double_checks"], &stats["checks"], &stats["checkmates"]], ["2637", "3309887", "30171"]);
    assert_eq!([&stats["captures"], &stats["en_passant"], &stats["discovered_checks"]], ["35043416", "73365", "19883"]);
}

#[test]
fn a_level_beyond_memory_goes_to_disk_or_says_why_not() {
    let folder = tempfile::tempdir().unwrap();
    let (scratch, file) = (folder.path().join("scratch"), folder.path().join("file"));
    std::fs::write(&file, "kept").unwrap();
    let cases = [
        (&scratch, "1G", Some("go to disk")),
        (&scratch, "1K", Some("warning: the --scratch-limit")),
        (&scratch, "0", None),
        (&file, "1G", Some("warning: cannot write to the scratch folder")),
    ];
    for (dir, limit, told) in cases {
        let options = format!("--memory 13M --threads 2 --scratch {} --scratch-limit {limit}", common::word(dir));
        let run = plyforge(&format!("perft -d 6 --unique --backend cpu {options}")).exits(0);
        assert_eq!(run.stdout, "Nodes searched: 119060324\nDistinct positions: 9417681\n");
        assert_eq!(run.stderr.lines().count(), 1 + usize::from(told.is_some()), "{run:?}");
        assert!(run.stderr.contains(told.unwrap_or_default()), "{run:?}");
    }
    assert_eq!(std::fs::read_dir(scratch).unwrap().count(), 0);
    assert_eq!(std::fs::read(file).unwrap(), b"kept");
}

/// `/proc` stands for a disk with no free space.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_scratch_limit_that_nobody_gave_names_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        (std::path::Path::new("/proc"), "", "half of the free space in the scratch folder /proc is too little"),
        (folder.path(), "ulimit -f 1;", "the largest file that `ulimit -f` allows"),
    ];
    for (scratch, cap, told) in cases {
        let script = format!(r#"{cap} "$0" perft -d 6 --unique --backend cpu --memory 13M --threads 2 --scratch "$1""#);
        let run = std::process::Command::new("sh").args(["-c", &script, common::BINARY]).arg(scratch).output().unwrap();
        assert_eq!(run.stdout, b"Nodes searched: 119060324\nDistinct positions: 9417681\n");
        let stderr = String::from_utf8(run.stderr).unwrap();
        assert!(stderr.contains(told) && !stderr.contains("--scratch-limit"), "{stderr}");
    }
}

#[test]
fn a_killed_count_leaves_no_scratch_file() {
    use std::io::BufRead;

    let folder = tempfile::tempdir().unwrap();
    let mut command = std::process::Command::new(common::BINARY);
    command.args("perft -d 8 --backend cpu --threads 2 --memory 12M --scratch".split(' ')).arg(folder.path());
    let mut doomed = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    let told = std::io::BufReader::new(doomed.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    doomed.kill().unwrap();
    doomed.wait().unwrap();
    assert!(told.contains("go to disk"), "{told}");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

/// The Grand Chess Tree splits checks and mates more finely.
fn assert_grand_chess_tree(backend: &str, depths: [u64; 2]) {
    for (file, deepest) in ["perft/gct-p0-results.json", "perft/gct-p1-results.json"].into_iter().zip(depths) {
        let published: Value = serde_json::from_slice(&std::fs::read(corpus(file)).unwrap()).unwrap();
        let row = published["results"].as_array().unwrap().iter().find(|row| row["depth"] == deepest).unwrap();
        let sum =
            |columns: &[&str]| columns.iter().map(|&column| row[column].as_u64().unwrap()).sum::<u64>().to_string();
        let mut expected = json!({
            "captures": sum(&["captures"]),
            "en_passant": sum(&["enpassants"]),
            "castles": sum(&["castles"]),
            "promotions": sum(&["promotions"]),
            "checks": sum(&["total_checks", "total_mates"]),
            "discovered_checks": sum(&["single_discovered_checks"]),
            "double_checks": sum(&["direct_discovered_checks", "double_discovered_checks"]),
            "checkmates": sum(&["total_mates"]),
        });
        for kind in ["direct", "single_discovered", "direct_discovered", "double_discovered"] {
            for column in [format!("{kind}_checks"), format!("{kind}_mates")] {
                expected[&column] = sum(&[&column]).into();
            }
        }
        let fen = published["position_fen"].as_str().unwrap();
        let run = plyforge(&format!("perft '{fen}' -d {deepest} --stats --format json --backend {backend}")).exits(0);
        assert_eq!(run.records()[0]["stats"], expected, "{file}");
    }
}

#[test]
#[ignore = "needs PLYFORGE_CORPUS"]
fn corpus_statistics_match_the_grand_chess_tree() {
    assert_grand_chess_tree("cpu", [7, 6]);
}

#[test]
#[ignore = "needs PLYFORGE_CORPUS and a GPU adapter; run scripts/test"]
fn corpus_gpu_statistics_match_the_grand_chess_tree() {
    assert_grand_chess_tree("gpu", [6, 5]);
}

#[test]
fn an_estimate_says_how_far_off_it_may_be() {
    let line = "estimate kiwipete --depth 7 --samples 2e4 --seed 3";
    let record = plyforge(&format!("{line} --format json")).exits(0).records().remove(0);
    let [estimate, error] = ["estimate", "standard_error"].map(|field| record[field].as_f64().unwrap());
    assert!((estimate - 374_190_009_323.0).abs() < 4.0 * error && error < 0.01 * estimate, "{record}");
    assert_eq!((&record["samples"], &record["fen"]), (&json!(20_000), &json!(KIWIPETE)));

    let portable = common::Run::of(common::command(&format!("{line} --format json")).env("PLYFORGE_SIMD", "portable"));
    assert_eq!(portable.records(), [record]);
    let text = plyforge(line).exits(0).stdout;
    assert!(text.starts_with("Estimated nodes: about 3.7") && text.contains("e11\nStandard error: "), "{text}");
}

#[test]
fn an_estimate_by_the_clock_always_has_samples_and_states_no_false_error() {
    let record = plyforge("estimate position3 --depth 64 --seconds 0.001 --format json").exits(0).records().remove(0);
    assert!(record["standard_error"].is_null() && record["samples"].as_u64().unwrap() > 100, "{record}");
    assert!(record["warnings"][0].as_str().unwrap().contains("take more"), "{record}");
    let small = plyforge("estimate --depth 3").exits(0).stdout;
    assert!(small.starts_with("Estimated nodes: about 8.90200e3\nStandard error: none"), "{small}");
}

#[test]
fn an_estimate_refuses_what_it_cannot_do() {
    for (flags, cause) in [
        ("--samples 1", "from 2"),
        ("--samples 9 --seconds 1", "cannot be used with"),
        ("--seconds 0", "above 0"),
        ("--backend gpu", "CPU"),
        ("--cross-check full", "--cross-check"),
    ] {
        assert!(plyforge(&format!("estimate --depth 9 {flags}")).exits(2).stderr.contains(cause), "{flags}");
    }
}

#[test]
fn a_file_is_sent_to_the_commands_that_take_one() {
    assert!(plyforge("perft suites/standard.epd").exits(2).stderr.contains("plyforge verify"));
}
