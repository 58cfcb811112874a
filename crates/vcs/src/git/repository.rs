//! Finds a repository, and builds the commands that read it without trusting it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::directory::Directory;
use crate::process::{Lane, Process};
use crate::{ObjectId, Result};

/// Settings that would start a program or read a file of the repository's choosing. The rest of them are turned off by
/// the options of each command, and filters never apply because no command reads the working tree.
const OVERRIDES: &[&str] = &[
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "core.attributesFile=/dev/null",
    "core.quotePath=false",
    "log.showSignature=false",
    "log.follow=false",
    "mailmap.file=/dev/null",
];

const ENVIRONMENT: &[(&str, &str)] = &[
    ("LC_ALL", "C"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_CONFIG_GLOBAL", "/dev/null"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    // A partial clone would fetch what it lacks through programs that its configuration names.
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_FLUSH", "0"),
];

/// A git repository, seen from one of its directories. Every path given or returned is relative to that directory, and
/// no path outside it is named or read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Repository {
    pub(super) directory: Directory,
    is_bare: bool,
}

impl Repository {
    /// The repository whose top is exactly `dir`: a checkout, a linked worktree, a submodule or a bare repository.
    pub fn at(dir: &Path) -> Option<Self> {
        let marker = dir.join(".git");
        let is_checkout = marker.metadata().is_ok_and(|found| found.is_file() || marker.join("HEAD").is_file());
        let is_bare =
            !is_checkout && dir.join("HEAD").is_file() && dir.join("objects").is_dir() && dir.join("refs").is_dir();
        (is_checkout || is_bare).then(|| Self { directory: Directory::new(dir, dir), is_bare })
    }

    /// The nearest repository that holds `dir`. This needs no git, so a tree without a repository never asks for it.
    pub fn discover(dir: &Path) -> Result<Option<Self>> {
        Ok(Self::around(&dir.canonicalize()?))
    }

    /// As [`Self::discover`], for a path that is canonical already.
    pub fn around(dir: &Path) -> Option<Self> {
        let mut repository = dir.ancestors().find_map(Self::at)?;
        repository.directory = Directory::new(&repository.directory.root, dir);
        (!repository.is_bare || repository.prefix().is_empty()).then_some(repository)
    }

    /// Makes its calls queue apart from those of pages, with no limit on their length or size.
    pub fn for_indexing(self) -> Self {
        self.in_lane(Lane::INDEXING)
    }

    pub(crate) fn in_lane(mut self, lane: Lane) -> Self {
        self.directory.lane = lane;
        self
    }

    /// Whether there is no checkout.
    pub fn is_bare(&self) -> bool {
        self.is_bare
    }

    /// Where the directory lies in the repository: empty at the top, else ending in a slash.
    pub fn prefix(&self) -> &str {
        &self.directory.prefix
    }

    /// The files that git tracks here and in the submodules that are checked out. Some may be gone from the disk.
    pub fn tracked_files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        if self.is_bare {
            return Ok(files);
        }
        let mut submodules = Vec::new();
        let mut listing = self.run(self.git(&["ls-files", "-z", "--stage", "--"]).args(self.pathspec("")?), "")?;
        while let Some(record) = listing.field(0)? {
            let path = record.splitn(2, |&byte| byte == b'\t').nth(1);
            let Some(path) = path.and_then(|path| path.strip_prefix(self.directory.prefix.as_bytes())) else {
                continue;
            };
            let list = if record.starts_with(b"160000") { &mut submodules } else { &mut files };
            list.push(PathBuf::from(OsStr::from_bytes(path)));
        }
        drop(listing);
        // A file in conflict is listed once for each side.
        files.dedup();
        submodules.dedup();
        for path in submodules {
            let dir = self.directory.root.join(&self.directory.prefix).join(&path);
            // A link in a submodule's place could lead back here.
            if let Some(submodule) = Self::at(&dir).filter(|_| !dir.is_symlink()) {
                files.extend(
                    submodule.in_lane(self.directory.lane).tracked_files()?.into_iter().map(|file| path.join(file)),
                );
            }
        }
        Ok(files)
    }

    /// The files of git's own, there or not, of which one changes whenever [`Self::head`] or [`Self::tracked_files`]
    /// does. `None` for all but the top of a plain checkout.
    pub fn state_files(&self) -> Option<Vec<PathBuf>> {
        let git_dir = self.directory.root.join(".git");
        let keeps_some_elsewhere =
            [".gitmodules", ".git/commondir", ".git/reftable"].map(|name| self.directory.root.join(name));
        if self.is_bare || !self.directory.prefix.is_empty() || keeps_some_elsewhere.iter().any(|path| path.exists()) {
            return None;
        }
        let mut files = Vec::from(["HEAD", "index", "packed-refs", "config"].map(|name| git_dir.join(name)));
        if let Some(branch) = small_text(&files[0])?.strip_prefix("ref: ") {
            let branch = git_dir.join(branch.trim_end());
            let leads_on = branch.exists() && small_text(&branch)?.starts_with("ref:");
            files.push((!leads_on).then_some(branch)?);
        }
        Some(files)
    }

    /// The commits at which a shallow clone is cut off. Deepening it changes them, and nothing else.
    pub fn shallow_edge(&self) -> Result<Vec<ObjectId>> {
        match std::fs::read_to_string(self.git_file("shallow")?) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Vec::new()),
            list => list?.lines().map(ObjectId::from_output).collect(),
        }
    }

    /// Where one of git's own files is. Only for a worktree or a submodule does git have to be asked.
    pub(crate) fn git_file(&self, name: &str) -> Result<PathBuf> {
        let git_dir = if self.is_bare { self.directory.root.clone() } else { self.directory.root.join(".git") };
        if !git_dir.is_file() {
            return Ok(git_dir.join(name));
        }
        let mut command = self.git(&["rev-parse", "--path-format=absolute", "--git-path", name]);
        let answer = self.run(&mut command, "")?.output()?;
        Ok(OsStr::from_bytes(answer.strip_suffix(b"\n").unwrap_or(&answer)).into())
    }

    /// Naming the git directory outright lets a server read checkouts that another user owns.
    pub(crate) fn git(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).envs(ENVIRONMENT.iter().copied());
        command.arg("--no-pager").arg("-C").arg(&self.directory.root);
        command.args(if self.is_bare { &["--git-dir=."][..] } else { &["--git-dir=.git", "--work-tree=."] });
        command.args(OVERRIDES.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        command
    }

    pub(crate) fn run(&self, command: &mut Command, input: impl Into<Vec<u8>>) -> Result<Process> {
        Process::start(command, input.into(), self.directory.lane)
    }

    pub(crate) fn pathspec(&self, path: &str) -> Result<Option<String>> {
        self.directory.path_from_top(path)
    }

    pub(crate) fn relative(&self, path: &str) -> Option<String> {
        self.directory.relative(path)
    }
}

/// A ref's text. A repository could put a pipe or a huge file in its place.
fn small_text(path: &Path) -> Option<String> {
    path.symlink_metadata().ok().filter(|file| file.is_file() && file.len() < 4096)?;
    std::fs::read_to_string(path).ok()
}
