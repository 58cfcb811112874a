//! Narrowed logs, and comparisons of two revisions.

use axum::response::Response;
use refscope_browse::{ChangeKind, CommitLog, Comparison, Hunk};
use serde::Serialize;
use utoipa::ToSchema;

use crate::api::v1::history::{DEFAULT_COMMITS, HistoryEntry};
use crate::http::{HttpRequest, Result, respond};

/// One page of a log, newest first.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NarrowedLog {
    entries: Vec<NarrowedEntry>,
    start: usize,
    /// How many entries this answer holds.
    count: usize,
    /// Whether older ones follow.
    has_more: bool,
}

#[derive(Serialize, ToSchema)]
struct NarrowedEntry {
    #[serde(flatten)]
    entry: HistoryEntry,
    /// With `lines`, what the commit did to them.
    #[serde(skip_serializing_if = "Option::is_none")]
    hunks: Option<Vec<ChangedLines>>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ChangedLines {
    /// The number of the first line before the commit.
    old_line: u32,
    /// The same after it.
    new_line: u32,
    /// As in a unified diff.
    text: String,
}

/// The commits of a file or a directory that fit every filter given.
#[utoipa::path(get, path = "", tag = "history", operation_id = "narrowed_history",
    params(
        ("path" = String, Query, description = "`/project/directory/file`"),
        ("r" = Option<String>, Query, description = "The revision to go back from; by default the indexed one"),
        ("lines" = Option<String>, Query, description = "`12-20`: the commits that changed these lines of a file"),
        ("changed" = Option<String>, Query, description = "Text that the commit added or removed"),
        ("author" = Option<String>, Query, description = "Part of a name or an address, in any case"),
        ("since" = Option<String>, Query, description = "`2024-03-05`, or `6 months ago`"),
        ("withFiles" = Option<bool>, Query, description = "Whether to list the files of each commit"),
        ("start" = Option<usize>, Query, description = "How many commits to skip"),
        ("max" = Option<usize>, Query, description = "How many to give: 1,000 by default, 10,000 at most"),
    ),
    responses((status = 200, body = NarrowedLog)))]
pub(crate) fn history(HttpRequest { visit, params, .. }: &HttpRequest) -> Result<Response> {
    let (path, start) = (params.required("path")?, params.number("start")?.unwrap_or(0));
    let most = params.number("max")?.unwrap_or(DEFAULT_COMMITS);
    let CommitLog { commits, hunks, has_older, .. } =
        visit.narrowed_log(path, params.commit(), &params.log_narrowing()?, start, most)?;
    let files = if params.flag("withFiles") { visit.history(path)?.changed_paths(&commits)? } else { Vec::new() };
    let (mut files, mut hunks) = (files.into_iter(), hunks.into_iter());
    let lines =
        |Hunk { first_lines: [old_line, new_line], lines, .. }| ChangedLines { old_line, new_line, text: lines };
    let entries = Vec::from_iter(commits.into_iter().map(|commit| NarrowedEntry {
        entry: HistoryEntry::new(commit, files.next().unwrap_or_default()),
        hunks: hunks.next().map(|hunks| hunks.into_iter().map(lines).collect()),
    }));
    respond::json(&NarrowedLog { count: entries.len(), entries, start, has_more: has_older })
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Compared {
    /// The merge base.
    base: String,
    /// Those that `r2` holds and `r1` does not, newest first.
    commits: Vec<HistoryEntry>,
    /// Whether there are more than these 10,000.
    has_more_commits: bool,
    /// From `base` to `r2`.
    files: Vec<ComparedFile>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ComparedFile {
    path: String,
    /// `added`, `modified`, `deleted`, `renamed` or `copied`.
    status: &'static str,
    /// What it was renamed or copied from.
    #[serde(skip_serializing_if = "Option::is_none")]
    old_path: Option<String>,
}

/// The commits and the changed files of one revision, since it parted from another.
#[utoipa::path(get, path = "", tag = "history",
    params(
        ("path" = String, Query, description = "A project, or a directory or a file to keep to"),
        ("r1" = String, Query, description = "The hash, branch or tag to compare from"),
        ("r2" = String, Query, description = "The one to compare to"),
    ),
    responses((status = 200, body = Compared)))]
pub(crate) fn compare(HttpRequest { visit, params, .. }: &HttpRequest) -> Result<Response> {
    let Comparison { mount, base, commits, has_more_commits, changes, .. } =
        visit.compare(params.required("path")?, [params.required("r1")?, params.required("r2")?])?;
    let files = changes.into_iter().map(|change| {
        let (status, from) = match change.kind {
            ChangeKind::Added => ("added", None),
            ChangeKind::Modified => ("modified", None),
            ChangeKind::Deleted => ("deleted", None),
            ChangeKind::Renamed(from) => ("renamed", Some(from)),
            ChangeKind::Copied(from) => ("copied", Some(from)),
        };
        ComparedFile {
            path: format!("{mount}{}", change.path),
            status,
            old_path: from.map(|from| format!("{mount}{from}")),
        }
    });
    let commits = commits.into_iter().map(|commit| HistoryEntry::new(commit, Vec::new())).collect();
    respond::json(&Compared { base: base.to_string(), commits, has_more_commits, files: files.collect() })
}
