//! Adds content to a data directory.
//!
//! The order makes a crash harmless: the record's text, then facts, then tantivy's commit, then the mark
//! that a document is indexed, and last the one transaction that publishes.

mod removing;
mod turns;

use std::collections::BTreeMap;

use roaring::{MultiOps, RoaringBitmap};

pub(super) use turns::Turn;

use super::{Batch, Destination, Known, Preparer, Work};
use crate::codec::{pack_bitmap, unpack_bitmap};
use crate::database::Database;
use crate::derived::Derived;
use crate::disk::try_writing;
use crate::generation::next_generation;
use crate::{DocumentId, Error, Result, Store, sql, text_index};

/// The most text that an interrupted run has to analyse again.
const COMMIT_BYTES: usize = 256 << 20;

pub(super) struct DirectoryWriter {
    store: Store,
    derived: Derived,
    preparer: Preparer,
    indexed: RoaringBitmap,
    batch: Batch,
    /// Opened for the first new document, since a run with no change needs none.
    text: Option<text_index::Writer>,
    uncommitted: RoaringBitmap,
    uncommitted_bytes: usize,
    /// Last, so that it is released last.
    turn: Turn,
}

impl DirectoryWriter {
    pub(super) fn open(store: Store, preparer: Preparer, turn: Turn) -> Result<Self> {
        try_writing(&store.directory)?;
        let mut writer = Self {
            derived: store.derived().reopened(&store.directory),
            store,
            preparer,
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

    /// Says whether it was open.
    fn close_text_writer(&mut self) -> Result<bool> {
        Ok(self.text.take().map(text_index::Writer::close).transpose()?.is_some())
    }

    fn text_writer(&mut self) -> Result<&mut text_index::Writer> {
        let writer = self.take_text_writer()?;
        Ok(self.text.insert(writer))
    }

    fn take_text_writer(&mut self) -> Result<text_index::Writer> {
        self.text.take().map_or_else(|| text_index::Writer::open(&self.derived.text_directory()), Ok)
    }

    fn save_marks(&self) -> Result<()> {
        let marks = pack_bitmap(&self.indexed)?;
        self.derived.write(async |connection| {
            let replace = sql::query("INSERT OR REPLACE INTO indexed (rowid, documents) VALUES (1, ?)");
            replace.bind(marks).execute(connection).await?;
            Ok(())
        })
    }
}

impl Destination for DirectoryWriter {
    fn holds(&self, document: DocumentId) -> bool {
        self.indexed.contains(document.0)
    }

    fn add(&mut self, document: DocumentId, mut work: Work) -> Result<()> {
        self.text_writer()?.add(document, &std::mem::take(&mut work.entries))?;
        self.uncommitted.insert(document.0);
        self.uncommitted_bytes += work.text_bytes;
        self.batch.push(document, work);
        if self.uncommitted_bytes >= COMMIT_BYTES {
            self.commit()?;
        } else if self.batch.is_full() {
            std::mem::take(&mut self.batch).write(&self.store.record, &self.derived)?;
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        if self.uncommitted.is_empty() {
            return Ok(());
        }
        let (batch, mut text) = (std::mem::take(&mut self.batch), self.take_text_writer()?);
        // A push may be waiting, so the rows are written while the segment is.
        let (written, flushed) = std::thread::scope(|scope| {
            let writing = scope.spawn(|| batch.write(&self.store.record, &self.derived));
            let flushed = text.flush();
            (writing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), flushed)
        });
        written?;
        flushed?;
        text.commit()?;
        self.text = Some(text);
        self.indexed |= std::mem::take(&mut self.uncommitted);
        self.uncommitted_bytes = 0;
        self.save_marks()
    }

    fn stale_documents(&self) -> Result<[Vec<(u64, DocumentId)>; 2]> {
        let query = "SELECT (SELECT count(*) FROM document), (SELECT max(id) FROM document)";
        let (count, newest): (u32, Option<u32>) = self.store.record.look_up(query, &[])?[0];
        if u64::from(count) == self.indexed.len() && newest == self.indexed.max() {
            return Ok(Default::default());
        }
        self.store.record.read(async |connection| {
            let live = "SELECT files FROM publication JOIN snapshot ON snapshot.id = snapshot WHERE retired IS NULL";
            let mut live_files = RoaringBitmap::new();
            for files in sql::query_scalar::<Vec<u8>>(live).fetch_all(&mut *connection).await? {
                live_files |= unpack_bitmap(&files)?;
            }
            let stored =
                sql::query_as::<(u32, u32, i64)>("SELECT id, document, size FROM file WHERE document IS NOT NULL");
            let [mut live, mut older] = [BTreeMap::new(), BTreeMap::new()];
            for (file, document, size) in stored.fetch_all(connection).await? {
                let documents = if live_files.contains(file) { &mut live } else { &mut older };
                documents.extend((!self.indexed.contains(document)).then_some((document, size as u64)));
            }
            older.retain(|document, _| !live.contains_key(document));
            Ok([live, older].map(|documents| documents.into_iter().map(|(id, size)| (size, DocumentId(id))).collect()))
        })
    }

    fn stamps(&self) -> &Database {
        &self.derived.facts
    }

    fn note_damage(&self, error: Error) -> Error {
        self.derived.note_damage(error)
    }

    fn is_awaited(&self) -> bool {
        self.turn.is_awaited()
    }

    fn aside(&mut self, work: &mut dyn FnMut(), gives_up: &dyn Fn() -> bool) -> Result<()> {
        self.close_text_writer()?;
        self.turn.aside(work, gives_up)?;
        self.derived = self.derived.reopened(&self.store.directory);
        self.catch_up()
    }

    fn may_collect(&self) -> bool {
        !self.turn.is_another_aside()
    }

    fn sweep(&mut self, have_states_gone: bool) -> Result<u64> {
        if have_states_gone { self.drop_unheld() } else { Ok(0) }
    }

    fn scrub(&mut self) -> Result<bool> {
        self.drop_unheld()?;
        self.close_text_writer()?;
        text_index::expunge(&self.derived.text_directory())?;
        self.derived.remove_other_versions()?;
        self.derived.facts.scrub().map(|()| true)
    }

    fn finish(&mut self) -> Result<()> {
        if self.close_text_writer()? {
            // Readers let go of the segments that were merged or rebuilt.
            self.store.record.write(next_generation)?;
        }
        self.store.record.truncate_log()?;
        self.derived.facts.truncate_log()?;
        self.derived.remove_other_versions()
    }
}
