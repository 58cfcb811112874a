//! Writes packs again: without what is purged or collected, from many small ones, or for a new release.
//!
//! It needs no lease. The new packs take the old ones' place in one transaction, which gives up if another has come first.

use std::sync::Arc;

use roaring::{MultiOps, RoaringBitmap};

use super::packing::{OpenPack, PACK_TEXT_BYTES, SentPack};
use super::packs::{Pack, Packed, object_key, packs_of};
use super::search::Bulk;
use super::{Cluster, search_terms};
use crate::database::{Database, id_list, unix_now, unpack_rows};
use crate::derived::VERSION;
use crate::generation::next_generation;
use crate::holdings::{Holdings, Home};
use crate::sql::{self, Connection};
use crate::write::{Analyser, Work, drop_unheld_documents};
use crate::{DocumentId, Error, Result};

/// Each push adds a pack, and each look-up reads them all.
const MOST_SMALL_PACKS: usize = 8;
/// A pack is written again once this share of its documents is of no file.
const WASTED_SHARE: u64 = 4;
/// An object that no pack names may belong to one that is on its way.
const LEAST_ORPHAN_SECONDS: i64 = 600;

pub(super) struct Tidying<'a> {
    pub(super) cluster: &'a Arc<Cluster>,
    pub(super) record: &'a Arc<Database>,
    pub(super) analyse: Analyser,
}

/// The documents that the files of a home's projects have.
pub(super) async fn held_documents(connection: &mut Connection, home: Home) -> Result<RoaringBitmap> {
    let query =
        "SELECT json_group_array(document) FROM lineage(?) JOIN file ON project = member WHERE document IS NOT NULL";
    Ok(unpack_rows::<u32>(sql::query_scalar(query).bind(home).fetch_one(connection).await?)?.into_iter().collect())
}

