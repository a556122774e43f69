//! The programs that work for other platforms needs, and the user's cache for those that are fetched or built.

use anyhow::{Context, Result, ensure};
use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

/// A program's name, and how to get it.
#[derive(Clone, Copy)]
pub struct Tool(&'static str, &'static str);

const ZIG_ADVICE: &str = "pip install cargo-zigbuild==0.24.1 ziglang==0.17.1";
const MINGW_ADVICE: &str = "apt install g++-mingw-w64-x86-64-posix";

const ZIGBUILD: Tool = Tool("cargo-zigbuild", ZIG_ADVICE);
pub const MINGW_C: Tool = Tool("x86_64-w64-mingw32-gcc", MINGW_ADVICE);
pub const MINGW_CPP: Tool = Tool("x86_64-w64-mingw32-g++-posix", MINGW_ADVICE);
pub const EMSCRIPTEN: Tool = Tool("emcc", "emsdk install 4.0.9 && emsdk activate 4.0.9");
pub const SCONS: Tool = Tool("scons", "apt install scons dpkg-dev");
pub const WINE: Tool = Tool("wine", "apt install wine wine64");
pub const CHROMIUM: Tool = Tool("chromium", "apt install chromium");
pub const QEMU: Tool = Tool("qemu-aarch64", "apt install qemu-user");

impl Tool {
    pub fn find(self) -> Result<PathBuf> {
        which::which(self.0).ok().with_context(|| format!("{} is not on the PATH. Get it with `{}`.", self.0, self.1))
    }
}

/// cargo-zigbuild, once it has shown that it can find Zig.
pub fn zigbuild() -> Result<PathBuf> {
    let program = ZIGBUILD.find()?;
    let finds_zig = Command::new(&program).args(["zig", "cc", "--", "--version"]).output()?.status.success();
    ensure!(finds_zig, "cargo-zigbuild cannot find Zig. Run `{ZIG_ADVICE}` for the first python3 on the PATH.");
    Ok(program)
}

/// `file` in a folder of the user's cache. `install` must create it last.
pub fn cached(name: &str, file: &str, install: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let cache = ["XDG_CACHE_HOME", "LOCALAPPDATA"]
        .iter()
        .filter_map(env::var_os)
        .map(PathBuf::from)
        .find(|path| path.is_absolute())
        .or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = cache.context("there is no home folder")?.join(name);
    fs::create_dir_all(&folder)?;
    // A second command waits here for the first one's download.
    let lock = File::create(folder.join("lock"))?;
    lock.lock()?;
    if !folder.join(file).is_file() {
        println!("Setting up {}", folder.display());
        install(&folder)?;
    }
    Ok(folder.join(file))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_missing_tool_says_how_to_get_it() {
        let fault = super::Tool("no-such-linker", "apt install it").find().unwrap_err().to_string();
        assert!(fault.contains("no-such-linker") && fault.contains("`apt install it`"));
    }
}
