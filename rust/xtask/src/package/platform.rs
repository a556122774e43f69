//! The platforms that the library is built for, and what each asks of the compiler.

use super::manifest;
use crate::godot::ARCHITECTURE;
use crate::tools::{self, Tool};
use anyhow::{Context, Result};
use clap::ValueEnum;
use clap::builder::PossibleValue;
use std::env::consts::OS;

#[derive(Clone, Copy, PartialEq)]
pub struct Platform {
    /// Its key in the manifest.
    pub name: &'static str,
    pub triple: &'static str,
}

/// Microsoft's linker is only to be had on Windows.
const WINDOWS: &str = if cfg!(target_env = "msvc") { "x86_64-pc-windows-msvc" } else { "x86_64-pc-windows-gnu" };

const ALL: [Platform; 10] = [
    Platform { name: "linux.x86_64", triple: "x86_64-unknown-linux-gnu" },
    Platform { name: "linux.arm64", triple: "aarch64-unknown-linux-gnu" },
    Platform { name: "windows.x86_64", triple: WINDOWS },
    Platform { name: "macos.x86_64", triple: "x86_64-apple-darwin" },
    Platform { name: "macos.arm64", triple: "aarch64-apple-darwin" },
    Platform { name: "android.arm64", triple: "aarch64-linux-android" },
    Platform { name: "android.x86_64", triple: "x86_64-linux-android" },
    Platform { name: "ios.arm64", triple: "aarch64-apple-ios" },
    Platform { name: "web.threads.wasm32", triple: "wasm32-unknown-emscripten" },
    Platform { name: "web.nothreads.wasm32", triple: "wasm32-unknown-emscripten" },
];

impl Platform {
    pub fn host() -> Result<Self> {
        let name = format!("{OS}.{ARCHITECTURE}");
        ALL.into_iter().find(|platform| platform.name == name).with_context(|| format!("{name} is not supported"))
    }

    /// For names that are written in the source.
    pub fn named(name: &str) -> Self {
        ALL.into_iter().find(|platform| platform.name == name).expect("the platform is listed")
    }

    pub fn system(self) -> &'static str {
        self.name.split('.').next().unwrap_or_default()
    }

    /// Its library's path in the addon.
    pub fn library(self) -> Result<String> {
        manifest::library(&manifest::read()?, self.name)
    }

    /// What the compiler calls the library.
    pub fn artefact(self) -> &'static str {
        match self.system() {
            "windows" => "splineworks.dll",
            "macos" | "ios" => "libsplineworks.dylib",
            "web" => "splineworks.wasm",
            _ => "libsplineworks.so",
        }
    }

    /// Rust's own web library has no threads, and a kind of exception that Godot's templates lack.
    pub fn needs_own_std(self) -> bool {
        self.system() == "web"
    }

    pub fn features(self) -> &'static [&'static str] {
        if self.name == "web.nothreads.wasm32" { &["--no-default-features", "--features=web-nothreads"] } else { &[] }
    }

    /// What links it without Zig, if that is known and is not the system's own.
    pub fn linker(self) -> Option<Tool> {
        match self.system() {
            "windows" if !cfg!(windows) => Some(tools::MINGW_C),
            "web" => Some(tools::EMSCRIPTEN),
            _ => None,
        }
    }

    pub fn compiler_flags(self) -> Vec<&'static str> {
        let mut flags = match self.system() {
            // Players then need no Visual C++ runtime.
            "windows" => vec!["-Ctarget-feature=+crt-static"],
            // The default name is the path it was built at. An iOS export writes a longer one.
            "macos" | "ios" => {
                vec!["-Clink-arg=-Wl,-install_name,@rpath/libsplineworks.dylib", "-Clink-arg=-Wl,-headerpad,0x400"]
            }
            // Android 15 devices may have 16 KB pages.
            "android" => vec!["-Clink-arg=-Wl,-z,max-page-size=16384"],
            "web" => vec![
                "-Clink-arg=-sSIDE_MODULE=2",
                // The web cannot choose vector instructions at runtime.
                "-Ctarget-feature=+simd128",
                "-Cllvm-args=-enable-emscripten-cxx-exceptions=0",
                "-Zemscripten-wasm-eh=false",
                "-Zlink-native-libraries=no",
                // Two Rust extensions on one page would otherwise share their symbols.
                "-Zdefault-visibility=hidden",
            ],
            _ => vec![],
        };
        if self.name == "web.threads.wasm32" {
            flags.extend(["-Clink-arg=-pthread", "-Ctarget-feature=+atomics"]);
        }
        flags
    }
}

impl ValueEnum for Platform {
    fn value_variants<'a>() -> &'a [Self] {
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manifest_names_a_library_for_every_platform() {
        for platform in ALL {
            assert!(platform.library().unwrap().contains(platform.name));
        }
    }
}
