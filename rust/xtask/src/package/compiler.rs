//! Compiling the library, and stripping it for shipping.

use super::platform::Platform;
use super::toolchain::Toolchain;
use crate::files;
use crate::tools::{self, Tool};
use anyhow::{Context, Result, ensure};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use xshell::cmd;

/// The oldest that Rust itself supports.
pub const GLIBC: &str = "2.17";
/// The first for Apple's own processors.
const MACOS: &str = "11.0";

#[derive(Clone, Copy, PartialEq)]
pub enum Linker {
    /// The library then needs a C library as new as this machine's.
    System,
    Zig,
}

/// Builds the optimised library and returns its path. Tests and packages share this one build.
pub fn compile(platform: Platform, linker: Linker) -> Result<PathBuf> {
    let status =
        cargo("build", platform, linker)?.args(["--package", "splineworks"]).args(platform.features()).status()?;
    ensure!(status.success(), "could not build for {}; docs/platforms.md lists what it needs", platform.name);
    Ok(Toolchain::for_platform(platform)?.target().join(platform.triple).join("release").join(platform.artefact()))
}

/// Cargo's `build` or `test`, optimised, for a platform. It fails at once if a tool is missing.
pub fn cargo(task: &str, platform: Platform, linker: Linker) -> Result<Command> {
    let rust = Toolchain::for_platform(platform)?;
    let mut command = match linker {
        Linker::System => {
            platform.linker().map(Tool::find).transpose()?;
            Command::new(rust.program("cargo"))
        }
        Linker::Zig => Command::new(tools::zigbuild()?),
    };
    let is_versioned = linker == Linker::Zig && platform.system() == "linux";
    let triple = if is_versioned { format!("{}.{GLIBC}", platform.triple) } else { platform.triple.into() };
    let mut flags: Vec<_> = env::var("RUSTFLAGS").unwrap_or_default().split_whitespace().map(String::from).collect();
    flags.extend(platform.compiler_flags().into_iter().map(String::from));
    for (folder, name) in private_folders(&rust)? {
        flags.push(format!("--remap-path-prefix={}={name}", folder.display()));
    }
    // Naming the target, even the host, keeps these flags from invalidating other release builds.
    command.args([task, "--release", "--target", &triple, "--target-dir"]).arg(rust.target());
    command.args(rust.builds_std.then_some("-Zbuild-std")).current_dir(files::root());
    command.envs(rust.environment()).env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    command.envs((platform.system() == "macos").then_some(("MACOSX_DEPLOYMENT_TARGET", MACOS)));
    Ok(command)
}

/// The folders that panic messages would name, each with its stand-in. The repository's own files
/// have relative paths already.
pub fn private_folders(rust: &Toolchain) -> Result<[(PathBuf, &'static str); 3]> {
    let cargo = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    Ok([
        (cargo.context("there is no home folder")?.join("registry"), "registry"),
        (rust.sysroot.join("lib").join("rustlib"), "rustlib"),
        (files::target(), "target"),
    ])
}

/// Removes the names that only debuggers and profilers read: over a quarter of the file.
pub fn strip(platform: Platform, library: &Path) -> Result<()> {
    let option = match platform.system() {
        "linux" | "android" | "windows" => "--strip-all",
        // Here the loader finds the entry point by the symbol table.
        "macos" | "ios" => "--discard-all",
        // Emscripten leaves the names out.
        _ => return Ok(()),
    };
    let bundled = rust_path("target-libdir")?.with_file_name("bin").join("rust-objcopy");
    let objcopy = which::which(bundled).or_else(|_| which::which("llvm-objcopy"));
    let objcopy = objcopy.context("found neither rust-objcopy nor llvm-objcopy. Get one with `apt install llvm`.")?;
    let (shell, llvm) = (files::shell()?, rust_path("sysroot")?.join("lib"));
    Ok(cmd!(shell, "{objcopy} {option} {library}").env("LD_LIBRARY_PATH", llvm).quiet().run()?)
}

fn rust_path(name: &str) -> Result<PathBuf> {
    let shell = files::shell()?;
    Ok(cmd!(shell, "rustc --print {name}").read()?.into())
}
