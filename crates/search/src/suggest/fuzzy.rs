//! Matches typed letters to a name that holds them in order, as `rAUW` does `replaceAllUsesWith`.

use std::ops::Range;

use nucleo_matcher::{Config, Matcher, Utf32Str, Utf32String};

/// Longer text is cut to this; no name that people type is longer.
const LONGEST_TYPED_BYTES: usize = 128;

// What is added to the matcher's own score, which is about 20 for each letter.
const WHOLE_NAME: i32 = 40;
const UNBROKEN: i32 = 24;
const SAME_CASE: i32 = 2;

pub(super) struct Fuzzy<'a> {
    typed: &'a str,
    /// The matcher ignores case only if it is given small letters.
    folded: Utf32String,
    matcher: Matcher,
    characters: Vec<char>,
}

impl<'a> Fuzzy<'a> {
    pub(super) fn new(typed: &'a str) -> Self {
        let mut config = Config::DEFAULT;
        config.normalize = false;
        let typed = &typed[..typed.floor_char_boundary(LONGEST_TYPED_BYTES)];
        Self { typed, folded: typed.to_lowercase().into(), matcher: Matcher::new(config), characters: Vec::new() }
    }

    /// Higher is better; `None` if the letters are not all there.
    pub(super) fn score(&mut self, name: &str) -> Option<i32> {
        let score = self.matcher.fuzzy_match(Utf32Str::new(name, &mut self.characters), self.folded.slice(..));
        let score = i32::from(score.filter(|_| !self.typed.is_empty())?);
        let is_unbroken =
            name.as_bytes().windows(self.typed.len()).any(|part| part.eq_ignore_ascii_case(self.typed.as_bytes()));
        let bonuses = [
            (WHOLE_NAME, name.len() == self.typed.len()),
            (UNBROKEN, is_unbroken),
            (SAME_CASE, name.contains(self.typed)),
        ];
        Some(score + bonuses.iter().filter(|bonus| bonus.1).map(|bonus| bonus.0).sum::<i32>())
    }

    /// The bytes of `name` that the best match takes.
    pub(super) fn matches(&mut self, name: &str) -> Vec<Range<usize>> {
        let (mut taken, starts) =
            (Vec::new(), Vec::from_iter(name.char_indices().map(|(start, _)| start).chain([name.len()])));
        self.matcher.fuzzy_indices(Utf32Str::new(name, &mut self.characters), self.folded.slice(..), &mut taken);
        taken
            .chunk_by(|left, right| left + 1 == *right)
            .map(|run| starts[run[0] as usize]..starts[run[0] as usize + run.len()])
            .collect()
    }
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
