//! Keeps collection away from the sets of snapshots that some process is reading.
//!
//! A view holds a shared lock on a file named after its set. Locks cost a reader no write to the record, and end with
//! a process that is killed. Readers take them, and the collector tests them, behind one gate.

use std::fs::{File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::Result;

const GATE: &str = "gate";

pub(crate) struct Leases {
    directory: PathBuf,
    _gate: File,
}

impl Leases {
    /// Opens the gate for a reader. It is `None` where nothing can be written, and so nothing collected.
    pub(crate) fn for_reader(data: &Path) -> Option<Self> {
        Self::behind_gate(data, File::lock_shared).inspect_err(|cause| tracing::debug!("no lease: {cause}")).ok()
    }

    /// No lease is taken while the result lives.
    pub(crate) fn for_collector(data: &Path) -> Result<Self> {
        Ok(Self::behind_gate(data, File::lock)?)
    }

    fn behind_gate(data: &Path, lock: fn(&File) -> io::Result<()>) -> io::Result<Self> {
        let directory = data.join("leases");
        std::fs::create_dir_all(&directory)?;
        let gate = open(&directory.join(GATE))?;
        lock(&gate)?;
        Ok(Self { directory, _gate: gate })
    }

    /// Holds a set, whose id came from the record, until the result is dropped.
    pub(crate) fn take(&self, set: &str) -> Option<File> {
        let lease = open(&self.directory.join(set)).and_then(|lease| lease.lock_shared().map(|()| lease));
        lease.inspect_err(|cause| tracing::debug!("no lease: {cause}")).ok()
    }

    /// Removes a set's file unless a view holds it, and says whether the set is free.
    pub(crate) fn release(&self, set: &str) -> Result<bool> {
        let path = self.directory.join(set);
        match open(&path)?.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(false),
            Err(TryLockError::Error(cause)) => return Err(cause.into()),
        }
        std::fs::remove_file(path)?;
        Ok(true)
    }
}

fn open(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).append(true).create(true).open(path)
}
