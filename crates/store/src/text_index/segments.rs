//! Opens each segment of the text index once, for all the states that read it.

use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};
use std::time::SystemTime;

use parking_lot::Mutex;
use roaring::RoaringBitmap;
use tantivy::columnar::Column;
use tantivy::{Index, SegmentMeta, SegmentReader};

use crate::catalog::FrameNumbers;
use crate::codec::owner_and_part;
use crate::error::damaged;
use crate::holdings::Home;
use crate::memo::Memos;
use crate::{DocumentId, FrameId, Result};

/// As many as a block of postings has.
const ENTRIES_PER_ZONE: u32 = 128;

/// An entry is what tantivy calls a document: one frame of one of ours.
pub(crate) struct Segment {
    pub(crate) reader: SegmentReader,
    /// Those whose first frame is here, and is not deleted.
    pub(crate) documents: RoaringBitmap,
    pub(crate) memos: Memos,
    home: Home,
    rows: Column<u64>,
    /// For each entry, one more than its frame's id, or 0 until a search has met it.
    frames: Vec<AtomicU32>,
    /// The least and greatest document in each stretch of entries. A project's documents are indexed together, so they
    /// lie in few of these.
    zones: Vec<RangeInclusive<u32>>,
}

impl Segment {
    fn open(segment: &tantivy::Segment, home: Home) -> tantivy::Result<Self> {
        let reader = SegmentReader::open(segment)?;
        let (rows, mut documents, mut zones) = (reader.fast_fields().u64("frame")?, RoaringBitmap::new(), Vec::new());
        for start in (0..reader.max_doc()).step_by(ENTRIES_PER_ZONE as usize) {
            let (mut least, mut greatest) = (u32::MAX, 0);
            let entries = (start..reader.max_doc().min(start + ENTRIES_PER_ZONE)).filter(|&id| !reader.is_deleted(id));
            for (document, number) in entries.filter_map(|id| rows.first(id)).map(|row| owner_and_part(row as i64)) {
                (least, greatest) = (least.min(document), greatest.max(document));
                documents.extend((number == 0).then_some(document));
            }
            zones.push(least..=greatest);
        }
        let frames = (0..reader.max_doc()).map(|_| AtomicU32::new(0)).collect();
        Ok(Self { reader, documents, memos: Memos::default(), home, rows, frames, zones })
    }

    /// `None` for an entry that is deleted, or whose document no state has had.
    #[inline]
    pub(crate) fn frame_of(&self, entry: u32, numbers: &FrameNumbers) -> Result<Option<FrameId>> {
        let known = self.frames.get(entry as usize).ok_or_else(|| damaged("a posting is out of range"))?;
        Ok(known.load(Ordering::Relaxed).checked_sub(1).or_else(|| {
            let row = self.rows.first(entry).filter(|_| !self.reader.is_deleted(entry))?;
            let (document, number) = owner_and_part(row as i64);
            numbers
                .id_of((self.home, DocumentId(document)), number)
                .inspect(|frame| known.store(frame + 1, Ordering::Relaxed))
        }))
    }

    /// Runs of entries, in order, outside which there is none of `documents`.
    pub(crate) fn runs_holding(&self, documents: &RoaringBitmap) -> Vec<Range<u32>> {
        let mut runs: Vec<Range<u32>> = Vec::new();
        let (least, greatest) = (documents.min().unwrap_or(u32::MAX), documents.max().unwrap_or(0));
        for (zone, start) in self.zones.iter().zip((0..).step_by(ENTRIES_PER_ZONE as usize)) {
            let shared = least.max(*zone.start())..=greatest.min(*zone.end());
            if shared.is_empty() || documents.range(shared).next().is_none() {
                continue;
            }
            match runs.last_mut() {
                Some(run) if run.end == start => run.end += ENTRIES_PER_ZONE,
                _ => runs.push(start..start + ENTRIES_PER_ZONE),
            }
        }
        runs
    }
}

/// A segment's files, each with when it was written. One that is lost or touched is opened again, and so found out.
type Evidence = Vec<(PathBuf, Option<SystemTime>)>;

/// The segments that some state still reads.
#[derive(Default)]
pub(crate) struct OpenSegments(Mutex<Vec<(Evidence, Weak<Segment>)>>);

fn evidence(directory: &Path, all_files: &[PathBuf], segment: &SegmentMeta) -> Evidence {
    let written = |file: &Path| directory.join(file).metadata().and_then(|file| file.modified()).ok();
    let id = segment.id().uuid_string();
    let own = all_files.iter().filter(|file| file.to_string_lossy().starts_with(&id));
    own.map(|file| (file.clone(), written(file))).collect()
}

impl OpenSegments {
    /// Those of the last commit.
    pub(crate) fn current(&self, directory: &Path, home: Home) -> Result<Vec<Arc<Segment>>> {
        let index = Index::open_in_dir(directory)?;
        let _lock = super::hold_segments(&index, directory)?;
        let description = index.load_metas()?;
        let mut files = Vec::from_iter(description.list_segment_files());
        files.sort_unstable();
        let mut open = self.0.lock();
        open.retain(|(_, segment)| segment.strong_count() > 0);
        let share = |segment: &SegmentMeta| {
            let evidence = evidence(directory, &files, segment);
            if let Some(shared) = open.iter().filter(|own| own.0 == evidence).find_map(|own| own.1.upgrade()) {
                return Ok(shared);
            }
            // tantivy reports a bad footer as a failure of I/O.
            let opened = Arc::new(Segment::open(&index.segment(segment.clone()), home).map_err(damaged)?);
            open.push((evidence, Arc::downgrade(&opened)));
            Ok(opened)
        };
        description.segments.iter().map(share).collect()
    }
}
