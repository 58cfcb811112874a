//! Runs statements on PostgreSQL, and keeps the idle connections to it.

use std::time::Duration;

use parking_lot::Mutex;
use sqlx::postgres::{PgConnectOptions, PgRow};
use sqlx::{AssertSqlSafe, ConnectOptions, PgConnection, Row, TypeInfo, ValueRef};

use super::{Connection, Outcome, Value, dialect, schema};
use crate::runtime::block_on;
use crate::{Error, Result, Service};

const IDLE_CONNECTIONS: usize = 16;
const CONNECTING_TIME: Duration = Duration::from_secs(5);
/// A server that has vanished from the network never says so.
const LONGEST_STATEMENT: Duration = Duration::from_secs(120);

pub(crate) struct Pool {
    options: PgConnectOptions,
    /// Run on each new connection. A pooler such as PgBouncer would refuse them as options.
    settings: String,
    schema: String,
    idle: Mutex<Vec<Connection>>,
}

impl Pool {
    /// `schema` is a plain identifier. It connects, and makes the schema, on first use.
    pub(crate) fn new(url: &str, password: Option<&str>, schema: &str) -> Result<Self> {
        let options: PgConnectOptions = url.parse().map_err(|cause| Error::Setting(format!("`postgres`: {cause}")))?;
        let options = password.into_iter().fold(options, PgConnectOptions::password);
        // A list of ids is taken to be long, which would have every join scan its table. A writer that has frozen must
        // not keep the others waiting.
        let settings = format!(
            "SET search_path = \"{schema}\"; SET enable_seqscan = off; SET jit = off; SET client_min_messages = warning;
             SET idle_in_transaction_session_timeout = '30s'"
        );
        Ok(Self {
            options: options.application_name("refscope").disable_statement_logging(),
            settings,
            schema: schema.to_owned(),
            idle: Mutex::default(),
        })
    }

    /// Checks the server's certificate against these, where the address asks for a check.
    pub(crate) fn trusting(self, authorities: Option<Vec<u8>>) -> Self {
        Self { options: authorities.into_iter().fold(self.options, PgConnectOptions::ssl_root_cert_from_pem), ..self }
    }

    /// A connection that fails is not used again, and one that finds the server gone takes the idle ones with it.
    pub(crate) fn lend<T>(&self, work: impl AsyncFnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let spare = self.idle.lock().pop();
        block_on(async {
            let mut connection = match spare {
                Some(spare) => spare,
                None => {
                    let mut connection = within(CONNECTING_TIME, self.options.connect()).await?;
                    run_script(&mut connection, &self.settings).await?;
                    schema::upgrade(&mut connection, &self.schema).await?;
                    Connection::Postgres(connection)
                }
            };
            let outcome = work(&mut connection).await;
            let mut idle = self.idle.lock();
            match &outcome {
                Ok(_) if idle.len() < IDLE_CONNECTIONS => idle.push(connection),
                Err(Error::ServiceDown(Service::Postgres, _)) => idle.clear(),
                _ => {}
            }
            outcome
        })
    }
}

async fn within<T>(time: Duration, work: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
    let down = |cause: String| Error::ServiceDown(Service::Postgres, cause);
    let error = match tokio::time::timeout(time, work).await {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error,
        Err(_) => return Err(down(format!("no answer within {} s", time.as_secs()))),
    };
    // The classes for a lost connection, a refused login, a missing database, a lack of resources and a shutdown.
    let is_outage =
        |code: &str| ["08", "28", "3D", "53", "57", "25P03", "25006"].iter().any(|own| code.starts_with(own));
    Err(match error.as_database_error().and_then(|own| own.code()) {
        Some(code) if !is_outage(&code) => Error::Engine(error.to_string()),
        _ => down(error.to_string()),
    })
}

pub(super) async fn run_script(connection: &mut PgConnection, script: &str) -> Result<()> {
    within(LONGEST_STATEMENT, sqlx::raw_sql(AssertSqlSafe(script)).execute(connection)).await.map(drop)
}

pub(super) async fn run(
    connection: &mut PgConnection,
    text: &str,
    parameters: Vec<Value>,
    is_reused: bool,
) -> Result<Outcome> {
    let mut query = sqlx::query(AssertSqlSafe(dialect::for_postgres(text))).persistent(is_reused);
    for parameter in parameters {
        query = match parameter {
            Value::Integer(value) => query.bind(value),
            // Its text cannot hold a NUL, which an address can.
            Value::Text(value) => {
                query.bind(value.map(|text| if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text }))
            }
            Value::Bytes(value) => query.bind(value),
        };
    }
    let outcome = if dialect::gives_rows(text) {
        let rows = within(LONGEST_STATEMENT, query.fetch_all(connection)).await;
        rows.and_then(|rows| {
            Ok(Outcome { changed: rows.len() as u64, rows: rows.iter().map(values).collect::<Result<_>>()? })
        })
    } else {
        let done = within(LONGEST_STATEMENT, query.execute(connection)).await;
        done.map(|done| Outcome { changed: done.rows_affected(), rows: Vec::new() })
    };
    outcome.map_err(|error| match error {
        Error::Engine(cause) => Error::Engine(format!("{cause}, in: {text:.200}")),
        other => other,
    })
}

fn values(row: &PgRow) -> Result<Vec<Value>> {
    let value = |column| {
        let raw = row.try_get_raw(column)?;
        Ok(match raw.type_info().name() {
            _ if raw.is_null() => Value::Integer(None),
            "INT8" => Value::Integer(row.try_get(column)?),
            "INT4" => Value::Integer(Some(row.try_get::<i32, _>(column)?.into())),
            "BOOL" => Value::Integer(Some(row.try_get::<bool, _>(column)?.into())),
            "BYTEA" => Value::Bytes(row.try_get(column)?),
            _ => Value::Text(row.try_get_unchecked(column)?),
        })
    };
    (0..row.len()).map(value).collect()
}
