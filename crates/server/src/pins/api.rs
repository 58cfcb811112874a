//! Permalinks for programs.

use axum::body::Bytes;
use axum::response::Response;
use refscope_search::LineOptions;
use refscope_store::PinnedList;
use serde::{Deserialize, Serialize};
use utoipa::{OpenApi, ToSchema};

use super::changes::{Changes, Entry};
use super::{Opened, absolute, list, list_page, short_url};
use crate::{Error, Reader, Result, respond};

#[derive(OpenApi)]
#[openapi(paths(create, describe))]
pub(crate) struct Api;

#[derive(Deserialize, ToSchema)]
struct PageToPin {
    /// With or without the origin and the base path. Its `at` names the view, and its fragment the lines.
    url: String,
}

#[derive(Serialize, ToSchema)]
struct Permalink {
    id: String,
    url: String,
}

/// Pins what a page shows. The same page gives the same link, and the pin is on disk before the answer leaves.
#[utoipa::path(
    post, path = "/api/v2/permalinks", operation_id = "create_permalink", tag = "permalinks",
    request_body = PageToPin, responses((status = 200, body = Permalink))
)]
pub(super) async fn create(reader: Reader, body: Bytes) -> Result<Response> {
    let refusal = |cause| Error::bad_request(format!(r#"Send JSON such as {{"url": "/search?refs=name"}}: {cause}."#));
    let PageToPin { url } = serde_json::from_slice(&body).map_err(refusal)?;
    let answer = move |reader: &Reader| {
        let id = super::create::pin(reader, &url)?;
        respond::json(&Permalink { url: absolute(reader, short_url(reader, &id, "")), id })
    };
    reader.run(answer).await
}

#[derive(Serialize, ToSchema)]
struct PermalinkContent {
    #[serde(flatten)]
    link: Permalink,
    /// The pinned page, without the base path.
    address: String,
    /// The pinned view.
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
struct ListedLine {
    path: String,
    /// 0 for a file that is listed with no line.
    line: u32,
    text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    scope: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    group: String,
}

#[derive(Serialize, ToSchema)]
struct ChangesSince {
    unchanged: usize,
    removed: Vec<ListedLine>,
    added: Vec<ListedLine>,
    moved: Vec<MovedLine>,
}

#[derive(Serialize, ToSchema)]
struct MovedLine {
    from: ListedLine,
    to: ListedLine,
}

impl From<Entry> for ListedLine {
    fn from(Entry { path, line, text, scope, .. }: Entry) -> Self {
        Self { path, line, text, scope, group: String::new() }
    }
}

/// What a permalink keeps, or what has changed in its list since.
#[utoipa::path(
    get, path = "/api/v2/permalink", operation_id = "describe_permalink", tag = "permalinks",
    params(
        ("id" = String, Query, description = "The last part of the link"),
        ("changes" = Option<bool>, Query, description = "Gives the changes instead of the rows"),
        ("with" = Option<String>, Query, description = "The branch or tag to compare with; `~` is the default revision"),
    ),
    responses((status = 200, body = PermalinkContent), (status = 410, description = "It was forgotten or purged"))
)]
pub(super) fn describe(asker: &Reader) -> Result<Response> {
    let opened = Opened::new(asker, asker.params.required("id")?)?;
    let (rows, changes) = match (&opened.list, asker.params.flag("changes")) {
        (None, true) => return Err(Error::bad_request("Only a list has changes, and this permalink is not of one.")),
        (None, false) => (None, None),
        (Some(list), false) => (Some(rows(&opened.reader, list)?), None),
        (Some(list), true) => {
            let rows = Changes::of(asker, &opened, list, list_page::compared_revision(asker)?)?.rows;
            let moved = rows.moved.into_iter().map(|(from, to)| MovedLine { from: from.into(), to: to.into() });
            let [removed, added] = [rows.removed, rows.added].map(|rows| rows.into_iter().map(Into::into).collect());
            (None, Some(ChangesSince { unchanged: rows.unchanged, removed, added, moved: moved.collect() }))
        }
    };
    respond::json(&PermalinkContent {
        link: Permalink { id: opened.pin.id.clone(), url: absolute(asker, opened.url("")) },
        address: opened.address.to_string(),
        at: opened.reader.view.id().to_owned(),
        created: opened.pin.created,
        rows,
        changes,
    })
}

fn rows(reader: &Reader, list: &PinnedList) -> Result<Vec<ListedLine>> {
    let mut rows = Vec::new();
    for (file, hit) in list.files.iter().zip(list::hits(reader, &list.files, &LineOptions::default())?) {
        let row =
            |line, text, scope| ListedLine { path: file.path.clone(), line, text, scope, group: file.group.clone() };
        rows.extend(hit.lines.is_empty().then(|| row(0, String::new(), String::new())));
        for line in hit.lines {
            rows.push(row(line.number, line.text, line.scope.map(|scope| scope.name).unwrap_or_default()));
        }
    }
    Ok(rows)
}
