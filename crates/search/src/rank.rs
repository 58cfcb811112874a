//! Puts candidate files in order from index data alone, so the order holds however many of them are read.

use std::cmp::Reverse;

use refscope_store::{Field as Dictionary, FrameId, Slot, View};
use refscope_syntax::words;
use roaring::RoaringBitmap;

use crate::demoted::Demoted;
use crate::paths::FoldedPaths;
use crate::plan::{Test, Wanted};
use crate::query::{Field, Pattern};
use crate::{Request, SearchError, dictionary};

/// BM25's `k1` and `b`, and the file size that it takes as usual.
const SATURATION: f32 = 1.2;
const SIZE_EFFECT: f32 = 0.5;
const USUAL_BYTES: f32 = 16_384.0;
/// What it is worth, beside at most 2.2 for using a name, to define it, be named after it or have it as a whole word.
const DEFINING: f32 = 2.0;
const NAMESAKE: f32 = 7.0;
const WHOLE_WORD: f32 = 2.0;
/// A manual that quotes some text is less often wanted than the code that holds it.
const PROSE: f32 = 0.25;
const MOST_WORDS_COUNTED: usize = 4;

/// The order of results. Files that tie go by path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sort {
    /// Definitions first; tests, generated and vendored code last.
    #[default]
    Relevance,
    /// The newest file first.
    Modified,
    /// By the bytes of the path.
    Path,
}

impl Sort {
    /// Every order.
    pub const ALL: [Self; 3] = [Self::Relevance, Self::Modified, Self::Path];

    /// The order with this value of the `sort` parameter.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|sort| sort.name() == name)
    }

    /// Its value of the `sort` parameter.
    pub fn name(self) -> &'static str {
        match self {
            Self::Relevance => "relevancy",
            Self::Modified => "lastmodtime",
            Self::Path => "fullpath",
        }
    }

    /// What a page calls it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Relevance => "relevance",
            Self::Modified => "last modified time",
            Self::Path => "path",
        }
    }

    /// Sorts by time or by path; by relevance, files keep their order.
    pub(crate) fn arrange(self, view: &View, slots: &mut [Slot]) {
        match self {
            Self::Relevance => {}
            Self::Modified => slots.sort_by_key(|&slot| (Reverse(view.file(slot).modified), slot)),
            Self::Path => slots.sort_by_key(|&slot| &view.file(slot).path),
        }
    }
}

/// Scores for a set of candidates, by slot.
pub(crate) struct Ranking<'a> {
    view: &'a View,
    candidates: &'a RoaringBitmap,
    /// From the first candidate to the last.
    scores: Vec<f32>,
    first: Slot,
    /// The files that define, outside any function, a name that was asked for, or are the file asked for.
    pub(crate) definers: RoaringBitmap,
    /// Those names.
    pub(crate) defined_names: Vec<String>,
}

impl<'a> Ranking<'a> {
    pub(crate) fn new(
        view: &'a View,
        candidates: &'a RoaringBitmap,
        wanted: &[Wanted],
        request: &Request,
    ) -> Result<Self, SearchError> {
        let first = candidates.min().unwrap_or_default();
        let scores = vec![0.0; candidates.max().map_or(0, |last| (last - first) as usize + 1)];
        let mut ranking =
            Self { view, candidates, scores, first, definers: RoaringBitmap::new(), defined_names: Vec::new() };
        for term in wanted.iter().filter(|term| !term.files.is_empty() && !candidates.is_empty()) {
            ranking.add_term(term, request)?;
        }
        Ok(ranking)
    }

    pub(crate) fn order(&self) -> Vec<Slot> {
        let demoted = Demoted::of(self.view);
        let (main, demoted) = (self.candidates - &demoted.0, self.candidates & &demoted.0);
        let mut order = Vec::with_capacity(self.candidates.len() as usize);
        for tier in [&main & &self.definers, main - &self.definers, &demoted & &self.definers, demoted - &self.definers]
        {
            // The bits of floats that are not negative sort as the floats do.
            let key = |slot: Slot| u64::from(!self.score(slot).to_bits()) << 32 | u64::from(slot);
            let mut keys: Vec<u64> = tier.iter().map(key).collect();
            keys.sort_unstable();
            order.extend(keys.into_iter().map(|key| key as Slot));
        }
        order
    }

    fn credit(&mut self, slot: Slot, score: f32) {
        if let Some(sum) = self.scores.get_mut(slot.wrapping_sub(self.first) as usize) {
            *sum += score;
        }
    }

    fn score(&self, slot: Slot) -> f32 {
        self.scores[(slot - self.first) as usize] * if self.view.file(slot).language.is_prose() { PROSE } else { 1.0 }
    }

