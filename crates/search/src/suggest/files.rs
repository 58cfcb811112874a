//! Finds files by a few letters of their paths.

use std::cmp::Reverse;
use std::ops::Range;

use refscope_store::{Slot, View};
use roaring::RoaringBitmap;

use super::fuzzy::Fuzzy;
use crate::demoted::Demoted;

/// Letters found in the name alone are worth this much more than letters strewn over the path.
const IN_NAME: i32 = 30;
const WHOLE_STEM: i32 = 20;
const DEMOTED: i32 = -25;

/// A file whose path holds the letters that were typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FoundFile {
    /// The file.
    pub slot: Slot,
    /// `/project/directory/name`.
    pub path: String,
    /// The bytes of `path` that match.
    pub matches: Vec<Range<usize>>,
}

/// The best of `files` for `text`, whose letters need only come in order.
pub fn best_files(view: &View, files: &RoaringBitmap, text: &str, limit: usize) -> Vec<FoundFile> {
    let typed = text.replace('\\', "/").replace(char::is_whitespace, "");
    let typed = typed.trim_start_matches("../").trim_start_matches("./");
    let (mut fuzzy, demoted) = (Fuzzy::new(typed), Demoted::of(&view.focused_on(files)));
    let (mut in_name, mut elsewhere) = (Vec::new(), Vec::new());
    for slot in files {
        let file = view.file(slot);
        let penalty = || if demoted.0.contains(slot) { DEMOTED } else { 0 };
        let entry = |score: i32| (Reverse(score + penalty()), file.name().len(), file.path.len(), slot);
        if let Some(score) = fuzzy.score(file.name()) {
            let is_stem = file.name().split('.').next().is_some_and(|stem| stem.eq_ignore_ascii_case(typed));
            in_name.push(entry(score + IN_NAME + if is_stem { WHOLE_STEM } else { 0 }));
        } else if in_name.len() < limit {
            elsewhere.extend(fuzzy.score(&file.path).map(entry));
        }
    }
    if in_name.len() < limit {
        in_name.append(&mut elsewhere);
    }
    in_name.sort_unstable();
    let found = |(.., slot): (_, _, _, Slot)| {
        let file = view.file(slot);
        let start = if fuzzy.score(file.name()).is_some() { file.path.len() - file.name().len() } else { 0 };
        let matches = fuzzy.matches(&file.path[start..]).into_iter().map(|run| start + run.start..start + run.end);
        FoundFile { slot, path: file.path.to_string(), matches: matches.collect() }
    };
    in_name.into_iter().take(limit).map(found).collect()
}
