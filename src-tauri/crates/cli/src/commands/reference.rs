//! Keeps docs/commands.md equal to the commands' own help.

use clap::{Arg, Command, CommandFactory};

const PREAMBLE: &str = "\
# Command reference

<!-- Generated from the code. To update it: UPDATE_GENERATED=1 cargo test -p tablekeep-cli -->

`--home DIR` and `--json` are accepted anywhere on the line. Exit statuses and JSON fields are in
[Scripting](scripting.md).
";

fn section(command: &Command, path: &str) -> String {
    if command.has_subcommands() {
        let named = command
            .get_subcommands()
            .filter(|command| command.get_name() != "help" && !command.is_hide_set());
        return named.map(|command| section(command, &format!("{path} {}", command.get_name()))).collect();
    }
    let own =
        |argument: &&Arg| !argument.is_global_set() && !argument.is_hide_set() && argument.get_id() != "help";
    let row = |argument: &Arg| {
        assert!(argument.is_positional() || argument.get_help().is_some(), "{path} {argument} has no help");
        Some(format!("| `{argument}` | {} |\n", argument.get_help()?.to_string().replace('|', "\\|")))
    };
    let rows: String = command.get_arguments().filter(own).filter_map(row).collect();
    let table = if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") };
    let usage = command.clone().render_usage().to_string().replace("Usage: ", "").replace(" [OPTIONS]", "");
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    format!("\n## {}\n\n{about}.\n\n    {}\n{table}", path.trim(), usage.replace("\n   ", "\n"))
}

#[test]
fn the_reference_is_up_to_date() {
    let mut command = crate::Arguments::command();
    command.build();
    let reference = format!("{PREAMBLE}{}", section(&command, ""));
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../docs/commands.md");
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&path, &reference).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == reference, "{PREAMBLE}");
}
