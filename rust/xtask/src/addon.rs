//! Building the addon and putting it into a scratch project.

use crate::files;
use crate::package::compiler::{self, Linker};
use crate::package::manifest;
use crate::package::platform::Platform;
use anyhow::{Error, Result, ensure};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

pub const FOLDER: &str = "addons/splineworks";

/// The addon's folder in the repository.
pub fn source() -> PathBuf {
    files::root().join(FOLDER)
}

/// Builds the optimised library into the addon's folder.
pub fn build() -> Result<()> {
    let host = Platform::host()?;
    let library = host.library()?;
    files::replace(&compiler::compile(host, Linker::System)?, &source().join(&library))?;
    println!("Built {FOLDER}/{library}");
    Ok(())
}

/// Builds the addon once, unless `SPLINEWORKS_NO_BUILD=1` asks for the library that is there.
pub fn prepare() -> Result<()> {
    if env::var_os("SPLINEWORKS_NO_BUILD").is_none_or(|value| value != "1") {
        static BUILT: OnceLock<Result<(), String>> = OnceLock::new();
        return BUILT.get_or_init(|| build().map_err(|error| format!("{error:#}"))).clone().map_err(Error::msg);
    }
    let library = Platform::host()?.library()?;
    ensure!(
        source().join(&library).is_file(),
        "SPLINEWORKS_NO_BUILD is set, but {FOLDER}/{library} is missing: run `cargo xtask build`"
    );
    Ok(())
}

/// Gives `project` a fresh copy of the addon.
pub fn install(project: &Path) -> Result<()> {
    let copy = project.join(FOLDER);
    if copy.exists() {
        fs::remove_dir_all(&copy)?;
    }
    files::copy_folder(&source(), &copy)?;
    // Godot aborts at the end of a short first run in which it discovers an extension by itself.
    let list = project.join(".godot/extension_list.cfg");
    if !list.exists() {
        fs::create_dir_all(project.join(".godot"))?;
        fs::write(list, format!("res://{FOLDER}/{}\n", manifest::FILE))?;
    }
    Ok(())
}
