//! `cargo xtask demo`.

use crate::display::{self, Display};
use crate::emulator::Emulator;
use crate::project::{Project, run_cleanly};
use crate::report::{Report, Tally};
use crate::{addon, browser, files, godot};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const LIMIT: Duration = Duration::from_secs(180);
pub const COMPARISON: &str = "demo::the_meshes_agree_with_this_machines";
pub const IN_A_BROWSER: &str = "demo::the_boiler_room_is_drawn_in_a_browser";
const CATALOGUE: &str = "godot_project/gallery/catalogue.gd";

pub fn run(filter: &str) -> Result<()> {
    let source = files::root().join("godot_project");
    let all = scenes()?;
    check_gallery(&all)?;
    let scenes: Vec<_> = all.iter().map(String::as_str).filter(|name| name.contains(filter)).collect();
    ensure!(!scenes.is_empty(), "no scene matches \"{filter}\"; there are: {}", all.join(", "));
    if display::has_desktop() {
        open(&source, (!filter.is_empty()).then_some(scenes[0]))
    } else {
        let project = Project::demo()?;
        addon::install(&source)?;
        survey(&project, &scenes)
    }
}

/// The names of the demo's scenes.
pub fn scenes() -> Result<Vec<String>> {
    let files = files::list(&files::root().join("godot_project/scenes"))?;
    Ok(files.iter().filter_map(|file| file.strip_suffix(".tscn")).map(str::to_owned).collect())
}

pub fn scene_path(name: &str) -> String {
    format!("res://scenes/{name}.tscn")
}

/// The path in the repository of a scene's picture in the gallery.
pub fn thumbnail(name: &str) -> String {
    format!("godot_project/gallery/thumbnails/{name}.jpg")
}

fn check_gallery(scenes: &[String]) -> Result<()> {
    let catalogue = fs::read_to_string(files::root().join(CATALOGUE))?;
    let listed: Vec<_> =
        catalogue.lines().filter_map(|line| Some(line.strip_prefix("\t\"")?.split_once("\":")?.0)).collect();
    for name in scenes {
        ensure!(listed.contains(&name.as_str()), "{name} is not in the gallery: add it to {CATALOGUE}");
        ensure!(files::root().join(thumbnail(name)).is_file(), "no thumbnail: run `cargo xtask pictures {name}`");
    }
    ensure!(listed.len() == scenes.len(), "{CATALOGUE} lists a scene that does not exist");
    Ok(())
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
    let display = Display::find()?;
    for name in scenes {
        let scene = scene_path(name);
        run_cleanly(play(project, None, &scene)?, LIMIT, |line| println!("{line}"))
            .with_context(|| format!("building {name}"))?;
        if let Some(display) = &display {
            println!("  saved {}", photograph(project, display, &scene)?.display());
        }
    }
    if display.is_none() {
        println!("Install Xvfb to get pictures too.");
    }
    Ok(())
}

/// Saves a picture of a scene in `target/demo`, and returns its path.
pub fn photograph(project: &Project, display: &Display, scene: &str) -> Result<PathBuf> {
    let pictures = files::target().join("demo");
    fs::create_dir_all(&pictures)?;
    let picture = pictures.join(Path::new(scene).file_name().context("a scene needs a name")?).with_extension("png");
    let mut godot = play(project, Some(display), scene)?;
    godot.arg(&picture);
    run_cleanly(godot, LIMIT, |_| {}).with_context(|| format!("photographing {scene}"))?;
    Ok(picture)
}

/// Builds every scene here and in the emulator, and judges how closely their meshes agree.
pub fn compare(emulator: &mut Emulator, tally: &mut Tally) -> Result<()> {
    let project = Project::demo()?;
    emulator.equip(&project)?;
    write_script(&project, "compare.gd", include_str!("../assets/compare.gd"))?;
    let scenes = Vec::from_iter(scenes()?.iter().map(|name| scene_path(name)));
    let mut runs = [(project.godot(None), "record"), (emulator.godot(&project), "compare")].into_iter();
    let outcome = runs.try_for_each(|(mut godot, job)| {
        godot.args(["--fixed-fps", "60", "-s", "res://compare.gd", "--", job]).args(&scenes);
        run_cleanly(godot, 10 * LIMIT, |line| println!("{line}"))
    });
    Report::new(emulator.platform.name, tally).judge_alone(COMPARISON, outcome);
    Ok(())
}

/// Plays the boiler room with WebGL, and saves its picture in `target/demo`.
pub fn draw_in_browser(emulator: &mut Emulator, tally: &mut Tally) -> Result<()> {
    let project = Project::demo()?;
    emulator.equip(&project)?;
    let mut godot = emulator.drawing_godot(&project);
    add_survey(&project, &mut godot, &scene_path("boiler_room"))?;
    godot.arg("boiler_room.png");
    let outcome = run_cleanly(godot, 10 * LIMIT, |line| println!("{line}")).and_then(|()| {
        let picture = files::target().join(format!("demo/boiler_room.{}.png", emulator.platform.name));
        println!("  saving {}", picture.display());
        files::write(&picture, &fs::read(project.path().join(browser::PICTURE))?)
    });
    Report::new(emulator.platform.name, tally).judge_alone(IN_A_BROWSER, outcome);
    Ok(())
}

fn play(project: &Project, display: Option<&Display>, scene: &str) -> Result<Command> {
    let mut godot = project.godot(display);
    add_survey(project, &mut godot, scene)?;
    Ok(godot)
}

fn add_survey(project: &Project, godot: &mut Command, scene: &str) -> Result<()> {
    godot.args(["--fixed-fps", "60", "-s", "res://survey.gd", "--", scene]);
    write_script(project, "survey.gd", include_str!("../assets/survey.gd"))
}

/// Writes a script that plays scenes, with the one that it preloads.
fn write_script(project: &Project, name: &str, source: &str) -> Result<()> {
    project.write("fills.gd", include_str!("../assets/fills.gd"))?;
    project.write(name, source)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gallery_has_every_scene_and_no_other() {
        let scenes = scenes().unwrap();
        check_gallery(&scenes).unwrap();
        assert!(check_gallery(&scenes[1..]).is_err());
        assert!(check_gallery(&[&scenes[1..], &["unlisted".to_owned()]].concat()).is_err());
    }
}
