//! Commits: the history of a path, what each commit changed, and patches.

use std::process::Command;

use crate::process::Process;
use crate::{Change, Commit, EntryKind, Error, ObjectId, Person, Repository, Result};

/// Fields end in NUL, the one byte that neither a message nor a path can hold.
pub(super) const FIELDS: &str = "%H%x00%P%x00%aN%x00%aE%x00%at%x00%cN%x00%cE%x00%ct%x00%D%x00%B";

/// Git keeps counts of commits in an `int`.
const MOST_COUNTED: usize = i32::MAX as usize;

/// Every option here overrules a setting that would run a program or change the output.
pub(super) const DIFF_OPTIONS: &[&str] = &[
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--no-relative",
    "--submodule=short",
    "--ignore-submodules=dirty",
    "-O/dev/null",
    "-l1000",
];

impl Repository {
    /// The newest `limit` commits of a file, following renames. Each has one change, which gives the path at that time.
    pub fn file_log(&self, from: &ObjectId, path: &str, limit: usize) -> Result<Vec<Commit>> {
        let full = self.pathspec(path)?;
        let walk = |options: &[&str]| -> Result<Vec<Commit>> {
            let mut command = self.log_command(&["--raw", &max_count(limit), from.as_str()]);
            let log = Log::new(self, self.run(command.args(options).arg("--").args(&full), "")?);
            // A commit with no change here was made before the file moved into this directory.
            log.filter(|commit| !commit.as_ref().is_ok_and(|commit| commit.changes.is_empty())).collect()
        };
        match walk(&["--follow", "-M"]) {
            Ok(commits) if !commits.is_empty() => Ok(commits),
            // Following skips merges, which is how a subtree arrives, and reads blobs that a partial clone may lack.
            Ok(_) | Err(Error::PartialClone) => walk(&["--no-renames", "--diff-merges=first-parent"]),
            Err(error) => Err(error),
        }
    }

    /// `limit` commits under a directory after the newest `skip`, without their changes.
    pub fn directory_log(&self, from: &ObjectId, dir: &str, skip: usize, limit: usize) -> Result<Vec<Commit>> {
        let skip = format!("--skip={}", skip.min(MOST_COUNTED));
        let mut command = self.log_command(&[&skip, &max_count(limit), from.as_str(), "--"]);
        Log::new(self, self.run(command.args(self.pathspec(dir)?), "")?).collect()
    }

    /// One commit, without its changes.
    pub fn commit(&self, id: &ObjectId) -> Result<Commit> {
        let process = self.run(&mut self.log_command(&["--no-walk", id.as_str(), "--"]), "")?;
        Log::new(self, process).commit()?.ok_or_else(|| Error::UnknownRevision(id.to_string()))
    }

    /// When a commit was made, in Unix seconds. [`Self::commit`] would read every tag for that.
    pub fn commit_time(&self, id: &ObjectId) -> Result<i64> {
        let mut listing = self.run(&mut self.git(&["rev-list", "--no-walk", "--timestamp", id.as_str(), "--"]), "")?;
        let time = listing.text(b' ')?.ok_or_else(|| Error::UnknownRevision(id.to_string()))?;
        Ok(time.parse().unwrap_or(0))
    }

    /// How many commits [`Self::directory_log`] has in all.
    pub fn count_commits(&self, from: &ObjectId, dir: &str) -> Result<usize> {
        let mut command = self.git(&["rev-list", "--count", from.as_str(), "--"]);
        let output = self.run(command.args(self.pathspec(dir)?), "")?.output()?;
        let count = String::from_utf8_lossy(&output);
        count.trim().parse().map_err(|_| Error::unexpected(&count))
    }

    /// These commits, each with all that it changed from its first parent.
    pub fn commits(&self, ids: &[&ObjectId]) -> Result<Vec<Commit>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let input = super::tree::one_per_line(ids);
        with_renames(|renames| {
            let mut command =
                self.log_command(&["--no-walk=unsorted", "--stdin", "--raw", renames, "--diff-merges=first-parent"]);
            Log::new(self, self.run(&mut command, &*input)?).collect()
        })
    }

    /// The commits under the directory that `to` has and `without` lacks, parents before children. Merges are left out.
    pub fn commits_between(&self, without: Option<&ObjectId>, to: &ObjectId) -> Result<Vec<ObjectId>> {
        let mut command = self.git(&["rev-list", "--reverse", "--date-order", "--full-history", "--no-merges"]);
        command.arg(to.as_str()).args(without.map(|without| format!("^{without}"))).arg("--").args(self.pathspec("")?);
        let mut listing = self.run(&mut command, "")?;
        std::iter::from_fn(|| listing.text(b'\n').transpose()).map(|line| ObjectId::from_output(&line?)).collect()
    }

    /// What differs between two commits, with renames found.
    pub fn changes(&self, old: &ObjectId, new: &ObjectId) -> Result<Vec<Change>> {
        with_renames(|renames| {
            let mut command = self.git(&["diff-tree", "-r", "-z", "--raw", renames]);
            command.args(DIFF_OPTIONS).args([old.as_str(), new.as_str(), "--"]).args(self.pathspec("")?);
            let mut log = Log::new(self, self.run(&mut command, "")?);
            log.changes()
        })
    }

    /// A patch that `git apply` accepts, of exactly these files or else of everything. Without `old`, `new` must be a first
    /// commit. Its paths start at the top of the repository, as `git apply` expects.
    pub fn patch(&self, old: Option<&ObjectId>, new: &ObjectId, paths: &[&str]) -> Result<Vec<u8>> {
        let mut command = self.git(&["diff-tree", "-r", "-p", "--binary", "-M", "--root", "--no-commit-id"]);
        command.args(DIFF_OPTIONS).args(old.map(ObjectId::as_str)).args([new.as_str(), "--"]);
        if paths.is_empty() {
            command.args(self.pathspec("")?);
        }
        for path in paths {
            command.env("GIT_LITERAL_PATHSPECS", "0").arg(only_the_file(&self.pathspec(path)?.unwrap_or_default()));
        }
        self.run(&mut command, "")?.output()
    }

    pub(super) fn log_command(&self, options: &[&str]) -> Command {
        let mut command = self.git(&["log", "-z", "--no-abbrev", "--root", "--encoding=UTF-8", "--no-notes"]);
        command.arg(format!("--format={FIELDS}"));
        command.args(["--decorate=short", "--decorate-refs=refs/tags/"]).args(DIFF_OPTIONS).args(options);
        command
    }
}

