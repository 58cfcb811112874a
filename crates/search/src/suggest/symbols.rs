//! Finds definitions by a few letters of their names.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use refscope_store::{Field, Slot, View};
use refscope_syntax::{Flags, Kind, Role};
use roaring::RoaringBitmap;
use rustc_hash::FxHashSet;

use super::fuzzy::Fuzzy;
use crate::demoted::Demoted;
use crate::{SearchError, dictionary, scope};

/// The most outlines that one lookup reads.
const MOST_FILES: usize = 64;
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
        Ok(view.term_memos(Field::Symbols, |names: &mut Self, name| {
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

/// The best definitions in the default revisions for `text`, such as `rAUW` or `Value::replaceAll`.
pub fn find_symbols(
    view: &View,
    visible: &RoaringBitmap,
    text: &str,
    limit: usize,
) -> Result<Vec<FoundSymbol>, SearchError> {
    let text = text.trim().trim_end_matches(['(', ')']);
    let (container, typed) = text.rsplit_once("::").unwrap_or(("", text));
    let (names, demoted) = (Names::of(view)?, Demoted::of(view));
    let visible = scope::default_revisions(view, visible);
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
        let files = dictionary::files_with(view, Field::Symbols, name, &visible)?;
        // A name that only hidden files define does not count towards the limit.
        if files.is_empty() || !tried.insert(name) {
            continue;
        }
        let mut files = Vec::from_iter(files & &within);
        let is_namesake =
            |slot: Slot| view.file(slot).name().split('.').next().is_some_and(|stem| stem == name || stem == owner);
        files.sort_by_key(|&slot| (demoted.0.contains(slot), !is_namesake(slot)));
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

/// The definitions of each name in its file, one for each container.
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
        symbols.retain(|symbol| symbol.role == Role::Definition && !symbol.kind.is_local() && !symbol.kind.is_import());
        if symbols.iter().any(|symbol| !symbol.flags.has(Flags::CONSTRUCTOR)) {
            symbols.retain(|symbol| !symbol.flags.has(Flags::CONSTRUCTOR));
        }
        for symbol in symbols {
            let container = outline.written_scopes(symbol).join("::");
            // `using namespace` lets a definition leave its outer scopes unwritten.
            let (written, wanted) = (format!("::{}", container.to_lowercase()), format!("::{wanted_container}"));
            let fits = wanted_container.is_empty() || written.ends_with(&wanted) || wanted.ends_with(&written);
            if fits && !found[first..].iter().any(|other| other.container == container) {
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
