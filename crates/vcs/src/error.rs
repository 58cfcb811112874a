//! Why version control gave no answer.

use std::time::Duration;

use crate::System;

/// The result of a call.
pub type Result<T> = std::result::Result<T, Error>;

/// Why version control gave no answer.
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
    #[error("version control was stopped after {} seconds", .0.as_secs())]
    TimedOut(Duration),
    /// Other calls held every turn for as long as this one could wait.
    #[error("too many version control commands are running; try again shortly")]
    Busy,
    /// The answer is past the size limit.
    #[error("the answer is larger than the limit of {} MiB", .0 >> 20)]
    TooLarge(u64),
    /// A partial clone lacks an object. Fetching it would run what the repository's configuration says.
    #[error("this repository is a partial clone and lacks the content needed; use a full clone")]
    PartialClone,
    /// The program itself reported a failure.
    #[error("version control failed: {0}")]
    Failed(String),
    /// The program could not be started, or a directory could not be read or written.
    #[error("cannot run version control: {0}")]
    Io(#[from] std::io::Error),
    /// The program of a system other than git is not on the `PATH`.
    #[error("{} is not installed, or is not on the server's PATH", .0.program())]
    Missing(System),
    /// The program lacks what is needed.
    #[error("the server's {} is version {found}, and {} or later is needed", .system.program(), .system.oldest_version())]
    TooOld {
        /// Whose program it is.
        system: System,
        /// The version that it has.
        found: String,
    },
    /// The system cannot do this, which is worded as a verb and its object.
    #[error("{0} cannot {1}")]
    Unsupported(System, &'static str),
    /// The server behind a checkout gave no answer.
    #[error("the Subversion server {cause}")]
    Server {
        /// Why, in words that name no address and no user.
        cause: String,
        /// What the program said, for the log.
        complaint: String,
    },
}

impl Error {
    pub(crate) fn unexpected(output: &str) -> Self {
        Self::Failed(format!("unexpected output {output:?}"))
    }
}
