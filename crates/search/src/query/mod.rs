//! Turns a [`Request`] in any syntax into one tree. Nothing here reads the index.

pub(crate) mod box_items;
mod box_settings;
mod classic;
mod filter;
mod history;
mod path_filter;
mod pattern;
mod phrase;
mod region;
mod search_box;
mod terms;
#[cfg(test)]
mod tests;
mod token;
mod tree;

use std::fmt;
use std::sync::Arc;

pub(crate) use filter::Filter;
pub use history::HistoryQuery;
pub use path_filter::PathFilter;
pub(crate) use pattern::Pattern;
pub(crate) use phrase::Phrase;
pub(crate) use region::Region;
pub(crate) use token::TokenPattern;
pub(crate) use tree::{Field, Node, Occur};

use crate::{QueryError, Request, limits};

/// A parsed search. It prints as OpenGrok echoes a query, and is cheap to clone.
#[derive(Clone, Debug)]
pub struct Query {
    pub(crate) request: Arc<Request>,
    /// At least one. A search uses the first that finds anything.
    pub(crate) interpretations: Arc<[Interpretation]>,
    pub(crate) language: Option<Filter>,
}

/// One thing that a request may mean.
#[derive(Clone, Debug)]
pub(crate) struct Interpretation {
    pub(crate) root: Node,
    pub(crate) reading: Vec<Reading>,
    /// What `rev:` names.
    revision: Option<String>,
    pub(crate) region: Option<Arc<Region>>,
}

impl Interpretation {
    fn of(root: Node) -> Self {
        Self { root, reading: Vec::new(), revision: None, region: None }
    }

    /// The same, with OpenGrok's fields beside it.
    fn with_fields(self, fields: &[Node]) -> Self {
        let from_box = match self.root {
            Node::Group(clauses) if clauses.is_empty() => None,
            root if fields.is_empty() => Some(Node::among_all_files(root)),
            root => Some(root),
        };
        Self { root: join(from_box.into_iter().chain(fields.iter().cloned()).collect()), ..self }
    }

    fn has_region_without_text(&self) -> bool {
        let is_text = |leaf: &&Node| {
            matches!(leaf, Node::Code(_)) || matches!(leaf.field(), Some(Field::Full | Field::Defs | Field::Refs))
        };
        self.region.is_some() && !self.root.wanted_leaves().iter().any(is_text)
    }
}

/// How one part of the search box was read.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Reading {
    /// The part as it was typed.
    pub text: String,
    /// What it was taken for, such as `paths that contain lib/`.
    pub meaning: String,
}

impl Query {
    /// Parses every field of `request`.
    pub fn parse(request: &Request) -> Result<Self, QueryError> {
        Self::parse_with(request, false)
    }

    /// As [`Self::parse`], but a type that is not known matches no file, as it does in OpenGrok.
    pub fn parse_with_any_type(request: &Request) -> Result<Self, QueryError> {
        Self::parse_with(request, true)
    }

    fn parse_with(request: &Request, allows_any_type: bool) -> Result<Self, QueryError> {
        let mut texts: Vec<_> = request.texts().collect();
        texts.sort_unstable();
        let (mut fields, mut search_box, mut first_empty) = (Vec::new(), None, None);
        for (name, _, text) in texts {
            if text.chars().count() > limits::QUERY_LENGTH {
                let message = format!("the text is longer than {} characters", limits::QUERY_LENGTH);
                return Err(QueryError::new(message, "Search for a part of it.").within(name, ""));
            }
            if name == "code" {
                let pattern = Pattern::new(text.trim_end_matches(['\r', '\n']), request.regex, request.case);
                fields.push(Node::Code(pattern.map_err(|error| error.within(name, text))?));
                continue;
            }
            // A tab in the box may be part of pasted code.
            let text = text.replace(|c| c == '\r' || c == '\n' || (c == '\t' && name != "query"), " ");
            // Phones and word processors curl the quotes that were typed.
            let text =
                if text.contains('“') && text.contains('”') { text.replace(['“', '”'], "\"") } else { text };
            let placed = |error: QueryError| error.within(name, &text);
            match Field::from_name(name) {
                None => search_box = Some(search_box::parse(&text, request.case).map_err(placed)?),
                Some(field) => match classic::parse(field, &text, allows_any_type).map_err(placed)? {
                    Some(node) => fields.push(node),
                    None => first_empty = first_empty.or(Some(placed(nothing_to_find(field)))),
                },
            }
        }
        // Leaving such a field out would answer another question than the one asked.
        if let Some(error) = first_empty {
            return Err(error);
        }
        let interpretations: Arc<[_]> = match search_box {
            None => [Interpretation::of(join(fields))].into(),
            Some(read) => read.into_iter().map(|each| each.with_fields(&fields)).collect(),
        };
        if interpretations[0].has_region_without_text() {
            let hint = "Add the text to look for. To find a function itself, write def:NAME.";
            let error = QueryError::new("`in:` and `func:` narrow the lines, and nothing selects any", hint);
            return Err(error.within("query", &request.query));
        }
        let language = (!request.lang.is_empty()).then(|| Filter::language(&request.lang)).transpose();
        Ok(Self {
            request: Arc::new(request.clone()),
            interpretations,
            language: language.map_err(|error| error.within("lang", &request.lang))?,
        })
    }

