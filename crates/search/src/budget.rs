//! How long a search may run, and the way to stop it from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use refscope_resolve::{Deadline, Error};

use crate::{SearchError, limits};

/// A deadline and a cancellation flag. Clones share the flag.
#[derive(Clone, Debug)]
pub struct Budget {
    started: Instant,
    allowed: Duration,
    is_cancelled: Arc<AtomicBool>,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(limits::TIME)
    }
}

impl Budget {
    /// Allows `time` from now.
    pub fn new(time: Duration) -> Self {
        Self { started: Instant::now(), allowed: time, is_cancelled: Arc::default() }
    }

    /// Allows any time, until it is cancelled.
    pub fn unlimited() -> Self {
        Self::new(Duration::MAX)
    }

    /// The same allowance from now, for a later stage of the same search.
    pub(crate) fn renewed(&self) -> Self {
        Self { started: Instant::now(), ..self.clone() }
    }

    /// A new allowance of at least `time`, which is still cancelled with this one.
    pub fn renewed_for(&self, time: Duration) -> Self {
        Self { allowed: self.allowed.max(time), ..self.renewed() }
    }

    /// What is left of this budget, but no more than `time`.
    pub fn at_most(&self, time: Duration) -> Self {
        Self { allowed: self.allowed.saturating_sub(self.started.elapsed()).min(time), ..self.renewed() }
    }

    /// Stops the work that holds this budget or a clone of it.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// A guard that cancels when it is dropped, as a request's future is when its client goes.
    pub fn cancel_on_drop(&self) -> CancelOnDrop {
        CancelOnDrop(self.clone())
    }

    /// Fails once the work should stop.
    pub fn check(&self) -> Result<(), SearchError> {
        Ok(Deadline::check(self)?)
    }
}

impl Deadline for Budget {
    fn check(&self) -> Result<(), Error> {
        if self.is_cancelled.load(Ordering::Relaxed) {
            return Err(Error::Cancelled);
        }
        if self.started.elapsed() >= self.allowed { Err(Error::OutOfTime) } else { Ok(()) }
    }
}

/// See [`Budget::cancel_on_drop`].
#[derive(Debug)]
#[must_use = "dropping the guard cancels the search"]
pub struct CancelOnDrop(Budget);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
