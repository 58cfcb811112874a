//! One set of snapshots, as a request reads it from start to end.

mod content;
mod memo;
mod postings;

use std::ops::Range;
use std::sync::Arc;

use roaring::RoaringBitmap;

pub(crate) use content::Caches;
use postings::ViewSegment;

use crate::catalog::Catalog;
use crate::database::Database;
use crate::derived::Derived;
use crate::{DocumentId, Error, File, FrameId, Result, Slot, Snapshot};

/// An unchanging set of snapshots with their index.
///
/// Its methods panic on a slot or a frame of another view.
pub struct View {
    id: String,
    snapshots: Vec<Snapshot>,
    files: Vec<File>,
    /// In order of id.
    documents: Vec<ViewDocument>,
    /// The slots of each document, one document after another.
    document_slots: Vec<Slot>,
    /// For each slot, an index into `documents`.
    slot_documents: Vec<Option<u32>>,
    /// For each frame, an index into `documents`.
    frame_documents: Vec<u32>,
    segments: Vec<ViewSegment>,
    record: Arc<Database>,
    derived: Derived,
    caches: Arc<Caches>,
    memos: memo::Memos,
    /// How many purges there had been when it was loaded.
    pub(crate) purges: i64,
    _lease: Option<std::fs::File>,
}

/// What a view is made from.
#[derive(Default)]
pub(crate) struct LoadedSet {
    pub(crate) id: String,
    pub(crate) catalog: Catalog,
    pub(crate) purges: i64,
    pub(crate) lease: Option<std::fs::File>,
}

struct ViewDocument {
    id: DocumentId,
    blob: u32,
    frames: Range<FrameId>,
    /// A range of `document_slots`.
    slots: Range<u32>,
}

impl View {
    pub(crate) fn new(
        directory: &std::path::Path,
        record: Arc<Database>,
        caches: Arc<Caches>,
        set: LoadedSet,
    ) -> Result<Self> {
        let LoadedSet { id, catalog, purges, lease } = set;
        let mut view = Self {
            id,
            snapshots: catalog.snapshots,
            slot_documents: vec![None; catalog.files.len()],
            files: catalog.files,
            documents: Vec::with_capacity(catalog.documents.len()),
            document_slots: Vec::new(),
            frame_documents: Vec::new(),
            segments: Vec::new(),
            record,
            derived: Derived::under(directory),
            caches,
            memos: memo::Memos::default(),
            purges,
            _lease: lease,
        };
        let stored = view.files.iter().zip(0..).filter_map(|(file, slot)| Some((file.document()?, slot)));
        let mut stored: Vec<(DocumentId, Slot)> = stored.collect();
        stored.sort_unstable();
        for copies in stored.chunk_by(|left, right| left.0 == right.0) {
            let (id, index) = (copies[0].0, view.documents.len() as u32);
            let text = catalog.documents[&id];
            let (first_frame, first_slot) = (view.frame_count(), view.document_slots.len() as u32);
            view.frame_documents.extend(std::iter::repeat_n(index, text.text_frames as usize));
            for &(_, slot) in copies {
                view.document_slots.push(slot);
                view.slot_documents[slot as usize] = Some(index);
            }
            let (frames, slots) = (first_frame..view.frame_count(), first_slot..view.document_slots.len() as u32);
            view.documents.push(ViewDocument { id, blob: text.blob, frames, slots });
        }
        if !view.documents.is_empty() {
            view.attach_index()?;
        }
        Ok(view)
    }

    fn attach_index(&mut self) -> Result<()> {
        let (segments, indexed) = self.derived.load().map_err(|error| {
            tracing::debug!("the derived data does not open: {error}");
            Error::NeedsRebuild
        })?;
        if !self.documents.iter().all(|document| indexed.contains(document.id.0)) {
            return Err(Error::NeedsRebuild);
        }
        self.segments = segments.into_iter().map(|segment| ViewSegment::new(self, segment)).collect();
        Ok(())
    }

    /// The `at=` value, derived from the content of the snapshots.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// By project, with each project's default revision first.
    pub fn snapshots(&self) -> &[Snapshot] {
        &self.snapshots
    }

    /// Every revision of a project, the default one first.
    pub fn revisions_of(&self, project: &str) -> &[Snapshot] {
        let rest = &self.snapshots[self.snapshots.partition_point(|snapshot| *snapshot.project < *project)..];
        &rest[..rest.partition_point(|snapshot| snapshot.project == project)]
    }

    /// One revision of a project; `""` is the default one.
    pub fn snapshot(&self, project: &str, revision: &str) -> Option<&Snapshot> {
        let found = self.snapshots.binary_search_by_key(&(project, revision), |s| (&s.project, &s.revision));
        found.ok().map(|index| &self.snapshots[index])
    }

    /// The snapshot that holds a file.
    pub fn snapshot_of(&self, slot: Slot) -> &Snapshot {
        &self.snapshots[self.snapshots.partition_point(|snapshot| snapshot.slots.end <= slot)]
    }

    /// Every file, by slot.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// One file.
    pub fn file(&self, slot: Slot) -> &File {
        &self.files[slot as usize]
    }

    /// The files of `snapshot` whose paths start with `prefix`, such as `/project/directory/`.
    pub fn slots_under(&self, snapshot: &Snapshot, prefix: &str) -> Range<Slot> {
        let files = &self.files[snapshot.slots.start as usize..snapshot.slots.end as usize];
        let before = files.partition_point(|file| *file.path < *prefix);
        let start = snapshot.slots.start + before as Slot;
        start..start + files[before..].partition_point(|file| file.path.starts_with(prefix)) as Slot
    }

    /// The file of `snapshot` at `/project/directory/name`.
    pub fn find(&self, snapshot: &Snapshot, path: &str) -> Option<Slot> {
        self.slots_under(snapshot, path).next().filter(|&slot| *self.file(slot).path == *path)
    }

    /// How many frames there are; their ids count from 0.
    pub fn frame_count(&self) -> FrameId {
        self.frame_documents.len() as FrameId
    }

    /// The frames of a file, in order. One without text has none.
    pub fn frames_of(&self, slot: Slot) -> Range<FrameId> {
        self.document_at(slot).map_or(0..0, |document| document.frames.clone())
    }

    /// The files that hold a frame: several, if they are copies.
    pub fn slots_of_frame(&self, frame: FrameId) -> &[Slot] {
        let slots = &self.document_of(frame).slots;
        &self.document_slots[slots.start as usize..slots.end as usize]
    }

    /// The files that hold any of `frames`.
    pub fn slots_of(&self, frames: &RoaringBitmap) -> RoaringBitmap {
        let mut slots: Vec<Slot> = Vec::new();
        let mut document_end = 0;
        for frame in frames {
            if frame >= document_end {
                document_end = self.document_of(frame).frames.end;
                slots.extend(self.slots_of_frame(frame));
            }
        }
        slots.sort_unstable();
        slots.into_iter().collect()
    }

    fn document_of(&self, frame: FrameId) -> &ViewDocument {
        &self.documents[self.frame_documents[frame as usize] as usize]
    }

    fn document_at(&self, slot: Slot) -> Option<&ViewDocument> {
        self.slot_documents[slot as usize].map(|index| &self.documents[index as usize])
    }
}
