//! Finds the pack that holds a document, and reads it through the node's cache.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::Cluster;
use super::pack::{Rows, unbundle_terms, write_durably};
use crate::codec::unpack_bitmap;
use crate::database::Database;
use crate::derived::VERSION;
use crate::error::damaged;
use crate::holdings::{Address, Holdings, Home, StoredText};
use crate::sql::{self, Connection};
use crate::text_index::{OpenSegments, Segment};
use crate::{Condition, Error, Result};

/// A pack, as the catalogue knows it.
#[derive(Clone)]
pub(super) struct Pack {
    pub(super) id: i64,
    pub(super) documents: RoaringBitmap,
    pub(super) rows_key: String,
    pub(super) terms_key: String,
    pub(super) text_bytes: i64,
    /// Whether this release has made its facts and terms.
    pub(super) is_current: bool,
    pub(super) search_index: i64,
    pub(super) created: i64,
}

/// Those of a home that are in use, oldest first.
pub(super) async fn packs_of(connection: &mut Connection, home: Home) -> Result<Vec<Pack>> {
    let query = "SELECT id, documents, rows_key, terms_key, text_bytes, version = ?, search_index, created FROM pack
                 WHERE home = ? AND retired IS NULL ORDER BY id";
    let pack = |(id, documents, rows_key, terms_key, text_bytes, is_current, search_index, created): (
        _,
        Vec<u8>,
        _,
        _,
        _,
        _,
        _,
        _,
    )| {
        Ok(Pack {
            id,
            documents: unpack_bitmap(&documents)?,
            rows_key,
            terms_key,
            text_bytes,
            is_current,
            search_index,
            created,
        })
    };
    sql::query_as(query).bind(VERSION).bind(home).fetch_all(connection).await?.into_iter().map(pack).collect()
}

pub(super) fn object_key(key: &str) -> String {
    format!("packs/{key}")
}

impl Cluster {
    /// An object of a pack, held to its hash.
    pub(super) fn download(&self, key: &str) -> Result<Vec<u8>> {
        let bytes =
            self.objects.get(&object_key(key))?.ok_or_else(|| damaged(format!("the object {key} is missing")))?;
        let is_whole = blake3::hash(&bytes).to_hex().as_str() == key;
        is_whole.then_some(bytes).ok_or_else(|| damaged(format!("the object {key} does not match its hash")))
    }

    fn rows(&self, Pack { rows_key: key, .. }: &Pack) -> Result<Arc<Rows>> {
        self.open_rows.try_get_with(key, || {
            let fill = |entry: &std::path::Path| write_durably(&entry.join("rows"), &self.download(key)?);
            self.cache.with(key, fill, |entry| Rows::open(&entry.join("rows")).map(Arc::new))
        })
    }

    fn terms(&self, home: Home, Pack { terms_key: key, .. }: &Pack) -> Result<Arc<[Arc<Segment>]>> {
        self.open_terms.try_get_with(key, || {
            let fill = |entry: &std::path::Path| unbundle_terms(&self.download(key)?, entry);
            self.cache.with(key, fill, |entry| Ok(OpenSegments::default().current(entry, home)?.into()))
        })
    }
}

/// A cluster's holdings, as one state first finds each project's.
pub(crate) struct Packed {
    cluster: Arc<Cluster>,
    record: Arc<Database>,
    packs: Mutex<FxHashMap<Home, Arc<[Pack]>>>,
    /// The number of the OpenSearch index, and the homes that it has yet to be told of.
    search_index: Mutex<Option<(i64, Arc<[Home]>)>>,
}

impl Packed {
    pub(crate) fn new(cluster: Arc<Cluster>, record: Arc<Database>) -> Self {
        Self { cluster, record, packs: Mutex::default(), search_index: Mutex::default() }
    }

    pub(super) fn with_packs(self, home: Home, packs: &[Pack]) -> Self {
        self.packs.lock().insert(home, packs.into());
        self
    }

    fn packs(&self, home: Home) -> Result<Arc<[Pack]>> {
        if let Some(known) = self.packs.lock().get(&home) {
            return Ok(known.clone());
        }
        let packs = self.record.run(async |connection| packs_of(connection, home).await)?;
        Ok(self.packs.lock().entry(home).or_insert(packs.into()).clone())
    }

    /// `None` if no pack has the document.
    fn read<T>(
        &self,
        (home, document): (Home, u32),
        read: impl FnOnce(&Pack, &Rows) -> Result<T>,
    ) -> Result<Option<T>> {
        let packs = self.packs(home)?;
        let pack = packs.iter().rfind(|pack| pack.documents.contains(document));
        pack.map(|pack| read(pack, &*self.cluster.rows(pack)?)).transpose()
    }

    fn search_index(&self) -> Result<(i64, Arc<[Home]>)> {
        if let Some(known) = self.search_index.lock().clone() {
            return Ok(known);
        }
        let found = self.record.read(async |connection| {
            let number =
                sql::query_scalar::<i64>("SELECT number FROM search_index").fetch_one(&mut *connection).await?;
            let unsent = sql::query_scalar("SELECT DISTINCT home FROM pack WHERE retired IS NULL AND search_index < ?");
            Ok((number, unsent.bind(number).fetch_all(connection).await?.into()))
        })?;
        Ok(self.search_index.lock().insert(found).clone())
    }
}

impl Holdings for Packed {
    fn frames(&self, wanted: &[Address]) -> Result<Vec<Option<StoredText>>> {
        let frame = |own: &Address| self.read(own.owner, |_, rows| Ok(rows.frames(own.row..own.row + 1)?.pop()));
        wanted.iter().map(|own| Ok(frame(own)?.flatten())).collect()
    }

    fn frames_in(&self, owner: (Home, u32), wanted: Range<i64>) -> Result<Vec<Vec<u8>>> {
        Ok(self.read(owner, |_, rows| rows.frames(wanted))?.into_iter().flatten().map(|(_, zstd)| zstd).collect())
    }

    fn facts(&self, wanted: &[Address]) -> Result<Vec<Option<Vec<u8>>>> {
        let facts = |own: &Address| {
            self.read(
                own.owner,
                |pack, rows| if pack.is_current { rows.facts(own.row) } else { Err(Error::NeedsRebuild) },
            )
        };
        wanted.iter().map(|own| Ok(facts(own)?.flatten())).collect()
    }

    fn segments(&self, home: Home) -> Result<Arc<[Arc<Segment>]>> {
        let terms =
            |pack: &Pack| if pack.is_current { self.cluster.terms(home, pack) } else { Err(Error::NeedsRebuild) };
        Ok(self.packs(home)?.iter().map(terms).collect::<Result<Vec<_>>>()?.concat().into())
    }

    /// While OpenSearch is being filled again, a project that it lacks may meet any condition.
    fn homes_meeting(&self, condition: &Condition) -> Result<Option<FxHashMap<Home, u64>>> {
        let (number, unsent) = self.search_index()?;
        let Some(mut homes) = self.cluster.search.homes_meeting(number, condition)? else { return Ok(None) };
        unsent.iter().for_each(|&home| _ = homes.entry(home).or_insert(1));
        Ok(Some(homes))
    }

    fn note_damage(&self, error: Error) -> Error {
        error
    }
}
