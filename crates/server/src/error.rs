//! Why a request gets no answer. Handlers return it; the middleware draws it as a page or as JSON.

use std::fmt::Display;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};

use crate::api::Problem;
use crate::pages::Link;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub(crate) struct Error {
    pub(crate) status: StatusCode,
    /// What a page is headed with, if the status does not say enough.
    pub(crate) heading: Option<&'static str>,
    /// Whole sentences, for the person who asked.
    pub(crate) message: String,
    /// Places that may have been meant. Only pages show them.
    pub(crate) choices: Vec<Link>,
    /// The fault in a query, which search pages point at.
    pub(crate) query: Option<Box<refscope_search::QueryError>>,
    /// The first index is still being built, so a page shows its progress instead.
    pub(crate) awaits_index: bool,
}

impl Error {
    pub(crate) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, heading: None, message: message.into(), choices: Vec::new(), query: None, awaits_index: false }
    }

    pub(crate) fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub(crate) fn not_found(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    /// The server's own fault. The cause goes to the log, since it can name things that the reader may not see.
    pub(crate) fn internal(cause: impl Display) -> Self {
        tracing::error!("{cause}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "The server could not answer. Its log has the cause.")
    }

    pub(crate) fn purged(path: &str) -> Self {
        Self::new(StatusCode::GONE, format!("An administrator has purged {path}."))
    }

    pub(crate) fn awaiting_index() -> Self {
        let message = "The first index is being built. Try again shortly.";
        Self { awaits_index: true, ..Self::new(StatusCode::SERVICE_UNAVAILABLE, message) }
    }

    pub(crate) fn to_json(&self) -> Response {
        let (field, position) = self.query.as_ref().map(|query| (query.field, query.position)).unzip();
        let problem = Problem { message: &self.message, field, position: position.flatten() };
        (self.status, Json(problem)).into_response()
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        (self.status, Extension(self)).into_response()
    }
}

impl From<refscope_store::Error> for Error {
    fn from(error: refscope_store::Error) -> Self {
        match error {
            refscope_store::Error::NeedsRebuild => {
                Self::new(StatusCode::SERVICE_UNAVAILABLE, format!("This cannot be shown yet: {error}."))
            }
            refscope_store::Error::Purged => {
                Self::new(StatusCode::SERVICE_UNAVAILABLE, format!("This cannot be answered: {error}."))
            }
            refscope_store::Error::DiskFull => {
                Self::new(StatusCode::INSUFFICIENT_STORAGE, format!("This cannot be saved: {error}."))
            }
            error => Self::internal(error),
        }
    }
}

impl From<askama::Error> for Error {
    fn from(error: askama::Error) -> Self {
        Self::internal(error)
    }
}
