//! A snapshot in the making: the files that are settled, and those that must still be read.

use std::path::PathBuf;

use bytesize::ByteSize;
use refscope_store::{Content, DocumentId, NewFile, NewSnapshot, Prepared, Stamp, Stamps, Writer};
use refscope_syntax::{Attributes, Language};

use crate::vcs_metadata::MetadataDirectory;
use crate::{Error, Notice};

pub(crate) struct Plan {
    pub(crate) snapshot: NewSnapshot,
    pub(crate) unread: Vec<Unread>,
    /// For the next run.
    pub(crate) stamps: Stamps,
    pub(crate) notices: Vec<Notice>,
    /// How many of the files stand in the snapshot only with the error that reading them gave.
    pub(crate) unreadable: usize,
    pub(crate) attributes: Attributes,
    /// The directories that are repositories of their own, each ending in a slash.
    pub(crate) nested: Vec<String>,
    /// Patterns for the directories that version control owns, which history pages must leave out too.
    pub(crate) metadata_patterns: Vec<String>,
    /// See [`crate::walk::Listing::checkout`].
    pub(crate) checkout: Option<Stamp>,
    /// Whether the directory was not walked, so that what the last walk noted of it still stands.
    pub(crate) is_partial: bool,
}

/// A file that is new, or may have changed.
pub(crate) struct Unread {
    pub(crate) path: String,
    pub(crate) on_disk: PathBuf,
    pub(crate) size: u64,
    pub(crate) modified: i64,
    /// `None` if the file could change again without changing its stamp.
    pub(crate) stamp: Option<Stamp>,
    pub(crate) max_size: ByteSize,
    /// What it is to be read as, if that is not left to detection.
    pub(crate) language: Option<Language>,
}

impl Unread {
    /// What its document is remembered by.
    fn key(&self) -> Option<Stamp> {
        self.stamp.map(|stamp| self.language.map_or(stamp, |language| stamp.and(language.name().as_bytes())))
    }
}

/// What came of reading a file.
pub(crate) enum Read {
    Prepared { prepared: Prepared, size: u64 },
    TooLarge,
    Failed(std::io::Error),
}

impl Plan {
    pub(crate) fn new(snapshot: NewSnapshot, notices: Vec<Notice>) -> Self {
        Self {
            snapshot,
            unread: Vec::new(),
            stamps: Stamps::default(),
            notices,
            unreadable: 0,
            attributes: Attributes::default(),
            nested: Vec::new(),
            metadata_patterns: Vec::new(),
            checkout: None,
            is_partial: false,
        }
    }

    /// Notes the directories that were left out because version control owns them.
    pub(crate) fn note_metadata(&mut self, directories: Vec<MetadataDirectory>) {
        for directory in directories {
            self.metadata_patterns.push(directory.pattern());
            let reason = format!("left out: it holds {}'s own files", directory.tool);
            self.notices.push(Notice { path: directory.path + "/", reason });
        }
    }

    /// An entry of [`Stamps`] for what is not a file. It needs some document, and is forgotten with it.
    pub(crate) fn remember(&self, stamp: Stamp) -> Option<(Stamp, DocumentId)> {
        let documents = self.snapshot.files.iter().filter_map(|file| match file.content {
            Content::Document(document) => Some(document),
            _ => None,
        });
        Some((stamp, documents.min()?))
    }

    /// What the next run is to know of the files on the disk.
    pub(crate) fn take_stamps(&mut self) -> Stamps {
        self.stamps.extend(self.checkout.and_then(|stamp| self.remember(stamp)));
        std::mem::take(&mut self.stamps)
    }

    /// Settles a file from its size or its stamp, or else queues it to be read.
    pub(crate) fn consider(&mut self, mut file: Unread, known: &Stamps) {
        file.language = self.attributes.of(&file.path).language;
        if file.size > file.max_size.as_u64() {
            return self.skip_for_size(file);
        }
        match file.key().and_then(|stamp| known.get_key_value(&stamp)) {
            Some((&stamp, &document)) => {
                self.stamps.insert(stamp, document);
                self.settle(file, Content::Document(document));
            }
            None => self.unread.push(file),
        }
    }

    pub(crate) fn receive(&mut self, file: Unread, read: Read, writer: &mut Writer) -> Result<(), Error> {
        match read {
            Read::Prepared { prepared, .. } if prepared.is_purged() => {
                let reason = "skipped: its content was purged, and is still in the source".to_owned();
                self.notices.push(Notice { path: file.path.clone(), reason });
                self.settle(Unread { size: 0, ..file }, Content::purged());
            }
            Read::Prepared { prepared, size } => {
                if let Some(cause) = prepared.shortfall() {
                    let reason = format!("searchable, but some definitions may be missing: {cause}");
                    self.notices.push(Notice { path: file.path.clone(), reason });
                }
                let document = writer.add(prepared)?;
                self.stamps.extend(file.key().map(|stamp| (stamp, document)));
                self.settle(Unread { size, ..file }, Content::Document(document));
            }
            Read::TooLarge => self.skip_for_size(file),
            Read::Failed(cause) => self.fail(file, &cause),
        }
        Ok(())
    }

    pub(crate) fn fail(&mut self, file: Unread, cause: &std::io::Error) {
        if cause.kind() == std::io::ErrorKind::NotFound {
            self.notices.push(Notice { path: file.path, reason: "left out: it was deleted during the run".into() });
        } else {
            self.unreadable += 1;
            self.skip(file, format!("it cannot be read: {cause}"));
        }
    }

    fn skip_for_size(&mut self, file: Unread) {
        let reason = format!("it is larger than the limit of {} (--max-file-size)", file.max_size);
        self.skip(file, reason);
    }

    pub(crate) fn skip(&mut self, file: Unread, reason: String) {
        self.notices.push(Notice { path: file.path.clone(), reason: format!("skipped: {reason}") });
        self.settle(file, Content::Skipped(reason.into()));
    }

    pub(crate) fn settle(&mut self, Unread { path, size, modified, .. }: Unread, content: Content) {
        self.snapshot.files.push(NewFile { path, size, modified, content });
    }
}
