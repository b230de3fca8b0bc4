//! What was written against a release keeps working: its flags, output, exit statuses and Rust items.
//! `tests/fixtures/v0.1.0` holds what that release itself printed. Its stored formats are opened by
//! the tests of the commands that read them.

#[path = "../common/mod.rs"]
mod common;
mod library;

use common::*;
use serde_json::Value;

const FIXTURES: &str = "tests/fixtures/v0.1.0";

/// Fields that tell of the machine, the moment or the build, or are prose for people.
const MAY_DIFFER: [&str; 6] = ["seconds", "device", "player", "message", "cross_checked", "solution_seconds"];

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

/// Objects may gain fields. With `same_values` off, only the types must hold.
fn assert_holds(now: &Value, released: &Value, same_values: bool, path: &str) {
    match (now, released) {
        // Its keys are the stages of the code as it is.
        (Value::Object(_), _) if path.ends_with(".stages") => {}
        (Value::Object(now), Value::Object(released)) => released.iter().for_each(|(name, value)| {
            let field = now.get(name).unwrap_or_else(|| panic!("{path} has lost {name}"));
            assert_holds(field, value, same_values && !MAY_DIFFER.contains(&name.as_str()), &format!("{path}.{name}"));
        }),
        (Value::Array(now), Value::Array(released)) => {
            assert!(!same_values || now.len() == released.len(), "{path} has another length");
            now.iter().zip(released).for_each(|(now, released)| assert_holds(now, released, same_values, path));
        }
        _ if same_values => assert_eq!(now, released, "{path}"),
        _ => assert!(
            released.is_null() || std::mem::discriminant(now) == std::mem::discriminant(released),
            "{path} is {now}"
        ),
    }
}

#[test]
fn commands_give_the_output_and_the_status_that_they_gave() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["counts.epd", "tactics.epd"] {
        std::fs::copy(format!("{FIXTURES}/{name}"), folder.path().join(name)).unwrap();
    }
    for released in fixture("runs.jsonl") {
        let line = released["command"].as_str().unwrap();
        let run = Run::of(command(&line.replace("PLYFORGE", BINARY)).current_dir(&folder));
        assert_eq!(run.status, released["status"], "{line}: {run:#?}");
        if let Some(text) = released["text"].as_str() {
            assert_eq!(run.stdout, text, "{line}");
        } else {
            let objects = run.stdout.lines().map(|object| serde_json::from_str::<Value>(object).unwrap()).collect();
            assert_holds(&objects, &released["json"], released["repeats"] == true, line);
        }
    }
}
