//! `cargo xtask pictures`: the manual's pictures and the gallery's thumbnails.

use crate::display::Display;
use crate::project::{Project, run_cleanly};
use crate::report::{Report, Tally};
use crate::{demo, files};
use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::time::Duration;

const MANUAL_WIDTH: u32 = 1280;
const THUMBNAIL_WIDTH: u32 = 480;
const LIMIT: Duration = Duration::from_secs(300);

/// Each is staged by the method `test_<name>` of a suite in `tests/pictures`.
const OF_THE_EDITOR: [(&str, &str); 14] = [
    ("editor_lanes", "viewport"),
    ("editor_kit", "viewport"),
    ("editor_network", "viewport"),
    ("editor_palette", "viewport"),
    ("editor_drawing", "viewport"),
    ("editor_layers", "viewport"),
    ("editor_branch", "viewport"),
    ("editor_handles", "viewport"),
    ("editor_convert", "inspector"),
    ("editor_help", "inspector"),
    ("editor_warning", "inspector"),
    ("editor_import", "inspector"),
    ("baking", "inspector"),
    ("profile_editor", "inspector"),
];

pub fn run(filter: &str) -> Result<()> {
    let display = Display::find()?.context("pictures need a display or Xvfb")?;
    let scenes: Vec<_> = demo::scenes()?.into_iter().filter(|name| name.contains(filter)).collect();
    let of_the_editor: Vec<_> = OF_THE_EDITOR.into_iter().filter(|(name, _)| name.contains(filter)).collect();
    let has_gallery = "gallery".contains(filter);
    ensure!(has_gallery || !scenes.is_empty() || !of_the_editor.is_empty(), "no picture matches \"{filter}\"");

    if !scenes.is_empty() {
        let project = Project::demo()?;
        for name in &scenes {
            let picture = demo::photograph(&project, &display, &demo::scene_path(name))?;
            publish(&project, &picture, name)?;
            if let Some(before) = Some(picture.with_extension("before.png")).filter(|before| before.exists()) {
                publish(&project, &before, &format!("{name}_before"))?;
            }
            shrink(&project, &picture, &demo::thumbnail(name), THUMBNAIL_WIDTH)?;
        }
    }
    if has_gallery {
        // A new copy of the demo, for the new thumbnails.
        let project = Project::demo()?;
        publish(&project, &demo::photograph(&project, &display, "res://gallery/gallery.tscn")?, "gallery")?;
    }
    of_the_editor.into_iter().try_for_each(|(name, suite)| photograph_editor(&display, name, suite))
}

/// Each has a project of its own, so that no picture shows what another left open.
fn photograph_editor(display: &Display, name: &str, suite: &str) -> Result<()> {
    let (project, mut tally) = (Project::tests()?, Tally::default());
    let mut godot = project.godot(Some(display));
    godot.args(["--editor", "--single-window", "--language", "en", "--"]);
    godot.args([&format!("--suite=pictures/{suite}.gd"), &format!("--filter=test_{name}")]);
    // Godot 4.6 does not free the plugin's scripts as it quits a staged run. The suites look for real leaks.
    Report::new("picture", &mut tally).follow(godot, LIMIT, |line| !line.contains(" at exit"));
    ensure!(tally.passed == 1 && tally.failed.is_empty(), "could not stage {name}");
    publish(&project, &project.path().join(".picture.png"), name)
}

fn publish(project: &Project, picture: &Path, name: &str) -> Result<()> {
    shrink(project, picture, &format!("docs/images/{name}.jpg"), MANUAL_WIDTH)
}

fn shrink(project: &Project, picture: &Path, destination: &str, width: u32) -> Result<()> {
    project.write("shrink.gd", include_str!("../assets/shrink.gd"))?;
    let mut godot = project.godot(None);
    godot.args(["-s", "res://shrink.gd", "--"]).arg(picture).arg(files::root().join(destination));
    godot.arg(width.to_string());
    run_cleanly(godot, LIMIT, |_| {}).with_context(|| format!("saving {destination}"))?;
    println!("saved {destination}");
    Ok(())
}
