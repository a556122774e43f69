//! `cargo xtask bench --beside`: two builds of the addon, each in its own engine, timed in turns.

use crate::files;
use crate::project::Project;
use anyhow::{Context, Result, bail, ensure};
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

const LIBRARIES: &str = "addons/splineworks/bin";

/// The times of a workload and of what it is measured against, in milliseconds.
struct Turn {
    workload: String,
    against: String,
    time: f64,
    time_against: f64,
}

/// An engine that runs `turns.gd`.
struct Runner {
    godot: Child,
    input: ChildStdin,
    output: Lines<BufReader<ChildStdout>>,
}

impl Runner {
    fn start(project: &Project, filter: Option<&str>) -> Result<Self> {
        project.write("override.cfg", "[application]\nrun/flush_stdout_on_print=true\n")?;
        let mut command = project.godot(None);
        command.args(["--no-header", "-s", "res://tests/bench/turns.gd", "--"]).args(filter);
        let mut godot = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = godot.stdin.take().zip(godot.stdout.take()).context("Godot has no pipes")?;
        Ok(Self { godot, input, output: BufReader::new(output).lines() })
    }

    /// None after the last.
    fn take_turn(&mut self) -> Result<Option<Turn>> {
        writeln!(self.input)?;
        for line in &mut self.output {
            if let [workload, against, time, time_against] = line?.split('\t').collect::<Vec<_>>()[..] {
                let (time, time_against) = (time.parse()?, time_against.parse()?);
                return Ok(Some(Turn { workload: workload.into(), against: against.into(), time, time_against }));
            }
        }
        ensure!(self.godot.wait()?.success(), "Godot failed");
        Ok(None)
    }
}

/// `other` is a checkout whose library has been built.
pub fn run(other: &Path, filter: Option<&str>) -> Result<()> {
    ensure!(other.join(LIBRARIES).is_dir(), "{} has no library. Run `cargo xtask build` there.", other.display());
    let projects = [Project::tests()?, Project::tests()?];
    files::copy_folder(&other.join(LIBRARIES), &projects[1].path().join(LIBRARIES))?;
    let (mut ours, mut theirs) = (Runner::start(&projects[0], filter)?, Runner::start(&projects[1], filter)?);
    let mut turns = Vec::new();
    loop {
        match (ours.take_turn()?, theirs.take_turn()?) {
            (Some(ours), Some(theirs)) => turns.push((ours, theirs)),
            (None, None) => break,
            _ => bail!("one build stopped before the other"),
        }
    }
    println!(
        "| Workload | ms | Other build, ms | Times as fast | Against | Ratio | Other build's |\n|{}",
        "---|".repeat(7)
    );
    for row in turns.chunk_by(|a, b| a.0.workload == b.0.workload) {
        let median = |measure: fn(&Turn, &Turn) -> f64| {
            let mut values: Vec<f64> = row.iter().map(|(ours, theirs)| measure(ours, theirs)).collect();
            values.sort_by(f64::total_cmp);
            values[values.len() / 2]
        };
        println!(
            "| {} | {:.3} | {:.3} | {:.2} | {} | {:.2} | {:.2} |",
            row[0].0.workload,
            median(|ours, _| ours.time),
            median(|_, theirs| theirs.time),
            median(|ours, theirs| theirs.time / ours.time),
            row[0].0.against,
            median(|ours, _| ours.time / ours.time_against),
            median(|_, theirs| theirs.time / theirs.time_against),
        );
    }
    Ok(())
}
