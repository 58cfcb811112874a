//! Completes the word at the caret.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::ops::{ControlFlow, Range};

use refscope_store::{Field as Dictionary, Slot, View};
use refscope_syntax::words;
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use crate::paths::FoldedPaths;
use crate::query::Field;
use crate::query::box_items::{Key, items};
use crate::search::planner;
use crate::{Budget, Options, Query, QueryError, Request, SearchError, dictionary, limits, scope};

const MOST_SUGGESTIONS: usize = 10;

/// What the word at the caret may be the start of.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// A marker that the field's own text does not contain.
    pub identifier: String,
    /// The field's text with `identifier` in place of the word.
    pub query_text: String,
    /// At most ten, best first.
    pub suggestions: Vec<Completion>,
    /// Whether time ran out before every word was considered.
    pub is_partial: bool,
}

/// One word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// The whole word.
    pub phrase: String,
    /// The projects that have it.
    pub projects: Vec<String>,
    /// In how many files it is.
    pub score: u64,
}

/// Where the words come from.
#[derive(Clone, Copy)]
enum Source {
    Index(Dictionary),
    PathTokens,
    PathNames,
    Projects,
    Languages,
    Nothing,
}

/// Completes the word at `caret`, in characters, of one field of `request`. The other fields narrow the choice.
pub fn complete(
    view: &View,
    visible: &RoaringBitmap,
    request: &Request,
    field: &str,
    caret: usize,
) -> Result<Completions, SearchError> {
    let mut others = request.clone();
    let classic = Field::from_name(field).filter(|field| *field != Field::Type);
    let Some(text) = others.field_mut(field).filter(|_| classic.is_some() || field == "query").map(std::mem::take)
    else {
        let hint = "Ask for query, full, defs, refs, path or hist.";
        return Err(QueryError::new(format!("`{field}` has no suggestions"), hint).within("field", field).into());
    };
    let caret = text.char_indices().nth(caret).map_or(text.len(), |(offset, _)| offset);
    let (source, word) = word_at(classic, &text, caret);
    let options = Options { budget: Budget::new(limits::SUGGESTING_TIME), ..Options::default() };
    let narrow = narrowed(view, visible, &others, &options)?;
    let (is_too_wide, within) = (narrow.is_none(), narrow.unwrap_or_default());
    let view = &view.focused_on(&within);
    let (candidates, is_partial) = match source {
        _ if is_too_wide => (Vec::new(), true),
        // In the box a space is no request for the commonest names.
        Source::Index(_) if classic.is_none() && word.start == caret => (Vec::new(), false),
        Source::Index(dictionary) => from_index(view, &within, dictionary, &text[word.start..caret], &options.budget)?,
        _ => (from_files(view, &within, source, &words::fold(&text[word.start..caret])), false),
    };
    let mut identifier = "\u{2038}".to_owned();
    while text.contains(&identifier) {
        identifier = format!("{identifier}{}", identifier.len());
    }
    let query_text = format!("{}{identifier}{}", &text[..word.start], &text[word.end..]);
    let completion = |(phrase, files): (String, RoaringBitmap)| {
        let holders = view.snapshots_holding(&files);
        Completion { phrase, projects: holders.map(|snapshot| snapshot.project.clone()).collect(), score: files.len() }
    };
    let mut suggestions: Vec<Completion> = candidates.into_iter().map(completion).collect();
    suggestions.sort_by_key(|suggestion| Reverse(suggestion.score));
    Ok(Completions { identifier, query_text, suggestions, is_partial })
}

/// `field` is `None` for the search box.
fn word_at(field: Option<Field>, text: &str, caret: usize) -> (Source, Range<usize>) {
    let around = |is_part: fn(char) -> bool| {
        text[..caret].trim_end_matches(is_part).len()..text.len() - text[caret..].trim_start_matches(is_part).len()
    };
    let name = around(words::is_word_character);
    let path_name = |word: Range<usize>| word.start + usize::from(text[word.start..caret].starts_with('-'))..word.end;
    let Some(mut field) = field else {
        let items = items(text);
        let term =
            items.iter().find(|item| item.bytes.start < caret && caret <= item.bytes.end).and_then(|item| item.term());
        let value = around(|character| !character.is_whitespace() && !"/:\",()".contains(character));
        return match term.and_then(|term| term.key) {
            None | Some(Key::Defs | Key::Text) => (Source::Index(Dictionary::Symbols), name),
            Some(Key::Refs) => (Source::Index(Dictionary::Refs), name),
            Some(Key::Word) => (Source::Index(Dictionary::Words), name),
            Some(Key::Path) => (Source::PathNames, value),
            Some(Key::Project) => (Source::Projects, value),
            Some(Key::Language) => (Source::Languages, value),
            Some(_) => (Source::Nothing, name),
        };
    };
    if let Some(before) = text[..name.start].strip_suffix(':').filter(|_| field == Field::Full) {
        field = Field::from_name(&before[before.trim_end_matches(char::is_alphabetic).len()..]).unwrap_or(field);
    }
    match field {
        Field::Path => {
            (Source::PathTokens, path_name(around(|character| words::is_word_character(character) || character == '-')))
        }
        Field::Hist | Field::Type => (Source::Nothing, name),
        _ => (Source::Index(field.in_index()), name),
    }
}

