//! `cargo xtask fuzz` and `cargo xtask soak`: the long runs of tests that CI runs briefly.

use crate::project::Project;
use crate::report::{Report, Tally};
use crate::{files, process};
use anyhow::{Result, ensure};
use std::time::Duration;
use xshell::cmd;

pub fn fuzz(filter: &str, minutes: u32) -> Result<()> {
    let shell = files::shell()?;
    let tests = "test --profile fuzz --package splineworks-geometry --test geometry --".split(' ');
    Ok(cmd!(shell, "cargo {tests...} fuzz::{filter} --nocapture").env("MINUTES", minutes.to_string()).run()?)
}

pub fn soak(edits: u32, seed: u32) -> Result<()> {
    let (project, mut tally) = (Project::tests()?, Tally::default());
    let mut godot = project.godot(None);
    godot.args(["--fixed-fps", "60", "-s", "res://tests/support/game.gd", "--", "--suite=nodes/test_soak.gd"]);
    godot.env("SPLINEWORKS_SOAK_EDITS", edits.to_string()).env("SPLINEWORKS_SOAK_SEED", seed.to_string());

    let mut report = Report::new("soak", &mut tally);
    let outcome =
        process::stream(godot, Duration::from_secs(u64::from(edits) + 600), |line| match line.strip_prefix("soak: ") {
            Some(progress) => println!("{progress}"),
            None => report.read(line),
        });
    report.finish(outcome);
    ensure!(tally.passed > 0 && tally.failed.is_empty(), "the soak failed with seed {seed}");
    Ok(())
}
