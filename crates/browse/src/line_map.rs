//! Maps the lines of one version of a file to another: for blame, for switching revisions and for following a pin.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

/// Past this, a diff is still right but coarser: it takes more lines for changed than need be.
pub(crate) const DIFF_TIME: Duration = Duration::from_secs(2);
/// A shorter line, such as `return 0;`, says little about where it belongs.
const DISTINCTIVE_BYTES: usize = 12;
const MOST_ANCHORS: usize = 8;
/// How many lines on each side of a copy are compared with those around the original.
const NEIGHBOURS: usize = 20;
/// The most lines in a row that may have been added to a range that has also moved.
const MOST_ADDED: usize = 200;

/// Lines without their indentation, so that a line is still followed after its block was moved in or out.
pub(crate) fn trimmed(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).collect()
}

/// Where lines went, counted from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Followed {
    pub(crate) lines: Range<usize>,
    /// Whether they read as they did.
    pub(crate) is_same: bool,
}

impl Followed {
    /// The same lines, counted from 1.
    pub(crate) fn numbers(&self) -> RangeInclusive<u32> {
        self.lines.start as u32 + 1..=self.lines.end as u32
    }
}

/// The part of `range` that `lines` has, or else its last line.
pub(crate) fn within(lines: &[&str], range: Range<usize>) -> Range<usize> {
    range.start.min(lines.len().saturating_sub(1))..range.end.min(lines.len())
}

/// The lines by which a range is looked for: its longest, longest first.
pub(crate) fn anchors(lines: &[&str], range: Range<usize>) -> Vec<usize> {
    let mut anchors: Vec<usize> = range.collect();
    anchors.sort_by_key(|&line| std::cmp::Reverse(lines[line].len()));
    anchors.truncate(MOST_ANCHORS);
    anchors
}

pub(crate) fn is_distinctive(line: &str) -> bool {
    line.len() >= DISTINCTIVE_BYTES
}

/// Two versions of one file.
pub(crate) struct LineMap<'a> {
    old: &'a [&'a str],
    new: &'a [&'a str],
    diff: Vec<DiffOp>,
}

