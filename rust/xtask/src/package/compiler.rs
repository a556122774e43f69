//! Compiling the library, and stripping it for shipping.

use super::platform::Platform;
use crate::files;
use anyhow::{Context, Result};
use std::env;
use std::path::{Path, PathBuf};
use xshell::cmd;

/// The oldest that Rust itself supports.
const GLIBC: &str = "2.17";

#[derive(Clone, Copy, PartialEq)]
pub enum Linker {
    /// The library then needs a C library as new as this machine's.
    System,
    Zig,
}

/// Builds the optimised library and returns its path. Tests and packages share this one build.
pub fn compile(platform: Platform, linker: Linker) -> Result<PathBuf> {
    let (shell, target) = (files::shell()?, files::target());
    let (task, triple) = match (linker, platform.system()) {
        (Linker::System, _) => ("build", platform.triple.to_owned()),
        (Linker::Zig, "linux") => ("zigbuild", format!("{}.{GLIBC}", platform.triple)),
        (Linker::Zig, _) => ("zigbuild", platform.triple.to_owned()),
    };
    let mut flags: Vec<_> = env::var("RUSTFLAGS").unwrap_or_default().split_whitespace().map(String::from).collect();
    flags.extend(platform.compiler_flags().into_iter().map(String::from));
    for (folder, name) in private_folders()? {
        flags.push(format!("--remap-path-prefix={}={name}", folder.display()));
    }
    // Naming the target, even the host, keeps these flags from invalidating other release builds.
    cmd!(shell, "cargo {task} --release --package splineworks --target {triple} --target-dir {target}")
        .args(platform.cargo_arguments())
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .quiet()
        .run()
        .with_context(|| format!("could not build for {}; docs/install.md lists what it needs", platform.name))?;
    Ok(target.join(platform.triple).join("release").join(platform.artefact()))
}

/// The folders that panic messages would name, each with its stand-in. The repository's own files
/// have relative paths already.
pub fn private_folders() -> Result<[(PathBuf, &'static str); 3]> {
    let cargo = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    Ok([
        (cargo.context("there is no home folder")?.join("registry"), "registry"),
        (rust_path("sysroot")?.join("lib").join("rustlib"), "rustlib"),
        (files::target(), "target"),
    ])
}

/// Removes the names that only debuggers and profilers read: over a quarter of the file.
pub fn strip(platform: Platform, library: &Path) -> Result<()> {
    let option = match platform.system() {
        "linux" | "android" => "--strip-all",
        // Here the loader finds the entry point by the symbol table.
        "macos" | "ios" => "--discard-all",
        // Their linkers leave the names out.
        _ => return Ok(()),
    };
    let bundled = rust_path("target-libdir")?.with_file_name("bin").join("rust-objcopy");
    let Ok(objcopy) = which::which(bundled).or_else(|_| which::which("llvm-objcopy")) else {
        println!("The library keeps its symbols: found neither rust-objcopy nor llvm-objcopy.");
        return Ok(());
    };
    let (shell, llvm) = (files::shell()?, rust_path("sysroot")?.join("lib"));
    Ok(cmd!(shell, "{objcopy} {option} {library}").env("LD_LIBRARY_PATH", llvm).quiet().run()?)
}

fn rust_path(name: &str) -> Result<PathBuf> {
    let shell = files::shell()?;
    Ok(cmd!(shell, "rustc --print {name}").read()?.into())
}
