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
use crate::database::{Database, next_id};
use crate::derived::Part;
use crate::identities::Hash;
use crate::{DocumentId, Error, Result, Summary, text_index};

/// No row has this id.
const PURGED_DOCUMENT: DocumentId = DocumentId(0);

/// The blobs and documents that this run has met.
#[derive(Default)]
pub(super) struct Known {
    blobs: FxHashMap<Hash, u32>,
    documents: FxHashMap<(u32, Language), DocumentId>,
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

        let held: RoaringBitmap = self.documents.keys().map(|(blob, _)| *blob).collect();
        self.blobs.retain(|_, blob| held.contains(*blob));
    }

    /// `stored` has the record's documents of this content, each after its blob.
    fn identify(&mut self, hash: Hash, language: Language, stored: &[(u32, u32, String)]) -> (u32, DocumentId) {
        let take = |next: &mut u32| std::mem::replace(next, *next + 1);
        let in_language = stored.iter().find(|row| stored_language(&row.2) == language);
        let stored_blob = in_language.or(stored.first()).map(|row| row.0);
        let blob = *self.blobs.entry(hash).or_insert_with(|| stored_blob.unwrap_or_else(|| take(&mut self.next_blob)));
        let new = || DocumentId(in_language.map_or_else(|| take(&mut self.next_document), |row| row.1));
        (blob, *self.documents.entry((blob, language)).or_insert_with(new))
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
        const QUERY: &str = "SELECT blob.id, document.id, language FROM blob JOIN document ON blob = blob.id
                             WHERE substr(hash, 1, 6) = substr(unhex(?1), 1, 6) AND hash = unhex(?1)";
        let hash = blake3::hash(bytes);
        let (stored, hash) = (self.record.look_up(QUERY, &[&hash.to_hex()])?, *hash.as_bytes());
        let mut known = self.known();
        if known.purged.contains(&hash[..]) {
            return Ok(Prepared { document: PURGED_DOCUMENT, work: None });
        }
        let (blob, document) = known.identify(hash, language, &stored);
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
        const QUERY: &str =
            "SELECT blob, hash, language FROM document JOIN blob ON blob.id = blob WHERE document.id = ?";
        let stored: Option<(u32, Vec<u8>, String)> = self.record.look_up(QUERY, &[&document.0.to_string()])?.pop();
        let (blob, hash, language) =
            stored.ok_or_else(|| Error::Damaged(format!("document {} is missing", document.0)))?;
        let language = stored_language(&language);
        if !self.known().claimed.insert(document.0) {
            return Ok(Prepared { document, work: None });
        }
        let bytes = self.record.run(async |connection| blob_bytes(connection, blob).await)?;
        if blake3::hash(&bytes) != hash[..] {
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
