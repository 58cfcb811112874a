//! Mercurial. It reads no configuration at all, so no extension, hook or alias of a repository applies. Names reach it
//! as escaped strings, and it answers through templates whose fields are percent-encoded.

mod files;
mod log;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use percent_encoding::percent_decode_str;

use crate::directory::Directory;
use crate::process::{Lane, Process};
use crate::system::MAX_REVISION_BYTES;
use crate::{
    Blame, Change, Commit, Commits, Entry, Error, LineLog, LogQuery, ObjectId, Result, System, VersionControl,
};

const ENVIRONMENT: &[(&str, &str)] =
    &[("HGRCPATH", ""), ("HGRCSKIPREPO", "1"), ("HGPLAIN", "1"), ("HGENCODING", "UTF-8"), ("LC_ALL", "C")];

/// An old hg would ignore `HGRCSKIPREPO`, so its version is checked before it sees any repository.
static IS_NEW_ENOUGH: AtomicBool = AtomicBool::new(false);

pub(crate) struct Mercurial {
    directory: Directory,
}

impl Mercurial {
    pub(crate) fn new(directory: Directory) -> Self {
        Self { directory }
    }

    fn run(&self, arguments: &[&str]) -> Result<Process> {
        if !IS_NEW_ENOUGH.load(Ordering::Relaxed) {
            System::Mercurial.check_version()?;
            IS_NEW_ENOUGH.store(true, Ordering::Relaxed);
        }
        let mut command = Command::new(System::Mercurial.program());
        // Python finds a user's own installation through `HOME`.
        let kept = ["PATH", "HOME"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(kept).envs(ENVIRONMENT.iter().copied());
        command.arg("--cwd").arg(&self.directory.root).args(["--repository=.", "--noninteractive"]);
        // A subrepository can be of git or Subversion, which hg would start.
        command.arg("--config=subrepos.allowed=false").args(arguments);
        Process::start(&mut command, Vec::new(), self.directory.lane)
    }

    /// What `template` gives for a set of revisions, line by line.
    fn lines_of(&self, revisions: &str, template: &str) -> Result<Vec<String>> {
        let output = self.run(&["log", "--rev", revisions, "--template", template])?.output()?;
        Ok(String::from_utf8_lossy(&output).lines().map(str::to_owned).collect())
    }

    fn one_of(&self, revisions: &str) -> Result<Option<ObjectId>> {
        Ok(self.lines_of(revisions, r"{node}\n")?.first().and_then(|id| node(id)))
    }

    /// Matches a file, or all that a directory holds.
    fn pattern(&self, path: &str) -> Result<String> {
        Ok(format!("path:{}", self.directory.path_from_top(path)?.as_deref().unwrap_or(".")))
    }
}

/// A string for a revset or a template.
fn quoted(text: &str) -> String {
    format!("'{}'", escaped(text))
}

fn escaped(text: &str) -> String {
    text.bytes().map(|byte| format!("\\x{byte:02x}")).collect()
}

fn decoded(field: &str) -> String {
    percent_decode_str(field).decode_utf8_lossy().into_owned()
}

/// `None` for the null revision, which stands for a missing parent.
fn node(text: &str) -> Option<ObjectId> {
    ObjectId::parse(text).filter(|_| text.bytes().any(|digit| digit != b'0'))
}

impl VersionControl for Mercurial {
    fn system(&self) -> System {
        System::Mercurial
    }

    fn prefix(&self) -> &str {
        &self.directory.prefix
    }

    fn queue_for_indexing(&mut self) {
        self.directory.lane = Lane::INDEXING;
    }

    fn extent(&self) -> Result<String> {
        Ok(format!("hg {}", self.prefix()))
    }

    fn head(&self) -> Result<Option<ObjectId>> {
        let Some(head) = self.one_of(".")? else { return Ok(None) };
        // A download that merely lies inside a checkout is no part of it.
        Ok(self.entry(&head, "")?.map(|_| head))
    }

    fn resolve(&self, revision: &str) -> Result<ObjectId> {
        let (name, steps) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let is_step = |step: &str| step.len() < 8 && step.bytes().all(|byte| byte.is_ascii_digit());
        let is_plain = !name.is_empty() && revision.len() <= MAX_REVISION_BYTES && steps.split(['~', '^']).all(is_step);
        let unknown = || Error::UnknownRevision(revision.to_owned());
        if !is_plain {
            return Err(unknown());
        }
        let mut revisions = format!("present({})", quoted(if name == "HEAD" { "." } else { name }));
        for (sign, count) in steps.matches(['~', '^']).zip(steps.split(['~', '^']).skip(1)) {
            revisions = format!("({revisions}){sign}{}", if count.is_empty() { "1" } else { count });
        }
        // Secret changesets are nobody's published work, unless the checkout itself stands on them.
        match self.one_of(&format!("({revisions}) and ::(all() - secret() + .)")) {
            Err(Error::Failed(complaint)) if complaint.contains("parse error") || complaint.contains("ambiguous") => {
                Err(unknown())
            }
            found => found?.ok_or_else(unknown),
        }
    }

    fn revision_names(&self) -> Result<Vec<String>> {
        let template = r"{tags % '{tag}\n'}{bookmarks % '{bookmark}\n'}{branch}\n";
        let mut names = self.lines_of("(tag() or bookmark() or head()) - secret()", template)?;
        names.sort();
        names.dedup();
        Ok(names)
    }

    fn first_tag(&self, commit: &ObjectId, patience: Duration) -> Result<Option<String>> {
        let hurried = Self::new(Directory { lane: Lane::Request(patience), ..self.directory.clone() });
        let tags = hurried.lines_of(&format!("first(id({commit}):: and tag())"), r"{tags % '{tag}\n'}")?;
        Ok(tags.into_iter().find(|tag| tag != "tip"))
    }

    fn merge_base(&self, [a, b]: [&ObjectId; 2]) -> Result<Option<ObjectId>> {
        self.one_of(&format!("ancestor(id({a}), id({b}))"))
    }

    fn log(&self, query: LogQuery) -> Result<Commits<'_>> {
        self.search_log(query)
    }

    fn line_log(&self, from: &ObjectId, path: &str, lines: RangeInclusive<u32>) -> Result<LineLog<'_>> {
        self.follow_lines(from, path, lines)
    }

    fn commits(&self, ids: &[&ObjectId]) -> Result<Vec<Commit>> {
        self.with_changes(ids)
    }

    fn changes(&self, old: &ObjectId, new: &ObjectId) -> Result<Vec<Change>> {
        self.status(old, new)
    }

    fn entry(&self, commit: &ObjectId, path: &str) -> Result<Option<Entry>> {
        self.find(commit, path)
    }

    fn children(&self, commit: &ObjectId, dir: &str) -> Result<Vec<Entry>> {
        self.list(commit, dir)
    }

    fn blob(&self, id: &ObjectId) -> Result<Vec<u8>> {
        let (commit, path) = id.file()?;
        self.run(&["cat", "--rev", commit.as_str(), "--", &self.pattern(&path)?])?.output()
    }

    fn small_blobs(&self, ids: &[&ObjectId], largest: u64) -> Result<HashMap<ObjectId, Vec<u8>>> {
        self.read_many(ids, largest)
    }

    fn blame(&self, commit: &ObjectId, path: &str, _: &[ObjectId]) -> Result<Option<(Blame, Vec<u8>)>> {
        self.annotate(commit, path)
    }
}
