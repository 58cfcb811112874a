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

/// Tells a long query when to stop. It is polled between files or symbols.
pub trait Deadline: Sync {
    /// Fails with [`Error::Cancelled`] or [`Error::OutOfTime`] once the work should stop.
    fn check(&self) -> Result<(), Error>;
}
