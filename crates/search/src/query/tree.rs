//! The one tree that every syntax becomes. It prints as Lucene prints a query.

use std::borrow::Cow;
use std::fmt;

use refscope_syntax::words;

use super::{Filter, Pattern, Phrase, TokenPattern};
use crate::QueryError;

/// A field that is matched by whole tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Full,
    Defs,
    Refs,
    Path,
    Hist,
    Type,
}

impl Field {
    pub(crate) const ALL: [Self; 6] = [Self::Full, Self::Defs, Self::Refs, Self::Path, Self::Hist, Self::Type];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Defs => "defs",
            Self::Refs => "refs",
            Self::Path => "path",
            Self::Hist => "hist",
            Self::Type => "type",
        }
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        match name {
            "def" => Some(Self::Defs),
            "symbol" => Some(Self::Refs),
            _ => Self::ALL.into_iter().find(|field| field.name() == name),
        }
    }

    /// Whether its tokens are names in code, in which case matters.
    pub(crate) fn holds_names(self) -> bool {
        matches!(self, Self::Defs | Self::Refs)
    }

    /// Where the index keeps the tokens of a field of text.
    pub(crate) fn in_index(self) -> refscope_store::Field {
        match self {
            Self::Defs => refscope_store::Field::Defs,
            Self::Refs => refscope_store::Field::Refs,
            _ => refscope_store::Field::Words,
        }
    }

    pub(crate) fn fold(self, text: &str) -> Cow<'_, str> {
        if self.holds_names() { words::composed(text) } else { words::fold(text) }
    }

    /// Splits query text as the field's own text is split.
    pub(crate) fn tokens(self, text: &str) -> Vec<String> {
        let tokens: Vec<&str> = match self {
            Self::Full | Self::Hist => words::full_text(text).map(|token| &text[token]).collect(),
            Self::Defs | Self::Refs => words::identifiers(text).map(|token| &text[token]).collect(),
            Self::Path => return words::path(&self.fold(text)).into_iter().map(str::to_owned).collect(),
            Self::Type => text.split_whitespace().collect(),
        };
        tokens.into_iter().map(|token| self.fold(token).into_owned()).collect()
    }
}

/// The part that a clause plays in its group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Occur {
    Required,
    /// Required, but it selects no lines: the `.` of `a.b`.
    Filtering,
    /// One of these must match if nothing in the group is required.
    Optional,
    Forbidden,
}

#[derive(Clone, Debug)]
pub(crate) enum Node {
    /// A group with nothing required or optional matches nothing.
    Group(Vec<(Occur, Node)>),
    Boost(Box<Node>, f32),
    Token(Field, TokenPattern),
    Phrase(Field, Phrase),
    Code(Pattern),
    /// A name such as `llvm::Value`, which matches as `otherwise` if no resolver knows it.
    Qualified {
        field: Field,
        name: String,
        otherwise: Box<Node>,
    },
    /// The words of a name such as `$row` or `add-item`, in the languages in which that is not one name.
    Pieces {
        name: String,
        tokens: Box<Node>,
    },
    Filter(Filter),
    /// A reading that does not parse. A search that comes to it fails with this cause.
    Refused(QueryError),
}

impl Node {
    pub(crate) const NOTHING: Self = Self::Group(Vec::new());

    pub(crate) fn group(mut clauses: Vec<(Occur, Node)>) -> Self {
        match clauses.pop_if(|clause| clause.0 != Occur::Forbidden) {
            Some((_, only)) if clauses.is_empty() => only,
            last => Self::Group(clauses.into_iter().chain(last).collect()),
        }
    }

    pub(crate) fn any(nodes: impl IntoIterator<Item = Node>) -> Self {
        Self::group(nodes.into_iter().map(|node| (Occur::Optional, node)).collect())
    }

    pub(crate) fn word(field: Field, word: String) -> Self {
        Self::Token(field, TokenPattern::Exact(word))
    }

