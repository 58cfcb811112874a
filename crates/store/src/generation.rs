//! The two counters by which a process learns that another has changed the record.

use crate::Result;
use crate::sql::{self, Connection};

/// Makes every reader, in any process, load its views again.
pub(crate) async fn next_generation(connection: &mut Connection) -> Result<()> {
    sql::query("UPDATE generation SET number = number + 1").execute(connection).await?;
    Ok(())
}

pub(crate) async fn purge_count(connection: &mut Connection) -> Result<i64> {
    sql::query_scalar("SELECT purges FROM generation").fetch_one(connection).await
}
