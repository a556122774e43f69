//! Judging an engine test run from its output.
//!
//! A script cannot see the engine's errors before Godot 4.5, nor a crash in any version. So
//! `tests/support/runner.gd` only prints what happens, on lines that start with `@@`, and the
//! verdicts are reached here.

use crate::process;
use std::process::Command;
use std::time::Duration;
use std::{fmt, mem};

/// How many tests passed, and which did not.
#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    pub failed: Vec<String>,
}

impl Tally {
    pub fn add(&mut self, other: Self) {
        self.passed += other.passed;
        self.failed.extend(other.failed);
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} passed, {} failed", self.passed, self.failed.len())
    }
}

/// Whether `line` starts an error, a warning, a panic or a crash report.
pub fn is_complaint(line: &str) -> bool {
    // Software GL and Xvfb have no vertical sync.
    // Jolt's workers fall behind when a busy machine runs frames as fast as it can; it then waits for them.
    let harmless =
        ["Could not set V-Sync mode", "exceeded the maximum number of jobs"].iter().any(|text| line.contains(text));
    !harmless && (is_fatal(line) || starts_with_any(line, &["ERROR:", "WARNING:"]))
}

/// Complaints that no test may expect.
fn is_fatal(line: &str) -> bool {
    starts_with_any(line, &["SCRIPT ERROR:", "SHADER ERROR:", "handle_crash:"])
        || line.contains("[panic")
        || line.contains("panicked")
}

fn starts_with_any(line: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| line.starts_with(prefix))
}

/// What was printed during one test, or outside all of them.
#[derive(Default)]
struct Section {
    output: Vec<String>,
    expected: Vec<String>,
    allowed: Vec<String>,
    failed: bool,
}

impl Section {
    fn fail(&mut self, message: String) {
        self.failed = true;
        self.output.push(message);
    }

    /// Prints the verdict and returns whether the section passed.
    fn judge(mut self, name: &str) -> bool {
        let complaints: Vec<_> = self.output.iter().filter(|line| is_complaint(line)).collect();
        let expected = |line: &str| self.expected.iter().chain(&self.allowed).any(|text| line.contains(text));
        let mut faults = Vec::new();
        if let Some(line) = complaints.iter().find(|line| is_fatal(line) || !expected(line)) {
            faults.push(format!("not expected: {line}"));
        }
        for text in &self.expected {
            if !complaints.iter().any(|line| line.contains(text)) {
                faults.push(format!("expected an error or warning containing \"{text}\""));
            }
        }
        faults.into_iter().for_each(|fault| self.fail(fault));
        if self.failed {
            // In one piece, since other runs print meanwhile.
            println!("FAIL {name}\n       {}", self.output.join("\n       "));
        }
        !self.failed
    }
}

/// Follows one run of Godot and adds its verdicts to a tally.
pub struct Report<'a> {
    mode: &'a str,
    tally: &'a mut Tally,
    test: Option<String>,
    inside: Section,
    outside: Section,
    done: bool,
}

impl<'a> Report<'a> {
    pub fn new(mode: &'a str, tally: &'a mut Tally) -> Self {
        Self { mode, tally, test: None, inside: Section::default(), outside: Section::default(), done: false }
    }

    /// Runs Godot to its end, and reads the lines that `is_read` picks.
    pub fn follow(mut self, godot: Command, limit: Duration, is_read: impl Fn(&str) -> bool) {
        let outcome = process::stream(godot, limit, |line| {
            if is_read(line) {
                self.read(line);
            }
        });
        self.finish(outcome);
    }

    /// Gives the verdict on a test that is in no suite.
    pub fn judge_alone(mut self, name: &str, outcome: anyhow::Result<()>) {
        self.read(&format!("@@begin {name}"));
        self.read("@@done");
        self.finish(outcome);
    }

    pub fn read(&mut self, line: &str) {
        let Some(event) = line.strip_prefix("@@") else {
            return self.section().output.push(line.to_owned());
        };
        match event.split_once(' ').unwrap_or((event, "")) {
            ("begin", name) => self.test = Some(format!("[{}] {name}", self.mode)),
            ("expect", text) => self.section().expected.push(text.to_owned()),
            ("allow", text) => self.section().allowed.push(text.to_owned()),
            ("fail", message) => self.section().fail(message.to_owned()),
            ("end", _) => self.end_test(),
            ("done", _) => self.done = true,
            _ => self.section().output.push(line.to_owned()),
        }
    }

    /// Closes the report, given how the process ended.
    pub fn finish(mut self, outcome: anyhow::Result<()>) {
        match outcome {
            Err(error) => self.section().fail(format!("{error:#}")),
            Ok(()) if !self.done => self.section().fail("Godot quit before the last test".into()),
            Ok(()) => {}
        }
        self.end_test();
        let name = format!("[{}] start-up and shutdown", self.mode);
        if !self.outside.judge(&name) {
            self.tally.failed.push(name);
        }
    }

    fn section(&mut self) -> &mut Section {
        match self.test {
            Some(_) => &mut self.inside,
            None => &mut self.outside,
        }
    }

    fn end_test(&mut self) {
        let Some(name) = self.test.take() else { return };
        if mem::take(&mut self.inside).judge(&name) {
            println!("ok   {name}");
            self.tally.passed += 1;
        } else {
            self.tally.failed.push(name);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The passes and failures of a run that prints `log`, with `|` between its lines.
    fn verdict(log: &str) -> (usize, usize) {
        let mut tally = Tally::default();
        let mut report = Report::new("game", &mut tally);
        log.split('|').for_each(|line| report.read(line));
        report.finish(Ok(()));
        (tally.passed, tally.failed.len())
    }

    fn passes(test: &str) -> bool {
        verdict(&format!("@@begin a|{test}|@@end|@@done")) == (1, 0)
    }

    #[test]
    fn an_error_must_be_expected_and_an_expected_one_must_come() {
        assert!(passes("chatter"));
        assert!(passes("@@expect bad radius|ERROR: a bad radius"));
        assert!(!passes("WARNING: a bad radius"));
        assert!(!passes("@@expect bad radius|a bad radius"));
        assert!(!passes("@@fail a.gd:3"));
        assert!(passes("@@allow bad radius") && passes("@@allow bad radius|ERROR: a bad radius"));
    }

    #[test]
    fn panics_and_script_errors_cannot_be_expected() {
        assert!(!passes("@@expect x|SCRIPT ERROR: x"));
        assert!(!passes("@@expect x|ERROR: [panic src/lib.rs:1] x"));
    }

    #[test]
    fn an_expectation_ends_with_its_test() {
        let log = "@@begin a|@@expect x|ERROR: x|@@end|@@begin b|ERROR: x|@@end|@@done";
        assert_eq!(verdict(log), (1, 1));
    }

    #[test]
    fn leaks_and_early_exits_fail_the_run() {
        assert_eq!(verdict("@@begin a|@@end|@@done|WARNING: leaked"), (1, 1));
        assert_eq!(verdict("@@begin a|@@end|@@begin b"), (1, 1));
        assert_eq!(verdict(""), (0, 1));
    }
}
