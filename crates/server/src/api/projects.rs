//! `/api/v1/projects`.

use axum::response::Response;
use refscope_store::Snapshot;

use crate::{Error, Reader, Result, respond};

/// The names of the projects.
#[utoipa::path(get, path = "/api/v1/projects", tag = "projects", responses((status = 200, body = [String])))]
pub(super) fn projects(reader: &Reader) -> Result<Response> {
    let mut names: Vec<_> = reader.snapshots().map(|snapshot| &snapshot.project).collect();
    names.dedup();
    respond::json(&names)
}

/// The same names, since a project exists from the moment that it is indexed.
#[utoipa::path(get, path = "/api/v1/projects/indexed", tag = "projects", responses((status = 200, body = [String])))]
pub(super) fn indexed(reader: &Reader) -> Result<Response> {
    projects(reader)
}

/// The paths of a project's files.
#[utoipa::path(
    get, path = "/api/v1/projects/{project}/files", tag = "projects", operation_id = "project_files",
    params(("project" = String, Path)), responses((status = 200, body = [String]))
)]
pub(super) fn files(reader: &Reader) -> Result<Response> {
    let snapshot = named(reader).ok_or_else(|| Error::not_found("There is no project of that name."))?;
    respond::json(&snapshot.slots.clone().map(|slot| &reader.view.file(slot).path).collect::<Vec<_>>())
}

/// The project's own path if it is a repository. Empty if it is not, or is unknown.
#[utoipa::path(
    get, path = "/api/v1/projects/{project}/repositories", tag = "projects",
    params(("project" = String, Path)), responses((status = 200, body = [String]))
)]
pub(super) fn repositories(reader: &Reader) -> Result<Response> {
    respond::json(&repository(reader).map(|snapshot| format!("/{}", snapshot.project)).as_slice())
}

/// `git` if the project is a repository. Empty if it is not, or is unknown.
#[utoipa::path(
    get, path = "/api/v1/projects/{project}/repositories/type", tag = "projects",
    params(("project" = String, Path)), responses((status = 200, body = [String]))
)]
pub(super) fn repository_types(reader: &Reader) -> Result<Response> {
    respond::json(&repository(reader).map(|_| "git").as_slice())
}

fn named(reader: &Reader) -> Option<&Snapshot> {
    let name = reader.path.strip_prefix("/api/v1/projects/")?.split('/').next()?;
    reader.projects().find(|snapshot| snapshot.project == name)
}

fn repository(reader: &Reader) -> Option<&Snapshot> {
    named(reader).filter(|snapshot| snapshot.commit.is_some())
}
