//! A new user's way from the zip to an exported game, and out again, outside the repository.

use super::libraries::Libraries;
use super::platform::Platform;
use super::toolchain::Toolchain;
use super::{archive, assemble, compiler};
use crate::display::Display;
use crate::project::run_cleanly;
use crate::report::{Report, Tally, is_complaint};
use crate::{addon, files, godot};
use anyhow::{Context, Result, ensure};

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;
use zip::ZipArchive;

const LIMIT: Duration = Duration::from_secs(240);
const SUITE: &str = "package/suite.gd";

const SETTINGS: &str = include_str!("../../../../tests/package/project.cfg");

/// Given its own name.
type Step = fn(&Trial, &str, &mut Tally) -> Result<()>;

/// In order. The first makes the scenes that the others use, so it runs whenever any does.
const STEPS: [(&str, Step); 9] = [
    ("test_a_first_pipe_in_an_empty_project", Trial::edit),
    ("test_no_file_names_this_machine", |trial, name, tally| judge(name, trial.check_paths(), tally)),
    ("test_an_exported_game_has_the_editors_geometry", Trial::export),
    ("test_the_plugin_switches_off_and_on", Trial::edit),
    ("test_saving_without_the_library_loses_nothing", Trial::edit_without_library),
    ("test_presets_load_from_another_folder", Trial::move_addon),
    ("test_deleting_the_addon_while_it_is_in_use", Trial::lose_addon),
    ("test_deleting_the_addon_after_disabling_it", Trial::lose_addon),
    ("test_opening_scenes_without_the_addon", Trial::edit_without_addon),
];

pub fn test(filter: &str, tally: &mut Tally) {
    let is_wanted = |name: &str| format!("{SUITE}::{name}").contains(filter);
    if !STEPS.iter().any(|(name, _)| is_wanted(name)) {
        return;
    }
    let outcome = Trial::new().and_then(|trial| {
        let mut steps = STEPS.iter().enumerate().filter(|(index, (name, _))| *index == 0 || is_wanted(name));
        steps.try_for_each(|(_, (name, step))| step(&trial, name, tally))
    });
    if let Err(error) = outcome {
        println!("error: {error:#}");
        tally.failed.push("[package] set-up".into());
    }
}

/// Gives the verdict on a step that is not in the suite.
fn judge(name: &str, outcome: Result<()>, tally: &mut Tally) -> Result<()> {
    Report::new("package", tally).judge_alone(&format!("{SUITE}::{name}"), outcome);
    Ok(())
}

/// Godot rightly complains when the addon's files and classes are missing, but must not crash.
fn is_mere_complaint(line: &str) -> bool {
    is_complaint(line) && !line.contains("panic") && !line.starts_with("handle_crash")
}

struct Trial {
    editor: PathBuf,
    home: TempDir,
    zip: Vec<u8>,
}

impl Trial {
    /// A project that Godot has never opened.
    fn new() -> Result<Self> {
        let zip = archive::pack(&assemble(Libraries::default().collect()?)?)?;
        let trial = Self { editor: godot::find()?, home: TempDir::with_prefix("splineworks trial ")?, zip };
        trial.unzip()?;
        for folder in ["tests/package", "tests/support"] {
            files::copy_folder(&files::root().join(folder), &trial.project().join(folder))?;
        }
        fs::write(trial.project().join("project.godot"), SETTINGS)?;
        Ok(trial)
    }

    fn unzip(&self) -> Result<()> {
        Ok(ZipArchive::new(Cursor::new(&self.zip))?.extract(self.project())?)
    }

    fn project(&self) -> PathBuf {
        self.home.path().join("project")
    }

    fn godot(&self, display: Option<&Display>) -> Command {
        godot::in_project(&self.editor, self.home.path(), &self.project(), display)
    }

    fn edit(&self, name: &str, tally: &mut Tally) -> Result<()> {
        self.run_editor(name, None, tally, |_| false)
    }

    /// A headless editor would hold on to the addon's resources, for previews that it never draws.
    fn lose_addon(&self, name: &str, tally: &mut Tally) -> Result<()> {
        match Display::find()? {
            Some(display) => self.run_editor(name, Some(&display), tally, is_mere_complaint)?,
            None => println!("skipped: {name}: it needs a display or Xvfb"),
        }
        self.unzip()
    }