impl Tidying<'_> {
    fn grace(&self) -> i64 {
        self.cluster.settings.grace.as_secs() as i64
    }

    pub(super) fn packs(&self, home: Home) -> Result<Vec<Pack>> {
        self.record.run(async |connection| packs_of(connection, home).await)
    }

    fn homes(&self, query: &'static str, parameter: impl sql::ToValue) -> Result<Vec<Home>> {
        self.record.run(async |connection| sql::query_scalar(query).bind(parameter).fetch_all(connection).await)
    }

    /// Makes a home's packs of another release again.
    pub(super) fn renew(&self, home: Home) -> Result<()> {
        let old = self.packs(home)?.into_iter().filter(|pack| !pack.is_current);
        old.into_iter().try_for_each(|pack| self.rewrite(home, &[pack], &RoaringBitmap::new()).map(drop))
    }

    /// Joins a home's smallest packs, if it has many. A pack is joined only to as much again, so a byte moves seldom.
    pub(super) fn compact(&self, home: Home) -> Result<()> {
        let mut small = self.packs(home)?;
        small.retain(|pack| pack.text_bytes < PACK_TEXT_BYTES / 2);
        if small.len() > MOST_SMALL_PACKS {
            small.sort_by_key(|pack| pack.text_bytes);
            let mut sum = 0;
            let is_alike = |(index, pack): &(usize, &Pack)| {
                sum += pack.text_bytes;
                *index < MOST_SMALL_PACKS / 2 || (pack.text_bytes * 2 <= sum && sum <= PACK_TEXT_BYTES)
            };
            let joined = small.iter().enumerate().take_while(is_alike).count();
            self.rewrite(home, &small[..joined], &RoaringBitmap::new())?;
        }
        Ok(())
    }

    /// All that is due in the cluster. Gives the number of documents that went.
    pub(super) fn everything(&self) -> Result<u64> {
        self.resend()?;
        let outdated = "SELECT DISTINCT home FROM pack WHERE retired IS NULL AND (version < ?1 OR version > ?1)";
        self.homes(outdated, VERSION)?.into_iter().try_for_each(|home| self.renew(home))?;
        let (cutoff, mut dropped) = (unix_now() - self.grace(), 0);
        // No file has the first packs of a job that is still running.
        let untidy = "SELECT DISTINCT home FROM pack WHERE retired IS NULL AND untidy <= ? AND NOT EXISTS (
                          SELECT 1 FROM lineage(home) JOIN project ON project.id = member
                          JOIN job ON job.project = name WHERE lease IS NOT NULL)";
        for home in self.homes(untidy, cutoff)? {
            let held = self.record.run(async |connection| held_documents(connection, home).await)?;
            for pack in self.packs(home)?.into_iter().filter(|pack| pack.created <= cutoff) {
                let unheld = &pack.documents - &held;
                if unheld.len() * WASTED_SHARE >= pack.documents.len() && self.rewrite(home, &[pack], &unheld)? {
                    dropped += unheld.len();
                    self.forget(&unheld)?;
                }
            }
            let done =
                sql::query("UPDATE pack SET untidy = NULL WHERE home = ? AND untidy <= ?").bind(home).bind(cutoff);
            self.record.write(async |connection| done.execute(connection).await)?;
        }
        self.delete_retired(unix_now() - self.grace())?;
        self.cluster.collect_bundles(self.record, unix_now() - self.grace())?;
        crate::history::drop_unowned_logs(self.record)?;
        self.expunge_again()?;
        Ok(dropped)
    }

    /// Says whether it came first.
    pub(super) fn rewrite(&self, home: Home, old: &[Pack], unwanted: &RoaringBitmap) -> Result<bool> {
        let (cluster, index) = (self.cluster, self.cluster.search_index(self.record)?);
        let all = old.iter().map(|pack| &pack.documents).union();
        let (kept, dropped) = (&all - unwanted, &all & unwanted);
        let is_new = old.iter().any(|pack| !pack.is_current || pack.search_index != index);
        let source = Packed::new(cluster.clone(), self.record.clone()).with_packs(home, old);
        let new = self.pack_again((&source, self.record), (home, index), &kept, is_new)?;
        cluster.search.refresh(index)?;
        let outcome = self.record.write(async |connection| {
            let retire = "UPDATE pack SET retired = ? WHERE id IN (SELECT value FROM json_each(?)) AND retired IS NULL RETURNING untidy";
            let retire = sql::query_scalar::<Option<i64>>(retire).bind(unix_now()).bind(id_list(old.iter().map(|pack| pack.id)));
            let untidy = retire.fetch_all(&mut *connection).await?;
            let is_held = !dropped.is_empty() && !held_documents(connection, home).await?.is_disjoint(&dropped);
            if untidy.len() < old.len() || is_held {
                return Err(Error::NeedsRebuild);
            }
            for pack in &new {
                pack.record(connection, untidy.iter().copied().flatten().max()).await?;
            }
            next_generation(connection).await
        });
        if matches!(outcome, Err(Error::NeedsRebuild)) {
            return Ok(false);
        }
        outcome?;
        self.delete_entries(home, &dropped).map(|()| true)
    }

    pub(super) fn delete_entries(&self, home: Home, documents: &RoaringBitmap) -> Result<()> {
        if documents.is_empty() {
            return Ok(());
        }
        let (search, mut bulk) = (&self.cluster.search, Bulk::new(self.cluster.search_index(self.record)?));
        documents.iter().try_for_each(|document| bulk.change(search, (home, document), None))?;
        bulk.flush(search)
    }

    /// Drops the catalogue's rows for documents that have left their packs.
    pub(super) fn forget(&self, documents: &RoaringBitmap) -> Result<()> {
        self.record.write(async |connection| drop_unheld_documents(connection, &Vec::from_iter(documents)).await)
    }

    /// Copies documents into new packs of a home. `source` has their content, and the rows that say what they are.
    pub(super) fn pack_again(
        &self,
        source: (&dyn Holdings, &Database),
        (home, index): (Home, i64),
        documents: &RoaringBitmap,
        is_new: bool,
    ) -> Result<Vec<SentPack>> {
        let (mut sent, mut open) = (Vec::new(), None);
        self.copy_each(source, home, documents, |document, mut work| {
            let mut pack = open.take().map_or_else(|| OpenPack::new(home, index), Ok)?;
            pack.add(self.cluster, document, &mut work, is_new)?;
            if pack.is_full() {
                sent.push(pack.send(self.cluster)?)
            } else {
                open = Some(pack)
            }
            Ok(())
        })?;
        sent.extend(open.map(|pack| pack.send(self.cluster)).transpose()?);
        Ok(sent)
    }

    fn copy_each(
        &self,
        (content, rows): (&dyn Holdings, &Database),
        home: Home,
        documents: &RoaringBitmap,
        mut take: impl FnMut(DocumentId, Work) -> Result<()>,
    ) -> Result<()> {
        let query = "SELECT document.id, blob, hash, language FROM json_each(?) JOIN document ON document.id = value
                     JOIN blob ON blob.id = blob ORDER BY document.id";
        for (document, blob, hash, language) in
            rows.look_up::<(u32, u32, Vec<u8>, String)>(query, &[&id_list(documents)])?
        {
            let (bytes, document) = (content.bytes((home, document), blob)?, DocumentId(document));
            take(document, *Work::of_stored(self.analyse, (document, blob), (&hash, &language), &bytes, true)?)?;
        }
        Ok(())
    }

    /// Sends OpenSearch the packs that its index lacks.
    pub(super) fn resend(&self) -> Result<()> {
        let (search, index) = (&self.cluster.search, self.cluster.search_index(self.record)?);
        let homes = self.homes("SELECT DISTINCT home FROM pack WHERE retired IS NULL AND search_index < ?", index)?;
        for &home in &homes {
            let (mut unsent, mut bulk) = (self.packs(home)?, Bulk::new(index));
            unsent.retain(|pack| pack.search_index < index);
            let source = Packed::new(self.cluster.clone(), self.record.clone()).with_packs(home, &unsent);
            self.copy_each(
                (&source, self.record),
                home,
                &unsent.iter().map(|pack| &pack.documents).union(),
                |document, work| bulk.change(search, (home, document.0), Some(&search_terms::entry_of(&work.entries))),
            )?;
            bulk.flush(search)?;
            search.refresh(index)?;
            let sent = sql::query("UPDATE pack SET search_index = ? WHERE id IN (SELECT value FROM json_each(?))");
            let sent = sent.bind(index).bind(id_list(unsent.iter().map(|pack| pack.id)));
            self.record.write(async |connection| sent.execute(connection).await)?;
        }
        if homes.is_empty() { Ok(()) } else { self.record.write(next_generation) }
    }

    pub(super) fn delete_retired(&self, cutoff: i64) -> Result<()> {
        let query = "SELECT id, rows_key, terms_key FROM pack WHERE retired <= CAST(? AS BIGINT)";
        for (id, rows, terms) in self.record.look_up::<(i64, String, String)>(query, &[&cutoff.to_string()])? {
            [rows, terms].iter().try_for_each(|key| self.cluster.objects.delete(&object_key(key)))?;
            self.record.write(async |connection| {
                sql::query("DELETE FROM pack WHERE id = ?").bind(id).execute(connection).await
            })?;
        }
        Ok(())
    }

    /// Deletes what dead workers have left. It lists every object, so it is done seldom.
    pub(super) fn delete_orphans(&self) -> Result<()> {
        let mut objects = self.cluster.objects.list("packs")?;
        let named: Vec<(String, String)> = self.record.look_up("SELECT rows_key, terms_key FROM pack", &[])?;
        let named = rustc_hash::FxHashSet::from_iter(named.iter().flat_map(|(rows, terms)| [rows, terms]));
        objects.retain(|(key, written)| {
            *written < unix_now() - self.grace().max(LEAST_ORPHAN_SECONDS) && !named.contains(key)
        });
        objects.iter().try_for_each(|(key, _)| self.cluster.objects.delete(&object_key(key)))
    }
}
