//! `cargo xtask fuzz` and `cargo xtask soak`: the long runs of tests that CI runs briefly.

use crate::project::Project;
use crate::report::{Report, Tally};
use crate::{files, test};
use anyhow::{Result, ensure};
use rayon::prelude::*;
use std::time::Duration;
use xshell::cmd;

pub fn fuzz(filter: &str, minutes: u32) -> Result<()> {
    let shell = files::shell()?;
    let tests =
        "test --profile fuzz --package splineworks-testkit --package splineworks-maps --test testkit --test maps --"
            .split(' ');
    Ok(cmd!(shell, "cargo {tests...} fuzz::{filter} --nocapture").env("MINUTES", minutes.to_string()).run()?)
}

/// Each shard has the next seed, its share of the edits, and an engine of its own.
pub fn soak(is_of_ground: bool, edits: u32, seed: u32, shards: u32) -> Result<()> {
    let edits = edits.div_ceil(shards);
    let projects = (0..shards).map(|_| Project::tests()).collect::<Result<Vec<_>>>()?;
    let fails = |(seed, project): &(u32, Project)| {
        let (mut godot, mut tally) = (project.godot(None), Tally::default());
        if is_of_ground {
            godot.args(test::IN_THE_EDITOR).args(["--", "--suite=editor/test_ground_soak.gd"]);
        } else {
            godot.args(test::AS_A_GAME).args(["--", "--suite=nodes/test_soak.gd"]);
        }
        godot.env("SPLINEWORKS_SOAK_EDITS", edits.to_string()).env("SPLINEWORKS_SOAK_SEED", seed.to_string());
        let limit = Duration::from_secs(2 * u64::from(edits) + 600);
        Report::new(&format!("seed {seed}"), &mut tally).follow(godot, limit, |line| {
            line.strip_prefix("soak: ").inspect(|progress| println!("{progress}")).is_none()
        });
        tally.passed == 0 || !tally.failed.is_empty()
    };
    let runs: Vec<_> = (seed..=u32::MAX).zip(projects).collect();
    let failed: Vec<u32> = runs.into_par_iter().with_max_len(1).filter(fails).map(|(seed, _)| seed).collect();
    ensure!(failed.is_empty(), "the soak failed with the seeds {failed:?}, at {edits} edits each");
    Ok(())
}
