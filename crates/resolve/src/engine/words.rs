//! Splits a name into the words that a macro or a generator may have pasted it together from.

use std::cmp::Reverse;
use std::ops::Range;

/// A name with more words than this is only split at its first and last few.
const MOST_WORDS: usize = 10;

/// The runs of whole words in a name, longest first. Any of them may be the argument that the name was pasted from.
pub(crate) fn word_runs(name: &str) -> Vec<Range<usize>> {
    let bytes = name.as_bytes();
    let is_hump = |at: usize| {
        let (before, own) = (bytes[at - 1], bytes[at]);
        let ends_capitals = before.is_ascii_uppercase() && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        own.is_ascii_uppercase() && (before.is_ascii_lowercase() || before.is_ascii_digit() || ends_capitals)
    };
    let inner = || 1..bytes.len();
    let starts = inner().filter(|&at| is_hump(at) || (bytes[at - 1] == b'_' && bytes[at] != b'_'));
    let ends = inner().rev().filter(|&at| is_hump(at) || (bytes[at] == b'_' && bytes[at - 1] != b'_'));
    let ends: Vec<usize> = [bytes.len()].into_iter().chain(ends).take(MOST_WORDS).collect();
    let starts = [0].into_iter().chain(starts).take(MOST_WORDS);
    let mut runs: Vec<Range<usize>> = starts.flat_map(|start| ends.iter().map(move |&end| start..end)).collect();
    runs.retain(|run| run.len() > 1 || run.len() == name.len());
    runs.sort_by_key(|run| Reverse(run.len()));
    runs
}
