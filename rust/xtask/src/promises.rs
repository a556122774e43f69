//! `cargo xtask record-api`: adds what is new to the records in `tests/promises`.

use crate::project::{Project, run_cleanly};
use crate::{Task, files};
use anyhow::Result;
use clap::CommandFactory;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub fn record_api() -> Result<()> {
    let project = Project::tests()?;
    let mut godot = project.godot(None);
    godot.args(["--fixed-fps", "60", "-s", "res://tests/promises/record.gd"]);
    let (mut api, mut frozen) = (Vec::new(), Vec::new());
    run_cleanly(godot, Duration::from_secs(300), |line| match line.split_once(": ") {
        Some(("api", entry)) => api.push(entry.to_owned()),
        Some(("frozen", file)) => frozen.push(file.to_owned()),
        _ => {}
    })?;
    for (name, entries) in [("api.txt", api), ("commands.txt", commands())] {
        println!("Added {} to tests/promises/{name}", add_to(&listing(name), entries)?);
    }
    for file in frozen {
        files::replace(&project.path().join(&file), &files::root().join(&file))?;
        println!("Froze {file}");
    }
    Ok(())
}

fn listing(name: &str) -> PathBuf {
    files::root().join("tests/promises").join(name)
}

/// Each command, alone and with each of its arguments.
fn commands() -> Vec<String> {
    let mut entries = Vec::new();
    for command in Task::command().get_subcommands().filter(|task| !task.is_hide_set()) {
        let name = command.get_name();
        entries.push(name.to_owned());
        entries.extend(command.get_arguments().filter_map(|option| Some(format!("{name} --{}", option.get_long()?))));
        entries.extend(command.get_positionals().map(|argument| format!("{name} <{}>", argument.get_id())));
    }
    entries
}

/// Returns how many of the entries were new.
fn add_to(listing: &Path, entries: Vec<String>) -> Result<usize> {
    let mut lines: BTreeSet<_> = fs::read_to_string(listing)?.lines().map(str::to_owned).collect();
    let before = lines.len();
    lines.extend(entries);
    fs::write(listing, lines.iter().flat_map(|line| [line, "\n"]).collect::<String>())?;
    Ok(lines.len() - before)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_promised_command_is_still_there() {
        let (promised, current) = (fs::read_to_string(listing("commands.txt")).unwrap(), commands());
        let lost: Vec<_> = promised.lines().filter(|line| !current.iter().any(|entry| entry == line)).collect();
        assert!(promised.contains("test --engine-only") && lost.is_empty(), "removed: {lost:?}");
    }

    #[test]
    fn recording_adds_and_never_drops() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "gone\nkept\n").unwrap();
        assert_eq!(add_to(file.path(), vec!["kept".into(), "added".into()]).unwrap(), 1);
        assert_eq!(fs::read_to_string(&file).unwrap(), "added\ngone\nkept\n");
    }
}
