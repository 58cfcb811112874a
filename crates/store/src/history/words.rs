//! Finds commits by their words: with FTS5 in SQLite, and with a GIN index in PostgreSQL.
//!
//! Both may keep a commit that does not match. Neither drops one that does.

use refscope_syntax::words;
use roaring::RoaringBitmap;
use rustc_hash::FxHashSet;

use super::{History, Log};
use crate::database::{id_list, unpack_rows};
use crate::{Result, sql};

/// PostgreSQL refuses a token of 2 KB, so it is given the start of a long one.
const LONGEST_LEXEME_BYTES: usize = 100;
/// It also refuses a list that takes 1 MB. Such a commit gets only [`ANY_TOKEN`], which every search looks for.
const MOST_LEXEME_BYTES: usize = 200_000;
const ANY_TOKEN: &str = "!";
/// More words of a phrase would narrow it no further.
const MOST_WORDS: usize = 16;
/// Past this, a list of repositories costs more than it saves.
const MOST_LISTED_REPOSITORIES: usize = 1000;

/// Whether the index holds this token. Punctuation is too common to narrow anything.
fn is_indexed(token: &str) -> bool {
    token.starts_with(words::is_word_character)
}

fn lexeme(token: &str) -> &str {
    &token[..token.floor_char_boundary(LONGEST_LEXEME_BYTES)]
}

impl History {
    /// Split here, as searches split, so that the database has only to cut at the spaces.
    pub(super) fn tokens(&self, text: &str) -> String {
        let tokens = FxHashSet::from_iter(words::full_text(text).map(|token| &text[token]));
        let tokens = Vec::from_iter(tokens.into_iter().filter(|token| is_indexed(token)).map(words::fold));
        if self.file.is_some() {
            return tokens.join(" ");
        }
        let lexemes = Vec::from_iter(tokens.iter().map(|token| lexeme(token))).join(" ");
        if lexemes.len() > MOST_LEXEME_BYTES { ANY_TOKEN.to_owned() } else { lexemes }
    }

    /// The lists in the index's own syntax, or `None` if one of them narrows nothing.
    fn expression(&self, prefixes: &[Vec<&str>]) -> Option<String> {
        let is_plain =
            |prefix: &&&str| is_indexed(prefix) && prefix.chars().all(|c| c == '.' || words::is_word_character(c));
        let (is_sqlite, mut alternatives) = (self.file.is_some(), Vec::new());
        let (and, or) = if is_sqlite { (" AND ", " OR ") } else { (" & ", " | ") };
        let term = |prefix: &&str| if is_sqlite { format!("\"{prefix}\"*") } else { format!("'{}':*", lexeme(prefix)) };
        for list in prefixes {
            let terms = Vec::from_iter(list.iter().filter(is_plain).take(MOST_WORDS).map(term));
            alternatives.push((!terms.is_empty()).then(|| format!("({})", terms.join(and)))?);
        }
        alternatives.extend((!is_sqlite).then(|| format!("'{ANY_TOKEN}'")));
        Some(alternatives.join(or))
    }

    /// The commits, of any log, that may have tokens starting with all the `prefixes` of some one list. `None` stands for
    /// every commit.
    pub fn candidates(&self, prefixes: &[Vec<&str>]) -> Result<Option<RoaringBitmap>> {
        self.candidates_of(prefixes, None)
    }

    /// As [`Self::candidates`], but it may leave out those of other logs than these.
    pub fn candidates_in(&self, prefixes: &[Vec<&str>], logs: &[&Log]) -> Result<Option<RoaringBitmap>> {
        let is_narrow = self.file.is_none() && logs.len() <= MOST_LISTED_REPOSITORIES;
        self.candidates_of(prefixes, is_narrow.then(|| id_list(logs.iter().map(|log| log.repository))))
    }

    fn candidates_of(&self, prefixes: &[Vec<&str>], repositories: Option<String>) -> Result<Option<RoaringBitmap>> {
        let Some(expression) = self.expression(prefixes) else { return Ok(None) };
        if prefixes.is_empty() || !self.exists() {
            return Ok(Some(RoaringBitmap::new()));
        }
        let everywhere =
            "SELECT json_group_array(rowid) FROM word WHERE {word MATCH ?|lexemes(tokens) @@ CAST(? AS tsquery)}";
        let listed = "SELECT json_group_array(rowid) FROM word JOIN commit_ ON id = rowid
                      WHERE lexemes(tokens) @@ CAST(? AS tsquery) AND repository IN (SELECT value FROM json_each(?))";
        let query = match repositories {
            None => sql::query_scalar(everywhere).bind(expression),
            Some(repositories) => sql::query_scalar(listed).bind(expression).bind(repositories),
        };
        let numbers = unpack_rows::<u32>(self.read(async |connection| query.fetch_one(connection).await)?)?;
        Ok(Some(numbers.into_iter().collect()))
    }
}
