//! Turns a file's bytes into everything that is stored about it. This is the costly part, and runs on many threads.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use refscope_syntax::{Facts, Language, Text};
use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};
use sqlx::SqliteConnection;
use tantivy::TantivyDocument;

use crate::catalog::{blob_bytes, stored_language};
use crate::codec::{compress, pack, row_id};
use crate::database::{Database, next_id, unpack_rows};
use crate::derived::Part;
use crate::{DocumentId, Error, Result, Summary, text_index};

type Hash = [u8; 32];

/// No row has this id.
const PURGED_DOCUMENT: DocumentId = DocumentId(0);

/// The blobs and documents of the record, with those that this run has claimed.
#[derive(Default)]
pub(super) struct Known {
    blobs: FxHashMap<Hash, u32>,
    documents: FxHashMap<(u32, Language), DocumentId>,
    pub(super) identities: FxHashMap<DocumentId, (Hash, Language)>,
    /// Documents that are indexed, or that some thread is preparing.
    claimed: RoaringBitmap,
    purged: FxHashSet<Vec<u8>>,
    next_blob: u32,
    next_document: u32,
    /// The first ids of this run.
    first_new_blob: u32,
    pub(super) first_new_document: u32,
}

impl Known {
    pub(super) async fn load(connection: &mut SqliteConnection, indexed: RoaringBitmap) -> Result<Self> {
        let mut known = Self { claimed: indexed, ..Self::default() };
        let mut languages = FxHashMap::default();
        let mut last = 0;
        loop {
            let query = sqlx::query_scalar(
                "SELECT json_group_array(json_array(id, blob, hex(hash), language)) FROM (
                     SELECT document.id, blob, hash, language FROM document JOIN blob ON blob.id = blob
                     WHERE document.id > ? ORDER BY document.id LIMIT 8192)",
            );
            let rows: Vec<(u32, u32, String, String)> =
                unpack_rows(query.bind(last).fetch_one(&mut *connection).await?)?;
            let Some(highest) = rows.iter().map(|row| row.0).max() else { break };
            last = highest;
            for (id, blob, hash, language) in rows {
                let hash =
                    blake3::Hash::from_hex(hash).map_err(|_| Error::Damaged(format!("blob {blob} has a bad hash")))?;
                let hash = *hash.as_bytes();
                let language = *languages.entry(language).or_insert_with_key(|name| stored_language(name));
                known.blobs.insert(hash, blob);
                known.documents.insert((blob, language), DocumentId(id));
                known.identities.insert(DocumentId(id), (hash, language));
            }
        }
        known
            .purged
            .extend(sqlx::query_scalar::<_, Vec<u8>>("SELECT hash FROM purge").fetch_all(&mut *connection).await?);
        known.next_blob = next_id(connection, "blob").await?;
        known.next_document = next_id(connection, "document").await?;
        (known.first_new_blob, known.first_new_document) = (known.next_blob, known.next_document);
        Ok(known)
    }

    /// Forgets documents that are leaving the record, and the blobs that leave with them.
    pub(super) fn remove(&mut self, documents: &RoaringBitmap) {
        self.claimed -= documents;
        self.documents.retain(|_, document| !documents.contains(document.0));
        self.identities.retain(|document, _| !documents.contains(document.0));
        let held: RoaringBitmap = self.documents.keys().map(|(blob, _)| *blob).collect();
        self.blobs.retain(|_, blob| held.contains(*blob));
    }

    fn identify(&mut self, hash: Hash, language: Language) -> (u32, DocumentId) {
        let take = |next: &mut u32| std::mem::replace(next, *next + 1);
        let blob = *self.blobs.entry(hash).or_insert_with(|| take(&mut self.next_blob));
        let document = self.documents.entry((blob, language));
        let document = *document.or_insert_with(|| DocumentId(take(&mut self.next_document)));
        self.identities.insert(document, (hash, language));
        (blob, document)
    }
}

/// Prepares files for a [`Writer`](super::Writer), from any thread.
#[derive(Clone)]
pub struct Preparer {
    pub(super) known: Arc<Mutex<Known>>,
    pub(super) record: Arc<Database>,
    pub(super) analyse: fn(Language, &Text) -> Facts,
}

/// A file that is ready to be written. Each must reach the writer: its copies rely on it.
#[must_use]
pub struct Prepared {
    pub(super) document: DocumentId,
    /// `None` if the document is indexed already.
    pub(crate) work: Option<Box<Work>>,
}

