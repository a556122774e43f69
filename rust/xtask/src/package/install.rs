//! `cargo xtask install`.

use super::libraries::Libraries;
use super::{VERSION, assemble, manifest, upgrade};
use crate::addon;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Destination {
    /// The folder that holds project.godot
    project: PathBuf,
    #[command(flatten)]
    libraries: Libraries,
}

pub fn install(destination: &Destination) -> Result<()> {
    let folder = addon_folder(&destination.project)?;
    let is_upgrade = folder.join(manifest::FILE).exists();
    let contents = assemble(destination.libraries.collect()?)?;
    upgrade::apply(&contents, &folder)?.iter().for_each(|note| println!("{note}"));
    println!("Installed Splineworks {VERSION} in {}", folder.display());
    if is_upgrade {
        println!("If the project is open, choose Project > Reload Current Project to load the new library.");
    } else {
        println!("Open the project and enable Splineworks in Project > Project Settings > Plugins.");
    }
    Ok(())
}

/// Where the addon goes in `project`, once that is known to be a Godot 4 project.
fn addon_folder(project: &Path) -> Result<PathBuf> {
    let settings = if project.ends_with("project.godot") { project.into() } else { project.join("project.godot") };
    let text = fs::read_to_string(&settings)
        .with_context(|| format!("{} is not a Godot project: cannot read project.godot", project.display()))?;
    let format = text.lines().find_map(|line| line.strip_prefix("config_version=")?.trim().parse::<u32>().ok());
    ensure!(
        format.is_none_or(|format| format >= 5),
        "{} is a Godot 3 project; Splineworks needs Godot 4.4 or later",
        project.display()
    );
    let folder = settings.with_file_name(addon::FOLDER);
    ensure!(
        folder.canonicalize().ok() != Some(addon::source().canonicalize()?),
        "{} leads to this repository's own addon: run `cargo xtask build` instead",
        folder.display()
    );
    Ok(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_godot_4_project_is_accepted() -> Result<()> {
        let project = tempfile::tempdir()?;
        let (project, settings) = (project.path(), project.path().join("project.godot"));
        assert!(addon_folder(project).unwrap_err().to_string().contains("not a Godot project"));
        fs::write(&settings, "config_version=4\n")?;
        assert!(addon_folder(project).unwrap_err().to_string().contains("Godot 3"));
        fs::write(&settings, "config_version=5\n")?;
        assert_eq!(addon_folder(project)?, project.join(addon::FOLDER));
        assert_eq!(addon_folder(&settings)?, project.join(addon::FOLDER));
        Ok(())
    }

    #[test]
    #[cfg(unix)]
    fn a_link_to_the_repository_is_not_written_through() -> Result<()> {
        let project = tempfile::tempdir()?;
        fs::write(project.path().join("project.godot"), "")?;
        std::os::unix::fs::symlink(crate::files::root().join("addons"), project.path().join("addons"))?;
        assert!(addon_folder(project.path()).unwrap_err().to_string().contains("own addon"));
        Ok(())
    }
}
