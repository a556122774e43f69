//! Where things are in the repository, and copying them about.

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::{env, fs, process};

/// The top of the repository.
pub fn root() -> PathBuf {
    // Cargo's value at run time stays right when a checkout is moved.
    let mut path: PathBuf =
        env::var_os("CARGO_MANIFEST_DIR").map_or_else(|| env!("CARGO_MANIFEST_DIR").into(), Into::into);
    path.pop();
    path.pop();
    path
}

/// Where build output, scratch projects and pictures go.
pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// A shell at the top of the repository.
pub fn shell() -> Result<xshell::Shell> {
    let shell = xshell::Shell::new()?;
    shell.change_dir(root());
    Ok(shell)
}

/// The files under `folder`, as sorted relative paths with `/` between their parts.
/// Hidden entries are left out, and a missing folder is empty.
pub fn list(folder: &Path) -> Result<Vec<String>> {
    let mut found = Vec::new();
    if !folder.is_dir() {
        return Ok(found);
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') {
            continue;
        }
        if entry.path().is_dir() {
            let inner = list(&entry.path())?;
            found.extend(inner.iter().map(|file| format!("{name}/{file}")));
        } else {
            found.push(name);
        }
    }
    found.sort();
    Ok(found)
}

/// Copies a file by writing beside it and renaming: overwriting a library in place would crash
/// an editor that has it loaded.
pub fn replace(from: &Path, to: &Path) -> Result<()> {
    let folder = to.parent().context("a file needs a folder")?;
    let partial = folder.join(format!(".partial-{}", process::id()));
    fs::create_dir_all(folder)
        .and_then(|()| fs::copy(from, &partial))
        .and_then(|_| fs::rename(&partial, to))
        .with_context(|| format!("copying {} to {}", from.display(), to.display()))
}

/// Copies the visible files under `from` into `to`.
pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    list(from)?.iter().try_for_each(|file| replace(&from.join(file), &to.join(file)))
}
