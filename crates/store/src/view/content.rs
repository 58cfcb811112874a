//! Reads a view's text and facts, through caches that all views share.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use refscope_syntax::{Decoding, FrameFacts, Include, Mark, Outline, PackedUnit};
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;

use super::View;
use crate::catalog::Catalog;
use crate::codec::{decompress, owner_and_part, row_id, unpack};
use crate::derived::Part;
use crate::generation::purge_count;
use crate::holdings::{Address, Home};
use crate::{Cache, DocumentId, Error, Frame, FrameId, Result, Slot, Summary, TextLine};

type RowCache<T> = Cache<i64, Arc<T>>;

/// Keyed by row. Rows never change, and their ids are never reused.
pub(crate) struct Caches {
    pub(crate) catalog: Catalog,
    frames: RowCache<Frame>,
    frame_facts: RowCache<FrameFacts>,
    summaries: RowCache<Summary>,
    purges: AtomicI64,
}

impl Caches {
    /// Drops everything if there has been a purge since the last call.
    pub(crate) fn clear_if_behind(&self, purges: i64) {
        if self.purges.fetch_max(purges, Ordering::Relaxed) < purges {
            self.frames.clear();
            self.frame_facts.clear();
            self.summaries.clear();
        }
    }

    pub(crate) fn new(catalog: Catalog) -> Self {
        Self {
            catalog,
            frames: Cache::new(4, |frame| frame.text.len()),
            frame_facts: Cache::new(4, |facts| facts.marks.len() * size_of::<Mark>() + facts.scopes.len() * 64),
            summaries: Cache::new(3, |summary| summary.includes.len() * (size_of::<Include>() + 32)),
            purges: AtomicI64::default(),
        }
    }
}

/// Takes what it can from `cache`, and has `load` fetch the rest at once.
fn cached<T>(
    cache: &RowCache<T>,
    rows: &[Address],
    load: impl FnOnce(&[Address]) -> Result<Vec<T>>,
) -> Result<Vec<Arc<T>>> {
    let hits: Vec<_> = rows.iter().map(|own| cache.get(&own.row)).collect();
    let missing: Vec<Address> = rows.iter().zip(&hits).filter(|(_, hit)| hit.is_none()).map(|(row, _)| *row).collect();
    let loaded = if missing.is_empty() { Vec::new() } else { load(&missing)? };
    let mut loaded = missing.into_iter().zip(loaded).map(|(own, value)| {
        let value = Arc::new(value);
        cache.insert(own.row, value.clone());
        value
    });
    Ok(hits.into_iter().filter_map(|hit| hit.or_else(|| loaded.next())).collect())
}

impl View {
    /// The text of a frame.
    pub fn frame(&self, frame: FrameId) -> Result<Arc<Frame>> {
        Ok(self.frames(&[frame])?.remove(0))
    }

    /// The text of several frames, in the order asked.
    pub fn frames(&self, frames: &[FrameId]) -> Result<Vec<Arc<Frame>>> {
        let (rows, decodings) = self.text_rows(frames);
        cached(&self.state.caches.frames, &rows, |rows| self.load_frames(rows, &decodings))
    }

    /// As [`View::frames`], but past the cache, for scans that would only flush it.
    pub fn scan_frames(&self, frames: &[FrameId]) -> Result<Vec<Frame>> {
        let (rows, decodings) = self.text_rows(frames);
        self.load_frames(&rows, &decodings)
    }

    /// What is known about a frame.
    pub fn frame_facts(&self, frame: FrameId) -> Result<Arc<FrameFacts>> {
        Ok(self.facts_of_frames(&[frame])?.remove(0))
    }

    /// What is known about several frames, in the order asked.
    pub fn facts_of_frames(&self, frames: &[FrameId]) -> Result<Vec<Arc<FrameFacts>>> {
        let row = |&frame: &FrameId| {
            let stored = self.state.caches.catalog.frames.stored(frame);
            Address { owner: (stored.home, stored.document.0), row: Part::Frame(stored.number).row(stored.document) }
        };
        cached(&self.state.caches.frame_facts, &frames.iter().map(row).collect::<Vec<_>>(), |rows| {
            self.load_facts(rows)
        })
    }

    /// The frame that holds a line, if the file has that line.
    pub fn frame_at_line(&self, slot: Slot, line: u32) -> Result<Option<FrameId>> {
        if !(1..=self.file(slot).lines).contains(&line) {
            return Ok(None);
        }
        let started = self.summary(slot)?.first_lines.partition_point(|&first| first <= line);
        Ok(self.frames_of(slot).take(started).next_back())
    }

    /// The frames that hold any of these lines, in order.
    pub fn frames_holding(&self, slot: Slot, lines: &RangeInclusive<u32>) -> Result<Vec<FrameId>> {
        let first_lines = &self.summary(slot)?.first_lines;
        let [first, last] = [lines.start(), lines.end()].map(|line| first_lines.partition_point(|first| first <= line));
        Ok(self.frames_of(slot).take(last).skip(first.saturating_sub(1)).collect())
    }

