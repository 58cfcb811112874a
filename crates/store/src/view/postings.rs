//! Finds the frames of a view that hold a term. This is all that a search knows of the text index.

use std::any::Any;
use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;
use tantivy::postings::TermInfo;
use tantivy::query::FuzzyTermQuery;
use tantivy::schema::{self, IndexRecordOption};
use tantivy::{DocSet, InvertedIndexReader, Term};

use super::View;
use super::focus::{Group, Holders};
use crate::declared::declared_name;
use crate::error::damaged;
use crate::text_index::{ANY_CASE, DECLARED, JOINED_TRIGRAMS, Segment, TRIGRAMS, in_any_case, trigram_byte};
use crate::{Condition, Declared, Field, FrameId, Result, Slot, Snapshot};

/// The rarest trigrams of a long text narrow it as far as all of them would.
const TRIGRAMS_CONSULTED: usize = 12;
/// Frames arrive out of order. Few are sorted afterwards, and many are set in plain bits, which take them faster than a
/// Roaring bitmap does.
struct FrameSet {
    few: Vec<FrameId>,
    bits: Vec<u8>,
    bytes: usize,
}

impl FrameSet {
    fn new(view: &View) -> Self {
        Self { few: Vec::new(), bits: Vec::new(), bytes: view.frame_count().div_ceil(8) as usize }
    }

    fn insert(&mut self, frame: FrameId) {
        if let Some(byte) = self.bits.get_mut(frame as usize / 8) {
            *byte |= 1 << (frame % 8);
            return;
        }
        self.few.push(frame);
        // A cluster's node numbers frames as it meets them.
        self.bytes = self.bytes.max(frame as usize / 8 + 1);
        if !self.bits.is_empty() || self.few.len() * 64 > self.bytes {
            self.bits.resize(self.bytes, 0);
            std::mem::take(&mut self.few).into_iter().for_each(|frame| self.insert(frame));
        }
    }

    fn finish(mut self) -> RoaringBitmap {
        self.few.sort_unstable();
        if self.few.is_empty() { RoaringBitmap::from_lsb0_bytes(0, &self.bits) } else { self.few.into_iter().collect() }
    }
}

/// A segment that may hold frames of a view's focus.
struct SegmentInFocus<'v> {
    view: &'v View,
    group: &'v Group,
    segment: &'v Segment,
    runs: Option<&'v [Range<u32>]>,
}

impl SegmentInFocus<'_> {
    fn index(&self, field: schema::Field) -> Result<Arc<InvertedIndexReader>> {
        Ok(self.segment.reader.inverted_index(field)?)
    }

    /// `None` for an entry that is of no file in focus.
    fn frame_of(&self, entry: u32, holders: &Holders) -> Result<Option<FrameId>> {
        let frame = self.segment.frame_of(entry, &self.view.state.caches.catalog.frames)?;
        Ok(frame.filter(|&frame| !holders.of(frame).is_empty()))
    }

    /// Calls `found` with each frame and the term's count in it.
    fn read(&self, index: &InvertedIndexReader, term: &TermInfo, mut found: impl FnMut(FrameId, u32)) -> Result<()> {
        let holders = self.group.holders(&self.view.state);
        self.read_entries(index, term, |entry, count| {
            self.frame_of(entry, holders)?.into_iter().for_each(|frame| found(frame, count));
            Ok(())
        })
    }

    fn read_term(&self, field: schema::Field, term: &[u8], found: impl FnMut(FrameId, u32)) -> Result<()> {
        let index = self.index(field)?;
        index.terms().get(term).map_err(damaged)?.map_or(Ok(()), |term| self.read(&index, &term, found))
    }

    /// Calls `found` once for a frame, even if the term is in several of the fields that store `field`.
    fn read_sums(&self, field: Field, term: &[u8], mut found: impl FnMut(FrameId, u32)) -> Result<()> {
        if field.stored_in().count() == 1 {
            return self.read_term(field.in_schema(), term, found);
        }
        let mut sums = FxHashMap::default();
        for part in field.stored_in() {
            self.read_term(part, term, |frame, count| *sums.entry(frame).or_default() += count)?;
        }
        sums.into_iter().for_each(|(frame, count)| found(frame, count));
        Ok(())
    }

    /// Calls `found` with each frame that has all of `terms`, or of the rarest dozen. Only the rarest one's postings are read whole.
    fn read_common(&self, field: schema::Field, terms: &BTreeSet<&[u8]>, found: impl FnMut(FrameId)) -> Result<()> {
        let index = self.index(field)?;
        let terms: std::io::Result<Option<Vec<TermInfo>>> = terms.iter().map(|term| index.terms().get(term)).collect();
        let Some(mut terms) = terms.map_err(damaged)? else { return Ok(()) };
        terms.sort_by_key(|term| term.doc_freq);
        let mut entries = Vec::new();
        self.read_entries(&index, &terms[0], |entry, _| {
            entries.push(entry);
            Ok(())
        })?;
        for term in terms.iter().take(TRIGRAMS_CONSULTED).skip(1) {
            let mut postings = index.read_postings_from_terminfo(term, IndexRecordOption::Basic).map_err(damaged)?;
            entries
                .retain(|&entry| postings.doc() == entry || (postings.doc() < entry && postings.seek(entry) == entry));
        }
        let holders = self.group.holders(&self.view.state);
        let frames = entries.into_iter().map(|entry| self.frame_of(entry, holders)).collect::<Result<Vec<_>>>()?;
        frames.into_iter().flatten().for_each(found);
        Ok(())
    }

    fn read_entries(
        &self,
        index: &InvertedIndexReader,
        term: &TermInfo,
        mut found: impl FnMut(u32, u32) -> Result<()>,
    ) -> Result<()> {
        let everything = 0..u32::MAX;
        let mut block = index.read_block_postings_from_terminfo(term, IndexRecordOption::WithFreqs).map_err(damaged)?;
        for run in self.runs.unwrap_or(std::slice::from_ref(&everything)) {
            if block.docs().last().is_some_and(|&last| last < run.start) {
                block.seek(run.start);
            }
            while let Some(&last) = block.docs().last() {
                for (position, &entry) in block.docs().iter().enumerate().filter(|entry| run.contains(entry.1)) {
                    found(entry, block.freqs().get(position).copied().unwrap_or(1))?;
                }
                if last >= run.end {
                    break;
                }
                block.advance();
            }
        }
        Ok(())
    }
}

