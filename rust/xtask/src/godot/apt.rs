//! Packages from any of Debian's suites, by showing apt an empty system. This needs no root and changes nothing in
//! the system's packages.

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use xshell::{Cmd, Shell, cmd};

const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

pub struct Apt {
    shell: Shell,
    options: Vec<String>,
    state: TempDir,
}

impl Apt {
    /// Each source is `deb` or `deb-src`, and a suite. Its state goes in a passing folder within `folder`.
    pub fn new(folder: &Path, sources: &[(&str, &str)], architecture: Option<&str>) -> Result<Self> {
        let (shell, state) = (Shell::new()?, tempfile::tempdir_in(folder)?);
        let indexes = cmd!(shell, "apt-get update --print-uris").read().context("this needs Debian's apt")?;
        let mirror = mirror(&indexes).context("apt has no Debian mirror set up")?;
        shell.change_dir(state.path());
        let lines = sources.iter().map(|(kind, suite)| format!("{kind} [signed-by={KEYRING}] {mirror} {suite} main\n"));
        shell.write_file("sources.list", lines.collect::<String>())?;
        shell.write_file("status", "")?;
        for folder in ["parts", "lists/partial", "cache/archives/partial"] {
            shell.create_dir(folder)?;
        }
        let places = [
            ("Etc::SourceList", "sources.list"),
            ("Etc::SourceParts", "parts"),
            ("State::Lists", "lists"),
            ("State::Status", "status"),
            ("Cache", "cache"),
        ];
        let mut options =
            Vec::from(places.map(|(key, path)| format!("-oDir::{key}={}", state.path().join(path).display())));
        // apt's own download user cannot write in a private cache.
        options.push(format!("-oAPT::Sandbox::User={}", cmd!(shell, "id -un").read()?));
        if let Some(name) = architecture {
            options.extend([format!("-oAPT::Architecture={name}"), format!("-oAPT::Architectures={name}")]);
        }
        let apt = Self { shell, options, state };
        apt.get().arg("update").run()?;
        Ok(apt)
    }

    fn get(&self) -> Cmd<'_> {
        cmd!(self.shell, "apt-get -qq").args(&self.options).quiet()
    }

    /// Unpacks the packages, and all that they depend on, into `root`.
    pub fn unpack(&self, packages: &[&str], root: &Path) -> Result<()> {
        self.get().args(["install", "--download-only", "--no-install-recommends"]).args(packages).run()?;
        self.shell.remove_path(root)?;
        for package in self.shell.read_dir("cache/archives")? {
            if package.extension().is_some_and(|extension| extension == "deb") {
                cmd!(self.shell, "dpkg-deb --extract {package} {root}").quiet().run()?;
            }
        }
        Ok(())
    }

    /// The folder of a package's source, which lasts as long as this does.
    pub fn source(&self, package: &str, suite: &str) -> Result<PathBuf> {
        let _inside = self.shell.push_dir(self.shell.create_dir(self.state.path().join(package))?);
        self.get().arg("source").arg(format!("{package}/{suite}")).ignore_stdout().run()?;
        self.shell.read_dir(".")?.into_iter().find(|path| path.is_dir()).with_context(|| format!("{package} is empty"))
    }
}

/// The main Debian archive among the addresses that `apt-get --print-uris` lists.
fn mirror(indexes: &str) -> Option<&str> {
    indexes
        .lines()
        .filter_map(|line| Some(line.strip_prefix('\'')?.split_once("/dists/")?.0))
        .find(|address| address.ends_with("/debian") && !address.ends_with("/linux/debian"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn other_archives_are_not_taken_for_the_mirror() {
        let indexes = "'http://vendor.example/linux/debian/dists/bookworm/InRelease' a 0\n\
            'http://mirror.example/debian-security/dists/bookworm-security/InRelease' b 0\n\
            'http://mirror.example/debian/dists/bookworm/InRelease' c 0";
        assert_eq!(super::mirror(indexes), Some("http://mirror.example/debian"));
    }
}
