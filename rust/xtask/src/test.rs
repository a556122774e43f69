//! `cargo xtask test`.

use crate::display::Display;
use crate::emulator::Emulator;
use crate::package::platform::Platform;
use crate::project::Project;
use crate::report::{Report, Tally};
use crate::{addon, demo, files, godot, process};
use anyhow::Result;
use rayon::prelude::*;
use std::fs;
use std::process::{Command, ExitCode};
use std::time::Duration;

const RUST_LIMIT: Duration = Duration::from_secs(3600);
const ENGINE_LIMIT: Duration = Duration::from_secs(1200);

/// How many times longer an emulated engine may take.
const EMULATED_PATIENCE: u32 = 10;

/// The arguments that run suites as a game.
pub const AS_A_GAME: [&str; 4] = ["--fixed-fps", "60", "-s", "res://tests/support/game.gd"];

/// The arguments that run suites in the editor, whose menus they find by their English text.
pub const IN_THE_EDITOR: [&str; 3] = ["--editor", "--language", "en"];

/// Another's addon, which some suites need.
struct OtherAddon {
    /// How the names of those suites end.
    suite_ending: &'static str,
    /// The environment variable that names its folder.
    variable: &'static str,
    /// What its editor plugin warns of and leaks by itself.
    own_complaints: &'static [&'static str],
}

const OTHER_ADDONS: [OtherAddon; 2] = [
    OtherAddon {
        suite_ending: "terrain3d.gd",
        variable: "SPLINEWORKS_TERRAIN3D",
        own_complaints: &[
            "res://addons/terrain_3d/brushes/",
            " leaked ",
            " was leaked",
            "1 resources still in use at exit",
        ],
    },
    OtherAddon {
        suite_ending: "hterrain.gd",
        variable: "SPLINEWORKS_HTERRAIN",
        own_complaints: &[
            "WARNING: res://addons/zylann.hterrain/tools/",
            "ObjectDB instances leaked at exit",
            "1 resources still in use at exit",
        ],
    },
];

