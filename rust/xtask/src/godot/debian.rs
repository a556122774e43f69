//! Godot 4 from Debian's `forky` suite, unpacked privately: Debian 12 itself has only Godot 3.
//! This needs no root and changes nothing in the system's packages.

use anyhow::{Context, Result};
use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

/// The script that starts the editor.
pub const LAUNCHER: &str = "godot";

const PROGRAMS: [&str; 3] = ["godot", "godot-template-debug", "godot-template-release"];
/// The system's graphics drivers are built for its own C library, so Mesa comes along.
const SUPPORT: [&str; 6] =
    ["patchelf", "libgl1", "libglx-mesa0", "libgl1-mesa-dri", "libvulkan1", "mesa-vulkan-drivers"];

const LAUNCHER_TEXT: &str = r#"#!/bin/sh
usr=$(dirname "$(readlink -f "$0")")/root/usr
: "${VK_DRIVER_FILES:=$usr/share/vulkan/icd.d}"
export VK_DRIVER_FILES
exec "$usr/bin/godot" "$@"
"#;

pub fn is_host() -> bool {
    fs::read_to_string("/etc/os-release").is_ok_and(|text| text.lines().any(|l| l == "ID=debian"))
}

pub fn install(folder: &Path) -> Result<()> {
    let shell = Shell::new()?;
    let root = folder.join("root");
    shell.remove_path(&root)?;
    let state = tempfile::tempdir_in(folder)?;
    for package in download(&shell, state.path())? {
        cmd!(shell, "dpkg-deb --extract {package} {root}").quiet().run()?;
    }
    relink(&shell, &root)?;
    let launcher = state.path().join(LAUNCHER);
    shell.write_file(&launcher, LAUNCHER_TEXT)?;
    cmd!(shell, "chmod +x {launcher}").quiet().run()?;
    Ok(fs::rename(launcher, folder.join(LAUNCHER))?)
}

/// Downloads the packages and all they depend on, by showing apt an empty system in `state`.
fn download(shell: &Shell, state: &Path) -> Result<Vec<PathBuf>> {
    let indexes = cmd!(shell, "apt-get update --print-uris").read()?;
    let mirror = mirror(&indexes).context("apt has no Debian mirror set up")?;
    let keyring = "/usr/share/keyrings/debian-archive-keyring.gpg";
    shell.change_dir(state);
    shell.write_file("sources.list", format!("deb [signed-by={keyring}] {mirror} forky main\n"))?;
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
    let options = &places.map(|(key, path)| format!("-oDir::{key}={}", state.join(path).display()));
    // apt's own download user cannot write in a private cache.
    let user = cmd!(shell, "id -un").read()?;
    let apt = || cmd!(shell, "apt-get -qq {options...} -oAPT::Sandbox::User={user}").quiet();
    apt().arg("update").run()?;
    let fetch = apt().args(["install", "--download-only", "--no-install-recommends"]);
    fetch.args(PROGRAMS).args(SUPPORT).run()?;
    let mut packages = shell.read_dir("cache/archives")?;
    packages.retain(|path| path.extension().is_some_and(|extension| extension == "deb"));
    Ok(packages)
}

/// The main Debian archive among the addresses that `apt-get --print-uris` lists.
fn mirror(indexes: &str) -> Option<&str> {
    indexes
        .lines()
        .filter_map(|line| Some(line.strip_prefix('\'')?.split_once("/dists/")?.0))
        .find(|address| address.ends_with("/debian") && !address.ends_with("/linux/debian"))
}

/// Ties the programs to the unpacked C library, which is newer than the system's. Starting them
/// through its loader would do that too, but Godot could then not find its own executable.
fn relink(shell: &Shell, root: &Path) -> Result<()> {
    let bin = root.join("usr/bin");
    let lib = root.join(format!("usr/lib/{ARCH}-linux-gnu"));
    let libraries = shell.read_dir(&lib)?;
    let named = |start: &'static str| {
        let matches = move |name: &std::ffi::OsStr| name.to_string_lossy().starts_with(start);
        libraries.iter().filter(move |path| path.file_name().is_some_and(matches))
    };
    let loader = named("ld-linux").next().context("the packages hold no loader")?;
    let patchelf = || cmd!(shell, "{loader} --library-path {lib} {bin}/patchelf").quiet();
    // A library's own search path would hide the one it inherits from the program.
    for library in named("libpulse.so.0").chain(named("libLLVM.so.")) {
        patchelf().arg("--remove-rpath").arg(library).run()?;
    }
    let search = format!("{0}:{0}/pulseaudio", lib.display());
    for program in PROGRAMS {
        let patch = patchelf().arg("--set-interpreter").arg(loader);
        patch.args(["--force-rpath", "--set-rpath", &search]).arg(bin.join(program)).run()?;
    }
    Ok(())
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
