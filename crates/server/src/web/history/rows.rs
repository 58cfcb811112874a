//! One commit as a row of `history/rows.html`.

use refscope_browse::{ChangeKind, Commit, format};

use super::links::HistoryLinks;
use crate::http::{Result, Url};

pub(super) struct Row {
    pub(super) short: String,
    /// The file or directory as the commit left it.
    pub(super) revision: Url,
    pub(super) commit: Url,
    pub(super) diff: Option<Url>,
    /// The value of its buttons for comparing.
    pub(super) version: String,
    pub(super) is_old: bool,
    pub(super) is_new: bool,
    pub(super) date: String,
    pub(super) time: String,
    pub(super) author: String,
    pub(super) signature: String,
    pub(super) tags: Vec<String>,
    /// What happened to the file, other than an edit.
    pub(super) event: Option<String>,
    /// These two are HTML.
    pub(super) summary: String,
    pub(super) body: String,
    /// What it did to the lines that the log keeps to, as HTML.
    pub(super) hunks: String,
}

/// `path` is the file or directory that the log is of.
pub(super) fn row(links: HistoryLinks, commit: &Commit, path: &str) -> Result<Row> {
    let change = commit.changes.first();
    let then = change.map_or(&path[links.mount.len()..], |change| &change.path);
    let is_deletion = change.is_some_and(|change| change.kind == ChangeKind::Deleted);
    let (summary, body) = links.summary_and_body(&commit.message)?;
    Ok(Row {
        short: commit.id.short().to_owned(),
        revision: if is_deletion { links.commit(&commit.id) } else { links.file(&commit.id, then) },
        commit: links.commit(&commit.id),
        diff: change.and_then(|change| links.diff(commit, change)),
        version: links.version(&commit.id, then),
        is_old: false,
        is_new: false,
        date: format::date(commit.author.time),
        time: format::time(commit.author.time, "%Y-%m-%dT%H:%M:%SZ"),
        author: commit.author.name.clone(),
        signature: format::person(&commit.author),
        tags: commit.tags.clone(),
        event: change.and_then(|change| super::commit::event(&change.kind)),
        summary,
        body,
        hunks: String::new(),
    })
}
