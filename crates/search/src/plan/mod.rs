//! Works out from the index alone which files surely match a tree, and which must be read to know.

mod condition;
mod phrases;
mod trigrams;
mod verify;

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::Arc;

use refscope_store::{FrameId, View};
use refscope_syntax::words;
use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use condition::condition_of;
pub(crate) use phrases::phrase_spans;
pub(crate) use trigrams::Need;
pub(crate) use verify::Verifier;

use crate::query::{Field, Filter, Node, Occur, Pattern, Phrase, Region, TokenPattern};
use crate::{Budget, HistoryQuery, Occurrences, QueryError, SearchError, Sources, dictionary, limits, paths, scope};

type Result<T> = std::result::Result<T, SearchError>;

/// A tree with what the index says of each node. It speaks only of the files that it was made within.
pub(crate) struct Plan {
    pub(crate) sure: RoaringBitmap,
    /// Includes `sure`.
    pub(crate) maybe: RoaringBitmap,
    doubt: Doubt,
}

/// How to settle the files that are `maybe` but not `sure`.
enum Doubt {
    None,
    Read(Arc<Leaf>),
    Group(Vec<(Occur, Plan)>),
}

/// Something to find in the text.
pub(crate) struct Leaf {
    pub(crate) test: Test,
    /// The frames to look in, in any file.
    pub(crate) frames: RoaringBitmap,
    /// How often it occurs in each frame at most, where the index knows.
    pub(crate) counts: Vec<(FrameId, u32)>,
    /// Only the matches that start here count. The leaves of one query share it.
    pub(crate) region: Option<Arc<Region>>,
}

pub(crate) enum Test {
    Token(Field, TokenPattern),
    /// With the word that is in the fewest frames, around which it is looked for.
    Phrase(Field, Phrase, usize),
    Code(Pattern),
    /// Places that are already known.
    Listed(Occurrences),
}

impl Leaf {
    fn new(test: Test, frames: RoaringBitmap, counts: Vec<(FrameId, u32)>) -> Self {
        Self { test, frames, counts, region: None }
    }

    pub(crate) fn listed(occurrences: Occurrences) -> Self {
        Self::new(Test::Listed(occurrences), RoaringBitmap::new(), Vec::new())
    }

    pub(crate) fn matches_code(&self, line: &str) -> bool {
        matches!(&self.test, Test::Code(pattern) if pattern.is_in(line))
    }
}

/// A term that files are wanted for having. It selects lines and adds to a file's score.
pub(crate) struct Wanted {
    /// Terms of the path or the history have none.
    pub(crate) leaf: Option<Arc<Leaf>>,
    pub(crate) files: RoaringBitmap,
    pub(crate) boost: f32,
    /// Those of its files that are known to be the very thing asked for.
    pub(crate) foremost: RoaringBitmap,
}

pub(crate) struct Planner<'a> {
    pub(crate) view: &'a View,
    pub(crate) visible: &'a RoaringBitmap,
    pub(crate) budget: &'a Budget,
    pub(crate) sources: &'a dyn Sources,
    /// Takes every wanted pattern as found, to learn where the rest of the query holds.
    pub(crate) assumes_code: bool,
    pub(crate) region: Option<Arc<Region>>,
    /// Qualified names that some other batch of the search declares, so that their spelling alone is no match.
    pub(crate) known_names: &'a [String],
    pub(crate) wanted: Vec<Wanted>,
}

impl Plan {
    pub(crate) fn settled(files: RoaringBitmap) -> Self {
        Self { sure: files.clone(), maybe: files, doubt: Doubt::None }
    }
}

