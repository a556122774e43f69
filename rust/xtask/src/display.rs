//! A screen for runs that need a real renderer.

use crate::process::Running;
use anyhow::{Context, Result, ensure};
use std::env;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

/// The user's desktop, or an Xvfb server that lives as long as this value.
pub enum Display {
    Desktop,
    Virtual { number: String, _server: Running },
}

/// Whether there is a screen that a person could look at.
pub fn has_desktop() -> bool {
    cfg!(any(windows, target_os = "macos"))
        || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| env::var_os(name).is_some_and(|value| !value.is_empty()))
}

impl Display {
    /// The desktop if there is one, otherwise Xvfb if it is installed.
    pub fn find() -> Result<Option<Self>> {
        if has_desktop() {
            return Ok(Some(Self::Desktop));
        }
        let Ok(xvfb) = which::which("Xvfb") else {
            return Ok(None);
        };
        // Not through xvfb-run: Godot must be our own child for a time limit to stop it.
        let mut server = Running(
            Command::new(xvfb)
                .args("-displayfd 1 -noreset -nolisten tcp -screen 0 1920x1080x24".split(' '))
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()?,
        );
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().context("no pipe from Xvfb")?).read_line(&mut number)?;
        ensure!(!number.is_empty(), "Xvfb did not start");
        Ok(Some(Self::Virtual { number: format!(":{}", number.trim()), _server: server }))
    }

    /// Makes a Godot command draw here, with the GL renderer.
    pub fn attach(&self, godot: &mut Command) {
        godot.args(["--rendering-method", "gl_compatibility", "--audio-driver", "Dummy"]);
        if let Self::Virtual { number, .. } = self {
            godot.env("DISPLAY", number);
        }
    }
}
