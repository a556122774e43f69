//! The addon as users get it: `cargo xtask package`, `cargo xtask install`, and their trial in Godot.

mod archive;
pub mod compiler;
mod inspect;
mod install;
pub mod libraries;
pub mod manifest;
mod notices;
pub mod platform;
mod receipt;
mod toolchain;
mod trial;
mod upgrade;

pub use install::{Destination, install};
pub use libraries::Libraries as Options;
pub use trial::test;

use crate::{addon, files};
use anyhow::Result;
use std::collections::BTreeMap;
use std::fs;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Files by their path in the addon's folder.
type Contents = BTreeMap<String, Vec<u8>>;

/// Writes the zip, and beside it the libraries alone, for `--gather` on another machine.
pub fn run(options: &Options) -> Result<()> {
    let libraries = options.collect()?;
    let zip = archive::pack(&assemble(libraries.clone())?)?;
    let folder = files::target().join("package");
    files::shell()?.remove_path(folder.join("bin"))?;
    let path = folder.join(format!("splineworks-{VERSION}.zip"));
    files::write(&path, &zip)?;
    println!("Wrote {} ({:.1} MB), with", path.display(), zip.len() as f64 / 1e6);
    for (library, bytes) in &libraries {
        files::write(&folder.join(library), bytes)?;
        println!("  {library}");
    }
    Ok(())
}

/// Adds everything else that ships to the libraries.
fn assemble(libraries: Contents) -> Result<Contents> {
    let manifest = manifest::narrowed(&manifest::read()?, |path| libraries.contains_key(path));
    let mut contents = libraries;
    for file in files::list(&addon::source())?.into_iter().filter(|file| !file.starts_with("bin/")) {
        let bytes = fs::read(addon::source().join(&file))?;
        contents.insert(file, bytes);
    }
    contents.insert(manifest::FILE.into(), manifest.into());
    contents.insert("LICENSE".into(), fs::read(files::root().join("LICENSE"))?);
    contents.insert(notices::FILE.into(), notices::text()?.into());
    contents.insert(receipt::FILE.into(), receipt::text(&contents).into());
    Ok(contents)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_complete_and_lists_only_its_own_libraries() -> Result<()> {
        let library = "bin/splineworks.windows.x86_64.dll";
        let contents = assemble([(library.into(), vec![0])].into())?;
        let text = |path: &str| String::from_utf8_lossy(&contents[path]);
        assert_eq!(Vec::from_iter(manifest::libraries(&text(manifest::FILE))), [("windows.x86_64", library)]);
        assert_eq!(Vec::from_iter(contents.keys().filter(|path| path.starts_with("bin/"))), [library]);
        assert!(text("plugin.cfg").contains(&format!("version=\"{VERSION}\"")));
        for path in ["LICENSE", "README.md", notices::FILE, "icons/pipe_spline.svg", "presets/styles/road.tres"] {
            assert!(text(receipt::FILE).contains(&format!("{}  {path}\n", files::checksum(&contents[path]))));
        }
        Ok(())
    }
}
