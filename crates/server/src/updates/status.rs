//! `/status`: each project's commit, age, size, skipped files and last error.

use std::collections::BTreeMap;
use std::time::{Duration, UNIX_EPOCH};

use askama::Template;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use refscope_indexer::{ProjectStatus, Stage};
use refscope_store::{Content, Snapshot};
use serde::Serialize;
use utoipa::ToSchema;

use crate::pages::Page;
use crate::{Error, Reader, Result, format, respond};

/// Of the skipped files, and of the notices, of one project.
const MOST_LISTED: usize = 100;
const ERROR_FOR_READERS: &str = "The last update failed. An administrator can see why.";

/// One project. Times are in seconds since 1970.
#[derive(Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ProjectStatus)]
struct Project {
    name: String,
    /// `idle`, `fetching`, `queued` or `indexing`; null if this server does not update the project.
    stage: Option<&'static str>,
    commit: Option<String>,
    /// When its index last changed; null if it has none.
    published: Option<i64>,
    /// When this server last found it up to date.
    checked: Option<i64>,
    seconds_to_next_update: Option<u64>,
    watched: bool,
    /// The branches and tags that are indexed beside the default revision.
    revisions: Vec<String>,
    files: usize,
    bytes: u64,
    skipped_count: usize,
    /// The first hundred.
    skipped: Vec<SkippedFile>,
    /// The cause is given to administrators only.
    error: Option<String>,
    /// What else the last update left out, for administrators only.
    notices: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct SkippedFile {
    path: String,
    reason: String,
}

impl Project {
    fn add_snapshot(&mut self, reader: &Reader, snapshot: &Snapshot) {
        if !snapshot.revision.is_empty() {
            return self.revisions.push(snapshot.revision.clone());
        }
        (self.commit, self.published, self.files) =
            (snapshot.commit.clone(), Some(snapshot.published), snapshot.slots.len());
        for file in snapshot.slots.clone().map(|slot| reader.view.file(slot)) {
            self.bytes += file.size;
            if let Content::Skipped(reason) = &file.content {
                self.skipped_count += 1;
                if self.skipped.len() < MOST_LISTED {
                    self.skipped.push(SkippedFile { path: file.path.to_string(), reason: reason.to_string() });
                }
            }
        }
    }

    fn add_status(&mut self, status: ProjectStatus, is_admin: bool) {
        self.stage = Some(match status.stage {
            Stage::Idle => "idle",
            Stage::Fetching => "fetching",
            Stage::Queued => "queued",
            Stage::Indexing => "indexing",
        });
        self.checked =
            status.checked.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).map(|time| time.as_secs() as i64);
        (self.seconds_to_next_update, self.watched) = (status.next.map(|wait| wait.as_secs()), status.is_watched);
        self.error = status.error.map(|cause| if is_admin { cause } else { ERROR_FOR_READERS.to_owned() });
        if is_admin {
            let unlisted = status.notices.len().saturating_sub(MOST_LISTED);
            self.notices.extend(status.notices.into_iter().take(MOST_LISTED));
            self.notices.extend((unlisted > 0).then(|| format!("and {} more", format::number(unlisted))));
        }
    }
}

fn projects(reader: &Reader) -> Vec<Project> {
    let mut projects: BTreeMap<String, Project> = BTreeMap::new();
    for snapshot in reader.snapshots() {
        projects.entry(snapshot.project.clone()).or_default().add_snapshot(reader, snapshot);
    }
    for status in reader.app.updater.statuses().into_iter().filter(|status| reader.may_see(&status.name)) {
        projects.entry(status.name.clone()).or_default().add_status(status, reader.visitor.is_admin);
    }
    projects.into_iter().map(|(name, project)| Project { name, ..project }).collect()
}

#[derive(Template)]
#[template(path = "status.html")]
struct StatusPage {
    page: Page,
    projects: Vec<Project>,
    is_admin: bool,
    now: i64,
}

impl StatusPage {
    fn ago(&self, time: &Option<i64>) -> String {
        time.map_or_else(|| "–".to_owned(), |time| format!("{} ago", span((self.now - time).max(0) as u64)))
    }

    fn plan(&self, project: &Project) -> String {
        match (project.stage, project.seconds_to_next_update) {
            (None, _) => "not by this server".to_owned(),
            (Some("idle"), Some(seconds)) => format!("in {}", span(seconds)),
            (Some("idle"), None) => if project.watched { "when a file changes" } else { "on request" }.to_owned(),
            (Some(stage), _) => format!("{stage}…"),
        }
    }

    fn size(&self, project: &Project) -> String {
        format!("{}, {}", format::count(project.files, "file"), format::size(project.bytes))
    }
}

fn span(seconds: u64) -> String {
    match seconds {
        ..5400 => format::duration(Duration::from_secs(seconds)),
        5400..172_800 => format::count((seconds + 1800) / 3600, "hour"),
        _ => format::count(seconds / 86_400, "day"),
    }
}

pub(super) fn page(reader: &Reader) -> Result<Response> {
    let (page, now) = (Page::new(reader, "status"), jiff::Timestamp::now().as_second());
    respond::html(&StatusPage { page, projects: projects(reader), is_admin: reader.visitor.is_admin, now })
}

/// How current each project is.
#[utoipa::path(get, path = "/api/v2/status", tag = "projects", responses((status = 200, body = Vec<Project>)))]
pub(crate) fn json(reader: &Reader) -> Result<Response> {
    respond::json(&projects(reader))
}

/// Fetches and indexes a project as soon as can be. It is for administrators.
#[utoipa::path(post, path = "/api/v2/reindex", tag = "projects",
    params(("project" = String, Query, description = "The project's name")),
    responses((status = 202, description = "The update is queued"), (status = 403, description = "Not an administrator")))]
pub(crate) async fn reindex(reader: Reader) -> Result<Response> {
    if !reader.visitor.is_admin {
        return Err(Error::new(StatusCode::FORBIDDEN, "Only an administrator may reindex a project."));
    }
    let project = reader.params.required("project")?;
    if !(reader.may_see(project) && reader.app.updater.request(project)) {
        return Err(Error::not_found(format!("This server updates no project named `{project}`.")));
    }
    let is_form = reader.headers.get(header::ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/html"));
    let status = if is_form { StatusCode::SEE_OTHER } else { StatusCode::ACCEPTED };
    Ok((status, [(header::LOCATION, reader.urls.route("/status").to_string())]).into_response())
}
