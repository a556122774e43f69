//! Choosing the libraries that a package holds: built here, or gathered from other machines.

use super::compiler::{self, Linker};
use super::platform::Platform;
use super::{Contents, manifest};
use crate::{addon, files};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(clap::Args, Default)]
pub struct Libraries {
    /// Build for this platform instead of this machine's; may be repeated
    #[arg(long = "target", value_name = "PLATFORM")]
    targets: Vec<Platform>,
    /// Link with cargo-zigbuild, which reaches other platforms and older Linux systems
    #[arg(long)]
    zig: bool,
    /// Take finished libraries from this folder, and build only what --target names
    #[arg(long, value_name = "FOLDER")]
    gather: Option<PathBuf>,
}

impl Libraries {
    pub fn collect(&self) -> Result<Contents> {
        let (mut libraries, mut targets) = (Contents::new(), self.targets.clone());
        match &self.gather {
            Some(folder) => libraries = gather(folder)?,
            None if targets.is_empty() => targets.push(Platform::host()?),
            None => {}
        }
        for platform in targets {
            libraries.insert(platform.library()?, self.build(platform)?);
        }
        Ok(libraries)
    }

    fn build(&self, platform: Platform) -> Result<Vec<u8>> {
        let built = if self.zig {
            compiler::compile(platform, Linker::Zig)?
        } else if Platform::host().is_ok_and(|host| host == platform) {
            addon::prepare()?;
            addon::source().join(platform.library()?)
        } else {
            compiler::compile(platform, Linker::System)?
        };
        let folder = tempfile::tempdir()?;
        let copy = folder.path().join(platform.artefact());
        files::replace(&built, &copy)?;
        compiler::strip(platform, &copy)?;
        Ok(fs::read(copy)?)
    }
}

/// The libraries under `folder`, untouched, so that a signed one stays signed.
fn gather(folder: &Path) -> Result<Contents> {
    let manifest = manifest::read()?;
    let mut libraries = Contents::new();
    for file in files::list(folder)? {
        let name = file.rsplit('/').next().unwrap_or_default();
        let path = format!("bin/{name}");
        ensure!(
            manifest::libraries(&manifest).any(|(_, listed)| listed == path),
            "{file} in {} is not a library that {} names",
            folder.display(),
            manifest::FILE
        );
        let bytes = fs::read(folder.join(&file)).with_context(|| format!("reading {file}"))?;
        ensure!(libraries.insert(path, bytes).is_none(), "{} holds {name} twice", folder.display());
    }
    ensure!(!libraries.is_empty(), "there is no library in {}", folder.display());
    Ok(libraries)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gathered(paths: &[&str]) -> Result<Vec<String>> {
        let folder = tempfile::tempdir()?;
        paths.iter().try_for_each(|path| files::write(&folder.path().join(path), b"library"))?;
        let libraries = Libraries { gather: Some(folder.path().into()), ..Default::default() };
        Ok(libraries.collect()?.into_keys().collect())
    }

    #[test]
    fn gathering_takes_what_is_there_and_builds_nothing() {
        let found = gathered(&["a/libsplineworks.macos.universal.dylib", "splineworks.windows.x86_64.dll"]);
        assert_eq!(found.unwrap(), ["bin/libsplineworks.macos.universal.dylib", "bin/splineworks.windows.x86_64.dll"]);
    }

    #[test]
    fn gathering_refuses_what_would_leave_a_platform_out_or_in_doubt() {
        let fault = |paths| gathered(paths).unwrap_err().to_string();
        assert!(fault(&[]).contains("no library"));
        assert!(fault(&["splineworks.dll"]).contains("not a library"));
        assert!(fault(&["a/splineworks.windows.x86_64.dll", "b/splineworks.windows.x86_64.dll"]).contains("twice"));
    }
}
