//! Each scaffold, filled in with a move generator, is checked as an engine.

use std::path::Path;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::common::{KIWIPETE, plyforge, word};

/// The scaffold in a new folder, with a line for each place that it marks.
fn filled(language: &str, file: &str, lines: &[&str]) -> TempDir {
    let scaffold = plyforge(&format!("scaffold {language}")).exits(0).stdout;
    assert_eq!(scaffold.matches("FILL IN:").count(), 4);
    let is_place = |line: &str| {
        let marks = ["your move generator here", "your board here", "    UNFINISHED();", "is not filled in\")"];
        marks.iter().any(|mark| line.contains(mark))
    };
    let mut lines = lines.iter().copied();
    let text: Vec<&str> =
        scaffold.lines().map(|line| if is_place(line) { lines.next().unwrap() } else { line }).collect();
    assert_eq!(lines.next(), None);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(file), text.join("\n")).unwrap();
    folder
}

fn build(folder: &TempDir, line: &str) {
    let words = shell_words::split(line).unwrap();
    let output = Command::new(&words[0]).args(&words[1..]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
}

fn tests_folder(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name).to_str().unwrap().to_owned()
}

fn is_cleared(runner: &str, program: &Path) -> serde_json::Value {
    let engine = shell_words::quote(&format!("{runner} {}", word(program))).into_owned();
    let summary = plyforge(&format!("verify --max-nodes 300 -j 1 --format json --engine {engine}")).exits(0).summary();
    assert_eq!((&summary["engine"], &summary["protocol"]), (&json!("perft scaffold"), &json!("go-perft")));
    assert!(summary["covered"]["games"].as_u64() > Some(50), "{summary}");
    let run = plyforge(&format!("bisect '{KIWIPETE}' --moves 'O-O O-O-O a4' -d 2 --engine {engine}")).exits(0);
    assert!(!run.stderr.contains("cannot be given moves"), "{run:#?}");
    summary
}

#[test]
fn language_rust() {
    let modules = ["board", "faults", "moves"]
        .map(|name| format!("#[path = {:?}] mod {name};", tests_folder(&format!("faulty_engine/{name}.rs"))));
    let lines = [
        &modules.concat()[..],
        "boards: Vec<board::Board>,",
        "Game { boards: vec![board::Board::from_fen(fen, Default::default(), chess960)] }",
        "let board = self.boards.last_mut().unwrap(); board.legal_moves().iter().map(|played| played.text(board.chess960)).collect()",
        "let mut board = *self.boards.last().unwrap();
         let played = board.legal_moves().into_iter().find(|played| played.text(board.chess960) == text);
         board.make(played.unwrap());
         self.boards.push(board);",
        "self.boards.pop();",
    ];
    let folder = filled("rust", "perft.rs", &lines);
    let source = folder.path().join("perft.rs");
    let describe = r#"self.boards.last().map(|board| format!("{} key {:x}", board.fen(), board.key())).unwrap()"#;
    let text = std::fs::read_to_string(&source).unwrap().replace("bool = false", "bool = true");
    std::fs::write(source, text.replace("String::new()", describe)).unwrap();
    build(&folder, "rustc --edition 2024 perft.rs");
    assert_eq!(is_cleared("", &folder.path().join("perft"))["not_tested"], json!({}));
}

#[test]
#[ignore = "needs cc and c++"]
fn language_c_and_cpp() {
    let include = format!("#include \"{}\"", tests_folder("engine/generators/rules.h"));
    let lines = [&include, "read_fen(fen);", "return generate(moves);", "play(move);", "(void)move, top--;"];
    let folder = filled("c", "perft.c", &lines);
    for compiler in ["cc -std=c99", "c++ -x c++"] {
        build(&folder, &format!("{compiler} -Wall -Wextra -Werror perft.c -o perft"));
        is_cleared("", &folder.path().join("perft"));
    }
}

#[test]
#[ignore = "needs python3"]
fn language_python() {
    let import = format!("sys.path.append({:?})\nimport rules\nboards = []", tests_folder("engine/generators"));
    let lines = [
        &import,
        "    boards[:] = [rules.from_fen(fen)]",
        "    return list(boards[-1].moves())",
        "    boards.append(boards[-1].after(move))",
        "    boards.pop()",
    ];
    is_cleared("python3 -B", &filled("python", "perft.py", &lines).path().join("perft.py"));
}

#[test]
#[ignore = "needs node"]
fn language_javascript() {
    let import = format!("const rules = require({:?}); let boards;", tests_folder("engine/generators/rules.js"));
    let lines = [
        &import,
        "boards = [rules.fromFen(fen)];",
        "return rules.moves(boards.at(-1));",
        "boards.push(rules.after(boards.at(-1), move));",
        "boards.pop();",
    ];
    is_cleared("node", &filled("javascript", "perft.js", &lines).path().join("perft.js"));
}

#[test]
#[ignore = "needs javac and java"]
fn language_java() {
    let lines = [
        "import java.util.ArrayDeque;",
        "static ArrayDeque<Rules> boards;",
        "boards = new ArrayDeque<>(List.of(Rules.fromFen(fen)));",
        "return boards.peek().moves();",
        "boards.push(boards.peek().after(move));",
        "boards.pop();",
    ];
    let folder = filled("java", "Perft.java", &lines);
    build(
        &folder,
        &format!("javac -d . Perft.java {}", word(Path::new(&tests_folder("engine/generators/Rules.java")))),
    );
    is_cleared(&format!("java -cp {}", word(folder.path())), Path::new("Perft"));
}

#[test]
#[ignore = "needs python3"]
fn language_scaffold_that_is_not_filled_in_says_so_and_gets_no_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("perft.py");
    std::fs::write(&file, plyforge("scaffold Python").exits(0).stdout).unwrap();
    let engine = shell_words::quote(&format!("python3 {}", word(&file))).into_owned();
    let run = plyforge(&format!("verify --ask 'go perft {{depth}}' --engine {engine}")).exits(2);
    assert!(run.stderr.contains("set_position is not filled in"), "{run:#?}");
}
