//! Finding a Rust that can compile for a platform.

use super::platform::Platform;
use crate::{files, tools};
use anyhow::{Result, bail};
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use xshell::cmd;

/// For machines that cannot reach rustup's server. It has no standard library for Windows, but has its source.
const CONDA_PACKAGES: [&str; 5] = [
    "rust=1.94.0",
    "rust-src=1.94.0",
    "rust-std-aarch64-apple-darwin",
    "rust-std-x86_64-apple-darwin",
    "rust-std-aarch64-unknown-linux-gnu",
];

pub struct Toolchain {
    pub sysroot: PathBuf,
    /// Whether the standard library must be compiled too.
    pub builds_std: bool,
}

impl Toolchain {
    /// The one in use if it has what the platform needs, or else a private copy of conda-forge's.
    pub fn for_platform(platform: Platform) -> Result<Self> {
        let shell = files::shell()?;
        if let Some(own) = Self::at(cmd!(shell, "rustc --print sysroot").read()?.into(), platform) {
            return Ok(own);
        }
        if which::which("micromamba").is_ok() {
            let marker = tools::cached("splineworks-rust", "complete", |folder| {
                let prefix = folder.join("prefix");
                shell.remove_path(&prefix)?;
                cmd!(shell, "micromamba create -q -y -p {prefix} -c conda-forge").args(CONDA_PACKAGES).quiet().run()?;
                Ok(shell.write_file(folder.join("complete"), "")?)
            })?;
            if let Some(private) = Self::at(marker.with_file_name("prefix"), platform) {
                return Ok(private);
            }
        }
        let wanted = if platform.needs_own_std() {
            "component add rust-src".into()
        } else {
            format!("target add {}", platform.triple)
        };
        bail!(
            "Rust cannot compile for {} yet. Run `rustup {wanted}`. If rustup's server is out of reach, install micromamba instead.",
            platform.name
        )
    }

    fn at(sysroot: PathBuf, platform: Platform) -> Option<Self> {
        let has = |folder: &str| sysroot.join("lib/rustlib").join(folder).is_dir();
        let builds_std = platform.needs_own_std() || !has(&format!("{}/lib", platform.triple));
        (!builds_std || has("src/rust/library")).then_some(Self { sysroot, builds_std })
    }

    /// What makes `cargo` and its helpers this toolchain's.
    pub fn environment(&self) -> Vec<(&'static str, OsString)> {
        let mut variables = vec![("CARGO", self.program("cargo").into()), ("RUSTC", self.program("rustc").into())];
        variables.extend(self.builds_std.then(|| ("RUSTC_BOOTSTRAP", "1".into())));
        variables
    }

    /// Where it builds. `RUSTC_BOOTSTRAP` makes Cargo build the macros again, and so all that uses them, so builds with and
    /// without it cannot share a folder.
    pub fn target(&self) -> PathBuf {
        if self.builds_std { files::target().join("with-std") } else { files::target() }
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.sysroot.join("bin").join(name).with_extension(env::consts::EXE_EXTENSION)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_standard_library_is_built_only_where_it_must_be() -> Result<()> {
        let sysroot = tempfile::tempdir()?;
        let builds_std = |name| Toolchain::at(sysroot.path().into(), Platform::named(name)).map(|rust| rust.builds_std);
        let add = |folder| std::fs::create_dir_all(sysroot.path().join("lib/rustlib").join(folder));
        add("aarch64-unknown-linux-gnu/lib")?;
        add("wasm32-unknown-emscripten/lib")?;
        let names = ["linux.arm64", "macos.arm64", "web.threads.wasm32"];
        assert_eq!(names.map(builds_std), [Some(false), None, None]);
        add("src/rust/library")?;
        assert_eq!(names.map(builds_std), [Some(false), Some(true), Some(true)]);
        Ok(())
    }
}
