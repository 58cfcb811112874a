//! Matches typed letters to a name that holds them in order, as `rAUW` does `replaceAllUsesWith`.

use std::ops::Range;

/// Longer text is cut to this; no name that people type is longer.
const LONGEST_TYPED_BYTES: usize = 128;
const LONGEST_NAME_BYTES: usize = 1024;

const WORD_START: i32 = 8;
const NAME_START: i32 = 4;
const ADJACENT: i32 = 10;
const SAME_CASE: i32 = 1;
const GAP: i32 = -4;
const WHOLE_NAME: i32 = 40;
const IMPOSSIBLE: i32 = i32::MIN / 2;

pub(super) struct Fuzzy<'a> {
    typed: &'a [u8],
    /// For each typed letter and each place in the name, the best score with that letter in that place.
    table: Vec<i32>,
}

impl<'a> Fuzzy<'a> {
    pub(super) fn new(typed: &'a str) -> Self {
        Self { typed: &typed.as_bytes()[..typed.floor_char_boundary(LONGEST_TYPED_BYTES)], table: Vec::new() }
    }

    /// Higher is better; `None` if the letters are not all there.
    pub(super) fn score(&mut self, name: &str) -> Option<i32> {
        let (name, mut rest) = (name.as_bytes(), name.bytes());
        let is_there = self.typed.iter().all(|letter| rest.any(|byte| byte.eq_ignore_ascii_case(letter)));
        if !is_there || self.typed.is_empty() || name.len() > LONGEST_NAME_BYTES {
            return None;
        }
        let width = name.len();
        self.table.clear();
        self.table.resize(self.typed.len() * width, IMPOSSIBLE);
        for (row, letter) in self.typed.iter().enumerate() {
            let mut best_earlier = if row == 0 { -GAP } else { IMPOSSIBLE };
            for (place, byte) in name.iter().enumerate() {
                let previous =
                    if row > 0 && place > 0 { self.table[(row - 1) * width + place - 1] } else { IMPOSSIBLE };
                if byte.eq_ignore_ascii_case(letter) {
                    let after_gap = best_earlier + GAP + start_bonus(name, place);
                    let bonus = if byte == letter { SAME_CASE } else { 0 };
                    self.table[row * width + place] = after_gap.max(previous + ADJACENT) + bonus;
                }
                best_earlier = best_earlier.max(previous);
            }
        }
        let best = *self.table[(self.typed.len() - 1) * width..].iter().max()?;
        Some(best + if width == self.typed.len() { WHOLE_NAME } else { 0 })
    }

    /// The bytes of `name` that the best match takes.
    pub(super) fn matches(&mut self, name: &str) -> Vec<Range<usize>> {
        if self.score(name).is_none() {
            return Vec::new();
        }
        let (mut runs, mut next) = (Vec::<Range<usize>>::new(), name.len());
        for row in self.table.chunks(name.len()).rev() {
            let step = |place: usize| match runs.is_empty() {
                true => 0,
                false if place + 1 == next => ADJACENT,
                false => GAP + start_bonus(name.as_bytes(), next),
            };
            let place = (0..next).rev().max_by_key(|&place| row[place] + step(place)).unwrap_or(0);
            let (start, end) = (name.floor_char_boundary(place), name.ceil_char_boundary(place + 1));
            match runs.last_mut() {
                Some(run) if end >= run.start => run.start = start,
                _ => runs.push(start..end),
            }
            next = place;
        }
        runs.reverse();
        runs
    }
}

fn start_bonus(name: &[u8], place: usize) -> i32 {
    let Some(before) = place.checked_sub(1).map(|previous| name[previous]) else { return WORD_START + NAME_START };
    let ends_capitals = before.is_ascii_uppercase() && name.get(place + 1).is_some_and(u8::is_ascii_lowercase);
    let starts_hump = name[place].is_ascii_uppercase() && (!before.is_ascii_uppercase() || ends_capitals);
    if starts_hump || before.is_ascii_punctuation() || before == b' ' { WORD_START } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closer_names_score_higher() {
        for (typed, names) in [
            ("value", &["value", "Value", "ValueMap", "getValue", "revalued", "validUse"][..]),
            ("rauw", &["replaceAllUsesWith", "programSuffixWidth"]),
        ] {
            let scores: Vec<i32> = names.iter().map(|name| Fuzzy::new(typed).score(name).unwrap()).collect();
            assert!(scores.is_sorted_by(|left, right| left > right), "{typed}: {scores:?}");
        }
        assert_eq!(Fuzzy::new("ba").score("ab"), None);
    }

    #[test]
    fn matches_fall_on_word_starts_and_whole_characters() {
        assert_eq!(Fuzzy::new("repAU").matches("replaceAllUses"), [0..3, 7..8, 10..11]);
        assert_eq!(Fuzzy::new("öß").matches("x_größe"), vec![Range { start: 4, end: 8 }]);
    }
}
