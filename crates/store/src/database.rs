//! Blocking access to one SQLite database.
//!
//! sqlx runs each connection on a thread of its own and needs no runtime, so callers simply wait.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use sqlx::sqlite::{SqliteConnectOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, SqliteConnection};

use crate::{Error, Result};

const IDLE_CONNECTIONS: usize = 8;
/// Keeps a statement under SQLite's limit of 32,766 parameters.
pub(crate) const ROWS_PER_INSERT: usize = 500;

pub(crate) struct Database {
    options: SqliteConnectOptions,
    idle: Mutex<Vec<Pooled>>,
}

struct Pooled {
    connection: SqliteConnection,
    /// Set for a connection that takes no locks, and so is good only while the file stays as it was.
    seal: Option<SystemTime>,
}

impl Database {
    /// Connects on first use.
    pub(crate) fn at(path: &Path) -> Self {
        let options = SqliteConnectOptions::new()
            .filename(path)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(Duration::from_secs(30))
            .row_buffer_size(1024)
            .disable_statement_logging();
        Self { options, idle: Mutex::default() }
    }

    /// Makes the file if it is missing. The page size and the journal mode stay with the file.
    pub(crate) fn create(&self) -> Result<()> {
        pollster::block_on(async {
            let mut connection = self.options.clone().create_if_missing(true).connect().await?;
            // Large pages hold several compressed frames each, with little left over.
            sqlx::raw_sql("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL").execute(&mut connection).await?;
            Ok(connection.close().await?)
        })
    }

    /// Even a reader makes a log beside the file. Where the log is empty and nothing can be written, as on a read-only or
    /// full disk, the file is read by itself.
    fn connect(&self) -> Result<Pooled> {
        let refusal = match pollster::block_on(self.options.connect()) {
            Ok(connection) => return Ok(Pooled { connection, seal: None }),
            Err(refusal) => refusal,
        };
        let seal =
            self.seal().filter(|_| self.options.get_filename().parent().is_some_and(is_unwritable)).ok_or(refusal)?;
        let connection = pollster::block_on(self.options.clone().read_only(true).immutable(true).connect())?;
        Ok(Pooled { connection, seal: Some(seal) })
    }

    /// When the file last changed, unless its log holds later changes.
    fn seal(&self) -> Option<SystemTime> {
        let path = self.options.get_filename();
        let has_log = path.with_extension("sqlite-wal").metadata().is_ok_and(|log| log.len() > 0);
        path.metadata().and_then(|file| file.modified()).ok().filter(|_| !has_log)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Pooled>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn run<T>(&self, work: impl AsyncFnOnce(&mut SqliteConnection) -> Result<T>) -> Result<T> {
        let spare = self.idle().pop();
        let spare = spare.filter(|spare| spare.seal.is_none() || spare.seal == self.seal());
        let mut pooled = spare.map_or_else(|| self.connect(), Ok)?;
        let value = pollster::block_on(work(&mut pooled.connection))?;
        let mut idle = self.idle();
        if idle.len() < IDLE_CONNECTIONS {
            idle.push(pooled);
        }
        Ok(value)
    }

    /// Runs `work` against one state of the database.
    pub(crate) fn read<T>(&self, work: impl AsyncFnOnce(&mut SqliteConnection) -> Result<T>) -> Result<T> {
        self.transaction("BEGIN", work)
    }

    /// Runs `work` in a transaction, which is on disk when this returns.
    pub(crate) fn write<T>(&self, work: impl AsyncFnOnce(&mut SqliteConnection) -> Result<T>) -> Result<T> {
        self.idle().retain(|spare| spare.seal.is_none());
        self.transaction("BEGIN IMMEDIATE", work)
    }

    /// Runs `work` in a transaction, and undoes it.
    pub(crate) fn rehearse<T>(&self, work: impl AsyncFnOnce(&mut SqliteConnection) -> Result<T>) -> Result<T> {
        self.run(async |connection| {
            let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
            let value = work(&mut transaction).await?;
            transaction.rollback().await?;
            Ok(value)
        })
    }

    fn transaction<T>(
        &self,
        begin: &'static str,
        work: impl AsyncFnOnce(&mut SqliteConnection) -> Result<T>,
    ) -> Result<T> {
        self.run(async |connection| {
            let mut transaction = connection.begin_with(begin).await?;
            let value = work(&mut transaction).await?;
            transaction.commit().await?;
            Ok(value)
        })
    }

    /// Leaves no trace of deleted rows, in the file or in its log.
    pub(crate) fn scrub(&self) -> Result<()> {
        self.run(async |connection| {
            sqlx::raw_sql("VACUUM").execute(&mut *connection).await?;
            let is_busy = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(connection).await?;
            let refusal = "a long read, such as a backup, keeps deleted bytes in the log; try again when it has ended";
            if is_busy { Err(Error::Engine(refusal.to_owned())) } else { Ok(()) }
        })
    }

    /// Writes one state of the database to a new file, without its free pages.
    pub(crate) fn copy_to(&self, path: &Path) -> Result<()> {
        // SQLite opens the copy as it opened this file, which is without the right to create it.
        std::fs::File::create_new(path)?;
        let name = path.to_str().ok_or_else(|| Error::Engine(format!("{} is not UTF-8", path.display())))?;
        self.run(async |connection| Ok(sqlx::query("VACUUM INTO ?").bind(name).execute(connection).await?))?;
        Self::at(path).create()
    }

    /// Gives the write-ahead log's space back.
    pub(crate) fn truncate_log(&self) -> Result<()> {
        self.run(async |connection| {
            sqlx::raw_sql("PRAGMA wal_checkpoint(TRUNCATE)").execute(connection).await?;
            Ok(())
        })
    }
}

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

/// Any number of ids as one parameter, for `json_each`.
pub(crate) fn id_list(ids: impl IntoIterator<Item = impl ToString>) -> String {
    format!("[{}]", ids.into_iter().map(|id| id.to_string()).collect::<Vec<_>>().join(","))
}

/// The rows of a query that packs them into one `json_group_array`. sqlx copies and locks each value that it hands over,
/// which is most of the cost of a long scan.
pub(crate) fn unpack_rows<T: serde::de::DeserializeOwned>(json: String) -> Result<Vec<T>> {
    serde_json::from_str(&json).map_err(|cause| Error::Damaged(cause.to_string()))
}

/// The first id that `table` has never used.
pub(crate) async fn next_id(connection: &mut SqliteConnection, table: &str) -> Result<u32> {
    let last = sqlx::query_scalar("SELECT seq FROM sqlite_sequence WHERE name = ?").bind(table);
    Ok(last.fetch_optional(connection).await?.unwrap_or(0u32) + 1)
}

pub(crate) fn unix_now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs() as i64)
}
