//! Reads a condition on paths, in the search box or beside a list.

use refscope_syntax::Language;
use refscope_syntax::words::fold;

use super::Filter;
use super::box_items::{Form, Item, Key, Term, items};
use crate::{QueryError, limits};

/// Terms such as `lib/ *.cpp -Target`, each read as the value of `path:` is. A path must fit all of them.
#[derive(Clone, Debug, Default)]
pub struct PathFilter {
    /// Each with whether it excludes.
    terms: Vec<(Filter, bool)>,
}

impl PathFilter {
    /// Parses the parameter `filter`.
    pub fn parse(text: &str) -> Result<Self, QueryError> {
        let refusal = |message: &str, hint| QueryError::new(message, hint).within("filter", text);
        let items = items(text);
        if text.chars().count() > limits::QUERY_LENGTH || items.len() > limits::PATTERNS {
            return Err(refusal("the filter is too long", "Join its terms into one regular expression with `|`."));
        }
        let term = |item: &Item| {
            let term = item.term().filter(|term| matches!(term.key, None | Some(Key::Path)));
            let mut term =
                term.ok_or_else(|| refusal("only paths can stand here", "Write `{a,b}` for a choice."))?.clone();
            if let Some(rest) = term.value.strip_prefix('-').filter(|_| term.form == Form::Bare) {
                (term.value, term.is_negated) = (rest.to_owned(), true);
            }
            Ok((of_term(&term).map_err(|error| error.within("filter", &term.value))?.0, term.is_negated))
        };
        Ok(Self { terms: items.iter().map(term).collect::<Result<_, QueryError>>()? })
    }

    /// Tests a path that starts with `/` and its project.
    pub fn matches(&self, path: &str) -> bool {
        self.terms.iter().all(|(filter, excludes)| filter.matches(path, Language::TEXT) != *excludes)
    }
}

/// A path is a substring unless it has characters that only a glob or a regular expression would have.
pub(super) fn of_term(term: &Term) -> Result<(Filter, String), QueryError> {
    let value = term.value.as_str();
    let is_regex = value.contains(['^', '$', '|', '(', '['])
        || [r"\.", ".+", r"\w", r"\d", r"\b"].iter().any(|sign| value.contains(sign));
    // `io.*` is a name with any extension; in `lib.*io` the star repeats the dot.
    let is_regex = is_regex || value.trim_end_matches('*').contains(".*");
    let substring = |text: String| (Filter::PathText(fold(&text).into_owned()), format!("paths that contain {text}"));
    Ok(match term.form {
        Form::Quoted => substring(value.to_owned()),
        _ if is_regex => {
            (Filter::path_regex(value, value)?, format!("paths that match the regular expression {value}"))
        }
        _ if value.contains(['*', '?', '{']) => {
            (Filter::path_glob(value)?, format!("paths that match the glob {value}"))
        }
        Form::Regex => substring(format!("/{value}/")),
        Form::Bare => substring(value.replace('\\', "/")),
    })
}
