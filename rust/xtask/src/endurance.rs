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
        "test --profile fuzz --package splineworks-geometry --package splineworks-maps --test geometry --test maps --"
            .split(' ');
    Ok(cmd!(shell, "cargo {tests...} fuzz::{filter} --nocapture").env("MINUTES", minutes.to_string()).run()?)
}

/// Each shard has the next seed, its share of the edits, and an engine of its own.
pub fn soak(edits: u32, seed: u32, shards: u32) -> Result<()> {
    let (project, edits) = (Project::tests()?, edits.div_ceil(shards));
    let fails = |seed: &u32| {
        let (mut godot, mut tally) = (project.godot(None), Tally::default());
        godot.args(test::AS_A_GAME).args(["--", "--suite=nodes/test_soak.gd"]);
        godot.env("SPLINEWORKS_SOAK_EDITS", edits.to_string()).env("SPLINEWORKS_SOAK_SEED", seed.to_string());
        let limit = Duration::from_secs(u64::from(edits) + 600);
        Report::new(&format!("seed {seed}"), &mut tally).follow(godot, limit, |line| {
            line.strip_prefix("soak: ").inspect(|progress| println!("{progress}")).is_none()
        });
        tally.passed == 0 || !tally.failed.is_empty()
    };
    let failed: Vec<u32> = (seed..seed.saturating_add(shards)).into_par_iter().with_max_len(1).filter(fails).collect();
    ensure!(failed.is_empty(), "the soak failed with the seeds {failed:?}, at {edits} edits each");
    Ok(())
}
