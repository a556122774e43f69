//! `cargo xtask bench`.

use crate::display::Display;
use crate::files;
use crate::project::{Project, run_cleanly};
use crate::test::JOLT;
use anyhow::Result;
use std::time::Duration;

const LIMIT: Duration = Duration::from_secs(1200);

pub fn run(filter: Option<&str>) -> Result<()> {
    let project = Project::tests()?;
    let rows = |display: Option<&Display>, filter: Option<&str>| {
        let mut godot = project.godot(display);
        godot.args(["-s", "res://tests/bench/bench.gd", "--"]).args(filter);
        godot
    };
    let measure = |display: Option<&Display>| -> Result<()> {
        let mut godot = rows(display, filter);
        if display.is_none() {
            godot.env("SPLINEWORKS_CHART", files::target().join("sizes.svg"));
        }
        run_cleanly(godot, LIMIT, |line| println!("{line}"))?;
        if filter.is_none_or(|filter| "drag".contains(filter)) {
            let mut editor = project.godot(display);
            editor.args(["--editor", "--", "--bench=drag.gd"]);
            // The editor reports its start-up too.
            println!();
            run_cleanly(editor, LIMIT, |line| {
                if line.starts_with('|') {
                    println!("{line}");
                }
            })?;
        }
        Ok(())
    };
    println!("\nHeadless");
    measure(None)?;
    println!("\nHeadless, with Jolt");
    project.write("override.cfg", JOLT)?;
    for row in ["road", "endless"].into_iter().filter(|row| filter.is_none_or(|filter| row.contains(filter))) {
        run_cleanly(rows(None, Some(row)), LIMIT, |line| println!("{line}"))?;
    }
    project.write("override.cfg", "")?;
    let Some(display) = Display::find()? else {
        println!("\nNo run with the GL renderer: it needs a display or Xvfb.");
        return Ok(());
    };
    println!("\nGL renderer");
    measure(Some(&display))
}
