//! OpenGrok's `/api/v1/history` and `/api/v1/annotation`.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use super::annotate::Annotation;
use super::log::MOST_COMMITS;
use super::revision::indexed_bytes;
use super::{Place, signature};
use crate::tree::Entry;
use crate::{Error, Reader, Result, respond};

const DEFAULT_COMMITS: usize = 1000;

/// One page of a log, newest first.
#[derive(Serialize, ToSchema)]
struct History {
    entries: Vec<HistoryEntry>,
    start: usize,
    /// How many entries this answer holds.
    count: usize,
    /// How many the whole log has.
    total: usize,
}

#[derive(Serialize, ToSchema)]
struct HistoryEntry {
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
#[utoipa::path(get, path = "/api/v1/history", tag = "history",
    params(
        ("path" = String, Query, description = "`/project/directory/file`"),
        ("withFiles" = Option<bool>, Query, description = "Whether to list the files of each commit"),
        ("start" = Option<usize>, Query, description = "How many commits to skip"),
        ("max" = Option<usize>, Query, description = "How many to give: 1,000 by default, 10,000 at most"),
    ),
    responses((status = 200, body = History), (status = 204, description = "The path has no history")))]
pub(crate) fn history(reader: &Reader) -> Result<Response> {
    let path = reader.params.required("path")?;
    let is_directory = matches!(reader.locate(path)?, Entry::Directory(_));
    let start = reader.params.number("start")?.unwrap_or(0);
    let most = reader.params.number("max")?.unwrap_or(DEFAULT_COMMITS).min(MOST_COMMITS);
    let Ok(place) = Place::find(reader, path)? else { return Ok(StatusCode::NO_CONTENT.into_response()) };
    let (commits, total) = if is_directory {
        let commits = place.log(&place.tip, true, start, most)?;
        let is_all = start == 0 && commits.len() < most;
        let total = if is_all { commits.len() } else { place.repository.count_commits(&place.tip, &place.path)? };
        (commits, total)
    } else {
        let log = place.file_log(&place.tip, usize::MAX)?;
        (log.iter().skip(start).take(most).cloned().collect(), log.len())
    };
    if total == 0 {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let files =
        if reader.params.flag("withFiles") { place.changed_paths(&commits)? } else { vec![Vec::new(); commits.len()] };
    let entries = commits.into_iter().zip(files).map(|(commit, files)| HistoryEntry {
        revision: commit.id.to_string(),
        date: commit.author.time.saturating_mul(1000),
        author: signature(&commit.author),
        tags: (!commit.tags.is_empty()).then(|| commit.tags.join(", ")),
        message: commit.message,
        files,
    });
    let entries: Vec<_> = entries.collect();
    respond::json(&History { count: entries.len(), entries, start, total })
}

/// The commit that last changed each line of a file.
#[utoipa::path(get, path = "/api/v1/annotation", tag = "history",
    params(
        ("path" = String, Query, description = "`/project/directory/file`"),
        ("revision" = Option<String>, Query, description = "A hash, branch or tag; by default the indexed text"),
    ),
    responses((status = 200, body = Vec<AnnotatedLine>), (status = 404, description = "No such file, revision or history")))]
pub(crate) fn annotation(reader: &Reader) -> Result<Response> {
    let path = reader.params.required("path")?;
    let place = Place::of(reader, path)?;
    let annotation = if let Some(revision) = reader.params.get("revision") {
        let (commit, entry) = place.in_revision(revision)?;
        Annotation::new(&place, &commit, &entry.path, &place.bytes(&entry)?)?
    } else {
        let bytes = indexed_bytes(reader, reader.file(path)?)?;
        let bytes = bytes.ok_or_else(|| Error::not_found(format!("The text of {path} is not stored.")))?;
        Annotation::new(&place, &place.tip, &place.path, &bytes)?
    };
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