    /// The branch or tag that is searched, or nothing for each project's default.
    pub fn revision(&self) -> &str {
        self.interpretations.iter().rev().find_map(|each| each.revision.as_deref()).unwrap_or(&self.request.rev)
    }

    /// A reading that takes `b:$x` for code names no revision.
    pub(crate) fn revision_of<'a>(&'a self, interpretation: &'a Interpretation) -> &'a str {
        interpretation.revision.as_deref().unwrap_or(&self.request.rev)
    }

    /// A query for each way in which this one can be read, the most literal first.
    pub fn readings(&self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        self.interpretations.iter().map(|each| Self { interpretations: [each.clone()].into(), ..self.clone() })
    }

    /// The one name that is looked for by its spelling, if the query is of that kind. It may be qualified.
    pub fn spelt_name(&self) -> Option<&str> {
        let names = self.interpretations[0].root.wanted_leaves().into_iter().filter_map(|leaf| match leaf {
            Node::Token(Field::Path | Field::Hist, _)
            | Node::Phrase(Field::Path | Field::Hist, _)
            | Node::Filter(_) => None,
            Node::Token(_, pattern) => Some(pattern.as_exact()),
            Node::Code(pattern) => Some(pattern.literal()),
            Node::Qualified { name, .. } => Some(Some(name.as_str())),
            _ => Some(None),
        });
        let names: Vec<&str> = names.collect::<Option<_>>()?;
        let is_name = |name: &str| refscope_syntax::words::is_identifier(name) || tree::is_qualified_name(name);
        names.first().copied().filter(|first| is_name(first) && names.iter().all(|name| name == first))
    }

    /// The query for one file that has been chosen already, for which projects and commits decide nothing.
    pub(crate) fn of_text_only(&self) -> Self {
        let strip = |each: &Interpretation| Interpretation { root: each.root.of_text_only(true), ..each.clone() };
        Self { interpretations: self.interpretations.iter().map(strip).collect(), ..self.clone() }
    }

    /// The `hist` terms that a commit is shown for, if there are any.
    pub fn history(&self) -> Option<HistoryQuery> {
        let leaves = self.interpretations[0].root.wanted_leaves().into_iter();
        let leaves: Vec<Node> = leaves.filter(|leaf| leaf.field() == Some(Field::Hist)).cloned().collect();
        (!leaves.is_empty()).then_some(HistoryQuery { leaves })
    }
}

impl fmt::Display for Query {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.interpretations[0].root.fmt(formatter)
    }
}

/// Joins fields as OpenGrok does: one of only forbidden terms filters the others.
fn join(mut fields: Vec<Node>) -> Node {
    if fields.len() == 1 {
        return fields.remove(0);
    }
    let clauses_of = |node| match node {
        Node::Group(clauses) if clauses.iter().any(|clause| clause.0 == Occur::Required) => clauses,
        Node::Group(clauses) if !clauses.is_empty() && clauses.iter().all(|c| c.0 == Occur::Forbidden) => clauses,
        node => vec![(Occur::Required, node)],
    };
    Node::Group(fields.into_iter().flat_map(clauses_of).collect())
}

fn nothing_to_find(field: Field) -> QueryError {
    match field {
        Field::Defs | Field::Refs => QueryError::new("this holds no name", "To find other text, use the search box."),
        Field::Hist => QueryError::new("this holds only words that are too common", "Put them in quotes."),
        _ => QueryError::new("this holds no word", "To find other text, use the search box."),
    }
}

fn too_many_patterns() -> QueryError {
    let message = format!("there are more than {} wildcards and regular expressions", limits::PATTERNS);
    QueryError::new(message, "Join them into one regular expression with `|`.")
}
