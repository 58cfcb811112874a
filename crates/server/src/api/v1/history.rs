//! OpenGrok's `/api/v1/history` and `/api/v1/annotation`.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use refscope_browse::{Commit, History, format};
use serde::Serialize;
use utoipa::ToSchema;

use crate::http::{HttpRequest, Result, respond};

pub(crate) const DEFAULT_COMMITS: usize = 1000;

/// One page of a log, newest first.
#[derive(Serialize, ToSchema)]
#[schema(as = History)]
struct Log {
    entries: Vec<HistoryEntry>,
    start: usize,
    /// How many entries this answer holds.
    count: usize,
    /// How many the whole log has.
    total: usize,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct HistoryEntry {
    revision: String,
    /// Milliseconds since 1970.
    date: i64,
    author: String,
    /// Separated by commas.
    tags: Option<String>,
    message: String,
    /// Empty without `withFiles`.
    files: Vec<String>,
}

impl HistoryEntry {
    pub(crate) fn new(commit: Commit, files: Vec<String>) -> Self {
        Self {
            revision: commit.id.to_string(),
            date: commit.author.time.saturating_mul(1000),
            author: format::person(&commit.author),
            tags: (!commit.tags.is_empty()).then(|| commit.tags.join(", ")),
            message: commit.message,
            files,
        }
    }
}

/// The origin of one line. A line that is not committed has an empty revision.
#[derive(Clone, Serialize, ToSchema)]
struct AnnotatedLine {
    revision: String,
    author: String,
    description: String,
    /// `3/12` is the third oldest of the twelve commits that the file's lines come from.
    version: String,
}

/// The commits of a file, following renames, or of a directory.
#[utoipa::path(get, path = "", tag = "history",
    params(
        ("path" = String, Query, description = "`/project/directory/file`"),
        ("withFiles" = Option<bool>, Query, description = "Whether to list the files of each commit"),
        ("start" = Option<usize>, Query, description = "How many commits to skip"),
        ("max" = Option<usize>, Query, description = "How many to give: 1,000 by default, 10,000 at most"),
    ),
    responses((status = 200, body = Log), (status = 204, description = "The path has no history")))]
pub(crate) fn history(request: &HttpRequest) -> Result<Response> {
    let path = request.params.required("path")?;
    request.visit.locate(path)?;
    let start = request.params.number("start")?.unwrap_or(0);
    let most = request.params.number("max")?.unwrap_or(DEFAULT_COMMITS).min(History::MOST_COMMITS);
    let Ok(history) = request.visit.try_history(path)? else { return Ok(StatusCode::NO_CONTENT.into_response()) };
    let (commits, total) = history.recent_and_total(start, most)?;
    if total == 0 {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let files = if request.params.flag("withFiles") {
        history.changed_paths(&commits)?
    } else {
        vec![Vec::new(); commits.len()]
    };
    let entries =
        Vec::from_iter(commits.into_iter().zip(files).map(|(commit, files)| HistoryEntry::new(commit, files)));
    respond::json(&Log { count: entries.len(), entries, start, total })
}

/// The commit that last changed each line of a file.
#[utoipa::path(get, path = "", tag = "history",
    params(
        ("path" = String, Query, description = "`/project/directory/file`"),
        ("revision" = Option<String>, Query, description = "A hash, branch or tag; by default the indexed text"),
    ),
    responses((status = 200, body = Vec<AnnotatedLine>), (status = 404, description = "No such file, revision or history")))]
pub(crate) fn annotation(request: &HttpRequest) -> Result<Response> {
    let path = request.params.required("path")?;
    let skips_ignored = request.params.get("ignore") != Some("false");
    let (_, annotation) = request.visit.blame(path, request.params.get("revision"), skips_ignored)?;
    let described = annotation.origins.iter().enumerate().map(|(index, origin)| AnnotatedLine {
        revision: origin.commit.to_string(),
        author: origin.author.name.clone(),
        description: annotation.description(index),
        version: annotation.version(index),
    });
    let described: Vec<_> = described.collect();
    let description = "This line is not committed.".to_owned();
    let uncommitted =
        AnnotatedLine { revision: String::new(), author: String::new(), description, version: String::new() };
    let lines = annotation.lines.iter().map(|line| line.map_or(&uncommitted, |line| &described[line.origin]));
    respond::json(&lines.collect::<Vec<_>>())
}