impl View {
    /// The frames that hold `term`.
    pub fn frames_with(&self, field: Field, term: &str) -> Result<RoaringBitmap> {
        let mut frames = FrameSet::new(self);
        self.postings(field, term, |frame, _| frames.insert(frame))?;
        Ok(frames.finish())
    }

    /// Calls `found`, in no order, with each frame that holds `term` and how often it does. In a language that ignores
    /// case, a frame holds a name in all its spellings.
    pub fn postings(&self, field: Field, term: &str, mut found: impl FnMut(FrameId, u32)) -> Result<()> {
        let folded = matches!(field, Field::Refs | Field::Defs).then(|| in_any_case(term));
        self.each_segment(
            || Condition::Term(field, term.to_owned()),
            |segment| {
                let mut given = RoaringBitmap::new();
                if let Some(folded) = &folded {
                    segment.read_term(field.in_schema(), folded.as_bytes(), |frame, count| {
                        given.insert(frame);
                        found(frame, count);
                    })?;
                }
                segment.read_sums(field, term.as_bytes(), |frame, count| {
                    if !given.contains(frame) {
                        found(frame, count);
                    }
                })
            },
        )
    }

    /// As [`View::postings`], for every term that starts with `prefix` and that `choose` takes.
    /// `choose` may see a term more than once, and ends the walk by breaking. A frame's count may come in parts.
    pub fn postings_of_chosen(
        &self,
        field: Field,
        prefix: &str,
        mut choose: impl FnMut(&str) -> ControlFlow<(), bool>,
        found: impl FnMut(FrameId, u32),
    ) -> Result<()> {
        let choose = |term: &str| if term.starts_with(ANY_CASE) { ControlFlow::Continue(false) } else { choose(term) };
        self.read_terms(
            field.stored_in(),
            prefix.as_bytes(),
            || Condition::Prefix(field, prefix.to_owned()),
            choose,
            found,
        )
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
        self.each_segment(Condition::default, |segment| {
            for part in field.stored_in() {
                let index = segment.index(part)?;
                let mut terms = index.terms().search(&near).into_stream().map_err(damaged)?;
                while terms.advance() {
                    let term = str::from_utf8(terms.key()).map_err(damaged)?;
                    if !term.starts_with(ANY_CASE) && choose(term) {
                        segment.read(&index, terms.value(), &mut found)?;
                    }
                }
            }
            Ok(())
        })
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
        if folded.is_empty() {
            let groups = self.groups_meeting(Condition::default)?;
            return Ok(groups
                .iter()
                .flat_map(|group| group.files(&self.state))
                .flat_map(|(_, frames)| frames)
                .collect());
        }
        if folded.len() < 3 {
            let mut frames = FrameSet::new(self);
            self.read_terms(
                [field],
                &folded,
                Condition::default,
                |_| ControlFlow::Continue(true),
                |frame, _| frames.insert(frame),
            )?;
            return Ok(frames.finish());
        }
        let (trigrams, mut frames) = (BTreeSet::from_iter(folded.windows(3)), FrameSet::new(self));
        let in_segment = |segment: SegmentInFocus| segment.read_common(field, &trigrams, |frame| frames.insert(frame));
        self.each_segment(|| Condition::Text(text.to_vec()), in_segment)?;
        Ok(frames.finish())
    }

