//! Finds the frames of a view that hold a term. This is all that a search knows of the text index.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use roaring::RoaringBitmap;
use tantivy::postings::TermInfo;
use tantivy::query::FuzzyTermQuery;
use tantivy::schema::{self, IndexRecordOption};
use tantivy::{InvertedIndexReader, SegmentReader, Term};

use super::View;
use crate::error::damaged;
use crate::text_index::{DECLARED, JOINED_TRIGRAMS, Segment, TRIGRAMS, trigram_byte};
use crate::{Declared, Field, FrameId, Result, Slot};

/// The rarest trigrams of a long text narrow it as far as all of them would.
const TRIGRAMS_CONSULTED: usize = 12;
const NOT_IN_VIEW: FrameId = FrameId::MAX;

pub(super) struct ViewSegment {
    reader: SegmentReader,
    /// By tantivy's document id.
    frames: Vec<FrameId>,
}

impl ViewSegment {
    pub(super) fn new(view: &View, segment: Segment) -> Self {
        let frame = |stored: Option<(u32, u32)>| {
            let (document, number) = stored?;
            let index = view.documents.binary_search_by_key(&document, |document| document.id.0).ok()?;
            view.documents[index].frames.clone().nth(number as usize)
        };
        let frames = segment.frames.into_iter().map(|stored| frame(stored).unwrap_or(NOT_IN_VIEW)).collect();
        Self { reader: segment.reader, frames }
    }

    /// Calls `found` with each frame and the term's count in it.
    fn read(&self, index: &InvertedIndexReader, term: &TermInfo, mut found: impl FnMut(FrameId, u32)) -> Result<()> {
        let mut block = index.read_block_postings_from_terminfo(term, IndexRecordOption::WithFreqs).map_err(damaged)?;
        while !block.docs().is_empty() {
            for (position, &id) in block.docs().iter().enumerate() {
                let frame = *self.frames.get(id as usize).ok_or_else(|| damaged("a posting is out of range"))?;
                if frame != NOT_IN_VIEW {
                    found(frame, block.freqs().get(position).copied().unwrap_or(1));
                }
            }
            block.advance();
        }
        Ok(())
    }
}

/// Frames arrive out of order, which plain bits take faster than a Roaring bitmap does.
struct FrameBits(Vec<u8>);

impl FrameBits {
    fn new(view: &View) -> Self {
        Self(vec![0; view.frame_count().div_ceil(8) as usize])
    }

    fn insert(&mut self, frame: FrameId) {
        self.0[frame as usize / 8] |= 1 << (frame % 8);
    }

    fn finish(self) -> RoaringBitmap {
        RoaringBitmap::from_lsb0_bytes(0, &self.0)
    }
}

impl View {
    /// The frames that hold `term`.
    pub fn frames_with(&self, field: Field, term: &str) -> Result<RoaringBitmap> {
        let mut frames = FrameBits::new(self);
        self.postings(field, term, |frame, _| frames.insert(frame))?;
        Ok(frames.finish())
    }

    /// Calls `found`, in no order, with each frame that holds `term` and how often it does.
    pub fn postings(&self, field: Field, term: &str, found: impl FnMut(FrameId, u32)) -> Result<()> {
        self.read_term(field.in_schema(), term.as_bytes(), found)
    }

    /// As [`View::postings`], for every term that starts with `prefix` and that `choose` takes.
    /// `choose` may see a term more than once, and ends the walk by breaking.
    pub fn postings_of_chosen(
        &self,
        field: Field,
        prefix: &str,
        choose: impl FnMut(&str) -> ControlFlow<(), bool>,
        found: impl FnMut(FrameId, u32),
    ) -> Result<()> {
        self.read_terms(field.in_schema(), prefix.as_bytes(), choose, found)
    }

    /// As [`View::postings_of_chosen`], for the terms within `edits` (at most 2) of `word`, a swap being one edit.
    /// It takes about 100 KB of memory for each letter of `word`.
    pub fn postings_of_near(
        &self,
        field: Field,
        (word, edits): (&str, u8),
        mut choose: impl FnMut(&str) -> bool,
        mut found: impl FnMut(FrameId, u32),
    ) -> Result<()> {
        let near = FuzzyTermQuery::new(Term::from_field_text(field.in_schema(), word), edits, true).automaton()?;
        self.derived.noting_damage(self.segments.iter().try_for_each(|segment| {
            let index = segment.reader.inverted_index(field.in_schema())?;
            let mut terms = index.terms().search(&near).into_stream().map_err(damaged)?;
            while terms.advance() {
                if choose(str::from_utf8(terms.key()).map_err(damaged)?) {
                    segment.read(&index, terms.value(), &mut found)?;
                }
            }
            Ok(())
        }))
    }

