//! A snapshot in the making: the files that are settled, and those that must still be read.

use std::path::PathBuf;
use std::sync::Arc;

use bytesize::ByteSize;
use refscope_store::{Content, DocumentId, NewFile, NewSnapshot, Prepared, Stamp, Stamps, Writer};
use refscope_syntax::{Decoding, Language, WhyBinary};

use crate::archives::is_archive;
use crate::languages::Rules;
use crate::stamps::plain_key;
use crate::vcs_metadata::MetadataDirectory;
use crate::{Error, Notice};

pub(crate) struct Plan {
    pub(crate) snapshot: NewSnapshot,
    pub(crate) unread: Vec<Unread>,
    /// Each with its content, if it has not changed.
    pub(crate) archives: Vec<(Unread, Option<Content>)>,
    /// For the next run.
    pub(crate) stamps: Stamps,
    pub(crate) notices: Vec<Notice>,
    /// How many of the files stand in the snapshot only with the error that reading them gave.
    pub(crate) unreadable: usize,
    pub(crate) rules: Arc<Rules>,
    /// How many of the files that were read are pointers of Git LFS, and the place of the notice that says so.
    lfs_pointers: (usize, usize),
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
    /// Empty if it comes from git or from an archive.
    pub(crate) on_disk: PathBuf,
    pub(crate) size: u64,
    pub(crate) modified: i64,
    /// `None` if the file could change again without changing its stamp.
    pub(crate) stamp: Option<Stamp>,
    pub(crate) max_size: ByteSize,
    /// What it is to be read as, if that is not left to detection.
    pub(crate) language: Option<Language>,
    pub(crate) decoding: Decoding,
}

impl Unread {
    /// A file with no size, stamp or place on the disk.
    pub(crate) fn bare(path: String, modified: i64, max_size: ByteSize) -> Self {
        let (on_disk, decoding) = (PathBuf::new(), Decoding::default());
        Self { path, on_disk, size: 0, modified, stamp: None, max_size, language: None, decoding }
    }
}

/// What came of reading a file.
pub(crate) enum Read {
    Prepared { prepared: Prepared, size: u64, remark: Option<Remark> },
    TooLarge,
    Failed(std::io::Error),
}

/// Why a file does not hold what its name promises.
pub(crate) enum Remark {
    Binary(WhyBinary),
    LfsPointer,
}

impl Plan {
    pub(crate) fn new(snapshot: NewSnapshot, mut rules: Rules) -> Self {
        Self {
            snapshot,
            unread: Vec::new(),
            stamps: Stamps::default(),
            archives: Vec::new(),
            notices: std::mem::take(&mut rules.notices),
            unreadable: 0,
            rules: rules.into(),
            lfs_pointers: (0, 0),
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

    /// What the document of a file is remembered by. Any rule may bear on the members of an archive.
    fn key(&self, file: &Unread) -> Option<Stamp> {
        Some(match (plain_key(file.stamp?), file.language) {
            (stamp, _) if is_archive(&file.path) => stamp.with(self.rules.stamp),
            (stamp, None) if file.decoding == Decoding::default() => stamp,
            (stamp, language) => stamp.and(format!("{language:?} {}", file.decoding).as_bytes()),
        })
    }

    /// Settles a file from its size or its stamp, or else queues it to be read.
    pub(crate) fn consider(&mut self, file: Unread, known: &Stamps) {
        let file = self.rules.applied_to(file);
        if file.size > file.max_size.as_u64() {
            return self.skip_for_size(file);
        }
        match self.key(&file).and_then(|stamp| known.get(&stamp)).copied().map(Content::Document) {
            content if is_archive(&file.path) => self.archives.push((file, content)),
            Some(content) => self.settle_known(file, content),
            None => self.unread.push(file),
        }
    }

    pub(crate) fn settle_known(&mut self, file: Unread, content: Content) {
        if let Content::Document(document) = content {
            self.stamps.extend(self.key(&file).map(|stamp| (stamp, document)));
        }
        self.settle(file, content);
    }

    pub(crate) fn receive(&mut self, file: Unread, read: Read, writer: &mut Writer) -> Result<(), Error> {
        match read {
            Read::Prepared { prepared, .. } if prepared.is_purged() => {
                let reason = "skipped: its content was purged, and is still in the source".to_owned();
                self.notices.push(Notice { path: file.path.clone(), reason });
                self.settle(Unread { size: 0, ..file }, Content::purged());
            }
            Read::Prepared { prepared, size, remark } => {
                remark.into_iter().for_each(|remark| self.note_remark(&file.path, remark));
                if let Some(cause) = prepared.shortfall() {
                    let reason = format!("searchable, but some definitions may be missing: {cause}");
                    self.notices.push(Notice { path: file.path.clone(), reason });
                }
                let document = writer.add(prepared)?;
                self.settle_known(Unread { size, ..file }, Content::Document(document));
            }
            Read::TooLarge => self.skip_for_size(file),
            Read::Failed(cause) => self.fail(file, &cause),
        }
        Ok(())
    }

    fn note_remark(&mut self, path: &str, remark: Remark) {
        let notice = |reason| Notice { path: path.to_owned(), reason };
        let (count, place) = &mut self.lfs_pointers;
        match remark {
            Remark::Binary(cause) => {
                self.notices.push(notice(format!("not searchable: taken for binary, since {cause}")))
            }
            Remark::LfsPointer if *count == 0 => {
                (*count, *place) = (1, self.notices.len());
                self.notices.push(notice("only its Git LFS pointer is indexed".into()));
            }
            // A repository may have thousands.
            Remark::LfsPointer => {
                *count += 1;
                let reason = format!("of {count} files in Git LFS, only the pointers are indexed");
                self.notices[*place] = Notice { path: String::new(), reason };
            }
        }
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
