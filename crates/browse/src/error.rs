//! Why a question gets no answer, in words that are fit to show to whoever asked.

use std::fmt::Display;

use refscope_search::{QueryError, SearchError};

use crate::Question;

/// The result of a question.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A value that cannot work, and why.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidSetting(String);

impl InvalidSetting {
    /// A refusal with this reason.
    pub fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }
}

/// What went wrong, for a program to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The question is malformed, or past a limit.
    Invalid,
    /// The visitor must first prove who they are.
    Unidentified,
    /// The visitor is known, and may not do this.
    Forbidden,
    /// There is no such thing, or the visitor may not know of it.
    NotFound,
    /// The project is configured, but has no files yet.
    EmptyProject,
    /// An administrator has removed it.
    Gone,
    /// The answer would be too large.
    TooLarge,
    /// This machine lacks a program that the answer needs.
    Unsupported,
    /// It may work later: time ran out, or the index is being repaired.
    Unavailable,
    /// The first index is still being built.
    AwaitingIndex,
    /// There is no room to save it.
    DiskFull,
    /// A fault of ours. The log has the cause.
    Internal,
}

/// A refusal.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    /// What went wrong.
    pub kind: ErrorKind,
    /// Whole sentences, which name nothing that the visitor may not see.
    pub message: String,
    /// What may have been meant.
    pub suggestions: Vec<Suggestion>,
    /// The fault in a search query.
    pub query: Option<Box<QueryError>>,
}

/// Another question to try.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suggestion {
    /// What to call it.
    pub label: String,
    /// What to ask.
    pub question: Question,
    /// The id of the state to ask it in, or `None` for the live one.
    pub at: Option<String>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), suggestions: Vec::new(), query: None }
    }

    /// The question is malformed.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    /// There is no such thing.
    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    /// A fault of ours. The cause goes only to the log, since it can name things that the visitor may not see.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!("{cause}");
        Self::new(ErrorKind::Internal, "The server could not answer. Its log has the cause.")
    }

    /// The suggestions that name a place. The others only label a link, which is of no use to a program.
    pub fn places(&self) -> Vec<&str> {
        let labels = self.suggestions.iter().map(|suggestion| &*suggestion.label);
        labels.filter(|label| label.starts_with('/') || label.contains(" at /")).collect()
    }

    pub(crate) fn purged(what: &str) -> Self {
        Self::new(ErrorKind::Gone, format!("An administrator has purged {what}."))
    }

    pub(crate) fn suggesting(self, suggestions: impl Into<Vec<Suggestion>>) -> Self {
        Self { suggestions: suggestions.into(), ..self }
    }
}

impl From<refscope_store::Error> for Error {
    fn from(error: refscope_store::Error) -> Self {
        use refscope_store::Error as Store;
        match error {
            Store::NeedsRebuild => Self::new(ErrorKind::Unavailable, format!("This cannot be shown yet: {error}.")),
            Store::Purged => Self::new(ErrorKind::Unavailable, format!("This cannot be answered: {error}.")),
            Store::ServiceDown(service, _) => {
                tracing::warn!("{error}");
                Self::new(ErrorKind::Unavailable, format!("{service} is not available. Try again shortly."))
            }
            Store::Fetching => {
                Self::new(ErrorKind::Unavailable, format!("History cannot be shown yet: {error}. Try again shortly."))
            }
            Store::TooWide(_) => Self::invalid(format!("This needs a project to be chosen: {error}.")),
            Store::DiskFull => Self::new(ErrorKind::DiskFull, format!("This cannot be saved: {error}.")),
            error => Self::internal(error),
        }
    }
}

impl From<QueryError> for Error {
    fn from(error: QueryError) -> Self {
        Self { query: Some(Box::new(error.clone())), ..Self::invalid(error.to_string()) }
    }
}

impl From<SearchError> for Error {
    fn from(error: SearchError) -> Self {
        match error {
            SearchError::Query(error) => error.into(),
            SearchError::Store(error) => error.into(),
            SearchError::Cancelled | SearchError::OutOfTime => Self::new(ErrorKind::Unavailable, error.to_string()),
            error => Self::internal(error),
        }
    }
}

impl From<refscope_resolve::Error> for Error {
    fn from(error: refscope_resolve::Error) -> Self {
        SearchError::from(error).into()
    }
}

impl From<refscope_vcs::Error> for Error {
    fn from(error: refscope_vcs::Error) -> Self {
        use refscope_vcs::Error as Vcs;
        let kind = match &error {
            Vcs::UnknownRevision(revision) => {
                return Self::not_found(format!(
                    "There is no revision `{revision}`: it is not indexed, and the repository does not have it."
                ));
            }
            Vcs::BadPath(_) | Vcs::PartialClone => ErrorKind::NotFound,
            Vcs::GitMissing | Vcs::Missing(_) | Vcs::TooOld { .. } => ErrorKind::Unsupported,
            Vcs::Unsupported(..) => ErrorKind::Invalid,
            Vcs::Server { complaint, .. } => {
                tracing::warn!("{error}: {complaint}");
                ErrorKind::Unavailable
            }
            Vcs::TimedOut(_) | Vcs::Busy => ErrorKind::Unavailable,
            Vcs::TooLarge(_) => ErrorKind::TooLarge,
            _ => {
                let message = "This repository could not be read. The server's log has the cause.".to_owned();
                return Self { message, ..Self::internal(error) };
            }
        };
        Self::new(kind, format!("History cannot be shown: {error}."))
    }
}
