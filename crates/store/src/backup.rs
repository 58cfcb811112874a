//! Copies a data directory that is in use. It takes no lock that an indexer or a reader could be waiting for.
//!
//! The record is copied first and the derived data after it, so the second may be ahead of the first. A writer on the
//! copy then brings them into step.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::database::Database;
use crate::derived::Derived;
use crate::store::record_path;
use crate::{Result, Store, text_index};

impl Store {
    /// Makes `destination`, which must be missing or empty, a data directory with all that this one has published
    /// and pinned. It becomes one only when the copy is whole.
    pub fn back_up(&self, destination: &Path) -> Result<()> {
        if !destination.exists() {
            fs::create_dir_all(destination)?;
            // The copy is as private as the original.
            let mode = fs::metadata(&self.directory)?.permissions().mode() | 0o700;
            fs::set_permissions(destination, fs::Permissions::from_mode(mode))?;
        }
        if fs::read_dir(destination)?.any(|entry| entry.is_ok_and(|entry| entry.file_name() != "lost+found")) {
            return Err(io::Error::new(ErrorKind::DirectoryNotEmpty, "the destination is not empty").into());
        }
        let partial = destination.join("partial");
        fs::create_dir(&partial)?;
        let outcome = self.copy_into(&partial).and_then(|()| {
            fs::rename(partial.join("derived"), destination.join("derived"))?;
            fs::rename(record_path(&partial), record_path(destination))?;
            fs::File::open(destination)?.sync_all()?;
            Ok(())
        });
        outcome.and(fs::remove_dir_all(partial).map_err(Into::into))
    }

    fn copy_into(&self, directory: &Path) -> Result<()> {
        self.record.copy_to(&record_path(directory))?;
        let (from, to) = (Derived::under(&self.directory), Derived::under(directory));
        if from.load().is_ok() {
            fs::create_dir_all(to.text_directory())?;
            for entry in fs::read_dir(from.directory())? {
                let name = entry?.file_name();
                if Path::new(&name).extension().is_some_and(|extension| extension == "sqlite") {
                    Database::at(&from.directory().join(&name)).copy_to(&to.directory().join(&name))?;
                }
            }
            text_index::copy(&from.text_directory(), &to.text_directory())?;
        }
        let mut writer = Self::open(directory)?.writer()?;
        for (_, document) in writer.stale_documents()?.concat() {
            writer.add(writer.preparer().restore(document)?)?;
        }
        writer.finish()
    }
}
