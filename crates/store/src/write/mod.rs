//! Adds content and publishes it. Where the content goes is a [`Destination`]'s business; the rest is the same for a data
//! directory and for a cluster.

mod batch;
mod collect;
mod directory;
mod files;
mod known;
mod prepare;
mod projects;
mod publish;
mod purge;
mod stamps;

use std::time::Duration;

pub(crate) use batch::Batch;
pub use collect::Collected;
pub(crate) use collect::drop_unheld_documents;
pub(crate) use known::Known;
#[cfg(feature = "cluster")]
pub(crate) use prepare::Analyser;
pub(crate) use prepare::Work;
pub use prepare::{Prepared, Preparer};
#[cfg(feature = "cluster")]
pub(crate) use publish::project_row;
pub use publish::{LivePublication, NewFile, NewSnapshot};
pub use purge::Purge;
#[cfg(all(test, feature = "cluster"))]
pub(crate) use purge::hide;
pub use stamps::{Stamp, Stamps};

use crate::database::Database;
use crate::{DocumentId, Error, Result, Store};
use directory::{DirectoryWriter, Turn};

/// The writing side of the seams for content and for candidates.
pub(crate) trait Destination: Send + Sync {
    /// Whether the document's text, facts and terms are committed.
    fn holds(&self, document: DocumentId) -> bool;

    fn add(&mut self, document: DocumentId, work: Work) -> Result<()>;

    fn commit(&mut self) -> Result<()>;

    /// See [`Writer::stale_documents`].
    fn stale_documents(&self) -> Result<[Vec<(u64, DocumentId)>; 2]>;

    /// The database that has the table of stamps.
    fn stamps(&self) -> &Database;

    /// What to report of a failure to read or write that.
    fn note_damage(&self, error: Error) -> Error {
        error
    }

    fn is_awaited(&self) -> bool {
        false
    }

    fn aside(&mut self, work: &mut dyn FnMut(), _gives_up: &dyn Fn() -> bool) -> Result<()> {
        work();
        Ok(())
    }

    /// How long a state that is no longer live stays for its readers, whatever is configured.
    fn least_retention(&self) -> Duration {
        Duration::ZERO
    }

    /// Whether this writer may drop old states now.
    fn may_collect(&self) -> bool;

    /// Frees documents that no file holds, and counts them.
    fn sweep(&mut self, have_states_gone: bool) -> Result<u64>;

    /// Leaves no trace of what has been purged. Says whether it did, rather than leave that to another writer.
    fn scrub(&mut self) -> Result<bool>;

    /// Called after the last commit.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// The one writer of a data directory, or a cluster's for one job. After an error it must be dropped.
pub struct Writer {
    store: Store,
    preparer: Preparer,
    destination: Box<dyn Destination>,
}

impl Store {
    /// Takes the lock that covers indexing and collection, or fails at once. A cluster has no such lock.
    pub fn writer(&self) -> Result<Writer> {
        self.open_writer(|| Turn::alone(&self.directory))
    }

    /// As [`Store::writer`], but waits for another writer to finish or [step aside](Writer::aside), until `gives_up`.
    pub fn writer_in_turn(&self, gives_up: impl Fn() -> bool) -> Result<Writer> {
        self.open_writer(|| Turn::after_others(&self.directory, &gives_up))
    }

    fn open_writer(&self, turn: impl FnOnce() -> Result<Turn>) -> Result<Writer> {
        let (store, preparer) = (self.clone(), Preparer::new(self.record.clone()));
        #[cfg(feature = "cluster")]
        if let Some(cluster) = &self.cluster {
            let packs = crate::cluster::PackWriter::open(store.clone(), cluster.clone(), preparer.clone())?;
            return Ok(Writer { store, preparer, destination: Box::new(packs) });
        }
        let destination = Box::new(DirectoryWriter::open(store.clone(), preparer.clone(), turn()?)?);
        Ok(Writer { store, preparer, destination })
    }
}

impl Writer {
    /// Whether another writer waits, and this one has had time enough to [step aside](Self::aside) for it.
    pub fn is_awaited(&self) -> bool {
        self.destination.is_awaited()
    }

    /// Commits, and lets other writers write while `work` runs. Whatever was prepared must have been added.
    ///
    /// What this writer has added stays, unless it is purged. Publishing that gives [`Error::NeedsRebuild`].
    pub fn aside<T>(&mut self, work: impl FnOnce() -> T, gives_up: impl Fn() -> bool) -> Result<T> {
        self.commit()?;
        let (mut work, mut value) = (Some(work), None);
        self.destination.aside(&mut || value = work.take().map(|work| work()), &gives_up)?;
        Ok(value.expect("a destination runs the work once"))
    }

    /// Has facts come from `analyse` in place of [`refscope_syntax::analyse`].
    pub fn analysing_with(
        self,
        analyse: fn(refscope_syntax::Language, &refscope_syntax::Text) -> refscope_syntax::Facts,
    ) -> Self {
        *self.preparer.analyse.lock() = analyse;
        self
    }

    /// What the analysing threads use.
    pub fn preparer(&self) -> Preparer {
        self.preparer.clone()
    }

    /// Stores a file's content. Nothing shows until a snapshot that holds it is published.
    pub fn add(&mut self, Prepared { document, work }: Prepared) -> Result<DocumentId> {
        work.map_or(Ok(()), |work| self.destination.add(document, *work)).map(|()| document)
    }

    /// Makes all that was added durable, and marks it as indexed.
    pub fn commit(&mut self) -> Result<()> {
        self.destination.commit()
    }

    /// The documents that some file holds and the index lacks: first those of live snapshots, then the others.
    /// Each comes after its size in bytes, and goes through [`Preparer::restore`] and [`Writer::add`].
    pub fn stale_documents(&self) -> Result<[Vec<(u64, DocumentId)>; 2]> {
        self.destination.stale_documents()
    }

    /// Commits, waits for tantivy's merges, and gives spare space back.
    pub fn finish(mut self) -> Result<()> {
        self.commit()?;
        self.destination.finish()
    }
}
