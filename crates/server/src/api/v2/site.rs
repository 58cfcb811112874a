//! The caller's account, and the state of each project.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use refscope_browse::ProjectHealth;
use serde::Serialize;
use utoipa::ToSchema;

use crate::http::{HttpRequest, Result, respond, wants_page};

/// Who the site takes a request to be from.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Account {
    /// Null without a sign-in.
    user: Option<String>,
    groups: Vec<String>,
    is_admin: bool,
}

/// Who the site takes this request to be from.
#[utoipa::path(get, path = "", tag = "system", responses((status = 200, body = Account)))]
pub(crate) fn account(request: &HttpRequest) -> Result<Response> {
    let visitor = request.visit.visitor();
    let groups = visitor.identity().map(|identity| identity.groups.clone()).unwrap_or_default();
    respond::json(&Account { user: visitor.name().map(str::to_owned), groups, is_admin: visitor.is_admin() })
}

/// How current each project is.
#[utoipa::path(get, path = "", tag = "projects", operation_id = "json", responses((status = 200, body = Vec<ProjectHealth>)))]
pub(crate) fn status(request: &HttpRequest) -> Result<Response> {
    respond::json(&request.visit.status()?)
}

/// Fetches and indexes a project as soon as can be. It is for administrators.
#[utoipa::path(post, path = "", tag = "projects",
    params(("project" = String, Query, description = "The project's name")),
    responses((status = 202, description = "The update is queued"), (status = 403, description = "Not an administrator")))]
pub(crate) fn reindex(request: &HttpRequest) -> Result<Response> {
    request.visit.request_update(request.params.required("project")?)?;
    let status = if wants_page(&request.headers) { StatusCode::SEE_OTHER } else { StatusCode::ACCEPTED };
    Ok((status, [(header::LOCATION, request.urls.route("/status").to_string())]).into_response())
}
