//! Why a request gets no answer. Handlers return it; the middleware draws it as a page or as JSON.

use std::fmt::Display;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use refscope_browse::ErrorKind;
use refscope_search::{QueryError, SearchError};
use utoipa::ToSchema;

use super::Link;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub(crate) struct Error {
    pub(crate) status: StatusCode,
    /// Whole sentences, for the person who asked.
    pub(crate) message: String,
    /// Where to go instead. Only pages show these.
    pub(crate) choices: Vec<Link>,
    /// The refusal of a question, if that is what this is.
    pub(crate) cause: Option<Box<refscope_browse::Error>>,
}

/// The body of every refusal.
#[derive(serde::Serialize, ToSchema)]
pub(crate) struct Problem<'a> {
    /// What is wrong, and what would work.
    message: &'a str,
    /// For a bad query, the field at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<&'a str>,
    /// The place in that field, in characters from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    position: Option<usize>,
    /// What may have been meant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    suggestions: Vec<&'a str>,
}

impl Error {
    pub(crate) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), choices: Vec::new(), cause: None }
    }

    pub(crate) fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub(crate) fn not_found(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub(crate) fn internal(cause: impl Display) -> Self {
        refscope_browse::Error::internal(cause).into()
    }

    /// The fault in a query, which search pages point at.
    pub(crate) fn query(&self) -> Option<&QueryError> {
        self.cause.as_ref()?.query.as_deref()
    }

    pub(crate) fn places(&self) -> Vec<&str> {
        self.cause.as_ref().map(|cause| cause.places()).unwrap_or_default()
    }

    pub(crate) fn to_json(&self) -> Response {
        let (field, position) = self.query().map(|query| (query.field, query.position)).unzip();
        let problem =
            Problem { message: &self.message, field, position: position.flatten(), suggestions: self.places() };
        (self.status, Json(problem)).into_response()
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        (self.status, Extension(self)).into_response()
    }
}

impl From<refscope_browse::Error> for Error {
    fn from(error: refscope_browse::Error) -> Self {
        let status = match error.kind {
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            ErrorKind::Unidentified => StatusCode::UNAUTHORIZED,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::NotFound | ErrorKind::EmptyProject => StatusCode::NOT_FOUND,
            ErrorKind::Gone => StatusCode::GONE,
            ErrorKind::TooLarge => StatusCode::UNPROCESSABLE_ENTITY,
            ErrorKind::Unsupported => StatusCode::NOT_IMPLEMENTED,
            ErrorKind::Unavailable | ErrorKind::AwaitingIndex => StatusCode::SERVICE_UNAVAILABLE,
            ErrorKind::DiskFull => StatusCode::INSUFFICIENT_STORAGE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self { status, message: error.message.clone(), choices: Vec::new(), cause: Some(error.into()) }
    }
}

impl From<SearchError> for Error {
    fn from(error: SearchError) -> Self {
        refscope_browse::Error::from(error).into()
    }
}

impl From<askama::Error> for Error {
    fn from(error: askama::Error) -> Self {
        Self::internal(error)
    }
}
