//! The things that a view is made of.

use std::ops::Range;
use std::path::PathBuf;

use refscope_syntax::{Decoding, Include, Language};
use serde::{Deserialize, Serialize};

/// A file's place in one view. Bitmaps of files hold these.
pub type Slot = u32;

/// A frame's place in one view. The frames of a document are consecutive.
pub type FrameId = u32;

/// Some content read as one language. It means the same in every view of a data directory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DocumentId(pub(crate) u32);

/// What stands at a path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// Stored bytes, text or binary.
    Document(DocumentId),
    /// A symbolic link, with its target as written.
    Link(Box<str>),
    /// A file that is listed but not kept, with the reason.
    Skipped(Box<str>),
}

/// The reason of a purged file. It is stored, and so never changes.
pub(crate) const PURGED: &str = "an administrator has purged it";

impl Content {
    pub(crate) fn document(&self) -> Option<DocumentId> {
        match self {
            Self::Document(document) => Some(*document),
            _ => None,
        }
    }

    /// What stands for a purged file.
    pub fn purged() -> Self {
        Self::Skipped(PURGED.into())
    }
}

/// One file of one snapshot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct File {
    /// `/project/directory/name`.
    pub path: Box<str>,
    /// What it holds.
    pub content: Content,
    /// [`Language::BINARY`] for whatever has no text.
    pub language: Language,
    /// How its bytes become its text.
    pub decoding: Decoding,
    /// In bytes.
    pub size: u64,
    /// The number of lines.
    pub lines: u32,
    /// Unix seconds.
    pub modified: i64,
}

impl File {
    /// Its content, if that is stored.
    pub fn document(&self) -> Option<DocumentId> {
        self.content.document()
    }

    /// Whether its content was purged.
    pub fn is_purged(&self) -> bool {
        matches!(&self.content, Content::Skipped(reason) if &**reason == PURGED)
    }

    /// The last part of its path.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// One project at one moment, as it was published.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Snapshot {
    /// Derived from its content.
    pub id: String,
    /// The project's name.
    pub project: String,
    /// The rules that say who may see the project. With `None`, anyone may.
    pub allow: Option<Vec<String>>,
    /// A branch or tag, or empty for the default revision.
    pub revision: String,
    /// The commit that was checked out or read.
    pub commit: Option<String>,
    /// The directory or repository that it came from.
    pub source: Option<PathBuf>,
    /// Unix seconds.
    pub published: i64,
    /// Its files, in the byte order of their paths.
    pub slots: Range<Slot>,
}

/// About 16 KB of whole lines.
#[derive(Debug)]
#[non_exhaustive]
pub struct Frame {
    /// The number of its first line in the file.
    pub first_line: u32,
    /// Decoded, with `\n` for every line break.
    pub text: String,
}

/// One line of a file, as a part of its frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TextLine {
    /// Counted from 1.
    pub number: u32,
    /// The frame that holds it.
    pub frame: std::sync::Arc<Frame>,
    /// That frame's id.
    pub frame_id: FrameId,
    /// Where it lies in that frame's text, without its line break.
    pub bytes: Range<usize>,
}

impl TextLine {
    /// Without its line break.
    pub fn text(&self) -> &str {
        &self.frame.text[self.bytes.clone()]
    }
}

/// What is known about a document as a whole.
#[derive(Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// For each frame, its first line.
    pub first_lines: Vec<u32>,
    /// For each frame, how many occurrences of names precede it.
    pub names_before: Vec<u32>,
    /// The files that it includes.
    pub includes: Vec<Include>,
    /// Whether some bytes did not decode.
    pub has_replacements: bool,
    /// Why some of its definitions may be missing.
    pub shortfall: Option<String>,
}

impl Snapshot {
    /// The files of some of a view's snapshots, which must come in its order.
    pub fn slots_of<'a>(snapshots: impl Iterator<Item = &'a Self>) -> roaring::RoaringBitmap {
        // Neighbours are joined first, since a view can have thousands.
        let (mut slots, mut run) = (roaring::RoaringBitmap::new(), 0..0);
        for snapshot in snapshots {
            if snapshot.slots.start != run.end {
                slots.insert_range(run);
                run = snapshot.slots.clone();
            }
            run.end = snapshot.slots.end;
        }
        slots.insert_range(run);
        slots
    }
}
