//! The first page of help, with the commands in groups.

use clap::Command;

const GROUPS: [(&str, &[&str]); 6] = [
    ("Count", &["perft", "verify", "estimate", "generate"]),
    ("Debug an engine", &["bisect", "conform", "scaffold", "uci"]),
    ("Analyse and score", &["analyze", "mate", "score", "compare", "lint"]),
    ("Count for days", &["split", "work", "merge"]),
    ("Measure", &["bench", "devices"]),
    ("Set up", &["completions", "man"]),
];

pub fn grouped(command: Command) -> Command {
    let (heading, literal) = (*command.get_styles().get_header(), *command.get_styles().get_literal());
    let mut list = String::new();
    for (title, names) in GROUPS {
        list += &format!("{heading}{title}:{heading:#}\n");
        for name in names {
            let about = command.find_subcommand(name).and_then(Command::get_about).map(ToString::to_string);
            list += &format!("  {literal}{name:<12}{literal:#} {}\n", about.unwrap_or_default());
        }
        list += "\n";
    }
    let options = format!("{heading}Options:{heading:#}\n{{options}}");
    command.help_template(format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{options}{{after-help}}"))
}