/// A literal path would also take in all of a directory that has the name in the other commit. A glob does not, and
/// one escape makes it a glob.
pub(super) fn only_the_file(path: &str) -> String {
    let name = path.rfind('/').map_or(0, |slash| slash + 1);
    let escaped = |(offset, character)| {
        (offset == name || r"*?[\".contains(character)).then_some('\\').into_iter().chain([character])
    };
    format!(":(glob){}", String::from_iter(path.char_indices().flat_map(escaped)))
}

fn max_count(limit: usize) -> String {
    format!("--max-count={}", limit.min(MOST_COUNTED))
}

/// Finding renames reads blobs, so a partial clone goes without.
fn with_renames<T>(mut call: impl FnMut(&str) -> Result<T>) -> Result<T> {
    match call("-M") {
        Err(Error::PartialClone) => call("--no-renames"),
        result => result,
    }
}

/// Parses `git log -z --raw`.
pub(super) struct Log<'a> {
    repository: &'a Repository,
    pub(super) process: Process,
    /// The field that ended the last list of changes.
    next_id: Option<String>,
}

impl<'a> Log<'a> {
    pub(super) fn new(repository: &'a Repository, process: Process) -> Self {
        Self { repository, process, next_id: None }
    }

    fn field(&mut self) -> Result<String> {
        self.process.text(0)?.ok_or_else(|| Error::unexpected(""))
    }

    fn person(&mut self) -> Result<Person> {
        // Imported commits can have no readable date.
        Ok(Person { name: self.field()?, email: self.field()?, time: self.field()?.parse().unwrap_or(0) })
    }

    fn commit(&mut self) -> Result<Option<Commit>> {
        self.heading()?.map(|commit| Ok(Commit { changes: self.changes()?, ..commit })).transpose()
    }

    /// The next commit, as far as its message.
    pub(super) fn heading(&mut self) -> Result<Option<Commit>> {
        let id = match self.next_id.take() {
            None => self.process.text(0)?,
            id => id,
        };
        let Some(id) = id else { return Ok(None) };
        Ok(Some(Commit {
            id: ObjectId::from_output(&id)?,
            parents: self.field()?.split_whitespace().map(ObjectId::from_output).collect::<Result<_>>()?,
            author: self.person()?,
            committer: self.person()?,
            tags: self.field()?.split(", ").filter_map(|name| name.strip_prefix("tag: ")).map(str::to_owned).collect(),
            message: self.field()?.trim_end().to_owned(),
            changes: Vec::new(),
        }))
    }

    fn changes(&mut self) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        while let Some(field) = self.process.text(0)? {
            let Some(facts) = field.trim_start().strip_prefix(':') else {
                self.next_id = Some(field);
                break;
            };
            changes.extend(self.change(facts)?);
        }
        Ok(changes)
    }

    /// A move across the edge of the directory counts as an addition or a deletion.
    fn change(&mut self, facts: &str) -> Result<Option<Change>> {
        let [old_mode, new_mode, old, new, status] = facts.split(' ').collect::<Vec<_>>()[..] else {
            return Err(Error::unexpected(facts));
        };
        let (is_rename, is_copy) = (status.starts_with('R'), status.starts_with('C'));
        let from = self.field()?;
        let to = if is_rename || is_copy { self.field()? } else { from.clone() };
        let from = self.repository.relative(&from).filter(|_| status != "A");
        let to = self.repository.relative(&to).filter(|_| status != "D");
        let side =
            |path: Option<String>, id| path.map(|path| ObjectId::from_output(id).map(|id| (path, id))).transpose();
        let is_submodule = [old_mode, new_mode].map(EntryKind::of_mode).contains(&EntryKind::Submodule);
        Ok(Change::between(side(from, old)?, side(to, new)?, is_copy).map(|change| Change { is_submodule, ..change }))
    }
}

impl Iterator for Log<'_> {
    type Item = Result<Commit>;

    fn next(&mut self) -> Option<Self::Item> {
        self.commit().transpose()
    }
}
