//! `/api/v1/system`: the server itself.

use axum::response::Response;

use crate::http::{Error, HttpRequest, Result, respond};

/// Answers while the server lives.
#[utoipa::path(get, path = "", tag = "system", responses((status = 200, description = "Empty")))]
pub(crate) async fn ping() {}

/// Refscope's version, in OpenGrok's form.
#[utoipa::path(get, path = "", tag = "system", responses((status = 200, body = String)))]
pub(crate) fn version(_: &HttpRequest) -> Result<Response> {
    Ok(respond::bytes(respond::TEXT, concat!(env!("CARGO_PKG_VERSION"), " (Refscope)")))
}

/// When a change was last published.
#[utoipa::path(
    get, path = "", tag = "system",
    responses((status = 200, body = String, content_type = "application/json", example = "2026-01-01T09:30:00.000+00:00"))
)]
pub(crate) fn index_time(request: &HttpRequest) -> Result<Response> {
    let published = request.visit.snapshots().map(|snapshot| snapshot.published).max();
    let published = published.ok_or_else(|| Error::not_found("Nothing is indexed."))?;
    let time = jiff::Timestamp::from_second(published).map_err(Error::internal)?;
    respond::json(&time.strftime("%Y-%m-%dT%H:%M:%S.000+00:00").to_string())
}
