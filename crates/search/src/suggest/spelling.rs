//! Offers near spellings of the words that no file has.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::time::Duration;

use refscope_store::{Field as Dictionary, View};
use refscope_syntax::words;
use roaring::RoaringBitmap;

use crate::query::{Field, Node, is_within};
use crate::{Budget, Request, Search, SearchError, dictionary};

const MOST_WORDS: usize = 3;
const MOST_ALTERNATIVES: usize = 5;
/// The page is complete without near spellings, so it waits little for them.
const TIME: Duration = Duration::from_millis(500);

/// A word of the query that no file has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spelling {
    /// The word.
    pub word: String,
    /// Up to five words that some files have, nearest first.
    pub alternatives: Vec<Alternative>,
}

/// A word to try instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alternative {
    /// The word.
    pub word: String,
    /// The same search with it.
    pub request: Request,
}

impl Search {
    /// Near spellings for the words of the query that are in none of the files searched.
    pub fn near_spellings(&self) -> Result<Vec<Spelling>, SearchError> {
        let Some(asked) = &self.asked else { return Ok(Vec::new()) };
        let budget = self.options.budget.renewed().at_most(TIME);
        let mut spellings = Vec::new();
        for (dictionary, word) in asked.interpretation().root.wanted_leaves().into_iter().flat_map(words_of) {
            let is_new = !spellings.iter().any(|spelling: &Spelling| spelling.word == word);
            if !is_new || !dictionary::files_with(&self.view, dictionary, &word, &asked.scope)?.is_empty() {
                continue;
            }
            let alternative =
                |other: String| Alternative { request: respelled(&asked.query.request, &word, &other), word: other };
            let near = near_words(&self.view, dictionary, &word, &asked.scope, &budget)?;
            let alternatives: Vec<_> = near.into_iter().map(alternative).collect();
            spellings.extend((!alternatives.is_empty()).then_some(Spelling { word, alternatives }));
            if spellings.len() == MOST_WORDS || budget.check().is_err() {
                break;
            }
        }
        Ok(spellings)
    }
}

fn words_of(leaf: &Node) -> Vec<(Dictionary, String)> {
    let (dictionary, found): (_, Vec<&str>) = match leaf {
        Node::Token(field @ (Field::Full | Field::Defs | Field::Refs), pattern) => {
            (field.in_index(), Vec::from_iter(pattern.as_exact()))
        }
        Node::Phrase(field @ (Field::Full | Field::Defs | Field::Refs), phrase) => {
            (field.in_index(), phrase.words().iter().map(String::as_str).collect())
        }
        Node::Qualified { otherwise, .. } => return otherwise.wanted_leaves().into_iter().flat_map(words_of).collect(),
        Node::Code(pattern) => {
            let text = pattern.literal().unwrap_or_default();
            // A name keeps its capitals; the words of a message are looked up as words.
            if text.contains(' ') {
                return words::identifiers(text)
                    .map(|word| (Dictionary::Words, words::fold(&text[word]).into_owned()))
                    .collect();
            }
            (Dictionary::Refs, words::identifiers(text).map(|word| &text[word]).collect())
        }
        _ => return Vec::new(),
    };
    found.into_iter().filter(|word| words::is_identifier(word)).map(|word| (dictionary, word.to_owned())).collect()
}

fn near_words(
    view: &View,
    dictionary: Dictionary,
    word: &str,
    within: &RoaringBitmap,
    budget: &Budget,
) -> Result<Vec<String>, SearchError> {
    let folded = word.to_ascii_lowercase();
    let distance = match word.chars().count() {
        0..3 => 0,
        3..6 => 1,
        _ => 2,
    };
    let (mut near, mut other, mut walked) = (BTreeSet::new(), String::new(), 0u32);
    let mut consider = |term: &str| {
        if term.len().abs_diff(word.len()) <= 4 * distance {
            term.clone_into(&mut other);
            other.make_ascii_lowercase();
            if is_within(&folded, &other, distance) {
                near.insert((strsim::osa_distance(&folded, &other), term.to_owned()));
            }
        }
        walked += 1;
        if walked.is_multiple_of(1024) && budget.check().is_err() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    // Slips seldom touch the first letter, so those words come first in case time runs out.
    let first = &word[..word.ceil_char_boundary(1)];
    for prefix in [first, ""] {
        view.terms(dictionary, prefix, &mut consider)?;
    }
    let mut ranked = Vec::new();
    for (distance, term) in near {
        let files = dictionary::files_with(view, dictionary, &term, within)?.len();
        ranked.extend((files > 0).then_some((distance, Reverse(files), term)));
    }
    ranked.sort_unstable();
    Ok(ranked.into_iter().take(MOST_ALTERNATIVES).map(|entry| entry.2).collect())
}

fn respelled(request: &Request, word: &str, replacement: &str) -> Request {
    let mut request = request.clone();
    for text in [&mut request.query, &mut request.full, &mut request.defs, &mut request.refs, &mut request.code] {
        let places: Vec<_> =
            words::identifiers(text).filter(|at| words::fold(&text[at.clone()]) == words::fold(word)).collect();
        places.into_iter().rev().for_each(|at| text.replace_range(at, replacement));
    }
    request
}
