//! Why git gave no answer.

use std::time::Duration;

/// The result of a git call.
pub type Result<T> = std::result::Result<T, Error>;

/// Why git gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no `git` on the `PATH`.
    #[error("git is not installed, or is not on the server's PATH")]
    GitMissing,
    /// The text names no commit of this repository.
    #[error("unknown revision `{0}`")]
    UnknownRevision(String),
    /// The path is absolute, climbs with `..`, or holds a NUL.
    #[error("`{0}` is not a path inside the repository")]
    BadPath(String),
    /// The call ran past its time limit, and was ended.
    #[error("git was stopped after {} seconds", .0.as_secs())]
    TimedOut(Duration),
    /// Other calls held every turn for as long as this one could wait.
    #[error("too many git commands are running; try again shortly")]
    Busy,
    /// The answer is past the size limit.
    #[error("git's answer is larger than the limit of {} MiB", .0 >> 20)]
    TooLarge(u64),
    /// A partial clone lacks an object. Fetching it would run what the repository's configuration says.
    #[error("this repository is a partial clone and lacks the content needed; use a full clone")]
    PartialClone,
    /// Git itself reported a failure.
    #[error("git failed: {0}")]
    Failed(String),
    /// Git could not be started, or a directory could not be read or written.
    #[error("cannot run git: {0}")]
    Io(#[from] std::io::Error),
}

impl Error {
    pub(crate) fn unexpected(output: &str) -> Self {
        Self::Failed(format!("unexpected output {output:?}"))
    }
}