impl<'a> LineMap<'a> {
    pub(crate) fn new(old: &'a [&'a str], new: &'a [&'a str]) -> Self {
        let diff = capture_diff_slices_deadline(Algorithm::Patience, old, new, Some(Instant::now() + DIFF_TIME));
        Self { old, new, diff }
    }

    /// For each new line, the old line that it is an unchanged copy of.
    pub(crate) fn origins(&self) -> impl Iterator<Item = Option<usize>> {
        self.diff.iter().flat_map(|step| {
            let first = matches!(step, DiffOp::Equal { .. }).then_some(step.old_range().start);
            (0..step.new_range().len()).map(move |offset| Some(first? + offset))
        })
    }

    /// The old lines that some new ones keep or replace. `None` if they were all added.
    pub(crate) fn sources(&self, lines: Range<usize>) -> Option<Range<usize>> {
        let mut sources = self.diff.iter().filter_map(|step| {
            let (old, new) = (step.old_range(), step.new_range());
            let shared = lines.start.max(new.start)..lines.end.min(new.end);
            match step {
                _ if shared.is_empty() || old.is_empty() => None,
                DiffOp::Equal { .. } => Some(old.start + shared.start - new.start..old.start + shared.end - new.start),
                _ => Some(old),
            }
        });
        let first = sources.next()?;
        Some(first.start..sources.next_back().map_or(first.end, |last| last.end))
    }

    /// Where `range` went or, as an error, the line that stands where it was.
    pub(crate) fn locate(&self, range: Range<usize>) -> Result<Followed, Followed> {
        let range = within(self.old, range);
        let line = self.place_of(range.start).0;
        self.follow(range).ok_or(Followed { lines: line..line + 1, is_same: false })
    }

    /// The new line that the diff puts in an old line's place, and whether that is the same line.
    fn place_of(&self, line: usize) -> (usize, bool) {
        let Some(step) = self.diff.iter().find(|step| step.old_range().contains(&line)) else { return (0, false) };
        let within = (line - step.old_range().start).min(step.new_range().len().saturating_sub(1));
        let place = (step.new_range().start + within).min(self.new.len().saturating_sub(1));
        (place, matches!(step, DiffOp::Equal { .. }))
    }

    /// Follows `range`, whether lines were added around it or it was itself moved. `None` if it is gone.
    fn follow(&self, range: Range<usize>) -> Option<Followed> {
        let anchors = anchors(self.old, range.clone());
        // Braces and blank lines are found anywhere, so they count only if the range has nothing better.
        let has_distinctive = is_distinctive(self.old[*anchors.first()?]);
        let mut anchors = anchors.into_iter().filter(|&line| !has_distinctive || is_distinctive(self.old[line]));
        anchors.find_map(|anchor| {
            let (place, is_kept) = self.place_of(anchor);
            let copies = |lines: &[&str]| lines.iter().filter(|&&line| line == self.old[anchor]).count();
            let is_unique = has_distinctive && copies(self.old) == 1 && copies(self.new) == 1;
            let (best, neighbours) = best_copy(self.old, anchor, self.new, place)?;
            if is_kept && best == place {
                let (first, last) = (self.place_of(range.start).0, self.place_of(range.end - 1).0);
                // The diff may have matched a closing brace with some other function's.
                let is_whole = depth(&self.old[range.clone()]) == depth(&self.new[first..=last]);
                let by_diff = found(self.old, &range, self.new, first..last + 1);
                return Some(if is_whole { by_diff } else { carried(self.old, &range, anchor, self.new, best) });
            }
            // A copy that the diff gives to another line was there before.
            let is_taken =
                self.diff.iter().any(|step| matches!(step, DiffOp::Equal { .. }) && step.new_range().contains(&best));
            (is_unique || (neighbours >= 2 && (is_kept || !is_taken)))
                .then(|| carried(self.old, &range, anchor, self.new, best))
        })
    }
}

/// The copy of a line that has kept the most of its neighbours, and how many. A tie goes to the one nearest to `near`.
pub(crate) fn best_copy(old: &[&str], line: usize, new: &[&str], near: usize) -> Option<(usize, usize)> {
    let neighbours = |copy: usize| {
        let before = old[..line].iter().rev().zip(new[..copy].iter().rev()).take(NEIGHBOURS);
        let after = old[line + 1..].iter().zip(&new[copy + 1..]).take(NEIGHBOURS);
        let kept = before.take_while(|(a, b)| a == b).chain(after.take_while(|(a, b)| a == b));
        kept.filter(|(line, _)| line.len() > 1).count()
    };
    let copies = (0..new.len()).filter(|&copy| new[copy] == old[line]).map(|copy| (copy, neighbours(copy)));
    copies.max_by_key(|&(copy, neighbours)| (neighbours, std::cmp::Reverse(copy.abs_diff(near))))
}

/// Where `range` is if it moved as a whole, given that its line `anchor` is now at `copy`.
pub(crate) fn carried(old: &[&str], range: &Range<usize>, anchor: usize, new: &[&str], copy: usize) -> Followed {
    let mut copies = HashMap::<&str, usize>::new();
    old.iter().for_each(|line| *copies.entry(line).or_default() += 1);
    // How many of `new` the lines of `old` reach over, both going away from the anchor.
    let reach = |old: &mut dyn Iterator<Item = &&str>, new: Vec<&str>| {
        let (mut reached, mut unmatched) = (0, 0);
        for line in old {
            // A line that has twins, such as `}`, is believed only where it is expected.
            let window = unmatched + if copies[line] == 1 { MOST_ADDED } else { 1 };
            match new[reached..].iter().take(window).position(|own| own == line) {
                Some(skipped) => (reached, unmatched) = (reached + skipped + 1, 0),
                None => unmatched += 1,
            }
        }
        (reached + unmatched).min(new.len())
    };
    let start = copy - reach(&mut old[range.start..anchor].iter().rev(), new[..copy].iter().rev().copied().collect());
    let end = copy + 1 + reach(&mut old[anchor + 1..range.end].iter(), new[copy + 1..].to_vec());
    let (wanted, mut open) = (depth(&old[range.clone()]), depth(&new[start..end]));
    let closing = new[end..].iter().take(MOST_ADDED).take_while(|&&line| {
        let is_open = open > wanted;
        open += depth(&[line]);
        is_open
    });
    found(old, range, new, start..end + closing.count())
}

