//! Why a search gave no answer, and whose problem that is.

use std::fmt;

/// Why a search gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    /// The query is at fault.
    #[error(transparent)]
    Query(#[from] QueryError),
    /// Nobody waits for the answer.
    #[error("The search was cancelled.")]
    Cancelled,
    /// Time ran out before there was even a partial answer.
    #[error("The search ran out of time. Narrow it by project or path, or give more of the text.")]
    OutOfTime,
    /// The index could not be read.
    #[error(transparent)]
    Store(#[from] refscope_store::Error),
    /// An export could not be written.
    #[error("The results could not be written: {0}")]
    Write(#[from] std::io::Error),
    /// One of the [`Sources`](crate::Sources) failed.
    #[error("{0}")]
    Source(String),
}

impl From<refscope_resolve::Error> for SearchError {
    fn from(error: refscope_resolve::Error) -> Self {
        match error {
            refscope_resolve::Error::Cancelled => Self::Cancelled,
            refscope_resolve::Error::Store(cause) => Self::Store(cause),
            _ => Self::OutOfTime,
        }
    }
}

/// What is wrong with a query, where, and what would work.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct QueryError {
    /// The field, by its name in a URL.
    pub field: &'static str,
    /// What the field held.
    pub input: String,
    /// The place in `input`, in characters from 0.
    pub position: Option<usize>,
    /// What is wrong, as a clause.
    pub message: String,
    /// What would work, as a sentence.
    pub hint: Option<String>,
}

impl QueryError {
    pub(crate) fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: Some(hint.into()), ..Self::default() }
    }

    pub(crate) fn is_unknown_type(&self) -> bool {
        self.message.starts_with("there is no type called")
    }

    /// Moves the position on by `characters`, for an error found in a part of the input.
    pub(crate) fn at(self, characters: usize) -> Self {
        Self { position: Some(characters + self.position.unwrap_or(0)), ..self }
    }

    pub(crate) fn within(self, field: &'static str, input: &str) -> Self {
        Self { field, input: input.to_owned(), ..self }
    }

    /// The input with a caret under the place, for a fixed-width font.
    pub fn pointer(&self) -> Option<String> {
        self.position.map(|position| format!("{}\n{}^", self.input, " ".repeat(position)))
    }
}

impl fmt::Display for QueryError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.position {
            Some(position) => write!(formatter, "In {}, at character {}: {}.", self.field, position + 1, self.message)?,
            None => write!(formatter, "In {}: {}.", self.field, self.message)?,
        }
        self.hint.iter().try_for_each(|hint| write!(formatter, " {hint}"))
    }
}

impl std::error::Error for QueryError {}

/// The one of `known` that `word` is most likely a slip for.
pub(crate) fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let allowed = if word.chars().count() > 4 { 2 } else { 1 };
    let distances = known.into_iter().map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name));
    distances.filter(|&(distance, _)| distance <= allowed).min().map(|(_, name)| name)
}
