//! Looks words up in the index's dictionaries.

use std::cell::Cell;
use std::ops::ControlFlow;

use refscope_store::{Field, FrameId, View};
use roaring::RoaringBitmap;

use crate::SearchError;

type Counts = Vec<(FrameId, u32)>;

/// Stops `aaaaaaaaaaaaaaaa` from being followed in all of its spellings.
const MOST_SPELLINGS: usize = 16;

/// The ways of writing `prefix` in capitals and small letters that start some term of `field`.
pub(crate) fn spellings(
    view: &View,
    field: Field,
    prefix: &str,
    within: &RoaringBitmap,
) -> Result<Vec<String>, SearchError> {
    let mut spellings = vec![String::new()];
    for typed in prefix.chars() {
        let other = if typed.is_ascii_lowercase() { typed.to_ascii_uppercase() } else { typed.to_ascii_lowercase() };
        let letters = if other == typed { &[typed][..] } else { &[typed, other] };
        let mut longer = Vec::new();
        for candidate in spellings.iter().flat_map(|start| letters.iter().map(move |letter| format!("{start}{letter}")))
        {
            let mut exists = false;
            view.terms(field, &candidate, |_| {
                exists = true;
                ControlFlow::Break(())
            })?;
            longer.extend(exists.then_some(candidate));
        }
        if longer.len() > MOST_SPELLINGS {
            longer = first_within(view, field, longer, within)?;
        }
        spellings = longer;
    }
    Ok(spellings)
}

/// The first prefixes that occur in the files `within`, so that those of other files cannot crowd them out.
fn first_within(
    view: &View,
    field: Field,
    prefixes: Vec<String>,
    within: &RoaringBitmap,
) -> Result<Vec<String>, SearchError> {
    let mut kept = Vec::new();
    for prefix in prefixes {
        let occurs = Cell::new(false);
        let go_on = |_: &str| if occurs.get() { ControlFlow::Break(()) } else { ControlFlow::Continue(true) };
        view.postings_of_chosen(field, &prefix, go_on, |frame, _| {
            occurs.update(|yes| yes || is_within(view, frame, within))
        })?;
        kept.extend((occurs.get() && kept.len() < MOST_SPELLINGS).then_some(prefix));
    }
    Ok(kept)
}

/// Whether one of the files `within` holds a frame.
pub(crate) fn is_within(view: &View, frame: FrameId, within: &RoaringBitmap) -> bool {
    view.slots_of_frame(frame).iter().any(|&slot| within.contains(slot))
}

/// The frames that hold `term`, in order, and how often each does.
pub(crate) fn counts(view: &View, field: Field, term: &str) -> Result<Counts, SearchError> {
    let mut counts = Vec::new();
    view.postings(field, term, |frame, count| counts.push((frame, count)))?;
    counts.sort_unstable_by_key(|entry| entry.0);
    Ok(counts)
}

/// The frames that hold both terms, each with the smaller count.
pub(crate) fn together(left: Counts, right: Counts) -> Counts {
    let mut right = right.into_iter().peekable();
    let in_both = |(frame, count): (FrameId, u32)| {
        while right.next_if(|other| other.0 < frame).is_some() {}
        right.next_if(|other| other.0 == frame).map(|other| (frame, count.min(other.1)))
    };
    left.into_iter().filter_map(in_both).collect()
}

/// The files of `within` that hold `term`.
pub(crate) fn files_with(
    view: &View,
    field: Field,
    term: &str,
    within: &RoaringBitmap,
) -> Result<RoaringBitmap, SearchError> {
    let mut files = Vec::new();
    view.postings(field, term, |frame, _| files.extend_from_slice(view.slots_of_frame(frame)))?;
    files.sort_unstable();
    Ok(files.into_iter().collect::<RoaringBitmap>() & within)
}
