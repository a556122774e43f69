//! `cargo xtask test`.

use crate::display::Display;
use crate::emulator::Emulator;
use crate::package::platform::Platform;
use crate::project::Project;
use crate::report::{Report, Tally};
use crate::{demo, files, process};
use anyhow::Result;
use std::fs;
use std::process::{Command, ExitCode};
use std::time::Duration;

const RUST_LIMIT: Duration = Duration::from_secs(3600);
const ENGINE_LIMIT: Duration = Duration::from_secs(600);

/// How many times longer an emulated engine may take.
const EMULATED_PATIENCE: u32 = 10;

/// The arguments that run suites as a game.
pub const AS_A_GAME: [&str; 4] = ["--fixed-fps", "60", "-s", "res://tests/support/game.gd"];

/// Suites that need another's addon, and the variable that names its folder.
const OTHER_ADDONS: [(&str, &str); 2] =
    [("terrains/test_terrain3d.gd", "SPLINEWORKS_TERRAIN3D"), ("terrains/test_hterrain.gd", "SPLINEWORKS_HTERRAIN")];

#[derive(PartialEq)]
enum Host {
    Game,
    Editor,
    RenderedGame,
}

/// One way of running suites.
struct Mode {
    name: &'static str,
    host: Host,
    /// How the paths of its suites start, under `tests/`, in the order that they run.
    suites: &'static [&'static str],
    /// The contents of `override.cfg`.
    settings: &'static str,
}

/// The project setting that picks the other physics engine.
pub const JOLT: &str = "[physics]\n3d/physics_engine=\"Jolt Physics\"\n";

const MODES: [Mode; 5] = [
    Mode { name: "game", host: Host::Game, suites: &["nodes/test_", "promises/test_", "manual/test_"], settings: "" },
    Mode { name: "jolt", host: Host::Game, suites: &["nodes/test_physics_"], settings: JOLT },
    Mode {
        name: "physics thread",
        host: Host::Game,
        suites: &["nodes/test_physics_"],
        settings: "[physics]\n3d/run_on_separate_thread=true\n",
    },
    Mode { name: "rendered", host: Host::RenderedGame, suites: &["rendered/test_", "terrains/test_"], settings: "" },
    // Last, because the editor may save overridden settings into the project.
    // Its own suites come last too: they leave scenes open, whose colliders other rays would meet.
    Mode { name: "editor", host: Host::Editor, suites: &["nodes/test_", "editor/test_"], settings: "" },
];

pub fn run(filter: &str, engine_only: bool, platform: Option<Platform>) -> ExitCode {
    let mut tally = Tally::default();
    let outcome = match platform.filter(|&platform| Platform::host().ok() != Some(platform)) {
        Some(platform) => emulated_tests(platform, filter, engine_only, &mut tally),
        None => native_tests(filter, engine_only, &mut tally),
    };
    if let Err(error) = outcome {
        println!("error: {error:#}");
        tally.failed.push("[engine] set-up".into());
    }
    println!();
    tally.failed.iter().for_each(|name| println!("failed: {name}"));
    let none_ran = tally.passed == 0 && tally.failed.is_empty();
    if none_ran {
        println!("No test matches \"{filter}\".");
    }
    println!("{tally}");
    ExitCode::from(u8::from(none_ran || !tally.failed.is_empty()))
}

fn native_tests(filter: &str, engine_only: bool, tally: &mut Tally) -> Result<()> {
    if !engine_only {
        let mut cargo = Command::new("cargo");
        cargo.current_dir(files::root()).args(["test", "--workspace"]);
        rust_tests(cargo, filter, tally);
    }
    crate::package::test(filter, tally);
    let mut suites = find_suites(filter)?;
    for (suite, variable) in OTHER_ADDONS {
        let suite: Vec<_> = suites.extract_if(.., |each| each == suite).collect();
        match (suite.first(), std::env::var_os(variable)) {
            (Some(_), Some(folder)) => {
                engine_tests(&Project::tests_with(&[folder.into()])?, &suite, filter, None, tally)?
            }
            (Some(suite), None) => println!("skipped: {suite}: {variable} does not name the addon's folder"),
            (None, _) => {}
        }
    }
    if suites.is_empty() {
        return Ok(());
    }
    engine_tests(&Project::tests()?, &suites, filter, None, tally)
}

