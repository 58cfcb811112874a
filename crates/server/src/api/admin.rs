//! OpenGrok's administration routes, which are refused with what to do instead.

use axum::http::StatusCode;
use axum::routing::{any, post};

use crate::{Error, Route};

const PATHS: &[&str] = &[
    "/api/v1/configuration",
    "/api/v1/configuration/{*field}",
    "/api/v1/groups/{group}/match",
    "/api/v1/messages",
    "/api/v1/projects/{project}",
    "/api/v1/projects/{project}/annotationcache",
    "/api/v1/projects/{project}/data",
    "/api/v1/projects/{project}/historycache",
    "/api/v1/projects/{project}/indexed",
    "/api/v1/projects/{project}/property/{field}",
    "/api/v1/repositories/property/{field}",
    "/api/v1/status/{task}",
    "/api/v1/suggest/init/{kind}",
    "/api/v1/suggest/popularity/{project}",
    "/api/v1/suggest/rebuild",
    "/api/v1/suggest/rebuild/{project}",
    "/api/v1/system/includes/reload",
    "/api/v1/system/pathdesc",
];

pub(super) fn routes() -> impl Iterator<Item = Route> {
    let any_method = PATHS.iter().map(|path| Route::with(path, any(refuse)));
    any_method.chain([Route::with("/api/v1/projects", post(refuse))])
}

async fn refuse() -> Error {
    let message = "Refscope does not have OpenGrok's administration routes. Projects are added and updated with \
                   `refscope index`, and a running server shows the result by itself.";
    Error::new(StatusCode::NOT_IMPLEMENTED, message)
}
