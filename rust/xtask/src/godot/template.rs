//! Finding the export template that goes with an editor.

use anyhow::{Context, Result, ensure};
use std::env;
use std::path::{Path, PathBuf};

/// The Linux release template: Debian's, or the one that the editor downloads.
pub fn release_template(editor: &Path) -> Result<PathBuf> {
    ensure!(cfg!(target_os = "linux"), "the export test runs only on Linux");
    let editor = editor.canonicalize()?;
    let debian = ["root/usr/bin/godot-template-release", "godot-template-release"];
    if let Some(path) = debian.map(|name| editor.with_file_name(name)).into_iter().find(|path| path.is_file()) {
        return Ok(path);
    }
    let data = env::var_os("XDG_DATA_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".local/share")));
    let path = data
        .context("there is no home folder")?
        .join("godot/export_templates")
        .join(folder_name(&super::version(&editor)?))
        .join(format!("linux_release.{}", super::ARCHITECTURE));
    ensure!(path.is_file(), "no export template at {}: see Editor > Manage Export Templates", path.display());
    Ok(path)
}

/// A version's numbers and status, without who built it.
fn folder_name(version: &str) -> String {
    let numbers = version.split('.').take_while(|part| part.parse::<u32>().is_ok()).count();
    Vec::from_iter(version.split('.').take(numbers + 1)).join(".")
}

#[cfg(test)]
mod tests {
    #[test]
    fn templates_are_filed_by_version_and_status() {
        assert_eq!(super::folder_name("4.4.stable.official.4c311cbee"), "4.4.stable");
        assert_eq!(super::folder_name("4.6.3.rc1.custom_build"), "4.6.3.rc1");
    }
}