    /// Lets a group that only forbids match the files that it does not forbid.
    pub(crate) fn among_all_files(self) -> Self {
        match self {
            Self::Group(mut clauses) if clauses.iter().all(|clause| clause.0 == Occur::Forbidden) => {
                clauses.insert(0, (Occur::Required, Self::Filter(Filter::Everything)));
                Self::Group(clauses)
            }
            node => node,
        }
    }

    /// The leaves that a file is wanted for having, as opposed to lacking.
    pub(crate) fn wanted_leaves(&self) -> Vec<&Node> {
        match self {
            Self::Group(clauses) => {
                let wanted = clauses.iter().filter(|clause| matches!(clause.0, Occur::Required | Occur::Optional));
                wanted.flat_map(|(_, node)| node.wanted_leaves()).collect()
            }
            Self::Boost(node, _) | Self::Pieces { tokens: node, .. } => node.wanted_leaves(),
            leaf => vec![leaf],
        }
    }

    /// The tree with each term about projects or commits replaced by the answer that lets a file through.
    pub(crate) fn of_text_only(&self, is_wanted: bool) -> Self {
        match self {
            Self::Group(clauses) => {
                let strip = |(occur, node): &(Occur, Node)| {
                    (*occur, node.of_text_only(is_wanted != (*occur == Occur::Forbidden)))
                };
                Self::Group(clauses.iter().map(strip).collect())
            }
            Self::Boost(node, _) => node.of_text_only(is_wanted),
            Self::Filter(Filter::Project(_) | Filter::Projects { .. } | Filter::Group(_))
            | Self::Token(Field::Hist, _)
            | Self::Phrase(Field::Hist, _) => {
                if is_wanted {
                    Self::Filter(Filter::Everything)
                } else {
                    Self::NOTHING
                }
            }
            leaf => leaf.clone(),
        }
    }

    /// The qualified names anywhere in it.
    pub(crate) fn qualified_names(&self) -> Vec<&str> {
        match self {
            Self::Group(clauses) => clauses.iter().flat_map(|(_, node)| node.qualified_names()).collect(),
            Self::Boost(node, _) => node.qualified_names(),
            Self::Qualified { name, .. } => vec![name],
            _ => Vec::new(),
        }
    }

    pub(crate) fn field(&self) -> Option<Field> {
        match self {
            Self::Token(field, _) | Self::Phrase(field, _) | Self::Qualified { field, .. } => Some(*field),
            _ => None,
        }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Group(clauses) => clauses.iter().enumerate().try_for_each(|(index, (occur, node))| {
                let space = if index == 0 { "" } else { " " };
                let sign = match occur {
                    Occur::Required | Occur::Filtering => "+",
                    Occur::Optional => "",
                    Occur::Forbidden => "-",
                };
                match node {
                    Self::Group(_) => write!(formatter, "{space}{sign}({node})"),
                    Self::Pieces { tokens, .. } if matches!(**tokens, Self::Group(_)) => {
                        write!(formatter, "{space}{sign}({node})")
                    }
                    _ => write!(formatter, "{space}{sign}{node}"),
                }
            }),
            Self::Boost(node, boost) => write!(formatter, "({node})^{boost:?}"),
            Self::Token(field, pattern) => write!(formatter, "{}:{pattern}", field.name()),
            Self::Phrase(field, phrase) => write!(formatter, "{}:{phrase}", field.name()),
            Self::Code(pattern) => write!(formatter, "code:{pattern}"),
            Self::Qualified { field, name, .. } => write!(formatter, "{}:{name}", field.name()),
            Self::Pieces { tokens, .. } => tokens.fmt(formatter),
            Self::Filter(filter) => filter.fmt(formatter),
            Self::Refused(error) => formatter.write_str(&error.message),
        }
    }
}

/// Whether `text` is names joined by `::`, of which the last may be a destructor's.
pub(crate) fn is_qualified_name(text: &str) -> bool {
    let Some((scopes, name)) = text.rsplit_once("::") else { return false };
    let scopes_are_names = || scopes.strip_prefix("::").unwrap_or(scopes).split("::").all(words::is_identifier);
    words::is_identifier(name.strip_prefix('~').unwrap_or(name)) && (scopes.is_empty() || scopes_are_names())
}
