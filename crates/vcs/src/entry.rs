//! What stands at a path in a revision.

use crate::ObjectId;

/// What a path is in a revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// A file, executable or not.
    File,
    /// A symbolic link; its blob is the target.
    Link,
    /// A directory.
    Directory,
    /// A commit of another repository.
    Submodule,
}

/// One path of a revision.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its path. Bytes that are not UTF-8 are replaced.
    pub path: String,
    /// What it is.
    pub kind: EntryKind,
    /// Its blob, tree or commit.
    pub id: ObjectId,
    /// The size of a file or link.
    pub size: u64,
}
