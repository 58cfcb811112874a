//! Adds content to a data directory.
//!
//! The order makes a crash harmless: the record's text, then facts, then tantivy's commit, then the mark
//! that a document is indexed, and last the one transaction that publishes.

mod batch;
mod collect;
mod files;
mod prepare;
mod projects;
mod publish;
mod purge;
mod recover;
mod stamps;
mod turns;

use std::collections::BTreeMap;
use std::sync::Arc;

use roaring::{MultiOps, RoaringBitmap};
use tantivy::IndexWriter;

pub use collect::Collected;
pub use prepare::{Prepared, Preparer};
pub use publish::{LivePublication, NewFile, NewSnapshot};
pub use purge::Purge;
pub use stamps::{Stamp, Stamps};

use crate::codec::{pack_bitmap, unpack_bitmap};
use crate::derived::Derived;
use crate::disk::try_writing;
use crate::generation::next_generation;
use crate::{DocumentId, Error, Result, Store, text_index};
use batch::Batch;
use prepare::Known;
use turns::Turn;

/// The most text that an interrupted run has to analyse again.
const COMMIT_BYTES: usize = 256 << 20;

/// The one writer of a data directory. After an error it must be dropped.
pub struct Writer {
    store: Store,
    derived: Derived,
    preparer: Preparer,
    indexed: RoaringBitmap,
    batch: Batch,
    /// Opened for the first new document, since a run with no change needs none.
    text: Option<IndexWriter>,
    uncommitted: RoaringBitmap,
    uncommitted_bytes: usize,
    /// Last, so that it is released last.
    turn: Turn,
}

impl Store {
    /// Takes the lock that covers indexing and collection, or fails at once.
    pub fn writer(&self) -> Result<Writer> {
        Writer::open(self.clone(), Turn::alone(&self.directory)?)
    }

    /// As [`Store::writer`], but waits for another writer to finish or [step aside](Writer::aside), until `gives_up`.
    pub fn writer_in_turn(&self, gives_up: impl Fn() -> bool) -> Result<Writer> {
        Writer::open(self.clone(), Turn::after_others(&self.directory, &gives_up)?)
    }
}

impl Writer {
    fn open(store: Store, turn: Turn) -> Result<Self> {
        try_writing(&store.directory)?;
        let mut writer = Self {
            preparer: Preparer {
                known: Arc::default(),
                record: store.record.clone(),
                analyse: refscope_syntax::analyse,
            },
            derived: store.derived().reopened(&store.directory),
            store,
            indexed: RoaringBitmap::new(),
            batch: Batch::default(),
            text: None,
            uncommitted: RoaringBitmap::new(),
            uncommitted_bytes: 0,
            turn,
        };
        writer.catch_up()?;
        Ok(writer)
    }

    /// Reads what other writers have left.
    fn catch_up(&mut self) -> Result<()> {
        let (store, derived) = (&self.store, &mut self.derived);
        let (segments, indexed) = match derived.load().and_then(|loaded| derived.verify_changes().map(|()| loaded)) {
            Ok(loaded) => loaded,
            // These say nothing about the index, which may be in service.
            Err(error @ (Error::DiskFull | Error::ReadOnly | Error::Io(_))) => return Err(error),
            Err(error) => {
                if derived.directory().exists() {
                    tracing::warn!("rebuilding the index, which does not open: {error}");
                }
                // Readers in every process let go of what they have, and say that they wait for the index.
                derived.reset()?;
                store.record.write(next_generation)?;
                Default::default()
            }
        };
        *self.preparer.known() =
            store.record.read(async |connection| Known::load(connection, indexed.clone()).await)?;
        self.indexed = indexed;
        self.recover(segments.iter().map(|segment| &segment.documents).union())
    }

    /// Whether another writer waits, and this one has had time enough to [step aside](Self::aside) for it.
    pub fn is_awaited(&self) -> bool {
        self.turn.is_awaited()
    }

    /// Commits, and lets other writers write while `work` runs. Whatever was prepared must have been added.
    ///
    /// What this writer has added stays, unless it is purged. Publishing that gives [`Error::NeedsRebuild`].
    pub fn aside<T>(&mut self, work: impl FnOnce() -> T, gives_up: impl Fn() -> bool) -> Result<T> {
        self.commit()?;
        self.close_text_writer()?;
        let value = self.turn.aside(work, &gives_up)?;
        self.derived = self.derived.reopened(&self.store.directory);
        self.catch_up().map(|()| value)
    }

    /// Says whether it was open.
    fn close_text_writer(&mut self) -> Result<bool> {
        Ok(self.text.take().map(IndexWriter::wait_merging_threads).transpose()?.is_some())
    }

    /// Has facts come from `analyse` in place of [`refscope_syntax::analyse`].
    pub fn analysing_with(
        mut self,
        analyse: fn(refscope_syntax::Language, &refscope_syntax::Text) -> refscope_syntax::Facts,
    ) -> Self {
        self.preparer.analyse = analyse;
        self
    }

