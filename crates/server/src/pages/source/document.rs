//! Gathers a text and its facts for a source page, from the index or from loose bytes.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

use moka::sync::Cache;
use refscope_store::{DocumentId, FrameId, Slot};
use refscope_syntax::{
    Class, FrameFacts, Highlighted, Language, Lookup, Mark, Outline, PackedUnit, Scope, Term, Text, words,
};

use crate::{Reader, Result};

/// A page with more text or tokens than this has no colours or links, which would make it many times as large.
const LARGEST_LINKED_BYTES: usize = 12 << 20;
const MOST_MARKS: usize = 1_000_000;
const COLOURING_TIME: Duration = Duration::from_millis(1500);
const COLOUR_CACHE_BYTES: u64 = 8 << 20;
/// Colouring that ran out of time on a busy server gets another try.
const COLOUR_CACHE_TIME: Duration = Duration::from_secs(600);

/// The colours of languages that the index has no marks for. They are slow to work out.
pub(crate) struct ColourCache(Cache<(DocumentId, u32), Arc<Highlighted>>);

impl Default for ColourCache {
    fn default() -> Self {
        let weight = |_: &_, colours: &Arc<Highlighted>| (size_of_val(&colours.marks[..]) + 128) as u32;
        Self(Cache::builder().max_capacity(COLOUR_CACHE_BYTES).weigher(weight).time_to_live(COLOUR_CACHE_TIME).build())
    }
}

/// A run of whole lines.
#[derive(Default)]
pub(super) struct Document {
    pub(super) text: String,
    pub(super) first_line: u32,
    pub(super) marks: Vec<Mark>,
    /// For each name among the marks, the line of the local that it means, or 0.
    pub(super) local_lines: Vec<u32>,
    pub(super) scopes: Vec<Scope>,
    /// Of the whole file.
    pub(super) outline: Outline,
    pub(super) has_replacements: bool,
    pub(super) shortfall: Option<String>,
    /// Whether it has no marks because of its size.
    pub(super) is_too_large: bool,
    /// The first line that there was no time to colour.
    pub(super) uncoloured_from: Option<u32>,
}

impl Document {
    /// The frames of a file that hold `lines`.
    pub(super) fn stored(reader: &Reader, slot: Slot, lines: &RangeInclusive<u32>) -> Result<Self> {
        let (view, file) = (&reader.view, reader.view.file(slot));
        let summary = view.summary(slot)?;
        let started = |line: &u32| summary.first_lines.partition_point(|first| first <= line);
        let frames: Vec<FrameId> =
            view.frames_of(slot).take(started(lines.end())).skip(started(lines.start()).saturating_sub(1)).collect();
        let texts = view.frames(&frames)?;
        let mut document = Self {
            text: texts.iter().map(|frame| frame.text.as_str()).collect::<Vec<_>>().concat(),
            first_line: texts.first().map_or(1, |frame| frame.first_line),
            has_replacements: summary.has_replacements,
            shortfall: summary.shortfall.clone(),
            ..Self::default()
        };
        document.is_too_large = document.text.len() > LARGEST_LINKED_BYTES;
        if document.is_too_large {
            return Ok(document);
        }
        if file.language.is_analysed() {
            let facts = view.facts_of_frames(&frames)?;
            let lengths = texts.iter().map(|frame| frame.text.len());
            document.add_facts(facts.iter().map(|facts| &**facts).zip(lengths), &view.units(slot)?);
            document.outline = view.outline(slot)?;
        } else if let Some(id) = file.document() {
            let colours =
                reader.app.colours.0.get_with((id, *lines.start()), || Arc::new(document.colours(file.language)));
            document.add_colours(&colours, file.language);
        }
        Ok(document.within_limits())
    }

    /// A text that is not in the index.
    pub(super) fn loose(text: &Text, language: Language) -> Self {
        let has_replacements = text.has_replacements();
        let mut document = Self { text: text.as_str().to_owned(), first_line: 1, has_replacements, ..Self::default() };
        document.is_too_large = document.text.len() > LARGEST_LINKED_BYTES;
        if document.is_too_large {
            return document;
        }
        if language.is_analysed() {
            let facts = refscope_syntax::analyse(language, text);
            document
                .add_facts(facts.frames.iter().zip(text.frames().iter().map(|frame| frame.text.len())), &facts.units);
            document.outline = facts.outline;
            document.shortfall = facts.shortfall.map(|shortfall| shortfall.to_string());
        } else {
            document.add_colours(&document.colours(language), language);
        }
        document.within_limits()
    }

    fn within_limits(self) -> Self {
        if self.marks.len() > MOST_MARKS { Self { marks: Vec::new(), is_too_large: true, ..self } } else { self }
    }

    /// `frames` gives each frame's facts and the length of its text.
    fn add_facts<'a>(&mut self, frames: impl Iterator<Item = (&'a FrameFacts, usize)>, units: &[PackedUnit]) {
        let (mut offset, mut first_name) = (0, None);
        for (facts, length) in frames {
            first_name.get_or_insert(facts.names_before);
            self.marks.extend(facts.marks.iter().map(|mark| Mark {
                start: mark.start + offset,
                end: mark.end + offset,
                ..*mark
            }));
            self.scopes.extend(facts.scopes.iter().cloned());
            offset += length as u32;
        }
        self.scopes.dedup();
        self.bind_locals(first_name.unwrap_or(0), units);
    }

    fn bind_locals(&mut self, first_name: u32, units: &[PackedUnit]) {
        let mut breaks = memchr::memchr_iter(b'\n', self.text.as_bytes()).peekable();
        let mut line = self.first_line;
        let line_of = |mark: &Mark| {
            while breaks.next_if(|&at| at < mark.range().start).is_some() {
                line += 1;
            }
            line
        };
        let name_lines: Vec<u32> = self.marks.iter().filter(|mark| mark.class.is_name()).map(line_of).collect();
        let index = |name: u32| Some(name.checked_sub(first_name)? as usize).filter(|&index| index < name_lines.len());
        self.local_lines = vec![0; name_lines.len()];
        for unit in units.iter().filter_map(PackedUnit::unpack) {
            for term in &unit.terms {
                if let Term::Name(name) = term
                    && let Lookup::Local(local) = name.lookup
                    && let Some(declared) = unit.locals.get(local as usize).and_then(|local| index(local.name))
                    && let Some(used) = index(name.name)
                {
                    self.local_lines[used] = name_lines[declared];
                }
            }
        }
    }

    fn colours(&self, language: Language) -> Highlighted {
        refscope_syntax::highlight(language, &self.text, Instant::now() + COLOURING_TIME)
    }

    /// With no lexer to say which words are names, those that have no colour are.
    fn add_colours(&mut self, colours: &Highlighted, language: Language) {
        self.uncoloured_from = colours.stopped_at_line.map(|line| line + self.first_line - 1);
        if language.is_prose() {
            self.marks.clone_from(&colours.marks);
            return;
        }
        let mut coloured = colours.marks.iter().copied().peekable();
        for word in words::identifiers(&self.text) {
            self.marks.extend(std::iter::from_fn(|| coloured.next_if(|mark| mark.range().start < word.end)));
            if self.marks.last().is_none_or(|mark| mark.range().end <= word.start) {
                self.marks.push(Mark { start: word.start as u32, end: word.end as u32, class: Class::Name });
            }
        }
        self.marks.extend(coloured);
    }
}
