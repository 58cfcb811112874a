//! Copies, verifies and rewrites the text index's files.

use std::io::Write;
use std::path::Path;
use std::time::SystemTime;

use tantivy::directory::{META_LOCK, TerminatingWrite};
use tantivy::merge_policy::NoMergePolicy;
use tantivy::{Directory, Index, TantivyError};

use crate::error::damaged;
use crate::{Error, Result};

/// Rewrites the segments that have deleted entries, whose terms stay in their files until then.
pub(crate) fn expunge(directory: &Path) -> Result<()> {
    let open = || super::writer::locked(&Index::open_in_dir(directory)?);
    let mut writer = open()?;
    writer.set_merge_policy(Box::new(NoMergePolicy));
    // A segment's files are kept for as long as its description lives.
    let segments = writer.index().searchable_segment_metas()?.into_iter();
    let segments: Vec<_> = segments.filter(|segment| segment.has_deletes()).map(|segment| segment.id()).collect();
    for segment in segments {
        writer.merge(&[segment]).wait()?;
    }
    writer.wait_merging_threads()?;
    let left = open()?.garbage_collect_files().wait()?.failed_to_delete_files;
    left.first().map_or(Ok(()), |file| Err(Error::Engine(format!("{} cannot be deleted", file.display()))))
}

/// Copies the last commit, while a writer may be adding and merging.
pub(crate) fn copy(from: &Path, to: &Path) -> Result<()> {
    let source = Index::open_in_dir(from)?;
    // A file that is open outlives its deletion, and none is deleted under this lock.
    let lock = source.directory().acquire_lock(&META_LOCK).map_err(TantivyError::from)?;
    let description = source.load_metas()?;
    let mut files = Vec::new();
    for path in description.list_segment_files() {
        if source.directory().exists(&path).map_err(TantivyError::from)? {
            files.push((source.directory().open_read(&path).map_err(TantivyError::from)?, path));
        }
    }
    drop(lock);

    // Through tantivy, so that the copy knows its files and deletes them in their turn.
    super::create(to)?;
    let copy = Index::open_in_dir(to)?;
    for (file, path) in files {
        let mut out = copy.directory().open_write(&path).map_err(TantivyError::from)?;
        out.write_all(&file.read_bytes()?)?;
        out.terminate()?;
    }
    let description = serde_json::to_vec(&description).map_err(TantivyError::from)?;
    copy.directory().atomic_write(Path::new("meta.json"), &description)?;
    Ok(copy.directory().sync_directory()?)
}

/// Holds the files that were last written at or after `since` to their checksums.
pub(crate) fn verify_since(directory: &Path, since: SystemTime) -> Result<()> {
    let index = Index::open_in_dir(directory)?;
    let _lock = super::hold_segments(&index, directory)?;
    for file in index.load_metas()?.list_segment_files() {
        // The list has every file that a segment could have. Opening the segment finds a missing one.
        let is_due = directory.join(&file).metadata().and_then(|file| file.modified()).is_ok_and(|time| time >= since);
        if is_due && !index.directory().validate_checksum(&file).map_err(damaged)? {
            return Err(Error::Damaged(format!("{} fails its checksum", file.display())));
        }
    }
    Ok(())
}
