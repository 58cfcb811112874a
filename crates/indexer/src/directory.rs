//! Takes a project's files from the disk.

use std::fs::File;
use std::io::{self, Read as _};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use refscope_store::{Content, NewSnapshot, Preparer};
use refscope_syntax::Attributes;

use crate::languages::Rules;
use crate::plan::{Plan, Read, Unread};
use crate::stamps::{settled_stamp, stamp};
use crate::walk::LastRun;
use crate::walk::{self, WalkedFile};
use crate::{Error, Progress, Source, SourceError};

/// Lists a source, and settles every file that needs no reading.
pub(crate) fn plan(source: &Source, data: &Path, last: &LastRun, progress: &Progress) -> Result<Plan, SourceError> {
    let listing = walk::list(source, data, last, progress)?;
    let snapshot = NewSnapshot {
        project: source.name.clone(),
        commit: listing.commit.map(|commit| commit.to_string()),
        source: Some(listing.root),
        ..NewSnapshot::default()
    };
    let mut rules = Rules::new(&source.options, &listing.attributes)?;
    for found in listing.files.iter().filter(|found| Attributes::is_file(&found.path) && found.metadata.is_file()) {
        rules.add_attributes(&found.path, found.metadata.len(), || std::fs::read(&found.on_disk).ok());
    }
    let mut plan = Plan::new(snapshot, rules);
    (plan.nested, plan.checkout) = (listing.nested, listing.checkout);
    plan.notices.extend(listing.notices);
    plan.note_metadata(listing.metadata_directories);
    for WalkedFile { path, on_disk, metadata } in listing.files {
        let stamp = settled_stamp(&on_disk, &metadata, listing.began);
        let (size, modified, max_size) = (metadata.len(), metadata.mtime(), source.options.max_file_size);
        let file = Unread { on_disk, size, stamp, ..Unread::bare(path, modified, max_size) };
        if metadata.is_file() {
            plan.consider(file, &last.stamps);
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

/// A file that has changed since it was listed loses its stamp, which stands for the content that it had then.
pub(crate) fn read(file: &mut Unread, preparer: &Preparer) -> Result<Read, Error> {
    Ok(match bytes_of(file) {
        Ok(bytes) if bytes.len() as u64 > file.max_size.as_u64() => Read::TooLarge,
        Ok(bytes) => file.prepare(preparer, &bytes)?,
        Err(cause) => Read::Failed(cause),
    })
}

/// Reads at most one byte past the limit, since the file may have grown since it was listed.
pub(crate) fn bytes_of(file: &mut Unread) -> io::Result<Vec<u8>> {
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
        let mut unread = plan(&source, Path::new(""), &LastRun::default(), &Progress::default()).unwrap().unread;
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
        let mut file =
            plan(&source, Path::new(""), &LastRun::default(), &Progress::default()).unwrap().unread.remove(0);
        file.stamp = Some(stamp(&file.on_disk, &file.on_disk.metadata().unwrap()));
        assert_eq!((bytes_of(&mut file).unwrap(), file.stamp.is_some()), (b"int a;".to_vec(), true));
        fs::write(&file.on_disk, "int edited;").unwrap();
        assert_eq!((bytes_of(&mut file).unwrap(), file.stamp), (b"int edited;".to_vec(), None));
    }
}
