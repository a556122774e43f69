//! The licences of the crates that are linked into the library, read from the crates themselves.

use crate::files;
use anyhow::{Context, Result};
use cargo_metadata::{DependencyKind, Metadata, MetadataCommand, Package};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;

pub const FILE: &str = "THIRD_PARTY_NOTICES.txt";

const INTRODUCTION: &str = "\
Third-party notices for Splineworks

The libraries in bin/ contain the crates below, unchanged, and the Rust standard library
(MIT OR Apache-2.0, copyright The Rust Project Contributors, https://github.com/rust-lang/rust).

godot-rust (the crates named godot) is under the Mozilla Public License 2.0, which is at
https://mozilla.org/MPL/2.0/. You may have its source code under that licence, from the addresses
below. Whoever passes these libraries on, in a game or otherwise, must pass this notice on too.
";

pub fn text() -> Result<String> {
    let metadata = MetadataCommand::new().current_dir(files::root()).exec().context("listing the crates")?;
    let mut notices = INTRODUCTION.to_owned();
    // Many crates carry the same text, which is printed once.
    let mut users_of_text = BTreeMap::<String, BTreeSet<&str>>::new();
    for package in linked_crates(&metadata)? {
        let Package { name, version, .. } = package;
        let licence = package.license.as_ref().with_context(|| format!("{name} declares no licence"))?;
        writeln!(notices, "\n{name} {version}\n  Licence: {licence}")?;
        if !package.authors.is_empty() {
            writeln!(notices, "  Authors: {}", package.authors.join(", "))?;
        }
        writeln!(notices, "  Source:  https://crates.io/crates/{name}/{version}")?;
        if let Some(repository) = &package.repository {
            writeln!(notices, "           {repository}")?;
        }
        let texts = licence_texts(package)?;
        if texts.is_empty() {
            writeln!(notices, "  The crate has no licence file; the terms are at https://spdx.org/licenses/")?;
        }
        for text in texts {
            users_of_text.entry(text).or_default().insert(name);
        }
    }
    let rule = "=".repeat(80);
    for (text, users) in users_of_text {
        writeln!(notices, "\n{rule}\nFrom {}\n{rule}\n\n{text}", Vec::from_iter(users).join(", "))?;
    }
    Ok(notices)
}

/// Other people's crates that the library holds on any platform. Macros and build scripts run only
/// in the compiler.
fn linked_crates(metadata: &Metadata) -> Result<Vec<&Package>> {
    let graph = metadata.resolve.as_ref().context("cargo gave no dependencies")?;
    let mut pending = metadata.workspace_packages();
    pending.retain(|package| package.name == "splineworks");
    let mut seen = BTreeMap::new();
    while let Some(package) = pending.pop() {
        let is_macro = package.targets.iter().any(|target| target.is_proc_macro());
        if is_macro || seen.insert((&package.name, &package.version), package).is_some() {
            continue;
        }
        for dependency in &graph[&package.id].deps {
            if dependency.dep_kinds.iter().any(|used| used.kind == DependencyKind::Normal) {
                pending.push(&metadata[&dependency.pkg]);
            }
        }
    }
    Ok(seen.into_values().filter(|package| package.source.is_some()).collect())
}

fn licence_texts(package: &Package) -> Result<Vec<String>> {
    let folder = package.manifest_path.parent().context("a crate needs a folder")?.as_std_path();
    let is_licence = |file: &&String| {
        ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"]
            .iter()
            .any(|name| file.to_uppercase().starts_with(name))
    };
    let read = |file| Ok(String::from_utf8_lossy(&fs::read(folder.join(file))?).replace('\r', "").trim_end().into());
    files::list(folder)?.iter().filter(is_licence).map(read).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_notices_cover_what_is_linked_and_nothing_else() {
        let notices = super::text().unwrap();
        for wanted in
            ["\ngodot-core ", "Licence: MPL-2.0", "crates.io/crates/godot/", "\nrayon-core ", "\nFrom earcutr"]
        {
            assert!(notices.contains(wanted), "{wanted}");
        }
        for unwanted in ["\nsplineworks", "\nclap ", "\nfastrand ", "\ngodot-codegen ", "\nsyn "] {
            assert!(!notices.contains(unwanted), "{unwanted}");
        }
    }
}
