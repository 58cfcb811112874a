//! Finds files by their paths, which are few enough to scan.

use std::ops::Range;
use std::sync::Arc;

use memchr::memmem::Finder;
use refscope_store::{File, Slot, View};
use refscope_syntax::words;
use roaring::RoaringBitmap;

use crate::query::{Field, Filter, Phrase, TokenPattern};
use crate::{Budget, SearchError};

/// The paths of one snapshot with their case folded, in one string that a substring search crosses at once.
struct SnapshotPaths {
    text: String,
    /// For each file, and last the end of the text.
    starts: Vec<usize>,
}

impl SnapshotPaths {
    fn of(files: &[File]) -> Self {
        let mut paths = Self { text: String::new(), starts: vec![0] };
        for file in files {
            paths.text.extend([&words::fold(&file.path), "\0"]);
            paths.starts.push(paths.text.len());
        }
        paths.text.shrink_to_fit();
        paths
    }

    fn get(&self, index: u32) -> &str {
        &self.text[self.starts[index as usize]..self.starts[index as usize + 1] - 1]
    }

    /// The places of the files in whose paths `finder` finds its text.
    fn matching(&self, finder: &Finder) -> impl Iterator<Item = u32> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let offset = self.starts[next] + finder.find(&self.text.as_bytes()[self.starts[next]..])?;
            while self.starts[next] <= offset {
                next += 1;
            }
            Some(next as u32 - 1)
        })
    }
}

/// The folded paths of some files.
pub(crate) struct FoldedPaths<'a> {
    within: &'a RoaringBitmap,
    snapshots: Vec<(Range<Slot>, Arc<SnapshotPaths>)>,
}

impl<'a> FoldedPaths<'a> {
    pub(crate) fn of(view: &View, within: &'a RoaringBitmap) -> Self {
        let paths = |slots: Range<Slot>| view.snapshot_memo(slots.start, || SnapshotPaths::of(view.files_in(slots)));
        let snapshots = view.snapshots_holding(within).map(|own| (own.slots.clone(), paths(own.slots.clone())));
        Self { within, snapshots: snapshots.collect() }
    }

    pub(crate) fn get(&self, slot: Slot) -> &str {
        let (slots, paths) = &self.snapshots[self.snapshots.partition_point(|(slots, _)| slots.end <= slot)];
        paths.get(slot - slots.start)
    }

    pub(crate) fn containing(&self, text: &str) -> RoaringBitmap {
        let (finder, mut found) = (Finder::new(text), RoaringBitmap::new());
        for (slots, paths) in &self.snapshots {
            let are_few = self.within.range_cardinality(slots.clone()) * 4 < slots.len() as u64;
            if are_few || text.is_empty() || text.contains('\0') {
                let has_text = |slot: &Slot| finder.find(paths.get(slot - slots.start).as_bytes()).is_some();
                found.extend(self.within.range(slots.clone()).filter(has_text));
            } else {
                found.extend(paths.matching(&finder).map(|index| slots.start + index));
            }
        }
        found & self.within
    }
}

pub(crate) fn filter(view: &View, within: &RoaringBitmap, filter: &Filter) -> RoaringBitmap {
    match filter {
        Filter::Everything => within.clone(),
        Filter::PathText(text) => FoldedPaths::of(view, within).containing(text),
        _ => within.iter().filter(|&slot| filter.matches(&view.file(slot).path, view.file(slot).language)).collect(),
    }
}

/// The files whose last names are exactly the folded `names`, such as `lib/io.c`.
pub(crate) fn ending_in_names(view: &View, within: &RoaringBitmap, names: &str) -> RoaringBitmap {
    let (paths, ending) = (FoldedPaths::of(view, within), format!("/{}", names.trim_start_matches('/')));
    within.iter().filter(|&slot| paths.get(slot).ends_with(&ending)).collect()
}

pub(crate) fn with_token(
    view: &View,
    within: &RoaringBitmap,
    pattern: &TokenPattern,
    budget: &Budget,
) -> Result<RoaringBitmap, SearchError> {
    with_tokens(view, within, pattern.prefix(), budget, |tokens| tokens.iter().any(|token| pattern.matches(token)))
}

pub(crate) fn with_phrase(
    view: &View,
    within: &RoaringBitmap,
    phrase: &Phrase,
    budget: &Budget,
) -> Result<RoaringBitmap, SearchError> {
    let longest = phrase.words().iter().max_by_key(|word| word.len()).map_or("", String::as_str);
    let has_phrase = |tokens: &[&str]| {
        let found = phrase.find(tokens.iter().map(|token| phrase.word_of(Field::Path, token)), budget);
        found.is_ok_and(|found| !found.is_empty())
    };
    let files = with_tokens(view, within, longest, budget, has_phrase)?;
    budget.check().map(|()| files)
}

/// Tests the tokens of each path that contains `needed`.
fn with_tokens(
    view: &View,
    within: &RoaringBitmap,
    needed: &str,
    budget: &Budget,
    accept: impl Fn(&[&str]) -> bool,
) -> Result<RoaringBitmap, SearchError> {
    budget.check()?;
    let paths = FoldedPaths::of(view, within);
    Ok(paths.containing(needed).into_iter().filter(|&slot| accept(&words::path(paths.get(slot)))).collect())
}
