//! Blocking access to one SQLite database.
//!
//! sqlx runs each connection on a thread of its own and needs no runtime, so callers simply wait. Waking that thread
//! costs more than finding a row does, so the lookups that every page makes go through rusqlite, on the caller's thread.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::OpenFlags;
use sqlx::sqlite::{SqliteConnectOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, SqliteConnection};

use crate::error::damaged;
use crate::pool::{Access, Pool};
use crate::{Error, Result};

const LONGEST_BUSY_WAIT: Duration = Duration::from_secs(30);
/// Keeps a statement under SQLite's limit of 32,766 parameters.
pub(crate) const ROWS_PER_INSERT: usize = 500;

pub(crate) struct Database {
    options: SqliteConnectOptions,
    connections: Pool<SqliteConnection>,
    lookups: Pool<rusqlite::Connection>,
}

impl Database {
    /// Connects on first use.
    pub(crate) fn at(path: &Path) -> Self {
        let options = SqliteConnectOptions::new()
            .filename(path)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(LONGEST_BUSY_WAIT)
            .row_buffer_size(1024)
            .disable_statement_logging();
        Self { options, connections: Pool::new(path), lookups: Pool::new(path) }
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

    pub(crate) fn run<T>(&self, work: impl AsyncFnOnce(&mut SqliteConnection) -> Result<T>) -> Result<T> {
        let connect = |access| {
            let is_immutable = access == Access::Immutable;
            Ok(pollster::block_on(self.options.clone().read_only(is_immutable).immutable(is_immutable).connect())?)
        };
        self.connections.lend(connect, |connection| pollster::block_on(work(connection)))
    }

    /// Calls `read` for each row that a query gives.
    pub(crate) fn look_up<T>(
        &self,
        query: &'static str,
        parameters: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let run = |connection: &mut rusqlite::Connection| {
            connection.prepare_cached(query)?.query_and_then(parameters, read)?.collect()
        };
        self.lookups.lend(|access| self.connect_for_lookups(access), run)
    }

    fn connect_for_lookups(&self, access: Access) -> Result<rusqlite::Connection> {
        let path = percent_encode(self.options.get_filename().as_os_str().as_bytes(), NON_ALPHANUMERIC);
        let uri = format!("file:{path}?immutable={}", access == Access::Immutable);
        let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
        let connection = rusqlite::Connection::open_with_flags(uri, flags)?;
        connection.busy_timeout(LONGEST_BUSY_WAIT)?;
        // The system's cache has the rows, so this one needs room only for the pages that lead to them. Setting it
        // reads the file, and so fails if the log cannot be made.
        connection.execute_batch("PRAGMA cache_size = -512; PRAGMA query_only = true")?;
        Ok(connection)
    }

    /// Runs `work` against one state of the database.
    pub(crate) fn read<T>(&self, work: impl AsyncFnOnce(&mut SqliteConnection) -> Result<T>) -> Result<T> {
        self.transaction("BEGIN", work)
    }

    /// Runs `work` in a transaction, which is on disk when this returns.
    pub(crate) fn write<T>(&self, work: impl AsyncFnOnce(&mut SqliteConnection) -> Result<T>) -> Result<T> {
        self.connections.close_immutable();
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
    serde_json::from_str(&json).map_err(damaged)
}

/// The first id that `table` has never used.
pub(crate) async fn next_id(connection: &mut SqliteConnection, table: &str) -> Result<u32> {
    let last = sqlx::query_scalar("SELECT seq FROM sqlite_sequence WHERE name = ?").bind(table);
    Ok(last.fetch_optional(connection).await?.unwrap_or(0u32) + 1)
}

pub(crate) fn unix_now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs() as i64)
}
