//! Whether a directory can be written to.

use std::path::Path;

use crate::{Error, Result};

/// Fails as a write to `directory` would. Only an attempt tells, since mounts, quotas and access lists all have a say.
pub(crate) fn try_writing(directory: &Path) -> Result<()> {
    // As much as SQLite needs beside a database to open it.
    const PROBE_BYTES: usize = 32 << 10;
    let probe = directory.join(".probe");
    let attempt = std::fs::write(&probe, vec![0; PROBE_BYTES]);
    let _ = std::fs::remove_file(probe);
    Ok(attempt?)
}

pub(crate) fn is_unwritable(directory: &Path) -> bool {
    matches!(try_writing(directory), Err(Error::ReadOnly | Error::DiskFull))
}
