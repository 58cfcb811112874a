//! Adds documents to the text index, and deletes them.

use std::path::Path;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use roaring::RoaringBitmap;
use tantivy::directory::error::LockError;
use tantivy::indexer::IndexWriterOptions;
use tantivy::{Index, IndexWriter, SegmentMeta, TantivyError};

use super::new_segment::NewSegment;
use super::{Entries, document_term, merging};
use crate::{DocumentId, Result};

/// More would mean fewer segments, and a longer wait for a writer that wants its turn. One is gathered while the last is
/// written.
const SEGMENT_MEMORY_BYTES: usize = 128 << 20;
const LONGEST_LOCK_WAIT: Duration = Duration::from_secs(5);

pub(crate) struct Writer {
    gathered: NewSegment,
    /// Before `index`, so that it has ended when tantivy's lock is released.
    writing: Writing,
    index: IndexWriter,
}

/// A full segment that another thread writes.
#[derive(Default)]
struct Writing(Option<JoinHandle<tantivy::Result<SegmentMeta>>>);

impl Drop for Writing {
    fn drop(&mut self) {
        let _ = self.0.take().map(JoinHandle::join);
    }
}

impl Writer {
    pub(crate) fn open(directory: &Path) -> Result<Self> {
        Self::of(&Index::open_in_dir(directory)?)
    }

    /// Makes a new index among `files`.
    #[cfg(any(test, feature = "cluster"))]
    pub(crate) fn in_memory(files: &tantivy::directory::RamDirectory) -> Result<Self> {
        Self::of(&Index::create(files.clone(), super::schema(), Default::default())?)
    }

    fn of(index: &Index) -> Result<Self> {
        Ok(Self { gathered: NewSegment::default(), writing: Writing::default(), index: locked(index)? })
    }

    pub(crate) fn add(&mut self, document: DocumentId, entries: &Entries) -> Result<()> {
        self.gathered.add(document, entries);
        if self.gathered.memory_bytes() >= SEGMENT_MEMORY_BYTES {
            self.finish_writing()?;
            let (full, index) = (std::mem::take(&mut self.gathered), self.index.index().clone());
            self.writing.0 =
                Some(std::thread::Builder::new().name("segment".into()).spawn(move || full.write(&index))?);
        }
        Ok(())
    }

    /// Does the long part of a commit, and shows nothing to readers yet.
    pub(crate) fn flush(&mut self) -> Result<()> {
        let rest = std::mem::take(&mut self.gathered);
        let written = (rest.entries() > 0).then(|| rest.write(self.index.index())).transpose()?;
        self.finish_writing()?;
        Ok(written.map_or(Ok(()), |segment| self.index.add_segment(segment))?)
    }

    pub(crate) fn commit(&mut self) -> Result<()> {
        self.flush()?;
        Ok(self.index.commit().map(drop)?)
    }

    /// Commits, and is the writer's last act: tantivy may apply a deletion to a segment that is added after it.
    pub(crate) fn delete(mut self, documents: &RoaringBitmap) -> Result<()> {
        self.flush()?;
        for document in documents {
            self.index.delete_term(document_term(DocumentId(document)));
        }
        self.commit()?;
        self.close()
    }

    /// Waits for merges, and drops what is not committed.
    pub(crate) fn close(self) -> Result<()> {
        drop(self.writing);
        Ok(self.index.wait_merging_threads()?)
    }

    fn finish_writing(&mut self) -> Result<()> {
        let Some(thread) = self.writing.0.take() else { return Ok(()) };
        let segment = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        Ok(self.index.add_segment(segment)?)
    }
}

pub(super) fn locked(index: &Index) -> Result<IndexWriter> {
    let (options, began) = (IndexWriterOptions::builder().num_merge_threads(1).build(), Instant::now());
    let writer = loop {
        match index.writer_with_options(options.clone()) {
            // The caller has the turn. So tantivy's lock is held by a child process, which has a copy of the last
            // writer's file until it execs.
            Err(TantivyError::LockFailure(LockError::LockBusy, _)) if began.elapsed() < LONGEST_LOCK_WAIT => {
                std::thread::sleep(Duration::from_millis(1));
            }
            outcome => break outcome?,
        }
    };
    writer.set_merge_policy(Box::new(merging::Merging));
    Ok(writer)
}
