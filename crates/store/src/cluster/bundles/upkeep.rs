//! Deletes the bundles that nothing needs, and checks the rest.

use super::Bundle;
use crate::cluster::Cluster;
use crate::database::{Database, id_list, unix_now};
use crate::holdings::Home;
use crate::repositories::upload_afresh;
use crate::sql::{self, Connection};
use crate::{Error, Result};

pub(super) async fn drop_mirrors(connection: &mut Connection, homes: &[Home]) -> Result<()> {
    let update = "WITH gone AS (DELETE FROM mirror WHERE home IN (SELECT value FROM json_each(?)) RETURNING home)
                  UPDATE bundle SET retired = ? WHERE retired IS NULL AND home IN (SELECT home FROM gone)";
    sql::query(update).bind(id_list(homes)).bind(unix_now()).execute(connection).await.map(drop)
}

impl Cluster {
    /// Retires the bundles of removed projects that are in no state any more, and deletes those retired by `cutoff`.
    pub(in crate::cluster) fn collect_bundles(&self, record: &Database, cutoff: i64) -> Result<()> {
        // A removed project never comes back, so this holds once it is read.
        let unneeded = "SELECT home FROM mirror JOIN project AS own ON own.id = home
                        JOIN project AS last ON last.id = ifnull(own.successor, own.id) WHERE last.removed IS NOT NULL
                        AND NOT EXISTS (SELECT 1 FROM lineage(own.id) JOIN snapshot ON snapshot.project = member)";
        let homes = Vec::from_iter(record.look_up::<(Home,)>(unneeded, &[])?.into_iter().map(|row| row.0));
        if !homes.is_empty() {
            record.write(async |connection| drop_mirrors(connection, &homes).await)?;
        }
        let retired = "SELECT id, hash, bytes FROM bundle WHERE retired <= CAST(? AS BIGINT)";
        for (id, hash, bytes) in record.look_up(retired, &[&cutoff.to_string()])? {
            Bundle { id, hash, bytes, tips: Default::default() }.delete(self)?;
            record.run(async |connection| {
                sql::query("DELETE FROM bundle WHERE id = ?").bind(id).execute(connection).await
            })?;
        }
        Ok(())
    }

    /// Holds each bundle to its hash, and gives the faults. A job then uploads such a mirror again.
    pub(crate) fn check_bundles(&self, record: &Database) -> Result<Vec<String>> {
        let mut faults = Vec::new();
        let mirrors = "SELECT home, last.name FROM mirror JOIN project AS own ON own.id = home
                       JOIN project AS last ON last.id = ifnull(own.successor, own.id) ORDER BY last.name";
        for (home, name) in record.look_up::<(Home, String)>(mirrors, &[])? {
            let Some(chain) = self.chain(record, home)? else { continue };
            match chain.bundles.iter().try_for_each(|bundle| bundle.receive(self, std::io::sink())) {
                Err(Error::Damaged(cause)) => {
                    faults.push(format!("the history of {name} is damaged: {cause}"));
                    record.write(async |connection| upload_afresh(connection, [home].into()).await)?;
                }
                outcome => outcome?,
            }
        }
        Ok(faults)
    }
}
