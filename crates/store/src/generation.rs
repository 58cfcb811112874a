//! The two counters by which a process learns that another has changed the record.

use sqlx::SqliteConnection;

use crate::Result;

/// Makes every reader, in any process, load its views again.
pub(crate) async fn next_generation(connection: &mut SqliteConnection) -> Result<()> {
    sqlx::query("UPDATE generation SET number = number + 1").execute(connection).await?;
    Ok(())
}

pub(crate) async fn purge_count(connection: &mut SqliteConnection) -> Result<i64> {
    Ok(sqlx::query_scalar("SELECT purges FROM generation").fetch_one(connection).await?)
}