/// How many more braces some lines open than close.
fn depth(lines: &[&str]) -> isize {
    lines.iter().map(|line| line.matches('{').count() as isize - line.matches('}').count() as isize).sum()
}

fn found(old: &[&str], range: &Range<usize>, new: &[&str], lines: Range<usize>) -> Followed {
    Followed { is_same: old[range.clone()] == new[lines.clone()], lines }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `|` ends a line, and `>` starts those that are followed.
    #[track_caller]
    fn check(old: &str, new: &str, is_same: bool) {
        let read = |text: &str| {
            let marked: Vec<_> = (0..).zip(text.split('|')).filter(|line| line.1.starts_with('>')).collect();
            (text.replace('>', "").replace('|', "\n"), marked.first().map(|first| first.0..first.0 + marked.len()))
        };
        let ((old, range), (new, expected)) = (read(old), read(new));
        let (old, new) = (trimmed(&old), trimmed(&new));
        assert_eq!(LineMap::new(&old, &new).follow(range.unwrap()), expected.map(|lines| Followed { lines, is_same }));
    }

    #[test]
    fn lines_are_followed_past_edits_around_them() {
        check("a|>b|c", "new|a|>    b|c", true);
        check("f() {|x;|}|g() {|>x;|}", "e() {|x;|}|f() {|x;|}|g() {|>x;|}", true);
        check("a|>first(the_line);|>last(the_line);|b", "a|>first(the_line);|>more();|>last(the_line);|b", false);
    }

    #[test]
    fn every_line_has_an_origin_or_a_place() {
        let (old, new) = (trimmed("a\nb\nc\nd\ne"), trimmed("new\na\nB\nc\ne\n"));
        let map = LineMap::new(&old, &new);
        assert_eq!(Vec::from_iter(map.origins()), [None, Some(0), None, Some(2), Some(4)]);
        let place = |line: usize| map.locate(line..line + 1).unwrap_or_else(|nearest| nearest).lines.start;
        assert_eq!([0, 1, 2, 3, 4, 99].map(place), [1, 2, 3, 4, 4, 4]);
    }

    #[test]
    fn a_moved_function_is_followed() {
        let rest = "g() {|one();|two();|three();|four();|five();|}";
        check(&format!(">f() {{|>open(the_file);|>}}|{rest}"), &format!("{rest}|>f() {{|>open(the_file);|>}}"), true);
        check(&format!("f() {{|>x++;|y++;|}}|{rest}"), &format!("{rest}|f() {{|>x++;|y++;|}}"), true);
    }

    #[test]
    fn a_moved_function_is_whole_though_lines_were_added_to_it() {
        let rest = "g() {|one();|two();|three();|four();|five();|six();|}";
        let old = format!(">f() {{|>begin();|>open(the_file, the_mode);|>end();|>}}|{rest}");
        check(
            &old,
            &format!("{rest}|>f() {{|>a();|>b();|>c();|>begin();|>open(the_file, the_mode);|>end();|>}}"),
            false,
        );
        check(
            &old,
            &format!("{rest}|>f() {{|>begin();|>open(the_file, the_mode);|>end();|>if (a) {{|>b();|>}}|>}}|h();"),
            false,
        );
    }

    #[test]
    fn a_deleted_line_is_not_taken_for_its_twin() {
        check("f() {|>release(the_lock);|}|g() {|release(the_lock);|}", "f() {|}|g() {|release(the_lock);|}", true);
        check("a|>f() {|>open(the_file);|>}|g() {|}", "a|g() {|}", true);
        check(">only();", "", true);
    }
}
