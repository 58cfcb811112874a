//! Turns a file's bytes into everything that is stored about it. This is the costly part, and runs on many threads.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use refscope_syntax::{Facts, Language, ReadAs, Text};

use super::Known;
use crate::catalog::blob_bytes;
use crate::codec::{compress, pack, row_id};
use crate::database::Database;
use crate::derived::Part;
use crate::identities::Hash;
use crate::text_index::Entries;
use crate::{DocumentId, Error, Result, Summary};

/// No row has this id.
const PURGED_DOCUMENT: DocumentId = DocumentId(0);

pub(crate) type Analyser = fn(Language, &Text) -> Facts;

/// Prepares files for a [`Writer`](super::Writer), from any thread.
#[derive(Clone)]
pub struct Preparer {
    known: Arc<Mutex<Known>>,
    record: Arc<Database>,
    pub(super) analyse: Arc<Mutex<Analyser>>,
}

/// A file that is ready to be written. Each must reach the writer: its copies rely on it.
#[must_use]
pub struct Prepared {
    pub(super) document: DocumentId,
    /// `None` if the document is indexed already.
    pub(crate) work: Option<Box<Work>>,
}

pub(crate) struct Work {
    pub(super) read_as: ReadAs,
    pub(super) blob: u32,
    pub(crate) new_blob: Option<NewBlob>,
    pub(crate) facts: Vec<(i64, Vec<u8>)>,
    pub(crate) entries: Entries,
    pub(crate) text_bytes: usize,
    shortfall: Option<String>,
}

pub(crate) struct NewBlob {
    pub(super) hash: Hash,
    pub(super) lines: u32,
    pub(super) text_frames: u32,
    /// Row, first line and compressed bytes.
    pub(crate) frames: Vec<(i64, u32, Vec<u8>)>,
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
    pub(super) fn new(record: Arc<Database>) -> Self {
        Self { known: Arc::default(), record, analyse: Arc::new(Mutex::new(refscope_syntax::analyse)) }
    }

    pub(crate) fn analyser(&self) -> Analyser {
        *self.analyse.lock()
    }

    pub(crate) fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock()
    }

    /// Analyses a file in the language that `choose` gives, unless its content is indexed already.
    pub fn prepare(&self, bytes: &[u8], choose: impl FnOnce(&Text) -> Language) -> Result<Prepared> {
        let text = Text::decode(bytes);
        let language = if text.is_binary() { Language::BINARY } else { choose(&text) };
        self.prepare_text(bytes, &text, language.into())
    }

    /// Whether this content was once purged.
    pub fn is_purged(&self, bytes: &[u8]) -> bool {
        let has_purges = !self.known().purged.is_empty();
        let hash = has_purges.then(|| blake3::hash(bytes));
        hash.is_some_and(|hash| self.known().purged.contains(&hash.as_bytes()[..]))
    }

    /// As [`Self::prepare`], given the `text` that the decoding of `read_as` makes of the bytes.
    pub fn prepare_text(&self, bytes: &[u8], text: &Text, read_as: ReadAs) -> Result<Prepared> {
        const QUERY: &str = "SELECT blob.id, document.id, language FROM blob JOIN document ON blob = blob.id
                             WHERE substr(hash, 1, 6) = substr(unhex(?1), 1, 6) AND hash = unhex(?1)";
        let hash = blake3::hash(bytes);
        // A cluster's projects share no documents, and a job has read those of its own.
        let stored =
            if self.record.is_shared() { Vec::new() } else { self.record.look_up(QUERY, &[&hash.to_hex()])? };
        let (mut known, hash) = (self.known(), *hash.as_bytes());
        if known.purged.contains(&hash[..]) {
            return Ok(Prepared { document: PURGED_DOCUMENT, work: None });
        }
        let (blob, document) = known.identify(&self.record, (hash, read_as), &stored)?;
        let (is_ours, is_new_blob) = (known.claimed.insert(document.0), blob >= known.first_new_blob);
        drop(known);
        if !is_ours {
            return Ok(Prepared { document, work: None });
        }
        let mut work = Work::analyse(self.analyser(), document, blob, read_as, text)?;
        work.new_blob = is_new_blob.then(|| NewBlob::of(blob, hash, bytes, text)).transpose()?;
        Ok(Prepared { document, work: Some(work) })
    }

    /// Analyses one of [`Writer::stale_documents`](super::Writer::stale_documents) again, from the record's text.
    pub fn restore(&self, document: DocumentId) -> Result<Prepared> {
        const QUERY: &str =
            "SELECT blob, hash, language FROM document JOIN blob ON blob.id = blob WHERE document.id = ?";
        let stored: Option<(u32, Vec<u8>, String)> = self.record.look_up(QUERY, &[&document.0.to_string()])?.pop();
        let (blob, hash, language) =
            stored.ok_or_else(|| Error::Damaged(format!("document {} is missing", document.0)))?;
        if !self.known().claimed.insert(document.0) {
            return Ok(Prepared { document, work: None });
        }
        let bytes = self.record.run(async |connection| blob_bytes(connection, blob).await)?;
        let work = Work::of_stored(self.analyser(), (document, blob), (&hash, &language), &bytes, false)?;
        Ok(Prepared { document, work: Some(work) })
    }
}

impl NewBlob {
    fn of(blob: u32, hash: Hash, bytes: &[u8], text: &Text) -> Result<Self> {
        let frames = text.frames().iter().zip(0..);
        let frames = frames
            .map(|(span, number)| Ok((row_id(blob, number), span.lines.start, compress(&bytes[span.bytes.clone()])?)));
        let text_frames = if text.as_str().is_empty() { 0 } else { text.frames().len() as u32 };
        Ok(Self { hash, lines: text.line_count(), text_frames, frames: frames.collect::<Result<_>>()? })
    }
}

impl Work {
    /// Analyses stored bytes again. `with_text` is for a destination that does not have them yet.
    pub(crate) fn of_stored(
        analyse: Analyser,
        (document, blob): (DocumentId, u32),
        (hash, language): (&[u8], &str),
        bytes: &[u8],
        with_text: bool,
    ) -> Result<Box<Self>> {
        let read_as = ReadAs::from_stored(language);
        let (found, text) = (blake3::hash(bytes), Text::decode_as(bytes, read_as.decoding));
        if found != *hash {
            return Err(Error::Damaged(format!("the text of blob {blob} does not match its hash")));
        }
        let mut work = Self::analyse(analyse, document, blob, read_as, &text)?;
        work.new_blob = with_text.then(|| NewBlob::of(blob, found.into(), bytes, &text)).transpose()?;
        Ok(work)
    }

    fn analyse(analyse: Analyser, document: DocumentId, blob: u32, read_as: ReadAs, text: &Text) -> Result<Box<Self>> {
        let language = read_as.language;
        let facts = analyse(language, text);
        let entries = Entries::of(language, text, &facts);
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
        Ok(Box::new(Self { read_as, blob, new_blob: None, facts: rows, entries, text_bytes, shortfall }))
    }
}
