//! `cargo xtask lint`.

use crate::files;
use crate::project::{Project, run_cleanly};
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use std::time::Duration;
use xshell::cmd;

/// Godot spares addons its warnings: by a switch up to 4.5, by folder rules from 4.6.
const STRICT_TYPING: &str = r#"[debug]
gdscript/warnings/untyped_declaration=2
gdscript/warnings/exclude_addons=false
gdscript/warnings/directory_rules={"res://addons": 1}
"#;
/// The addon's scripts must also call only what their types declare.
const CHECKED_ACCESS: &str = "gdscript/warnings/unsafe_method_access=2\ngdscript/warnings/unsafe_property_access=2\n";

pub fn run() -> Result<()> {
    // Every linter runs, so that one pass shows all there is to fix.
    let (of_rust, of_scripts) = rayon::join(
        || {
            [
                ("rustfmt", cargo("fmt --all --check")),
                ("clippy", cargo("clippy --workspace --all-targets -- -D warnings")),
                ("module cycles", crate::layering::check()),
            ]
        },
        || [("gdlint", gdlint()), ("type check", type_check())],
    );
    let outcomes = Vec::from_iter(of_rust.into_iter().chain(of_scripts));
    println!();
    for (name, outcome) in &outcomes {
        match outcome {
            Ok(()) => println!("ok   {name}"),
            Err(error) => println!("FAIL {name}: {error:#}"),
        }
    }
    ensure!(outcomes.iter().all(|(_, outcome)| outcome.is_ok()), "lint failed");
    Ok(())
}

fn cargo(arguments: &str) -> Result<()> {
    let (shell, arguments) = (files::shell()?, arguments.split(' '));
    Ok(cmd!(shell, "cargo {arguments...}").run()?)
}

fn gdlint() -> Result<()> {
    let gdlint = which::which("gdlint").context("get gdlint with `pip install gdtoolkit`")?;
    let mut scripts = Vec::new();
    for folder in ["addons", "godot_project", "rust", "tests"] {
        let found = files::list(&files::root().join(folder))?;
        scripts.extend(found.iter().map(|file| format!("{folder}/{file}")));
    }
    scripts.retain(|file| file.ends_with(".gd") && !file.starts_with("godot_project/addons/"));
    let shell = files::shell()?;
    let status = std::process::Command::from(cmd!(shell, "{gdlint} {scripts...}")).status()?;
    ensure!(status.success(), "see its report above");
    Ok(())
}

/// Has Godot compile the addon's and the demo's scripts, refusing untyped declarations.
fn type_check() -> Result<()> {
    let project = Project::demo()?;
    let scripts = files::list(&project.path())?.into_iter().filter(|file| file.ends_with(".gd"));
    let (of_addon, of_demo): (Vec<_>, _) = scripts.partition(|script| script.starts_with("addons/"));
    let check = |script: &String| {
        let mut godot = project.godot(None);
        godot.args(["--check-only", "-s", &format!("res://{script}")]);
        run_cleanly(godot, Duration::from_secs(60), |_| {}).err().map(|error| {
            format!(
                "
{script}: {error:#}"
            )
        })
    };
    let mut faults = String::new();
    for (scripts, access) in [(of_addon, CHECKED_ACCESS), (of_demo, "")] {
        project.write("override.cfg", &format!("{STRICT_TYPING}{access}"))?;
        faults.par_extend(scripts.par_iter().filter_map(check));
    }
    ensure!(faults.is_empty(), faults);
    Ok(())
}
