//! Finds the literals that a message was printed from, whatever its prefix and the values that were filled in.

use std::sync::LazyLock;

use refscope_store::{FrameId, View};
use regex::Regex;
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::{FoundLiteral, Literal, best_places, found};
use crate::{Budget, SearchError};

/// Runs of words that are looked up in the index.
const MOST_PROBES: usize = 48;
const LONGEST_MESSAGE_BYTES: usize = 2000;
/// Shorter text, such as `not found`, stands in too many places to mean any of them.
const LEAST_BYTES: usize = 12;
/// Literals this many lines apart may print one message.
const STATEMENT_LINES: u32 = 3;

/// What stands for a value in the usual kinds of format string, and the escapes that print no text.
static HOLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"%\w+\{[^}]*\}\d*|%[sq]?\d+\b|%(\(\w+\))?[-+#0-9.*]*[hlLzjt]*[a-zA-Z@]|[$#]?\{[^}]*\}|\\[nrt]")
        .expect("it is fixed")
});

/// The lines whose literals account for the most of `message`, best first.
pub fn find_message(
    view: &View,
    within: &RoaringBitmap,
    message: &str,
    budget: &Budget,
) -> Result<Vec<FoundLiteral>, SearchError> {
    let words: Vec<&str> = message[..message.floor_char_boundary(LONGEST_MESSAGE_BYTES)].split_whitespace().collect();
    let message = words.join(" ").to_ascii_lowercase();
    let mut votes = FxHashMap::<FrameId, f32>::default();
    let probes = words.windows(3).chain(words.windows(2)).take(MOST_PROBES);
    for probe in probes.map(|words| words.join(" ")).filter(|probe| probe.len() >= 8) {
        budget.check()?;
        let frames = view.frames_containing(probe.as_bytes())? | view.frames_with_split_string(probe.as_bytes())?;
        // By the visible files alone, so that the order says nothing of the others.
        let weight = 1.0 / (1.0 + view.slots_of(&frames).intersection_len(within) as f32).sqrt();
        frames.iter().for_each(|frame| *votes.entry(frame).or_default() += weight);
    }
    let least = LEAST_BYTES.max(message.len() / 5);
    let score_lines = |_, literals: &[Literal]| {
        let fits: Vec<_> = literals.iter().filter_map(|own| Some((own.line, parts_in(own.text, &message)?))).collect();
        let statements = fits.chunk_by(|above, below| below.0 - above.0 <= STATEMENT_LINES);
        statements.filter_map(|fits| best_line(fits, message.len())).filter(|best| best.1 >= least).collect()
    };
    let mut places = best_places((view, within, budget), votes, score_lines)?;
    let best = places.iter().map(|place| place.score).max().unwrap_or_default();
    places.retain(|place| 2 * place.score > best);
    Ok(found(&places, message.len() / 2))
}

type Parts = Vec<std::ops::Range<usize>>;

/// Where the fixed parts of a format string lie in a message, if all of them do, in order.
fn parts_in(format: &str, message: &str) -> Option<Parts> {
    let (mut parts, mut from) = (Vec::new(), 0);
    for part in HOLE.split(format) {
        let part = part.replace('\\', "").split_whitespace().collect::<Vec<_>>().join(" ").to_ascii_lowercase();
        let start = from + message[from..].find(&part)?;
        from = start + part.len();
        parts.push(start..from);
    }
    parts.iter().any(|part| part.len() > 3).then_some(parts)
}

/// The line of a statement's longest literal, and how many bytes of the message all its literals cover.
fn best_line(fits: &[(u32, Parts)], length: usize) -> Option<(u32, usize)> {
    let mut is_covered = vec![false; length];
    fits.iter().flat_map(|fit| &fit.1).for_each(|part| is_covered[part.clone()].fill(true));
    let longest = fits.iter().rev().max_by_key(|fit| fit.1.iter().map(|part| part.len()).sum::<usize>())?;
    Some((longest.0, is_covered.into_iter().filter(|&is_covered| is_covered).count()))
}
