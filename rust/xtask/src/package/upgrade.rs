//! Writing the addon into a folder that may hold an earlier one, and the user's work.

use super::{Contents, receipt};
use crate::files;
use anyhow::{Context, Result};
use std::fs;
use std::path::Path;

/// Returns a note on each thing that the user should know.
pub fn apply(contents: &Contents, folder: &Path) -> Result<Vec<String>> {
    let shipped = receipt::read(folder);
    let mut pending = contents.clone();
    let receipt = pending.remove(receipt::FILE);
    let mut notes = Vec::new();
    for file in files::list(folder)?.into_iter().filter(|file| file != receipt::FILE) {
        let path = folder.join(&file);
        let present = fs::read(&path).with_context(|| format!("reading {}", path.display()))?;
        let is_untouched = shipped.get(&file) == Some(&files::checksum(&present));
        let is_library = file.starts_with("bin/");
        match contents.get(&file) {
            None if is_untouched => {
                fs::remove_file(&path).with_context(|| format!("removing {}", path.display()))?;
                if is_library || file.starts_with("presets/") {
                    notes.push(format!("Removed {file}, which is not part of this install."));
                }
            }
            None => {}
            // Godot rewrites import settings by itself.
            Some(new) if *new == present || file.ends_with(".import") => _ = pending.remove(&file),
            Some(_) if is_untouched || is_library => {}
            // The user's scenes depend on how a preset looks; the addon depends on its scripts.
            Some(_) if file.starts_with("presets/") => {
                pending.remove(&file);
                notes.push(format!("Kept your {file}. Delete it and install again for the shipped one."));
            }
            Some(_) => {
                let backup = backup_name(folder, &file);
                files::write(&folder.join(&backup), &present)?;
                notes.push(format!("Replaced {file}. Yours is now {backup}."));
            }
        }
    }
    // The receipt goes last, so that an install that was cut short can be run again.
    for (file, bytes) in pending.into_iter().chain(receipt.map(|bytes| (receipt::FILE.into(), bytes))) {
        files::write(&folder.join(file), &bytes)?;
    }
    Ok(notes)
}

fn backup_name(folder: &Path, file: &str) -> String {
    let mut name = format!("{file}.old");
    while folder.join(&name).exists() {
        name += ".old";
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;
    use tempfile::TempDir;

    fn install(folder: &TempDir, paths: &[&str], text: &str) -> Vec<String> {
        let mut contents: Contents = paths.iter().map(|&path| (path.into(), text.into())).collect();
        contents.insert(receipt::FILE.into(), receipt::text(&contents).into());
        apply(&contents, folder.path()).unwrap()
    }

    fn edit(folder: &TempDir, paths: &[&str], text: &str) {
        paths.iter().for_each(|path| files::write(&folder.path().join(path), text.as_bytes()).unwrap());
    }

    fn listing(folder: &TempDir) -> Vec<String> {
        let show = |file| format!("{file}: {}", fs::read_to_string(folder.path().join(file)).unwrap());
        files::list(folder.path()).unwrap().iter().filter(|file| *file != receipt::FILE).map(show).collect()
    }

    #[test]
    fn untouched_files_follow_the_addon() {
        let folder = TempDir::new().unwrap();
        install(&folder, &["bin/other.dll", "gone.gd", "plugin.gd", "presets/road.tres"], "1");
        let notes = install(&folder, &["new.gd", "plugin.gd", "presets/road.tres"], "2");
        assert_eq!(listing(&folder), ["new.gd: 2", "plugin.gd: 2", "presets/road.tres: 2"]);
        assert_eq!(notes, ["Removed bin/other.dll, which is not part of this install."]);
    }

    #[test]
    fn the_users_work_survives_every_upgrade() {
        let folder = TempDir::new().unwrap();
        install(&folder, &["gone.gd", "plugin.gd", "presets/road.tres"], "1");
        edit(&folder, &["gone.gd", "mine.tres", "plugin.gd", "presets/road.tres"], "mine");
        assert_eq!(install(&folder, &["plugin.gd", "presets/road.tres"], "2").len(), 2);
        edit(&folder, &["plugin.gd"], "mine again");
        install(&folder, &["plugin.gd", "presets/road.tres"], "3");
        let expected = [
            "gone.gd: mine",
            "mine.tres: mine",
            "plugin.gd: 3",
            "plugin.gd.old: mine",
            "plugin.gd.old.old: mine again",
            "presets/road.tres: mine",
        ];
        assert_eq!(listing(&folder), expected);
    }

    #[test]
    fn a_copy_without_a_receipt_is_taken_for_the_users() {
        let folder = TempDir::new().unwrap();
        edit(&folder, &["bin/a.so", "gone.gd", "plugin.gd"], "1");
        install(&folder, &["bin/a.so", "plugin.gd"], "2");
        assert_eq!(listing(&folder), ["bin/a.so: 2", "gone.gd: 1", "plugin.gd: 2", "plugin.gd.old: 1"]);
    }

    #[test]
    #[cfg(unix)]
    fn a_loaded_library_keeps_its_bytes() {
        let folder = TempDir::new().unwrap();
        install(&folder, &["bin/a.so"], "1");
        let loaded = fs::File::open(folder.path().join("bin/a.so")).unwrap();
        install(&folder, &["bin/a.so"], "2");
        assert_eq!(std::io::read_to_string(loaded).unwrap(), "1");
        assert_eq!(listing(&folder), ["bin/a.so: 2"]);
    }
}
