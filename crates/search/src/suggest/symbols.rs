//! Finds definitions, and what is only declared, by a few letters of their names.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use refscope_store::{Declared, Field, Slot, View};
use refscope_syntax::{Flags, Kind, Linkage, Role};
use roaring::RoaringBitmap;
use rustc_hash::FxHashSet;

use super::fuzzy::Fuzzy;
use crate::demoted::Demoted;
use crate::{SearchError, dictionary};

/// The most outlines that one lookup reads.
const MOST_FILES: usize = 64;
/// Of the files that only declare a name, this many are read. Hundreds may repeat one declaration.
const MOST_DECLARING_FILES: usize = 2;
/// The most names whose files one lookup asks for.
const MOST_NAMES: usize = 2000;

/// A definition whose name holds the letters that were typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FoundSymbol {
    /// Its unqualified name.
    pub name: String,
    /// The scopes that it is written in, such as `llvm::Value`.
    pub container: String,
    /// What it is.
    pub kind: Kind,
    /// Its file.
    pub slot: Slot,
    /// That file's path.
    pub path: String,
    /// The line of its name.
    pub line: u32,
    /// The bytes of `name` that match.
    pub matches: Vec<Range<usize>>,
}

/// The names that a part of the index has definitions of, in a form that is quick to scan.
#[derive(Default)]
struct Names {
    text: String,
    /// For each name, where it ends and which letters it has.
    entries: Vec<(usize, u64)>,
}

fn letters_of(text: &str) -> u64 {
    text.bytes().fold(0, |set, byte| set | 1 << (byte.to_ascii_lowercase() % 64))
}

impl Names {
    fn of(view: &View) -> Result<Vec<Arc<Self>>, SearchError> {
        Ok(view.name_memos(|names: &mut Self, name| {
            names.text.push_str(name);
            names.entries.push((names.text.len(), letters_of(name)));
        })?)
    }

    fn best<'a>(parts: &'a [Arc<Self>], typed: &str) -> impl Iterator<Item = &'a str> {
        let (mut fuzzy, needed, mut scored) = (Fuzzy::new(typed), letters_of(typed), Vec::new());
        for part in parts {
            let mut start = 0;
            for &(end, letters) in &part.entries {
                let name = &part.text[std::mem::replace(&mut start, end)..end];
                if letters & needed == needed {
                    scored.extend(fuzzy.score(name).map(|score| (score, Reverse((name.len(), name)))));
                }
            }
        }
        // A heap, since most callers want only the first few of very many.
        let mut heap = BinaryHeap::from(scored);
        std::iter::from_fn(move || heap.pop().map(|(_, Reverse((_, name)))| name))
    }
}

/// The best definitions in the `visible` files for `text`, such as `rAUW` or `Value::replaceAll`.
pub fn best_symbols(
    view: &View,
    visible: &RoaringBitmap,
    text: &str,
    limit: usize,
) -> Result<Vec<FoundSymbol>, SearchError> {
    let text = text.trim().trim_end_matches(['(', ')']);
    let (container, typed) = text.rsplit_once("::").unwrap_or(("", text));
    let view = &view.focused_on(visible);
    let (names, demoted) = (Names::of(view)?, Demoted::of(view));
    let mut within = visible.clone();
    let owner = container.rsplit("::").next().unwrap_or_default();
    if !owner.is_empty() {
        let spellings = dictionary::spellings(view, Field::Refs, owner, &within)?;
        let files_naming = |name: &String| dictionary::files_with(view, Field::Refs, name, &within);
        within =
            spellings.iter().try_fold(RoaringBitmap::new(), |all, name| files_naming(name).map(|more| all | more))?;
    }
    // A name that only tests define waits for the others, unless it is the very name that was typed.
    let (mut places, mut later) = (Vec::new(), Vec::new());
    let enough = if owner.is_empty() { limit.min(MOST_FILES) } else { MOST_FILES };
    let mut tried = FxHashSet::default();
    for name in Names::best(&names, typed) {
        let defining = dictionary::files_with(view, Field::Symbols, name, visible)?;
        let declaring = only_declaring(view, name, &defining, visible)?;
        // A name that only hidden files define does not count towards the limit.
        if (defining.is_empty() && declaring.is_empty()) || !tried.insert(name) {
            continue;
        }
        let [mut files, declaring] = [defining, declaring].map(|files| {
            let mut files = Vec::from_iter(files & &within);
            files.sort_by_key(|&slot| (demoted.0.contains(slot), ![name, owner].contains(&stem(view, slot))));
            files
        });
        files.extend(declaring.into_iter().take(MOST_DECLARING_FILES));
        for (rank, slot) in files.into_iter().take(enough).enumerate() {
            let can_wait = demoted.0.contains(slot) && (rank > 0 || name != typed);
            if can_wait { &mut later } else { &mut places }.push((name, slot));
        }
        if places.len() >= enough || tried.len() == MOST_NAMES {
            break;
        }
    }
    places.extend(later);
    places.truncate(enough);
    let mut found = definitions(view, &places, container, typed)?;
    found.truncate(limit);
    Ok(found)
}

