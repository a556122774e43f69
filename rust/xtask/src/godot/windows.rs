//! A Godot for Windows, cross-built from Debian's source package. It is a debug template with only what the node
//! suites need, so it also shows that the library loads in a trimmed engine.

use super::apt::Apt;
use super::debian::SUITE;
use crate::tools;
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::thread;
use xshell::Shell;

pub const PROGRAM: &str = "godot.exe";

const OPTIONS: &str = "platform=windows arch=x86_64 target=template_debug optimize=none scu_build=yes warnings=no \
    progress=no windows_subsystem=console disable_path_overrides=no vulkan=no opengl3=no d3d12=no accesskit=no sdl=no \
    brotli=no builtin_certs=no disable_xr=yes disable_physics_2d=yes disable_navigation_2d=yes \
    disable_navigation_3d=yes disable_advanced_gui=yes modules_enabled_by_default=no module_gdscript_enabled=yes \
    module_godot_physics_3d_enabled=yes module_jolt_physics_enabled=yes module_noise_enabled=yes";

/// What Debian takes out of Godot's `thirdparty`: each one's folder there, and its package, suite and folder in that.
const LIBRARIES: [[&str; 4]; 4] = [
    ["zlib", "zlib", "trixie", ""],
    ["zstd", "libzstd", "trixie", "lib"],
    ["mbedtls", "mbedtls", "trixie", ""],
    ["libpng", "libpng1.6", "bookworm", ""],
];

/// The parts of Mbed TLS that Godot's core calls.
const MBEDTLS_PARTS: &str = "AES_C BASE64_C CIPHER_MODE_CBC CIPHER_MODE_CFB CTR_DRBG_C ENTROPY_C MD_C MD5_C SHA1_C \
    SHA256_C NO_DEFAULT_ENTROPY_SOURCES PLATFORM_C";

/// A build that was stopped goes on from where it was.
pub fn build(folder: &Path) -> Result<()> {
    let (scons, _) = (tools::SCONS.find()?, tools::MINGW_CPP.find()?);
    let (source, log) = (folder.join("source"), folder.join("build.log"));
    if !source.is_dir() {
        assemble(folder, &source)?;
    }
    println!("Building Godot for Windows, once. It takes about half an hour on two cores; see {}", log.display());
    let (mut command, output) = (Command::new(scons), File::create(&log)?);
    command
        .current_dir(&source)
        .arg(format!("-j{}", thread::available_parallelism()?))
        .args(OPTIONS.split_whitespace());
    let status = command.stdout(output.try_clone()?).stderr(output).status()?;
    status.success().then_some(()).with_context(|| format!("Godot did not build: see {}", log.display()))?;
    fs::rename(source.join("bin/godot.windows.template_debug.x86_64.exe"), folder.join(PROGRAM))?;
    Ok(fs::remove_dir_all(source)?)
}

fn assemble(folder: &Path, source: &Path) -> Result<()> {
    let apt = Apt::new(folder, &[SUITE, "trixie", "bookworm"].map(|suite| ("deb-src", suite)), None)?;
    let (godot, shell) = (apt.source("godot", SUITE)?, Shell::new()?);
    for [name, package, suite, inner] in LIBRARIES {
        fs::rename(apt.source(package, suite)?.join(inner), godot.join("thirdparty").join(name))?;
    }
    // Godot's own additions went with those folders.
    shell.change_dir(godot.join("thirdparty"));
    shell.copy_file("libpng/scripts/pnglibconf.h.prebuilt", "libpng/pnglibconf.h")?;
    shell.write_file("certs/ca-bundle.crt", "")?;
    let parts = MBEDTLS_PARTS.split_whitespace().map(|part| format!("#define MBEDTLS_{part}\n"));
    shell.write_file("mbedtls/include/godot_core_mbedtls_config.h", parts.collect::<String>())?;
    let platform = "#include \"platform_util.c\"\n#include \"platform.c\"\n";
    shell.write_file("mbedtls/library/godot_core_mbedtls_platform.c", platform)?;
    Ok(fs::rename(godot, source)?)
}
