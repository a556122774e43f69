//! The `.gdextension` file, which names each platform's library.

use crate::addon;
use anyhow::{Context, Result};
use std::fs;

pub const FILE: &str = "splineworks.gdextension";

/// The repository's manifest, which lists every library that can be built.
pub fn read() -> Result<String> {
    fs::read_to_string(addon::source().join(FILE)).with_context(|| format!("reading {FILE}"))
}

pub fn entry_symbol() -> Result<String> {
    let symbol = read()?.lines().find_map(|line| Some(line.strip_prefix("entry_symbol = ")?.trim_matches('"').into()));
    symbol.with_context(|| format!("{FILE} has no entry_symbol"))
}

/// Each platform's name and the path of its library.
pub fn libraries(manifest: &str) -> impl Iterator<Item = (&str, &str)> {
    manifest.lines().filter_map(entry)
}

pub fn library(manifest: &str, platform: &str) -> Result<String> {
    let found = libraries(manifest).find(|(name, _)| *name == platform);
    Ok(found.with_context(|| format!("{FILE} names no library for {platform}"))?.1.to_owned())
}

/// The manifest without the libraries that a package lacks.
pub fn narrowed(manifest: &str, is_held: impl Fn(&str) -> bool) -> String {
    manifest.split_inclusive('\n').filter(|line| entry(line).is_none_or(|(_, path)| is_held(path))).collect()
}

fn entry(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once('=')?;
    let path = value.trim().trim_matches('"');
    let platform = name.trim().strip_suffix(".single")?;
    path.starts_with("bin/").then_some((platform, path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_library_is_offered_to_a_double_precision_engine() {
        let manifest = read().unwrap();
        let offers: Vec<_> = manifest.lines().filter(|line| line.contains("\"bin/")).collect();
        assert!(!offers.is_empty() && offers.iter().all(|line| line.contains(".single = ")));
    }

    #[test]
    fn narrowing_drops_only_the_missing_libraries() {
        let whole = "[libraries]\na.single = \"bin/a.so\"\nb.single = \"bin/b.dll\"\n\n[icons]\nC = \"icons/c.svg\"\n";
        let narrow = "[libraries]\nb.single = \"bin/b.dll\"\n\n[icons]\nC = \"icons/c.svg\"\n";
        assert_eq!(narrowed(whole, |path| path == "bin/b.dll"), narrow);
    }
}
