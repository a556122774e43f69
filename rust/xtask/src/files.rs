//! Where things are in the repository, and copying them about.

use anyhow::{Context, Result};
use sha2::{Digest, Sha512};
use std::path::{Path, PathBuf};
use std::{env, fs, io, process};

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

/// Copies a file, safely even if `to` is in use.
pub fn replace(from: &Path, to: &Path) -> Result<()> {
    swap_in(to, |partial| fs::copy(from, partial).map(drop))
        .with_context(|| format!("copying {} to {}", from.display(), to.display()))
}

/// Writes a file, safely even if it is in use.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    swap_in(path, |partial| fs::write(partial, bytes)).with_context(|| format!("writing {}", path.display()))
}

/// Fills a file beside `path` and renames it: overwriting a library in place would crash an editor
/// that has it loaded.
fn swap_in(path: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    let folder = path.parent().context("a file needs a folder")?;
    let partial = folder.join(format!(".partial-{}", process::id()));
    fs::create_dir_all(folder)?;
    Ok(fill(&partial).and_then(|()| fs::rename(&partial, path)).inspect_err(|_| _ = fs::remove_file(&partial))?)
}

/// Copies the visible files under `from` into `to`.
pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    list(from)?.iter().try_for_each(|file| replace(&from.join(file), &to.join(file)))
}

/// SHA-512, in hexadecimal.
pub fn checksum(bytes: &[u8]) -> String {
    Sha512::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
