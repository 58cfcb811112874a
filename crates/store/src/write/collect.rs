//! Frees the snapshots that are neither live, recent, pinned nor being read, and the content that only they held.

use std::time::{Duration, Instant};

use roaring::{MultiOps, RoaringBitmap};
use sqlx::SqliteConnection;

use super::Writer;
use crate::codec::{LAST_PART, row_id, unpack_bitmap};
use crate::database::{id_list, unix_now};
use crate::generation::next_generation;
use crate::leases::Leases;
use crate::{DocumentId, Error, Result, Store, states, text_index};

const DEFAULT_RETENTION: Duration = Duration::from_secs(14 * 24 * 3600);
const QUICK_COLLECTION: Duration = Duration::from_millis(200);
const RESTS_PER_COLLECTION: u32 = 100;
/// Few enough that a pin does not wait long for the transaction.
const DOCUMENTS_PER_DELETE: usize = 500;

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
        let stored: Option<String> = self.record.run(async |connection| {
            let query = sqlx::query_scalar("SELECT CAST(value AS TEXT) FROM setting WHERE name = 'retention'");
            Ok(query.fetch_optional(connection).await?)
        })?;
        let Some(seconds) = stored else { return Ok(DEFAULT_RETENTION) };
        seconds.parse().map(Duration::from_secs).map_err(|_| Error::Damaged(format!("a retention of `{seconds}`")))
    }

    /// Sets how long a snapshot that no pin holds is kept after it stops being live. That is in the record, so that a
    /// run that is not told of it takes no more.
    pub fn set_retention(&self, retention: Duration) -> Result<()> {
        if self.retention()? == retention {
            return Ok(());
        }
        self.record.write(async |connection| {
            let query = sqlx::query("INSERT OR REPLACE INTO setting VALUES ('retention', CAST(? AS BLOB))");
            query.bind(retention.as_secs().to_string()).execute(connection).await?;
            Ok(())
        })
    }
}

