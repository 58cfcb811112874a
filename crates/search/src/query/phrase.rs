//! Tokens that must stand in order, or nearly so.

use std::fmt;

use roaring::RoaringBitmap;

use super::Field;
use crate::{Budget, SearchError};

const TRIES_PER_CHECK: usize = 256;

#[derive(Clone, Debug)]
pub(crate) struct Phrase {
    /// Each different token once.
    words: Vec<String>,
    /// The phrase, as indexes into `words`.
    sequence: Vec<usize>,
    /// How many moves of one position it allows. Swapping two tokens takes two.
    slop: u32,
}

impl Phrase {
    pub(crate) fn new(tokens: Vec<String>, slop: u32) -> Self {
        let mut words: Vec<String> = Vec::new();
        let index_of = |token| {
            words.iter().position(|word| *word == token).unwrap_or_else(|| {
                words.push(token);
                words.len() - 1
            })
        };
        let sequence = tokens.into_iter().map(index_of).collect();
        Self { words, sequence, slop }
    }

    pub(crate) fn words(&self) -> &[String] {
        &self.words
    }

    /// Its tokens with nothing between them, unless it allows moves.
    pub(crate) fn joined(&self) -> Option<String> {
        (self.slop == 0).then(|| self.sequence.iter().map(|&word| self.words[word].as_str()).collect())
    }

    /// How far apart, in tokens, two parts of one match can be.
    pub(crate) fn reach(&self) -> usize {
        self.sequence.len() - 1 + self.slop as usize
    }

    /// Which of [`Phrase::words`] a token of `field` is.
    pub(crate) fn word_of(&self, field: Field, token: &str) -> Option<usize> {
        if field.holds_names() || !token.is_ascii() {
            let token = field.fold(token);
            return self.words.iter().position(|word| *word == token);
        }
        self.words.iter().position(|word| word.eq_ignore_ascii_case(token))
    }

    /// The positions of the tokens that take part in a match, in order, given [`Phrase::word_of`] each token.
    pub(crate) fn find(
        &self,
        tokens: impl IntoIterator<Item = Option<usize>>,
        budget: &Budget,
    ) -> Result<Vec<usize>, SearchError> {
        let mut positions = vec![Vec::new(); self.words.len()];
        for (position, word) in tokens.into_iter().enumerate() {
            if let Some(word) = word {
                positions[word].push(position as i64);
            }
        }
        let (mut found, mut chosen, mut last_used) = (RoaringBitmap::new(), Vec::new(), vec![-1; self.words.len()]);
        for (count, end) in self.possible_ends(&positions, budget)?.into_iter().enumerate() {
            if count % TRIES_PER_CHECK == TRIES_PER_CHECK - 1 {
                budget.check()?;
            }
            chosen.clear();
            last_used.fill(-1);
            let start = i64::from(end) - self.sequence.len() as i64;
            chosen.extend(self.sequence.iter().zip(start..).map_while(|(&word, place)| {
                let earliest = place.max(last_used[word] + 1);
                let position = *positions[word].get(positions[word].partition_point(|&at| at < earliest))?;
                last_used[word] = position;
                (position <= place + i64::from(self.slop)).then_some(position as u32)
            }));
            if chosen.len() == self.sequence.len() {
                found.extend(&chosen);
            }
        }
        Ok(found.into_iter().map(|position| position as usize).collect())
    }

    /// A match is a choice of tokens that each lie at most `slop` after their place in a phrase laid down somewhere.
    /// One of them can be taken to lie exactly in its place, which says where that phrase ends.
    fn possible_ends(&self, positions: &[Vec<i64>], budget: &Budget) -> Result<RoaringBitmap, SearchError> {
        let in_place = if self.slop == 0 { &self.sequence[..1] } else { &self.sequence[..] };
        let mut ends = RoaringBitmap::new();
        for (offset, &word) in in_place.iter().enumerate() {
            budget.check()?;
            ends.extend(
                positions[word].iter().map(|&position| position as u32 + (self.sequence.len() - offset) as u32),
            );
        }
        Ok(ends)
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let tokens: Vec<&str> = self.sequence.iter().map(|&word| self.words[word].as_str()).collect();
        write!(formatter, "\"{}\"", tokens.join(" "))?;
        if self.slop > 0 { write!(formatter, "~{}", self.slop) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(phrase: &str, slop: u32, text: &str) -> Vec<usize> {
        let phrase = Phrase::new(Field::Full.tokens(phrase), slop);
        phrase.find(text.split(' ').map(|token| phrase.word_of(Field::Full, token)), &Budget::unlimited()).unwrap()
    }

    #[test]
    fn moves_are_counted_as_lucene_counts_them() {
        assert_eq!(find("a b", 0, "a x b a b"), [3, 4]);
        assert_eq!(find("a b", 1, "a x b"), [0, 2]);
        assert!(find("a b", 1, "b a").is_empty());
        assert_eq!(find("a b", 2, "b a"), [0, 1]);
    }

    #[test]
    fn a_search_in_one_long_line_can_be_stopped() {
        let (phrase, budget) = (Phrase::new(vec!["0".to_owned(); 2000], 1), Budget::unlimited());
        budget.cancel();
        assert!(matches!(phrase.find(vec![Some(0); 500_000], &budget), Err(SearchError::Cancelled)));
    }

    #[test]
    fn one_token_cannot_stand_for_two() {
        assert!(find("a a", 5, "x a x").is_empty());
        assert_eq!(find("a a", 1, "a x a"), [0, 2]);
    }
}
