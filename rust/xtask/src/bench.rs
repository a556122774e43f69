//! `cargo xtask bench`.

use crate::display::Display;
use crate::project::{Project, run_cleanly};
use anyhow::Result;
use std::time::Duration;

pub fn run(filter: Option<&str>) -> Result<()> {
    let project = Project::tests()?;
    let measure = |display: Option<&Display>| {
        let mut godot = project.godot(display);
        godot.args(["-s", "res://tests/bench/bench.gd", "--"]).args(filter);
        run_cleanly(godot, Duration::from_secs(600), |line| println!("{line}"))
    };
    println!("\nHeadless");
    measure(None)?;
    let Some(display) = Display::find()? else {
        println!("\nNo run with the GL renderer: it needs a display or Xvfb.");
        return Ok(());
    };
    println!("\nGL renderer");
    measure(Some(&display))
}
