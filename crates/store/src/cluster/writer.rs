//! Adds a project's documents to a cluster.

use std::sync::Arc;
use std::time::Duration;

use roaring::{MultiOps, RoaringBitmap};

use super::Cluster;
use super::packing::OpenPack;
use super::packs::packs_of;
use super::purging::purged_documents;
use super::tidy::Tidying;
use crate::database::{Database, unix_now};
use crate::generation::purge_count;
use crate::holdings::Home;
use crate::sql::{self, Connection};
use crate::write::{Batch, Destination, Known, Preparer, Work, project_row};
use crate::{DocumentId, Error, NewSnapshot, Result, Store};

/// Without a project, it can only rename, remove, collect and purge.
pub(crate) struct PackWriter {
    store: Store,
    cluster: Arc<Cluster>,
    preparer: Preparer,
    home: Option<Home>,
    indexed: RoaringBitmap,
    purges: i64,
    pack: Option<OpenPack>,
    /// The catalogue's rows for that pack.
    batch: Batch,
    search_index: Option<i64>,
}

impl PackWriter {
    pub(crate) fn open(store: Store, cluster: Arc<Cluster>, preparer: Preparer) -> Result<Self> {
        let (home, indexed, purges) = match store.project.as_deref() {
            None => (None, RoaringBitmap::new(), 0),
            Some(name) => store.record.write(async |connection| {
                let project = project_row(connection, name).await?;
                let home = home_of(connection, project).await?;
                let indexed = packed_documents(connection, home).await?;
                *preparer.known() = Known::of_home(connection, indexed.clone()).await?;
                Ok((Some(home), indexed, purge_count(connection).await?))
            })?,
        };
        Ok(Self {
            store,
            cluster,
            preparer,
            home,
            indexed,
            purges,
            pack: None,
            batch: Batch::default(),
            search_index: None,
        })
    }

    fn tidying(&self) -> Tidying<'_> {
        Tidying { cluster: &self.cluster, record: &self.store.record, analyse: self.preparer.analyser() }
    }
}

async fn home_of(connection: &mut Connection, project: u32) -> Result<Home> {
    sql::query_scalar("SELECT home_of(?)").bind(project).fetch_one(connection).await
}

/// Less those that a purge has yet to take out, which must not be published again.
async fn packed_documents(connection: &mut Connection, home: Home) -> Result<RoaringBitmap> {
    let packed = packs_of(connection, home).await?.into_iter().map(|pack| pack.documents).union();
    Ok(packed - purged_documents(connection).await?)
}

/// A collection or a purge waits for no writer, so a publication checks that it has not been overtaken.
pub(crate) async fn require_packed(connection: &mut Connection, project: u32, snapshot: &NewSnapshot) -> Result<()> {
    if !connection.is_postgres() {
        return Ok(());
    }
    let home = home_of(connection, project).await?;
    let packed = packed_documents(connection, home).await?;
    let mut documents = snapshot.files.iter().filter_map(|file| file.content.document());
    if documents.all(|document| packed.contains(document.0)) { Ok(()) } else { Err(Error::NeedsRebuild) }
}

impl Destination for PackWriter {
    fn holds(&self, document: DocumentId) -> bool {
        self.home.is_none() || self.indexed.contains(document.0)
    }

    fn add(&mut self, document: DocumentId, mut work: Work) -> Result<()> {
        let home = self.home.ok_or_else(|| Error::Setting("in a cluster only `refscope work` indexes".to_owned()))?;
        let index = self.search_index.map_or_else(|| self.cluster.search_index(&self.store.record), Ok)?;
        self.search_index = Some(index);
        let pack = self.pack.take().map_or_else(|| OpenPack::new(home, index), Ok)?;
        let pack = self.pack.insert(pack);
        pack.add(&self.cluster, document, &mut work, true)?;
        self.batch.push(document, work);
        if pack.is_full() { self.commit() } else { Ok(()) }
    }

    fn commit(&mut self) -> Result<()> {
        let Some((pack, index)) = self.pack.take().zip(self.search_index) else { return Ok(()) };
        let (pack, mut batch) = (pack.send(&self.cluster)?, std::mem::take(&mut self.batch));
        self.cluster.search.refresh(index)?;
        self.store.record.write(async |connection| {
            // It may hold what has been purged since it was read.
            if purge_count(connection).await? != self.purges {
                return Err(Error::NeedsRebuild);
            }
            batch.write_identities(connection).await?;
            // If this run dies, no file ever has these documents.
            pack.record(connection, Some(unix_now())).await
        })?;
        self.indexed |= pack.documents;
        Ok(())
    }

    /// Packs of an earlier release are made again here, from their own text, so none is left to the caller.
    fn stale_documents(&self) -> Result<[Vec<(u64, DocumentId)>; 2]> {
        self.home.map(|home| self.tidying().renew(home)).transpose()?;
        Ok(Default::default())
    }

    fn stamps(&self) -> &Database {
        &self.store.record
    }

    fn least_retention(&self) -> Duration {
        self.cluster.settings.grace
    }

    fn may_collect(&self) -> bool {
        self.home.is_none()
    }

    fn sweep(&mut self, _: bool) -> Result<u64> {
        match self.home {
            Some(home) => self.tidying().compact(home).map(|()| 0),
            None => self.tidying().everything(),
        }
    }

    fn scrub(&mut self) -> Result<bool> {
        if self.home.is_some() { Ok(false) } else { self.tidying().finish_purges().map(|()| true) }
    }
}
