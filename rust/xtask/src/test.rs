//! `cargo xtask test`.

use crate::display::Display;
use crate::project::Project;
use crate::report::{Report, Tally};
use crate::{files, process};
use anyhow::Result;
use std::fs;
use std::process::{Command, ExitCode};
use std::time::Duration;

const RUST_LIMIT: Duration = Duration::from_secs(3600);
const ENGINE_LIMIT: Duration = Duration::from_secs(600);

/// The arguments that run suites as a game.
pub const AS_A_GAME: [&str; 4] = ["--fixed-fps", "60", "-s", "res://tests/support/game.gd"];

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

const MODES: [Mode; 5] = [
    Mode { name: "game", host: Host::Game, suites: &["nodes/test_", "promises/test_", "manual/test_"], settings: "" },
    Mode {
        name: "jolt",
        host: Host::Game,
        suites: &["nodes/test_physics_"],
        settings: "[physics]\n3d/physics_engine=\"Jolt Physics\"\n",
    },
    Mode {
        name: "physics thread",
        host: Host::Game,
        suites: &["nodes/test_physics_"],
        settings: "[physics]\n3d/run_on_separate_thread=true\n",
    },
    Mode { name: "rendered", host: Host::RenderedGame, suites: &["rendered/test_"], settings: "" },
    // Last, because the editor may save overridden settings into the project.
    // Its own suites come last too: they leave scenes open, whose colliders other rays would meet.
    Mode { name: "editor", host: Host::Editor, suites: &["nodes/test_", "editor/test_"], settings: "" },
];

pub fn run(filter: &str, engine_only: bool) -> ExitCode {
    let mut tally = Tally::default();
    if !engine_only {
        rust_tests(filter, &mut tally);
    }
    crate::package::test(filter, &mut tally);
    if let Err(error) = engine_tests(filter, &mut tally) {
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

fn rust_tests(filter: &str, tally: &mut Tally) {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(files::root());
    cargo.args(["test", "--workspace", "--no-fail-fast", "--", filter]);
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

fn engine_tests(filter: &str, tally: &mut Tally) -> Result<()> {
    let suites = find_suites(filter)?;
    if suites.is_empty() {
        return Ok(());
    }
    let project = Project::tests()?;
    for mode in &MODES {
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
        let mut godot = project.godot(display.as_ref());
        match mode.host {
            Host::Editor => godot.args(["--editor", "--language", "en"]),
            _ => godot.args(AS_A_GAME),
        };
        godot.arg("--").arg(format!("--filter={filter}")).args(paths);
        Report::new(mode.name, tally).follow(godot, ENGINE_LIMIT, |_| true);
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