fn stem(view: &View, slot: Slot) -> &str {
    view.file(slot).name().split('.').next().unwrap_or_default()
}

/// The files that declare a name and may have no definition to go with it. A header that is named after one of the
/// `defining` files has, and only a language with headers declares without defining.
fn only_declaring(
    view: &View,
    name: &str,
    defining: &RoaringBitmap,
    visible: &RoaringBitmap,
) -> Result<RoaringBitmap, SearchError> {
    let mut files = view.files_declaring(Declared::Anywhere(name))?;
    if defining.is_empty() {
        files.extend(view.files_declaring(Declared::ForwardAnywhere(name))?);
    }
    let stems: FxHashSet<&str> = defining.iter().map(|slot| stem(view, slot)).collect();
    let is_wanted = |&slot: &Slot| visible.contains(slot) && view.file(slot).language.linkage() == Linkage::Includes;
    Ok(files.into_iter().filter(is_wanted).filter(|&slot| !stems.contains(stem(view, slot))).collect())
}

/// The definitions of each name in its file, one for each container, and the declarations that have none among them.
fn definitions(
    view: &View,
    places: &[(&str, Slot)],
    container: &str,
    typed: &str,
) -> Result<Vec<FoundSymbol>, SearchError> {
    let slots = Vec::from_iter(places.iter().map(|place| place.1).collect::<RoaringBitmap>());
    let outlines = view.outlines(&slots)?;
    let (mut fuzzy, wanted_container) = (Fuzzy::new(typed), container.trim_start_matches(':').to_lowercase());
    let mut found = Vec::<FoundSymbol>::new();
    for &(name, slot) in places {
        let (outline, first) = (&outlines[slots.partition_point(|&other| other < slot)], found.len());
        let mut symbols: Vec<_> = outline.symbols.iter().filter(|symbol| outline.name(symbol.name) == name).collect();
        symbols.retain(|symbol| !symbol.kind.is_local() && !symbol.kind.is_import());
        symbols.sort_by_key(|symbol| symbol.role);
        if symbols.iter().any(|symbol| !symbol.flags.has(Flags::CONSTRUCTOR)) {
            symbols.retain(|symbol| !symbol.flags.has(Flags::CONSTRUCTOR));
        }
        for symbol in symbols {
            let container = outline.written_scopes(symbol).join("::");
            // `using namespace` lets a definition leave its outer scopes unwritten.
            let (written, wanted) = (format!("::{}", container.to_lowercase()), format!("::{wanted_container}"));
            let fits = wanted_container.is_empty() || written.ends_with(&wanted) || wanted.ends_with(&written);
            let is_repeat = match symbol.role {
                Role::Definition => found[first..].iter().any(|other| other.container == container),
                Role::Declaration => found.iter().any(|other| {
                    let [own, theirs] = [&container, &other.container].map(|scopes| scopes.rsplit("::").next());
                    other.name == name && (own == theirs || other.container.is_empty())
                }),
            };
            if fits && !is_repeat {
                let (path, matches) = (view.file(slot).path.to_string(), fuzzy.matches(name));
                let (name, kind, line) = (name.to_owned(), symbol.kind, symbol.position.line);
                found.push(FoundSymbol { name, container, kind, slot, path, line, matches });
            }
        }
    }
    // Of equally named things, a type is most often what is meant.
    for namesakes in found.chunk_by_mut(|left, right| left.name == right.name) {
        namesakes.sort_by_key(|symbol| !symbol.kind.is_class());
    }
    Ok(found)
}
