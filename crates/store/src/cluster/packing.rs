//! Gathers documents into a new pack, and sends it to the object store and to OpenSearch.

use roaring::RoaringBitmap;
use tantivy::directory::RamDirectory;

use super::pack::{NewRows, bundle_terms};
use super::packs::object_key;
use super::search::Bulk;
use super::{Cluster, search_terms};
use crate::codec::pack_bitmap;
use crate::database::{Database, unix_now};
use crate::derived::VERSION;
use crate::generation::next_generation;
use crate::holdings::Home;
use crate::sql::{self, Connection};
use crate::write::Work;
use crate::{DocumentId, Result, text_index};

/// A node fetches a whole pack to show one file of it, and a search opens each pack of a project.
pub(super) const PACK_TEXT_BYTES: i64 = 32 << 20;

pub(super) struct OpenPack {
    home: Home,
    rows: NewRows,
    terms: text_index::Writer,
    bulk: Bulk,
    documents: RoaringBitmap,
    text_bytes: i64,
    term_files: RamDirectory,
}

/// A pack that the services have, and the catalogue does not yet.
pub(super) struct SentPack {
    home: Home,
    pub(super) documents: RoaringBitmap,
    keys: [String; 2],
    text_bytes: i64,
    search_index: i64,
}

impl OpenPack {
    pub(super) fn new(home: Home, search_index: i64) -> Result<Self> {
        let term_files = RamDirectory::create();
        Ok(Self {
            home,
            rows: NewRows::default(),
            terms: text_index::Writer::in_memory(&term_files)?,
            bulk: Bulk::new(search_index),
            documents: RoaringBitmap::new(),
            text_bytes: 0,
            term_files,
        })
    }

    pub(super) fn is_full(&self) -> bool {
        self.text_bytes >= PACK_TEXT_BYTES
    }

    /// Takes what it stores out of `work`. `is_new` is false for a document that OpenSearch has already.
    pub(super) fn add(&mut self, cluster: &Cluster, document: DocumentId, work: &mut Work, is_new: bool) -> Result<()> {
        if is_new {
            let fields = search_terms::entry_of(&work.entries);
            self.bulk.change(&cluster.search, (self.home, document.0), Some(&fields))?;
        }
        let mut stored_bytes = 0;
        for (row, first_line, zstd) in work.new_blob.iter_mut().flat_map(|blob| std::mem::take(&mut blob.frames)) {
            self.rows.add_frame(row, first_line, &zstd);
            stored_bytes += zstd.len();
        }
        std::mem::take(&mut work.facts).iter().for_each(|(row, zstd)| self.rows.add_facts(*row, zstd));
        self.terms.add(document, &std::mem::take(&mut work.entries))?;
        self.documents.insert(document.0);
        // A binary file has no text.
        self.text_bytes += work.text_bytes.max(stored_bytes) as i64;
        Ok(())
    }

    /// OpenSearch must still be refreshed.
    pub(super) fn send(mut self, cluster: &Cluster) -> Result<SentPack> {
        self.bulk.flush(&cluster.search)?;
        self.terms.commit()?;
        self.terms.close()?;
        let upload = |bytes: Vec<u8>| {
            let key = blake3::hash(&bytes).to_hex().to_string();
            cluster.objects.put(&object_key(&key), bytes).map(|()| key)
        };
        let terms_key = upload(bundle_terms(&self.term_files)?)?;
        let keys = [upload(self.rows.finish(&terms_key)?)?, terms_key];
        Ok(SentPack {
            home: self.home,
            documents: self.documents,
            keys,
            text_bytes: self.text_bytes,
            search_index: self.bulk.index,
        })
    }
}

impl SentPack {
    /// `untidy` says from when on it may hold documents that no file has.
    pub(super) async fn record(&self, connection: &mut Connection, untidy: Option<i64>) -> Result<()> {
        let insert = "INSERT INTO pack (home, documents, rows_key, terms_key, text_bytes, version, search_index, created, untidy)
                      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let insert = sql::query(insert)
            .bind(self.home)
            .bind(pack_bitmap(&self.documents)?)
            .bind(&self.keys[0])
            .bind(&self.keys[1]);
        insert
            .bind(self.text_bytes)
            .bind(VERSION)
            .bind(self.search_index)
            .bind(unix_now())
            .bind(untidy)
            .execute(connection)
            .await?;
        Ok(())
    }
}

impl Cluster {
    /// The number of the OpenSearch index. If that is missing a new one is made, which every pack is then sent to.
    pub(super) fn search_index(&self, record: &Database) -> Result<i64> {
        let (number,): (i64,) = record.look_up("SELECT number FROM search_index", &[])?[0];
        if number > 0 && self.search.has_index(number)? {
            return Ok(number);
        }
        self.replace_search_index(record, number)
    }

    pub(super) fn replace_search_index(&self, record: &Database, old: i64) -> Result<i64> {
        if old > 0 {
            tracing::warn!(
                "OpenSearch's index is being built again; until then searches read more projects than they need"
            );
        }
        self.search.create_index(old + 1)?;
        record.write(async |connection| {
            sql::query("UPDATE search_index SET number = greatest(number, ?)")
                .bind(old + 1)
                .execute(&mut *connection)
                .await?;
            next_generation(connection).await
        })?;
        self.search.delete_index(old).map(|()| old + 1)
    }
}
