//! The manual against the program: its examples run, and its links lead somewhere.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir("docs").unwrap().map(|file| file.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.chain([PathBuf::from("README.md")]).map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// Each `$ plyforge` line of a console block, with the lines shown below it.
fn examples(page: &str) -> Vec<(&str, Vec<&str>)> {
    let mut examples: Vec<(&str, Vec<&str>)> = Vec::new();
    for block in page.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
        for line in block.lines() {
            match line.strip_prefix("$ ") {
                Some(command) => {
                    examples.push((command.strip_prefix("plyforge ").expect("only plyforge is run"), Vec::new()))
                }
                None => examples.last_mut().unwrap().1.push(line),
            }
        }
    }
    examples
}

/// A shown line `...` stands for any lines.
fn is_shown(shown: &[&str], printed: &[&str]) -> bool {
    match shown.split_first() {
        None => printed.iter().all(|line| line.is_empty()),
        Some((&"...", rest)) => (0..=printed.len()).any(|skipped| is_shown(rest, &printed[skipped..])),
        Some((line, rest)) => {
            printed.first().is_some_and(|first| first.trim_end() == line.trim_end()) && is_shown(rest, &printed[1..])
        }
    }
}

#[test]
fn examples_print_what_the_manual_shows() {
    run_examples(false);
}

#[cfg(feature = "gpu")]
#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_examples_print_what_the_manual_shows() {
    run_examples(true);
}

fn run_examples(with_adapter: bool) {
    let mut count = 0;
    for (path, page) in pages() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("suites")).unwrap();
        for suite in fs::read_dir("suites").unwrap().map(|file| file.unwrap().path()) {
            fs::copy(&suite, folder.path().join(&suite)).unwrap();
        }
        let needs_adapter = |line: &str| {
            ["--backend gpu", "--backend hybrid", "--adapter", "--self-test"].iter().any(|flag| line.contains(flag))
        };
        let examples = examples(&page);
        assert_eq!(
            examples.len(),
            page.matches("\n$ ").count(),
            "{} has an example outside a console block",
            path.display()
        );
        // An example may build on those above it.
        let has_turn = !with_adapter || examples.iter().any(|(line, _)| needs_adapter(line));
        for (line, shown) in examples.into_iter().filter(|(line, _)| has_turn && (with_adapter || !needs_adapter(line)))
        {
            let run = common::Run::of(common::command(line).current_dir(folder.path()));
            let printed: Vec<&str> = run.stdout.lines().collect();
            assert!(run.status == 0 || !shown.is_empty(), "{}: {line}\n{}", path.display(), run.stderr);
            assert!(is_shown(&shown, &printed), "{}: {line}\n{}{}", path.display(), run.stdout, run.stderr);
            count += 1;
        }
    }
    assert!(count >= if with_adapter { 1 } else { 15 }, "only {count} examples ran");
}

#[test]
fn links_lead_to_files_and_the_readme_lists_every_page() {
    let readme = fs::read_to_string("README.md").unwrap();
    for (path, page) in pages() {
        assert!(
            path == Path::new("README.md") || readme.contains(&format!("({})", path.display()).replace('\\', "/")),
            "{} is not listed",
            path.display()
        );
        for target in page.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(
                target.contains("://") || path.parent().unwrap().join(target).exists(),
                "{}: {target}",
                path.display()
            );
        }
    }
}

#[test]
fn every_command_shows_an_example_and_is_in_the_manual() {
    let help = common::plyforge("--help").exits(0).stdout;
    let groups = help.split("\n\n").filter(|part| part.lines().next().is_some_and(|title| title.ends_with(':')));
    let listed = groups.take_while(|part| !part.starts_with("Options")).flat_map(|group| group.lines().skip(1));
    let commands = Vec::from_iter(listed.filter_map(|line| line.split_whitespace().next()));
    let manual: String = pages().into_iter().map(|(_, page)| page).collect();
    let man_page = common::plyforge("man").exits(0).stdout;
    let completions = common::plyforge("completions bash").exits(0).stdout;
    assert_eq!(commands.len() + 1, man_page.matches("\nplyforge\\-").count(), "a command is in no group of the help");
    for command in commands {
        let help = common::plyforge(&format!("{command} --help")).exits(0).stdout;
        assert!(help.split("Example").nth(1).is_some_and(|example| example.contains("plyforge")), "{command}");
        assert!(man_page.contains(command) && completions.contains(command), "{command}");
        let flags = help.lines().filter_map(|line| {
            line.trim_start().starts_with('-').then(|| line.split_whitespace().find(|word| word.starts_with("--")))?
        });
        for flag in flags.filter(|&flag| flag != "--help") {
            assert!(manual.contains(flag), "{command} {flag} is not in the manual");
        }
    }
}