pub(crate) struct Work {
    pub(super) language: Language,
    pub(super) blob: u32,
    pub(super) new_blob: Option<NewBlob>,
    pub(super) facts: Vec<(i64, Vec<u8>)>,
    pub(super) entries: Vec<TantivyDocument>,
    pub(super) text_bytes: usize,
    shortfall: Option<String>,
}

pub(super) struct NewBlob {
    pub(super) hash: Hash,
    pub(super) lines: u32,
    pub(super) text_frames: u32,
    /// Row, first line and compressed bytes.
    pub(super) frames: Vec<(i64, u32, Vec<u8>)>,
}

impl Prepared {
    /// Whether the content was once purged. It is not stored: [`Content::purged`](crate::Content::purged) stands for it.
    pub fn is_purged(&self) -> bool {
        self.document == PURGED_DOCUMENT
    }

    /// Why this analysis may have missed definitions.
    pub fn shortfall(&self) -> Option<&str> {
        self.work.as_ref()?.shortfall.as_deref()
    }
}

impl Preparer {
    pub(super) fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock()
    }

    /// Analyses a file in the language that `choose` gives, unless its content is indexed already.
    pub fn prepare(&self, bytes: &[u8], choose: impl FnOnce(&Text) -> Language) -> Result<Prepared> {
        let text = Text::decode(bytes);
        let language = if text.is_binary() { Language::BINARY } else { choose(&text) };
        let hash = *blake3::hash(bytes).as_bytes();
        let mut known = self.known();
        if known.purged.contains(&hash[..]) {
            return Ok(Prepared { document: PURGED_DOCUMENT, work: None });
        }
        let (blob, document) = known.identify(hash, language);
        let (is_ours, is_new_blob) = (known.claimed.insert(document.0), blob >= known.first_new_blob);
        drop(known);
        if !is_ours {
            return Ok(Prepared { document, work: None });
        }
        let mut work = Work::analyse(self, document, blob, language, &text)?;
        if is_new_blob {
            let frames = text.frames().iter().zip(0..).map(|(span, number)| {
                Ok((row_id(blob, number), span.lines.start, compress(&bytes[span.bytes.clone()])?))
            });
            let text_frames = if text.as_str().is_empty() { 0 } else { text.frames().len() as u32 };
            let frames = frames.collect::<Result<_>>()?;
            work.new_blob = Some(NewBlob { hash, lines: text.line_count(), text_frames, frames });
        }
        Ok(Prepared { document, work: Some(work) })
    }

    /// Analyses one of [`Writer::stale_documents`](super::Writer::stale_documents) again, from the record's text.
    pub fn restore(&self, document: DocumentId) -> Result<Prepared> {
        let mut known = self.known();
        let identity = known.identities.get(&document).copied();
        let (hash, language) = identity.ok_or_else(|| Error::Damaged(format!("document {} is missing", document.0)))?;
        let (blob, is_ours) = (known.blobs[&hash], known.claimed.insert(document.0));
        drop(known);
        if !is_ours {
            return Ok(Prepared { document, work: None });
        }
        let bytes = self.record.run(async |connection| blob_bytes(connection, blob).await)?;
        if blake3::hash(&bytes) != hash {
            return Err(Error::Damaged(format!("the text of blob {blob} does not match its hash")));
        }
        Ok(Prepared { document, work: Some(Work::analyse(self, document, blob, language, &Text::decode(&bytes))?) })
    }
}

impl Work {
    fn analyse(
        preparer: &Preparer,
        document: DocumentId,
        blob: u32,
        language: Language,
        text: &Text,
    ) -> Result<Box<Self>> {
        let facts = (preparer.analyse)(language, text);
        let entries = text_index::entries(document, language, text, &facts);
        let summary = Summary {
            first_lines: text.frames().iter().map(|span| span.lines.start).collect(),
            names_before: facts.frames.iter().map(|frame| frame.names_before).collect(),
            includes: facts.includes,
            has_replacements: text.has_replacements(),
            shortfall: facts.shortfall.map(|shortfall| shortfall.to_string()),
        };
        let mut rows = vec![
            (Part::Summary.row(document), pack(&summary)?),
            (Part::Outline.row(document), pack(&facts.outline)?),
            (Part::Units.row(document), pack(&facts.units)?),
        ];
        for (frame, number) in facts.frames.iter().zip(0..) {
            rows.push((Part::Frame(number).row(document), pack(frame)?));
        }
        let (text_bytes, shortfall) = (text.as_str().len(), summary.shortfall);
        Ok(Box::new(Self { language, blob, new_blob: None, facts: rows, entries, text_bytes, shortfall }))
    }
}
