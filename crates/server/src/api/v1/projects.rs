//! `/api/v1/projects` and `/api/v1/groups`.

use axum::response::Response;
use refscope_browse::{Snapshot, System};

use crate::http::{Error, HttpRequest, Result, respond};

/// The names of the projects.
#[utoipa::path(get, path = "", tag = "projects", responses((status = 200, body = [String])))]
pub(crate) fn projects(request: &HttpRequest) -> Result<Response> {
    let mut names: Vec<_> = request.visit.snapshots().map(|snapshot| &snapshot.project).collect();
    names.dedup();
    respond::json(&names)
}

/// The same names, since a project exists from the moment that it is indexed.
#[utoipa::path(get, path = "", tag = "projects", responses((status = 200, body = [String])))]
pub(crate) fn indexed(request: &HttpRequest) -> Result<Response> {
    projects(request)
}

/// The paths of a project's files.
#[utoipa::path(
    get, path = "", tag = "projects", operation_id = "project_files",
    params(("project" = String, Path)), responses((status = 200, body = [String]))
)]
pub(crate) fn files(request: &HttpRequest) -> Result<Response> {
    let snapshot = named(request).ok_or_else(|| Error::not_found("There is no project of that name."))?;
    respond::json(&request.visit.top_of(snapshot).files().iter().map(|file| &file.path).collect::<Vec<_>>())
}

/// The project's own path if it is a repository. Empty if it is not, or is unknown.
#[utoipa::path(
    get, path = "", tag = "projects",
    params(("project" = String, Path)), responses((status = 200, body = [String]))
)]
pub(crate) fn repositories(request: &HttpRequest) -> Result<Response> {
    respond::json(&repository(request).map(|snapshot| format!("/{}", snapshot.project)).as_slice())
}

/// `git`, `Mercurial` or `Subversion`. Empty if the project is no repository, or is unknown.
#[utoipa::path(
    get, path = "", tag = "projects",
    params(("project" = String, Path)), responses((status = 200, body = [String]))
)]
pub(crate) fn repository_types(request: &HttpRequest) -> Result<Response> {
    let system =
        |snapshot: &Snapshot| request.visit.system_of(&format!("/{}/", snapshot.project)).unwrap_or(System::Git);
    let known = repository(request).filter(|snapshot| request.visit.has_history(&format!("/{}/", snapshot.project)));
    respond::json(&known.map(|snapshot| system(snapshot).to_string()).as_slice())
}

/// The system that holds the repository at a path, such as `git`.
#[utoipa::path(
    get, path = "", tag = "projects",
    params(("repository" = String, Query, description = "As the list of a project's repositories gives it")),
    responses((status = 200, body = String, content_type = "text/plain"))
)]
pub(crate) fn repository_type(request: &HttpRequest) -> Result<Response> {
    request.visit.history(request.params.required("repository")?)?;
    Ok(respond::bytes(respond::TEXT, "git"))
}

/// The directory in which the projects' checkouts lie. Only administrators are told.
#[utoipa::path(get, path = "", tag = "projects", responses((status = 200, body = String, content_type = "text/plain")))]
pub(crate) fn source_root(request: &HttpRequest) -> Result<Response> {
    Ok(respond::bytes(respond::TEXT, request.visit.source_root()?.display().to_string()))
}

fn named(request: &HttpRequest) -> Option<&Snapshot> {
    request.visit.projects().find(|snapshot| snapshot.project == request.path)
}

fn repository(request: &HttpRequest) -> Option<&Snapshot> {
    named(request).filter(|snapshot| snapshot.commit.is_some())
}

/// The names of the groups of projects.
#[utoipa::path(get, path = "", tag = "projects", responses((status = 200, body = [String])))]
pub(crate) fn groups(request: &HttpRequest) -> Result<Response> {
    respond::json(&request.visit.groups().into_iter().map(|group| group.0).collect::<Vec<_>>())
}

/// The names of a group's projects.
#[utoipa::path(
    get, path = "", tag = "projects",
    params(("group" = String, Path)), responses((status = 200, body = [String]))
)]
pub(crate) fn group_projects(request: &HttpRequest) -> Result<Response> {
    respond::json(&members(request)?)
}

/// A regular expression that matches the names of a group's projects.
#[utoipa::path(
    get, path = "", tag = "projects",
    params(("group" = String, Path)), responses((status = 200, body = String, content_type = "text/plain"))
)]
pub(crate) fn group_pattern(request: &HttpRequest) -> Result<Response> {
    // Not the configured pattern, which can name a project that this reader may not see.
    let names: Vec<_> = members(request)?.into_iter().map(regex::escape).collect();
    Ok(respond::bytes("text/plain; charset=utf-8", names.join("|")))
}

fn members(request: &HttpRequest) -> Result<Vec<&str>> {
    request.visit.group(&request.path).ok_or_else(|| Error::not_found("There is no group of that name."))
}
