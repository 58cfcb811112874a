//! Tells from its metadata that a file has not changed.

use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use jiff::Timestamp;
use refscope_store::Stamp;

/// The coarsest file times are FAT's. A file that is younger than this can change again and keep them.
const TIME_GRAIN_SECONDS: u64 = 2;

/// `None` if the file could still change without changing its stamp. `now` is from before `metadata` was asked for.
pub(crate) fn settled_stamp(path: &Path, metadata: &Metadata, now: Timestamp) -> Option<Stamp> {
    (metadata.ctime().abs_diff(now.as_second()) > TIME_GRAIN_SECONDS).then(|| stamp(path, metadata))
}

/// The change time is in it because no program can set that back.
pub(crate) fn stamp(path: &Path, metadata: &Metadata) -> Stamp {
    let times = [metadata.mtime(), metadata.mtime_nsec(), metadata.ctime(), metadata.ctime_nsec()];
    stamp_of(path, times, metadata.len(), metadata.ino())
}

/// What the document of a file is remembered by, if nothing is declared for it. Another Ctags has it read again.
pub(crate) fn plain_key(stamp: Stamp) -> Stamp {
    stamp.with(crate::ctags::stamp())
}

pub(crate) fn stamp_of(path: &Path, times: [i64; 4], size: u64, inode: u64) -> Stamp {
    let (times, identity) = (times.map(i64::to_le_bytes), [size, inode].map(u64::to_le_bytes));
    Stamp::of(&[path.as_os_str().as_bytes(), times.as_flattened(), identity.as_flattened()])
}
