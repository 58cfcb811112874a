//! The data that can be rebuilt from the record: a database of facts and the text index.

use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use roaring::{MultiOps, RoaringBitmap};

use crate::codec::{row_id, unpack_bitmap};
use crate::database::Database;
use crate::sql::{self, Connection};
use crate::text_index::{self, OpenSegments, Segment};
use crate::{DocumentId, Error, Result};

/// Names the directory. Raise it when stored facts or terms change, in form or in meaning.
pub(crate) const VERSION: &str = "6";

const FACTS: &str = "facts.sqlite";

const SCHEMA: &str = "
    CREATE TABLE fact (id INTEGER PRIMARY KEY, zstd BLOB NOT NULL) STRICT;
    CREATE TABLE stamps (source TEXT PRIMARY KEY, zstd BLOB NOT NULL) STRICT;
    CREATE TABLE indexed (documents BLOB NOT NULL) STRICT;";

/// The separately stored parts of a document's facts.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Summary,
    Outline,
    Units,
    Frame(u32),
}

impl Part {
    pub(crate) fn row(self, document: DocumentId) -> i64 {
        let number = match self {
            Self::Summary => 0,
            Self::Outline => 1,
            Self::Units => 2,
            Self::Frame(number) => 3 + number,
        };
        row_id(document.0, number)
    }
}

pub(crate) struct Derived {
    directory: PathBuf,
    /// The directory as it was found. It is held open so that no rebuilt one can get its inode.
    found: Option<File>,
    pub(crate) facts: Database,
    segments: Arc<OpenSegments>,
}

impl Derived {
    pub(crate) fn under(data: &Path) -> Self {
        let directory = data.join("derived").join(VERSION);
        Self {
            facts: Database::at(&directory.join(FACTS)),
            found: File::open(&directory).ok(),
            directory,
            segments: Arc::default(),
        }
    }

    /// Opens the directory as it is now, and shares the segments that are still the same.
    pub(crate) fn reopened(&self, data: &Path) -> Self {
        Self { segments: self.segments.clone(), ..Self::under(data) }
    }

    /// Whether no rebuild has begun since this was opened.
    pub(crate) fn is_current(&self) -> bool {
        let found = self.found.as_ref().and_then(|found| found.metadata().ok());
        found.zip(self.directory.metadata().ok()).is_some_and(|(found, present)| found.ino() == present.ino())
    }

    pub(crate) fn directory(&self) -> &Path {
        &self.directory
    }

    pub(crate) fn facts_path(&self) -> PathBuf {
        self.directory.join(FACTS)
    }

    pub(crate) fn text_directory(&self) -> PathBuf {
        self.directory.join("text")
    }

    /// The segments, and the documents that both they and the facts hold.
    pub(crate) fn load(&self) -> Result<(Vec<Arc<Segment>>, RoaringBitmap)> {
        if self.is_marked_damaged() {
            return Err(Error::NeedsRebuild);
        }
        // Marks are written after segments, so they are read before.
        let marked: Option<Vec<u8>> = self.facts.run(async |connection| {
            sql::query_scalar("SELECT documents FROM indexed").fetch_optional(connection).await
        })?;
        let marked = marked.as_deref().map(unpack_bitmap).transpose()?.unwrap_or_default();
        let segments = self.segments.current(&self.text_directory(), 0)?;
        let present = segments.iter().map(|segment| &segment.documents).union();
        Ok((segments, marked & present))
    }

    /// Checks the files of the text index that were written or touched since this was last done. tantivy reads them
    /// without looking at their checksums, so damage there could give a wrong answer instead of an error.
    pub(crate) fn verify_changes(&self) -> Result<()> {
        let (last, next) = (self.directory.join("verified"), self.directory.join("verifying"));
        let since = last.metadata().and_then(|marker| marker.modified()).unwrap_or(std::time::UNIX_EPOCH);
        File::create(&next)?;
        text_index::verify_since(&self.text_directory(), since)?;
        Ok(std::fs::rename(next, last)?)
    }

    /// Throws everything away and starts empty.
    pub(crate) fn reset(&mut self) -> Result<()> {
        discard(&self.directory)?;
        std::fs::create_dir_all(self.text_directory())?;
        (self.facts, self.found) = (Database::at(&self.facts_path()), Some(File::open(&self.directory)?));
        self.facts.create()?;
        self.facts.write(async |connection| connection.run_script(SCHEMA).await)?;
        text_index::create(&self.text_directory())
    }

    pub(crate) fn remove_other_versions(&self) -> Result<()> {
        for entry in self.directory.parent().map(std::fs::read_dir).transpose()?.into_iter().flatten() {
            let path = entry?.path();
            if path != self.directory && path.is_dir() {
                discard(&path)?;
            }
        }
        Ok(())
    }

    /// Runs `work` in a transaction on the facts.
    pub(crate) fn write<T>(&self, work: impl AsyncFnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        self.noting_damage(self.facts.write(work))
    }

    pub(crate) fn noting_damage<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|error| self.note_damage(error))
    }

    /// Leaves word for the next writer when damage is found, unless a rebuild has begun since this was opened.
    pub(crate) fn note_damage(&self, error: Error) -> Error {
        let Error::Damaged(cause) = &error else { return error };
        if !self.is_current() {
            return Error::NeedsRebuild;
        }
        tracing::error!("the index is damaged and will be rebuilt: {cause}");
        self.mark_damaged(cause).err().unwrap_or(Error::NeedsRebuild)
    }

    pub(crate) fn mark_damaged(&self, cause: &str) -> Result<()> {
        Ok(std::fs::write(self.directory.join("damaged"), cause)?)
    }

    pub(crate) fn is_marked_damaged(&self) -> bool {
        self.directory.join("damaged").exists()
    }
}

/// A reader makes lock files as it opens a directory, so the directory is moved out of its way before it is emptied.
fn discard(directory: &Path) -> Result<()> {
    let aside = directory.with_file_name("discarded");
    if aside.exists() {
        std::fs::remove_dir_all(&aside)?;
    }
    if !directory.exists() {
        return Ok(());
    }
    match std::fs::rename(directory, &aside) {
        // An overlay file system cannot move a directory that came with a container's image.
        Err(error) if error.kind() == ErrorKind::CrossesDevices => return Ok(std::fs::remove_dir_all(directory)?),
        outcome => outcome?,
    }
    match std::fs::remove_dir_all(&aside) {
        // A lock file that was being made at that instant goes with the other versions.
        Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => Ok(()),
        outcome => Ok(outcome?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_that_makes_lock_files_does_not_fail_a_reset() {
        let data = tempfile::tempdir().unwrap();
        let mut derived = Derived::under(data.path());
        let lock = derived.directory().join("reader.lock");
        std::thread::scope(|scope| {
            let writer = scope.spawn(|| (0..10).try_for_each(|_| derived.reset()));
            while !writer.is_finished() {
                drop(File::create(&lock));
            }
            writer.join().unwrap().unwrap();
        });
        derived.remove_other_versions().unwrap();
        assert_eq!(data.path().join("derived").read_dir().unwrap().count(), 1);
        assert!(derived.load().unwrap().1.is_empty());
    }
}
