//! Logs, and what one commit changed.

use std::sync::Arc;
use std::time::Instant;

use refscope_vcs::{Change, ChangeKind, Commit, ObjectId};

use super::{Diff, History, LineDiff};
use crate::line_map::DIFF_TIME;
use crate::{Error, Result};

/// A commit's diffs leave out a larger file.
const LARGEST_FILE_BYTES: u64 = 4 << 20;
/// Paths reach git as arguments, so a patch is asked for in parts.
const PATHS_PER_PATCH: usize = 200;

/// A commit with the changes that the visitor may see.
pub struct Changeset {
    /// The commit.
    pub commit: Commit,
    has_hidden_changes: bool,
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
    pub fn log(&self, from: &ObjectId, is_directory: bool, skip: usize, count: usize) -> Result<Vec<Commit>> {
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

    /// One commit, with everything that it changed.
    pub fn changeset(&self, id: &ObjectId) -> Result<Changeset> {
        let commit = self.repository.commits(&[id])?.pop();
        // The rest of a repository may be another project, with other readers.
        let commit = commit.filter(|commit| self.repository.prefix().is_empty() || !commit.changes.is_empty());
        let mut commit = commit
            .ok_or_else(|| Error::not_found(format!("Commit {} changed nothing in {}.", id.short(), self.mount)))?;
        let has_hidden_changes = commit.changes.extract_if(.., |change| !self.shows(change)).count() > 0;
        Ok(Changeset { commit, has_hidden_changes })
    }

    /// A commit's changes from its first parent, as git prints them.
    pub fn patch(&self, Changeset { commit, has_hidden_changes }: &Changeset) -> Result<Vec<u8>> {
        let patch = |paths: &[&str]| Ok(self.repository.patch(commit.parents.first(), &commit.id, paths)?);
        if !has_hidden_changes {
            return patch(&[]);
        }
        let paths: Vec<&str> = commit.changes.iter().flat_map(|change| [change.old_path(), &change.path]).collect();
        Ok(paths.chunks(2 * PATHS_PER_PATCH).map(patch).collect::<Result<Vec<_>>>()?.concat())
    }

    /// The diff of each of a [`Changeset`]'s changes. They are worked out one at a time, within one time limit.
    pub fn diffs(&self, changes: &[Change]) -> Result<impl Iterator<Item = Diff>> {
        let edited = changes.iter().filter(|change| !change.is_submodule && change.old != change.new);
        let ids: Vec<&ObjectId> = edited.flat_map(|change| [&change.old, &change.new]).flatten().collect();
        let (blobs, deadline) = (self.repository.small_blobs(&ids, LARGEST_FILE_BYTES)?, Instant::now() + DIFF_TIME);
        Ok(changes.iter().map(move |change| {
            let sides = [&change.old, &change.new];
            if change.is_submodule {
                let [old, new] = sides.map(|id| id.iter().map(|id| format!("Submodule at {id}\n")).collect::<String>());
                return LineDiff::new("", old.as_bytes(), new.as_bytes(), deadline);
            }
            match sides.map(|id| id.as_ref().map_or(Some(&[][..]), |id| blobs.get(id).map(Vec::as_slice))) {
                _ if change.old == change.new && change.kind == ChangeKind::Modified => Err("Only the mode differs."),
                _ if change.old == change.new => Err("The content is the same."),
                [Some(old), Some(new)] => LineDiff::new(&change.path, old, new, deadline),
                _ => Err("This change is too large to show here."),
            }
        }))
    }
}
