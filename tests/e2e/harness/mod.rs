//! A scratch directory to run `refscope` in, and a client for the server that it starts there.
//!
//! ```text
//! let sandbox = Sandbox::with(&[("demo/a.c", "int needle;\n")]);
//! let server = sandbox.serve(&["demo"]);
//! assert_eq!(server.files("symbol=needle"), ["/demo/a.c"]);
//! ```
//!
//! With `REFSCOPE_TEST_BACK_END=cluster` each sandbox has a cluster of its own, as `cluster.rs` describes.

mod cluster;
mod server;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use cluster::Cluster;
pub(crate) use cluster::Worker;
pub(crate) use server::{Reply, Server};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// The working directory of every command, so paths are relative and the index is in `refscope-data`.
pub(crate) struct Sandbox {
    directory: TempDir,
    cluster: Option<Cluster>,
}

impl Sandbox {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let is_cluster = std::env::var("REFSCOPE_TEST_BACK_END").is_ok_and(|name| name == "cluster");
        Self::on(is_cluster.then(|| Cluster::new("")), files)
    }

    fn on(cluster: Option<Cluster>, files: &[(&str, &str)]) -> Self {
        let sandbox = Self { directory: TempDir::new().unwrap(), cluster };
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox
    }

    pub(crate) fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.directory.path().join(relative)
    }

    pub(crate) fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let cluster = self.cluster.as_ref().filter(|_| path == self.path("refscope.toml"));
        let table = cluster.map_or("", |cluster| &cluster.table).as_bytes();
        let content = content.as_ref();
        fs::write(path, [content.strip_suffix(table).unwrap_or(content), table].concat()).unwrap();
    }

    /// Removes a file, or a directory with all that it holds.
    pub(crate) fn remove(&self, relative: &str) {
        let path = self.path(relative);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    }

    /// A program that runs here, untouched by the user's own settings.
    pub(crate) fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("")).stdin(Stdio::null()).env_clear().env("HOME", self.path(""));
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        self.cluster.iter().for_each(|cluster| cluster.admit(&mut command));
        command
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_refscope"));
        match arguments {
            ["index", rest @ ..] if self.cluster.is_some() => command.args(["work", "--until-idle"]).args(rest),
            _ => command.args(arguments),
        };
        command
    }

    /// Runs `refscope` to its end.
    pub(crate) fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Runs `refscope index`, which must succeed, and returns its summary.
    #[track_caller]
    pub(crate) fn index(&self, arguments: &[&str]) -> String {
        let summary = || Outcome::of(self.command(&["index"]).args(arguments)).success();
        self.cluster.as_ref().map_or_else(summary, |cluster| cluster.with_output_of_workers(summary))
    }

    /// Starts `refscope serve` on a free port, and waits until it is ready.
    #[track_caller]
    pub(crate) fn serve(&self, arguments: &[&str]) -> Server {
        if self.cluster.is_some() {
            return self.node_and_worker(arguments);
        }
        let server = Server::start(self.command(&["serve", "--listen", "127.0.0.1:0"]).args(arguments));
        server.wait_until_ready();
        server
    }

    /// Runs git in a directory, and returns what it printed, trimmed.
    #[track_caller]
    pub(crate) fn git(&self, directory: &str, arguments: &[&str]) -> String {
        let mut git = self.program("git");
        git.args(["-C", directory, "-c", "user.name=Test", "-c", "user.email=test@example.org"]);
        Outcome::of(git.args(["-c", "init.defaultBranch=main"]).args(arguments)).success().trim().to_owned()
    }

    /// Commits all of a directory, making it a repository if need be, and returns the commit's id.
    #[track_caller]
    pub(crate) fn commit(&self, directory: &str, message: &str) -> String {
        self.git(directory, &["init"]);
        self.git(directory, &["add", "--all"]);
        self.git(directory, &["commit", "--message", message]);
        self.git(directory, &["rev-parse", "HEAD"])
    }
}

/// Sends a signal, such as `HUP`, to a process that has not been waited for.
fn signal(process: &Child, name: &str) {
    Command::new("sh").args(["-c", "kill -$0 $1", name, &process.id().to_string()]).status().unwrap();
}

/// How a program ended.
#[derive(Debug)]
pub(crate) struct Outcome {
    /// `None` if a signal ended it.
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// The output of a program that must have succeeded.
    #[track_caller]
    pub(crate) fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.stdout
    }

    /// Asserts an orderly failure whose message holds `cause`.
    #[track_caller]
    pub(crate) fn fails_with(&self, cause: &str) {
        assert!(matches!(self.code, Some(1 | 2)), "{self:?}");
        assert_contains(&self.stderr, cause);
    }
}

#[track_caller]
pub(crate) fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// Waits for something that another process will do.
#[track_caller]
pub(crate) fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !has_happened() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