impl Writer {
    /// Frees what has outlived its retention, and finishes a purge that was interrupted. Call it after
    /// publishing, since content that no snapshot holds goes too.
    pub fn collect(&mut self) -> Result<Collected> {
        self.commit()?;
        let mut collected = Collected::default();
        if !self.turn.is_another_aside()
            && let Some(snapshots) = self.drop_expired_sets()?
        {
            collected = Collected { snapshots, documents: self.sweep()? };
        }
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
        let retention = i64::try_from(self.store.retention()?.as_secs()).unwrap_or(i64::MAX);
        let cutoff = unix_now().saturating_sub(retention);
        if self.store.record.run(async |connection| expired_sets(connection, cutoff).await)?.is_empty() {
            return Ok(None);
        }
        self.store.drop_cached_views();
        let leases = Leases::for_collector(&self.store.directory)?;
        self.store.record.write(async |connection| {
            let mut has_dropped = false;
            for set in expired_sets(connection, cutoff).await? {
                if leases.release(&set)? {
                    sqlx::query("DELETE FROM snapshot_set WHERE id = ?").bind(set).execute(&mut *connection).await?;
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

    /// Removes the documents that no file holds, in the reverse of the order in which they were written.
    pub(super) fn sweep(&mut self) -> Result<u64> {
        let unheld: Vec<u32> = self.store.record.run(async |connection| {
            // A writer that has stepped aside is about to publish its own, so then only what was purged goes.
            let query = "SELECT id FROM document WHERE NOT EXISTS (SELECT 1 FROM file WHERE document = document.id)
                         AND (NOT ? OR (SELECT hash FROM blob WHERE id = blob) IN (SELECT hash FROM purge))";
            Ok(sqlx::query_scalar(query).bind(self.turn.is_another_aside()).fetch_all(connection).await?)
        })?;
        let documents = RoaringBitmap::from_iter(&unheld);
        self.drop_derived(&documents)?;
        for batch in unheld.chunks(DOCUMENTS_PER_DELETE) {
            self.store.record.write(async |connection| drop_documents(connection, batch).await)?;
        }
        Ok(documents.len())
    }

    pub(super) fn drop_derived(&mut self, documents: &RoaringBitmap) -> Result<()> {
        if documents.is_empty() {
            return Ok(());
        }
        self.indexed -= documents;
        self.preparer.known().remove(documents);
        self.save_marks()?;
        let text = self.text_writer()?;
        for document in documents {
            text.delete_term(text_index::document_term(DocumentId(document)));
        }
        text.commit()?;
        self.derived.write(async |connection| {
            let query = "DELETE FROM fact WHERE id IN (SELECT fact.id FROM json_each(?)
                         JOIN fact ON fact.id BETWEEN value AND value + ?)";
            let first_rows = id_list(documents.iter().map(|document| row_id(document, 0)));
            sqlx::query(query).bind(first_rows).bind(LAST_PART).execute(connection).await?;
            Ok(())
        })?;
        self.store.record.write(next_generation)
    }
}

async fn expired_sets(connection: &mut SqliteConnection, cutoff: i64) -> Result<Vec<String>> {
    let query = "SELECT id FROM snapshot_set WHERE retired <= ?
                 AND NOT EXISTS (SELECT 1 FROM pin WHERE pin.snapshot_set = snapshot_set.id)";
    Ok(sqlx::query_scalar(query).bind(cutoff).fetch_all(connection).await?)
}

fn union(bitmaps: Vec<Vec<u8>>) -> Result<RoaringBitmap> {
    bitmaps.iter().try_fold(RoaringBitmap::new(), |all, bitmap| Ok(all | unpack_bitmap(bitmap)?))
}

async fn drop_publications(connection: &mut SqliteConnection) -> Result<()> {
    let listed = states::listed_states(connection).await?.into_iter().map(|(_, members)| members).union();
    let query = "DELETE FROM publication WHERE died >= 0 AND id NOT IN (SELECT value FROM json_each(?))
                 AND NOT EXISTS (SELECT 1 FROM snapshot_set WHERE generation >= born AND generation < died)";
    sqlx::query(query).bind(id_list(listed)).execute(connection).await?;
    Ok(())
}

/// Drops the snapshots that have no publication, with the files that only they held, and counts them.
async fn drop_snapshots(connection: &mut SqliteConnection) -> Result<u64> {
    let query = "DELETE FROM snapshot WHERE NOT EXISTS (SELECT 1 FROM publication WHERE snapshot = snapshot.id)
                 RETURNING project, files";
    let dropped: Vec<(u32, Vec<u8>)> = sqlx::query_as(query).fetch_all(&mut *connection).await?;
    let (count, (projects, files)) = (dropped.len(), dropped.into_iter().unzip::<_, _, Vec<_>, Vec<_>>());
    let kept = sqlx::query_scalar("SELECT files FROM snapshot WHERE project IN (SELECT value FROM json_each(?))");
    let unheld = union(files)? - union(kept.bind(id_list(projects)).fetch_all(&mut *connection).await?)?;
    let query = "DELETE FROM file WHERE id IN (SELECT value FROM json_each(?))";
    sqlx::query(query).bind(id_list(unheld)).execute(connection).await?;
    Ok(count as u64)
}

async fn drop_documents(connection: &mut SqliteConnection, documents: &[u32]) -> Result<()> {
    let query = "DELETE FROM document WHERE id IN (SELECT value FROM json_each(?)) RETURNING blob";
    let blobs: Vec<u32> = sqlx::query_scalar(query).bind(id_list(documents)).fetch_all(&mut *connection).await?;
    let query = "DELETE FROM blob WHERE id IN (SELECT value FROM json_each(?))
                 AND NOT EXISTS (SELECT 1 FROM document WHERE blob = blob.id) RETURNING id";
    let blobs: Vec<u32> = sqlx::query_scalar(query).bind(id_list(blobs)).fetch_all(&mut *connection).await?;
    let query = "DELETE FROM frame WHERE id IN (SELECT frame.id FROM json_each(?)
                 JOIN frame ON frame.id BETWEEN value AND value + ?)";
    let first_rows = id_list(blobs.into_iter().map(|blob| row_id(blob, 0)));
    sqlx::query(query).bind(first_rows).bind(LAST_PART).execute(connection).await?;
    Ok(())
}
