//! Lets one writer at a time write, in any process, and lets a long run give way to a short one.
//!
//! Each lock is on a file, and so ends with a process that is killed.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// Shared by every writer, whether it writes or waits.
const WRITERS: &str = "writer.lock";
const TURN: &str = "turn.lock";
/// Shared by the writers to which a long run should give way.
const WAITING: &str = "waiting.lock";
/// Shared by the writers that have stepped aside. No snapshot holds what they have added yet.
const ASIDE: &str = "aside.lock";

const POLLING_PERIOD: Duration = Duration::from_millis(4);
/// A hand-over costs a commit, so a turn lasts at least this long.
const SHORTEST_TURN: Duration = Duration::from_millis(400);
/// A run that has written for longer than this asks no other to give way.
const SHORT_RUN: Duration = Duration::from_secs(5);
/// After this a long run tries for the turn again, so that a stream of pushes cannot starve it.
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

struct FileLock(File);

impl FileLock {
    fn shared(path: &Path) -> Result<Self> {
        let file = File::create(path)?;
        file.lock_shared()?;
        Ok(Self(file))
    }

    fn try_exclusive(path: &Path) -> Result<Option<Self>> {
        let file = File::create(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause.into()),
        }
    }
}

/// Closing the file is not enough: a child process that another thread is starting has a copy of it until it execs.
impl Drop for FileLock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

pub(in crate::write) struct Turn {
    directory: PathBuf,
    held: Option<FileLock>,
    began: Instant,
    /// The length of its earlier turns.
    used: Duration,
    _writer: FileLock,
}

impl Turn {
    /// Fails if there is any other writer.
    pub(in crate::write) fn alone(directory: &Path) -> Result<Self> {
        let only = FileLock::try_exclusive(&directory.join(WRITERS))?;
        let only = only.ok_or_else(|| Error::Locked(directory.to_path_buf()))?;
        only.0.lock_shared()?;
        Self::taken(directory, only, &|| false)
    }

    pub(in crate::write) fn after_others(directory: &Path, gives_up: &dyn Fn() -> bool) -> Result<Self> {
        Self::taken(directory, FileLock::shared(&directory.join(WRITERS))?, gives_up)
    }

    fn taken(directory: &Path, writer: FileLock, gives_up: &dyn Fn() -> bool) -> Result<Self> {
        let directory = directory.to_owned();
        let mut turn = Self { directory, held: None, began: Instant::now(), used: Duration::ZERO, _writer: writer };
        turn.take(gives_up)?;
        Ok(turn)
    }

    fn take(&mut self, gives_up: &dyn Fn() -> bool) -> Result<()> {
        let _waiting = (self.used < SHORT_RUN).then(|| FileLock::shared(&self.directory.join(WAITING))).transpose()?;
        loop {
            self.held = FileLock::try_exclusive(&self.directory.join(TURN))?;
            if self.held.is_some() {
                self.began = Instant::now();
                return Ok(());
            } else if gives_up() {
                return Err(Error::Locked(self.directory.clone()));
            }
            std::thread::sleep(POLLING_PERIOD);
        }
    }

    fn is_shared(&self, name: &str) -> bool {
        matches!(FileLock::try_exclusive(&self.directory.join(name)), Ok(None))
    }

    pub(in crate::write) fn is_awaited(&self) -> bool {
        self.began.elapsed() >= SHORTEST_TURN && self.is_shared(WAITING)
    }

    pub(in crate::write) fn is_another_aside(&self) -> bool {
        self.is_shared(ASIDE)
    }

    pub(in crate::write) fn aside<T>(&mut self, work: impl FnOnce() -> T, gives_up: &dyn Fn() -> bool) -> Result<T> {
        let _aside = FileLock::shared(&self.directory.join(ASIDE))?;
        (self.held, self.used) = (None, self.used + self.began.elapsed());
        let (left, value) = (Instant::now(), work());
        let pause = if self.used < SHORT_RUN { 5 * POLLING_PERIOD } else { LONGEST_PAUSE };
        while self.is_shared(WAITING) && left.elapsed() < pause {
            std::thread::sleep(POLLING_PERIOD);
        }
        self.take(gives_up).map(|()| value)
    }
}
