//! Choosing the libraries that a package holds: built here, or gathered from other machines.

use super::compiler::{self, Linker};
use super::platform::Platform;
use super::{Contents, inspect, manifest};
use crate::{addon, files};
use anyhow::{Context, Result, ensure};
use fat_macho::FatWriter;
use std::fs;
use std::path::{Path, PathBuf};

/// What `--all-platforms` must build, and what links each.
const DESKTOPS: [(&str, Linker); 5] = [
    ("windows.x86_64", Linker::System),
    ("linux.x86_64", Linker::Zig),
    ("linux.arm64", Linker::Zig),
    ("macos.x86_64", Linker::Zig),
    ("macos.arm64", Linker::Zig),
];
const WEB: [&str; 2] = ["web.threads.wasm32", "web.nothreads.wasm32"];

#[derive(clap::Args, Default)]
pub struct Libraries {
    /// Build for this platform instead of this machine's; may be repeated
    #[arg(long = "target", value_name = "PLATFORM")]
    targets: Vec<Platform>,
    /// Build for Windows, Linux and macOS, and for the web if it links
    #[arg(long)]
    all_platforms: bool,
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
            None if targets.is_empty() && !self.all_platforms => targets.push(Platform::host()?),
            None => {}
        }
        if self.all_platforms {
            libraries.extend(for_all_platforms()?);
        }
        for platform in targets {
            libraries
                .insert(platform.library()?, build(platform, if self.zig { Linker::Zig } else { Linker::System })?);
        }
        join_macos(&mut libraries)?;
        Ok(libraries)
    }
}

fn for_all_platforms() -> Result<Contents> {
    let desktops = DESKTOPS.map(|(name, linker)| (Platform::named(name), linker));
    // A missing tool is named before the first long build, not after it.
    desktops.iter().try_for_each(|&(platform, linker)| compiler::cargo("build", platform, linker).map(drop))?;
    let mut libraries = Contents::new();
    for (platform, linker) in desktops {
        libraries.insert(platform.library()?, build(platform, linker)?);
    }
    for platform in WEB.map(Platform::named) {
        match build(platform, Linker::System) {
            Ok(bytes) => _ = libraries.insert(platform.library()?, bytes),
            Err(reason) => println!("Leaving out {}: {reason:#}", platform.name),
        }
    }
    Ok(libraries)
}

/// A stripped and checked library.
pub fn build(platform: Platform, linker: Linker) -> Result<Vec<u8>> {
    let built = if linker == Linker::System && Platform::host().is_ok_and(|host| host == platform) {
        addon::prepare()?;
        addon::source().join(platform.library()?)
    } else {
        compiler::compile(platform, linker)?
    };
    let folder = tempfile::tempdir()?;
    let copy = folder.path().join(platform.artefact());
    files::replace(&built, &copy)?;
    compiler::strip(platform, &copy)?;
    let bytes = fs::read(copy)?;
    let needed = Vec::from_iter(inspect::check(platform, &bytes)?);
    println!("The library for {} has its entry point, and needs [{}]", platform.name, needed.join(", "));
    Ok(bytes)
}

/// With both of the macOS libraries, one universal library takes their place.
fn join_macos(libraries: &mut Contents) -> Result<()> {
    let parts = [Platform::named("macos.x86_64").library()?, Platform::named("macos.arm64").library()?];
    if parts.iter().all(|part| libraries.contains_key(part)) {
        let (mut writer, mut bytes) = (FatWriter::new(), Vec::new());
        parts.iter().filter_map(|part| libraries.remove(part)).try_for_each(|part| writer.add(part))?;
        writer.write_to(&mut bytes)?;
        libraries.insert(manifest::library(&manifest::read()?, "macos")?, bytes);
    }
    Ok(())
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
