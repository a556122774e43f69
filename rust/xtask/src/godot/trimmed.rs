//! Godot for Windows and the web, cross-built from Debian's source package. Each is a debug template with only what the
//! node suites need, so it also shows that the library loads in a trimmed engine.

use super::apt::Apt;
use super::debian::SUITE;
use crate::tools::{self, Tool};
use anyhow::{Result, ensure};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use xshell::Shell;

/// How one template is built.
pub struct Trimmed {
    /// Its folder in the user's cache.
    name: &'static str,
    compiler: Tool,
    /// For SCons, besides [`OPTIONS`].
    options: &'static str,
    /// What SCons leaves in `bin`.
    file: &'static str,
}

pub const WINDOWS: Trimmed = Trimmed {
    name: "godot-windows.x86_64",
    compiler: tools::MINGW_CPP,
    options: "platform=windows arch=x86_64 optimize=none windows_subsystem=console opengl3=no d3d12=no",
    file: "godot.windows.template_debug.x86_64.exe",
};

pub const WEB: Trimmed = Trimmed {
    name: "godot-web.nothreads.wasm32",
    compiler: tools::EMSCRIPTEN,
    options: "platform=web dlink_enabled=yes threads=no optimize=custom ccflags=-O1 linkflags=-O1",
    file: "godot.web.template_debug.wasm32.nothreads.dlink.zip",
};

pub const WEB_WITH_THREADS: Trimmed = Trimmed {
    name: "godot-web.threads.wasm32",
    compiler: tools::EMSCRIPTEN,
    options: "platform=web dlink_enabled=yes threads=yes optimize=custom ccflags=-O1 linkflags=-O1",
    file: "godot.web.template_debug.wasm32.dlink.zip",
};

const OPTIONS: &str = "target=template_debug scu_build=yes warnings=no progress=no disable_path_overrides=no vulkan=no \
    accesskit=no sdl=no brotli=no builtin_certs=no disable_xr=yes disable_physics_2d=yes disable_navigation_2d=yes \
    disable_advanced_gui=yes modules_enabled_by_default=no";
const MODULES: &str = "gdscript godot_physics_3d jolt_physics noise navigation_3d gltf csg webp";

/// What Debian takes out of Godot's `thirdparty`: each one's folder there, and its package, suite and folder in that.
const LIBRARIES: [[&str; 4]; 6] = [
    ["zlib", "zlib", "trixie", ""],
    ["zstd", "libzstd", "trixie", "lib"],
    ["mbedtls", "mbedtls", "trixie", ""],
    ["libpng", "libpng1.6", "bookworm", ""],
    ["libwebp", "libwebp", SUITE, ""],
    ["recastnavigation", "recastnavigation", "trixie", ""],
];

/// The parts of Mbed TLS that Godot's core calls.
const MBEDTLS_PARTS: &str = "AES_C BASE64_C CIPHER_MODE_CBC CIPHER_MODE_CFB CTR_DRBG_C ENTROPY_C MD_C MD5_C SHA1_C \
    SHA256_C NO_DEFAULT_ENTROPY_SOURCES PLATFORM_C";

impl Trimmed {
    /// The first call builds it. A build that was stopped goes on from where it was.
    pub fn find(&self) -> Result<PathBuf> {
        tools::cached(self.name, self.file, |folder| self.build(folder))
    }

    fn build(&self, folder: &Path) -> Result<()> {
        let mut scons = Command::new(tools::SCONS.find()?);
        self.compiler.find()?;
        let (source, log) = (folder.join("source"), folder.join("build.log"));
        if !source.is_dir() {
            assemble(folder, &source)?;
        }
        println!("Building Godot, once. It takes about half an hour on two cores; see {}", log.display());
        scons.current_dir(&source).arg(format!("-j{}", thread::available_parallelism()?));
        scons.args(OPTIONS.split_whitespace()).args(self.options.split_whitespace());
        scons.args(MODULES.split_whitespace().map(|module| format!("module_{module}_enabled=yes")));
        // SCons holds this lock as its input. So if it outlives this command, the next one waits for it.
        let lock = File::create(folder.join("scons.lock"))?;
        lock.lock()?;
        let output = File::create(&log)?;
        let status = scons.stdin(lock).stdout(output.try_clone()?).stderr(output).status()?;
        ensure!(status.success(), "Godot did not build: see {}", log.display());
        fs::rename(source.join("bin").join(self.file), folder.join(self.file))?;
        Ok(fs::remove_dir_all(source)?)
    }
}

fn assemble(folder: &Path, source: &Path) -> Result<()> {
    let apt = Apt::new(folder, &[SUITE, "trixie", "bookworm"].map(|suite| ("deb-src", suite)), None)?;
    let (godot, shell) = (apt.source("godot", SUITE)?, Shell::new()?);
    for [name, package, suite, inner] in LIBRARIES {
        fs::rename(apt.source(package, suite)?.join(inner), godot.join("thirdparty").join(name))?;
    }
    // Godot 4.6 frees this with another allocator than made it, which can crash a debug build as it quits.
    let web_main = godot.join("platform/web/web_main.cpp");
    fs::write(&web_main, fs::read_to_string(&web_main)?.replace("memdelete(os);", "delete os;"))?;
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
