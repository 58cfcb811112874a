//! Gathers a text and its facts for a source page, from the index or from a revision that is not indexed.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

use refscope_store::Frame;
use refscope_syntax::{
    Class, FrameFacts, FrameSpan, Highlighted, Language, Lookup, Mark, Outline, PackedUnit, Term, Text,
};

use super::outline::{self, OutlineItem};
use crate::{IndexedFile, Result, Visit};

/// A page with more text or tokens than this has no colours or links, which would make it many times as large.
pub(super) const LARGEST_LINKED_BYTES: usize = 12 << 20;
const MOST_MARKS: usize = 1_000_000;
/// What a text takes with its marks, units and outline.
const LINKED_BYTES_PER_BYTE: u64 = 20;
const COLOURING_TIME: Duration = Duration::from_millis(1500);

/// A run of whole lines, with marks that count from its start.
pub struct Piece {
    text: PieceText,
    /// The number of its first line.
    pub first_line: u32,
    /// Its tokens and functions.
    pub facts: Arc<FrameFacts>,
}

enum PieceText {
    /// Shared with the store's cache, so that many readers of one large file cost little more than one.
    Stored(Arc<Frame>),
    Own(String),
}

impl Piece {
    /// Its text.
    pub fn text(&self) -> &str {
        match &self.text {
            PieceText::Stored(frame) => &frame.text,
            PieceText::Own(text) => text,
        }
    }

    fn stored(frame: Arc<Frame>, facts: Arc<FrameFacts>) -> Self {
        Self { first_line: frame.first_line, text: PieceText::Stored(frame), facts }
    }

    /// For a language that has a colouring grammar but no lexer. Each word that gets no colour is taken for a name.
    fn coloured(text: String, first_line: u32, colours: &Highlighted, language: Language) -> Self {
        let (mut coloured, mut marks) = (colours.marks.iter().copied().peekable(), Vec::<Mark>::new());
        for word in language.names_in(if language.is_prose() { "" } else { &text }) {
            marks.extend(std::iter::from_fn(|| coloured.next_if(|mark| mark.range().start < word.end)));
            if marks.last().is_none_or(|mark| mark.range().end <= word.start) {
                marks.push(Mark { start: word.start as u32, end: word.end as u32, class: Class::Name });
            }
        }
        marks.extend(coloured);
        Self { text: PieceText::Own(text), first_line, facts: Arc::new(FrameFacts { marks, ..FrameFacts::default() }) }
    }
}

/// What a source page shows of a file.
#[derive(Default)]
#[non_exhaustive]
pub struct Document {
    /// The text, in order.
    pub pieces: Vec<Piece>,
    /// By the number of a name's occurrence in the file: the line of the local that it means, or 0.
    pub local_lines: Vec<u32>,
    /// Of the whole file.
    outline: Outline,
    _memory: crate::Reservation,
    /// Whether some of its bytes were not valid text.
    pub has_replacements: bool,
    /// Why some of its definitions may be missing.
    pub shortfall: Option<String>,
    /// Whether it has no marks because of its size.
    pub is_too_large: bool,
    /// The first line that there was no time to colour.
    pub uncoloured_from: Option<u32>,
}

impl Visit {
    /// The part of a file that holds `lines`.
    pub fn document(&self, file: IndexedFile, lines: &RangeInclusive<u32>) -> Result<Document> {
        let (view, slot) = (file.view, file.slot);
        let (summary, ids) = (view.summary(slot)?, view.frames_holding(slot, lines)?);
        let bytes = file.size * ids.len() as u64 / view.frames_of(slot).len().max(1) as u64;
        // Units and the outline are read whole, even for a few lines.
        let is_linked = file.language.is_analysed() && bytes <= LARGEST_LINKED_BYTES as u64;
        let memory = self.reserve(if is_linked {
            file.size.min(LARGEST_LINKED_BYTES as u64) * LINKED_BYTES_PER_BYTE
        } else {
            2 * bytes
        })?;
        let frames = view.frames(&ids)?;
        let mut document = Document {
            _memory: memory,
            has_replacements: summary.has_replacements,
            shortfall: summary.shortfall.clone(),
            ..Document::default()
        };
        if frames.iter().map(|frame| frame.text.len()).sum::<usize>() > LARGEST_LINKED_BYTES {
            document.pieces = frames.into_iter().map(|frame| Piece::stored(frame, Arc::default())).collect();
            document.is_too_large = true;
        } else if file.language.is_analysed() {
            let facts = view.facts_of_frames(&ids)?;
            document.pieces = frames.into_iter().zip(facts).map(|(frame, facts)| Piece::stored(frame, facts)).collect();
            document.bind_locals(&view.units(slot)?);
            document.outline = view.outline(slot)?;
        } else if let (Some(id), Some(first)) = (file.document(), frames.first()) {
            let text: String = frames.iter().map(|frame| frame.text.as_str()).collect();
            let colours = self.site.colours.get_with(&(id, lines.clone()), || colours(file.language, &text).into());
            document.uncoloured_from = colours.stopped_at_line.map(|line| line + first.first_line - 1);
            document.pieces = vec![Piece::coloured(text, first.first_line, &colours, file.language)];
        }
        Ok(document.within_limits())
    }
}

impl Document {
    /// A text that is not in the index, such as an old revision.
    pub fn of_text(text: &Text, language: Language) -> Self {
        let mut document = Self { has_replacements: text.has_replacements(), ..Self::default() };
        let piece = |(frame, facts): (&FrameSpan, FrameFacts)| Piece {
            text: PieceText::Own(text.as_str()[frame.text.clone()].to_owned()),
            first_line: frame.lines.start,
            facts: facts.into(),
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

    /// The declarations of the whole file, in order.
    pub fn outline(&self) -> Vec<OutlineItem> {
        outline::items(&self.outline, self.pieces.iter().map(|piece| &piece.facts))
    }

    fn within_limits(mut self) -> Self {
        if self.pieces.iter().map(|piece| piece.facts.marks.len()).sum::<usize>() > MOST_MARKS {
            self.is_too_large = true;
            self.pieces.iter_mut().for_each(|piece| piece.facts = Arc::default());
        }
        self
    }

    /// Fills in `local_lines`, so that a use of a local can link straight to its declaration.
    fn bind_locals(&mut self, units: &[PackedUnit]) {
        let first_name = self.pieces.first().map_or(0, |piece| piece.facts.names_before);
        let mut name_lines = vec![0; first_name as usize];
        for piece in &self.pieces {
            let mut breaks = memchr::memchr_iter(b'\n', piece.text().as_bytes()).peekable();
            let mut line = piece.first_line;
            for mark in piece.facts.marks.iter().filter(|mark| mark.class.is_name()) {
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