    /// As on a platform that the zip lacks.
    fn edit_without_library(&self, name: &str, tally: &mut Tally) -> Result<()> {
        self.edit("test_a_scene_with_links_is_saved", tally)?;
        fs::remove_dir_all(self.project().join(addon::FOLDER).join("bin"))?;
        self.run_editor(name, None, tally, is_mere_complaint)?;
        self.unzip()?;
        self.edit("test_that_scene_is_whole_with_the_library_back", tally)
    }

    /// To where the Asset Library puts it, which drops the zip's one root folder.
    fn move_addon(&self, name: &str, tally: &mut Tally) -> Result<()> {
        let (usual, moved) = (self.project().join(addon::FOLDER), self.project().join("splineworks"));
        let move_settings = |from: &Path, to: &Path| {
            ["project.godot", ".godot"].iter().try_for_each(|name| fs::rename(from.join(name), to.join(name)))
        };
        move_settings(&self.project(), self.home.path())?;
        fs::write(self.project().join("project.godot"), SETTINGS)?;
        fs::rename(&usual, &moved)?;
        self.edit(name, tally)?;
        fs::remove_dir_all(self.project().join(".godot"))?;
        move_settings(self.home.path(), &self.project())?;
        Ok(fs::rename(moved, usual)?)
    }

    fn edit_without_addon(&self, name: &str, tally: &mut Tally) -> Result<()> {
        fs::remove_dir_all(self.project().join(addon::FOLDER))?;
        self.run_editor(name, None, tally, is_mere_complaint)
    }

    /// Runs one test of the suite in an editor of its own.
    fn run_editor(
        &self,
        name: &str,
        display: Option<&Display>,
        tally: &mut Tally,
        is_forgiven: fn(&str) -> bool,
    ) -> Result<()> {
        let verdicts = |tally: &Tally| tally.passed + tally.failed.len();
        let before = verdicts(tally);
        let mut editor = self.godot(display);
        editor.args(["--editor", "--", &format!("--suite={SUITE}"), &format!("--filter={name}")]);
        Report::new("package", tally).follow(editor, LIMIT, |line| !is_forgiven(line));
        ensure!(verdicts(tally) > before, "{SUITE} has no {name}");
        Ok(())
    }

    fn export(&self, name: &str, tally: &mut Tally) -> Result<()> {
        match godot::release_template(&self.editor) {
            Ok(template) => judge(name, self.export_and_compare(&template), tally)?,
            Err(reason) => println!("skipped: {name}: {reason:#}"),
        }
        Ok(())
    }

    fn check_paths(&self) -> Result<()> {
        let mut private = Vec::from(
            compiler::private_folders(&Toolchain::for_platform(Platform::host()?)?)?.map(|(folder, _)| folder),
        );
        private.push(files::root().join("rust"));
        let folder = self.project().join(addon::FOLDER);
        for file in files::list(&folder)? {
            let text = String::from_utf8_lossy(&fs::read(folder.join(&file))?).into_owned();
            for path in &private {
                ensure!(!text.contains(&*path.to_string_lossy()), "{file} names {}", path.display());
            }
        }
        Ok(())
    }

    fn export_and_compare(&self, template: &Path) -> Result<()> {
        let preset = include_str!("../../../../tests/package/export_presets.cfg")
            .replace("{template}", &template.to_string_lossy())
            .replace("{architecture}", godot::ARCHITECTURE);
        fs::write(self.project().join("export_presets.cfg"), preset)?;
        let shipped = self.home.path().join("game");
        fs::create_dir(&shipped)?;
        let mut export = self.godot(None);
        export.args(["--export-release", "Linux"]).arg(shipped.join("game"));
        run_cleanly(export, LIMIT, |_| {}).context("exporting")?;

        let mut game = godot::command(&shipped.join("game"), self.home.path());
        game.current_dir(&shipped).args(["--headless", "--", "geometry.bin"]);
        run_cleanly(game, LIMIT, |_| {}).context("running the game")?;
        let in_editor = fs::read(self.project().join("geometry.bin")).context("the editor saved no geometry")?;
        let in_game = fs::read(shipped.join("geometry.bin")).context("the game saved no geometry")?;
        ensure!(
            in_game == in_editor,
            "the game's {} bytes differ from the editor's {}",
            in_game.len(),
            in_editor.len()
        );
        Ok(())
    }
}
