//! Runs another platform's programs on Linux: Windows under Wine, arm64 under qemu, and the web in Chromium.

use crate::godot::trimmed::{self, Trimmed};
use crate::package::compiler::{self, Linker};
use crate::package::libraries;
use crate::package::platform::Platform;
use crate::project::Project;
use crate::{addon, files, godot, tools};
use anyhow::{Result, bail};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::thread::{self, JoinHandle};
use xshell::cmd;

/// Rust asks Windows for random numbers through a library that Debian 12's Wine lacks.
const RANDOM_SOURCE: &str = "unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long size) { return SystemFunction036(bytes, size); }";

pub struct Emulator {
    pub platform: Platform,
    linker: Linker,
    /// The program and the arguments that go before an emulated one.
    launcher: Vec<OsString>,
    environment: Vec<(&'static str, OsString)>,
    /// It may take long to make, so other work goes on meanwhile.
    pending_godot: Option<JoinHandle<Result<PathBuf>>>,
    godot: PathBuf,
}

impl Emulator {
    pub fn new(platform: Platform) -> Result<Self> {
        match platform.name {
            "windows.x86_64" => Self::wine(platform),
            "linux.arm64" => Self::qemu(platform),
            "web.nothreads.wasm32" => Self::browser(platform, trimmed::WEB),
            "web.threads.wasm32" => Self::browser(platform, trimmed::WEB_WITH_THREADS),
            other => bail!("{other} cannot be run here. Only Windows, Linux and the web can."),
        }
    }

    fn wine(platform: Platform) -> Result<Self> {
        let (wine, gcc) = (tools::WINE.find()?, tools::MINGW_C.find()?);
        let (shell, home) = (files::shell()?, files::target().join("wine"));
        shell.create_dir(&home)?;
        let environment = vec![
            ("WINEPREFIX", home.clone().into()),
            ("WINEDEBUG", "-all".into()),
            // These would offer to download themselves.
            ("WINEDLLOVERRIDES", "mscoree=;mshtml=".into()),
        ];
        cmd!(shell, "{wine} wineboot").envs(environment.clone()).ignore_stdout().ignore_stderr().quiet().run()?;
        // Godot does not search the PATH for what an extension imports.
        let random = home.join("drive_c/windows/system32/bcryptprimitives.dll");
        if !random.exists() {
            cmd!(shell, "{gcc} -shared -x c - -ladvapi32 -o {random}").stdin(RANDOM_SOURCE).quiet().run()?;
        }
        Ok(Self {
            platform,
            linker: Linker::System,
            launcher: vec![wine.into()],
            environment,
            pending_godot: Some(thread::spawn(|| trimmed::WINDOWS.find())),
            godot: PathBuf::new(),
        })
    }

    fn qemu(platform: Platform) -> Result<Self> {
        let (qemu, (root, godot)) = (tools::QEMU.find()?, godot::for_arm64()?);
        // qemu's default processor signs every pointer, which is very slow.
        let launcher = vec![qemu.into(), "-cpu".into(), "cortex-a72".into()];
        let environment = vec![("QEMU_LD_PREFIX", root.into())];
        Ok(Self { platform, linker: Linker::Zig, launcher, environment, pending_godot: None, godot })
    }

    fn browser(platform: Platform, template: Trimmed) -> Result<Self> {
        tools::CHROMIUM.find()?;
        Ok(Self {
            platform,
            linker: Linker::System,
            launcher: vec![std::env::current_exe()?.into(), "browse".into()],
            environment: Vec::new(),
            pending_godot: Some(thread::spawn(move || template.find())),
            godot: PathBuf::new(),
        })
    }

    /// A browser can draw, but cannot run the crates' own tests.
    pub fn is_browser(&self) -> bool {
        self.platform.system() == "web"
    }

    /// `cargo test` of the crates that need no engine.
    pub fn cargo_test(&self) -> Result<Command> {
        let mut cargo = compiler::cargo("test", self.platform, self.linker)?;
        cargo.args(["--workspace", "--exclude=splineworks", "--exclude=xtask", "--tests"]);
        let runner = format!("CARGO_TARGET_{}_RUNNER", self.platform.triple.to_uppercase().replace('-', "_"));
        cargo.env(runner, self.launcher.join(" ".as_ref())).envs(self.environment.clone());
        Ok(cargo)
    }

    /// Puts the library into a project as a package has it, and waits until there is a Godot to run it.
    pub fn equip(&mut self, project: &Project) -> Result<()> {
        let library = project.path().join(addon::FOLDER).join(self.platform.library()?);
        files::write(&library, &libraries::build(self.platform, self.linker)?)?;
        if let Some(pending) = self.pending_godot.take() {
            self.godot = pending.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        }
        Ok(())
    }

    /// The platform's Godot, headless in a project.
    pub fn godot(&self, project: &Project) -> Command {
        let mut command = self.drawing_godot(project);
        if self.is_browser() {
            // With `--headless`, Godot's main loop for the web takes that display server for its own, and crashes.
            command.args(["--rendering-driver", "dummy", "--audio-driver", "Dummy"]);
        } else {
            command.arg("--headless");
        }
        command
    }

    /// The same with its renderer, if it [`is_browser`](Self::is_browser).
    pub fn drawing_godot(&self, project: &Project) -> Command {
        let (mut command, native) = (Command::new(&self.launcher[0]), project.godot(None));
        command.args(&self.launcher[1..]).arg(&self.godot).args(["--no-header", "--path", "."]);
        command.envs(native.get_envs().filter_map(|(name, value)| Some((name, value?)))).env_remove("APPDATA");
        command.envs(self.environment.clone()).current_dir(project.path());
        command
    }
}
