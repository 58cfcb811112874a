//! Blocking access to one database: a SQLite file, or a cluster's schema in PostgreSQL.
//!
//! sqlx runs each SQLite connection on a thread of its own and needs no async runtime, so callers simply wait for it.

use std::path::Path;
use std::sync::Arc;

use sqlx::sqlite::{SqliteConnectOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection as _};

use crate::error::damaged;
use crate::lookups::Lookups;
use crate::pool::{Access, LONGEST_BUSY_WAIT, Pool};
use crate::sql::{self, BEGIN_READING, BEGIN_WRITING, Columns, Connection};
use crate::{Error, Result};

#[derive(Clone)]
pub(crate) struct Database {
    engine: Engine,
    /// A project and the number of a lease on its job. Nothing is written once the job has another.
    lease: Option<(Arc<str>, i64)>,
}

#[derive(Clone)]
enum Engine {
    Sqlite(Arc<SqliteFile>),
    #[cfg(feature = "cluster")]
    Postgres(Arc<sql::postgres::Pool>),
}

struct SqliteFile {
    options: SqliteConnectOptions,
    connections: Pool<Connection>,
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
        let file = SqliteFile { options, connections: Pool::new(path), lookups: Lookups::new(path) };
        Self { engine: Engine::Sqlite(file.into()), lease: None }
    }

    #[cfg(feature = "cluster")]
    pub(crate) fn in_postgres(pool: sql::postgres::Pool) -> Self {
        Self { engine: Engine::Postgres(pool.into()), lease: None }
    }

    pub(crate) fn under_lease(&self, project: &str, lease: i64) -> Self {
        Self { engine: self.engine.clone(), lease: Some((project.into(), lease)) }
    }

    /// Whether it is a cluster's.
    pub(crate) fn is_shared(&self) -> bool {
        self.file().is_none()
    }

    fn file(&self) -> Option<&SqliteFile> {
        match &self.engine {
            Engine::Sqlite(file) => Some(file),
            #[cfg(feature = "cluster")]
            Engine::Postgres(_) => None,
        }
    }

    /// Makes a file that is missing. The page size and the journal mode stay with it.
    pub(crate) fn create(&self) -> Result<()> {
        let Some(file) = self.file() else { return Ok(()) };
        pollster::block_on(async {
            let mut connection = file.options.clone().create_if_missing(true).connect().await?;
            // Large pages hold several compressed frames each, with little left over.
            sqlx::raw_sql("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL").execute(&mut connection).await?;
            Ok(connection.close().await?)
        })
    }

    pub(crate) fn run<T>(&self, work: impl AsyncFnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        match &self.engine {
            Engine::Sqlite(file) => {
                let connect = |access| {
                    let is_immutable = access == Access::Immutable;
                    let options = file.options.clone().read_only(is_immutable).immutable(is_immutable);
                    Ok(Connection::Sqlite(pollster::block_on(options.connect())?))
                };
                file.connections.lend(connect, |connection| pollster::block_on(work(connection)))
            }
            #[cfg(feature = "cluster")]
            Engine::Postgres(pool) => pool.lend(work),
        }
    }

    /// The rows of a short query, as tuples. Every parameter is text, so a number needs a `CAST`.
    pub(crate) fn look_up<T: Columns>(&self, query: &'static str, parameters: &[&str]) -> Result<Vec<T>> {
        if let Some(file) = self.file() {
            return file.lookups.rows(query, parameters);
        }
        let bound = || parameters.iter().fold(sql::query_as(query), sql::Query::bind);
        let ask = || self.run(async |connection| bound().fetch_all(connection).await);
        // An idle connection may be to a server that has been restarted since.
        ask().or_else(|error| if matches!(error, Error::ServiceDown(..)) { ask() } else { Err(error) })
    }

    /// Runs `work` against one state of the database.
    pub(crate) fn read<T>(&self, work: impl AsyncFnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        self.transaction([BEGIN_READING, "COMMIT"], work)
    }

    /// Runs `work` in a transaction, which is on disk when this returns.
    pub(crate) fn write<T>(&self, work: impl AsyncFnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        self.write_after(BEGIN_WRITING, work)
    }

    /// As [`Self::write`], for rows that no other writer has to do with. In PostgreSQL it keeps none of them waiting.
    pub(crate) fn write_apart<T>(&self, work: impl AsyncFnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        self.write_after("BEGIN{ IMMEDIATE|}", work)
    }

    fn write_after<T>(&self, begin: &'static str, work: impl AsyncFnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        self.file().inspect(|file| file.connections.close_immutable());
        self.transaction([begin, "COMMIT"], async |connection| {
            if let Some((project, lease)) = &self.lease {
                // The lock keeps another worker from taking the job before this commits.
                let held = sql::query("SELECT 1 FROM job WHERE project = ? AND lease = ? FOR KEY SHARE");
                held.bind(&**project).bind(lease).fetch_optional(&mut *connection).await?.ok_or(Error::LeaseLost)?;
            }
            work(connection).await
        })
    }

    /// Runs `work` in a transaction, and undoes it.
    pub(crate) fn rehearse<T>(&self, work: impl AsyncFnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        self.transaction([BEGIN_WRITING, "ROLLBACK"], work)
    }

    fn transaction<T>(
        &self,
        [begin, end]: [&'static str; 2],
        work: impl AsyncFnOnce(&mut Connection) -> Result<T>,
    ) -> Result<T> {
        self.run(async |connection| {
            connection.run_script(begin).await?;
            let outcome = work(connection).await;
            let ended = connection.run_script(if outcome.is_ok() { end } else { "ROLLBACK" }).await;
            outcome.and_then(|value| ended.map(|()| value))
        })
    }

    /// Leaves no trace of deleted rows, in a file or in its log. PostgreSQL only frees their space.
    pub(crate) fn scrub(&self) -> Result<()> {
        self.run(async |connection| {
            connection.run_script("VACUUM{| pin, pin_part, pin_title}").await?;
            let checkpoint = sql::query_scalar("{PRAGMA wal_checkpoint(TRUNCATE)|SELECT 0}");
            let refusal = "a long read, such as a backup, keeps deleted bytes in the log; try again when it has ended";
            if checkpoint.fetch_one(connection).await? { Err(Error::Engine(refusal.to_owned())) } else { Ok(()) }
        })
    }

    /// Writes one state of a file's database to a new file, without its free pages.
    pub(crate) fn copy_to(&self, path: &Path) -> Result<()> {
        // SQLite opens the copy as it opened this file, which is without the right to create it.
        std::fs::File::create_new(path)?;
        let name = path.to_str().ok_or_else(|| Error::Engine(format!("{} is not UTF-8", path.display())))?;
        self.run(async |connection| sql::query("VACUUM INTO ?").bind(name).execute(connection).await)?;
        Self::at(path).create()
    }

    /// Gives a file's write-ahead log's space back.
    pub(crate) fn truncate_log(&self) -> Result<()> {
        self.run(async |connection| connection.run_script("PRAGMA wal_checkpoint(TRUNCATE)").await)
    }
}

/// Any number of ids as one parameter, for `json_each`.
pub(crate) fn id_list(ids: impl IntoIterator<Item = impl ToString>) -> String {
    format!("[{}]", ids.into_iter().map(|id| id.to_string()).collect::<Vec<_>>().join(","))
}

/// The rows of a query that packs them into one `json_group_array`. sqlx copies and locks each value that it hands over,
/// which is most of the cost of a long scan.
pub(crate) fn unpack_rows<T: serde::de::DeserializeOwned>(json: Option<String>) -> Result<Vec<T>> {
    serde_json::from_str(json.as_deref().unwrap_or("[]")).map_err(damaged)
}

/// The first of `count` ids that `table` has never used. In SQLite they stay free until a row has one of them, so only
/// its one writer may ask. In PostgreSQL they are taken for good, in a writing transaction.
pub(crate) async fn next_ids(connection: &mut Connection, table: &str, count: u32) -> Result<u32> {
    let first =
        sql::query_scalar("SELECT {ifnull((SELECT seq FROM sqlite_sequence WHERE name = ?1), 0) + 1|take_ids(?1, ?2)}");
    first.bind(table).bind(count).fetch_one(connection).await
}

pub(crate) fn unix_now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs() as i64)
}
