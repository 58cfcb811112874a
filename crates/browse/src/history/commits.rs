//! The commits of a file or a directory.

use std::ops::RangeInclusive;
use std::sync::Arc;

use refscope_vcs::{Commit, Hunk, LogFilter, LogOf, LogQuery, ObjectId, Person};
use serde::{Deserialize, Serialize};

use super::{History, LogNarrowing};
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
    /// Newest first. Only a narrowed log can be empty.
    pub commits: Vec<Commit>,
    /// Whether there is a next page.
    pub has_older: bool,
    /// The lines that it keeps to, as `from` numbers them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<RangeInclusive<u32>>,
    /// With `lines`, what each commit did to them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hunks: Vec<Vec<Hunk>>,
}

impl CommitLog {
    /// Who wrote how many of these commits, the most first. Merges do not count.
    pub fn authors(&self) -> Vec<(&Person, usize)> {
        let mut authors = indexmap::IndexMap::new();
        for Commit { author, .. } in self.commits.iter().filter(|commit| commit.parents.len() < 2) {
            authors.entry(&author.name).or_insert((author, 0)).1 += 1;
        }
        let mut authors = Vec::from_iter(authors.into_values());
        authors.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        authors
    }
}

impl Visit {
    /// `count` commits of a path after the newest `skip`, going back from `revision` or else from the indexed commit.
    pub fn commit_log(&self, path: &str, revision: Option<&str>, skip: usize, count: usize) -> Result<CommitLog> {
        self.narrowed_log(path, revision, &LogNarrowing::default(), skip, count)
    }

    /// As [`Self::commit_log`], of the commits that `narrowing` keeps.
    pub fn narrowed_log(
        &self,
        path: &str,
        revision: Option<&str>,
        narrowing: &LogNarrowing,
        skip: usize,
        count: usize,
    ) -> Result<CommitLog> {
        let (history, count, filter) = (self.history(path)?, count.min(History::MOST_COMMITS), narrowing.filter()?);
        let from = history.commit(revision)?;
        let kind = history.is_directory(&from)?;
        let is_directory = kind.unwrap_or(path.ends_with('/'));
        let (path, mut lines, mut hunks) = (history.own_path(is_directory), None, Vec::new());
        let mut commits = match &narrowing.lines {
            Some(_) if is_directory => {
                return Err(Error::invalid(format!("{path} is a directory, so it has no lines.")));
            }
            Some(selected) => {
                let selection = history.select(&from, revision.is_none(), selected)?;
                let commits;
                (commits, hunks) =
                    page(history.line_log(&from, &selection, &filter)?, skip, count + 1)?.into_iter().unzip();
                lines = Some(selection.shown);
                commits
            }
            None if narrowing.is_empty() => history.log(&from, is_directory, skip, count + 1)?,
            None => history.filtered_log(&from, is_directory, filter, skip, count + 1)?,
        };
        // A narrowing may well keep nothing, but the path must have had some commit.
        if commits.is_empty()
            && (narrowing.is_empty() || (kind.is_none() && history.log(&from, is_directory, 0, 1)?.is_empty()))
        {
            self.locate(&path)?;
            let why = if skip > 0 { "has fewer commits than that" } else { "has no history: it is not in any commit" };
            return Err(Error::not_found(format!("{path} {why}.")));
        }
        let has_older = commits.len() > count;
        commits.truncate(count);
        hunks.truncate(count);
        Ok(CommitLog { mount: history.mount, path, from, commits, has_older, lines, hunks })
    }
}

/// Unlike `skip`, it passes over no failure.
fn page<T>(all: impl Iterator<Item = refscope_vcs::Result<T>>, skip: usize, count: usize) -> Result<Vec<T>> {
    let kept = all.enumerate().filter(|(index, item)| *index >= skip || item.is_err());
    Ok(kept.map(|(_, item)| item).take(count).collect::<Result<_, _>>()?)
}

impl History<'_> {
    /// The most commits in one answer.
    pub const MOST_COMMITS: usize = 10_000;

    /// The newest `limit` commits of this file, following renames.
    pub(super) fn file_log(&self, from: &ObjectId, limit: usize) -> Result<Arc<[Commit]>> {
        let key = (self.cache_key(from, &self.path), limit);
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

    fn filtered_log(
        &self,
        from: &ObjectId,
        is_directory: bool,
        filter: LogFilter,
        skip: usize,
        count: usize,
    ) -> Result<Vec<Commit>> {
        if self.hides(&self.path, is_directory) {
            return Ok(Vec::new());
        }
        let mut query = LogQuery::new(from, &self.path, if is_directory { LogOf::Directory } else { LogOf::File });
        let searches_text = filter.changed.is_some();
        query.filter = filter;
        // A match in a hidden file would tell what that file holds.
        let visible = |mut commit: Commit| {
            commit.changes.retain(|change| self.shows(change));
            (!searches_text || !commit.changes.is_empty()).then_some(commit)
        };
        page(self.repository.log(query)?.filter_map(|commit| commit.map(visible).transpose()), skip, count)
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
