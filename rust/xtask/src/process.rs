//! Running a program with a time limit and reading what it prints.

use anyhow::{Context, Result, bail, ensure};
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// A child process that is stopped when dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only when the process has already gone.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Runs `command`, giving `on_line` its output and errors in the order they were printed.
/// Fails if it does not succeed within `limit`.
pub fn stream(mut command: Command, limit: Duration, mut on_line: impl FnMut(&str)) -> Result<()> {
    let deadline = Instant::now() + limit;
    let name = command.get_program().display().to_string();
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut child = Running(command.spawn().with_context(|| format!("starting {name}"))?);
    // The command holds writing ends, which would keep the pipe open for ever.
    drop(command);

    let (sender, lines) = mpsc::sync_channel(1024);
    thread::spawn(move || {
        let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
        lines.try_for_each(|line| sender.send(line))
    });
    const POLL: Duration = Duration::from_millis(10);
    while Instant::now() < deadline {
        match lines.recv_timeout(POLL) {
            Ok(line) => on_line(without_colours(&String::from_utf8_lossy(&line)).trim_end()),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                if let Some(status) = child.0.try_wait()? {
                    ensure!(status.success(), "{name} ended with {status}");
                    return Ok(());
                }
                thread::sleep(POLL);
            }
        }
    }
    bail!("{name} was stopped at its time limit of {limit:?}")
}

fn without_colours(line: &str) -> String {
    let mut parts = line.split("\x1b[");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once('m').map_or(part, |(_, text)| text));
    std::iter::once(first).chain(rest).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn run(script: &str, limit: Duration) -> (Result<()>, Vec<String>) {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        let mut lines = Vec::new();
        (stream(command, limit, |line| lines.push(line.to_owned())), lines)
    }

    #[test]
    fn output_and_errors_keep_their_order() {
        let script = r"echo a; printf '\033[1;31mb\033[0m\n' >&2; echo c; exit 3";
        let (outcome, lines) = run(script, Duration::from_secs(60));
        assert!(outcome.is_err());
        assert_eq!(lines, ["a", "b", "c"]);
    }

    #[test]
    fn a_hang_is_stopped() {
        let (outcome, _) = run("exec sleep 60", Duration::from_millis(50));
        assert!(outcome.unwrap_err().to_string().contains("time limit"));
    }
}
