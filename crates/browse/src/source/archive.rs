//! What the index has of an archive's members.

use refscope_indexer::{ARCHIVE_MEMBERS, UNREAD_MEMBERS};
use refscope_store::Content;

use crate::{IndexedFile, Node, Visit};

/// The members of one archive.
#[non_exhaustive]
pub struct ArchiveMembers {
    /// The directory that lists them.
    pub path: String,
    /// How many are indexed.
    pub indexed: usize,
    /// Why some or all of them are not even listed, as a clause.
    pub fault: Option<String>,
}

impl Visit {
    /// `None` for a file that is not an archive, or that was left closed.
    pub fn archive_members(&self, archive: IndexedFile) -> Option<ArchiveMembers> {
        let path = format!("{}{ARCHIVE_MEMBERS}", archive.path);
        let totals = self.find(&path).filter(Node::is_directory)?.totals();
        let fault = match self.find(&format!("{path}{UNREAD_MEMBERS}")) {
            Some(Node::File(file)) if let Content::Skipped(reason) = &file.content => Some(reason.to_string()),
            _ => None,
        };
        Some(ArchiveMembers { path, indexed: totals.files - totals.skipped, fault })
    }
}
