//! Stands in for a Godot on the command line: exports a project for the web, serves it to Chromium on this machine
//! alone, and prints what the game prints.

use crate::process::Running;
use crate::project::run_cleanly;
use crate::{files, godot, tools};
use anyhow::{Context, Error, Result, bail, ensure};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use tiny_http::{Header, Request, Response, Server};

/// Where a picture that the game sends is saved, in the project.
pub const PICTURE: &str = "browser.png";

const EXPORT_LIMIT: Duration = Duration::from_secs(600);
const POLL: Duration = Duration::from_secs(1);

/// It asks nothing of other hosts, and plays frames as fast as they will go.
const CHROMIUM_OPTIONS: &str = "--headless --no-first-run --disable-quic --disable-background-networking \
    --disable-component-update --disable-sync --no-proxy-server --disable-frame-rate-limit --disable-gpu-vsync \
    --disable-hang-monitor";
const WITH_WEBGL: &str = "--use-angle=swiftshader --enable-unsafe-swiftshader --window-size=1600,900";
/// Compositing even a blank page in software would take most of the time.
const WITHOUT_WEBGL: &str = "--disable-gpu --window-size=64,64";
const ONLY_THIS_MACHINE: &str = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";

/// Without threads, Godot never frees the groups of its own worker pool, and says so in these two lines as it quits.
const GROUP_LEAK: [&str; 2] = ["PagedAllocator: N16WorkerThreadPool5GroupE", "at: ~PagedAllocator"];
/// With threads, it waits as it quits for the thread of an audio driver that was never used. An empty project does too.
const UNUSED_AUDIO: [&str; 2] = ["a thread that was never started", "at: wait_to_finish (./core/os/thread.cpp"];

/// A page can have threads only with these.
const ISOLATION: [&str; 2] = ["Cross-Origin-Opener-Policy: same-origin", "Cross-Origin-Embedder-Policy: require-corp"];

#[derive(clap::Args)]
pub struct Game {
    /// A web template with extension support
    template: PathBuf,
    #[arg(long)]
    no_header: bool,
    /// The project's folder
    #[arg(long)]
    path: PathBuf,
    /// For the game
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<String>,
}

impl Game {
    pub fn play(&self) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let site = scratch.path().join("site");
        self.export(&site).context("exporting")?;
        let server = Server::http("127.0.0.1:0").map_err(Error::from_boxed)?;
        let draws = !self.arguments.iter().any(|argument| argument == "dummy");
        let mut chromium = open(&format!("http://{}/index.html", server.server_addr()), scratch.path(), draws)?;
        loop {
            let Some(mut request) = server.recv_timeout(POLL)? else {
                ensure!(chromium.0.try_wait()?.is_none(), "Chromium has quit");
                continue;
            };
            match request.url() {
                "/print" => {
                    let line = io::read_to_string(request.as_reader())?;
                    let godots_own = if self.has_threads() { UNUSED_AUDIO } else { GROUP_LEAK };
                    if !godots_own.iter().any(|text| line.contains(text)) {
                        println!("{line}");
                    }
                }
                "/picture" => _ = io::copy(request.as_reader(), &mut File::create(self.path.join(PICTURE))?)?,
                "/exit" => match io::read_to_string(request.as_reader())?.as_str() {
                    "0" => return Ok(()),
                    cause => bail!("the game ended with {cause}"),
                },
                _ => {
                    send_file(request, &site)?;
                    continue;
                }
            }
            request.respond(Response::empty(204))?;
        }
    }

    fn has_threads(&self) -> bool {
        !self.template.to_string_lossy().ends_with("nothreads.dlink.zip")
    }

    fn export(&self, site: &Path) -> Result<()> {
        let preset = include_str!("../assets/web_presets.cfg")
            .replace("{template}", &self.template.to_string_lossy())
            .replace("{threads}", &self.has_threads().to_string());
        fs::write(self.path.join("export_presets.cfg"), preset)?;
        fs::write(self.path.join("page.html"), include_str!("../assets/page.html"))?;

        let mut arguments = Vec::from_iter(self.no_header.then_some("--no-header"));
        arguments.extend(self.arguments.iter().map(String::as_str));
        files::write(&site.join("arguments"), arguments.join("\n").as_bytes())?;
        // An exported game looks for this beside its pack.
        fs::write(site.join("override.cfg"), fs::read(self.path.join("override.cfg")).unwrap_or_default())?;

        let mut editor = Command::new(godot::find()?);
        editor
            .args(["--headless", "--path"])
            .arg(&self.path)
            .args(["--export-debug", "Web"])
            .arg(site.join("index.html"));
        run_cleanly(editor, EXPORT_LIMIT, |_| {})
    }
}

fn open(address: &str, scratch: &Path, draws: bool) -> Result<Running> {
    // It must not outlive this process, which is killed at a time limit.
    let mut command = Command::new("setpriv");
    command.args(["--pdeathsig", "KILL"]).arg(tools::CHROMIUM.find()?);
    command.args(CHROMIUM_OPTIONS.split_whitespace()).arg(ONLY_THIS_MACHINE);
    command.args(if draws { WITH_WEBGL } else { WITHOUT_WEBGL }.split_whitespace());
    // Chromium refuses to start its sandbox as root.
    let shell = files::shell()?;
    if xshell::cmd!(shell, "id -u").read()? == "0" {
        command.arg("--no-sandbox");
    }
    command.arg(format!("--user-data-dir={}", scratch.join("profile").display())).arg(address);
    Ok(Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().context("starting Chromium")?))
}

fn send_file(request: Request, site: &Path) -> Result<()> {
    let name = Path::new(request.url()).file_name().unwrap_or_default();
    let path = site.join(name);
    if !path.is_file() {
        return Ok(request.respond(Response::empty(404))?);
    }
    let kind = match path.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "Content-Type: text/html",
        Some("js") => "Content-Type: text/javascript",
        Some("wasm") => "Content-Type: application/wasm",
        _ => "Content-Type: application/octet-stream",
    };
    let mut response = Response::from_file(File::open(path)?);
    for header in ISOLATION.into_iter().chain([kind]) {
        response.add_header(header.parse::<Header>().expect("these headers are well formed"));
    }
    Ok(request.respond(response)?)
}
