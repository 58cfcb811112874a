//! The commits of a file or a directory.

use std::sync::Arc;

use refscope_vcs::{Commit, ObjectId};
use serde::{Deserialize, Serialize};

use super::History;
use crate::{Error, Result, Visit};

/// One page of a log. A pin stores it as JSON, so no field is renamed.
#[derive(Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CommitLog {
    /// Where the repository's files stand in the index.
    pub mount: String,
    /// The file, or the directory with its closing slash.
    pub path: String,
    /// The commit that the log goes back from.
    pub from: ObjectId,
    /// Newest first. Never empty.
    pub commits: Vec<Commit>,
    /// Whether there is a next page.
    pub has_older: bool,
}

impl Visit {
    /// `count` commits of a path after the newest `skip`, going back from `revision` or else from the indexed commit.
    pub fn commit_log(&self, path: &str, revision: Option<&str>, skip: usize, count: usize) -> Result<CommitLog> {
        let (history, count) = (self.history(path)?, count.min(History::MOST_COMMITS));
        let from = history.commit(revision)?;
        let is_directory = history.is_directory(&from)?.unwrap_or(path.ends_with('/'));
        let (path, mut commits) = (history.own_path(is_directory), history.log(&from, is_directory, skip, count + 1)?);
        if commits.is_empty() {
            self.locate(&path)?;
            let why = if skip > 0 { "has fewer commits than that" } else { "has no history: it is not in any commit" };
            return Err(Error::not_found(format!("{path} {why}.")));
        }
        let has_older = commits.len() > count;
        commits.truncate(count);
        Ok(CommitLog { mount: history.mount, path, from, commits, has_older })
    }
}

impl History<'_> {
    /// The most commits in one answer.
    pub const MOST_COMMITS: usize = 10_000;

    /// The newest `limit` commits of this file, following renames.
    pub(super) fn file_log(&self, from: &ObjectId, limit: usize) -> Result<Arc<[Commit]>> {
        let key = ((self.repository.clone(), from.clone(), self.path.clone()), limit);
        self.visit.site.logs.try_get_with(&key, || Ok(self.repository.file_log(from, &self.path, limit)?.into()))
    }

    /// `count` commits after the newest `skip`, going back from `from`.
    fn log(&self, from: &ObjectId, is_directory: bool, skip: usize, count: usize) -> Result<Vec<Commit>> {
        let mut commits = if self.hides(&self.path, is_directory) {
            Vec::new()
        } else if is_directory {
            self.repository.directory_log(from, &self.path, skip, count)?
        } else {
            self.file_log(from, skip.saturating_add(count))?.iter().skip(skip).cloned().collect()
        };
        commits.iter_mut().for_each(|commit| commit.changes.retain(|change| self.shows(change)));
        Ok(commits)
    }

    /// As [`Self::log`] from the indexed commit, for a path that is in the index.
    pub fn recent(&self, skip: usize, count: usize) -> Result<Vec<Commit>> {
        self.log(&self.tip, self.is_indexed_directory()?, skip, count)
    }

    /// As [`Self::recent`], with the length of the whole log.
    pub fn recent_and_total(&self, skip: usize, count: usize) -> Result<(Vec<Commit>, usize)> {
        if !self.is_indexed_directory()? {
            let whole = self.log(&self.tip, false, 0, usize::MAX)?;
            return Ok((whole.iter().skip(skip).take(count).cloned().collect(), whole.len()));
        }
        let commits = self.recent(skip, count)?;
        let is_whole = skip == 0 && commits.len() < count;
        let total = if is_whole { commits.len() } else { self.repository.count_commits(&self.tip, &self.path)? };
        Ok((commits, total))
    }

    fn is_indexed_directory(&self) -> Result<bool> {
        Ok(self.visit.locate(&self.full(&self.path))?.is_directory())
    }

    /// The paths that each commit changed, as paths of the index.
    pub fn changed_paths(&self, commits: &[Commit]) -> Result<Vec<Vec<String>>> {
        let ids: Vec<_> = commits.iter().map(|commit| &commit.id).collect();
        let paths = |commit: &Commit| {
            commit.changes.iter().filter(|change| self.shows(change)).map(|change| self.full(&change.path)).collect()
        };
        Ok(self.repository.commits(&ids)?.iter().map(paths).collect())
    }
}