    /// What the analysing threads use.
    pub fn preparer(&self) -> Preparer {
        self.preparer.clone()
    }

    /// Stores a file's content. Nothing shows until a snapshot that holds it is published.
    pub fn add(&mut self, prepared: Prepared) -> Result<DocumentId> {
        let Prepared { document, work: Some(mut work) } = prepared else { return Ok(prepared.document) };
        // An interrupted run may have left its entries without its mark.
        let may_have_entries = document.0 < self.preparer.known().first_new_document;
        let text = self.text_writer()?;
        if may_have_entries {
            text.delete_term(text_index::document_term(document));
        }
        let entries = std::mem::take(&mut work.entries);
        if let Err(error) = entries.into_iter().try_for_each(|entry| text.add_document(entry).map(drop)) {
            // Only a commit reports what stopped tantivy's thread.
            return Err(text.prepare_commit().err().unwrap_or(error).into());
        }
        self.uncommitted.insert(document.0);
        self.uncommitted_bytes += work.text_bytes;
        self.batch.push(document, *work);
        if self.uncommitted_bytes >= COMMIT_BYTES {
            self.commit()?;
        } else if self.batch.is_full() {
            self.write_batch()?;
        }
        Ok(document)
    }

    fn text_writer(&mut self) -> Result<&mut IndexWriter> {
        let writer = self.take_text_writer()?;
        Ok(self.text.insert(writer))
    }

    fn take_text_writer(&mut self) -> Result<IndexWriter> {
        self.text.take().map_or_else(|| text_index::open_writer(&self.derived.text_directory()), Ok)
    }

    fn write_batch(&mut self) -> Result<()> {
        std::mem::take(&mut self.batch).write(&self.store.record, &self.derived)
    }

    /// Makes all that was added durable, and marks it as indexed.
    pub fn commit(&mut self) -> Result<()> {
        if self.uncommitted.is_empty() {
            return Ok(());
        }
        let (batch, mut text) = (std::mem::take(&mut self.batch), self.take_text_writer()?);
        // A push may be waiting, so the rows are written while tantivy writes its segment.
        let (written, flushed) = std::thread::scope(|scope| {
            let writing = scope.spawn(|| batch.write(&self.store.record, &self.derived));
            let flushed = text.prepare_commit();
            (writing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), flushed)
        });
        written?;
        flushed?.commit()?;
        self.text = Some(text);
        self.indexed |= std::mem::take(&mut self.uncommitted);
        self.uncommitted_bytes = 0;
        self.save_marks()
    }

    fn save_marks(&self) -> Result<()> {
        let marks = pack_bitmap(&self.indexed)?;
        self.derived.write(async |connection| {
            let replace = sqlx::query("INSERT OR REPLACE INTO indexed (rowid, documents) VALUES (1, ?)");
            replace.bind(marks).execute(connection).await?;
            Ok(())
        })
    }

    /// The documents that some file holds and the index lacks: first those of live snapshots, then the others.
    /// Each comes after its size in bytes, and goes through [`Preparer::restore`] and [`Writer::add`].
    pub fn stale_documents(&self) -> Result<[Vec<(u64, DocumentId)>; 2]> {
        let query = "SELECT (SELECT count(*) FROM document), (SELECT max(id) FROM document)";
        let (count, newest): (u32, Option<u32>) = self.store.record.look_up(query, &[])?[0];
        if u64::from(count) == self.indexed.len() && newest == self.indexed.max() {
            return Ok(Default::default());
        }
        self.store.record.read(async |connection| {
            let live = "SELECT files FROM publication JOIN snapshot ON snapshot.id = snapshot WHERE retired IS NULL";
            let mut live_files = RoaringBitmap::new();
            for files in sqlx::query_scalar::<_, Vec<u8>>(live).fetch_all(&mut *connection).await? {
                live_files |= unpack_bitmap(&files)?;
            }
            let stored =
                sqlx::query_as::<_, (u32, u32, i64)>("SELECT id, document, size FROM file WHERE document IS NOT NULL");
            let [mut live, mut older] = [BTreeMap::new(), BTreeMap::new()];
            for (file, document, size) in stored.fetch_all(connection).await? {
                let documents = if live_files.contains(file) { &mut live } else { &mut older };
                documents.extend((!self.indexed.contains(document)).then_some((document, size as u64)));
            }
            older.retain(|document, _| !live.contains_key(document));
            Ok([live, older].map(|documents| documents.into_iter().map(|(id, size)| (size, DocumentId(id))).collect()))
        })
    }

    /// Commits, waits for tantivy's merges, and gives spare space back.
    pub fn finish(mut self) -> Result<()> {
        self.commit()?;
        if self.close_text_writer()? {
            // Readers let go of the segments that were merged or rebuilt.
            self.store.record.write(next_generation)?;
        }
        self.store.record.truncate_log()?;
        self.derived.facts.truncate_log()?;
        self.derived.remove_other_versions()
    }
}