/// The Rust tests and the node suites, and then the demo's meshes against this machine's.
fn emulated_tests(platform: Platform, filter: &str, engine_only: bool, tally: &mut Tally) -> Result<()> {
    let mut emulator = Emulator::new(platform)?;
    if !engine_only {
        rust_tests(emulator.cargo_test()?, filter, tally);
    }
    let mut suites = find_suites(filter)?;
    suites.retain(|suite| suite.starts_with("nodes/"));
    for suite in suites.extract_if(.., |suite| emulator.skipped.contains(&suite.as_str())) {
        println!("skipped: {suite}: this Godot was built without what it needs");
    }
    if !suites.is_empty() {
        let project = Project::tests()?;
        emulator.equip(&project)?;
        engine_tests(&project, &suites, filter, Some(&emulator), tally)?;
    }
    if demo::COMPARISON.contains(filter) {
        demo::compare(&mut emulator, tally)?;
    }
    Ok(())
}

fn rust_tests(mut cargo: Command, filter: &str, tally: &mut Tally) {
    cargo.args(["--no-fail-fast", "--", filter]);
    let outcome = process::stream(cargo, RUST_LIMIT, |line| {
        println!("{line}");
        match line.strip_prefix("test ").and_then(|rest| rest.rsplit_once(" ... ")) {
            Some((_, "ok")) => tally.passed += 1,
            Some((name, "FAILED")) => tally.failed.push(format!("[rust] {name}")),
            _ => {}
        }
    });
    // A compile error or an abort names no test.
    if let Err(error) = outcome
        && tally.failed.is_empty()
    {
        tally.failed.push(format!("[rust] {error:#}"));
    }
}

fn engine_tests(
    project: &Project,
    suites: &[String],
    filter: &str,
    emulator: Option<&Emulator>,
    tally: &mut Tally,
) -> Result<()> {
    let patience = if emulator.is_some() { EMULATED_PATIENCE } else { 1 };
    for mode in MODES.iter().filter(|mode| emulator.is_none() || mode.host == Host::Game) {
        let paths: Vec<_> = mode
            .suites
            .iter()
            .flat_map(|start| suites.iter().filter(move |suite| suite.starts_with(start)))
            .map(|suite| format!("--suite={suite}"))
            .collect();
        if paths.is_empty() {
            continue;
        }
        let mut display = None;
        if mode.host == Host::RenderedGame {
            display = Display::find()?;
            if display.is_none() {
                println!("skipped: the rendered suites need a display or Xvfb");
                continue;
            }
        }
        project.write("override.cfg", mode.settings)?;
        let mut godot = emulator.map_or_else(|| project.godot(display.as_ref()), |emulator| emulator.godot(project));
        match mode.host {
            Host::Editor => godot.args(["--editor", "--language", "en"]),
            _ => godot.args(AS_A_GAME),
        };
        godot.arg("--").args([format!("--filter={filter}"), format!("--patience={patience}")]).args(paths);
        Report::new(mode.name, tally).follow(godot, ENGINE_LIMIT * patience, |_| true);
    }
    Ok(())
}

/// The suites that may hold a test matching `filter`. The runner picks the tests themselves.
fn find_suites(filter: &str) -> Result<Vec<String>> {
    let folder = files::root().join("tests");
    let mut suites = Vec::new();
    for file in files::list(&folder)? {
        let mut starts = MODES.iter().flat_map(|mode| mode.suites);
        if !file.ends_with(".gd") || !starts.any(|start| file.starts_with(start)) {
            continue;
        }
        let source = fs::read_to_string(folder.join(&file))?;
        let mut methods = source.lines().filter_map(|line| line.strip_prefix("func "));
        if file.contains(filter) || methods.any(|rest| format!("{file}::{rest}").contains(filter)) {
            suites.push(file);
        }
    }
    Ok(suites)
}
