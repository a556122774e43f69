//! Godot's official release, checked against its published checksum.

use crate::files::checksum;
use anyhow::{Context, Result, bail, ensure};
use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

const VERSION: &str = "4.6.3-stable";
const RELEASES: &str = "https://github.com/godotengine/godot/releases/download";

/// The download for one platform.
pub struct Release {
    archive: String,
    /// The editor's path inside the cache folder.
    pub program: String,
}

impl Release {
    pub fn for_host() -> Result<Self> {
        let name = |platform: &str| format!("Godot_v{VERSION}_{platform}");
        let (archive, program) = match (OS, ARCH) {
            ("linux", "x86_64") => (name("linux.x86_64"), name("linux.x86_64")),
            ("linux", "aarch64") => (name("linux.arm64"), name("linux.arm64")),
            ("windows", "x86_64") => (name("win64.exe"), name("win64_console.exe")),
            ("macos", _) => (name("macos.universal"), "Godot.app/Contents/MacOS/Godot".into()),
            _ => bail!("no download is known for {OS} on {ARCH}"),
        };
        Ok(Self { archive: format!("{archive}.zip"), program: format!("editor/{program}") })
    }

    /// The name of its folder in the cache.
    pub fn folder(&self) -> String {
        format!("godot-{VERSION}")
    }

    pub fn install(&self, folder: &Path) -> Result<()> {
        let shell = Shell::new()?;
        let work = tempfile::tempdir_in(folder)?;
        let archive = download(&format!("{RELEASES}/{VERSION}"), &self.archive, work.path())?;
        let unpacked = shell.create_dir(work.path().join("editor"))?;
        if cfg!(windows) {
            // Windows' own tar reads zips; the one that Git puts on the PATH does not.
            let system = shell.var("SystemRoot")?;
            cmd!(shell, "{system}/System32/tar.exe -xf {archive} -C {unpacked}").run()?;
        } else {
            cmd!(shell, "unzip -q {archive} -d {unpacked}").run()?;
        }
        shell.remove_path(folder.join("editor"))?;
        Ok(fs::rename(unpacked, folder.join("editor"))?)
    }
}

/// Fetches the file `name` of the release at `address` into `folder`, and verifies it.
fn download(address: &str, name: &str, folder: &Path) -> Result<PathBuf> {
    let shell = Shell::new()?;
    let curl = |file: &str| cmd!(shell, "curl -fsSL --retry 2 --max-time 1800 {address}/{file}");
    let sums = curl("SHA512-SUMS.txt").read()?;
    let expected = sums
        .lines()
        .filter_map(|line| line.split_once(' '))
        .find_map(|(sum, file)| (file.trim_matches([' ', '*']) == name).then_some(sum))
        .with_context(|| format!("the release lists no checksum for {name}"))?;
    let path = folder.join(name);
    curl(name).arg("-o").arg(&path).quiet().run()?;
    ensure!(checksum(&fs::read(&path)?) == expected, "{name} does not match its checksum");
    Ok(path)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_a_download_with_the_listed_checksum_is_accepted() -> Result<()> {
        let (release, folder) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let sum = checksum(b"abc");
        assert!(sum.starts_with("ddaf35a193617aba"));
        let sums = format!("{sum}  good.zip\n{sum}  damaged.zip\n");
        fs::write(release.path().join("SHA512-SUMS.txt"), sums)?;
        let address = format!("file://{}", release.path().display());
        for (name, bytes, accepted) in
            [("good.zip", "abc", true), ("damaged.zip", "ab", false), ("unlisted.zip", "abc", false)]
        {
            fs::write(release.path().join(name), bytes)?;
            assert_eq!(download(&address, name, folder.path()).is_ok(), accepted, "{name}");
        }
        Ok(())
    }
}
