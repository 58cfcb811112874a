//! Permalinks for programs.

use axum::response::Response;
use refscope_browse::{DirectoryProgress, ListedLine, Pairing};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::{Error, HttpRequest, Result, address, respond};

#[derive(Deserialize, ToSchema)]
struct PageToPin {
    /// With or without the origin and the base path. Its `at` names the state of the index, and its fragment the lines.
    url: String,
    /// What the link is called. Each title makes a link of its own to the same pinned page.
    title: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Permalink {
    id: String,
    url: String,
}

/// Pins what a page shows. The same page gives the same link, and the pin is on disk before the answer leaves.
#[utoipa::path(
    post, path = "", operation_id = "create_permalink", tag = "permalinks",
    request_body = PageToPin, responses((status = 200, body = Permalink))
)]
pub(crate) fn create(request: &HttpRequest) -> Result<Response> {
    let refusal = |cause| Error::bad_request(format!(r#"Send JSON such as {{"url": "/search?refs=name"}}: {cause}."#));
    let PageToPin { url, title } = serde_json::from_slice(&request.body).map_err(refusal)?;
    let id = request.pin(&url, &title.unwrap_or_default())?;
    respond::json(&Permalink { url: request.absolute(request.urls.pin(&id, "")), id })
}

#[derive(Serialize, ToSchema)]
struct PermalinkContent {
    #[serde(flatten)]
    link: Permalink,
    /// The pinned page, without the base path.
    address: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    #[schema(required = false)]
    title: String,
    /// The pinned state of the index.
    at: String,
    /// Unix seconds.
    created: i64,
    /// For a list, unless `changes` is asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<Vec<ListedLine>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<ChangesSince>,
}

#[derive(Serialize, ToSchema)]
struct ChangesSince {
    unchanged: usize,
    removed: Vec<ListedLine>,
    added: Vec<ListedLine>,
    moved: Vec<MovedLine>,
    /// What has become of the list's symbol or file, if it is not as it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    remark: Option<String>,
    /// Each directory that has or had rows, with the most left first.
    directories: Vec<DirectoryCount>,
}

#[derive(Serialize, ToSchema)]
struct MovedLine {
    from: ListedLine,
    to: ListedLine,
}

#[derive(Serialize, ToSchema)]
struct DirectoryCount {
    path: String,
    pinned: usize,
    left: usize,
}

/// What a permalink keeps, or what has changed in its list since.
#[utoipa::path(
    get, path = "", operation_id = "describe_permalink", tag = "permalinks",
    params(
        ("id" = String, Query, description = "The last part of the link"),
        ("changes" = Option<bool>, Query, description = "Gives the changes instead of the rows"),
        ("with" = Option<String>, Query, description = "The branch or tag to compare with; `~` is the default revision"),
    ),
    responses((status = 200, body = PermalinkContent), (status = 410, description = "It was forgotten or purged"))
)]
pub(crate) fn describe(request: &HttpRequest) -> Result<Response> {
    let opened = request.visit.open_pin(request.params.required("id")?, address::parse)?;
    let (mut rows, mut changes) = (None, None);
    if request.params.flag("changes") {
        let since = opened.changes(request.params.compared_revision(), None)?;
        let count = |DirectoryProgress { path, pinned, left, .. }| DirectoryCount { path, pinned, left };
        let directories = since.by_directory().into_iter().map(count).collect();
        let Pairing { unchanged, removed, added, moved, .. } = since.rows;
        let moved = moved.into_iter().map(|(from, to)| MovedLine { from, to }).collect();
        changes = Some(ChangesSince { unchanged, removed, added, moved, remark: since.remark, directories });
    } else if let Some(list) = &opened.list {
        rows = Some(opened.visit.pinned_rows(&list.files)?);
    }
    respond::json(&PermalinkContent {
        link: Permalink { url: request.absolute(request.urls.pin(&opened.pin.id, "")), id: opened.pin.id },
        address: opened.pin.address,
        title: opened.pin.title,
        at: opened.visit.state_id().to_owned(),
        created: opened.pin.created,
        rows,
        changes,
    })
}
