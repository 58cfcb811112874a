//! The idle connections to one SQLite database.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use parking_lot::{Mutex, MutexGuard};

use crate::Result;
use crate::disk::is_unwritable;

pub(crate) const LONGEST_BUSY_WAIT: Duration = Duration::from_secs(30);
const IDLE_CONNECTIONS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Locking,
    /// Takes no locks and reads no log, so it is good only while the file stays as it was.
    Immutable,
}

pub(crate) struct Pool<C> {
    pub(crate) path: PathBuf,
    idle: Mutex<Vec<Pooled<C>>>,
}

struct Pooled<C> {
    connection: C,
    /// Set for an immutable connection.
    seal: Option<SystemTime>,
}

impl<C> Pool<C> {
    pub(crate) fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), idle: Mutex::default() }
    }

    /// Runs `work` on an idle connection, or on one that `connect` makes. One that fails is not used again.
    pub(crate) fn lend<T>(
        &self,
        connect: impl Fn(Access) -> Result<C>,
        work: impl FnOnce(&mut C) -> Result<T>,
    ) -> Result<T> {
        let spare = self.idle().pop();
        let spare = spare.filter(|spare| spare.seal.is_none() || spare.seal == self.seal());
        let mut pooled = spare.map_or_else(|| self.open(connect), Ok)?;
        let value = work(&mut pooled.connection)?;
        let mut idle = self.idle();
        if idle.len() < IDLE_CONNECTIONS {
            idle.push(pooled);
        }
        Ok(value)
    }

    pub(crate) fn close_immutable(&self) {
        self.idle().retain(|spare| spare.seal.is_none());
    }

    /// Even a reader makes a log beside the file. Where the log is empty and nothing can be written, as on a read-only or
    /// full disk, the file is read by itself.
    fn open(&self, connect: impl Fn(Access) -> Result<C>) -> Result<Pooled<C>> {
        let refusal = match connect(Access::Locking) {
            Ok(connection) => return Ok(Pooled { connection, seal: None }),
            Err(refusal) => refusal,
        };
        let seal = self.seal().filter(|_| self.path.parent().is_some_and(is_unwritable)).ok_or(refusal)?;
        Ok(Pooled { connection: connect(Access::Immutable)?, seal: Some(seal) })
    }

    /// When the file last changed, unless its log holds later changes.
    fn seal(&self) -> Option<SystemTime> {
        let has_log = self.path.with_extension("sqlite-wal").metadata().is_ok_and(|log| log.len() > 0);
        self.path.metadata().and_then(|file| file.modified()).ok().filter(|_| !has_log)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Pooled<C>>> {
        self.idle.lock()
    }
}
