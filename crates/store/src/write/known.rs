//! Gives each content, and each reading of it as a language, its id.

use std::ops::Range;

use refscope_syntax::{Decoding, ReadAs};
use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::database::{Database, next_ids};
use crate::identities::Hash;
use crate::sql::{self, Connection};
use crate::{DocumentId, Result};

/// A push takes this many ids from a cluster at first, and a long run twice as many each time.
const FEWEST_IDS: u32 = 8;

/// The blobs and documents that this run has met.
#[derive(Default)]
pub(crate) struct Known {
    /// A blob has the lines and frames of one decoding, so content that is decoded in two ways is stored twice.
    blobs: FxHashMap<(Hash, Decoding), u32>,
    documents: FxHashMap<(u32, ReadAs), DocumentId>,
    /// Documents that are indexed, or that some thread is preparing.
    pub(super) claimed: RoaringBitmap,
    pub(super) purged: FxHashSet<Vec<u8>>,
    free_blobs: Range<u32>,
    free_documents: Range<u32>,
    ids_taken: u32,
    /// The first ids of this run. In a cluster they are 0, since every pack has its own copy of a text.
    pub(super) first_new_blob: u32,
    pub(super) first_new_document: u32,
}

impl Known {
    async fn with_purged(connection: &mut Connection, claimed: RoaringBitmap) -> Result<Self> {
        let purged = sql::query_scalar("SELECT hash FROM purge").fetch_all(connection).await?;
        Ok(Self { claimed, purged: purged.into_iter().collect(), ..Self::default() })
    }

    /// For the one writer of a data directory, who has all the ids to come.
    pub(super) async fn load(connection: &mut Connection, indexed: RoaringBitmap) -> Result<Self> {
        let mut known = Self::with_purged(connection, indexed).await?;
        known.first_new_blob = next_ids(connection, "blob", 0).await?;
        known.first_new_document = next_ids(connection, "document", 0).await?;
        (known.free_blobs, known.free_documents) = (known.first_new_blob..u32::MAX, known.first_new_document..u32::MAX);
        Ok(known)
    }

    /// For a job that adds to these packed documents. They are read at once, so that no file costs a round trip.
    #[cfg(feature = "cluster")]
    pub(crate) async fn of_home(connection: &mut Connection, packed: RoaringBitmap) -> Result<Self> {
        let query = "SELECT document.id, blob, hash, language FROM json_each(?)
                     JOIN document ON document.id = value JOIN blob ON blob.id = blob";
        let query = sql::query_as::<(u32, u32, Vec<u8>, String)>(query).bind(crate::database::id_list(&packed));
        let mut known = Self::with_purged(connection, packed).await?;
        for (document, blob, hash, language) in query.fetch_all(connection).await? {
            let read_as = ReadAs::from_stored(&language);
            known.blobs.insert((hash[..].try_into().map_err(crate::error::damaged)?, read_as.decoding), blob);
            known.documents.insert((blob, read_as), DocumentId(document));
        }
        Ok(known)
    }

    /// Forgets documents that are leaving the record, and the blobs that leave with them.
    pub(super) fn remove(&mut self, documents: &RoaringBitmap) {
        self.claimed -= documents;
        self.documents.retain(|_, document| !documents.contains(document.0));

        let held: RoaringBitmap = self.documents.keys().map(|(blob, _)| *blob).collect();
        self.blobs.retain(|_, blob| held.contains(*blob));
    }

    /// `stored` has the record's documents of this content, each after its blob.
    pub(super) fn identify(
        &mut self,
        record: &Database,
        (hash, read_as): (Hash, ReadAs),
        stored: &[(u32, u32, String)],
    ) -> Result<(u32, DocumentId)> {
        let in_language = stored.iter().find(|row| ReadAs::from_stored(&row.2) == read_as);
        let decoded_alike = || stored.iter().find(|row| ReadAs::from_stored(&row.2).decoding == read_as.decoding);
        let blob =
            self.blobs.get(&(hash, read_as.decoding)).copied().or(in_language.or_else(decoded_alike).map(|row| row.0));
        let document = blob.and_then(|blob| self.documents.get(&(blob, read_as))).map(|document| document.0);
        let document = document.or(in_language.map(|row| row.1));
        if document.is_none() && (self.free_blobs.is_empty() || self.free_documents.is_empty()) {
            self.take_ids(record)?;
        }
        let take = |free: &mut Range<u32>| free.next().expect("ids were taken above");
        let blob = blob.unwrap_or_else(|| take(&mut self.free_blobs));
        let document = DocumentId(document.unwrap_or_else(|| take(&mut self.free_documents)));
        self.blobs.insert((hash, read_as.decoding), blob);
        self.documents.insert((blob, read_as), document);
        Ok((blob, document))
    }

    fn take_ids(&mut self, record: &Database) -> Result<()> {
        let count = self.ids_taken.max(FEWEST_IDS);
        let (blob, document) = record.write(async |connection| {
            Ok((next_ids(connection, "blob", count).await?, next_ids(connection, "document", count).await?))
        })?;
        (self.free_blobs, self.free_documents) = (blob..blob + count, document..document + count);
        self.ids_taken += count;
        Ok(())
    }
}
