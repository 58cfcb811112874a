//! Matches the lines of two texts.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

/// After this the rest of a comparison is coarse: still right, but with more lines marked than need be.
pub(super) const COMPARING_TIME: Duration = Duration::from_secs(2);

pub(super) fn compare(old: &[&str], new: &[&str], deadline: Instant) -> Vec<DiffOp> {
    similar::capture_diff_slices_deadline(Algorithm::Patience, old, new, Some(deadline))
}

fn compare_texts(old: &str, new: &str) -> Vec<DiffOp> {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    compare(&old, &new, Instant::now() + COMPARING_TIME)
}

/// For each line of `new`, the index of the same line in `old`, if it has one.
pub(super) fn unchanged(old: &str, new: &str) -> Vec<Option<usize>> {
    let runs = compare_texts(old, new).into_iter().map(|run| run.as_tag_tuple());
    runs.flat_map(|(tag, old, new)| (0..new.len()).map(move |step| (tag == DiffTag::Equal).then_some(old.start + step)))
        .collect()
}

/// The line of `new` that `line` of `old` became, or that stands in its place. Lines count from 1.
pub(super) fn counterpart(old: &str, new: &str, line: u32) -> u32 {
    let index = (line as usize).saturating_sub(1);
    let run = compare_texts(old, new).into_iter().find(|run| run.old_range().contains(&index));
    let moved = run.map_or(index, |run| {
        run.new_range().start + (index - run.old_range().start).min(run.new_range().len().saturating_sub(1))
    });
    (moved + 1).min(new.lines().count()).max(1) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_followed_through_edits() {
        let (old, new) = ("a\nb\nc\nd\ne", "new\na\nB\nc\ne\n");
        assert_eq!(unchanged(old, new), [None, Some(0), None, Some(2), Some(4)]);
        assert_eq!([1, 2, 3, 4, 5, 99].map(|line| counterpart(old, new, line)), [2, 3, 4, 5, 5, 5]);
    }
}
