//! Reads a whole data directory back, while it may be in use, and says what is wrong with it.

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use crate::catalog::{Catalog, Publications, blob_bytes};
use crate::codec::{decompress, owner_and_part, unpack_bitmap};
use crate::database::id_list;
use crate::derived::Derived;
use crate::pins::{stored_list, stored_parts};
use crate::sql::{self, Connection};
use crate::{Error, Result, Store, states, text_index};

const FACTS_PER_QUERY: u32 = 4096;
/// A document's summary, outline and units.
const FACTS_BESIDE_FRAMES: u32 = 3;

/// What a check read, and what it found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Check {
    /// Distinct contents, each held to its hash.
    pub blobs: u64,
    /// States of one project each.
    pub snapshots: u64,
    /// Permalinks.
    pub pins: u64,
    /// Faults in the users' data, which only a backup mends.
    pub record_faults: Vec<String>,
    /// A fault in the derived data, which the next index run mends.
    pub index_fault: Option<String>,
}

impl Store {
    /// Verifies the record and the derived data. Damaged derived data is marked, for the next writer to rebuild.
    pub fn check(&self) -> Result<Check> {
        let mut check = Check::default();
        let read = async |connection: &mut Connection| {
            if !self.is_cluster() {
                check.record_faults = integrity(connection).await?;
                check.blobs(connection).await?;
            }
            check.snapshots(connection).await?;
            check.pins(connection, &Catalog::of(&self.record)).await
        };
        // PostgreSQL ends a transaction that waits for long.
        let outcome = if self.is_cluster() {
            crate::catching(|| self.record.run(read)).flatten()
        } else {
            self.record.read(read)
        };
        check.note("the record", outcome)?;
        #[cfg(feature = "cluster")]
        if let Some(cluster) = &self.cluster {
            cluster.check(&self.record, &mut check)?;
            let mut faults = Vec::from_iter(check.index_fault.take());
            faults.extend(cluster.check_bundles(&self.record)?);
            match self.history().verify() {
                Err(Error::Damaged(cause)) => faults.push(format!("a commit's message is damaged: {cause}")),
                outcome => outcome?,
            }
            check.index_fault = (!faults.is_empty()).then(|| faults.join("; "));
            return cluster.delete_orphans(&self.record).map(|()| check);
        }
        if check.record_faults.is_empty() {
            check.index_fault =
                self.check_derived().and_then(|()| self.history().verify()).err().map(|fault| fault.to_string());
        }
        Ok(check)
    }

    fn check_derived(&self) -> Result<()> {
        let held = || {
            self.record.run(async |connection| {
                let query = "SELECT document.id, text_frames FROM document JOIN blob ON blob.id = blob
                             WHERE EXISTS (SELECT 1 FROM file WHERE document = document.id)";
                Ok(FxHashMap::<u32, u32>::from_iter(sql::query_as(query).fetch_all(connection).await?))
            })
        };
        let (before, derived) = (held()?, Derived::under(&self.directory));
        if before.is_empty() {
            return Ok(());
        }
        let (_, indexed) = derived.load()?;
        let verify = || {
            text_index::verify_since(&derived.text_directory(), std::time::UNIX_EPOCH)?;
            let facts = derived.facts.read(count_facts)?;
            // What a collection or a purge has taken meanwhile is not missing.
            let mut documents = held()?.into_iter().filter(|(document, _)| before.contains_key(document));
            documents.try_for_each(|(document, frames)| match facts.get(&document) {
                _ if !indexed.contains(document) => Err(Error::NeedsRebuild),
                Some(&rows) if rows >= frames + FACTS_BESIDE_FRAMES => Ok(()),
                _ => Err(Error::Damaged(format!("facts of document {document} are missing"))),
            })
        };
        let outcome = verify();
        if let Err(Error::Damaged(cause)) = &outcome {
            // A read-only copy cannot be marked, and the finding stands.
            let _ = derived.mark_damaged(cause);
        }
        outcome
    }
}

impl Check {
    /// Keeps damage as a finding. Any other failure ends the check.
    pub(crate) fn note<T>(&mut self, subject: &str, outcome: Result<T>) -> Result<Option<T>> {
        if let Err(Error::Damaged(cause)) = &outcome {
            self.record_faults.push(format!("{subject}: {cause}"));
            return Ok(None);
        }
        outcome.map(Some)
    }

