//! Building the addon and putting it into a Godot project.

use crate::files;
use anyhow::{Result, ensure};
use std::env::{self, consts};
use std::fs;
use std::path::{Path, PathBuf};
use xshell::cmd;

const FOLDER: &str = "addons/splineworks";

/// This machine's library, as the manifest names it.
fn library_name() -> String {
    let arch = consts::ARCH.replace("aarch64", "arm64");
    let (prefix, os, suffix) = (consts::DLL_PREFIX, consts::OS, consts::DLL_SUFFIX);
    format!("bin/{prefix}splineworks.{os}.{arch}{suffix}")
}

fn library() -> PathBuf {
    files::root().join(FOLDER).join(library_name())
}

/// Builds the optimised library into the addon's folder.
pub fn build() -> Result<()> {
    let (shell, target) = (files::shell()?, files::target());
    cmd!(shell, "cargo build --release --package splineworks --target-dir {target}").quiet().run()?;
    let built = format!("release/{}splineworks{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    files::replace(&target.join(built), &library())?;
    println!("Built {FOLDER}/{}", library_name());
    Ok(())
}

/// Builds the addon, unless `SPLINEWORKS_NO_BUILD=1` asks for the library that is there.
pub fn prepare() -> Result<()> {
    if env::var_os("SPLINEWORKS_NO_BUILD").is_none_or(|value| value != "1") {
        return build();
    }
    ensure!(
        library().is_file(),
        "SPLINEWORKS_NO_BUILD is set, but {FOLDER}/{} is missing: run `cargo xtask build`",
        library_name()
    );
    Ok(())
}

/// Gives `project` a fresh copy of the addon.
pub fn install(project: &Path) -> Result<()> {
    let copy = project.join(FOLDER);
    if copy.exists() {
        fs::remove_dir_all(&copy)?;
    }
    files::copy_folder(&files::root().join(FOLDER), &copy)?;
    // Godot aborts at the end of a short first run in which it discovers an extension by itself.
    let list = project.join(".godot/extension_list.cfg");
    if !list.exists() {
        fs::create_dir_all(project.join(".godot"))?;
        fs::write(list, format!("res://{FOLDER}/splineworks.gdextension\n"))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manifest_names_this_machines_library() {
        let manifest = files::root().join(FOLDER).join("splineworks.gdextension");
        assert!(fs::read_to_string(manifest).unwrap().contains(&library_name()));
    }
}
