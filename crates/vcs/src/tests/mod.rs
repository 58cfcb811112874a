//! Tests against real repositories, made by the real git.

mod blame;
mod hostile;
mod log;
mod mirror;
mod shapes;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::{Commit, ObjectId, Repository};

/// A directory in which git is run as a developer would run it.
struct Checkout {
    dir: PathBuf,
    scratch: std::rc::Rc<TempDir>,
}

impl Checkout {
    fn new() -> Self {
        Self::with(&[])
    }

    fn with(options: &[&str]) -> Self {
        let scratch = std::rc::Rc::new(tempfile::tempdir().unwrap());
        let checkout = Self { dir: scratch.path().join("work"), scratch };
        fs::create_dir(&checkout.dir).unwrap();
        checkout.git(&[&["init", "--initial-branch=trunk"], options].concat());
        checkout
    }

    fn beside(&self, name: &str) -> Self {
        Self { dir: self.scratch.path().join(name), scratch: self.scratch.clone() }
    }

    fn cloned(&self, name: &str, options: &[&str]) -> Self {
        let clone = self.beside(name);
        self.git(&[&["clone"], options, &[&self.url(), clone.dir.to_str().unwrap()]].concat());
        clone
    }

    fn url(&self) -> String {
        format!("file://{}", self.dir.display())
    }

    fn git(&self, arguments: &[&str]) -> String {
        let mut command = Command::new("git");
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        command.args([
            "-c",
            "user.name=Tester",
            "-c",
            "user.email=tester@example.org",
            "-c",
            "protocol.file.allow=always",
        ]);
        let output = command.current_dir(&self.dir).args(arguments).output().unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    fn commit(&self, message: &str) -> ObjectId {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--allow-empty-message", "--message", message]);
        self.head()
    }

    fn head(&self) -> ObjectId {
        ObjectId::parse(&self.git(&["rev-parse", "HEAD"])).unwrap()
    }

    fn open(&self) -> Repository {
        open(&self.dir)
    }
}

fn open(dir: &Path) -> Repository {
    Repository::discover(dir).unwrap().unwrap()
}

fn summaries(commits: &[Commit]) -> Vec<&str> {
    commits.iter().map(Commit::summary).collect()
}

/// The summary of the commit behind each line.
fn blamed(repository: &Repository, path: &str) -> Vec<String> {
    let head = repository.head().unwrap().unwrap();
    let (blame, _) = repository.blame(&head, path, &repository.ignored_revisions(&head).unwrap()).unwrap().unwrap();
    blame.lines.iter().map(|line| blame.origins[line.origin].summary.clone()).collect()
}

/// `src/a.c` is added, moved to `src/b.c` and extended.
fn three_commits(checkout: Checkout) -> Checkout {
    checkout.write("src/a.c", "one\ntwo\n").write("top.txt", "top\n").commit("add");
    checkout.git(&["mv", "src/a.c", "src/b.c"]);
    checkout.commit("move");
    checkout.write("src/b.c", "one\ntwo\nthree\n").commit("extend");
    checkout
}
