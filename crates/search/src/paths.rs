//! Finds files by their paths, which are few enough to scan.

use std::sync::Arc;

use refscope_store::{Slot, View};
use refscope_syntax::words;
use roaring::RoaringBitmap;

use crate::query::{Field, Filter, Phrase, TokenPattern};
use crate::{Budget, SearchError};

/// Every path of a view with its case folded, in one string that a substring search crosses at once.
pub(crate) struct FoldedPaths {
    text: String,
    /// By slot, with the end of the text last.
    starts: Vec<usize>,
}

impl FoldedPaths {
    pub(crate) fn of(view: &View) -> Arc<Self> {
        view.memo(|| {
            let mut paths = Self { text: String::new(), starts: vec![0] };
            for file in view.files() {
                paths.text.extend([&words::fold(&file.path), "\0"]);
                paths.starts.push(paths.text.len());
            }
            paths.text.shrink_to_fit();
            paths
        })
    }

    pub(crate) fn get(&self, slot: Slot) -> &str {
        &self.text[self.starts[slot as usize]..self.starts[slot as usize + 1] - 1]
    }

    pub(crate) fn containing(&self, within: &RoaringBitmap, text: &str) -> RoaringBitmap {
        let finder = memchr::memmem::Finder::new(text);
        if text.is_empty() || text.contains('\0') || within.len() * 4 < self.starts.len() as u64 {
            return within.iter().filter(|&slot| finder.find(self.get(slot).as_bytes()).is_some()).collect();
        }
        let (mut found, mut next) = (RoaringBitmap::new(), 0);
        while let Some(distance) = finder.find(&self.text.as_bytes()[self.starts[next]..]) {
            let offset = self.starts[next] + distance;
            while self.starts[next] <= offset {
                next += 1;
            }
            found.insert(next as Slot - 1);
        }
        found & within
    }
}

pub(crate) fn filter(view: &View, within: &RoaringBitmap, filter: &Filter) -> RoaringBitmap {
    match filter {
        Filter::Everything => within.clone(),
        Filter::PathText(text) => FoldedPaths::of(view).containing(within, text),
        _ => within.iter().filter(|&slot| filter.matches(&view.file(slot).path, view.file(slot).language)).collect(),
    }
}

/// The files whose last names are exactly the folded `names`, such as `lib/io.c`.
pub(crate) fn ending_in_names(view: &View, within: &RoaringBitmap, names: &str) -> RoaringBitmap {
    let (paths, ending) = (FoldedPaths::of(view), format!("/{}", names.trim_start_matches('/')));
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
    let paths = FoldedPaths::of(view);
    Ok(paths.containing(within, needed).into_iter().filter(|&slot| accept(&words::path(paths.get(slot)))).collect())
}