    /// Those of these lines that the file has. Lines count from 1.
    pub fn lines(&self, slot: Slot, wanted: RangeInclusive<u32>) -> Result<Vec<TextLine>> {
        let (ids, mut lines) = (self.frames_holding(slot, &wanted)?, Vec::new());
        for (frame, frame_id) in self.frames(&ids)?.into_iter().zip(ids) {
            let mut start = 0;
            for (text, number) in frame.text.split_terminator('\n').zip(frame.first_line..=*wanted.end()) {
                let bytes = start..start + text.len();
                start = bytes.end + 1;
                lines.extend(wanted.contains(&number).then(|| TextLine {
                    number,
                    frame: frame.clone(),
                    frame_id,
                    bytes,
                }));
            }
        }
        Ok(lines)
    }

    /// A file's exact bytes; none for a link or a skipped file.
    pub fn bytes(&self, slot: Slot) -> Result<Vec<u8>> {
        let Some(owner) = self.owner(slot) else { return Ok(Vec::new()) };
        let blob = self.stored(slot).blob;
        let bytes = self.state.holdings.bytes(owner, blob)?;
        if bytes.is_empty() && self.file(slot).size > 0 {
            return Err(self.missing(row_id(blob, 0)));
        }
        Ok(bytes)
    }

    /// What is known about a file as a whole.
    pub fn summary(&self, slot: Slot) -> Result<Arc<Summary>> {
        Ok(self.summaries(&[slot])?.remove(0))
    }

    /// The summaries of several files, in the order asked.
    pub fn summaries(&self, slots: &[Slot]) -> Result<Vec<Arc<Summary>>> {
        self.of_files(slots, Part::Summary, |rows| {
            cached(&self.state.caches.summaries, rows, |rows| self.load_facts(rows))
        })
    }

    /// What a file declares. This is not cached.
    pub fn outline(&self, slot: Slot) -> Result<Outline> {
        Ok(self.outlines(&[slot])?.remove(0))
    }

    /// The outlines of several files, in the order asked.
    pub fn outlines(&self, slots: &[Slot]) -> Result<Vec<Outline>> {
        self.of_files(slots, Part::Outline, |rows| self.load_facts(rows))
    }

    /// How a file uses names. This is not cached.
    pub fn units(&self, slot: Slot) -> Result<Vec<PackedUnit>> {
        Ok(self.of_files(&[slot], Part::Units, |rows| self.load_facts(rows))?.remove(0))
    }

    /// One part of each file. A file with no document has the empty value.
    fn of_files<T: Default>(
        &self,
        slots: &[Slot],
        part: Part,
        load: impl FnOnce(&[Address]) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let documents = slots.iter().map(|&slot| self.owner(slot));
        let rows = Vec::from_iter(
            documents.clone().flatten().map(|owner| Address { owner, row: part.row(DocumentId(owner.1)) }),
        );
        let mut values = load(&rows)?.into_iter();
        Ok(documents.map(|document| document.and_then(|_| values.next()).unwrap_or_default()).collect())
    }

    /// A file's home and document, if it has one.
    pub(super) fn owner(&self, slot: Slot) -> Option<(Home, u32)> {
        let (table, offset) = self.state.locate(slot);
        Some((table.home, table.rows().files[offset].document()?.0))
    }

    /// Collection leaves a view's rows alone, but a purge does not wait for it.
    pub(super) fn missing(&self, row: i64) -> Error {
        match self.state.record.run(purge_count) {
            Ok(purges) if purges != self.state.purges => Error::Purged,
            _ => Error::Damaged(format!("row {row} is missing")),
        }
    }

    /// With the decoding of each blob that has an unusual one.
    fn text_rows(&self, frames: &[FrameId]) -> (Vec<Address>, FxHashMap<u32, Decoding>) {
        let mut decodings = FxHashMap::default();
        let row = |&frame: &FrameId| {
            let stored = self.state.caches.catalog.frames.stored(frame);
            decodings.extend((stored.decoding != Decoding::default()).then_some((stored.blob, stored.decoding)));
            Address { owner: (stored.home, stored.document.0), row: row_id(stored.blob, stored.number) }
        };
        (frames.iter().map(row).collect(), decodings)
    }

    fn load_frames(&self, rows: &[Address], decodings: &FxHashMap<u32, Decoding>) -> Result<Vec<Frame>> {
        let frame = |(own, stored): (&Address, Option<(u32, Vec<u8>)>)| {
            let (first_line, zstd) = stored.ok_or_else(|| self.missing(own.row))?;
            let (blob, number) = owner_and_part(own.row);
            let decoding = decodings.get(&blob).copied().unwrap_or_default();
            let text = decoding.frame(&decompress(&zstd)?, number == 0).0.into_owned();
            Ok(Frame { first_line, text })
        };
        rows.iter().zip(self.state.holdings.frames(rows)?).map(frame).collect()
    }

    fn load_facts<T: DeserializeOwned>(&self, rows: &[Address]) -> Result<Vec<T>> {
        let facts = |(own, zstd): (&Address, Option<Vec<u8>>)| unpack(&zstd.ok_or_else(|| self.missing(own.row))?);
        let holdings = &self.state.holdings;
        holdings
            .facts(rows)
            .and_then(|stored| rows.iter().zip(stored).map(facts).collect())
            .map_err(|error| holdings.note_damage(error))
    }
}
