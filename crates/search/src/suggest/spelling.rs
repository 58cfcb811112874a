//! Offers near spellings of the words that no file has.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use refscope_store::{Field as Dictionary, View};
use refscope_syntax::words;
use roaring::RoaringBitmap;

use crate::query::{Field, Node};
use crate::{Request, Search, SearchError, dictionary, limits};

const MOST_WORDS: usize = 3;
const MOST_ALTERNATIVES: usize = 5;
const MOST_CONSIDERED: usize = 200;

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
        let Some(asked) = self.asked.as_ref().filter(|asked| !self.view.is_too_wide(&asked.scope)) else {
            return Ok(Vec::new());
        };
        let view = &self.view.focused_on(&asked.scope);
        let budget = self.options.budget.renewed().at_most(limits::SUGGESTING_TIME);
        let mut spellings = Vec::new();
        for (dictionary, word) in asked.interpretation().root.wanted_leaves().into_iter().flat_map(words_of) {
            let is_new = !spellings.iter().any(|spelling: &Spelling| spelling.word == word);
            if !is_new || !dictionary::files_with(view, dictionary, &word, &asked.scope)?.is_empty() {
                continue;
            }
            let alternative =
                |other: String| Alternative { request: respelled(&asked.query.request, &word, &other), word: other };
            let near = near_words(view, dictionary, &word, &asked.scope)?;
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
) -> Result<Vec<String>, SearchError> {
    let edits = match word.chars().count() {
        0..3 => 0,
        3..6 => 1,
        6..=limits::FUZZY_LENGTH => 2,
        _ => return Ok(Vec::new()),
    };
    // Every name is also a word, and among words a wrong case is no edit.
    let (folded, mut near) = (words::fold(word), BTreeSet::new());
    let note = |term: &str| {
        near.insert((strsim::osa_distance(&folded, term), term.to_owned()));
        false
    };
    view.postings_of_near(Dictionary::Words, (&folded, edits), note, |_, _| {})?;
    // Only a word of these files counts towards the limit, so that hidden files cannot use it up.
    let is_absent =
        |term: &str| dictionary::files_with(view, Dictionary::Words, term, within).is_ok_and(|files| files.is_empty());
    let mut ranked = Vec::new();
    for (distance, term) in near.into_iter().filter(|(_, term)| !is_absent(term)).take(MOST_CONSIDERED) {
        for spelling in dictionary::spellings(view, dictionary, &term, within)? {
            let files = dictionary::files_with(view, dictionary, &spelling, within)?.len();
            ranked.extend((files > 0).then_some((distance, Reverse(files), spelling)));
        }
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
