//! The filters of the search box that hold for the whole query, wherever they stand.

use super::box_items::{Form, Item, Key, Piece, Term};
use super::region::{Region, Syntax};
use super::{Reading, TokenPattern};
use crate::QueryError;

#[derive(Default)]
pub(super) struct Settings {
    /// Whether case matters, or `None` for only in text with a capital.
    pub(super) case: Option<bool>,
    pub(super) revision: Option<String>,
    pub(super) region: Region,
    pub(super) reading: Vec<Reading>,
}

impl Settings {
    /// Takes the settings out of `items`.
    pub(super) fn take(text: &str, items: &mut Vec<Item>, match_case: bool) -> Result<Self, QueryError> {
        let mut settings = Self { case: match_case.then_some(true), ..Self::default() };
        let is_setting =
            |term: &Term| matches!(term.key, Some(Key::Case | Key::Revision | Key::Syntax | Key::Function));
        let position = |offset: usize| text[..offset].chars().count();
        for item in items.extract_if(.., |item| item.term().is_some_and(is_setting)) {
            let Piece::Term(term) = item.piece else { continue };
            if term.is_negated && matches!(term.key, Some(Key::Case | Key::Revision)) {
                let hint = "Leave out the `-`, and name what you want.";
                return Err(
                    QueryError::new("`rev:` and `case:` cannot be excluded", hint).at(position(item.bytes.start))
                );
            }
            let meaning = settings.apply(&term).map_err(|error| error.at(position(term.value_start)))?;
            settings.reading.push(Reading { text: text[item.bytes].to_owned(), meaning });
        }
        Ok(settings)
    }

    /// Says what the term means.
    fn apply(&mut self, term: &Term) -> Result<String, QueryError> {
        let (value, place) = (term.value.as_str(), if term.is_negated { "outside" } else { "in" });
        Ok(match term.key {
            Some(Key::Revision) => format!("in the branch or tag {}", self.revision.insert(value.to_owned())),
            Some(Key::Function) => {
                // The index knows a function's lines by its last name.
                let name = value.trim_end_matches("()").rsplit("::").next().unwrap_or(value);
                let pattern = match term.form {
                    Form::Regex => TokenPattern::from_regex(format!("/{value}/"), value)?,
                    Form::Bare if name.contains(['*', '?']) => TokenPattern::wildcard(name)?,
                    _ => TokenPattern::Exact(name.to_owned()),
                };
                let meaning = format!("{place} every function called {pattern}");
                self.region.functions.add(pattern, term.is_negated);
                meaning
            }
            Some(Key::Syntax) => {
                let syntax = Syntax::from_name(value).unwrap_or(Syntax::Code);
                self.region.syntax.add(syntax, term.is_negated);
                format!("{place} {}, leaving out the languages that are only coloured", syntax.plural())
            }
            _ => {
                let (case, meaning) = match value {
                    "yes" | "true" | "on" => (Some(true), "case matters"),
                    "no" | "false" | "off" => (Some(false), "case is ignored"),
                    "auto" => (None, "case matters in text with a capital"),
                    _ => {
                        let hint = "Write case:yes, case:no or case:auto.";
                        return Err(QueryError::new(format!("`{value}` is no choice for `case:`"), hint));
                    }
                };
                self.case = case;
                meaning.to_owned()
            }
        })
    }
}
