//! Parquet, in and out. The files in `parquet/` have the columns that Lichess publishes, and were written by polars
//! (zstd), pandas (Snappy) and pyarrow (gzip).

use parquet::file::reader::{FileReader, SerializedFileReader};
use serde_json::{Value, json};

use crate::common::*;

fn sample(name: &str) -> String {
    word(&std::path::absolute(format!("tests/output/parquet/{name}.parquet")).unwrap())
}

/// The rows of the output of `line`, as the library shows them: only text is in quotes.
fn rows(line: &str) -> Vec<String> {
    let folder = Folder::new();
    let run = folder.run(&format!("{line} --format parquet --output out.parquet"));
    assert!(run.status <= 2, "{run:?}");
    let reader = SerializedFileReader::new(std::fs::File::open(folder.path("out.parquet")).unwrap()).unwrap();
    reader.get_row_iter(None).unwrap().map(|row| row.unwrap().to_string()).collect()
}

#[test]
fn the_files_of_lichess_are_read_as_they_are() {
    let puzzles = plyforge(&format!("score {} --depth 3 --format json", sample("puzzles"))).exits(0);
    assert_eq!(puzzles.summary()["solved"], 2);
    assert_eq!(
        json!([puzzles.records()[0]["rating"], puzzles.records()[0]["themes"]]),
        json!([1200, ["backRankMate", "mateIn2"]])
    );
    let claims = plyforge(&format!("mate {} --max-moves 2 --format json", sample("evaluations"))).exits(0).records();
    assert_eq!(json!([claims[0]["claim"], claims[1]["claim"]]), json!(["holds", null]));
    let bytes = std::fs::read("tests/output/parquet/games.parquet").unwrap();
    let games =
        plyforge_with_input("analyze - --pgn-positions all --keep UTCDate,UTCTime --format json", bytes).exits(0);
    let (first, last) = (&games.records()[0], &games.records()[9]);
    assert_eq!(json!([first["clock"], first["result"], last["line"]]), json!([180.0, "0-1", 3]));
    assert_eq!(first["input"], json!({"UTCDate": "2024-02-29", "UTCTime": "23:00:01"}));
}

#[test]
fn columns_have_types() {
    for (line, cells) in [
        ("perft -d 2 --stats".to_owned(), "depth: 2, move: null, nodes: 400"),
        ("verify --max-depth 1".to_owned(), "status: \"pass\", depth: 1, expected: 20"),
        ("estimate -d 2".to_owned(), "depth: 2, estimate: 400.0"),
        ("analyze kiwipete --compression snappy".to_owned(), "legal_moves: 48, checkers: [], double_check: false"),
        (format!("mate {} --max-moves 2", sample("puzzles")), "mate: 2, keys: [\"e2e8\"]"),
        (format!("score {} --depth 3", sample("puzzles")), "cp: null, mate: 2, depth: 3"),
        (
            format!("lint {} --keep all", sample("puzzles")),
            "Rating: 1200, Themes: [\"backRankMate\", \"mateIn2\"], OpeningTags: null",
        ),
        (format!("lint {} --keep all", sample("games")), "WhiteElo: 1500, UTCDate: 2024-02-29"),
        (format!("analyze {} --keep fen", sample("evaluations")), "input_fen: \"4r1k1"),
        ("lint missing".to_owned(), "line: null, id: null, fen: null, status: \"error\""),
    ] {
        let first = rows(&line).remove(0);
        assert!(first.contains(cells), "{line}: {first}");
    }
}

#[test]
fn several_row_groups_read_back_and_may_be_written_again() {
    let folder = Folder::new();
    folder.write("in.epd", &format!("{START} acd 1;\n{KIWIPETE} acd 2;\n").repeat(33_000));
    // Wine keeps no marks on files.
    for force in ["", if cfg!(windows) { "--force" } else { "" }] {
        folder.run(&format!("lint in.epd --keep acd --format parquet --output out.parquet {force}")).exits(0);
    }
    let again = folder.run("lint out.parquet --keep acd --format csv").exits(0).stdout;
    assert_eq!(again.lines().last().unwrap(), format!("out.parquet,66000,,{KIWIPETE},ok,,2,,"));
}

#[test]
fn damage_is_an_error_and_never_a_crash() {
    let (folder, whole) = (Folder::new(), std::fs::read("tests/output/parquet/puzzles.parquet").unwrap());
    let mut names = Vec::new();
    for place in 4..whole.len() {
        let mut bytes = whole.clone();
        bytes[place] ^= [0xff, 0x01, 0x40][place % 3];
        names.push(place.to_string());
        std::fs::write(folder.path(&place.to_string()), bytes).unwrap();
    }
    let run = folder.run(&format!("lint --keep all --format json {}", names.join(" "))).exits(2);
    assert!(run.summary()["complete"] == true && !run.stderr.contains("panicked"), "{}", run.stderr);

    let footer = [&whole[..whole.len() - 8], &[0xff; 4], b"PAR1"].concat();
    // The first page says that it holds 1 GiB.
    let page = [&whole[..7], &[0x80, 0x80, 0x80, 0x80, 0x08], &whole[12..]].concat();
    for (bytes, cause) in [(whole[..900].to_vec(), "its end is missing"), (footer, "64 MiB"), (page, "256 MiB")] {
        let records: Vec<Value> = plyforge_with_input("lint - --format json", bytes).exits(2).records();
        assert!(records.len() == 1 && records[0]["message"].as_str().unwrap().contains(cause), "{records:?}");
    }
}
