//! Turns the leaves of a query into the lines of some files, reading no more frames than it must.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use memchr::{memchr, memchr_iter, memrchr};
use refscope_store::{Frame, FrameId, Slot, View};
use refscope_syntax::{FrameFacts, Mark};
use roaring::RoaringBitmap;

use super::{FileHit, Line, LineKind, LineOptions};
use crate::parallel::map_parts;
use crate::plan::{Leaf, Test, Verifier, phrase_spans};
use crate::query::Region;
use crate::spans::{Span, token_spans};
use crate::{Budget, Occurrence, SearchError, limits};

type Result<T> = std::result::Result<T, SearchError>;

/// About the most frames that are in memory at once.
const FRAMES_PER_ROUND: usize = 128;

pub(crate) struct Matcher<'a> {
    pub(crate) view: &'a View,
    pub(crate) leaves: &'a [Arc<Leaf>],
    pub(crate) options: LineOptions,
    pub(crate) budget: &'a Budget,
}

pub(crate) fn verifier<'a>(view: &'a View, budget: &'a Budget, will_show: bool) -> Verifier<'a> {
    let with_lines = |Verifier { view, budget, .. }: Verifier, leaf: &Arc<Leaf>, files: &RoaringBitmap| {
        let options = LineOptions { limit: Some(0), ..LineOptions::default() };
        let hits =
            Matcher { view, leaves: std::slice::from_ref(leaf), options, budget }.files(&Vec::from_iter(files))?;
        Ok(hits.into_iter().filter(|hit| hit.has_more).map(|hit| hit.slot).collect())
    };
    Verifier { view, budget, will_show, with_lines }
}

/// A file whose lines are being collected.
struct Open {
    hit: FileHit,
    /// The frames that are left to read, with what is already known to match in them.
    unread: BTreeMap<FrameId, Known>,
}

#[derive(Default)]
struct Known {
    spans: Vec<Span>,
    places: Vec<Occurrence>,
}

/// A frame that has matches.
struct Matching {
    /// An index into the files asked for.
    file: usize,
    frame: Arc<Frame>,
    facts: Arc<FrameFacts>,
    /// By their starts.
    spans: Vec<Span>,
}

