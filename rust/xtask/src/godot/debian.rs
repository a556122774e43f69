//! Godot 4 from Debian's `forky` suite, unpacked privately: Debian 12 itself has only Godot 3.

use super::apt::Apt;
use anyhow::{Context, Result};
use std::env::consts::ARCH;
use std::fs;
use std::path::Path;
use xshell::{Shell, cmd};

pub const SUITE: &str = "forky";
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
    Apt::new(folder, &[("deb", SUITE)], None)?.unpack(&[&PROGRAMS[..], &SUPPORT].concat(), &root)?;
    relink(&shell, &root)?;
    let launcher = folder.join("partial");
    shell.write_file(&launcher, LAUNCHER_TEXT)?;
    cmd!(shell, "chmod +x {launcher}").quiet().run()?;
    Ok(fs::rename(launcher, folder.join(LAUNCHER))?)
}

pub fn install_arm64(folder: &Path) -> Result<()> {
    let (shell, partial) = (Shell::new()?, folder.join("partial"));
    Apt::new(folder, &[("deb", SUITE)], Some("arm64"))?.unpack(&["godot"], &partial)?;
    // Programs name their loader by its old path.
    cmd!(shell, "ln -sfn usr/lib {partial}/lib").quiet().run()?;
    Ok(fs::rename(partial, folder.join("root"))?)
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