#[derive(PartialEq)]
enum Host {
    Game,
    Editor,
    RenderedGame,
    RenderedEditor,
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

/// The longest come first, so that the cores finish together.
const MODES: [Mode; 7] = [
    // The editor's own suites leave scenes open, whose colliders other suites' rays would meet.
    Mode { name: "editor", host: Host::Editor, suites: &["editor/test_"], settings: "" },
    Mode { name: "editor", host: Host::Editor, suites: &["nodes/test_"], settings: "" },
    Mode { name: "game", host: Host::Game, suites: &["nodes/test_", "promises/test_", "manual/test_"], settings: "" },
    Mode { name: "jolt", host: Host::Game, suites: &["nodes/test_physics_"], settings: JOLT },
    Mode {
        name: "physics thread",
        host: Host::Game,
        suites: &["nodes/test_physics_"],
        settings: "[physics]\n3d/run_on_separate_thread=true\n",
    },
    Mode { name: "rendered", host: Host::RenderedGame, suites: &["rendered/test_", "terrains/test_"], settings: "" },
    Mode { name: "rendered editor", host: Host::RenderedEditor, suites: &["terrains/editor/test_"], settings: "" },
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
    let mut suites = find_suites(filter)?;
    if !engine_only {
        let mut cargo = Command::new("cargo");
        cargo.current_dir(files::root()).args(["test", "--workspace"]);
        // Fetching Godot, and long stretches of each build, use one core at most. So they run side by side.
        let prepare_suites = || if suites.is_empty() { Ok(()) } else { godot::find().and_then(|_| addon::prepare()) };
        let ((), prepared) = rayon::join(|| rust_tests(cargo, filter, tally), prepare_suites);
        prepared?;
    }
    let mut groups = Vec::new();
    for OtherAddon { suite_ending, variable, .. } in OTHER_ADDONS {
        let its_own: Vec<_> = suites.extract_if(.., |each| each.ends_with(suite_ending)).collect();
        match std::env::var_os(variable) {
            Some(folder) => groups.push((its_own, vec![folder.into()])),
            None => its_own
                .iter()
                .for_each(|suite| println!("skipped: {suite}: {variable} does not name the addon's folder")),
        }
    }
    groups.push((suites, Vec::new()));
    let runs = MODES.iter().flat_map(|mode| groups.iter().map(move |group| Some((mode, group))));
    // An engine keeps about one core busy. The first run is the package's, which is among the longest.
    let tallies = [None].into_iter().chain(runs).par_bridge().map(|run| {
        let mut tally = Tally::default();
        match run {
            Some((mode, (suites, addons))) if !mode.arguments(suites).is_empty() => {
                mode.run(&Project::tests_with(addons)?, suites, filter, None, &mut tally)?
            }
            Some(_) => {}
            None => crate::package::test(filter, &mut tally),
        }
        Ok(tally)
    });
    tallies.collect::<Vec<Result<Tally>>>().into_iter().try_for_each(|each| each.map(|each| tally.add(each)))
}

/// The Rust tests and the node suites, and then the demo.
fn emulated_tests(platform: Platform, filter: &str, engine_only: bool, tally: &mut Tally) -> Result<()> {
    let mut emulator = Emulator::new(platform)?;
    if !engine_only && !emulator.is_browser() {
        rust_tests(emulator.cargo_test()?, filter, tally);
    }
    let mut suites = find_suites(filter)?;
    suites.retain(|suite| suite.starts_with("nodes/"));
    if !suites.is_empty() {
        let project = Project::tests()?;
        emulator.equip(&project)?;
        for mode in MODES.iter().filter(|mode| mode.host == Host::Game && !mode.arguments(&suites).is_empty()) {
            mode.run(&project, &suites, filter, Some(&emulator), tally)?;
        }
    }
    if demo::COMPARISON.contains(filter) {
        demo::compare(&mut emulator, tally)?;
    }
    if emulator.is_browser() && demo::IN_A_BROWSER.contains(filter) {
        demo::draw_in_browser(&mut emulator, tally)?;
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

impl Mode {
    /// Those that name its share of some suites.
    fn arguments(&self, suites: &[String]) -> Vec<String> {
        let own = self.suites.iter().flat_map(|start| suites.iter().filter(move |suite| suite.starts_with(start)));
        own.map(|suite| format!("--suite={suite}")).collect()
    }

    fn run(
        &self,
        project: &Project,
        suites: &[String],
        filter: &str,
        emulator: Option<&Emulator>,
        tally: &mut Tally,
    ) -> Result<()> {
        let patience = if emulator.is_some() { EMULATED_PATIENCE } else { 1 };
        let is_rendered = matches!(self.host, Host::RenderedGame | Host::RenderedEditor);
        let display = if is_rendered { Display::find()? } else { None };
        if is_rendered && display.is_none() {
            println!("skipped: the rendered suites need a display or Xvfb");
            return Ok(());
        }
        project.write("override.cfg", self.settings)?;
        let mut godot = emulator.map_or_else(|| project.godot(display.as_ref()), |emulator| emulator.godot(project));
        match self.host {
            Host::Editor | Host::RenderedEditor => godot.args(IN_THE_EDITOR),
            Host::Game | Host::RenderedGame => godot.args(AS_A_GAME),
        };
        godot.arg("--").args([format!("--filter={filter}"), format!("--patience={patience}")]);
        godot.args(self.arguments(suites));
        let addon = OTHER_ADDONS.iter().find(|addon| suites.iter().any(|suite| suite.ends_with(addon.suite_ending)));
        let ignored = match (addon, &self.host) {
            (Some(addon), Host::RenderedEditor) => addon.own_complaints,
            _ => &[],
        };
        let is_reported = |line: &str| !ignored.iter().any(|text| line.contains(text));
        Report::new(self.name, tally).follow(godot, ENGINE_LIMIT * patience, is_reported);
        Ok(())
    }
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
