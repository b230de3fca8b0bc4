//! What the manual shows keeps working: its flags, its JSON fields and its Rust items. `tests/fixtures/v0.1.0` lists
//! those of that release. Stored formats are opened by the tests of the commands that read them.

#[path = "../common/mod.rs"]
mod common;
mod library;

use common::*;
use serde_json::Value;

const FIXTURES: &str = "tests/fixtures/v0.1.0";

fn fixture(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(format!("{FIXTURES}/{name}")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn every_command_keeps_its_flags_and_their_values() {
    for released in fixture("flags.jsonl") {
        let help = plyforge(&format!("{} --help", released["command"].as_str().unwrap())).exits(0).stdout;
        for (flag, values) in released["flags"].as_object().unwrap() {
            let is_flag = |line: &&str| line.starts_with("  -") || line.starts_with("      --");
            let names_it = |line: &&str| {
                is_flag(line) && flag.split(' ').all(|name| line.split([' ', ',']).any(|word| word == name))
            };
            let mut lines = help.lines().skip_while(|line| !names_it(line));
            let first = lines.next().unwrap_or_else(|| panic!("{} has lost {flag}", released["command"]));
            let text = [vec![first], lines.take_while(|line| !is_flag(line)).collect()].concat().join(" ");
            let words = Vec::from_iter(text.split([' ', ',', ':', ']']));
            for value in values.as_array().unwrap() {
                assert!(words.contains(&value.as_str().unwrap()), "{} {flag} has lost {value}", released["command"]);
            }
        }
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "list",
        Value::Object(_) => "object",
    }
}

#[test]
fn json_keeps_its_fields_and_their_types() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["counts.epd", "tactics.epd"] {
        std::fs::copy(format!("{FIXTURES}/{name}"), folder.path().join(name)).unwrap();
    }
    for released in fixture("runs.jsonl") {
        let line = released["command"].as_str().unwrap();
        let run = Run::of(command(&line.replace("PLYFORGE", BINARY)).current_dir(&folder));
        let objects: Vec<Value> = run.stdout.lines().map(|object| serde_json::from_str(object).unwrap()).collect();
        for (kind, fields) in released["fields"].as_object().unwrap() {
            for (name, expected) in fields.as_object().unwrap() {
                let has_it = |object: &Value| object["type"] == *kind && type_of(&object[name]) == expected;
                assert!(objects.iter().any(has_it), "{line}: no {kind} has the {expected} {name}: {run:#?}");
            }
        }
    }
}
