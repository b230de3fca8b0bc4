//! The public suites.

use crate::common::*;

/// Each file of the corpus, with the number of records that its index gives.
fn files() -> Vec<(String, u64)> {
    let index = std::fs::read_to_string(corpus("SOURCES.tsv")).unwrap();
    let file = |row: &str| {
        let mut cells = row.split('\t');
        (cells.next().unwrap().to_owned(), cells.next().unwrap().parse().unwrap())
    };
    index.lines().skip(1).map(file).collect()
}

#[test]
#[ignore = "needs PLYFORGE_CORPUS"]
fn corpus_files_read_with_their_record_counts() {
    for (file, listed) in files() {
        let run = plyforge(&format!("lint --format json {}", word(&corpus(&file))));
        let (records, errors, cause) = match file.as_str() {
            // The index counts these files' depths.
            "perft/gct-p0-results.json" | "perft/gct-p1-results.json" => (1, 0, ""),
            // The index leaves out the line that says `startpos`.
            "tactics/cw-mixed.epd" => (listed + 1, 0, ""),
            "other/3check.perft" => (listed, listed, "three-check variant"),
            "other/crazyhouse.perft" => (listed, listed, "crazyhouse variant"),
            "tactics/bt2450.epd" => (listed, 1, "illegal move"),
            "tactics/cw-kaufman-really-ccr.epd" => (listed, 1, "ambiguous"),
            _ => (listed, 0, ""),
        };
        let summary = run.summary();
        assert_eq!((&summary["records"], &summary["errors"]), (&records.into(), &errors.into()), "{file}");
        assert!(run.records().iter().filter_map(|record| record["message"].as_str()).all(|text| text.contains(cause)));
    }
}

#[test]
#[ignore = "needs PLYFORGE_CORPUS"]
fn corpus_files_normalize_to_epd_that_reads_back_the_same() {
    let paths: Vec<String> = files().iter().map(|(file, _)| word(&corpus(file))).collect();
    let clean = plyforge(&format!("lint --normalize {}", paths.join(" "))).stdout;
    let again = plyforge_with_input("lint --normalize -", clean.clone()).exits(0);
    assert!(clean.lines().count() > 40_000 && again.stdout == clean);
    let mut warnings = again.stderr.lines().filter(|line| line.starts_with("warning"));
    assert!(warnings.all(|line| line.contains("unreachable position")), "{}", again.stderr);
}

#[test]
#[ignore = "needs PLYFORGE_CORPUS"]
fn corpus_dialects_of_one_suite_give_the_same_counts() {
    let clean = |file: &str| plyforge(&format!("lint --normalize {}", word(&corpus(file)))).exits(0).stdout;
    assert_eq!(clean("perft/perftsuite.epd"), clean("perft/perftsuite-bare-semicolons.epd"));
    let (blocks, lines) = (clean("perft/chess960.perft"), clean("perft/ethereal-fischer.epd"));
    assert!(blocks.lines().zip(lines.lines()).all(|(block, line)| block.starts_with(line)));
}
