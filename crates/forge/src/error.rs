//! Why a host gave no answer. No message names a repository, since those who read it may not see that one.

use std::time::Duration;

/// The outcome of a question to a host.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a host gave no answer.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Nothing may be asked for this long.
    #[error("the host's rate limit is used up for the next {} seconds", .0.as_secs().max(1))]
    RateLimited(Duration),
    /// The token is wrong, or has expired.
    #[error("the host does not accept the token")]
    BadToken,
    /// There is no such thing, as far as the token can see.
    #[error("the host does not have it, or hides it from the token")]
    NotFound,
    /// The token lacks a right.
    #[error("the host refuses the token: {0}")]
    Forbidden(String),
    /// The host cannot be reached, or its answer is of no use.
    #[error("{0}")]
    Failed(String),
    /// A setting cannot work.
    #[error("{0}")]
    Setting(String),
}
