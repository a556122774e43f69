//! Finding a Godot editor, or fetching one into the user's cache.

mod apt;
mod debian;
mod official;
mod template;
pub mod trimmed;

pub use template::release_template;

use crate::display::Display;
use crate::process;
use crate::tools::cached;
use anyhow::{Context, Result, ensure};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const OLDEST: (u32, u32) = (4, 4);
/// This machine's processor, as Godot names it.
pub const ARCHITECTURE: &str = if cfg!(target_arch = "aarch64") { "arm64" } else { env::consts::ARCH };

/// The editor named by `GODOT`, else a recent one on the PATH, else a private copy.
pub fn find() -> Result<PathBuf> {
    if let Some(name) = env::var_os("GODOT").filter(|name| !name.is_empty()) {
        let path = which::which(&name).with_context(|| format!("GODOT is set to {name:?}"))?;
        return recent(path);
    }
    let mut installed = ["godot", "godot4"].into_iter().flat_map(which::which);
    if let Some(path) = installed.find_map(|path| recent(path).ok()) {
        return Ok(path);
    }
    let fetched = if debian::is_host() {
        cached("godot-debian", debian::LAUNCHER, debian::install)
    } else {
        official::Release::for_host()
            .and_then(|release| cached(&release.folder(), &release.program, |folder| release.install(folder)))
    };
    fetched.and_then(recent).context("could not fetch Godot; install 4.4 or later and set GODOT to its path")
}

/// A folder to take for the root of an arm64 system, and Debian's editor in it.
pub fn for_arm64() -> Result<(PathBuf, PathBuf)> {
    let program = cached("godot-debian-arm64", "root/usr/bin/godot", debian::install_arm64)?;
    Ok((program.ancestors().nth(3).context("the root is missing")?.into(), program))
}

/// An editor or a game that keeps its settings in `home`: the user's must neither sway a run nor
/// be changed by it.
pub fn command(program: &Path, home: &Path) -> Command {
    let mut command = Command::new(program);
    command.arg("--no-header").envs(["XDG_CONFIG_HOME", "XDG_DATA_HOME", "APPDATA"].map(|name| (name, home)));
    command
}

/// The same in a project: on `display` with the GL renderer, or headless.
pub fn in_project(program: &Path, home: &Path, project: &Path, display: Option<&Display>) -> Command {
    let mut command = command(program, home);
    command.arg("--path").arg(project);
    match display {
        Some(display) => display.attach(&mut command),
        None => _ = command.arg("--headless"),
    }
    command
}

/// Passes `path` on if it is a Godot that can load the addon.
fn recent(path: PathBuf) -> Result<PathBuf> {
    ensure!(parse_version(&version(&path)?) >= Some(OLDEST), "{} is not Godot 4.4 or later", path.display());
    Ok(path)
}

/// What the editor calls its version, or nothing if it is no Godot.
fn version(editor: &Path) -> Result<String> {
    let mut command = Command::new(editor);
    command.args(["--headless", "--version"]);
    let mut version = String::new();
    process::stream(command, Duration::from_secs(60), |line| {
        if version.is_empty() && parse_version(line).is_some() {
            version = line.to_owned();
        }
    })?;
    Ok(version)
}

fn parse_version(line: &str) -> Option<(u32, u32)> {
    let mut parts = line.split('.');
    Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        for new in ["4.4.stable.official.4c311cbee", "4.10.1.stable"] {
            assert!(parse_version(new) >= Some(OLDEST));
        }
        for old in ["4.3.stable.official", "3.5.2.stable", "usage: godot"] {
            assert!(parse_version(old) < Some(OLDEST));
        }
    }
}
