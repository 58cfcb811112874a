//! The `hist` terms of a query, for whoever holds the commits.

use std::ops::Range;

use refscope_syntax::words;

use super::Node;

/// The length of the shortest abbreviation that git prints.
const SHORTEST_HASH: usize = 7;

/// Terms to look for in the text of a commit: its revision, date, author and message.
#[derive(Clone, Debug)]
pub struct HistoryQuery {
    pub(crate) leaves: Vec<Node>,
}

impl HistoryQuery {
    /// Whether any of the terms is in `text`.
    pub fn matches(&self, text: &str) -> bool {
        // Whole logs pass through here, and a substring is far cheaper to look for than tokens are.
        let folded = words::fold(text);
        let may_match = |leaf: &Node| match leaf {
            Node::Token(_, pattern) => folded.contains(pattern.prefix()),
            Node::Phrase(_, phrase) => phrase.words().iter().all(|word| folded.contains(word)),
            _ => false,
        };
        self.leaves.iter().any(may_match) && !self.spans(text).is_empty()
    }

    /// Whether any of the terms is an abbreviation of `hash`.
    pub fn abbreviates(&self, hash: &str) -> bool {
        let fits = |start: &str| start.len() >= SHORTEST_HASH && hash.starts_with(start);
        self.leaves.iter().any(|leaf| match leaf {
            Node::Token(_, pattern) => pattern.as_exact().is_some_and(fits),
            Node::Phrase(_, phrase) => phrase.joined().is_some_and(|start| fits(&start)),
            _ => false,
        })
    }

    /// For each term, what some token of a matching text starts with, folded. A phrase has several, and needs them all.
    pub fn prefixes(&self) -> Vec<Vec<&str>> {
        let prefixes = self.leaves.iter().map(|leaf| match leaf {
            Node::Token(_, pattern) => vec![pattern.prefix()],
            Node::Phrase(_, phrase) => phrase.words().iter().map(String::as_str).collect(),
            _ => Vec::new(),
        });
        prefixes.collect()
    }

    /// The bytes of each matching token, in order.
    pub fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let tokens: Vec<Range<usize>> = words::full_text(text).collect();
        let folded = || tokens.iter().map(|token| words::fold(&text[token.clone()]));
        let mut positions = Vec::new();
        for leaf in &self.leaves {
            match leaf {
                Node::Token(_, pattern) => {
                    positions.extend(folded().enumerate().filter(|(_, token)| pattern.matches(token)).map(|hit| hit.0));
                }
                Node::Phrase(field, phrase) => {
                    // A message is short, and the caller looks at the time between messages.
                    let words = folded().map(|token| phrase.word_of(*field, &token));
                    positions.extend(phrase.find(words, &crate::Budget::unlimited()).into_iter().flatten());
                }
                _ => {}
            }
        }
        positions.sort_unstable();
        positions.dedup();
        positions.into_iter().map(|position| tokens[position].clone()).collect()
    }
}