/// The files that the other fields allow, as far as the index can tell. `None` if they are too many to look at.
fn narrowed(
    view: &View,
    visible: &RoaringBitmap,
    others: &Request,
    options: &Options,
) -> Result<Option<RoaringBitmap>, SearchError> {
    let query = Query::parse(&Request { hist: String::new(), ..others.clone() })?;
    let scope = scope::of_query(view, visible, &query, query.revision())?;
    if view.is_too_wide(&scope) {
        return Ok(None);
    } else if query.request.is_empty() {
        return Ok(Some(scope));
    }
    let root = query.interpretations[0].root.clone().among_all_files();
    Ok(Some(planner(&view.focused_on(&scope), visible, options).plan(&root, &scope, None)?.maybe))
}

type Candidates = Vec<(String, RoaringBitmap)>;

fn from_index(
    view: &View,
    within: &RoaringBitmap,
    dictionary: Dictionary,
    prefix: &str,
    budget: &Budget,
) -> Result<(Candidates, bool), SearchError> {
    let prefixes = match dictionary {
        Dictionary::Words => vec![words::fold(prefix).into_owned()],
        _ => dictionary::spellings(view, dictionary, prefix, within)?,
    };
    // Words are chosen by their frames, which are cheap to count; only the chosen have their files counted.
    let (counted, is_partial) = (RefCell::new(Vec::<(Box<str>, u64)>::new()), Cell::new(false));
    let mut walked = 0u32;
    for prefix in &prefixes {
        let next_word = |word: &str| {
            walked += 1;
            is_partial.set(is_partial.get() || (walked.is_multiple_of(256) && budget.check().is_err()));
            if is_partial.get() {
                return ControlFlow::Break(());
            }
            let mut counted = counted.borrow_mut();
            counted.pop_if(|last| last.1 == 0);
            counted.push((word.into(), 0));
            ControlFlow::Continue(word.starts_with(words::is_word_character))
        };
        view.postings_of_chosen(dictionary, prefix, next_word, |frame, _| {
            let files = view.slots_of_frame(frame).iter().filter(|&&slot| within.contains(slot)).count();
            counted.borrow_mut().last_mut().into_iter().for_each(|last| last.1 += files as u64);
        })?;
    }
    let mut totals = FxHashMap::<Box<str>, u64>::default();
    for (word, count) in counted.into_inner().into_iter().filter(|entry| entry.1 > 0) {
        *totals.entry(word).or_default() += count;
    }
    let best = most_common(totals.iter().map(|(word, count)| (&**word, *count)));
    let with_files = |word: &str| Ok((word.to_owned(), dictionary::files_with(view, dictionary, word, within)?));
    Ok((best.into_iter().map(with_files).collect::<Result<_, SearchError>>()?, is_partial.get()))
}

fn from_files(view: &View, within: &RoaringBitmap, source: Source, prefix: &str) -> Candidates {
    let paths = FoldedPaths::of(view, within);
    let words_of = |slot: Slot| match source {
        Source::PathTokens if paths.get(slot).contains(prefix) => words::path(paths.get(slot)),
        Source::PathNames if paths.get(slot).contains(prefix) => {
            view.file(slot).path.split_inclusive('/').skip(1).collect()
        }
        Source::Projects => vec![view.snapshot_of(slot).project.as_str()],
        Source::Languages => vec![view.file(slot).language.name()],
        _ => Vec::new(),
    };
    let mut files = FxHashMap::<&str, RoaringBitmap>::default();
    for slot in within {
        for word in words_of(slot).into_iter().filter(|word| *word != "." && words::fold(word).starts_with(prefix)) {
            files.entry(word).or_default().insert(slot);
        }
    }
    let best = most_common(files.iter().map(|(word, files)| (*word, files.len())));
    best.into_iter().map(|word| (word.to_owned(), files[word].clone())).collect()
}

fn most_common<'a>(counts: impl Iterator<Item = (&'a str, u64)>) -> Vec<&'a str> {
    let mut ranked: Vec<_> = counts.map(|(word, count)| (Reverse(count), word.len(), word)).collect();
    ranked.sort_unstable();
    ranked.into_iter().take(MOST_SUGGESTIONS).map(|entry| entry.2).collect()
}