impl Matcher<'_> {
    /// The files in the order asked. All are read together, because each call to the store has a fixed cost.
    pub(crate) fn files(&self, slots: &[Slot]) -> Result<Vec<FileHit>> {
        if self.options.context > 0 || self.leaves.iter().any(|leaf| matches!(leaf.test, Test::Listed(_))) {
            self.view.summaries(slots)?;
        }
        let open = |slots: &[Slot]| slots.iter().map(|&slot| self.open(slot)).collect::<Result<Vec<_>>>();
        let has_phrase = self.leaves.iter().any(|leaf| matches!(leaf.test, Test::Phrase(..)));
        let mut files = if has_phrase { map_parts(slots, open) } else { open(slots) }?;
        // With a limit, the first frames of a file are often enough.
        let mut share = if self.options.limit.is_some_and(|limit| limit < 100) { 1 } else { FRAMES_PER_ROUND };
        loop {
            let next_frames =
                files.iter_mut().enumerate().filter(|(_, file)| !file.hit.has_more).flat_map(|(index, file)| {
                    std::iter::from_fn(move || file.unread.pop_first().map(|(frame, known)| (index, frame, known)))
                        .take(share)
                });
            let round: Vec<_> = next_frames.take(FRAMES_PER_ROUND).collect();
            if round.is_empty() {
                break;
            }
            for Matching { file, frame, facts, spans } in map_parts(&round, |part| self.read(part, slots))? {
                self.add_lines(&mut files[file].hit, &frame, &facts, &spans);
            }
            share = (share + 1).min(FRAMES_PER_ROUND);
        }
        files.into_iter().map(|file| self.with_context(file.hit)).collect()
    }

    /// How many matching lines fill a file's share and show that it has more.
    fn enough(&self) -> usize {
        self.options.limit.filter(|_| self.region().is_none()).map_or(usize::MAX, |limit| limit.saturating_add(1))
    }

    fn region(&self) -> Option<&Region> {
        self.leaves.first()?.region.as_deref()
    }

    fn open(&self, slot: Slot) -> Result<Open> {
        let (view, mut unread) = (self.view, BTreeMap::<FrameId, Known>::new());
        for leaf in self.leaves {
            match &leaf.test {
                Test::Token(..) | Test::Code(_) => leaf.frames.range(view.frames_of(slot)).for_each(|frame| {
                    unread.entry(frame).or_default();
                }),
                Test::Phrase(..) => {
                    for (frame, span) in phrase_spans(view, slot, leaf, self.enough(), self.budget)? {
                        unread.entry(frame).or_default().spans.push(span);
                    }
                }
                Test::Listed(places) => {
                    for place in places.get(&slot).into_iter().flatten() {
                        if let Some(frame) = view.frame_at_line(slot, place.line)? {
                            unread.entry(frame).or_default().places.push(place.clone());
                        }
                    }
                }
            }
        }
        let hit = FileHit { slot, path: view.file(slot).path.to_string(), lines: Vec::new(), has_more: false };
        Ok(Open { hit, unread })
    }

    fn read(&self, round: &[(usize, FrameId, Known)], slots: &[Slot]) -> Result<Vec<Matching>> {
        let texts = self.view.frames(&round.iter().map(|entry| entry.1).collect::<Vec<_>>())?;
        let leaves_in = |id| self.leaves.iter().filter(move |leaf| leaf.frames.contains(id)).map(|leaf| &leaf.test);
        let mut matching = Vec::new();
        for (&(file, id, ref known), frame) in round.iter().zip(texts) {
            self.budget.check()?;
            let mut spans = [&known.spans[..], &place_spans(&frame, &known.places)].concat();
            for test in leaves_in(id) {
                if let Test::Code(pattern) = test {
                    spans.extend(pattern.find(&frame.text, self.enough()));
                }
            }
            if !spans.is_empty() || leaves_in(id).any(|test| matches!(test, Test::Token(..))) {
                matching.push((file, id, frame, spans));
            }
        }
        let facts = self.view.facts_of_frames(&matching.iter().map(|entry| entry.1).collect::<Vec<_>>())?;
        let mut found = Vec::new();
        for ((file, id, frame, mut spans), facts) in matching.into_iter().zip(facts) {
            for test in leaves_in(id) {
                self.budget.check()?;
                if let Test::Token(field, pattern) = test {
                    let language = self.view.file(slots[file]).language;
                    spans.extend(token_spans((*field, pattern), language, &frame.text, &facts, self.enough()));
                }
            }
            spans.sort_unstable_by_key(|span| span.start);
            if let Some(region) = self.region() {
                region.retain(&mut spans, (&frame.text, frame.first_line), &facts);
            }
            found.push(Matching { file, frame, facts, spans });
        }
        Ok(found)
    }

    fn add_lines(&self, hit: &mut FileHit, frame: &Frame, facts: &FrameFacts, mut spans: &[Span]) {
        let (bytes, mut number, mut counted) = (frame.text.as_bytes(), frame.first_line, 0);
        while let Some(first) = spans.first() {
            if self.options.limit.is_some_and(|limit| hit.lines.len() >= limit) {
                hit.has_more = true;
                return;
            }
            let start = memrchr(b'\n', &bytes[..first.start]).map_or(0, |end| end + 1);
            let end = memchr(b'\n', &bytes[first.start..]).map_or(bytes.len(), |distance| first.start + distance);
            number += memchr_iter(b'\n', &bytes[counted..start]).count() as u32;
            counted = start;
            let (own, rest) = spans.split_at(spans.partition_point(|span| span.start <= end));
            spans = rest;
            let marks = facts.marks_in(start..end);
            let mut line = Line { kind: LineKind::Match, ..self.plain_line(frame, facts, marks, number, start..end) };
            for span in own.iter().filter(|span| !span.is_empty()) {
                let from_span = marks[marks.partition_point(|mark| mark.range().end <= span.start)..].iter();
                let mut in_span = from_span.take_while(|mark| mark.range().start < span.end);
                line.tag = line.tag.or_else(|| in_span.find_map(|mark| facts.tag(mark)));
                let span = span.start - start..span.end.min(end) - start;
                match line.matches.last_mut() {
                    Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
                    _ => line.matches.push(span),
                }
            }
            hit.lines.push(line);
        }
    }

    fn plain_line(&self, frame: &Frame, facts: &FrameFacts, marks: &[Mark], number: u32, bytes: Span) -> Line {
        let (start, end) = (bytes.start as u32, bytes.end as u32);
        let marks = if self.options.syntax && start < end { marks } else { &[] };
        let clip = |mark: &Mark| Mark { start: mark.start.max(start) - start, end: mark.end.min(end) - start, ..*mark };
        Line {
            number,
            text: frame.text[bytes].to_owned(),
            kind: LineKind::Context,
            matches: Vec::new(),
            marks: marks.iter().map(clip).collect(),
            scope: facts.scope_at(number).cloned(),
            tag: None,
        }
    }

    pub(crate) fn with_context(&self, mut hit: FileHit) -> Result<FileHit> {
        let context = self.options.context.min(limits::CONTEXT_LINES);
        if context == 0 {
            return Ok(hit);
        }
        let near = |line: &Line| line.number.saturating_sub(context).max(1)..=line.number + context;
        let mut missing: BTreeSet<u32> = hit.lines.iter().flat_map(near).collect();
        for line in &hit.lines {
            missing.remove(&line.number);
        }
        while let Some(&first) = missing.first() {
            self.budget.check()?;
            let Some(id) = self.view.frame_at_line(hit.slot, first)? else { break };
            let (frame, facts) = (self.view.frame(id)?, self.view.frame_facts(id)?);
            for (bytes, number) in line_spans(&frame.text).zip(frame.first_line..) {
                if missing.remove(&number) {
                    hit.lines.push(self.plain_line(&frame, &facts, facts.marks_in(bytes.clone()), number, bytes));
                }
            }
            missing.remove(&first);
        }
        hit.lines.sort_by_key(|line| line.number);
        Ok(hit)
    }
}

fn line_spans(text: &str) -> impl Iterator<Item = Span> {
    let unterminated = Some(text.len()).filter(|_| !text.ends_with('\n'));
    let ends = memchr_iter(b'\n', text.as_bytes()).chain(unterminated);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end))
}

/// Places come from outside, so they are held to their line and to whole characters.
fn place_spans(frame: &Frame, places: &[Occurrence]) -> Vec<Span> {
    let lines: Vec<Span> = if places.is_empty() { Vec::new() } else { line_spans(&frame.text).collect() };
    let span = |place: &Occurrence| {
        let line = lines.get(place.line.checked_sub(frame.first_line)? as usize)?;
        let offset = |column: u32| line.start + frame.text[line.clone()].floor_char_boundary(column as usize);
        Some(offset(place.columns.start)..offset(place.columns.end.max(place.columns.start)))
    };
    places.iter().filter_map(span).collect()
}