    /// The files that may make a declaration, in order.
    pub fn files_declaring(&self, declared: Declared) -> Result<Vec<Slot>> {
        let (term, mut slots) = (declared.term(), Vec::<Slot>::new());
        let mut found = |frame, _| slots.extend(self.slots_of_frame(frame));
        let named = || Condition::declaring(declared);
        match declared {
            Declared::Anywhere(_) | Declared::ForwardAnywhere(_) => {
                self.read_terms([DECLARED], term.as_bytes(), named, |_| ControlFlow::Continue(true), found)
            }
            _ => self.each_segment(named, |segment| segment.read_term(DECLARED, term.as_bytes(), &mut found)),
        }?;
        slots.sort_unstable();
        slots.dedup();
        Ok(slots)
    }

    /// For each file of a snapshot, how many lines are neither blank nor only comments.
    pub fn code_lines(&self, snapshot: &Snapshot) -> Result<Vec<u32>> {
        let (view, slots) = (self.focused_on(&Snapshot::slots_of([snapshot].into_iter())), &snapshot.slots);
        let longest = self.files_in(slots.clone()).iter().map(|file| file.lines).max().unwrap_or_default();
        let mut counts = vec![0; slots.len()];
        for bit in 0..u32::BITS - longest.leading_zeros() {
            let files = view.files_declaring(Declared::CodeLinesBit(bit))?.into_iter();
            files
                .filter(|slot| slots.contains(slot))
                .for_each(|slot| counts[(slot - slots.start) as usize] |= 1 << bit);
        }
        Ok(counts)
    }

    /// Values of type `T` that between them were given every name that is defined or declared, other than locals. Each
    /// stands for a part of the index, and is built once for all the views that have that part.
    pub fn name_memos<T: Any + Send + Sync + Default>(&self, add: impl Fn(&mut T, &str)) -> Result<Vec<Arc<T>>> {
        let build = |segment: &SegmentInFocus| {
            let (defined, declared) = (segment.index(Field::Symbols.in_schema())?, segment.index(DECLARED)?);
            let (mut terms, mut value) = (defined.terms().stream().map_err(damaged)?, T::default());
            while terms.advance() {
                add(&mut value, str::from_utf8(terms.key()).map_err(damaged)?);
            }
            let (mut terms, mut last) = (declared.terms().stream().map_err(damaged)?, String::new());
            while terms.advance() {
                let name = declared_name(str::from_utf8(terms.key()).map_err(damaged)?);
                let Some(name) = name.filter(|name| *name != last) else { continue };
                name.clone_into(&mut last);
                if defined.terms().term_ord(name).map_err(damaged)?.is_none() {
                    add(&mut value, name);
                }
            }
            Ok(value)
        };
        let mut values = Vec::new();
        self.each_segment(Condition::default, |own| {
            own.segment.memos.try_get(|| build(&own)).map(|value| values.push(value))
        })?;
        Ok(values)
    }

    /// Visits the segments in focus that may have an entry that meets a condition.
    fn each_segment(
        &self,
        condition: impl FnOnce() -> Condition,
        mut visit: impl FnMut(SegmentInFocus) -> Result<()>,
    ) -> Result<()> {
        for group in self.groups_meeting(condition)? {
            let segments = self.state.holdings.segments(group.home)?;
            let all_runs = group.runs(&self.state, &segments);
            for (place, segment) in segments.iter().enumerate() {
                let runs = all_runs.map(|runs| &runs[place][..]);
                if runs.is_none_or(|runs| !runs.is_empty()) {
                    visit(SegmentInFocus { view: self, group, segment, runs })
                        .map_err(|error| self.state.holdings.note_damage(error))?;
                }
            }
        }
        Ok(())
    }

    fn read_terms(
        &self,
        fields: impl IntoIterator<Item = schema::Field> + Clone,
        prefix: &[u8],
        condition: impl FnOnce() -> Condition,
        mut choose: impl FnMut(&str) -> ControlFlow<(), bool>,
        mut found: impl FnMut(FrameId, u32),
    ) -> Result<()> {
        let mut is_done = false;
        self.each_segment(condition, |segment| {
            for field in fields.clone() {
                let index = segment.index(field)?;
                let mut terms = index.terms().range().ge(prefix).into_stream().map_err(damaged)?;
                while !is_done && terms.advance() && terms.key().starts_with(prefix) {
                    match choose(str::from_utf8(terms.key()).map_err(damaged)?) {
                        ControlFlow::Continue(true) => segment.read(&index, terms.value(), &mut found)?,
                        ControlFlow::Continue(false) => {}
                        ControlFlow::Break(()) => is_done = true,
                    }
                }
            }
            Ok(())
        })
    }
}
