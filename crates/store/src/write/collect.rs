//! Frees the snapshots that are neither live, recent, pinned nor being read, and the content that only they held.

use std::time::{Duration, Instant};

use roaring::{MultiOps, RoaringBitmap};

use super::Writer;
use crate::access::set_setting;
use crate::codec::{LAST_PART, row_id, unpack_bitmap};
use crate::database::{id_list, unix_now};
use crate::leases::Leases;
use crate::sql::{self, Connection};
use crate::{Error, Result, Store, states};

const DEFAULT_RETENTION: Duration = Duration::from_secs(14 * 24 * 3600);
const QUICK_COLLECTION: Duration = Duration::from_millis(200);
const RESTS_PER_COLLECTION: u32 = 100;

/// What a collection freed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Collected {
    /// Old states of one project each.
    pub snapshots: u64,
    /// Versions of files.
    pub documents: u64,
}

impl Store {
    fn retention(&self) -> Result<Duration> {
        let Some(stored) = self.setting("retention")? else { return Ok(DEFAULT_RETENTION) };
        let seconds = String::from_utf8_lossy(&stored);
        seconds.parse().map(Duration::from_secs).map_err(|_| Error::Damaged(format!("a retention of `{seconds}`")))
    }

    /// Sets how long a snapshot that no pin holds is kept after it stops being live. That is in the record, so that a
    /// run that is not told of it takes no more.
    pub fn set_retention(&self, retention: Duration) -> Result<()> {
        if self.retention()? == retention {
            return Ok(());
        }
        let seconds = retention.as_secs().to_string();
        self.record.write(async |connection| set_setting(connection, "retention", seconds.as_bytes()).await)
    }
}

impl Writer {
    /// Frees what has outlived its retention, and finishes a purge that was interrupted. Call it after
    /// publishing, since content that no snapshot holds goes too.
    pub fn collect(&mut self) -> Result<Collected> {
        self.commit()?;
        let snapshots = if self.destination.may_collect() { self.drop_expired_sets()? } else { None };
        let documents = self.destination.sweep(snapshots.is_some())?;
        let collected = Collected { snapshots: snapshots.unwrap_or(0), documents };
        self.finish_purges()?;
        Ok(collected)
    }

    /// As [`Self::collect`], unless this process has collected so lately that it would spend much of its time on that.
    /// A collection looks through the whole record, which a push should not have to wait for.
    pub fn collect_if_due(&mut self) -> Result<Collected> {
        let began = Instant::now();
        if self.store.next_collection.lock().is_some_and(|next| began < next) {
            return self.finish_purges().map(|()| Collected::default());
        }
        let collected = self.collect()?;
        let rest = (began.elapsed() > QUICK_COLLECTION).then(|| began.elapsed() * RESTS_PER_COLLECTION);
        *self.store.next_collection.lock() = rest.map(|rest| Instant::now() + rest);
        Ok(collected)
    }

    /// Gives the number of snapshots that went, or `None` if no set did.
    fn drop_expired_sets(&self) -> Result<Option<u64>> {
        let retention = self.store.retention()?.max(self.destination.least_retention());
        let retention = i64::try_from(retention.as_secs()).unwrap_or(i64::MAX);
        let cutoff = unix_now().saturating_sub(retention);
        if self.store.record.run(async |connection| expired_sets(connection, cutoff).await)?.is_empty() {
            return Ok(None);
        }
        self.store.drop_cached_views();
        let leases = (!self.store.is_cluster()).then(|| Leases::for_collector(&self.store.directory)).transpose()?;
        self.store.record.write(async |connection| {
            let mut has_dropped = false;
            for set in expired_sets(connection, cutoff).await? {
                if leases.as_ref().map_or(Ok(true), |leases| leases.release(&set))? {
                    sql::query("DELETE FROM snapshot_set WHERE id = ?").bind(set).execute(&mut *connection).await?;
                    has_dropped = true;
                }
            }
            if !has_dropped {
                return Ok(None);
            }
            drop_publications(connection).await?;
            Ok(Some(drop_snapshots(connection).await?))
        })
    }
}

