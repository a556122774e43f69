//! The project's commands, run as `cargo xtask <command>`.

mod addon;
mod bench;
mod browser;
mod demo;
mod display;
mod emulator;
mod endurance;
mod files;
mod godot;
mod layering;
mod lint;
mod package;
mod pictures;
mod process;
mod project;
mod promises;
mod report;
mod test;
mod tools;
mod turns;

use clap::Parser;
use std::process::ExitCode;

/// Builds, tests and shows Splineworks.
#[derive(Parser)]
#[command(
    bin_name = "cargo xtask",
    after_help = "Environment:
  GODOT                   The Godot editor to use (4.4 or later); else the PATH, else a download
  SPLINEWORKS_NO_BUILD=1  Use the library that is already in addons/splineworks/bin"
)]
enum Task {
    /// Build the optimised addon in addons/splineworks
    Build,
    /// Write the addon as one zip in target/package
    Package(package::Options),
    /// Build the addon and put it into a Godot project
    Install(package::Destination),
    /// Run the Rust tests, then the GDScript suites as a game and in the editor
    Test {
        /// Run only tests whose file or name contains this
        filter: Option<String>,
        /// Leave out the Rust tests
        #[arg(long)]
        engine_only: bool,
        /// Run for Windows under Wine, for linux.arm64 under qemu, or for the web in Chromium
        #[arg(long)]
        platform: Option<package::platform::Platform>,
    },
    /// Open the demo; with no display, count its triangles and save pictures in target/demo
    Demo {
        /// Use only scenes whose name contains this
        filter: Option<String>,
    },
    /// Print the speed table, headless and with the GL renderer
    Bench {
        /// Run only workloads whose name contains this
        filter: Option<String>,
        /// Time the main workloads in turns with the library of another checkout
        #[arg(long, value_name = "CHECKOUT")]
        beside: Option<std::path::PathBuf>,
    },
    /// Give each entry point of the engine-free crates absurd input, with a cap on memory
    Fuzz {
        /// Run only entry points whose name starts with this
        filter: Option<String>,
        /// How long each runs for
        #[arg(long, default_value_t = 10)]
        minutes: u32,
    },
    /// Edit a scene at random in Godot, comparing it with fresh builds
    Soak {
        /// Work on ground in the editor instead: sculpt, save, inherit, bake and reopen
        #[arg(long)]
        ground: bool,
        #[arg(long, default_value_t = 10_000)]
        edits: u32,
        #[arg(long, default_value_t = 0)]
        seed: u32,
        /// Share the edits among this many seeds, with one running on each core
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
        shards: u32,
    },
    /// Make the manual's pictures again, in docs/images
    Pictures {
        /// Make only pictures whose name contains this
        filter: Option<String>,
    },
    /// Add new classes and members to the listing of the public API
    RecordApi,
    /// Run rustfmt, clippy, the check for cycles of modules, gdlint and Godot's type check
    Lint,
    /// Play the project in this folder in Chromium
    #[command(hide = true)]
    Browse(browser::Game),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Build => addon::build(),
        Task::Test { filter, engine_only, platform } => {
            return test::run(&filter.unwrap_or_default(), engine_only, platform);
        }
        Task::Demo { filter } => demo::run(&filter.unwrap_or_default()),
        Task::Bench { filter, beside: None } => bench::run(filter.as_deref()),
        Task::Bench { filter, beside: Some(other) } => turns::run(&other, filter.as_deref()),
        Task::Fuzz { filter, minutes } => endurance::fuzz(&filter.unwrap_or_default(), minutes),
        Task::Soak { ground, edits, seed, shards } => endurance::soak(ground, edits, seed, shards),
        Task::Package(options) => package::run(&options),
        Task::Install(destination) => package::install(&destination),
        Task::Pictures { filter } => pictures::run(&filter.unwrap_or_default()),
        Task::RecordApi => promises::record_api(),
        Task::Lint => lint::run(),
        Task::Browse(game) => game.play(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
