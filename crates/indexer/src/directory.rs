//! Takes a project's files from the disk.

use std::fs::{File, Metadata};
use std::io::{self, Read as _};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::UNIX_EPOCH;

use refscope_store::{Content, NewSnapshot, Preparer, Stamp, Stamps};
use refscope_syntax::Attributes;

use crate::plan::{Plan, Read, Unread};
use crate::walk::{self, Found};
use crate::{Error, Progress, Source, SourceError};

/// The coarsest file times are FAT's. A file that is younger than this can change again and keep them.
const TIME_GRAIN_SECONDS: u64 = 2;

/// Lists a source, and settles every file that needs no reading.
pub(crate) fn plan(source: &Source, data: &Path, known: &Stamps, progress: &Progress) -> Result<Plan, SourceError> {
    let now = UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs() as i64);
    let listing = walk::list(source, data, progress)?;
    let snapshot = NewSnapshot {
        project: source.name.clone(),
        commit: listing.commit.map(|commit| commit.to_string()),
        source: Some(listing.root),
        ..NewSnapshot::default()
    };
    let mut plan = Plan { nested: listing.nested, ..Plan::new(snapshot, listing.notices) };
    plan.set_languages(&source.options.languages);
    for found in listing.files.iter().filter(|found| Attributes::is_file(&found.path) && found.metadata.is_file()) {
        plan.add_attributes(&found.path, found.metadata.len(), || std::fs::read(&found.on_disk).ok());
    }
    for Found { path, on_disk, metadata } in listing.files {
        let is_settled = metadata.ctime().abs_diff(now) > TIME_GRAIN_SECONDS;
        let stamp = is_settled.then(|| stamp(&on_disk, &metadata));
        let (size, modified, max_size) = (metadata.len(), metadata.mtime(), source.options.max_file_size);
        let file = Unread { path, on_disk, size, modified, stamp, max_size, language: None };
        if metadata.is_file() {
            plan.consider(file, known);
        } else if metadata.is_symlink() {
            match file.on_disk.read_link() {
                Ok(target) => plan.settle(file, Content::Link(target.to_string_lossy().into())),
                Err(cause) => plan.fail(file, &cause),
            }
        } else {
            plan.skip(file, "it is not a regular file".into());
        }
    }
    Ok(plan)
}

/// The change time is in it because no program can set that back.
fn stamp(path: &Path, metadata: &Metadata) -> Stamp {
    let times = [metadata.mtime(), metadata.mtime_nsec(), metadata.ctime(), metadata.ctime_nsec()];
    stamp_of(path, times, metadata.len(), metadata.ino())
}

pub(crate) fn stamp_of(path: &Path, times: [i64; 4], size: u64, inode: u64) -> Stamp {
    let (times, identity) = (times.map(i64::to_le_bytes), [size, inode].map(u64::to_le_bytes));
    Stamp::of(&[path.as_os_str().as_bytes(), times.as_flattened(), identity.as_flattened()])
}

/// A file that has changed since it was listed loses its stamp, which stands for the content that it had then.
pub(crate) fn read(file: &mut Unread, preparer: &Preparer) -> Result<Read, Error> {
    Ok(match bytes_of(file) {
        Ok(bytes) if bytes.len() as u64 > file.max_size.as_u64() => Read::TooLarge,
        Ok(bytes) => Read::Prepared { prepared: file.prepare(preparer, &bytes)?, size: bytes.len() as u64 },
        Err(cause) => Read::Failed(cause),
    })
}

/// Reads at most one byte past the limit, since the file may have grown since it was listed.
fn bytes_of(file: &mut Unread) -> io::Result<Vec<u8>> {
    let listed = file.on_disk.symlink_metadata()?;
    let replaced = || io::Error::other("something else took its place during the run");
    let opened = if listed.is_file() { File::open(&file.on_disk)? } else { return Err(replaced()) };
    let mut bytes = Vec::with_capacity(file.size as usize + 1);
    (&opened).take(file.max_size.as_u64().saturating_add(1)).read_to_end(&mut bytes)?;
    let now = stamp(&file.on_disk, &opened.metadata()?);
    file.stamp.take_if(|listed| *listed != now);
    // A checkout may have put a symlink on the way to it. The stamp holds the inode, so a match rules that out.
    if file.stamp.is_none() && file.on_disk.canonicalize()? != file.on_disk {
        return Err(replaced());
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_link_that_replaces_a_listed_path_is_not_followed() {
        let scratch = tempfile::tempdir().unwrap();
        let (root, outside) = (scratch.path().join("demo"), scratch.path().join("outside"));
        for path in [root.join("a.c"), root.join("sub/a.c"), outside.join("a.c")] {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "int a;").unwrap();
        }
        let source = Source::from_directory(&root).unwrap();
        let mut unread = plan(&source, Path::new(""), &Stamps::default(), &Progress::default()).unwrap().unread;
        assert_eq!(unread.iter_mut().flat_map(bytes_of).count(), 2);

        fs::remove_file(root.join("a.c")).unwrap();
        fs::remove_dir_all(root.join("sub")).unwrap();
        std::os::unix::fs::symlink(outside.join("a.c"), root.join("a.c")).unwrap();
        std::os::unix::fs::symlink(outside, root.join("sub")).unwrap();
        assert!(unread.iter_mut().all(|file| bytes_of(file).is_err()));
    }

    #[test]
    fn an_edit_after_the_listing_is_not_remembered_under_the_old_stamp() {
        let scratch = tempfile::tempdir().unwrap();
        fs::write(scratch.path().join("a.c"), "int a;").unwrap();
        let source = Source::new("demo", scratch.path()).unwrap();
        let mut file = plan(&source, Path::new(""), &Stamps::default(), &Progress::default()).unwrap().unread.remove(0);
        file.stamp = Some(stamp(&file.on_disk, &file.on_disk.metadata().unwrap()));
        assert_eq!((bytes_of(&mut file).unwrap(), file.stamp.is_some()), (b"int a;".to_vec(), true));
        fs::write(&file.on_disk, "int edited;").unwrap();
        assert_eq!((bytes_of(&mut file).unwrap(), file.stamp), (b"int edited;".to_vec(), None));
    }
}
