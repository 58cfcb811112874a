//! Which commits a log is to list.

use crate::{Commit, ObjectId};

/// What a log is of, which decides what its commits say of their changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LogOf {
    /// A file, through its renames. Each commit has one change, which gives the path at that time.
    File,
    /// A directory. The commits need have no changes, unless [`LogFilter::changed`] is set.
    Directory,
    /// A directory. Each commit has its changes there, and a merge need have none.
    DirectoryWithChanges,
}

/// Narrows a log. The default keeps every commit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogFilter {
    /// Keeps the changes that alter how often a file holds this text, and their commits.
    pub changed: Option<String>,
    /// Part of the author's name or address, in any case.
    pub author: Option<String>,
    /// The earliest time of committing, in Unix seconds.
    pub since: Option<i64>,
}

impl LogFilter {
    /// Whether a commit fits `author` and `since`.
    pub fn admits(&self, commit: &Commit) -> bool {
        self.since.is_none_or(|since| commit.committer.time >= since)
            && self
                .author
                .as_ref()
                .is_none_or(|part| commit.author.to_string().to_lowercase().contains(&part.to_lowercase()))
    }
}

/// A log to read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogQuery {
    /// The newest commit.
    pub from: ObjectId,
    /// Leaves out this commit and its ancestors.
    pub without: Option<ObjectId>,
    /// The file or the directory.
    pub path: String,
    /// Which of them it is.
    pub of: LogOf,
    /// What to keep.
    pub filter: LogFilter,
}

impl LogQuery {
    /// Every commit of a path, going back from `from`.
    pub fn new(from: &ObjectId, path: &str, of: LogOf) -> Self {
        Self { from: from.clone(), without: None, path: path.to_owned(), of, filter: LogFilter::default() }
    }

    pub(crate) fn lists_changes(&self) -> bool {
        self.of != LogOf::Directory || self.filter.changed.is_some()
    }
}
