//! Gathers a text and its facts for a source page, from the index or from loose bytes.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

use refscope_store::{Cache, DocumentId, Frame, FrameId, Slot};
use refscope_syntax::{
    Class, FrameFacts, FrameSpan, Highlighted, Language, Lookup, Mark, Outline, PackedUnit, Scope, Term, Text, words,
};

use crate::render::{Links, Listing};
use crate::{Reader, Result};

/// A page with more text or tokens than this has no colours or links, which would make it many times as large.
const LARGEST_LINKED_BYTES: usize = 12 << 20;
const MOST_MARKS: usize = 1_000_000;
const COLOURING_TIME: Duration = Duration::from_millis(1500);
/// Colouring that ran out of time on a busy server gets another try.
const COLOUR_CACHE_TIME: Duration = Duration::from_secs(600);

/// The colours of languages that the index has no marks for. They are slow to work out.
pub(crate) struct ColourCache(Cache<(DocumentId, RangeInclusive<u32>), Arc<Highlighted>>);

impl Default for ColourCache {
    fn default() -> Self {
        Self(Cache::new(8, |colours: &Arc<Highlighted>| size_of_val(&colours.marks[..])).expiring(COLOUR_CACHE_TIME))
    }
}

/// A run of whole lines, with marks that count from its start.
pub(super) enum Piece {
    /// Shared with the store's caches, so that many readers of one large file cost little more than one.
    Stored(Arc<Frame>, Arc<FrameFacts>),
    Own {
        text: String,
        first_line: u32,
        facts: FrameFacts,
    },
}

impl Piece {
    pub(super) fn text(&self) -> &str {
        match self {
            Self::Stored(frame, _) => &frame.text,
            Self::Own { text, .. } => text,
        }
    }

    pub(super) fn first_line(&self) -> u32 {
        match self {
            Self::Stored(frame, _) => frame.first_line,
            Self::Own { first_line, .. } => *first_line,
        }
    }

    pub(super) fn facts(&self) -> &FrameFacts {
        match self {
            Self::Stored(_, facts) => facts,
            Self::Own { facts, .. } => facts,
        }
    }

    /// `local_lines` are its document's, and `lines` those of the whole page.
    pub(super) fn listing<'a>(
        &'a self,
        local_lines: &'a [u32],
        lines: RangeInclusive<u32>,
        links: &'a Links,
    ) -> Listing<'a> {
        let (text, first_line, facts) = (self.text(), self.first_line(), self.facts());
        let local_lines = local_lines.get(facts.names_before as usize..).unwrap_or_default();
        Listing { text, first_line, marks: &facts.marks, local_lines, lines, links, gutter: None }
    }

    /// A text that has colours from a grammar and no lexer to say which words are names: those without a colour are.
    fn coloured(text: String, first_line: u32, colours: &Highlighted, language: Language) -> Self {
        let (mut coloured, mut marks) = (colours.marks.iter().copied().peekable(), Vec::<Mark>::new());
        for word in words::identifiers(if language.is_prose() { "" } else { &text }) {
            marks.extend(std::iter::from_fn(|| coloured.next_if(|mark| mark.range().start < word.end)));
            if marks.last().is_none_or(|mark| mark.range().end <= word.start) {
                marks.push(Mark { start: word.start as u32, end: word.end as u32, class: Class::Name });
            }
        }
        marks.extend(coloured);
        Self::Own { text, first_line, facts: FrameFacts { marks, ..FrameFacts::default() } }
    }
}