    async fn blobs(&mut self, connection: &mut Connection) -> Result<()> {
        let blobs: Vec<(u32, Vec<u8>)> = sql::query_as("SELECT id, hash FROM blob").fetch_all(&mut *connection).await?;
        self.blobs = blobs.len() as u64;
        for (blob, hash) in blobs {
            let outcome = match blob_bytes(connection, blob).await {
                Ok(bytes) if blake3::hash(&bytes).as_bytes()[..] == hash => continue,
                Ok(_) => Error::Damaged("its text does not match its hash".to_owned()),
                Err(error) => error,
            };
            let query = "SELECT '/' || name || '/' || path FROM file JOIN project ON project.id = project
                         WHERE document IN (SELECT id FROM document WHERE blob = ?)";
            let path: Option<String> = sql::query_scalar(query).bind(blob).fetch_optional(&mut *connection).await?;
            self.note::<()>(&path.unwrap_or_else(|| format!("blob {blob}")), Err(outcome))?;
        }
        Ok(())
    }

    async fn snapshots(&mut self, connection: &mut Connection) -> Result<()> {
        let mut owners = Vec::new();
        let snapshots = sql::query_as::<(String, Vec<u8>)>("SELECT public_id, files FROM snapshot");
        for (id, files) in snapshots.fetch_all(&mut *connection).await? {
            self.snapshots += 1;
            owners.extend(self.note(&format!("snapshot {id}"), unpack_bitmap(&files))?.map(|files| (id, files)));
        }
        let sets = states::listed_states(connection).await?;
        for (kind, members, owners) in
            [("snapshot", "SELECT id FROM file", owners), ("set", "SELECT id FROM publication", sets)]
        {
            let stored: Vec<u32> = sql::query_scalar(members).fetch_all(&mut *connection).await?;
            let stored = RoaringBitmap::from_iter(stored);
            for (id, missing) in owners.iter().map(|(id, held)| (id, held.difference_len(&stored))) {
                let fault = || format!("{kind} {id}: {missing} of its members are missing");
                self.record_faults.extend((missing > 0).then(fault));
            }
        }
        Ok(())
    }

    async fn pins(&mut self, connection: &mut Connection, catalog: &Catalog) -> Result<()> {
        let query = "SELECT id, snapshot_set FROM pin WHERE snapshot_set IS NOT NULL ORDER BY snapshot_set";
        let pins: Vec<(String, String)> = sql::query_as(query).fetch_all(&mut *connection).await?;
        self.pins = pins.len() as u64;
        let mut loaded = (String::new(), Publications::default());
        for (id, state) in pins {
            let outcome = check_rows(connection, (&id, state), catalog, &mut loaded).await;
            self.note(&format!("permalink {id}"), outcome)?;
        }
        Ok(())
    }
}

/// `loaded` is the last state that a pin has needed.
async fn check_rows(
    connection: &mut Connection,
    (pin, state): (&str, String),
    catalog: &Catalog,
    loaded: &mut (String, Publications),
) -> Result<()> {
    stored_parts(connection, pin, None).await?;
    let Some(list) = stored_list(connection, pin).await? else { return Ok(()) };
    if loaded.0 != state {
        let members = states::members(connection, &state).await?.unwrap_or_default();
        *loaded = (state, catalog.load(connection, &members).await?);
    }
    for listed in &list.files {
        let place = loaded.1.binary_search_by_key(&(listed.project(), &*listed.revision), |own| own.key());
        let files = place.map_or(&[][..], |place| &loaded.1[place].table.rows().files);
        let file = files.binary_search_by(|file| (*file.path).cmp(&listed.path)).map(|index| &files[index]);
        if !file.is_ok_and(|file| listed.rows.iter().all(|row| (1..=file.lines).contains(&row.line))) {
            return Err(Error::Damaged(format!("its snapshot lacks its rows of {}", listed.path)));
        }
    }
    Ok(())
}

async fn integrity(connection: &mut Connection) -> Result<Vec<String>> {
    let query = "SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check != 'ok' UNION ALL
                 SELECT format('row %d of %s refers to a missing %s', rowid, \"table\", parent)
                 FROM pragma_foreign_key_check";
    sql::query_scalar(query).fetch_all(connection).await
}

pub(crate) async fn require_integrity(connection: &mut Connection) -> Result<()> {
    integrity(connection).await?.into_iter().next().map_or(Ok(()), |fault| Err(Error::Damaged(fault)))
}

/// Unpacks every row, and counts those of each document.
async fn count_facts(connection: &mut Connection) -> Result<FxHashMap<u32, u32>> {
    require_integrity(connection).await?;
    let ids: Vec<i64> = sql::query_scalar("SELECT id FROM fact").fetch_all(&mut *connection).await?;
    let mut counts = FxHashMap::default();
    for ids in ids.chunks(FACTS_PER_QUERY as usize) {
        let query = sql::query_as("SELECT fact.id, zstd FROM json_each(?) JOIN fact ON fact.id = value");
        let rows: Vec<(i64, Vec<u8>)> = query.bind(id_list(ids)).fetch_all(&mut *connection).await?;
        for (id, stored) in rows {
            decompress(&stored)?;
            *counts.entry(owner_and_part(id).0).or_default() += 1;
        }
    }
    Ok(counts)
}
