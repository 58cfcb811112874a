//! Takes purged content out of a cluster's packs and out of OpenSearch. Each step can be run again.

use roaring::RoaringBitmap;

use super::tidy::{Tidying, held_documents};
use crate::access::set_setting;
use crate::codec::unpack_bitmap;
use crate::database::unix_now;
use crate::holdings::Home;
use crate::sql::{self, Connection};
use crate::{Error, Result};

/// OpenSearch keeps a deleted entry for as long as a replica may ask for it, which is some tens of seconds.
const SECONDS_OF_SOFT_DELETES: i64 = 300;
const MOST_ATTEMPTS: usize = 5;

pub(super) async fn purged_documents(connection: &mut Connection) -> Result<RoaringBitmap> {
    let query = "SELECT document.id FROM purge JOIN blob ON substr(blob.hash, 1, 6) = substr(purge.hash, 1, 6) AND blob.hash = purge.hash
                 JOIN document ON blob = blob.id";
    Ok(sql::query_scalar::<u32>(query).fetch_all(connection).await?.into_iter().collect())
}

impl Tidying<'_> {
    /// The objects that had the content are deleted at once.
    pub(super) fn finish_purges(&self) -> Result<()> {
        let (purged, mut after) = (self.record.run(purged_documents)?, 0);
        // A document that no file has any more may still lie in any pack. One that takes another's place comes later.
        let query = "SELECT id, home, documents, home IN (SELECT member FROM purge, lineage(project)) FROM pack
                     WHERE id > CAST(? AS BIGINT) AND retired IS NULL ORDER BY id LIMIT 1000";
        loop {
            let page: Vec<(i64, Home, Vec<u8>, bool)> = self.record.look_up(query, &[&after.to_string()])?;
            let Some(last) = page.last() else { break };
            after = last.0;
            for (id, home, documents, is_named) in page {
                if is_named || !unpack_bitmap(&documents)?.is_disjoint(&purged) {
                    self.clear((home, id), &purged)?;
                }
            }
        }
        self.forget(&purged)?;
        self.delete_retired(i64::MAX)?;
        self.delete_orphans()?;
        self.cluster.search.expunge(self.cluster.search_index(self.record)?)
    }

    /// Also drops what no file holds, since a version of the purged file may have been collected before.
    fn clear(&self, (home, id): (Home, i64), purged: &RoaringBitmap) -> Result<()> {
        for _ in 0..MOST_ATTEMPTS {
            let Some(pack) = self.packs(home)?.into_iter().find(|pack| pack.id == id) else { return Ok(()) };
            let unheld =
                &pack.documents - self.record.run(async |connection| held_documents(connection, home).await)?;
            // First, since nothing says that they are still there once the pack has gone.
            self.delete_entries(home, &(&unheld & purged))?;
            if unheld.is_empty() || self.rewrite(home, &[pack], &unheld)? {
                return self.forget(&(unheld - purged));
            }
        }
        Err(Error::Engine("a project keeps changing under the purge; a worker will finish it".to_owned()))
    }

    /// Has OpenSearch merge away the entries that it still kept at the end of the last purge.
    pub(super) fn expunge_again(&self) -> Result<()> {
        let query = "SELECT max(purged) FROM purge HAVING max(purged)::text::bytea IS DISTINCT FROM
                     (SELECT value FROM setting WHERE name = 'expunged')";
        let last = self.record.look_up::<(Option<i64>,)>(query, &[])?.pop().and_then(|(last,)| last);
        let Some(last) = last.filter(|last| last + SECONDS_OF_SOFT_DELETES < unix_now()) else { return Ok(()) };
        self.cluster.search.expunge(self.cluster.search_index(self.record)?)?;
        self.record.write(async |connection| set_setting(connection, "expunged", last.to_string().as_bytes()).await)
    }
}
