//! The catalogue's seam: one way to run a statement on SQLite or on PostgreSQL.
//!
//! Statements are written once, in SQLite's dialect, and [`dialect`] says how PostgreSQL reads them.

mod dialect;
#[cfg(feature = "cluster")]
pub(crate) mod postgres;
#[cfg(feature = "cluster")]
mod schema;
mod value;

pub(crate) use dialect::for_sqlite;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row, SqliteConnection, TypeInfo, ValueRef};
pub(crate) use value::{Columns, FromValue, Scalar, ToValue, Value};

use crate::Result;

pub(crate) const BEGIN_READING: &str = "BEGIN{| ISOLATION LEVEL REPEATABLE READ READ ONLY}";
/// Writers take turns in both engines, so that one logic serves both. Their transactions are short.
pub(crate) const BEGIN_WRITING: &str =
    "{BEGIN IMMEDIATE|BEGIN; SELECT pg_advisory_xact_lock(hashtext(current_setting('search_path')))}";
/// Keeps a statement under SQLite's limit of 32,766 parameters.
const ROWS_PER_INSERT: usize = 500;

pub(crate) enum Connection {
    Sqlite(SqliteConnection),
    #[cfg(feature = "cluster")]
    Postgres(sqlx::PgConnection),
}

/// What a statement gave, and how many rows it changed.
#[derive(Default)]
pub(crate) struct Outcome {
    rows: Vec<Vec<Value>>,
    changed: u64,
}

impl Outcome {
    pub(crate) fn rows_affected(&self) -> u64 {
        self.changed
    }

    pub(crate) fn into_rows(self) -> Vec<Vec<Value>> {
        self.rows
    }
}

/// A statement whose rows are read as `Row` and given as `T`.
#[must_use]
pub(crate) struct Query<Row, T = Row> {
    text: &'static str,
    parameters: Vec<Value>,
    unwrap: fn(Row) -> T,
}

/// A statement whose rows, if any, are only counted.
pub(crate) fn query(text: &'static str) -> Query<()> {
    query_as(text)
}

/// One whose rows are tuples.
pub(crate) fn query_as<T: Columns>(text: &'static str) -> Query<T> {
    Query { text, parameters: Vec::new(), unwrap: |row| row }
}

/// One with a single column.
pub(crate) fn query_scalar<T: FromValue>(text: &'static str) -> Query<Scalar<T>, T> {
    Query { text, parameters: Vec::new(), unwrap: |row| row.0 }
}

impl<Row: Columns, T> Query<Row, T> {
    pub(crate) fn bind(mut self, value: impl ToValue) -> Self {
        self.parameters.push(value.to_value());
        self
    }

    pub(crate) async fn execute(self, connection: &mut Connection) -> Result<Outcome> {
        connection.run(self.text, self.parameters, true).await
    }

    pub(crate) async fn fetch_all(self, connection: &mut Connection) -> Result<Vec<T>> {
        let unwrap = self.unwrap;
        self.execute(connection).await?.into_rows().into_iter().map(|row| Row::from_row(row).map(unwrap)).collect()
    }

    pub(crate) async fn fetch_optional(self, connection: &mut Connection) -> Result<Option<T>> {
        Ok(self.fetch_all(connection).await?.into_iter().next())
    }

    pub(crate) async fn fetch_one(self, connection: &mut Connection) -> Result<T> {
        let text = self.text;
        self.fetch_optional(connection).await?.ok_or_else(|| crate::Error::Engine(format!("no row for: {text}")))
    }
}

/// The values of one row, for [`Connection::insert`].
macro_rules! row {
    ($($value:expr),+ $(,)?) => { vec![$($crate::sql::ToValue::to_value($value)),+] };
}
pub(crate) use row;

impl Connection {
    pub(crate) fn is_postgres(&self) -> bool {
        !matches!(self, Self::Sqlite(_))
    }

    /// For sqlx's own migrations.
    pub(crate) fn sqlite(&mut self) -> Result<&mut SqliteConnection> {
        match self {
            Self::Sqlite(connection) => Ok(connection),
            #[cfg(feature = "cluster")]
            Self::Postgres(_) => Err(crate::Error::Setting("this needs a data directory, not a cluster".to_owned())),
        }
    }

    /// Statements that take no parameter.
    pub(crate) async fn run_script(&mut self, script: &'static str) -> Result<()> {
        match self {
            Self::Sqlite(connection) => {
                sqlx::raw_sql(AssertSqlSafe(&*dialect::for_sqlite(script))).execute(connection).await?;
                Ok(())
            }
            #[cfg(feature = "cluster")]
            Self::Postgres(connection) => postgres::run_script(connection, &dialect::for_postgres(script)).await,
        }
    }

    /// Runs `head VALUES … tail` for all of `rows`. Both are the program's own text.
    pub(crate) async fn insert(
        &mut self,
        [head, tail]: [&str; 2],
        rows: impl IntoIterator<Item = Vec<Value>>,
    ) -> Result<()> {
        let mut rows = rows.into_iter().peekable();
        while let Some(width) = rows.peek().map(Vec::len) {
            let values = Vec::from_iter(rows.by_ref().take(ROWS_PER_INSERT).flatten());
            let places = vec![format!("({})", vec!["?"; width].join(",")); values.len() / width].join(",");
            self.run(&format!("{head} VALUES {places} {tail}"), values, false).await?;
        }
        Ok(())
    }

    /// `is_reused` keeps the prepared statement.
    pub(crate) async fn run(&mut self, text: &str, parameters: Vec<Value>, is_reused: bool) -> Result<Outcome> {
        match self {
            Self::Sqlite(connection) => {
                let mut query = sqlx::query(AssertSqlSafe(&*dialect::for_sqlite(text))).persistent(is_reused);
                for parameter in parameters {
                    query = match parameter {
                        Value::Integer(value) => query.bind(value),
                        Value::Text(value) => query.bind(value),
                        Value::Bytes(value) => query.bind(value),
                    };
                }
                if dialect::gives_rows(text) {
                    let rows = query.fetch_all(connection).await?;
                    Ok(Outcome {
                        changed: rows.len() as u64,
                        rows: rows.iter().map(sqlite_values).collect::<Result<_>>()?,
                    })
                } else {
                    Ok(Outcome { changed: query.execute(connection).await?.rows_affected(), rows: Vec::new() })
                }
            }
            #[cfg(feature = "cluster")]
            Self::Postgres(connection) => postgres::run(connection, text, parameters, is_reused).await,
        }
    }
}

fn sqlite_values(row: &SqliteRow) -> Result<Vec<Value>> {
    let value = |column| {
        let raw = row.try_get_raw(column)?;
        Ok(match raw.type_info().name() {
            _ if raw.is_null() => Value::Integer(None),
            "TEXT" => Value::Text(row.try_get_unchecked(column)?),
            "BLOB" => Value::Bytes(row.try_get_unchecked(column)?),
            _ => Value::Integer(row.try_get_unchecked(column)?),
        })
    };
    (0..row.len()).map(value).collect()
}