impl Planner<'_> {
    /// `boost` is `None` for a node that selects no lines.
    pub(crate) fn plan(&mut self, node: &Node, within: &RoaringBitmap, boost: Option<f32>) -> Result<Plan> {
        self.budget.check()?;
        let (view, budget) = (self.view, self.budget);
        let (files, leaf) = match node {
            Node::Refused(error) => return Err(error.clone().into()),
            Node::Group(clauses) => return self.group(clauses, within, boost),
            Node::Boost(node, factor) => return self.plan(node, within, boost.map(|boost| (boost * factor).min(1e9))),
            Node::Pieces { name, tokens } => return self.pieces(name, tokens, within, boost),
            Node::Code(_) if self.assumes_code && boost.is_some() => return Ok(Plan::settled(within.clone())),
            Node::Filter(filter @ Filter::PathText(_)) => (paths::filter(view, within, filter), None),
            Node::Filter(filter) => {
                let projects = scope::of_projects(view, self.visible, filter, self.sources)?;
                return Ok(Plan::settled(
                    projects.map_or_else(|| paths::filter(view, within, filter), |files| files & within),
                ));
            }
            Node::Token(Field::Path, pattern) => (paths::with_token(view, within, pattern, budget)?, None),
            Node::Phrase(Field::Path, phrase) => (paths::with_phrase(view, within, phrase, budget)?, None),
            Node::Token(Field::Hist, _) | Node::Phrase(Field::Hist, _) => (
                self.sources.history(view, within, &HistoryQuery { leaves: vec![node.clone()] }, budget)? & within,
                None,
            ),
            Node::Token(field, pattern) => {
                let leaf = self.token(*field, pattern)?;
                let files = view.slots_of(&leaf.frames) & within;
                match (field, pattern) {
                    (Field::Defs, TokenPattern::Exact(name)) if files.is_empty() => {
                        let places = self.sources.unmarked_definitions(within, name)?;
                        (places.keys().collect(), Some(Leaf::listed(places)))
                    }
                    _ => (files, Some(leaf)),
                }
            }
            Node::Phrase(field, phrase) => {
                let (files, leaf) = self.phrase(*field, phrase, within)?;
                (files, Some(leaf))
            }
            Node::Code(pattern) => {
                let containing = |text: &[u8]| budget.check().and_then(|()| Ok(view.frames_containing(text)?));
                let frames = Need::of(&pattern.hir).frames(&containing)?;
                let files = view.slots_of(&frames) & within;
                (files, Some(Leaf::new(Test::Code(pattern.clone()), frames, Vec::new())))
            }
            Node::Qualified { field, name, otherwise } => {
                match self.sources.qualified(view, within, name, *field == Field::Defs, budget)? {
                    Some(places) => (places.keys().collect::<RoaringBitmap>() & within, Some(Leaf::listed(places))),
                    None if self.known_names.contains(name) => (RoaringBitmap::new(), None),
                    None => return self.plan(otherwise, within, boost),
                }
            }
        };
        let leaf = leaf.map(|leaf| Arc::new(Leaf { region: self.region.clone(), ..leaf }));
        if let Some(boost) = boost {
            let foremost = match node {
                Node::Qualified { field: Field::Defs, .. } => files.clone(),
                Node::Filter(Filter::PathText(text)) => paths::ending_in_names(view, &files, text),
                _ => RoaringBitmap::new(),
            };
            self.wanted.push(Wanted { leaf: leaf.clone(), files: files.clone(), boost, foremost });
        }
        Ok(match leaf.filter(|leaf| leaf.region.is_some() || matches!(leaf.test, Test::Phrase(..) | Test::Code(_))) {
            Some(leaf) => Plan { sure: RoaringBitmap::new(), maybe: files, doubt: Doubt::Read(leaf) },
            None => Plan::settled(files),
        })
    }

    fn pieces(&mut self, name: &str, tokens: &Node, within: &RoaringBitmap, boost: Option<f32>) -> Result<Plan> {
        let (view, mut is_whole, earlier) = (self.view, FxHashMap::default(), self.wanted.len());
        let is_split = |slot: &u32| {
            !*is_whole.entry(view.file(*slot).language).or_insert_with_key(|language| language.is_name(name))
        };
        let files: RoaringBitmap = self.plan(tokens, within, None)?.maybe.into_iter().filter(is_split).collect();
        let plan = self.plan(tokens, &files, boost)?;
        // The pieces must select no lines in a file that is found for the whole name.
        let frames: RoaringBitmap = files.iter().flat_map(|slot| view.frames_of(slot)).collect();
        let leaves = self.wanted[earlier..].iter_mut().filter_map(|wanted| Arc::get_mut(wanted.leaf.as_mut()?));
        leaves.for_each(|leaf| leaf.frames &= &frames);
        Ok(plan)
    }

    /// The files of `within` that can have a match in the region.
    pub(crate) fn reach_of_region(&self, within: &RoaringBitmap) -> Result<RoaringBitmap> {
        let (view, mut files) = (self.view, within.clone());
        let Some(region) = &self.region else { return Ok(files) };
        let names =
            region.functions.wanted.iter().map(|name| name.as_exact().filter(|name| words::is_identifier(name)));
        if let Some(names) = names.collect::<Option<Vec<_>>>().filter(|names| !names.is_empty()) {
            let mut frames = RoaringBitmap::new();
            for name in names {
                frames |= view.frames_with(Field::Refs.in_index(), name)?;
            }
            files &= view.slots_of(&frames);
        }
        // Only an analyser stores where comments and strings are.
        let is_known = |&slot: &u32| region.syntax.is_empty() || view.file(slot).language.is_analysed();
        Ok(files.into_iter().filter(is_known).collect())
    }

    /// Each clause is planned within what the cheaper ones before it have left.
    fn group(&mut self, clauses: &[(Occur, Node)], within: &RoaringBitmap, boost: Option<f32>) -> Result<Plan> {
        let is_required = |occur| matches!(occur, Occur::Required | Occur::Filtering);
        let needs_an_option = !clauses.iter().any(|clause| is_required(clause.0));
        let mut ordered: Vec<_> = clauses.iter().collect();
        ordered.sort_by_key(|(occur, node)| (!is_required(*occur), *occur == Occur::Forbidden, cost(node)));
        let mut group = Plan::settled(if needs_an_option { RoaringBitmap::new() } else { within.clone() });
        let mut parts = Vec::new();
        for (occur, node) in ordered {
            let is_choice = *occur == Occur::Optional && needs_an_option;
            let boost = boost.filter(|_| matches!(occur, Occur::Required | Occur::Optional));
            let part = self.plan(node, if is_choice { within } else { &group.maybe }, boost)?;
            (group.sure, group.maybe) = match occur {
                Occur::Optional if !is_choice => continue,
                Occur::Optional => (group.sure | &part.sure, group.maybe | &part.maybe),
                Occur::Required | Occur::Filtering => (group.sure & &part.sure, group.maybe & &part.maybe),
                Occur::Forbidden => (group.sure - &part.maybe, group.maybe - &part.sure),
            };
            parts.push((*occur, part));
        }
        Ok(Plan { doubt: Doubt::Group(parts), ..group })
    }

    pub(crate) fn token(&self, field: Field, pattern: &TokenPattern) -> Result<Leaf> {
        let counts = match pattern.as_exact() {
            Some(word) => dictionary::counts(self.view, field.in_index(), word)?,
            None => self.expand(field, pattern)?,
        };
        let frames = RoaringBitmap::from_sorted_iter(counts.iter().map(|entry| entry.0)).unwrap_or_default();
        Ok(Leaf::new(Test::Token(field, pattern.clone()), frames, counts))
    }

    fn expand(&self, field: Field, pattern: &TokenPattern) -> Result<Vec<(FrameId, u32)>> {
        let mut by_frame = vec![0u32; self.view.frame_count() as usize];
        let add = |frame: FrameId, count| {
            by_frame.resize(by_frame.len().max(frame as usize + 1), 0);
            by_frame[frame as usize] += count;
        };
        match pattern {
            TokenPattern::Fuzzy { word, distance } => {
                self.view.postings_of_near(field.in_index(), (word, *distance), |word| pattern.matches(word), add)?;
            }
            _ => self.walk(field, pattern, add)?,
        }
        Ok((0..).zip(by_frame).filter(|entry| entry.1 > 0).collect())
    }

    fn walk(&self, field: Field, pattern: &TokenPattern, mut add: impl FnMut(FrameId, u32)) -> Result<()> {
        let (mut walked, mut words, mut outcome) = (0u32, FxHashSet::default(), Ok(()));
        // A word counts towards the limit once it is seen in a visible file, so a refusal says nothing of other files.
        let (uncounted, is_past_limit) = (Cell::new(None), Cell::new(false));
        let add = |frame, count| {
            if uncounted.get().is_some() && dictionary::is_within(self.view, frame, self.visible) {
                words.extend(uncounted.take());
                is_past_limit.set(words.len() > limits::EXPANSION);
            }
            add(frame, count);
        };
        let choose = |word: &str| {
            walked += 1;
            if walked % 1024 == 0 {
                outcome = self.budget.check();
            }
            uncounted.set(pattern.matches(word).then(|| fingerprint(word)));
            let goes_on = outcome.is_ok() && !is_past_limit.get();
            if goes_on { ControlFlow::Continue(uncounted.get().is_some()) } else { ControlFlow::Break(()) }
        };
        self.view.postings_of_chosen(field.in_index(), pattern.prefix(), choose, add)?;
        if is_past_limit.get() {
            let message = format!("`{pattern}` stands for more than {} different words", limits::EXPANSION);
            let error = QueryError::new(message, "Give more letters, or search for the text in the search box.");
            return Err(error.within(field.name(), "").into());
        }
        outcome
    }

    fn phrase(&self, field: Field, phrase: &Phrase, within: &RoaringBitmap) -> Result<(RoaringBitmap, Leaf)> {
        let (mut files, mut anchor, mut frames) = (within.clone(), 0, RoaringBitmap::new());
        let mut counts = Vec::new();
        for (index, word) in phrase.words().iter().enumerate() {
            self.budget.check()?;
            let leaf = self.token(field, &TokenPattern::Exact(word.clone()))?;
            files &= self.view.slots_of(&leaf.frames);
            if index == 0 || leaf.frames.len() < frames.len() {
                (anchor, frames) = (index, leaf.frames);
            }
            // The index does not count punctuation.
            if word.contains(words::is_word_character) {
                counts.push(leaf.counts);
            }
        }
        let counts = counts.into_iter().reduce(dictionary::together).unwrap_or_default();
        Ok((files, Leaf::new(Test::Phrase(field, phrase.clone(), anchor), frames, counts)))
    }
}

fn fingerprint(word: &str) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, word)
}

/// Nodes whose work grows with the files that they are asked about come later.
fn cost(node: &Node) -> u8 {
    match node {
        Node::Group(clauses) => clauses.iter().map(|(_, node)| cost(node)).max().unwrap_or(0),
        Node::Boost(node, _) | Node::Pieces { tokens: node, .. } => cost(node),
        Node::Token(Field::Hist, _) | Node::Phrase(Field::Hist, _) => 4,
        Node::Qualified { .. } => 3,
        Node::Token(Field::Path, _) | Node::Phrase(Field::Path, _) | Node::Filter(_) => 2,
        Node::Phrase(..) | Node::Code(_) => 1,
        Node::Token(..) | Node::Refused(_) => 0,
    }
}
