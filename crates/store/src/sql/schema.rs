//! Makes and upgrades a cluster's schema in PostgreSQL.

use sqlx::PgConnection;

use super::postgres::{run, run_script};
use super::{BEGIN_WRITING, FromValue, Value, dialect};
use crate::{Error, Result};

const MIGRATIONS: &[&str] = &[
    include_str!("../../migrations/postgres/0001_catalogue.sql"),
    include_str!("../../migrations/postgres/0002_jobs.sql"),
    include_str!("../../migrations/postgres/0003_history.sql"),
];

async fn count(connection: &mut PgConnection, query: &str) -> Result<usize> {
    let value = run(connection, query, Vec::new(), false).await?.into_rows().concat().pop();
    Ok(u32::from_value(value.unwrap_or(Value::Integer(None))).unwrap_or(0) as usize)
}

/// How many migrations have been run.
async fn stored_format(connection: &mut PgConnection) -> Result<usize> {
    let has_table =
        count(connection, "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema AND tablename = 'format'")
            .await?
            > 0;
    match if has_table { count(connection, "SELECT count(*) FROM format").await? } else { 0 } {
        found if found > MIGRATIONS.len() => Err(Error::NewerFormat(found as i64)),
        found => Ok(found),
    }
}

/// `schema` is a plain identifier, and the connection's search path. After a failure the connection must be dropped.
pub(super) async fn upgrade(connection: &mut PgConnection, schema: &str) -> Result<()> {
    if stored_format(connection).await? == MIGRATIONS.len() {
        return Ok(());
    }
    run_script(connection, &dialect::for_postgres(BEGIN_WRITING)).await?;
    // A user who has been given the schema may have no right to make one.
    if count(connection, &format!("SELECT count(*) FROM pg_namespace WHERE nspname = '{schema}'")).await? == 0 {
        run_script(connection, &format!("CREATE SCHEMA \"{schema}\"")).await?;
    }
    run_script(connection, "CREATE TABLE IF NOT EXISTS format (version bigint PRIMARY KEY)").await?;
    for (script, version) in MIGRATIONS.iter().zip(1..).skip(stored_format(connection).await?) {
        run_script(connection, &format!("{script}\nINSERT INTO format VALUES ({version})")).await?;
    }
    run_script(connection, "COMMIT").await
}
