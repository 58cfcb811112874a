//! Why a question got no answer, and how its caller stops one that takes too long.

/// Why a question got no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The caller has stopped waiting.
    #[error("the question was cancelled")]
    Cancelled,
    /// The caller's time is up.
    #[error("the question ran out of time")]
    OutOfTime,
    /// The index could not be read.
    #[error(transparent)]
    Store(#[from] refscope_store::Error),
}

/// Tells a long question when to stop. It is asked between files.
pub trait Deadline: Sync {
    /// Fails with [`Error::Cancelled`] or [`Error::OutOfTime`] once the work should stop.
    fn check(&self) -> Result<(), Error>;
}
