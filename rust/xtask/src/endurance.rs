//! `cargo xtask fuzz` and `cargo xtask soak`: the long runs of tests that CI runs briefly.

use crate::project::Project;
use crate::report::{Report, Tally};
use crate::{files, test};
use anyhow::{Result, ensure};
use std::time::Duration;
use xshell::cmd;

pub fn fuzz(filter: &str, minutes: u32) -> Result<()> {
    let shell = files::shell()?;
    let tests =
        "test --profile fuzz --package splineworks-geometry --package splineworks-maps --test geometry --test maps --"
            .split(' ');
    Ok(cmd!(shell, "cargo {tests...} fuzz::{filter} --nocapture").env("MINUTES", minutes.to_string()).run()?)
}

pub fn soak(edits: u32, seed: u32) -> Result<()> {
    let (project, mut tally) = (Project::tests()?, Tally::default());
    let mut godot = project.godot(None);
    godot.args(test::AS_A_GAME).args(["--", "--suite=nodes/test_soak.gd"]);
    godot.env("SPLINEWORKS_SOAK_EDITS", edits.to_string()).env("SPLINEWORKS_SOAK_SEED", seed.to_string());

    let limit = Duration::from_secs(u64::from(edits) + 600);
    Report::new("soak", &mut tally)
        .follow(godot, limit, |line| line.strip_prefix("soak: ").inspect(|progress| println!("{progress}")).is_none());
    ensure!(tally.passed > 0 && tally.failed.is_empty(), "the soak failed with seed {seed}");
    Ok(())
}