    /// Visits the terms that start with `prefix`, until `visit` breaks. A term may come more than once, and
    /// may lie only in files outside this view: its postings say where it is.
    pub fn terms(&self, field: Field, prefix: &str, mut visit: impl FnMut(&str) -> ControlFlow<()>) -> Result<()> {
        self.postings_of_chosen(field, prefix, |term| visit(term).map_continue(|()| false), |_, _| {})
    }

    /// The frames that may hold `text` within a line, in any ASCII case. None is missed.
    pub fn frames_containing(&self, text: &[u8]) -> Result<RoaringBitmap> {
        self.frames_with_trigrams(TRIGRAMS, text)
    }

    /// The frames in which a split string starts that may hold `text`, in any ASCII case. None is missed.
    pub fn frames_with_split_string(&self, text: &[u8]) -> Result<RoaringBitmap> {
        self.frames_with_trigrams(JOINED_TRIGRAMS, text)
    }

    fn frames_with_trigrams(&self, field: schema::Field, text: &[u8]) -> Result<RoaringBitmap> {
        let folded: Vec<u8> = text.iter().copied().map(trigram_byte).collect();
        let mut frames = RoaringBitmap::new();
        frames.insert_range(0..self.frame_count());
        if (1..3).contains(&folded.len()) {
            let mut frames = FrameBits::new(self);
            self.read_terms(field, &folded, |_| ControlFlow::Continue(true), |frame, _| frames.insert(frame))?;
            return Ok(frames.finish());
        }
        let by_rarity = folded.windows(3).map(|trigram| Ok((self.frequency(field, trigram)?, trigram)));
        for (_, trigram) in by_rarity.collect::<Result<BTreeSet<_>>>()?.into_iter().take(TRIGRAMS_CONSULTED) {
            let mut holders = FrameBits::new(self);
            self.read_term(field, trigram, |frame, _| holders.insert(frame))?;
            frames &= holders.finish();
            if frames.is_empty() {
                break;
            }
        }
        Ok(frames)
    }

    /// The files that may make a declaration, in order.
    pub fn files_declaring(&self, declared: Declared) -> Result<Vec<Slot>> {
        let (term, mut slots) = (declared.term(), Vec::<Slot>::new());
        let found = |frame, _| slots.extend(self.slots_of_frame(frame));
        match declared {
            Declared::Anywhere(_) => self.read_terms(DECLARED, term.as_bytes(), |_| ControlFlow::Continue(true), found),
            _ => self.read_term(DECLARED, term.as_bytes(), found),
        }?;
        slots.sort_unstable();
        slots.dedup();
        Ok(slots)
    }

    fn frequency(&self, field: schema::Field, trigram: &[u8]) -> Result<u32> {
        let in_segment = |segment: &ViewSegment| {
            let term = segment.reader.inverted_index(field)?.terms().get(trigram).map_err(damaged)?;
            Ok(term.map_or(0, |term| term.doc_freq))
        };
        self.derived.noting_damage(self.segments.iter().map(in_segment).sum())
    }

    fn read_term(&self, field: schema::Field, term: &[u8], mut found: impl FnMut(FrameId, u32)) -> Result<()> {
        self.derived.noting_damage(self.segments.iter().try_for_each(|segment| {
            let index = segment.reader.inverted_index(field)?;
            index.terms().get(term).map_err(damaged)?.map_or(Ok(()), |term| segment.read(&index, &term, &mut found))
        }))
    }

    fn read_terms(
        &self,
        field: schema::Field,
        prefix: &[u8],
        mut choose: impl FnMut(&str) -> ControlFlow<(), bool>,
        mut found: impl FnMut(FrameId, u32),
    ) -> Result<()> {
        let mut walk = || {
            for segment in &self.segments {
                let index = segment.reader.inverted_index(field)?;
                let mut terms = index.terms().range().ge(prefix).into_stream().map_err(damaged)?;
                while terms.advance() && terms.key().starts_with(prefix) {
                    match choose(str::from_utf8(terms.key()).map_err(damaged)?) {
                        ControlFlow::Continue(true) => segment.read(&index, terms.value(), &mut found)?,
                        ControlFlow::Continue(false) => {}
                        ControlFlow::Break(()) => return Ok(()),
                    }
                }
            }
            Ok(())
        };
        self.derived.noting_damage(walk())
    }
}