async fn expired_sets(connection: &mut Connection, cutoff: i64) -> Result<Vec<String>> {
    let query = "SELECT id FROM snapshot_set WHERE retired <= ?
                 AND NOT EXISTS (SELECT 1 FROM pin WHERE pin.snapshot_set = snapshot_set.id)";
    sql::query_scalar(query).bind(cutoff).fetch_all(connection).await
}

fn union(bitmaps: Vec<Vec<u8>>) -> Result<RoaringBitmap> {
    bitmaps.iter().try_fold(RoaringBitmap::new(), |all, bitmap| Ok(all | unpack_bitmap(bitmap)?))
}

async fn drop_publications(connection: &mut Connection) -> Result<()> {
    let listed = states::listed_states(connection).await?.into_iter().map(|(_, members)| members).union();
    let query = "DELETE FROM publication WHERE died >= 0 AND id NOT IN (SELECT value FROM json_each(?))
                 AND NOT EXISTS (SELECT 1 FROM snapshot_set WHERE generation >= born AND generation < died)";
    sql::query(query).bind(id_list(listed)).execute(connection).await?;
    Ok(())
}

/// Drops the snapshots that have no publication, with the files that only they held, and counts them.
async fn drop_snapshots(connection: &mut Connection) -> Result<u64> {
    let query = "DELETE FROM snapshot WHERE NOT EXISTS (SELECT 1 FROM publication WHERE snapshot = snapshot.id)
                 RETURNING project, files";
    let dropped: Vec<(u32, Vec<u8>)> = sql::query_as(query).fetch_all(&mut *connection).await?;
    let (count, (projects, files)) = (dropped.len(), dropped.into_iter().unzip::<_, _, Vec<_>, Vec<_>>());
    let kept = sql::query_scalar("SELECT files FROM snapshot WHERE project IN (SELECT value FROM json_each(?))");
    let unheld = union(files)? - union(kept.bind(id_list(&projects)).fetch_all(&mut *connection).await?)?;
    let query = "DELETE FROM file WHERE id IN (SELECT value FROM json_each(?))";
    sql::query(query).bind(id_list(unheld)).execute(&mut *connection).await?;
    if connection.is_postgres() {
        let untidy = "UPDATE pack SET untidy = ? WHERE home IN (SELECT member FROM json_each(?), lineage(value))";
        sql::query(untidy).bind(unix_now()).bind(id_list(projects)).execute(connection).await?;
    }
    Ok(count as u64)
}

/// Drops those of `documents` that no file holds, with the blobs that only they had.
pub(crate) async fn drop_unheld_documents(connection: &mut Connection, documents: &[u32]) -> Result<()> {
    let query = "DELETE FROM document WHERE id IN (SELECT value FROM json_each(?))
                 AND NOT EXISTS (SELECT 1 FROM file WHERE document = document.id) RETURNING blob";
    let blobs: Vec<u32> = sql::query_scalar(query).bind(id_list(documents)).fetch_all(&mut *connection).await?;
    let query = "DELETE FROM blob WHERE id IN (SELECT value FROM json_each(?))
                 AND NOT EXISTS (SELECT 1 FROM document WHERE blob = blob.id) RETURNING id";
    let blobs: Vec<u32> = sql::query_scalar(query).bind(id_list(blobs)).fetch_all(&mut *connection).await?;
    if connection.is_postgres() {
        return Ok(());
    }
    let query = "DELETE FROM frame WHERE id IN (SELECT frame.id FROM json_each(?)
                 JOIN frame ON frame.id BETWEEN value AND value + ?)";
    let first_rows = id_list(blobs.into_iter().map(|blob| row_id(blob, 0)));
    sql::query(query).bind(first_rows).bind(LAST_PART).execute(connection).await?;
    Ok(())
}
