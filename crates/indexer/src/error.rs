//! Why a run, or one project of it, was not published.

use std::io;
use std::path::{Path, PathBuf};

/// Why a whole run published nothing.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The name cannot be the first segment of a path.
    #[error("{0:?} cannot name a project: a name is one path segment without control characters")]
    BadName(String),
    /// Two sources have one name.
    #[error("two projects are named `{name}`: {} and {}; rename one, or give it a symlink of another name", first.display(), second.display())]
    SameName {
        /// The name.
        name: String,
        /// One directory.
        first: PathBuf,
        /// The other.
        second: PathBuf,
    },
    /// A directory of projects holds none.
    #[error("{} holds no directories; to index it as one project, name it without --source", .0.display())]
    NoProjects(PathBuf),
    /// A directory that should say which projects there are cannot be read.
    #[error(transparent)]
    Source(#[from] SourceError),
    /// The data directory cannot be read or written.
    #[error(transparent)]
    Store(#[from] refscope_store::Error),
    /// The system has no thread to spare.
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
    /// [`crate::Progress::cancel`] was called.
    #[error("indexing was stopped")]
    Cancelled,
}

/// Why one project keeps the index that it had.
#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    /// The directory is not there.
    #[error("the source directory {} does not exist", .0.display())]
    Missing(PathBuf),
    /// The path names something else.
    #[error("{} is not a directory; name the directory that holds the source", .0.display())]
    NotADirectory(PathBuf),
    /// The directory cannot be listed.
    #[error("cannot read the source directory {}: {cause}", directory.display())]
    Unreadable {
        /// The directory.
        directory: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// There is nothing to index, as when a volume is not mounted.
    #[error("the source directory {} holds no files that can be read and are not ignored or excluded", .0.display())]
    Empty(PathBuf),
    /// The source is the data directory.
    #[error("{} is the data directory; keep the index in a directory of its own with --data", .0.display())]
    IsData(PathBuf),
    /// An exclusion does not parse.
    #[error("bad pattern to exclude: {0}")]
    BadPattern(String),
    /// A pattern of branches and tags does not parse, or matches too many.
    #[error("cannot choose the branches and tags to index: {0}")]
    BadRefs(String),
    /// A bare repository has nothing to show.
    #[error("the repository {} has no commit on its default branch", .0.display())]
    NoCommit(PathBuf),
    /// The mirror could not be cloned or fetched.
    #[error("cannot fetch it: {0}")]
    Fetch(refscope_vcs::Error),
    /// Git cannot read the repository.
    #[error(transparent)]
    Git(refscope_vcs::Error),
}

impl SourceError {
    pub(crate) fn unreadable(directory: &Path, cause: io::Error) -> Self {
        let directory = directory.to_owned();
        match cause.kind() {
            io::ErrorKind::NotFound => Self::Missing(directory),
            io::ErrorKind::NotADirectory => Self::NotADirectory(directory),
            _ => Self::Unreadable { directory, cause },
        }
    }
}
