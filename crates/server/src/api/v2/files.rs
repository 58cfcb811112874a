//! A directory's entries, a file's outline, and the files that include it.

use axum::response::Response;
use refscope_browse::{GitEntry, GitEntryKind, OutlineItem, paths};
use serde::Serialize;
use utoipa::ToSchema;

use crate::api::openapi::FilePath;
use crate::http::{HttpRequest, Result, respond};

#[derive(Serialize, ToSchema)]
struct Tree {
    /// Directories first, each kind in alphabetical order.
    entries: Vec<TreeEntry>,
    /// How many entries the directory has.
    total: usize,
}

#[derive(Serialize, ToSchema)]
struct TreeEntry {
    name: String,
    /// A directory's ends in a slash.
    path: String,
    /// `directory`, `file` or `link`.
    kind: &'static str,
    /// Its page.
    url: String,
}

/// What a directory holds. `/` holds the projects.
#[utoipa::path(get, path = "", tag = "files", params(("path" = Option<String>, Query, description = "`/project/directory`; `/` by default"), ("r" = Option<String>, Query, description = "A commit to read it from, instead of the index"), ("start" = Option<u32>, Query, description = "How many entries to pass over"), ("n" = Option<u32>, Query, description = "How many entries to give; all by default")), responses((status = 200, body = Tree)))]
pub(crate) fn tree(request: &HttpRequest) -> Result<Response> {
    let (path, revision) = (request.params.get("path").unwrap_or("/"), request.params.commit());
    let (children, commit): (Vec<_>, _) = if let Some(revision) = revision {
        let history = request.visit.history(path)?;
        let (commit, _) = history.in_revision(revision)?;
        let child = |entry: GitEntry| match entry.kind {
            GitEntryKind::Directory => (history.full(&entry.path) + "/", "directory"),
            GitEntryKind::File => (history.full(&entry.path), "file"),
            GitEntryKind::Link | GitEntryKind::Submodule => (history.full(&entry.path), "link"),
        };
        (history.children(&commit)?.into_iter().map(child).collect(), Some(commit))
    } else {
        let children = request.visit.children(&request.visit.directory(path)?);
        (children.iter().map(|node| (node.path().to_owned(), node.kind())).collect(), None)
    };
    let (start, count, total) =
        (request.params.number("start")?.unwrap_or(0), request.params.number("n")?, children.len());
    let entries = children.into_iter().skip(start).take(count.unwrap_or(usize::MAX)).map(|(path, kind)| {
        let url = request.urls.xref(&path).params(commit.iter().map(|commit| ("r", commit))).to_string();
        TreeEntry { name: paths::name(&path).to_owned(), path, kind, url }
    });
    respond::json(&Tree { entries: entries.collect(), total })
}

#[derive(Serialize, ToSchema)]
struct Outline {
    symbols: Vec<OutlineItem>,
}

/// What a file declares, in order, without its locals.
#[utoipa::path(get, path = "", tag = "files", params(FilePath), responses((status = 200, body = Outline)))]
pub(crate) fn outline(request: &HttpRequest) -> Result<Response> {
    let file = request.visit.file(request.params.required("path")?)?;
    let _memory = request.visit.reserve_for_listing(file)?;
    respond::json(&Outline { symbols: file.outline()? })
}

#[derive(Serialize, ToSchema)]
struct Includer<'a> {
    path: &'a str,
    /// The line of the include.
    line: u32,
}

#[derive(Serialize, ToSchema)]
struct Includers<'a> {
    includers: Vec<Includer<'a>>,
}

/// The files that include a file directly.
#[utoipa::path(get, path = "", tag = "files", params(FilePath), responses((status = 200, body = Includers)))]
pub(crate) fn includers(request: &HttpRequest) -> Result<Response> {
    let includers = request.visit.includers(request.visit.file(request.params.required("path")?)?)?;
    respond::json(&Includers { includers: includers.into_iter().map(|(path, line)| Includer { path, line }).collect() })
}
