//! How far a run has come. The run writes it; progress bars and pages read it from other threads.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};

/// Before this, a rate says more about start-up than about the work.
const SETTLING_TIME: Duration = Duration::from_millis(500);

/// What a run is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// No run is going on.
    #[default]
    Idle,
    /// Deriving the indexes again from the stored text.
    Rebuilding,
    /// Finding the files, and which of them changed.
    Listing,
    /// Reading and analysing the changed files.
    Reading,
    /// Making the result visible.
    Publishing,
    /// Reading commit messages. Its counts of files are counts of commits.
    History,
}

impl fmt::Display for Phase {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Idle => "Idle",
            Self::Rebuilding => "Rebuilding",
            Self::Listing => "Listing",
            Self::Reading => "Indexing",
            Self::Publishing => "Publishing",
            Self::History => "Reading history",
        })
    }
}

/// One moment of a run. The counts belong to the phase.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Status {
    /// What the run is doing.
    pub phase: Phase,
    /// The project at hand, if there is one.
    pub project: String,
    /// Files finished.
    pub files_done: u64,
    /// Files to do; zero while that is unknown.
    pub files_total: u64,
    /// Bytes finished.
    pub bytes_done: u64,
    /// Bytes to do; zero while that is unknown.
    pub bytes_total: u64,
    /// Time since the phase began.
    pub elapsed: Duration,
}

impl Status {
    /// The share of the phase that is done, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        match (self.bytes_total, self.files_total) {
            (0, 0) => 0.0,
            (0, files) => self.files_done as f64 / files as f64,
            (bytes, _) => self.bytes_done as f64 / bytes as f64,
        }
    }

    /// The mean rate of the phase.
    pub fn bytes_per_second(&self) -> u64 {
        (self.bytes_done as f64 / self.elapsed.max(SETTLING_TIME).as_secs_f64()) as u64
    }

    /// How long the rest of the phase takes at the rate so far.
    pub fn time_left(&self) -> Option<Duration> {
        let fraction = self.fraction();
        let seconds = self.elapsed.as_secs_f64() * (1.0 - fraction) / fraction;
        Duration::try_from_secs_f64(seconds).ok().filter(|_| self.elapsed >= SETTLING_TIME)
    }
}

/// The link between runs and those who watch them. One value serves any number of runs in turn.
#[derive(Debug, Default)]
pub struct Progress {
    current: Mutex<(Status, Option<Instant>)>,
    is_cancelled: AtomicBool,
}

// The released type was. Its lock does not poison, so the compiler cannot see that it still is.
impl std::panic::RefUnwindSafe for Progress {}

impl Progress {
    /// How far the run has come.
    pub fn status(&self) -> Status {
        let (status, began) = &*self.lock();
        Status { elapsed: began.map(|began| began.elapsed()).unwrap_or_default(), ..status.clone() }
    }

    /// Ends this run and any later one without publishing. The next process keeps the work that was committed.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn check_cancelled(&self) -> Result<(), crate::Error> {
        if self.is_cancelled.load(Ordering::Relaxed) { Err(crate::Error::Cancelled) } else { Ok(()) }
    }

    pub(crate) fn begin(&self, phase: Phase, files_total: u64, bytes_total: u64) {
        *self.lock() = (Status { phase, files_total, bytes_total, ..Status::default() }, Some(Instant::now()));
    }

    /// Gives a way to show the present status again, after other runs have shown theirs.
    pub(crate) fn suspend(&self) -> impl FnOnce() {
        let kept = self.lock().clone();
        move || *self.lock() = kept
    }

    pub(crate) fn advance(&self, project: &str, files: u64, bytes: u64) {
        let status = &mut self.lock().0;
        project.clone_into(&mut status.project);
        status.files_done += files;
        status.bytes_done += bytes;
    }

    fn lock(&self) -> MutexGuard<'_, (Status, Option<Instant>)> {
        self.current.lock()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_left_follows_the_bytes() {
        let elapsed = Duration::from_secs(2);
        let status =
            Status { bytes_done: 100, bytes_total: 400, files_done: 9, files_total: 10, elapsed, ..Status::default() };
        assert_eq!(status.time_left(), Some(Duration::from_secs(6)));
        assert_eq!(status.bytes_per_second(), 50);
        assert_eq!(Status { bytes_done: 0, ..status }.time_left(), None);
    }
}
