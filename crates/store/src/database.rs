//! Blocking access to one SQLite database.
//!
//! sqlx runs each connection on a thread of its own and needs no async runtime, so callers simply wait for it.

use std::path::Path;

use sqlx::sqlite::{SqliteConnectOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, SqliteConnection};

use crate::error::damaged;
use crate::lookups::{Columns, Lookups};
use crate::pool::{Access, LONGEST_BUSY_WAIT, Pool};
use crate::{Error, Result};

/// Keeps a statement under SQLite's limit of 32,766 parameters.
pub(crate) const ROWS_PER_INSERT: usize = 500;

pub(crate) struct Database {
    options: SqliteConnectOptions,
    connections: Pool<SqliteConnection>,
    lookups: Lookups,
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
        Self { options, connections: Pool::new(path), lookups: Lookups::new(path) }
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

    /// The rows of a short query, as tuples, read on the caller's thread.
    pub(crate) fn look_up<T: Columns>(&self, query: &'static str, parameters: &[&str]) -> Result<Vec<T>> {
        self.lookups.rows(query, parameters)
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
