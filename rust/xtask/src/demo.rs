//! `cargo xtask demo`.

use crate::display::{self, Display};
use crate::project::{Project, run_cleanly};
use crate::{addon, files, godot};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

const LIMIT: Duration = Duration::from_secs(180);

pub fn run(filter: &str) -> Result<()> {
    let source = files::root().join("godot_project");
    let files = files::list(&source.join("scenes"))?;
    let all: Vec<_> = files.iter().filter_map(|file| file.strip_suffix(".tscn")).collect();
    let scenes: Vec<_> = all.iter().copied().filter(|name| name.contains(filter)).collect();
    ensure!(!scenes.is_empty(), "no scene matches \"{filter}\"; there are: {}", all.join(", "));
    if display::has_desktop() {
        open(&source, (!filter.is_empty()).then_some(scenes[0]))
    } else {
        let project = Project::demo()?;
        addon::install(&source)?;
        survey(&project, &scenes)
    }
}

fn scene_path(name: &str) -> String {
    format!("res://scenes/{name}.tscn")
}

/// Opens the editor, on the main scene unless given another. A person ends this run.
fn open(source: &Path, scene: Option<&str>) -> Result<()> {
    let mut editor = Command::new(godot::find()?);
    addon::prepare()?;
    addon::install(source)?;
    editor.arg("--editor").arg("--path").arg(source);
    let status = editor.args(scene.map(scene_path)).status()?;
    ensure!(status.success(), "Godot ended with {status}");
    Ok(())
}

/// Prints each scene's triangle count and, if there is Xvfb, saves its picture.
fn survey(project: &Project, scenes: &[&str]) -> Result<()> {
    project.write("survey.gd", include_str!("../assets/survey.gd"))?;
    let display = Display::find()?;
    let pictures = files::target().join("demo");
    fs::create_dir_all(&pictures)?;
    for name in scenes {
        let play = |display| {
            let mut godot = project.godot(display);
            godot.args(["--fixed-fps", "60", "-s", "res://survey.gd", "--"]);
            godot.arg(scene_path(name));
            godot
        };
        run_cleanly(play(None), LIMIT, |line| println!("{line}")).with_context(|| format!("building {name}"))?;
        if display.is_some() {
            let picture = pictures.join(format!("{name}.png"));
            let mut godot = play(display.as_ref());
            godot.arg(&picture);
            run_cleanly(godot, LIMIT, |_| {}).with_context(|| format!("photographing {name}"))?;
            println!("  saved {}", picture.display());
        }
    }
    if display.is_none() {
        println!("Install Xvfb to get pictures too.");
    }
    Ok(())
}
