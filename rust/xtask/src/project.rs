//! Scratch Godot projects, so that no run leaves anything in the repository or meets another.

mod manual;

use crate::display::Display;
use crate::report::is_complaint;
use crate::{addon, files, godot, process};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;

/// An imported project under `target/scratch` that holds the addon. Dropping it removes it.
pub struct Project {
    godot: PathBuf,
    scratch: TempDir,
}

impl Project {
    /// The suites and benchmarks, at `res://tests`, the manual's samples, at `res://samples`, and the demo's pipe kit.
    pub fn tests() -> Result<Self> {
        Self::tests_with(&[])
    }

    /// The same, with copies of other addons' folders.
    pub fn tests_with(addons: &[PathBuf]) -> Result<Self> {
        let project = Self::copy_of("tests", "tests")?;
        for addon in addons {
            files::copy_folder(addon, &project.path().join("addons").join(addon.file_name().unwrap_or_default()))?;
        }
        let kit = "common/pipe_kit";
        files::copy_folder(&files::root().join("godot_project").join(kit), &project.path().join(kit))?;
        project.write("project.godot", include_str!("../assets/tests.godot"))?;
        fs::create_dir(project.path().join("samples"))?;
        for (name, script) in manual::samples()? {
            project.write(&format!("samples/{name}"), &script)?;
        }
        project.import()
    }

    /// The demo.
    pub fn demo() -> Result<Self> {
        Self::copy_of("godot_project", "")?.import()
    }

    fn copy_of(source: &str, destination: &str) -> Result<Self> {
        let godot = godot::find()?;
        addon::prepare()?;
        let parent = files::target().join("scratch");
        fs::create_dir_all(&parent)?;
        let scratch = TempDir::with_prefix_in(format!("{source}-"), parent)?;
        let project = Self { godot, scratch };
        files::copy_folder(&files::root().join(source), &project.path().join(destination))?;
        addon::install(&project.path())?;
        Ok(project)
    }

    fn import(self) -> Result<Self> {
        let mut command = self.godot(None);
        command.arg("--import");
        run_cleanly(command, Duration::from_secs(300), |_| {}).context("importing the project")?;
        Ok(self)
    }

    /// The folder that Godot sees as `res://`.
    pub fn path(&self) -> PathBuf {
        self.scratch.path().join("project")
    }

    /// Writes a file in the project.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.path().join(name), text)?)
    }

    /// Godot in this project: on `display` with the GL renderer, or headless.
    pub fn godot(&self, display: Option<&Display>) -> Command {
        godot::in_project(&self.godot, self.scratch.path(), &self.path(), display)
    }
}

/// Runs Godot and fails, quoting it, if it prints an error or a warning: it exits with 0 after most.
pub fn run_cleanly(godot: Command, limit: Duration, mut on_line: impl FnMut(&str)) -> Result<()> {
    let mut complaints = String::new();
    let mut quoting = false;
    let outcome = process::stream(godot, limit, |line| {
        quoting = is_complaint(line) || (quoting && line.starts_with(' '));
        if quoting {
            complaints.extend(["\n", line]);
        } else {
            on_line(line);
        }
    });
    outcome.with_context(|| format!("Godot failed{complaints}"))?;
    ensure!(complaints.is_empty(), "Godot complained:{complaints}");
    Ok(())
}
