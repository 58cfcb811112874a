//! The seams for content and for candidates: where one state's text, facts and terms are read from.

use std::ops::Range;
use std::sync::Arc;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use crate::catalog::Publications;
use crate::codec::{decompress_all, row_id};
use crate::database::{Database, id_list};
use crate::derived::Derived;
use crate::text_index::Segment;
use crate::{Condition, Error, Result};

/// The project whose packs hold a document. A data directory has one home for all, which is 0.
pub(crate) type Home = u32;

/// One row of text or of facts, and whose it is.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    #[cfg_attr(not(feature = "cluster"), expect(dead_code, reason = "only packs are found by it"))]
    pub(crate) owner: (Home, u32),
    pub(crate) row: i64,
}

/// A frame's first line, and its compressed bytes.
pub(crate) type StoredText = (u32, Vec<u8>);

/// Rows come in the order asked, with `None` for one that is missing.
pub(crate) trait Holdings: Send + Sync {
    fn frames(&self, wanted: &[Address]) -> Result<Vec<Option<StoredText>>>;

    /// The compressed bytes of those frames in `rows` that a document of a home has.
    fn frames_in(&self, owner: (Home, u32), rows: Range<i64>) -> Result<Vec<Vec<u8>>>;

    /// The exact bytes of a document's blob; none if it is missing.
    fn bytes(&self, owner: (Home, u32), blob: u32) -> Result<Vec<u8>> {
        decompress_all(&self.frames_in(owner, row_id(blob, 0)..row_id(blob + 1, 0))?)
    }

    fn facts(&self, wanted: &[Address]) -> Result<Vec<Option<Vec<u8>>>>;

    /// The segments that hold the terms of a home's documents.
    fn segments(&self, home: Home) -> Result<Arc<[Arc<Segment>]>>;

    /// The homes with documents that meet a condition, and how many each has. `None` if every home is to be read.
    fn homes_meeting(&self, condition: &Condition) -> Result<Option<FxHashMap<Home, u64>>>;

    /// What to tell the reader of a failure to read facts or terms.
    fn note_damage(&self, error: Error) -> Error;
}

/// Those of a data directory.
pub(crate) struct OnDisk {
    pub(crate) record: Arc<Database>,
    pub(crate) derived: Arc<Derived>,
    pub(crate) segments: Arc<[Arc<Segment>]>,
}

impl OnDisk {
    /// The derived data must have all the documents of `publications`.
    pub(crate) fn of(record: Arc<Database>, derived: Arc<Derived>, publications: &Publications) -> Result<Self> {
        let documents = || publications.iter().map(|own| &own.table.rows().documents);
        if documents().all(RoaringBitmap::is_empty) {
            return Ok(Self { record, derived, segments: Arc::default() });
        }
        let (segments, indexed) = derived.load().map_err(|error| {
            tracing::debug!("the derived data does not open: {error}");
            Error::NeedsRebuild
        })?;
        let is_whole = documents().all(|documents| documents.is_subset(&indexed));
        is_whole.then(|| Self { record, derived, segments: segments.into() }).ok_or(Error::NeedsRebuild)
    }
}

/// SQLite keeps the left side of a left join as the outer loop, so the rows come in the order asked, with no sort.
impl Holdings for OnDisk {
    fn frames(&self, wanted: &[Address]) -> Result<Vec<Option<StoredText>>> {
        let query = "SELECT first_line, zstd FROM json_each(?) LEFT JOIN frame ON frame.id = value";
        let rows = self.record.look_up(query, &[&id_list(wanted.iter().map(|own| own.row))])?;
        Ok(rows.into_iter().map(|(first_line, zstd)| Option::zip(first_line, zstd)).collect())
    }

    fn frames_in(&self, _: (Home, u32), rows: Range<i64>) -> Result<Vec<Vec<u8>>> {
        let query = "SELECT zstd FROM frame WHERE id >= ? AND id < ? ORDER BY id";
        let frames = self.record.look_up(query, &[&rows.start.to_string(), &rows.end.to_string()])?;
        Ok(frames.into_iter().map(|(zstd,)| zstd).collect())
    }

    fn facts(&self, wanted: &[Address]) -> Result<Vec<Option<Vec<u8>>>> {
        let query = "SELECT zstd FROM json_each(?) LEFT JOIN fact ON fact.id = value";
        let rows = self.derived.facts.look_up(query, &[&id_list(wanted.iter().map(|own| own.row))])?;
        Ok(rows.into_iter().map(|(zstd,)| zstd).collect())
    }

    fn segments(&self, _: Home) -> Result<Arc<[Arc<Segment>]>> {
        Ok(self.segments.clone())
    }

    fn homes_meeting(&self, _: &Condition) -> Result<Option<FxHashMap<Home, u64>>> {
        Ok(None)
    }

    fn note_damage(&self, error: Error) -> Error {
        self.derived.note_damage(error)
    }
}
