//! Numbers the frames of the documents that this process has read, so that every state can use the same numbers.

use std::ops::Range;

use parking_lot::RwLock;
use refscope_syntax::Decoding;
use rustc_hash::FxHashMap;

use crate::holdings::Home;
use crate::{DocumentId, FrameId};

/// Where a frame is stored.
#[derive(Clone, Copy)]
pub(crate) struct StoredFrame {
    pub(crate) home: Home,
    pub(crate) document: DocumentId,
    pub(crate) blob: u32,
    pub(crate) decoding: Decoding,
    /// Its place in the document.
    pub(crate) number: u32,
}

/// It only grows, by some 50 bytes for each version of a file.
#[derive(Default)]
pub(crate) struct FrameNumbers {
    frames: boxcar::Vec<StoredFrame>,
    first_frames: RwLock<FxHashMap<(Home, DocumentId), FrameId>>,
}

impl FrameNumbers {
    /// The ids of a document's `count` frames, which are given out at the first call.
    pub(super) fn assign(
        &self,
        (home, document): (Home, DocumentId),
        blob: u32,
        decoding: Decoding,
        count: u32,
    ) -> Range<FrameId> {
        if count == 0 {
            return 0..0;
        }
        let first = *self.first_frames.write().entry((home, document)).or_insert_with(|| {
            let first = self.count();
            (0..count).for_each(|number| _ = self.frames.push(StoredFrame { home, document, blob, decoding, number }));
            first
        });
        first..first + count
    }

    pub(crate) fn count(&self) -> FrameId {
        self.frames.count() as FrameId
    }

    pub(crate) fn stored(&self, frame: FrameId) -> StoredFrame {
        self.frames[frame as usize]
    }

    /// `None` if no table that holds the document has been read, or if it has no such frame.
    pub(crate) fn id_of(&self, owner: (Home, DocumentId), number: u32) -> Option<FrameId> {
        let frame = self.first_frames.read().get(&owner)? + number;
        self.frames.get(frame as usize).filter(|stored| (stored.home, stored.document) == owner).map(|_| frame)
    }
}
