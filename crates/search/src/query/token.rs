//! Patterns that match one whole token.

use std::fmt;
use std::ops::{Bound, RangeBounds};

use regex::Regex;

use super::pattern::{compile, parse_regex, within_a_line};
use crate::QueryError;

#[derive(Clone, Debug)]
pub(crate) enum TokenPattern {
    Exact(String),
    /// A wildcard or a regular expression. Every token that it matches starts with `prefix`.
    Regex {
        written: String,
        prefix: String,
        regex: Regex,
    },
    Fuzzy {
        word: String,
        distance: u8,
    },
    Range(Bound<String>, Bound<String>),
}

impl TokenPattern {
    /// Reads `*`, `?` and backslash escapes.
    pub(crate) fn wildcard(written: &str) -> Result<Self, QueryError> {
        Self::from_regex(written.to_owned(), &wildcard_regex(written, ".")).map_err(|error| error.at(0))
    }

    /// Reads Lucene's dialect of regular expressions.
    pub(crate) fn lucene_regex(source: &str, fold_case: bool) -> Result<Self, QueryError> {
        let translated = translate_lucene(source, fold_case)?;
        Self::from_regex(format!("/{source}/"), &translated)
    }

    pub(crate) fn from_regex(written: String, source: &str) -> Result<Self, QueryError> {
        // Positions in a translation mean nothing to the reader.
        let hir = parse_regex(source, false).map_err(|error| QueryError { position: None, ..error })?;
        let hir = within_a_line(hir).unwrap_or_else(regex_syntax::hir::Hir::fail);
        let prefixes = regex_syntax::hir::literal::Extractor::new().extract(&hir);
        let prefix = prefixes.longest_common_prefix().and_then(|bytes| bytes.utf8_chunks().next());
        let prefix = prefix.map_or("", |chunk| chunk.valid()).to_owned();
        Ok(Self::Regex { written, prefix, regex: compile(&format!("^(?:{hir})$"))? })
    }

    pub(crate) fn matches(&self, token: &str) -> bool {
        match self {
            Self::Exact(word) => word == token,
            Self::Regex { regex, .. } => regex.is_match(token),
            Self::Fuzzy { word, distance } => is_within(word, token, usize::from(*distance)),
            Self::Range(from, to) => RangeBounds::<str>::contains(
                &(from.as_ref().map(String::as_str), to.as_ref().map(String::as_str)),
                token,
            ),
        }
    }

    /// Tests a token as it is written in the text of `field`.
    pub(crate) fn matches_folded(&self, field: super::Field, token: &str) -> bool {
        match self {
            Self::Exact(word) if !field.holds_names() && token.is_ascii() => word.eq_ignore_ascii_case(token),
            _ => self.matches(&field.fold(token)),
        }
    }

    /// What every matching token starts with.
    pub(crate) fn prefix(&self) -> &str {
        match self {
            Self::Exact(prefix) | Self::Regex { prefix, .. } => prefix,
            Self::Range(Bound::Included(from) | Bound::Excluded(from), Bound::Included(to) | Bound::Excluded(to)) => {
                let shared = from.chars().zip(to.chars()).take_while(|(a, b)| a == b);
                &from[..shared.map(|(character, _)| character.len_utf8()).sum()]
            }
            Self::Fuzzy { .. } | Self::Range(..) => "",
        }
    }

    pub(crate) fn as_exact(&self) -> Option<&str> {
        match self {
            Self::Exact(word) => Some(word),
            _ => None,
        }
    }
}

/// Whether at most `distance` insertions, deletions, changes and swaps turn one word into the other.
fn is_within(word: &str, token: &str, distance: usize) -> bool {
    // Every token of a file passes through here, and an edit brings in at most one new letter.
    let letters = |text: &str| text.chars().fold(0u64, |set, letter| set | 1 << (u32::from(letter) % 64));
    let differ_little = |a: u64, b: u64| (a & !b).count_ones().max((b & !a).count_ones()) as usize <= distance;
    word.chars().count().abs_diff(token.chars().count()) <= distance
        && differ_little(letters(word), letters(token))
        && strsim::osa_distance(word, token) <= distance
}

/// The regular expression for a wildcard, in which `any` stands for one character.
pub(crate) fn wildcard_regex(wildcard: &str, any: &str) -> String {
    let mut regex = String::new();
    let mut characters = wildcard.chars();
    while let Some(character) = characters.next() {
        match character {
            '*' => regex.extend([any, "*"]),
            '?' => regex.push_str(any),
            '\\' => push_literal(&mut regex, characters.next().unwrap_or('\\')),
            _ => push_literal(&mut regex, character),
        }
    }
    regex
}

fn push_literal(regex: &mut String, character: char) {
    regex_syntax::escape_into(character.encode_utf8(&mut [0; 4]), regex);
}

fn translate_lucene(source: &str, fold_case: bool) -> Result<String, QueryError> {
    let (mut regex, mut in_class, mut in_quotes) = (String::new(), false, false);
    let last = source.chars().count().saturating_sub(1);
    let push_folded = |regex: &mut String, character: char| match fold_case {
        true => character.to_lowercase().for_each(|lower| push_literal(regex, lower)),
        false => push_literal(regex, character),
    };
    let mut characters = source.chars().enumerate();
    while let Some((index, character)) = characters.next() {
        match character {
            '"' if !in_class => {
                regex.push_str(if in_quotes { ")" } else { "(?:" });
                in_quotes = !in_quotes;
            }
            _ if in_quotes => push_folded(&mut regex, character),
            '\\' => match characters.next().map_or('\\', |(_, next)| next) {
                class @ ('d' | 'D' | 's' | 'S' | 'w' | 'W') => regex.extend(['\\', class]),
                literal => push_folded(&mut regex, literal),
            },
            '[' if !in_class => {
                in_class = true;
                regex.push('[');
            }
            ']' if in_class => {
                in_class = false;
                regex.push(']');
            }
            '^' | '-' if in_class => regex.push(character),
            _ if in_class => push_folded(&mut regex, character),
            // Lucene has no anchors, but people write them and mean no harm.
            '^' if index == 0 => {}
            '$' if index == last && index > 0 => {}
            '.' | '*' | '+' | '?' | '|' | '(' | ')' | '{' | '}' => regex.push(character),
            '@' => regex.push_str("(?:.*)"),
            '#' => regex.push_str(r"[^\s\S]"),
            '&' | '~' | '<' => {
                let message = format!("the regular expression operator `{character}` is not supported");
                let hint = format!("Write `\\{character}` for the character, or join terms with AND and NOT.");
                return Err(QueryError::new(message, hint).at(index));
            }
            _ => push_folded(&mut regex, character),
        }
    }
    Ok(regex)
}

impl fmt::Display for TokenPattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exact(written) | Self::Regex { written, .. } => formatter.write_str(written),
            Self::Fuzzy { word, distance } => write!(formatter, "{word}~{distance}"),
            Self::Range(from, to) => {
                match from {
                    Bound::Included(word) => write!(formatter, "[{word} TO "),
                    Bound::Excluded(word) => write!(formatter, "{{{word} TO "),
                    Bound::Unbounded => formatter.write_str("[* TO "),
                }?;
                match to {
                    Bound::Included(word) => write!(formatter, "{word}]"),
                    Bound::Excluded(word) => write!(formatter, "{word}}}"),
                    Bound::Unbounded => formatter.write_str("*]"),
                }
            }
        }
    }
}