/// What a source page shows of a file.
#[derive(Default)]
pub(super) struct Document {
    pub(super) pieces: Vec<Piece>,
    /// By the number of a name's occurrence in the file: the line of the local that it means, or 0.
    pub(super) local_lines: Vec<u32>,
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
        let ids = view.frames_of(slot).take(started(lines.end())).skip(started(lines.start()).saturating_sub(1));
        let ids: Vec<FrameId> = ids.collect();
        let frames = view.frames(&ids)?;
        let mut document = Self {
            has_replacements: summary.has_replacements,
            shortfall: summary.shortfall.clone(),
            ..Self::default()
        };
        if frames.iter().map(|frame| frame.text.len()).sum::<usize>() > LARGEST_LINKED_BYTES {
            document.pieces = frames.into_iter().map(|frame| Piece::Stored(frame, Arc::default())).collect();
            document.is_too_large = true;
        } else if file.language.is_analysed() {
            let facts = view.facts_of_frames(&ids)?;
            document.pieces = frames.into_iter().zip(facts).map(|(frame, facts)| Piece::Stored(frame, facts)).collect();
            document.bind_locals(&view.units(slot)?);
            document.outline = view.outline(slot)?;
        } else if let (Some(id), Some(first)) = (file.document(), frames.first()) {
            let text: String = frames.iter().map(|frame| frame.text.as_str()).collect();
            let colours = reader.app.colours.0.get_with(&(id, lines.clone()), || colours(file.language, &text).into());
            document.uncoloured_from = colours.stopped_at_line.map(|line| line + first.first_line - 1);
            document.pieces = vec![Piece::coloured(text, first.first_line, &colours, file.language)];
        }
        Ok(document.within_limits())
    }

    /// A text that is not in the index.
    pub(super) fn loose(text: &Text, language: Language) -> Self {
        let mut document = Self { has_replacements: text.has_replacements(), ..Self::default() };
        let piece = |(frame, facts): (&FrameSpan, FrameFacts)| Piece::Own {
            text: text.as_str()[frame.text.clone()].to_owned(),
            first_line: frame.lines.start,
            facts,
        };
        if text.as_str().len() > LARGEST_LINKED_BYTES {
            document.pieces = text.frames().iter().map(|frame| piece((frame, FrameFacts::default()))).collect();
            document.is_too_large = true;
        } else if language.is_analysed() {
            let facts = refscope_syntax::analyse(language, text);
            document.pieces = text.frames().iter().zip(facts.frames).map(piece).collect();
            document.bind_locals(&facts.units);
            document.outline = facts.outline;
            document.shortfall = facts.shortfall.map(|shortfall| shortfall.to_string());
        } else {
            let colours = colours(language, text.as_str());
            document.uncoloured_from = colours.stopped_at_line;
            document.pieces = vec![Piece::coloured(text.as_str().to_owned(), 1, &colours, language)];
        }
        document.within_limits()
    }

    /// The functions, in order. One that spans several pieces comes several times.
    pub(super) fn scopes(&self) -> Vec<Scope> {
        self.pieces.iter().flat_map(|piece| piece.facts().scopes.iter().cloned()).collect()
    }

    fn within_limits(mut self) -> Self {
        if self.pieces.iter().map(|piece| piece.facts().marks.len()).sum::<usize>() > MOST_MARKS {
            self.is_too_large = true;
            for piece in &mut self.pieces {
                match piece {
                    Piece::Stored(_, facts) => *facts = Arc::default(),
                    Piece::Own { facts, .. } => *facts = FrameFacts::default(),
                }
            }
        }
        self
    }

    fn bind_locals(&mut self, units: &[PackedUnit]) {
        let first_name = self.pieces.first().map_or(0, |piece| piece.facts().names_before);
        let mut name_lines = vec![0; first_name as usize];
        for piece in &self.pieces {
            let mut breaks = memchr::memchr_iter(b'\n', piece.text().as_bytes()).peekable();
            let mut line = piece.first_line();
            for mark in piece.facts().marks.iter().filter(|mark| mark.class.is_name()) {
                while breaks.next_if(|&at| at < mark.range().start).is_some() {
                    line += 1;
                }
                name_lines.push(line);
            }
        }
        self.local_lines = vec![0; name_lines.len()];
        let is_shown = |unit: &&PackedUnit| {
            *unit.names().end() >= first_name && (*unit.names().start() as usize) < name_lines.len()
        };
        for unit in units.iter().filter(is_shown).filter_map(PackedUnit::unpack) {
            for term in &unit.terms {
                if let Term::Name(name) = term
                    && let Lookup::Local(local) = name.lookup
                    && let Some(local) = unit.locals.get(local as usize)
                    && let Some(&line) = name_lines.get(local.name as usize)
                    && let Some(used) = self.local_lines.get_mut(name.name as usize)
                {
                    *used = line;
                }
            }
        }
    }
}

fn colours(language: Language, text: &str) -> Highlighted {
    refscope_syntax::highlight(language, text, Instant::now() + COLOURING_TIME)
}