    fn add_term(&mut self, term: &Wanted, request: &Request) -> Result<(), SearchError> {
        self.definers |= &term.foremost;
        let rarity = 1.0 / (2.0 + term.files.len() as f32).ln();
        let weight = term.boost * rarity;
        let Some(leaf) = &term.leaf else {
            // Of files that match by their path, the shorter is the closer match.
            for slot in &term.files {
                self.credit(slot, weight * (1.0 + 8.0 / self.view.file(slot).path.len() as f32));
            }
            return Ok(());
        };
        match &leaf.test {
            Test::Token(field, pattern) => {
                self.add_counts(leaf.counts.iter().copied(), weight);
                match pattern.as_exact() {
                    Some(word) if *field == Field::Full => self.add_name(&as_typed(word, request), true, weight)?,
                    Some(name) => self.add_name(name, false, weight)?,
                    None => {}
                }
            }
            Test::Phrase(..) => self.add_counts(leaf.counts.iter().copied(), weight),
            Test::Code(pattern) => self.add_code(pattern, &leaf.frames, weight)?,
            Test::Listed(places) => {
                for (&slot, places) in places {
                    self.credit(slot, weight * self.saturate(slot, places.len() as u32));
                }
            }
        }
        Ok(())
    }

    /// The index cannot count a pattern, but it can count the words in it. That also puts first the candidates
    /// that are most likely to match, so a page reads fewer in vain.
    fn add_code(&mut self, pattern: &Pattern, frames: &RoaringBitmap, weight: f32) -> Result<(), SearchError> {
        let Some(text) = pattern.literal() else {
            self.view.slots_of(frames).iter().for_each(|slot| self.credit(slot, weight * self.saturate(slot, 1)));
            return Ok(());
        };
        self.add_counts(frames.iter().map(|frame| (frame, 1)), weight);
        let counted = words::identifiers(text).filter(|word| word.len() > 2).take(MOST_WORDS_COUNTED);
        let counts = counted.map(|word| dictionary::counts(self.view, Dictionary::Words, &words::fold(&text[word])));
        // The text may start or end inside a word, which no frame then has.
        let counts = counts.collect::<Result<Vec<_>, _>>()?.into_iter().filter(|counts| !counts.is_empty());
        let together = counts.reduce(dictionary::together).unwrap_or_default();
        self.add_counts(together.into_iter().filter(|entry| frames.contains(entry.0)), weight * WHOLE_WORD);
        // `grow(` and `->grow()` ask for `grow` as much as the bare name does.
        let name = text.trim_matches(|c| "()->.:<&* ;".contains(c));
        if words::is_identifier(name) {
            self.add_name(name, !pattern.match_case, weight)?;
        }
        Ok(())
    }

    /// Credits the files that define `name` or are called after it.
    fn add_name(&mut self, name: &str, in_any_case: bool, weight: f32) -> Result<(), SearchError> {
        if !self.add_definers(name, weight)? && in_any_case {
            for spelling in dictionary::spellings(self.view, Dictionary::Symbols, name, self.candidates)? {
                self.add_definers(&spelling, weight)?;
            }
        }
        let (paths, start) = (FoldedPaths::of(self.view, self.candidates), format!("/{}.", words::fold(name)));
        for slot in paths.containing(&start) {
            if paths.get(slot).rsplit_once(&start).is_some_and(|(_, extension)| !extension.contains('/')) {
                self.credit(slot, weight * NAMESAKE);
            }
        }
        Ok(())
    }

    fn add_definers(&mut self, name: &str, weight: f32) -> Result<bool, SearchError> {
        let counts = dictionary::counts(self.view, Dictionary::Symbols, name)?;
        self.add_counts(counts.iter().copied(), weight * DEFINING);
        let files = counts.iter().flat_map(|&(frame, _)| self.view.slots_of_frame(frame));
        let files = files.collect::<RoaringBitmap>() & self.candidates;
        let is_defined = !files.is_empty();
        self.definers |= files;
        self.defined_names.extend(is_defined.then(|| name.to_owned()));
        Ok(is_defined)
    }

    /// Takes counts in order of frame, so that those of one file come together.
    fn add_counts(&mut self, counts: impl Iterator<Item = (FrameId, u32)>, weight: f32) {
        let mut counts = counts.peekable();
        while let Some((frame, mut count)) = counts.next() {
            let copies = self.view.slots_of_frame(frame);
            let end = self.view.frames_of(copies[0]).end;
            while let Some((_, more)) = counts.next_if(|next| next.0 < end) {
                count += more;
            }
            let score = weight * self.saturate(copies[0], count);
            copies.iter().for_each(|&slot| self.credit(slot, score));
        }
    }

    fn saturate(&self, slot: Slot, count: u32) -> f32 {
        let size = 1.0 - SIZE_EFFECT + SIZE_EFFECT * self.view.file(slot).size as f32 / USUAL_BYTES;
        count as f32 * (SATURATION + 1.0) / (count as f32 + SATURATION * size)
    }
}

/// A folded word in the case that it was typed in, which is most likely the case of its definition.
fn as_typed(word: &str, request: &Request) -> String {
    let typed =
        [&request.full, &request.query].into_iter().flat_map(|text| words::identifiers(text).map(|at| &text[at]));
    typed.into_iter().find(|typed| words::fold(typed) == word).unwrap_or(word).to_owned()
}
